"""One file's facts and definitions, by whichever reader suits it. A file is parsed once for each content."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autoresearch_nb.project import line_values, prose
from autoresearch_nb.project.facts import Definition, Fact, cite
from autoresearch_nb.project.files import read_unredacted, role
from autoresearch_nb.project.manifests import is_manifest, manifest_facts
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.project.syntax import Outline, route_fact
from autoresearch_nb.project.tree_values import tree_values
from autoresearch_nb.project.trees import GRAMMARS, suffix_of
from autoresearch_nb.project.values import Value

_PROSE = ("md", "mdx", "rst", "txt", "adoc", "html")


@dataclass(frozen=True)
class ParsedFile:
    lines: list[str]
    facts: list[Fact]
    definitions: list[Definition]
    values: list[Value]


def read(root: Path, path: str) -> ParsedFile:
    return _parse(path, read_unredacted(root, path))


def values_in(path: str, source: str, *, with_choices: bool = False) -> list[Value]:
    """Reading a program's choices doubles the time, and only a check of statements needs them."""
    suffix = suffix_of(path)
    columns = list(line_values.column_values(path, source)) if "table" in source.lower() else []
    if suffix in GRAMMARS:
        return tree_values(path, source, with_choices=with_choices) + columns
    return columns if suffix == "sql" else [*line_values.config_values(path, source), *columns]


@lru_cache(maxsize=400)
def _parse(path: str, source: str) -> ParsedFile:
    source = redact(source)  # first, so that no quote or sentence can hold a secret
    suffix, lines = suffix_of(path), source.split("\n")
    is_changelog = role(path) == "changelog"
    if suffix not in GRAMMARS and (is_changelog or (suffix in _PROSE and not is_manifest(path))):
        return ParsedFile(lines, list(prose.prose_facts(path, source, changelog=is_changelog)), [], [])
    values = values_in(path, source)
    facts = list(manifest_facts(path, source)) if is_manifest(path) else []
    facts += (value.fact(lines) for value in values if value.is_listed)
    if suffix in GRAMMARS:
        outline = Outline(path, source)
        facts += [*outline.facts, *prose.comment_facts(path, outline.comments)]
        return ParsedFile(lines, facts, outline.definitions, values)
    facts += (route_fact(name, cite(path, at, lines[at - 1])) for at, name in line_values.openapi_paths(source))
    facts += prose.comment_facts(path, prose.comment_lines(source))
    return ParsedFile(lines, facts, [], values)
