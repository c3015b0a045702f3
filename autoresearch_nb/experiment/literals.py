"""The values that are written out in Python code, such as the 0.5 of `SVC(C=0.5)`, and what each is for.

Plan and loop search them, and a batch sets them, all under the same names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal as OneOf

from tree_sitter import Language, Node, Parser

from autoresearch_nb._util.safe_load import load_data

Purpose = OneOf["model", "evaluation", "seed", "other", "display"]
"""Of a value: it sets up the model, the data or the scoring, draws lots, is of no known use, or changes no result."""
SEED = re.compile(r"(?i)seed|random_?state|\brng\b")

_LIBRARIES = load_data("autoresearch_nb.experiment", "libraries.yml")
API = {key: re.compile(pattern, re.VERBOSE) for key, pattern in _LIBRARIES.items()}
_SCALARS = ("integer", "float", "string", "true", "false", "none")
_CELL_MAGIC = re.compile(r"\s*%%(?!(?:time|timeit|capture|prun)\b)")
_MAGIC = re.compile(r"(?m)^[ \t]*(?:%time(?:it)?(?: -\w ?\d*)* |(?:%%?|!)[^\W\d].*)")


@dataclass(frozen=True)
class Literal:
    name: str
    """`depth`, `SVC.C` or `params.depth`; the second of a name is `SVC.C#2`."""
    piece: int
    start: int
    end: int
    text: str
    kind: OneOf["variable", "argument", "other"]
    """A variable is one at the top level. An entry of a dict counts as an argument."""
    purpose: Purpose
    passed_as: str = ""
    """The keyword under which a call gets it."""

    @property
    def family(self) -> str:
        return self.name.partition("#")[0]

    @property
    def word(self) -> str:
        return self.family.rpartition(".")[2]


@cache
def _language() -> Language:
    import tree_sitter_python

    return Language(tree_sitter_python.language())


class PythonCode:
    """A file, or the cells of a notebook. tree-sitter reads any version of Python, and goes on after a fault."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._nodes: dict[str, list[tuple[int, Node]]] = defaultdict(list)
        self._trees = [Parser(_language()).parse(_plain(piece)) for piece in pieces]
        self._pieces = pieces
        for piece, tree in enumerate(self._trees):
            waiting = [tree.root_node]
            while waiting:
                node = waiting.pop()
                self._nodes["value" if _is_value(node) else node.type].append((piece, node))
                waiting += reversed(node.named_children) if node.type not in (*_SCALARS, "unary_operator") else ()
        self._purposes: dict[str, tuple[Purpose, str]] = {}
        self._imports = dict(self._imported())
        self._uses: dict[str, list[Node]] = defaultdict(list)
        for _, node in self._nodes["identifier"]:
            if not any(node == _field(node.parent, field) for field in ("name", "attribute")):
                self._uses[_text(node)].append(node)

    def comments(self) -> Iterator[tuple[int, int]]:
        """The piece and the start of each."""
        return ((piece, node.start_byte) for piece, node in self._nodes["comment"])

    def literals(self) -> list[Literal]:
        found, counts = [], Counter[str]()
        for piece, node in self._nodes["value"]:
            start, end = node.start_byte, node.end_byte
            literal = self._described(node, Literal("value", piece, start, end, "", "other", "other"))
            counts[literal.name] += 1
            name = literal.name if counts[literal.name] == 1 else f"{literal.name}#{counts[literal.name]}"
            found.append(replace(literal, name=name, text=self._pieces[piece][start:end]))
        return found

    def _imported(self) -> Iterator[tuple[str, str]]:
        for _, statement in (*self._nodes["import_statement"], *self._nodes["import_from_statement"]):
            module = _text(_field(statement, "module_name"))
            for item in statement.children_by_field_name("name"):
                name = _text(_field(item, "name") or item)
                yield _text(_field(item, "alias")) or name, f"{module}.{name}".lstrip(".")

    def _described(self, node: Node, literal: Literal) -> Literal:
        parent = node.parent
        assert parent is not None
        if variable := _variable_of(node):
            purpose, keyword = self._purpose_of_variable(variable)
            is_at_top = not any(each.type.endswith("_definition") for each in _ancestors(node))
            kind: OneOf["variable", "other"] = "variable" if is_at_top else "other"
            name = variable if is_at_top else f"{_owner(node)}.{variable}"
            return replace(literal, name=name, kind=kind, purpose=purpose, passed_as=keyword)
        if keyword := _keyword_of(node):
            purpose = self._purpose_of_argument(node, follow=True)
            return replace(
                literal, name=f"{_owner(node)}.{keyword}", kind="argument", purpose=purpose, passed_as=keyword
            )
        is_seed = SEED.search(owner := _owner(node)) or owner == "default_rng"
        is_positional = parent.type == "argument_list"
        name = f"{owner}.{parent.named_children.index(node) + 1 if is_positional else 'value'}"
        # `KNeighborsClassifier(3)` is a setting too, which `range(3)` is not.
        is_setting = is_positional and owner[:1].isupper() and len(parent.named_children) == 1
        purpose = "seed" if is_seed else self._purpose_in(node) if is_setting else "other"
        return replace(literal, name=name, kind="argument" if is_setting or is_seed else "other", purpose=purpose)

    def _purpose_of_variable(self, name: str) -> tuple[Purpose, str]:
        """By its name and by where it is used, with the keyword under which it is passed."""
        if name in self._purposes:
            return self._purposes[name]
        targets = [node for node in self._uses[name] if _is_target(node)]
        uses = [node for node in self._uses[name] if not _is_target(node)]
        keywords = [*filter(None, map(_keyword_of, uses))]
        purposes = {self._purpose_of_argument(use, follow=False) for use in uses}
        is_state = any(node.parent and node.parent.type != "assignment" for node in targets) or any(
            each.type in ("for_statement", "while_statement") for node in targets for each in _ancestors(node)
        )
        if is_state:  # a counter, or the best so far
            purposes = (purposes - {"model", "other"}) | {"display"}
        if _counts_rows(uses):
            purposes.add("evaluation")
        order: tuple[Purpose, ...] = ("seed", "evaluation", "model", "other", "display")
        purpose: Purpose = next((each for each in order if each in purposes), "other")
        return self._purposes.setdefault(name, (_purpose_of_name(name) or purpose, next(iter(keywords), "")))

    def _purpose_of_argument(self, node: Node, *, follow: bool) -> Purpose:
        by_name, by_call = _purpose_of_name(_keyword_of(node)), self._purpose_in(node, follow=follow)
        return by_name if by_name and (by_name == "seed" or by_call != "display") else by_call

    def _purpose_in(self, node: Node, *, follow: bool = True) -> Purpose:
        """By the call that a value goes into. That of a dict is the call that the dict goes into."""
        is_operand = False
        for around in _ancestors(node):
            is_operand |= around.type == "binary_operator" and around.children[0].type != "string"
            callee = _text(_field(around.parent, "function")) if around.type == "argument_list" else ""
            if callee in ("print", "round") or around.type == "interpolation":
                return "model" if is_operand else "other"
            if callee not in ("", "dict"):
                return self._purpose_of_call(callee)
            if around.type == "assignment":
                return self._purpose_of_variable(_text(_field(around, "left")))[0] if follow else "model"
            if around.type == "parameters":
                return self._purpose_of_call(_text(_field(around.parent, "name")))
            if around.type == "subscript" and _field(around, "value") != node:
                return "other"
        return "model"

    def _purpose_of_call(self, callee: str) -> Purpose:
        root, dot, rest = callee.partition(".")
        full, last = self._imports.get(root, root) + dot + rest, callee.rpartition(".")[2]
        if SEED.search(last) or last == "default_rng":
            return "seed"
        if API["display calls"].search(full):
            return "display"
        if API["evaluation calls"].search(full):
            return "evaluation"
        is_method = bool(dot) and root not in self._imports and not API["training methods"].fullmatch(last)
        return "other" if is_method or API["general calls"].match(full) else "model"


