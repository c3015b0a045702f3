"""Whether a path, a symbol or a config key that a document mentions is still there.

Documents also name other tools' things and the reader's own. So a FAIL needs proof that the thing was this project's:
git remembers it, a directive documents it, or it is said to be in one of its modules or classes. What is only not
found is a WARN, and only if it is marked as code and nothing else explains it.
"""

import builtins
import posixpath
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from autoresearch_nb.offline.words import split_words
from autoresearch_nb.project import git
from autoresearch_nb.project.files import role
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.typos import closest
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows._shared.lookup import is_code
from autoresearch_nb.workflows.learn.checks.code import DECLARES, Code, squeezed
from autoresearch_nb.workflows.learn.checks.mentions import Mention
from autoresearch_nb.workflows.learn.checks.past import Past

_COMPOUND = re.compile(r"[a-z\d]_+[a-z\d]|[A-Z\d]_+[A-Z\d]|^(?!.*\d[a-zA-Z]).*[a-z][A-Z][a-z]|^[A-Z]{2,}[a-z]{3}")
_DASHED = re.compile(r"[a-z]+(?:-[a-z]+)+")
_NAME = re.compile(r"(?:--)?[^\W\d][\w-]*(?:(?:\.|::)[^\W\d][\w-]*)*(?<!-)")
_PLACEHOLDERS = frozenset("my your foo bar baz example some xxx".split())
_FAMILY = 3
"""So many constants with one prefix make it the project's own."""
_A_HISTORY = 10
"""With so many commits, a name that none of them had is unlikely to have been the project's."""


@dataclass(frozen=True)
class Stale:
    rule: str
    severity: Severity
    text: str
    """The part of the mention that is at fault."""
    message: str
    meant: list[str] = field(default_factory=list)
    is_renamed: bool = False


def parts_of(name: str) -> list[str]:
    return re.split(r"\.|::", name.removeprefix("--"))


def _made_by_examples(text: str) -> set[str]:
    """The reader's own functions, classes and variables."""
    return {*DECLARES.findall(text), *re.findall(r"(?m)^[ \t]*(?:>>> )?([a-z]\w*) = .*\(", text)}


def _is_a_placeholder(text: str) -> bool:
    return any(word in _PLACEHOLDERS for part in re.split(r"[/.]", text) for word in split_words(part)[:1])


def _is_one_word_off(name: str, other: str) -> bool:
    words, others = split_words(name), split_words(other)
    return len(words) == len(others) > 1 and sum(map(str.__ne__, words, others)) == 1


