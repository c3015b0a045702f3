"""Finds what has become of a quoted line. With another place, layout or comment it is still the same line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project import git
from autoresearch_nb.project.facts import Fact, cite
from autoresearch_nb.project.files import role
from autoresearch_nb.project.parsing import read, values_in
from autoresearch_nb.project.search import Index
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.project.trees import GRAMMARS, suffix_of
from autoresearch_nb.project.values import Value

_STRING = r'"(?:\\.|[^"\\])*"' + r"|'(?:\\.|[^'\\])*'"
_COMMENTS = {mark: re.compile(rf"({_STRING})|(?<=\S)\s+{mark}.*") for mark in ("# ", "//", "-- ")}
_AMOUNT = re.compile(r"(?<!\w)\d[\w.]*|\b(?i:true|false)\b")
_WRAPPED = 12  # lines over which a formatter may have spread one
_LIKE = 0.6
_MOST_FILES = _MOST_COMMITS = 40


@dataclass(frozen=True)
class Fate:
    is_same: bool
    now: Fact | None
    """The line, or the one that has taken its place. None if it is gone."""


def _code(line: str, path: str) -> str:
    """Without a comment at its end. What opens one in one language is an operator in another."""
    if role(path) in ("docs", "changelog"):
        return line
    suffix = suffix_of(path)
    is_like_c = suffix in GRAMMARS and suffix not in ("py", "pyi", "ipynb", "rb")
    return _COMMENTS["-- " if suffix == "sql" else "//" if is_like_c else "# "].sub(r"\1", line)


def _bare(line: str, path: str) -> str:
    return "".join(_code(line, path).split()).replace("'", '"')


def _key(text: str) -> str:
    return re.sub(r",(?=[)\]}])|[,;]$", "", text)


def _shape(line: str, path: str) -> str:
    """Without its value. Beside a number, a string is more likely a name."""
    shape, numbers = _AMOUNT.subn("0", _code(line, path))
    return _key(_bare(shape if numbers else re.sub(_STRING, "0", shape), path))


def places(at: Evidence, lines: Sequence[str]) -> list[int]:
    """The lines at which the quote stands, the nearest first."""
    is_cut = at.quote.endswith("…")
    wanted, bare = _key(_bare(at.quote, at.path)), [_bare(line, at.path) for line in lines]
    found = []
    for start, first in enumerate(bare):
        if is_cut and shorten(lines[start], 160) == at.quote:
            found.append(start + 1)
        elif first and wanted.startswith(_key(first)):
            joined = (_key("".join(bare[start : start + count])) for count in range(1, _WRAPPED))
            found += [start + 1] * (wanted in joined)
    return sorted(found, key=lambda line: abs(line - at.line))


def fact_at(path: str, line: int, lines: Sequence[str], values: Sequence[Value], name: str = "") -> Fact:
    """With what the line sets, if it sets one thing or the named one."""
    there = [value for value in values if value.line == line]
    if len(there := [value for value in there if value.name == name] or there) == 1:
        return there[0].fact(lines)
    return Fact(shape="note", sentence="", at=cite(path, line, lines[line - 1]))


def _within(fact: Fact, path: str, lines: Sequence[str], values: Sequence[Value]) -> Fate | None:
    """In one file: the same line, or one that is plainly its new version."""
    named = [value for value in values if fact.name and value.name == fact.name]
    own = [value for value in named if value.owner == fact.owner]
    # The same words in another class or function are another line.
    foreign = {value.line for value in named} - {value.line for value in own} if own else set()
    if same := [line for line in places(fact.at, lines) if line not in foreign]:
        return Fate(True, fact.model_copy(update={"at": fact.at.model_copy(update={"path": path, "line": same[0]})}))
    shape = _shape(fact.at.quote, path)
    alike = [at for at, line in enumerate(lines, 1) if at not in foreign and shape and _shape(line, path) == shape]
    for line in sorted(
        alike or [value.line for value in own if len(own) == 1], key=lambda line: abs(line - fact.at.line)
    )[:1]:
        now = fact_at(path, line, lines, values, fact.name)
        # A constant may gain a type or be spelt anew. In a comparison, more than the number counts.
        is_constant = fact.name.isupper() and now.name == fact.name
        return Fate(is_constant and now.value == fact.value, now)
    return None


class Tracker:
    def __init__(self, index: Index, commit: str | None) -> None:
        """`commit` is where the lines were quoted. A clone may not have it, and then less can be told."""
        self._index, self.root, self._paths = index, index.root, set(index.paths)
        self.commit = known_commit(self.root, commit)
        self._versions: dict[tuple[str, str], list[str]] = {}

    def follow(self, fact: Fact) -> Fate:
        at = fact.at
        if not at.quote:
            return Fate(is_there := at.path in self._paths, fact if is_there else None)
        parsed = read(self.root, at.path) if at.path in self._paths else None
        lines, values = (parsed.lines, parsed.values) if parsed else ([], [])
        # Without this, a line that has a twin in its file could change unseen.
        if self._has_lost_twin(at, lines):
            return Fate(False, self._replacement(fact, lines, values))
        if fate := _within(fact, at.path, lines, values):
            return fate
        moved = list(self._elsewhere(fact))
        return next((fate for fate in moved if fate.is_same), None) or Fate(
            False, next((fate.now for fate in moved), None) or self._replacement(fact, lines, values)
        )

    def is_untouched(self, path: str) -> bool:
        return bool(self.commit) and self._version(self.commit, path) == read(self.root, path).lines

    def was_there(self, at: Evidence) -> bool:
        """Whether the commit has this line, in this file or in one that it has moved from."""
        if not self.commit:
            return False
        holders = git.query(self.root, "grep", "-lzF", "-e", at.quote.removesuffix("…"), self.commit, "--", ".")
        paths = {name.partition(":")[2] for name in holders.split("\0")[:-1][:_MOST_FILES]}
        gone = [path for path in paths if path not in self._paths or not places(at, read(self.root, path).lines)]
        return any(places(at, self._version(self.commit, path)) for path in (at.path, *gone))

    def interludes(self, fact: Fact, since: str) -> Iterator[tuple[str, Fact]]:
        """The other versions that a line has had on this branch after a commit, each with its own commit."""
        at = fact.at
        options = ("--first-parent", f"-{_MOST_COMMITS}", "--no-patch", "--no-show-signature", "--format=%h")
        log = git.query(self.root, "--literal-pathspecs", "log", *options, f"{since}..HEAD", "--", at.path)
        for commit in log.split():
            lines = self._version(commit, at.path)
            if not places(at, lines):
                fate = _within(fact, at.path, lines, values_in(at.path, "\n".join(lines)))
                if fate and fate.now and not fate.is_same:
                    yield commit, fate.now

    def _version(self, commit: str, path: str) -> list[str]:
        if (commit, path) not in self._versions:
            text = git.query(self.root, "cat-file", "blob", f"{commit}:./{path}")
            self._versions[commit, path] = redact(text.replace("\r\n", "\n")).split("\n")
        return self._versions[commit, path]

    def _before(self, at: Evidence) -> list[str]:
        """The file as it was quoted, if the commit has that."""
        lines = self._version(self.commit, at.path) if self.commit else []
        return lines if at.line in places(at, lines) else []

    def _has_lost_twin(self, at: Evidence, lines: Sequence[str]) -> bool:
        before = self._before(at)
        if not 0 < len(places(at, lines)) < len(places(at, before)):
            return False
        kept = SequenceMatcher(None, before, lines, autojunk=False).get_matching_blocks()
        return not any(start < at.line <= start + size for start, _, size in kept)

    def _elsewhere(self, fact: Fact) -> Iterator[Fate]:
        at, index = fact.at, self._index
        names = re.findall(r"[^\W\d]\w{2,}", _code(at.quote, at.path))
        rarest = max(names, key=lambda name: index.rarity(name, exact=True), default="")
        for path in index.holders(rarest, exact=True)[:_MOST_FILES] if rarest else ():
            if path != at.path and role(path) == role(at.path):
                parsed = read(self.root, path)
                fate = _within(fact, path, parsed.lines, parsed.values)
                # A line that was there all along has not come from anywhere.
                if fate and fate.now and not (self.commit and places(fate.now.at, self._version(self.commit, path))):
                    yield fate

    def _replacement(self, fact: Fact, lines: Sequence[str], values: Sequence[Value]) -> Fact | None:
        at = fact.at
        old = set(self._before(at))
        new = [(number, line) for number, line in enumerate(lines, 1) if line not in old]
        rated = ((SequenceMatcher(None, at.quote, line.strip()[:200]).ratio(), number) for number, line in new)
        likeness, line = max(rated, default=(0, 0))
        return fact_at(at.path, line, lines, values, fact.name) if likeness >= _LIKE else None


def known_commit(root: Path, commit: str | None) -> str:
    """It may come from a file, and a shallow clone may not have it."""
    is_hash = commit and re.fullmatch(r"[0-9a-f]{7,64}", commit)
    return git.query(root, "rev-parse", "--verify", "-q", f"{commit}^{{commit}}") if is_hash else ""
