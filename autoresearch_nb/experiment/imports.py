"""The imports of the project's Python files and notebooks, read from their text."""

import ast
import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from autoresearch_nb._util.disk import text_of
from autoresearch_nb.experiment import bindings
from autoresearch_nb.experiment.protection import marked_pieces


class Modules:
    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self._root, self._paths = root, [path for path in paths if path.endswith(".py")]
        self._trees: dict[str, ast.Module] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Any folder may be on the path, so a/b/c.py is `c`, `b.c` and `a.b.c`."""
        found: dict[str, list[str]] = {}
        for path in self._paths:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            for at in range(len(parts)):
                found.setdefault(".".join(parts[at:]), []).append(path)
        return found

    def text(self, path: str) -> str:
        return "\n".join(code for code, _ in marked_pieces(path, text_of(self._root / path)))

    def tree(self, path: str) -> ast.Module:
        if path not in self._trees:
            trees = (bindings.parse(code) for code, _ in marked_pieces(path, text_of(self._root / path)))
            self._trees[path] = ast.Module([node for tree in trees if tree for node in tree.body], [])
        return self._trees[path]

    def imports(self, path: str, *, at_top: bool = False) -> Iterator[tuple[str, str, str]]:
        """For each: the name that it binds, what that name stands for, and all that it loads, as dotted names."""
        for node in self.tree(path).body if at_top else ast.walk(self.tree(path)):
            if isinstance(node, ast.Import):
                for each in node.names:
                    top = each.name.partition(".")[0]
                    yield each.asname or top, each.name if each.asname else top, each.name
            elif isinstance(node, ast.ImportFrom):
                around = path.split("/")[: -node.level] if node.level else []
                for each in node.names:
                    full = ".".join([*around, *filter(None, [node.module]), each.name])
                    yield each.asname or each.name, full, full

    def file_of(self, name: str, seen_from: str) -> str | None:
        """The project's file that holds a dotted name: the nearest, if there are several."""
        while name and name not in self._by_name:
            name = name.rpartition(".")[0]
        return max(
            self._by_name.get(name, []),
            key=lambda path: (posixpath.dirname(path) == posixpath.dirname(seen_from), -path.count("/")),
            default=None,
        )

    def reached_from(self, path: str, *, without: Sequence[str] = ()) -> list[str]:
        """With the file itself."""
        found = [path]
        for each in found:
            for _, _, name in self.imports(each):
                parts = name.split(".")
                files = (self.file_of(".".join(parts[: at + 1]), each) for at in range(len(parts)))
                found += [file for file in dict.fromkeys(files) if file and file not in found and file not in without]
        return found
