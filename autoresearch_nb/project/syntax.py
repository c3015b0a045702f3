"""Facts and definitions from the syntax tree of Python, JavaScript, TypeScript and Go."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.facts import Definition, Fact, cite, is_tunable, setting
from autoresearch_nb.project.line_facts import SQL_WRITE, field_fact, route_fact

GRAMMARS = {
    **dict.fromkeys(("py", "pyi", "ipynb"), ("tree_sitter_python", "language")),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), ("tree_sitter_javascript", "language")),
    "ts": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "go": ("tree_sitter_go", "language"),
}

_CLASSES = ("class_definition", "class_declaration", "abstract_class_declaration", "type_spec")
_FUNCTIONS = ("function_definition", "function_declaration", "method_definition", "method_declaration")
_ASSIGNMENTS = (
    *("assignment", "variable_declarator", "assignment_expression", "public_field_definition", "field_definition"),
    *("const_spec", "var_spec", "short_var_declaration", "assignment_statement"),
)
_DEFAULTS = (
    *("default_parameter", "typed_default_parameter"),
    *("assignment_pattern", "object_assignment_pattern", "required_parameter"),
)
_LAMBDAS = ("arrow_function", "function_expression", "func_literal", "lambda")
# The number that applies when nothing else is given: `options.timeout ?? 30`, `config.get("timeout", 30)`.
_FALLBACK = re.compile(r"[\w.?#]+ (?:\?\?|\|\||or) (\d[\d_. *]*)|[\w.]+\.(?:get|pop)\([^,]+, (\d[\d_. *]*)\)")
_ARGUMENTS = ("keyword_argument", "pair", "keyed_element")
_CALLS = ("call", "call_expression", "new_expression")
_TAKE_ARGUMENTS = (*_CALLS, "composite_literal")
_ENVIRONMENT = re.compile(
    r"""(?:getenv|environ\.get|env(?:\.?\w+)?)\(\s*["'](\w+)["']\s*,\s*(?:default=)?["']?([\w.]+)"""
    r"""|process\.env\.(\w+)\)?\s*(?:\|\||\?\?)\s*["']?([\w.]+)"""
)
_NOT_A_BASE = re.compile(r"\[.*?\]|<.*?>|\w+\s*=\s*[\w.]+|\bextends\b|\bimplements\b.*|\w+\.")
_ROUTE = re.compile(r"(?i)(?:^|\.)(get|post|put|patch|delete|route|handle|handlefunc|path|re_path)$")
_ROUTER = re.compile(r"(?i)app|route|api|bp|blueprint|mux|server|^http\.handle|^[rem]\.|^(re_)?path$")
_WRITE = re.compile(
    r"(?i)(?:^|\.)(?:\w*(?:db|database|session|repo|repository|collection|table|objects|prisma\.\w+|knex\(.*\)))"
    r"\.(?:insert\w*|create|bulk_create|add|save|update\w*|upsert)$"
)


@cache
def _language(suffix: str) -> Language:
    module, function = GRAMMARS[suffix]
    return Language(getattr(import_module(module), function)())


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _text(node: Node | None, *fields: str) -> str:
    """The text of a node, or of the first of these fields that it has."""
    part = _field(node, *fields) if node and fields else node
    return part.text.decode(errors="replace") if part and part.text else ""


def _is_stub(function: Node) -> bool:
    """Whether a Python function is abstract, or only a signature."""
    body = _field(function, "body") if function.type == "function_definition" else None
    statements = [_text(node) for node in body.named_children if node.type != "comment"] if body else []
    statements = [text for text in statements if not re.match(r"r?[\"']", text)]
    return bool(body) and all(re.match(r"raise NotImplementedError|pass$|\.\.\.$", text) for text in statements)


def _default(name: str, value: str, at: Evidence, owner: str) -> Fact | None:
    where = owner.removesuffix(".__init__").removesuffix(".constructor")
    return setting(name, value, at, owner, f"`{name}` defaults to", f" in `{where}`" if where else "")


def _holder(entry: Node) -> str:
    """The name of the object or dictionary that an entry stands in."""
    outer = entry.parent.parent if entry.parent else None
    if outer is None or outer.type not in (*_ASSIGNMENTS, "pair"):
        return ""
    name = _text(outer, "left", "name", "key", "property").strip("\"'").rpartition(".")[2]
    return name if name.isidentifier() and name != "exports" else ""


