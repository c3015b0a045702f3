"""Syntax trees of every language that has a grammar, read through one table of node kinds."""

from functools import cache, lru_cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from autoresearch_nb.project.values import TABLES

GRAMMARS = {suffix: name for name, suffixes in TABLES["grammars"].items() for suffix in suffixes.split()}
_KINDS: dict[str, str] = {node: kind for kind, nodes in TABLES["nodes"].items() for node in nodes.split()}


@cache
def _language(grammar: str) -> Language:
    package, _, function = grammar.partition(".")
    return Language(getattr(import_module(f"tree_sitter_{package}"), function or "language")())


def suffix_of(path: str) -> str:
    return path.rpartition(".")[2].lower()


@lru_cache(maxsize=1)  # a file's values and its outline are read one after the other
def parse(path: str, source: bytes) -> Node:
    return Parser(_language(GRAMMARS[suffix_of(path)])).parse(source).root_node


def kind_of(node: Node | None) -> str:
    if node is None or not node.is_named:
        return ""
    name = node.type
    # Python has the same names for its whole file and for `a.b` as others have for a class and an annotation.
    if (name == "module" and node.parent is None) or (name == "attribute" and part(node, "object")):
        return ""
    kind = _KINDS.get(name, "")
    if kind == "assignment" and (value := part(node, "value", "right")) and _KINDS.get(value.type) == "lambda":
        return "function"
    return kind


def part(node: Node, *fields: str) -> Node | None:
    """The first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, fields)), None)


def text(node: Node | None, *fields: str) -> str:
    found = part(node, *fields) if node and fields else node
    return found.text.decode(errors="replace") if found and found.text else ""


def last_name(path: str) -> str:
    """`c` of `a.b.c`, `a::c` or `$a->c`."""
    return path.replace("::", ".").replace("->", ".").rpartition(".")[2].strip("\"'`$@:#*& \n\t")


def callee(call: Node) -> str:
    if name := text(call, "method", "name"):
        receiver = text(call, "receiver", "object", "scope")
        return f"{receiver}.{name}" if receiver else name
    return text(call, "function", "constructor", "type") or text(call.named_child(0) if call.named_children else None)


def defined_name(node: Node) -> str:
    """The name of a class or a function, with its receiver's type in Go."""
    name = last_name(text(node, "name", "left", "type", "property").partition("<")[0])
    if name == "exports":  # module.exports = function send() {}
        name = text(part(node, "right") or node, "name")
    receiver = text(node, "receiver").strip("()").partition("[")[0].rpartition(" ")[2].lstrip("*")
    return f"{receiver}.{name}" if receiver else name


def is_stub(function: Node) -> bool:
    """Whether a Python function is abstract, or only a signature. Its defaults and docstring describe nothing."""
    body = part(function, "body") if function.type == "function_definition" else None
    if body is None or body.named_child_count > 3:
        return False
    statements = (text(node) for node in body.named_children)
    return all(
        each.startswith(("raise NotImplementedError", "pass", "...", "#", '"', "'", 'r"')) for each in statements
    )
