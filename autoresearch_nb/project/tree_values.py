"""Finds each literal in a program, and climbs its syntax tree for the names that say what it sets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from autoresearch_nb._util.text import shorten
from autoresearch_nb.project.facts import is_tunable
from autoresearch_nb.project.tree_choices import choices_in
from autoresearch_nb.project.trees import callee, defined_name, is_stub, kind_of, last_name, parse, part, text
from autoresearch_nb.project.values import (
    DEMANDS,
    UNITS,
    WORDS,
    Bound,
    Value,
    bound_in,
    evaluate,
    is_choice,
    is_telling,
    remarks_at,
    unit_in,
    words_of,
    written,
)

# Looking for literals in the text is many times faster than visiting every node.
_LITERAL = re.compile(
    rf"(?i)\b(?:(?<![\w.]\.)\d\w*|(?<=\.\.)\d+|true|false|time\.(?:second|minute|hour)|{'|'.join(DEMANDS)}"
    rf"|(?<=[\"'@])(?:hour|day|daily|week|month|year)(?:ly)?(?=[\"'])|(?<=>)(?:hour|dai|week|month)ly(?=\())\b".encode()
)
_OPTION = re.compile(r"""(?i)([A-Za-z][\w-]*)[=:(]"?(\d+[A-Za-z]{0,3}|true|false)\b(?![.:])""")
_NAME = re.compile(r"""(?:[("'\[]|=> ?\w+\.)["':]?([A-Za-z_][\w.:-]*)(?:["']|\)\s*\.)""")
_REFUSAL = re.compile(r"(?i)raise|throw|err|fail|invalid|abort|reject|must|bad_?request|too.?(?:long|short|many|large)")
_COMPARISONS: dict[str, Bound] = {">": "max", ">=": "max", "<": "min", "<=": "min"}
_FALLBACKS = ("??", "||", "or", "?:")
_DEPTH = 40


@dataclass
class _Trail:
    """What the way up from a literal has shown."""

    start: int
    labels: list[tuple[str, str]] = field(default_factory=list)
    """Each name, and the kind of node that gave it."""
    bound: Bound = ""
    scopes: list[str] = field(default_factory=list)
    condition: str = ""
    """The test of the nearest branch that it stands in."""
    in_function: bool = False
    is_fallback: bool = False
    is_data: bool = False
    is_one_case: bool = False
    line: int = 0

    def add(self, name: str, kind: str, node: Node) -> None:
        if name and len(name) < 80 and (name, kind) not in self.labels:
            if not self.line and is_telling(name):
                self.line = node.start_point[0] + 1
            # `WORKERS = getenv("N", 4)` goes by the program's own name.
            kinds = [each for _, each in self.labels]
            is_ahead = kind == "assignment" and kinds[:2] == ["call", "subject"] and set(kinds[2:]) <= {"call"}
            self.labels.insert(1 if is_ahead and is_telling(name) else len(kinds), (name, kind))


def tree_values(path: str, source: str, *, with_choices: bool = False) -> list[Value]:
    data = source.encode(errors="replace")
    root, lines = parse(path, data), source.split("\n")
    constants: dict[str, tuple[float, str]] = {}
    found: list[Value] = []
    done = 0
    for match in _LITERAL.finditer(data):
        node = root.named_descendant_for_byte_range(*match.span()) if match.start() >= done else None
        if node is None:
            continue
        node = node.parent if node.parent and kind_of(node.parent) in ("string", "comment") else node
        if kind_of(node) in ("string", "comment"):
            done = node.end_byte
        for start, key, setting, unit in _settings(node, data[match.end() : match.end() + 12], constants):
            done = max(done, start.end_byte)
            trail = _Trail(start.start_byte, [(key, "entry")] if key else [])
            if _climb(start, trail) and (value := _value(path, lines, start, trail, setting, unit)):
                found.append(value)
                if type(setting) is float and len(trail.labels) == 1 and not trail.in_function:
                    constants[value.name] = setting, unit
    for start, members in choices_in(root, data) if with_choices else ():
        trail = _Trail(start.start_byte)
        if is_choice(members, ()) and _climb(start, trail) and not trail.is_one_case:
            names = [name for name, kind in trail.labels if kind != "call"]
            names = names if any(map(is_telling, names)) or not members[1:] else trail.scopes[:1]
            line, owner = start.start_point[0] + 1, ".".join(reversed(trail.scopes[:2]))
            if any(map(is_telling, names)) and names[0] != "env" and is_choice(members, names, lines[line - 1]):
                remarks = remarks_at(lines, trail.line or line)
                owner = "" if owner == names[0] else owner
                found.append(Value(path, line, tuple(names), members, owner=owner, remarks=remarks, is_listed=False))
    return found


