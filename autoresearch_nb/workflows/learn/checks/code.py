"""The names and the paths that a project has."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from autoresearch_nb.project import git
from autoresearch_nb.project.files import read_unredacted, role
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows._shared.lookup import is_code, outline

DOCUMENTS = (".md", ".markdown", ".mdx", ".rst")
DECLARES = re.compile(r"\b(?:def|class|func|function|fn|type|struct|enum|interface|trait) +(?:\([^()]{0,80}\) *)?(\w+)")
_SETS = re.compile(r"""(?m)(?:^[ \t]*(?:\w+ |self\.){0,3}|[(,] ?)([\w-]+) ?[:=]|["'](?:--)?([\w-]+)["']""")
_WORD = re.compile(r"\w+")
_DASHED, _DOTTED = (re.compile(rf"(?<!\w)\w++(?:[{mark}]\w++)+") for mark in "-.")
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//) .*")
_OPEN_ENDED = re.compile(r"import \*|export \*|__getattr__|setattr\(|globals\(\)")


def is_described(path: str) -> bool:
    """Whether it is among what documents describe. An old name lives on in a changelog and in a migration."""
    is_page = path.lower().endswith(DOCUMENTS) or (path.startswith("doc") and path.endswith((".html", ".txt")))
    return not is_page and role(path) not in ("changelog", "migration")


def is_product(path: str) -> bool:
    return role(path) not in ("test", "example") and not path.startswith(("doc/", "docs/"))


def _words(text: str) -> set[str]:
    return {*_WORD.findall(text), *_DASHED.findall(text), *_DOTTED.findall(text)}


def defined_in(text: str) -> set[str]:
    """What is declared, set or quoted as a key, in any language."""
    return {*DECLARES.findall(text), *map("".join, _SETS.findall(text))}


def squeezed(name: str) -> str:
    """The same for max_size, MAX_SIZE, --max-size and maxSize, which programs turn into each other."""
    return re.sub(r"[\W_]", "", name).lower()


def endings(path: str) -> Iterator[str]:
    """Every way to name it or one of its folders, from any folder above."""
    parts = path.split("/")
    return ("/".join(parts[start:end]) for end in range(1, len(parts) + 1) for start in range(end))


class Code:
    def __init__(self, root: Path, new: set[str]) -> None:
        """`new` holds the files that a dry run has only in memory."""
        self.root, self.index = root, index_of(root)
        listed = (path for path in git.unignored_files(root) if os.path.lexists(root / path))
        self.files = sorted({*self.index.paths, *listed, *new})
        self.paths = {ending for path in self.files for ending in endings(path)}
        self.texts = {path: read_unredacted(root, path) for path in self.index.paths if is_described(path)}
        self.names: set[str] = set()
        """Every word of the product. Those of tests, of comments and of the documents' site are only in `anywhere`."""
        self.anywhere: set[str] = set()
        for path, text in self.texts.items():
            self.anywhere |= _words(text)
            if is_product(path):
                self.names |= _words(_COMMENT.sub("", text) if is_code(path) else text)
        self.spellings = {squeezed(name) for name in self.anywhere}
        self.modules: dict[str, list[str]] = defaultdict(list)
        """The files of each module and package, by its dotted name from the top package on."""
        for path in filter(is_code, self.texts):
            parts = list(PurePosixPath(path.removeprefix("src/")).with_suffix("").parts)
            for end in range(1, len(parts) + 1) if path.endswith(".py") else ():
                self.modules[".".join(parts[:end])].append(path)

    @cached_property
    def defined(self) -> dict[str, None]:
        """In a fixed order, so that suggestions are."""
        texts = (text for path, text in self.texts.items() if is_product(path))
        return dict.fromkeys(sorted({name for text in texts for name in defined_in(text)}))

    def has(self, paths: list[str], name: str) -> bool:
        """Whether these files have the name, or may get it from somewhere else."""
        pattern = re.compile(rf"\b{re.escape(name)}\b")
        return any(pattern.search(self.texts[path]) or _OPEN_ENDED.search(self.texts[path]) for path in paths)

    def family(self, name: str, depth: int = 0) -> list[str] | None:
        """The files of a class and of its bases. None if any is not the project's, since its members are unknown."""
        found = [each for path in self.index.definers(name) for each in outline(self.index, path) if each.name == name]
        if not found or depth > 5 or not all(each.is_class and each.at.path.endswith(".py") for each in found):
            return None
        bases = [self.family(base, depth + 1) for each in found for base in each.bases if base != "object"]
        own = [each.at.path for each in found if each.at.path in self.texts]
        return None if None in bases or not own else own + [path for paths in bases for path in paths or ()]