def tied(literals: Sequence[Literal]) -> dict[str, list[Literal]]:
    """By the name of the first. `SVC(C=0.5)` written twice, to score it and then to fit it, is one setting."""
    groups: dict[tuple[str, str], list[Literal]] = defaultdict(list)
    for literal in literals:
        groups[literal.name if literal.kind == "other" else literal.family, literal.text].append(literal)
    return {group[0].name: group for group in groups.values()}


def written(piece: str, values: Mapping[Literal, str]) -> str:
    for literal in sorted(values, key=lambda literal: -literal.start):
        piece = piece[: literal.start] + values[literal] + piece[literal.end :]
    return piece


def _plain(code: str) -> bytes:
    """Without IPython's magics, and with one byte for each character, so that the offsets are those of the text."""
    if _CELL_MAGIC.match(code):
        return b""
    code = _MAGIC.sub(lambda magic: " " * len(magic[0]), code)
    return re.sub(r"[^\x01-\x7f]", lambda letter: "_" if letter[0].isalnum() else " ", code).encode()


def _field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _is_plain_value(node: Node) -> bool:
    if node.type in ("list", "tuple"):
        return all(_is_plain_value(item) for item in node.named_children if item.type != "comment")
    if node.type == "unary_operator":
        return node.named_children[0].type in ("integer", "float")
    return node.type in _SCALARS and not any(part.type == "interpolation" for part in node.named_children)