def _settings(
    node: Node, following: bytes, constants: dict[str, tuple[float, str]]
) -> Iterator[tuple[Node, str, float | bool | str, str]]:
    """Where to climb from, a name inside the literal if it has one, the setting and its unit."""
    literal, kind = text(node), kind_of(node)
    if kind == "comment" or len(literal) > 200:
        return
    if kind == "string":
        if whole := written(literal):
            yield node, "", whole[0], whole[1]
        # A struct tag or a list of rules: `validate:"required,max=40"`.
        for key, amount in _OPTION.findall(literal):
            if (is_tunable(key) or key.lower().endswith(("default", "char"))) and (option := written(amount, key)):
                label = f"{key} string" if _is_of_text(node) and key in ("max", "min", "size") else key
                yield node, label, option[0], option[1]
        if literal[0] == "`" or "|" in literal:
            words = words_of(literal.lower().replace("not null", "required"))
            yield from ((node, "", DEMANDS[word], "") for word in ("required", "unique", "null") if word in words)
    elif demand := DEMANDS.get(literal.lower()):
        said = following.lower().lstrip(b" =:(>")
        is_rule = said.startswith((b"true", b"false")) or kind_of(node.parent) == "call" or following[:1] == b"("
        if said.startswith(b"false"):
            demand = {"required": "optional", "optional": "required"}.get(demand, "")
        if demand and is_rule and (literal != "null" or following[:1] in b":=") and literal != "Optional":
            yield node, "", demand, ""
    elif kind != "number" and (word := written(literal)):  # `true`, or the `daily` of `job->daily()`
        yield node, "", word[0], word[1]
    elif kind == "number" or literal.startswith("time."):
        amount = evaluate(literal, constants)
        while (above := node.parent) and kind_of(above) in ("binary", "wrapper"):
            if above.end_byte - above.start_byte > 100 or not (wider := evaluate(text(above), constants)):
                break
            node, amount = above, wider
        if above and amount and kind_of(above) == "call" and (unit := UNITS.get(text(above, "method"))):  # 5.days
            node, amount = above, (amount[0], unit)
        if amount and (unit := UNITS.get(text(node.next_named_sibling).strip("\"'"))):  # add(5, "minutes")
            amount = amount[0], unit
        if amount:
            yield node, "", amount[0], amount[1]


def _is_of_text(node: Node) -> bool:
    return node.parent is not None and ("string" in text(node.parent, "type") or "string" in text(node))


def _climb(start: Node, trail: _Trail) -> bool:
    """Fills the trail. False if the literal turns out to set nothing."""
    node, is_near = start, True
    for _ in range(_DEPTH):
        if (above := node.parent) is None:
            return True
        kind = kind_of(above)
        if kind in ("class", "scope", "function"):
            if kind == "function" and is_stub(above):
                return False
            name = defined_name(above)
            is_annotated = is_near and trail.labels and trail.labels[-1][1] == "call"
            is_returned = not trail.scopes and not any(is_telling(label) for label, _ in trail.labels)
            if kind == "function" and (is_annotated or is_returned):
                trail.add(last_name(name), "assignment" if is_near else "call", above)
            if not (kind == "function" and is_annotated):
                trail.scopes.append(name)
                trail.in_function |= kind == "function"
            is_near = False
        elif kind in ("block", "lambda"):
            is_near = False
            trail.in_function |= kind == "lambda"
        elif kind == "condition" and not is_near:
            trail.condition = trail.condition or text(above, "condition")[:80]
        elif is_near and not _step(node, above, kind, trail):
            return False
        node = above
    return False


