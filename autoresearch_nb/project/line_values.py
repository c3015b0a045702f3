"""Values in what has no grammar here: configuration, SQL schemas, and `NAME = value` in other languages."""

import re
from collections.abc import Iterator

from autoresearch_nb.project.facts import is_tunable
from autoresearch_nb.project.values import Value, bound_in, evaluate, is_choice, remarks_at, unit_in, words_of, written

_SETTING = re.compile(
    r"""\s*+(?:(?:#define|[\w<>\[\]-]+)\s+){0,4}?["'$@<]?([A-Za-z_][\w.-]*+)["']?"""
    r"""(?:\s*(?::\s*\w+\s*=|=>|:=|[:=>])\s*+|\s++(?=\d))(?:\$\{[\w.]+:-?)?([^#;<}\n]*?)[\s,;}]*+(?:(?:#|//|</).*)?"""
)
_TABLE = re.compile(
    r"""(?i)\b(?:create|alter)\s+table\s+(?:if\s+(?:not\s+)?exists\s+|only\s+)?["`\[]?([\w.]+)["`\]]?"""
)
_COLUMN = re.compile(
    r"""(?i)\s*(?:(?:add|alter|modify)\s+(?:column\s+)?)?(?!(?:constraint|unique|primary|foreign|check|key|add)\b)"""
    r"""["`\[]?(\w+)["`\]]?\s+(?:type\s+)?([a-z].*)"""
)
_UNIQUE = re.compile(r"""(?i)\bunique(?:\s+(?:key|index)\s+\S+)?\s*\(["`\[]?(\w+)["`\]]?(?:\(\d+\))?\)""")
_LENGTH = re.compile(r"(?:char|varying) ?\( ?(\d+)")
_MEMBERS = re.compile(r"(?i)\b(?:in|enum) ?\(('[^)]*')\)")
_DEFAULT = re.compile(r"default '?(\w+)")


def _unfolded(line: str) -> list[str]:
    """`a = { b = 1, c = 2 }` as a line for each."""
    head, _, rest = line.partition(" { ")
    is_table = head.endswith(("=", ":")) and rest.rstrip().endswith("}")
    return [head, *(" " * len(head) + each.strip() for each in rest.split(","))] if is_table else [line]


def config_values(path: str, source: str) -> Iterator[Value]:
    lines = source.split("\n")
    parents: list[tuple[int, str]] = []
    for number, line in ((at, each) for at, whole in enumerate(lines, 1) for each in _unfolded(whole)):
        if len(line) > 300 or not line.strip():
            continue
        indent = len(line) - len(line.lstrip())
        parents = [parent for parent in parents if parent[0] < indent]
        if line.startswith("[") and line.rstrip().endswith("]"):
            parents = [(-1, line.strip("[] "))]
        elif match := _SETTING.fullmatch(line):
            key, outer = match[1], [name for _, name in parents[-2:]]
            name = ".".join([*outer, key])
            if match[2] in ("", "{"):
                parents.append((indent, key))
            elif f'{key}="' in line and not key.isupper() and not bound_in(key):
                continue  # an attribute in markup
            elif not name.startswith("tool.") and (found := written(match[2], key) or evaluate(match[2], {})):
                is_switch = isinstance(found[0], bool)
                unit = "" if is_switch else found[1] or unit_in(key)
                is_listed = (is_tunable(name) or key.isupper()) and (not is_switch or len(words_of(name)) > 1)
                remarks = remarks_at(lines, number)
                yield Value(path, number, (name,), found[0], unit, bound_in(key), remarks=remarks, is_listed=is_listed)
            elif is_choice(
                members := tuple(each.strip("\"' ") for each in match[2].strip("[]").split(",")), [*outer[-1:], key]
            ):
                yield Value(path, number, (name,), members, remarks=remarks_at(lines, number), is_listed=False)


def column_values(path: str, source: str) -> Iterator[Value]:
    """What the tables demand of their columns, whether the SQL is a file or a string in a program."""
    for table in _TABLE.finditer(source):
        body = source[table.end() : table.end() + 20_000].partition(";")[0].partition("\n)")[0]
        first = source.count("\n", 0, table.end()) + 1
        for number, line in enumerate(body.split("\n"), first):
            if _TABLE.search(line):
                break
            if unique := _UNIQUE.search(line):
                yield Value(path, number, (unique[1],), "unique", owner=table[1])
            for column in filter(
                None,
                map(
                    _COLUMN.match,
                    line.partition("--")[0].lstrip("( \t").replace("', '", "' '").replace("','", "' '").split(","),
                ),
            ):
                name, rules, owner = column[1], " ".join(column[2].lower().split()), table[1]
                for words, demand in (("not null", "required"), ("unique", "unique")):
                    if words in rules:
                        yield Value(path, number, (name,), "optional" if "drop not" in rules else demand, owner=owner)
                if length := _LENGTH.search(rules):
                    yield Value(path, number, ("length", name), float(length[1]), bound="max", owner=owner)
                found = written(default[1]) if (default := _DEFAULT.search(rules)) else None
                if found and (isinstance(found[0], bool) or found[0] > 1 or found[1]):
                    unit, wording = found[1] or unit_in(name), f"`{owner}.{name}` defaults to {{}}"
                    yield Value(path, number, (name,), found[0], unit, owner=owner, wording=wording)
                chosen = [default[1]] if default and not found and "'" in default[0] else []
                for members in (chosen, listed[1][1:-1].split("' '") if (listed := _MEMBERS.search(rules)) else []):
                    if is_choice(members, [name]):
                        yield Value(path, number, (name,), tuple(members), owner=owner, is_listed=False)


def openapi_paths(source: str) -> Iterator[tuple[int, str]]:
    keys = [line.strip().partition(":")[0].strip("\"'") for line in source.split("\n")]
    if "openapi" in keys or "swagger" in keys:
        yield from ((number, key) for number, key in enumerate(keys, 1) if key.startswith("/") and " " not in key)