def _is_value(node: Node) -> bool:
    """A list counts as one only where it has a name."""
    is_named = node.type in _SCALARS or node.type == "unary_operator" or _keyword_of(node) or _variable_of(node)
    return bool(is_named) and _is_plain_value(node) and node != _field(node.parent, "key")


def _counts_rows(uses: Sequence[Node]) -> bool:
    """Whether a variable cuts data to size: `X[:n]` and `y[:n]`, or one such cut or draw that is made only once."""
    cuts = []
    for use in uses:
        around = use.parent.parent if use.parent and use.parent.type == "keyword_argument" else use.parent
        if around and around.parent:
            is_cut = around.type == "slice" and around == _field(around.parent, "subscript")
            is_cut &= len(around.named_children) == 1 and _text(around).count(":") == 1
            callee = _text(_field(around.parent, "function")) if around.type == "argument_list" else ""
            cuts += [use] if is_cut or API["row calls"].search(callee) else []
    repeated = ("function_definition", "for_statement", "while_statement", "lambda", "list_comprehension")
    return len(cuts) > 1 or any(all(each.type not in repeated for each in _ancestors(cut)) for cut in cuts)


def _is_target(node: Node) -> bool:
    place = node.parent if node.parent and node.parent.type == "pattern_list" else node
    kinds = ("assignment", "augmented_assignment", "for_statement")
    return bool(place.parent and place.parent.type in kinds and _field(place.parent, "left") == place)


def _variable_of(node: Node) -> str:
    """Also as in `width, depth = 4, 2`."""
    parent = node.parent
    left = (
        _field(parent, "left") if parent and parent.type == "assignment" and _field(parent, "right") == node else None
    )
    if parent and parent.type == "expression_list" and (names := _field(parent.parent, "left")):
        is_paired = names.type == "pattern_list" and len(names.named_children) == len(parent.named_children)
        left = names.named_children[parent.named_children.index(node)] if is_paired else None
    return _text(left) if left and left.type == "identifier" else ""


def _keyword_of(node: Node) -> str:
    parent = node.parent
    if parent is None or _field(parent, "value") != node:
        return ""
    if parent.type == "pair":
        return key[1] if (key := re.fullmatch(r"""["'](\w+)["']""", _text(_field(parent, "key")))) else ""
    is_keyword = parent.type in ("keyword_argument", "default_parameter", "typed_default_parameter")
    return _text(_field(parent, "name")) if is_keyword else ""


def _owner(node: Node) -> str:
    """The call, the dict or the function that a value belongs to."""
    for around in _ancestors(node):
        named = {"argument_list": _field(around.parent, "function"), "function_definition": _field(around, "name")}
        named["class_definition"] = _field(around, "name")
        named["assignment"] = _field(around, "left") if not _variable_of(node) else None
        if (name := re.search(r"\w+$", _text(named.get(around.type)))) and name[0] != "dict":
            return name[0]
    return "code"


def _purpose_of_name(name: str) -> Purpose | None:
    if SEED.search(name):
        return "seed"
    word = name.lower().rpartition("__")[2]
    if API["evaluation names"].fullmatch(word):
        return "evaluation"
    return "display" if API["idle names"].fullmatch(word) else None
