"""Constants in the source that a search may change: `RATE = 0.01  # tune: 0.001..0.1 log`."""

import ast
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.experiment.protection import open_lines
from autoresearch_nb.experiment.source_files import SourceFile

_NUMBER = r"[-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ASSIGNMENT = re.compile(
    rf"""(?P<indent>\s*)(?:(?P<macro>\#define\s+)|(?:[\w<>]+\s+){{0,4}}?)["']?(?P<name>[A-Za-z_][\w.]*)["']?"""
    r"""(?(macro)\s+|\s*(?::\s*\w+\s*=|(?:u?int|float|bool|string)\d*\s*=|:=|<-|=|:)\s*)"""
    rf"""(?P<value>{_NUMBER}|[Tt]rue|[Ff]alse|"[^"\n]*"|'[^'\n]*')\s*[,;]?\s*(?:(?:#|//)(?P<comment>.*))?"""
)
_MARK = re.compile(r"(?i)\s*tune\b(?:\s*:\s*|\s*$)(.*?)\s*")
_RANGE = re.compile(rf"(?i)({_NUMBER}?)\s*(?:\.\.| to )\s*({_NUMBER})(,?\s+log)?".replace(r"\.?\d*", r"(?:\.\d+)?"))
SEED = re.compile(r"(?i)seed|random_?state|\brng\b")
_HELP = "Write a range such as 1..10 or 1e-4..0.1 log, or choices such as 16, 32, 64."


class Constant(BaseModel, frozen=True):
    path: str
    name: str
    text: str
    """Its value, as the source spells it."""
    low: float = 0.0
    high: float = 0.0
    is_integer: bool = False
    is_log: bool = False
    choices: tuple[str, ...] = ()
    is_marked: bool = False

    @property
    def key(self) -> str:
        return f"{self.path}:{self.name}"

    @property
    def space(self) -> str:
        low, high = (f"{end:.0f}" if self.is_integer else repr(end) for end in (self.low, self.high))
        return ", ".join(self.choices) or f"{low}..{high}" + (" log" if self.is_log else "")


def _assignments(file: SourceFile) -> dict[str, tuple[int, int, re.Match[str]]]:
    """For each name its marked assignment, or else its first: the piece that it is in, its line and its parts."""
    found: dict[str, tuple[int, int, re.Match[str]]] = {}
    pieces = (piece for piece, tags in enumerate(file.tags) if "protected" not in tags)
    for piece in sorted(pieces, key=lambda piece: "parameters" not in file.tags[piece]):
        for at, line in open_lines(file.pieces[piece]):
            match = _ASSIGNMENT.fullmatch(line.rstrip("\r\n")) if len(line) < 300 else None
            if match and (match["name"] not in found or (_mark(match) and not _mark(found[match["name"]][2]))):
                found[match["name"]] = piece, at, match
    return found


def _mark(match: re.Match[str]) -> re.Match[str] | None:
    return _MARK.fullmatch(match["comment"] or "")


def find_constants(root: Path, paths: Sequence[str]) -> list[Constant]:
    """Marked constants, then the other numbers that look like settings. Never a seed, which only draws lots."""
    found = []
    for path in paths:
        file = SourceFile(root / path)
        for name, (piece, _, match) in _assignments(file).items():
            mark = _mark(match)
            is_global = name.isupper() and not match["indent"]
            is_setting = is_global or "parameters" in file.tags[piece] or path.endswith((".yml", ".yaml", ".toml"))
            if not SEED.search(name) and (mark or (is_setting and re.fullmatch(_NUMBER, match["value"]))):
                constant = Constant(path=path, name=name, text=match["value"], is_marked=bool(mark))
                found.append(with_space(constant, mark[1] if mark else ""))
    return sorted(found, key=lambda constant: not constant.is_marked)


def with_space(constant: Constant, space: str) -> Constant:
    """Without a stated range, a number may become a quarter to four times of what it is."""
    if constant.text.lower() in ("true", "false") and not space:
        space = "True, False" if constant.text.istitle() else "true, false"
    is_number = bool(re.fullmatch(_NUMBER, constant.text))
    is_whole = is_number and not re.search("[.eE]", constant.text)
    if is_number and (ends := _RANGE.fullmatch(space)):
        low, high, is_log = float(ends[1]), float(ends[2]), bool(ends[3])
        is_whole = is_whole and not re.search("[.eE]", ends[1] + ends[2])
        if low >= high or (is_log and low <= 0):
            raise InputError(f"tune: {constant.key} has the range {space!r}. It must rise, and be above 0 for log.")
    elif is_number and not space:
        value = float(constant.text)
        low, high = sorted((value / 4, min(value * 4, 1.0) if 0 < value < 1 else value * 4)) if value else (0.0, 1.0)
        is_log = value > 0
        if is_whole:
            low, high = round(low) or float(value > 0), round(high)
    else:
        return constant.model_copy(update={"choices": _choices(constant, space), "is_log": False})
    update = {"low": low, "high": high, "is_log": is_log, "is_integer": is_whole, "choices": ()}
    return constant.model_copy(update=update)


def _choices(constant: Constant, space: str) -> tuple[str, ...]:
    items = [item.strip() for item in re.findall(r"""(?:"[^"]*"|'[^']*'|[^,|])+""", space.strip("[] "))]
    quote = constant.text[0] if constant.text[0] in "\"'" else ""
    items = [f"{quote}{item}{quote}" if item[:1] not in "\"'" else item for item in items]
    try:
        for item in items:
            ast.literal_eval(item.title() if item in ("true", "false") else item)
    except (ValueError, SyntaxError):
        items = []
    if len(items) < 2:
        raise InputError(f"tune: {constant.key} has {space!r}, which cannot be searched. {_HELP}")
    return tuple(dict.fromkeys(items))


def select(constants: Sequence[Constant], wanted: Mapping[str, str]) -> list[Constant]:
    """The marked constants, and those that the config names (as NAME or path:NAME), with the ranges that it gives."""
    chosen = {constant.key: constant for constant in constants if constant.is_marked}
    for name, space in wanted.items():
        matches = [constant for constant in constants if name in (constant.name, constant.key)]
        if SEED.search(name.rpartition(":")[2]):
            raise InputError(f"tune: {name} is a seed, and a better seed is only luck. Leave it out.")
        if not matches:
            mend = suggest(name, [constant.name for constant in constants]) if constants else "Mark it with `# tune`."
            raise InputError(f"tune: there is no constant {name!r} in the scope. {mend}")
        chosen |= {constant.key: with_space(constant, space) if space else constant for constant in matches}
    return list(chosen.values())


def write_values(root: Path, values: Mapping[str, str]) -> None:
    """Set constants by key. No other byte of a file changes."""
    for key, value in values.items():
        path, _, name = key.rpartition(":")
        file = SourceFile(root / path)
        piece, at, match = _assignments(file)[name]
        lines = file.pieces[piece].split("\n")
        lines[at] = lines[at][: match.start("value")] + value + lines[at][match.end("value") :]
        file.write(piece, "\n".join(lines))
