"""The outline of a program: its definitions and their calls, its routes, writes, handlers and comments."""

import re
from bisect import bisect_left, bisect_right

from tree_sitter import Node

from autoresearch_nb._util.text import join
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.facts import Definition, Fact, cite
from autoresearch_nb.project.trees import callee, defined_name, is_stub, kind_of, parse, part, text

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_NOT_A_BASE = re.compile(r"\[.*?\]|<[^<]*?>|\w+\s*=\s*[\w.]+|\bextends\b|\bimplements\b.*|\w+(?:\.|::)")
_ROUTE = re.compile(
    r"(?i)(?:(?:.*(?:app|route|api|bp|blueprint|mux|server).*|[rem]|http(?=\.handle))\.|http|map)?"
    r"(get|post|put|patch|delete|route|handle|handlefunc|path|re_path|request)(?:mapping)?"
)
_PATH = re.compile(r"""\(?\s*r?["'`]((?:[A-Z]+ )?[^"'`\s:]*/(?!/)[^"'`\s]*)["'`]""")
_SQL_WRITE = re.compile(r"(?i)\b(?:insert\s+(?:or \w+ )?into|delete\s+from)\s+(\w+)|\bupdate\s+(\w+)\s+set\b")
_WRITE = re.compile(
    r"(?i)(?:db|database|session|repo|repository|collection|table|objects|prisma\.\w+|knex\(.*\))"
    r"\.(?:insert\w*|create|bulk_create|add|save|update\w*|upsert)$"
)


def route_fact(name: str, at: Evidence, owner: str = "") -> Fact:
    return Fact(shape="route", sentence=f"The project serves `{name}`.", at=at, name=name, owner=owner)


class Outline:
    def __init__(self, path: str, source: str) -> None:
        self.facts: list[Fact] = []
        self.definitions: list[Definition] = []
        self.comments: list[tuple[int, str, str]] = []
        """First line, text and owner of each comment and docstring."""
        self._path = path
        self._lines = source.split("\n")
        calls: list[tuple[str, int]] = []
        stack = [(parse(path, source.encode(errors="replace")), "")]
        while stack:
            node, owner = stack.pop()
            kind = kind_of(node)
            if kind in ("class", "function", "scope") and (name := defined_name(node)):
                if kind == "scope":
                    owner = name
                else:
                    self.definitions.append(self._definition(node, name, owner))
                    owner = self.definitions[-1].full_name
                if is_stub(node):
                    continue
            elif kind == "comment" or (node.type == "expression_statement" and node.children[0].type == "string"):
                self.comments.append((node.start_point[0] + 1, text(node).rstrip(), owner))
            elif kind == "call" and len(name := callee(node)) <= 120:
                calls.append((name, node.start_point[0] + 1))
                self.facts += filter(None, [self._call(node, name, owner)])
            elif kind == "handler" and owner:
                self.facts += filter(None, [self._handler(node, owner)])
            stack += [(child, owner) for child in reversed(node.named_children)]
        lines = [line for _, line in calls]  # they rise, as the tree is walked in order

        def with_calls(each: Definition) -> Definition:
            own = calls[bisect_left(lines, each.at.line) : bisect_right(lines, each.last_line)]
            return each.model_copy(update={"calls": tuple(own)})

        self.definitions = [each if each.is_class else with_calls(each) for each in self.definitions]

    def _at(self, node: Node) -> Evidence:
        row = node.start_point[0]
        return cite(self._path, row + 1, self._lines[row])

    def _definition(self, node: Node, name: str, owner: str) -> Definition:
        receiver, _, name = name.rpartition(".")
        parents = part(node, "superclasses") or next((c for c in node.children if kind_of(c) == "bases"), None)
        return Definition(
            name=name,
            owner=receiver or owner,
            is_class=kind_of(node) == "class",
            at=self._at(part(node, "name") or node),
            last_line=node.end_point[0] + 1,
            bases=tuple(re.findall(r"\w+", _NOT_A_BASE.sub("", text(parents)))),
        )

    def _handler(self, node: Node, owner: str) -> Fact | None:
        head = text(node).partition("\n")[0].partition("{")[0].partition(" as ")[0]
        if not (caught := re.findall(r"\b(?:\w+\.)*[A-Z]\w+", head)):
            return None
        sentence = f"`{owner}` catches {join([f'`{name}`' for name in caught])}."
        return Fact(shape="handler", sentence=sentence, at=self._at(node), value=" ".join(caught), owner=owner)

    def _call(self, node: Node, name: str, owner: str) -> Fact | None:
        arguments = text(part(node, "arguments") or node.children[-1])[:600]
        if (path := _PATH.match(arguments)) and (route := _ROUTE.fullmatch(name)):
            methods = [each for each in _METHODS if each == route[1].upper() or each in arguments[path.end() :][:60]]
            return route_fact(f"{'/'.join(methods)} {path[1]}".strip(), self._at(node), owner)
        statement = _SQL_WRITE.search(arguments[:80]) if arguments.lstrip("( \n\t")[:1] in "\"'`f" else None
        if statement or _WRITE.search(name):
            table = f"`{statement[1] or statement[2]}`" if statement else "the database"
            sentence = f"{f'`{owner}`' if owner else 'The module'} writes directly to {table} with `{name}`."
            return Fact(shape="write", sentence=sentence, at=self._at(node), name=name, owner=owner)
        return None
