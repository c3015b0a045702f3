"""One file's facts and definitions, by whichever reader suits it. A file is parsed once for each content."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autoresearch_nb.project import line_facts
from autoresearch_nb.project.facts import Definition, Fact
from autoresearch_nb.project.files import read_unredacted, role
from autoresearch_nb.project.manifests import is_manifest, manifest_facts
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.project.syntax import GRAMMARS, Outline

_PROSE = ("md", "mdx", "rst", "txt", "adoc", "html")


@dataclass(frozen=True)
class ParsedFile:
    lines: list[str]
    facts: list[Fact]
    definitions: list[Definition]


def read(root: Path, path: str) -> ParsedFile:
    return _parse(path, read_unredacted(root, path))


@lru_cache(maxsize=400)
def _parse(path: str, source: str) -> ParsedFile:
    source = redact(source)  # first, so that no quote or sentence can hold a secret
    suffix = path.rpartition(".")[2].lower()
    facts = list(manifest_facts(path, source)) if is_manifest(path) else []
    definitions = []
    if suffix in GRAMMARS:
        outline = Outline(path, source)
        facts += [*outline.facts, *line_facts.comment_facts(path, outline.comments)]
        definitions = outline.definitions
    elif role(path) == "changelog" or (suffix in _PROSE and not is_manifest(path)):
        facts += line_facts.prose_facts(path, source, changelog=role(path) == "changelog")
    else:
        facts += line_facts.sql_facts(path, source) if suffix == "sql" else line_facts.code_facts(path, source)
        facts += line_facts.comment_facts(path, line_facts.comment_lines(source))
    return ParsedFile(source.split("\n"), facts, definitions)
