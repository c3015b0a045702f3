"""One file's facts and definitions, by whichever reader suits it. A file is parsed once for each content."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autoresearch_nb.repo import lines
from autoresearch_nb.repo.facts import Definition, Fact
from autoresearch_nb.repo.files import read_source, role
from autoresearch_nb.repo.manifests import is_manifest, manifest_facts
from autoresearch_nb.repo.secrets import redact
from autoresearch_nb.repo.syntax import GRAMMARS, Outline

_PROSE = ("md", "mdx", "rst", "txt", "adoc", "html")


@dataclass(frozen=True)
class Reading:
    lines: list[str]
    facts: list[Fact]
    definitions: list[Definition]


def read(root: Path, path: str) -> Reading:
    return _parse(path, read_source(root, path))


@lru_cache(maxsize=400)
def _parse(path: str, source: str) -> Reading:
    source = redact(source)  # first, so that no quote or sentence can hold a secret
    suffix = path.rpartition(".")[2].lower()
    facts = list(manifest_facts(path, source)) if is_manifest(path) else []
    definitions = []
    if suffix in GRAMMARS:
        outline = Outline(path, source)
        facts += [*outline.facts, *lines.comment_facts(path, outline.comments)]
        definitions = outline.definitions
    elif role(path) == "changelog" or (suffix in _PROSE and not is_manifest(path)):
        facts += lines.prose_facts(path, source, changelog=role(path) == "changelog")
    else:
        facts += lines.sql_facts(path, source) if suffix == "sql" else lines.code_facts(path, source)
        facts += lines.comment_facts(path, lines.comment_lines(source))
    return Reading(source.split("\n"), facts, definitions)