def _step(node: Node, above: Node, kind: str, trail: _Trail) -> bool:
    is_bare = not trail.labels
    if kind == "aside" or (kind == "list" and is_bare):
        return False
    if above.type == "token_tree" and (key := node.prev_named_sibling):  # the inside of a Rust attribute
        trail.add(text(key), "entry", key)
    elif above.type == "attribute_item":
        while above.type == "attribute_item" and above.next_named_sibling:
            above = above.next_named_sibling
        trail.add(text(above, "name"), "assignment", above)
    elif kind in ("assignment", "parameter", "entry", "argument"):
        key = part(part(above, "declarator") or above, "name", "left", "key", "pattern", "property", "field")
        key = key or (above.named_child(0) if above.named_child_count > 1 else None)
        if key and key != node and not key.type.endswith(("modifier", "modifiers")):
            name = text(key).strip("\"'")
            trail.add(name if kind_of(key) == "string" else last_name(name), kind.replace("argument", "entry"), key)
    elif kind == "choice" and is_bare and above.named_child_count > 2:  # and not `given ?: 5`
        trail.is_one_case = True
    elif kind == "range" and is_bare:
        trail.bound = "min" if node == above.named_child(0) else "max"
    elif kind == "binary":
        return _compared(node, above, trail)
    elif kind == "call":
        _called(node, above, trail)
    return not trail.is_data


def _compared(node: Node, above: Node, trail: _Trail) -> bool:
    before, after = node.prev_sibling, node.next_sibling
    sign = text(before or after)
    other = node.prev_named_sibling or node.next_named_sibling
    if sign in _COMPARISONS:
        trail.add(" ".join(text(other).split()), "comparison", above)
        condition = above.parent
        while condition and kind_of(condition) in ("binary", "wrapper"):
            condition = condition.parent
        outcome = text(condition, "consequence", "body")[:240] if kind_of(condition) == "condition" else ""
        if _REFUSAL.search(outcome):  # only then is it known which side is allowed
            trail.bound = "max" if (_COMPARISONS[sign] == "max") == bool(before) else "min"
    elif sign in _FALLBACKS and not trail.labels:
        trail.is_fallback = True
    elif not trail.labels:  # `now + 5 * 60` has an amount in it, and `size - 1` has none
        return sign in "+-" and kind_of(node) != "number"
    return True


def _called(node: Node, call: Node, trail: _Trail) -> None:
    name = callee(call)
    if node.start_byte == call.start_byte and trail.labels:
        return  # a later link of a chain
    arguments = node.named_children if node.start_byte > call.start_byte else []
    arguments = [each.named_children[-1] if kind_of(each) == "argument" else each for each in arguments]
    are_numbers = [text(each).lstrip("-").isdigit() for each in arguments]
    if not trail.labels and sum(are_numbers) > 2:
        trail.is_data = True  # a date, a colour or a version
    if not trail.labels and are_numbers[-2:] == [True, True]:  # Length(3, 64)
        trail.bound = "min" if trail.start == arguments[-2].start_byte else "max"
    if last_name(name).lower() in ("min", "max") and len(arguments) > 1:  # min(size, 100) is a ceiling
        trail.bound = "max" if last_name(name).lower() == "min" else "min"
        return
    trail.is_fallback |= last_name(name) in ("get", "pop", "fetch") and len(arguments) == 2 and not trail.labels
    trail.add(last_name(name) if "(" in name or len(name) > 40 else name, "call", call)
    if "tring()" in name or (name == "Size" and call.type == "annotation"):
        trail.add("string", "call", call)
    # What the call is about is in its first argument, or in that of the chain's first link.
    first = [each for each in arguments[:1] if kind_of(each) == "string" and each.end_byte <= trail.start]
    named = [text(each).strip("\"':-") for each in first]
    for subject in [each for each in named if each[:1].isalpha() and " " not in each] or _NAME.findall(name)[:1]:
        trail.add(subject, "subject", call)