class Outline:
    """One file, parsed."""

    def __init__(self, path: str, source: str) -> None:
        self.facts: list[Fact] = []
        self.definitions: list[Definition] = []
        self.comments: list[tuple[int, str, str]] = []
        """First line, text and owner of each comment and docstring."""
        self._path = path
        self._lines = source.split("\n")
        self._calls: list[tuple[str, int]] = []
        tree = Parser(_language(path.rpartition(".")[2].lower())).parse(source.encode(errors="replace"))
        stack = [(tree.root_node, "", False)]
        while stack:
            node, owner, in_function = stack.pop()
            if definition := self._definition(node, owner):
                self.definitions.append(definition)
                owner, in_function = definition.full_name, not definition.is_class
                if _is_stub(node):
                    continue  # its defaults and its docstring describe no behaviour
            else:
                in_function = in_function or node.type in _LAMBDAS
                self.facts += filter(None, self._read(node, owner, in_function))
            stack += [(child, owner, in_function) for child in reversed(node.named_children)]
        self.definitions = [each if each.is_class else self._with_calls(each) for each in self.definitions]

    def _at(self, node: Node) -> Evidence:
        row = node.start_point[0]
        return cite(self._path, row + 1, self._lines[row])

    def _with_calls(self, definition: Definition) -> Definition:
        calls = tuple(call for call in self._calls if definition.spans(call[1]))
        return definition.model_copy(update={"calls": calls})

    def _definition(self, node: Node, owner: str) -> Definition | None:
        kind = node.type
        if kind in ("variable_declarator", "assignment_expression"):
            value = _field(node, "value", "right")
            if not value or value.type not in ("arrow_function", "function_expression"):
                return None
        elif kind not in _CLASSES and kind not in _FUNCTIONS:
            return None
        if receiver := re.search(r"(\w+)(?:\[.*\])?\)$", _text(node, "receiver")):
            owner = receiver[1]
        name = _text(node, "name", "left").rpartition(".")[2]
        if name == "exports":  # module.exports = function send() {}
            name = _text(_field(node, "right") or node, "name")
        if not name:
            return None
        parents = _field(node, "superclasses") or next((c for c in node.children if c.type == "class_heritage"), None)
        bases = tuple(re.findall(r"\w+", _NOT_A_BASE.sub("", _text(parents))))
        at, last_line = self._at(node), node.end_point[0] + 1
        return Definition(name=name, owner=owner, is_class=kind in _CLASSES, at=at, last_line=last_line, bases=bases)

    def _read(self, node: Node, owner: str, in_function: bool) -> Iterator[Fact | None]:
        kind = node.type
        if kind == "comment" or (kind == "expression_statement" and node.children[0].type == "string"):
            self.comments.append((node.start_point[0] + 1, _text(node), owner))
        elif field := self._declared_field(node, owner):
            yield field
        elif kind in _ASSIGNMENTS:
            yield self._assignment(node, owner, in_function)
        elif kind in _DEFAULTS:
            name, value = _text(node, "name", "left", "pattern"), _text(node, "value", "right")
            if is_tunable(name):
                yield _default(name, value, self._at(node), owner)
        elif kind in _ARGUMENTS:
            yield self._argument(node, owner)
        elif kind in _CALLS:
            yield self._call(node, owner)
        elif kind == "except_clause":
            caught = re.findall(r"([\w.]+)", _text(node, "value").partition(" as ")[0])
            if caught and owner:
                sentence = f"`{owner}` catches {join([f'`{name}`' for name in caught])}."
                yield Fact(shape="handler", sentence=sentence, at=self._at(node), value=" ".join(caught), owner=owner)

    def _declared_field(self, node: Node, owner: str) -> Fact | None:
        """A field whose limits stand in a decorator, a chain of validators or a struct tag."""
        if node.type == "public_field_definition":
            rules = " ".join(_text(child) for child in node.children if child.type == "decorator")
        elif node.type == "field_declaration" and re.search(r"\bstring$", _text(node, "type")):
            rules = _text(node, "tag")
        elif node.type == "pair" and re.match(r"\w+\.string\(\)", _text(node, "value")):
            rules = _text(node, "value")
        else:
            return None
        rules = re.sub(r"(?i)(?:\b(max|min)=|\.(max|min)\(|@(max|min)length\()", r"\1\2\3_length=", rules)
        rules = re.sub(r"[\",.]required\b", " required=true", rules)
        name = _text(node, "name", "key")
        fact = field_fact(name, rules.replace("size:", "max_length="), self._at(node), owner)
        return fact and fact.model_copy(update={"value": rules})

    def _assignment(self, node: Node, owner: str, in_function: bool) -> Fact | None:
        target = _text(node, "left", "name", "property")
        name, value = re.sub(r"^\w+\.", "", target), _text(node, "right", "value")
        if not name.isidentifier() or not value or len(value) > 400:
            return None
        at = self._at(node)
        if variable := _ENVIRONMENT.search(value):
            key, default = (group for group in variable.groups() if group)
            return setting(name, default, at, owner, ending=f" unless the environment sets `{key}`")
        if (fallback := _FALLBACK.fullmatch(value)) and (is_tunable(name) or name.isupper()):
            return _default(name, fallback[1] or fallback[2], at, owner)
        if re.match(r"[\w.]*(?:Field|[Cc]olumn|Key)\(", value) and not in_function:
            return field_fact(name, value, at, owner)
        if not in_function and not name.startswith("__"):
            return setting(name, value, at, owner, f"`{owner}.{name}` is" if owner else "")
        if in_function and (is_tunable(name) or name.isupper()) and value not in ("0", "0.0", "None", "null", "nil"):
            return setting(name, value, at, owner, f"{f'`{owner}`' if owner else 'A function'} sets `{name}` to")
        return None

    def _argument(self, node: Node, owner: str) -> Fact | None:
        name, value = _text(node, "name", "key").strip("\"'"), _text(node, "value")
        if len(value) > 60 or not name.isidentifier() or not is_tunable(name):
            return None
        if fallback := _FALLBACK.fullmatch(value):
            return _default(name, fallback[1] or fallback[2], self._at(node), owner)
        if holder := _holder(node):
            return setting(f"{holder}.{name}", value, self._at(node), owner)
        call = node.parent
        for _ in range(3):
            if call and call.type not in _TAKE_ARGUMENTS:
                call = call.parent
        callee = _text(call, "function", "constructor", "type") if call and call.type in _TAKE_ARGUMENTS else ""
        if re.search(r"(?:Field|[Cc]olumn)$", callee):
            return None  # read as a field
        opening = ""
        if re.fullmatch(r"[\w.]+", callee) and call and call.type == "composite_literal":
            opening = f"`{callee}.{name}` is set to"
        elif re.fullmatch(r"[\w.]+", callee) and not name.isupper():
            opening = f"{f'`{owner}` calls `{callee}`' if owner else f'`{callee}` is called'} with `{name}` set to"
        return setting(name, value, self._at(node), owner, opening)

    def _call(self, node: Node, owner: str) -> Fact | None:
        callee = _text(node, "function", "constructor")
        if len(callee) > 120:
            return None
        self._calls.append((callee, node.start_point[0] + 1))
        arguments = _text(node, "arguments")[:600]
        where = f"`{owner}`" if owner else "The module"
        route = _ROUTE.search(callee)
        path = re.match(r"""\(\s*r?["'`]((?:[A-Z]+ )?[^"'`\s]*)["'`]""", arguments)
        is_routed = _ROUTER.search(callee) and "os." not in callee
        if route and is_routed and path and "/" in path[1] and "://" not in path[1]:
            methods = re.findall(r"\b(?:GET|POST|PUT|PATCH|DELETE)\b", f"{route[1].upper()} {arguments[path.end() :]}")
            name = f"{'/'.join(dict.fromkeys(methods))} {path[1]}".strip()
            return route_fact(name, self._at(node), owner)
        statement = SQL_WRITE.search(arguments) if re.search(r"(?i)exec|query|run|raw", callee) else None
        if statement or _WRITE.search(callee):
            table = f" to `{statement[1] or statement[2]}`" if statement else " to the database"
            sentence = f"{where} writes directly{table} with `{callee}`."
            return Fact(shape="write", sentence=sentence, at=self._at(node), name=callee, owner=owner)
        if callee.endswith(("sleep", "Sleep")):
            return setting("sleep", arguments[1:-1], self._at(node), owner, f"{where} sleeps for")
        if re.search(r"(?:^|\.)Index$", callee):
            sentence = f"There is an index: `{shorten(_text(node), 90)}`."
            return Fact(shape="index", sentence=sentence, at=self._at(node), owner=owner)
        return None