class Judge:
    def __init__(self, code: Code, past: Past, found: Mapping[Document, Sequence[Mention]]) -> None:
        self._code, self._past = code, past
        self._made = {document: _made_by_examples(document.text) for document in found}
        self._made_anywhere = set().union(*self._made.values())
        examples = (each for listed in found.values() for each in listed if each.kind == "example")
        self._in_examples = {part for each in examples for part in (*parts_of(each.text), each.text.rpartition("/")[2])}
        self._quoted = {each.text.lstrip("-") for listed in found.values() for each in listed if each.is_marked}
        self._suffixes = {PurePosixPath(path).suffix for path in [*code.files, *past.paths.values()]} - {""}
        sources = Counter(PurePosixPath(path).suffix for path in code.texts if is_code(path))
        self._languages = {suffix for suffix, count in sources.items() if 10 * count >= sources.total()}

    def is_path(self, text: str) -> bool:
        return "/" in text or PurePosixPath(text).suffix in self._suffixes

    def stale(self, document: Document, mention: Mention) -> Stale | None:
        text = re.sub(r"(?<=\w)::\w.*$|:\d+(?:-\d+)?$", "", mention.text) if "." in mention.text else mention.text
        if self.is_path(text):
            return self._path(document, mention, text)
        return self._name(document, mention) if _NAME.fullmatch(mention.text) else None

    def _path(self, document: Document, mention: Mention, text: str) -> Stale | None:
        code, path = self._code, text.removeprefix("./").rstrip("/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(document.path), path))
        if path in code.paths or beside in code.paths or not re.fullmatch(r"\.?\w[\w./-]*", path):
            return None
        folder, _, name = path.rpartition("/")
        suffix, is_quoted = PurePosixPath(name).suffix, mention.is_marked
        # A file that the code names is one that it reads or writes where it is installed.
        is_used = code.anywhere.issuperset(re.findall(r"\w+", path)) and any(
            path in each for each in code.texts.values()
        )
        if (was := self._past.paths.get(path)) and (folder or not is_used) and (is_quoted or (folder and suffix)):
            now = self._past.successors.get(was, "") if was.endswith(path) else ""
            meant = [now.removeprefix(was.removesuffix(path))] if now in code.files else []
            # Every project has its setup.py or Makefile, so the one that is meant may be the reader's.
            severity: Severity = "FAIL" if "/" in was or meant else "WARN"
            stale = Stale("path", severity, path, f"`{path}` has been moved or deleted.", meant, bool(meant))
        elif is_used or _is_a_placeholder(path):
            return None
        else:
            peers = [each for each in code.files if each.endswith(suffix) and f"/{folder}/" in f"/{each}"]
            peers = [each for each in peers if role(each) != "test" or role(path) == "test"]
            is_beside_its_kind = bool(peers) and (is_quoted or suffix in self._languages)
            kin = (PurePosixPath(each).stem for each in code.files if suffix and each.endswith(suffix))
            is_like_ours = suffix in self._languages or any(
                _is_one_word_off(name.removesuffix(suffix), each) for each in kin
            )
            is_a_file = is_quoted and is_like_ours and name not in self._in_examples  # as the reader's own are
            if not (is_beside_its_kind or is_a_file):
                return None
            meant = [each for each in code.files if each.endswith(f"/{name}")][:3] or closest(path, peers, 0.8)
            stale = Stale("path", "WARN", path, f"There is no `{path}` in the project.", meant)
        is_made = git.query(code.root, "check-ignore", "--no-index", "--", path, f"{path}/")
        return None if is_made or (code.root / path[:250]).exists() else stale

    def _name(self, document: Document, mention: Mention) -> Stale | None:
        code, (*owners, last) = self._code, parts_of(mention.text)
        is_loose = not mention.is_marked
        if owners and owners[0] in sys.stdlib_module_names and owners[0] not in code.modules:
            return None
        for part in [*owners, last]:
            if self._is_gone(document, mention, part):
                now = self._past.successors.get(part, "")
                message = f"`{part}` is no longer in the code. It was in {self._past.names[part]}."
                meant = [now] if now in code.names else self._like(part)
                return Stale(self._rule(mention.text), "FAIL", part, message, meant, now in code.names)
        if owners and (stale := self._member(owners, last, is_loose)):
            return stale
        if self._is_known(last) or _is_a_placeholder(mention.text):
            return None
        if mention.kind == "declared":
            return Stale(
                self._rule(last), "FAIL", last, f"`{last}` is documented, but not in the code.", self._like(last)
            )
        is_ours = self._prefixes[last.partition("_")[0]] >= _FAMILY and last.isupper() and "_" in last
        is_foreign = bool(owners) and owners[0] not in code.anywhere
        is_name = owners or _COMPOUND.search(last) or f"{last}(" in document.lines[mention.line]
        is_key = _DASHED.fullmatch(last) and not self._key_words.isdisjoint(last.split("-"))
        is_key = is_key or (mention.text.startswith("--") and bool(self._like(last)))
        if is_loose or is_foreign or not (is_name or is_key):
            return None
        is_an_examples = last in self._in_examples and self._past.commits >= _A_HISTORY
        if not is_ours and (is_an_examples or last in self._made_anywhere):
            return None
        return Stale(self._rule(mention.text), "WARN", last, f"`{last}` is nowhere in the code.", self._like(last))

    def _is_gone(self, document: Document, mention: Mention, name: str) -> bool:
        code = self._code
        if name not in self._past.names or name in code.names or hasattr(builtins, name):
            return False
        is_renamed = squeezed(self._past.successors.get(name, name)) != squeezed(name)
        if name.replace("-", "_") in code.names and not is_renamed:  # flags are often made from such names
            return False
        if mention.is_marked:
            return mention.kind == "declared" or name not in self._made[document]
        is_in_quotes = name.islower() and document.lines[mention.line][: mention.column].endswith(("'", '"'))
        is_telling = mention.text.startswith("--") or bool(_COMPOUND.search(name))
        return is_telling and not is_in_quotes and name not in self._made_anywhere

    def _member(self, owners: list[str], last: str, is_loose: bool) -> Stale | None:
        """For Python, in which a dotted name says in which file a thing is."""
        code, owner = self._code, ".".join(owners)
        if f"{owner}.{last}" in code.modules or f"{owner}.{last}" in code.anywhere or last.startswith("__"):
            return None
        # A package's name alone is also a variable's, a host's or a file's.
        is_telling = len(owners) > 1 or _COMPOUND.search(last) or (not is_loose and last not in code.anywhere)
        homes = code.modules.get(owner) if is_telling else None
        homes = homes or (code.family(owners[-1]) if owners[-1][0].isupper() and not is_loose else None)
        # Other packages add to one that has no __init__.py.
        folder = owner.replace(".", "/")
        is_open = folder in code.paths and owner in code.modules and f"{folder}/__init__.py" not in code.paths
        if homes and not is_open and not code.has(homes, last):
            return Stale("symbol", "FAIL", last, f"`{owner}` has no `{last}`.", self._like(last))
        if len(owners) < 2 or owners[0] not in code.modules or owner in code.modules:
            return None
        if f"{folder}.py" in self._past.paths and owners[-1] not in code.defined:
            return Stale("symbol", "FAIL", owners[-1], f"The module `{owner}` has been moved or deleted.")
        return self._member(owners[:-1], owners[-1], is_loose)

    def _is_known(self, name: str) -> bool:
        """Settings are often read by a prefix and a field's name, as APP_MAX_SIZE is for `max_size`."""
        code, words = self._code, name.split("_")
        if squeezed(name) in code.spellings or name in code.paths or name.startswith("__") or hasattr(builtins, name):
            return True
        shortest = 2 if self._prefixes[words[0]] >= _FAMILY else 1  # any one word is somewhere in the code
        ends = range(1, len(words) + 1 - shortest) if name.isupper() else ()
        cuts = (("_".join(words[:at]), "_".join(words[at:])) for at in ends)
        return any(
            (f"{prefix}_" in code.anywhere or prefix in code.defined) and squeezed(rest) in code.spellings
            for prefix, rest in cuts
        )

    @cached_property
    def _prefixes(self) -> Counter[str]:
        return Counter(name.partition("_")[0] for name in self._code.defined if name.isupper())

    @cached_property
    def _key_words(self) -> set[str]:
        """Those of the dashed keys that both documents and code have. The rest are mostly other tools'."""
        keys = (name for name in self._quoted if _DASHED.fullmatch(name) and name in self._code.defined)
        return {word for name in keys for word in name.split("-")}

    def _like(self, name: str) -> list[str]:
        return [each for each in closest(name, self._code.defined, 0.75) if each != name]

    @staticmethod
    def _rule(name: str) -> str:
        return "config-key" if name.isupper() or "-" in name else "symbol"