def _value(
    path: str, lines: list[str], start: Node, trail: _Trail, setting: float | bool | str, unit: str
) -> Value | None:
    names = [name for name, _ in trail.labels]
    if type(setting) is float and not unit:
        unit = unit_in(*names[:3])
    # A call's own name is the last resort: in `title = CharField(max_length=9)` it is `title` that is limited.
    has_own = any(kind != "call" and is_telling(name) for name, kind in trail.labels)
    # But what `image = randint(0, 255)` sets is not 255.
    is_argument = not unit and type(setting) is float and all(kind != "subject" for _, kind in trail.labels)
    labels = [
        (name, kind)
        for at, (name, kind) in enumerate(trail.labels)
        if kind != "call" or not has_own or not is_telling(name) or (not at and is_argument) or is_tunable(name)
    ]
    first = next((at for at, (name, _) in enumerate(labels) if is_telling(name)), len(labels) - 1)
    if (
        not labels
        or "choices" in names
        or (isinstance(setting, bool) and any(name.lower() in DEMANDS for name in names))
    ):
        return None
    name, kind = labels[first]
    is_named = kind in ("assignment", "parameter", "entry", "subject")
    is_constant = is_named and not trail.in_function and kind != "entry"
    is_chosen = is_constant or (is_named and not trail.is_one_case and (name.isupper() or is_tunable(name)))
    if isinstance(setting, str):
        is_chosen = is_named and is_telling(name)
        if not is_chosen:
            return None
    elif isinstance(setting, bool):
        is_vague = len(words_of(name)) < 2 and (trail.in_function or "call" in dict(labels).values())
        is_local = kind not in ("entry", "parameter") and not name.isupper()
        if not is_named or (not is_constant and (is_vague or is_local)):
            return None
    elif kind_of(start) == "string" and text(start)[1:-1].isalpha():  # "month" is mostly a key or a case
        if not (is_chosen or (is_named and trail.is_fallback)):
            return None
    elif setting in (0, 1) and not unit and not (is_chosen and (setting or is_constant or kind != "assignment")):
        return None
    line, owner = start.start_point[0] + 1, ".".join(reversed(trail.scopes[:2]))
    remarks = remarks_at(lines, trail.line or line)
    if type(setting) is float and not unit and WORDS["time"].intersection(words_of(name)):
        unit = unit_in(*(after.partition(" ")[0] for after in remarks.lower().split("in ")[1:]))  # "in hours"
    remarks = f"{trail.condition} {remarks}".strip()
    rules = {word for each in names for word in words_of(each)}
    bound = trail.bound or bound_in(*names) or ("max" if first and rules & WORDS["length"] else "")
    if isinstance(setting, str) or (first and rules & WORDS["length"] and kind != "comparison"):
        line = min(line, trail.line or line) if kind == "assignment" else line
        is_chosen = is_named
    wording = _wording(name, kind, labels[first + 1 :], trail, owner)
    is_listed = (is_chosen and (type(setting) is not bool or len(words_of(name)) > 1)) or name.lower().endswith("sleep")
    return Value(
        path, line, tuple(each for each, _ in labels), setting, unit, bound, owner, remarks, wording, is_listed
    )


def _wording(name: str, kind: str, outer: list[tuple[str, str]], trail: _Trail, owner: str) -> str:
    where = owner.removesuffix(".__init__").removesuffix(".constructor")
    inside = f" in `{where}`" if where else ""
    calls = [label for label, each in trail.labels if each == "call"]
    if kind == "comparison":
        return f"`{shorten(name, 50)}` is compared with {{}}{inside}"
    if kind == "call":
        return f"`{name}` has the value {{}}{inside}"
    if kind in ("parameter", "subject") or trail.is_fallback:
        return f"`{name}` defaults to {{}}{inside}"
    if kind == "entry" and outer and trail.labels[trail.labels.index((name, kind)) + 1][1] != "call":
        return f"`{outer[0][0]}.{name}` is {{}}"
    if kind == "entry" and calls and not name.isupper():
        return f"`{name}` of `{calls[0]}` is {{}}{inside}"
    if trail.in_function:
        return f"{f'`{owner}`' if owner else 'A function'} sets `{name}` to {{}}"
    return f"`{owner}.{name}` is {{}}" if owner else ""
