"""A number, a switch, a choice or a field's demand that a project sets, with the words that say what it is for."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.offline.words import split_words, stem
from autoresearch_nb.project.facts import Fact, Shape, cite, quantity_of

TABLES = load_data("autoresearch_nb.project", "languages.yml")
WORDS = {name: frozenset(words.split()) for name, words in TABLES["words"].items()}
UNITS: dict[str, str] = {word: unit for unit, words in TABLES["units"].items() for word in words.split()}
DEMANDS = {word: demand for demand, words in TABLES["demands"].items() for word in words.split()}
RIVALS: dict[str, list[list[str]]] = {
    topic: [[stem(name) for name in option.split("/")] for option in options.split()]
    for topic, options in TABLES["rivals"].items()
}
GENERIC = WORDS["plumbing"].union(["new"], WORDS["max"], WORDS["min"], WORDS["length"], UNITS, DEMANDS)

Bound = Literal["", "max", "min"]
Setting = float | bool | str | tuple[str, ...]
CHOICE = r"[A-Za-z][\w ./+-]{1,34}"

_TOKEN = re.compile(r"(\d[\d_]*(?:\.\d+)?(?:e\d)?)(?:[uif]\d+|usize|[LlFfDd]\b)?|([A-Za-z_][\w.:]*)")
_WRITTEN = re.compile(r"(?i)[-+]?(\d{1,15}(?:\.\d+)?) ?([a-z]*)")
_SHORT_UNITS = {"s": "sec", "m": "min", "min": "min", "h": "hour", "d": "day", "w": "week", "M": "mb", "K": "kb"}
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_CRON_FIELDS = "min", "hour", "day", "month"
_OPERATORS: dict[type, Callable[[Any, Any], float]] = {
    ast.Mult: operator.mul,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.LShift: lambda number, places: number * 2.0**places,
}


@dataclass(frozen=True, slots=True)
class Value:
    path: str
    line: int
    labels: tuple[str, ...]
    """The names that lead to it, the nearest first: `max_length`, `title`."""
    setting: Setting
    """A number, a switch, one of the demands, or texts: one that is chosen, or several to choose from."""
    unit: str = ""
    bound: Bound = ""
    owner: str = ""
    remarks: str = ""
    """The comments beside it."""
    wording: str = ""
    """Its sentence, with {} for the value."""
    is_listed: bool = True
    """Whether it is worth showing unasked. A number in a comparison or among a call's arguments seldom is."""

    @property
    def name(self) -> str:
        """The nearest label that says what the value is for."""
        return next(filter(is_telling, self.labels), self.labels[-1])

    @property
    def is_length(self) -> bool:
        """Whether it bounds the length of a field, as against being a constant with a name of its own."""
        rules = {word for label in self.labels[: self.labels.index(self.name)] for word in words_of(label)}
        return type(self.setting) is float and bool(self.bound and rules & WORDS["length"]) and not self.unit

    def fact(self, lines: Sequence[str], *, may_guess: bool = True) -> Fact:
        """Without `may_guess`, only a timeout is given a unit that the code does not show."""
        name, setting = self.name, self.setting
        at = cite(self.path, self.line, lines[self.line - 1])
        field = f"`{self.owner}.{name}`" if self.owner else f"`{name}`"
        value = f"{setting:.12g} {self.unit}".strip() if type(setting) is float else str(setting).lower()
        shape: Shape = "field"
        if isinstance(setting, str):
            sentence = f"{field} is {setting}"
        elif isinstance(setting, tuple):
            shape, value = "flag", ", ".join(setting)
            sentence = f"{field} {'lists' if setting[1:] else 'is'} `{'`, `'.join(setting)}`"
        elif self.is_length and self.is_listed:
            sentence = f"{field} {'holds at most' if self.bound == 'max' else 'needs at least'} {value} characters"
        else:
            shape, shown = ("flag", f"`{value}`") if isinstance(setting, bool) else ("setting", value)
            quantity = quantity_of(name, value, self.path)
            # Days or minutes are as likely as seconds.
            is_unsure = not self.unit and ("retention" in words_of(name) or words_of(name)[-1:] == ("min",))
            is_unsure |= not (may_guess or self.unit or "timeout" in name.lower())
            if quantity and quantity.dimension in ("time", "size", "share") and not is_unsure:
                shown = quantity.text
            sentence = (self.wording or f"`{name}` is {{}}").replace("{}", shown, 1)
        return Fact(shape=shape, sentence=f"{sentence}.", at=at, name=name, value=value, owner=self.owner)


@lru_cache(maxsize=100_000)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word for word in split_words(name) if not word.isdigit())


def is_telling(label: str) -> bool:
    return len(label) > 2 and label != "Size" and not GENERIC.issuperset(words_of(label))


def is_choice(members: Sequence[str], labels: Sequence[str], line: str = "") -> bool:
    """Whether these are a few plain words. What may be a credential is never kept, nor a constant's own name."""
    names = [*labels, *re.findall(r"[\w-]+", line[:300])]
    is_secret = any(WORDS["secret"].intersection(words_of(name)[-1:]) for name in names)
    is_own_name = len(members) == 1 and any(set(words_of(members[0])) <= set(words_of(each)) for each in labels)
    are_words = all(re.fullmatch(CHOICE, each) and each.count(" ") < min(3, len(members)) for each in members)
    return 0 < len(members) <= 60 and are_words and not is_secret and not is_own_name


def unit_in(*names: str) -> str:
    """The first unit that these have in them. That of `hits_per_minute` or `day_of_week` is not the value's."""
    for words in map(words_of, names):
        own = words[: words.index("per")] if "per" in words else words
        is_ordinal = any(first == "of" and unit in ("day", "week", "month", "year") for first, unit in pairwise(own))
        if not is_ordinal and (units := [UNITS[word] for word in own if word in UNITS]):
            return units[-1]
    return ""


def bound_in(*names: str) -> Bound:
    words = (word for name in names for word in words_of(name))
    found = next((word for word in words if word in WORDS["max"] or word in WORDS["min"]), "")
    return "max" if found in WORDS["max"] else "min" if found else ""


def written(text: str, name: str = "") -> tuple[float | bool, str] | None:
    """The switch or the amount in a setting's text, such as `true`, `30s`, `10 MB` or `daily`, and its unit."""
    text = text.strip("\"'` ")
    if text.lower() in ("true", "false"):
        return text.lower() == "true", ""
    if not (match := _WRITTEN.fullmatch(text)):
        return _period(text.lower().removeprefix("@"))
    suffix = match[2]
    if suffix.lower() in ("k", "m", "g", "ki", "mi", "gi") and WORDS["size"].intersection(words_of(name)):
        suffix = suffix[0] + "b"
    unit = UNITS.get(suffix.lower()) or _SHORT_UNITS.get(suffix, "")
    number = -float(match[1]) if text[0] == "-" and not unit else float(match[1])
    return (number, unit) if unit or not suffix else None


def _period(text: str) -> tuple[float, str] | None:
    """How often a schedule comes round: `weekly`, `month`, or a plain cron line."""
    if text in _PERIODS or text in _PERIODS.values():
        return 1.0, _PERIODS.get(text, text)
    fields = text.replace("?", "*").split()
    if len(fields) not in (5, 6) or not all(each.removeprefix("*/").isdecimal() or each == "*" for each in fields):
        return None
    *times, weekday = fields[-5:]
    if weekday.isdecimal():
        return 1.0, "week"
    repeating = ((each, unit) for each, unit in zip(times, _CRON_FIELDS, strict=True) if each[0] == "*")
    return next(((float(each[2:] or 1), unit) for each, unit in repeating), None)


def evaluate(expression: str, constants: Mapping[str, tuple[float, str]]) -> tuple[float, str] | None:
    """Arithmetic on numbers, units and known constants, such as `5 * time.Minute`, and its unit."""
    units = ["byte"] if "1024" in expression.replace("1024", "", 1) or "<<" in expression else []
    factors = expression.replace(" ", "").strip("()").split("*")
    if factors.count("60") + ("1000" in factors) > 1 or (factors[1:] and "3600" in factors):
        units.append("ms" if "1000" in factors else "sec")

    def as_number(token: re.Match[str]) -> str:
        if token[1]:
            return token[1]
        name = token[2].replace(":", ".").rpartition(".")[2]
        is_unit = name.lower() in UNITS and not (name.islower() and name.endswith("s"))  # `gap.days` is a variable
        # Another file's `ONE_DAY`, `MS_PER_HOUR` or `MebiByte` says what it is.
        spelt = [UNITS.get(word) for word in words_of(name) if word not in ("one", "per", "in")]
        if name not in constants and len(words_of(name)) > 1 and spelt and all(spelt):
            name, is_unit = max(map(str, spelt), key=list(UNITS).index), True
        number, unit = (1.0, UNITS[name.lower()]) if is_unit else constants[name]
        units.append(unit)
        return repr(number)

    try:
        number = _computed(ast.parse(_TOKEN.sub(as_number, " ".join(expression.split())), mode="eval").body)
    except (KeyError, SyntaxError, ValueError, TypeError, ArithmeticError):
        return None
    return (number, next(filter(None, reversed(units)), "")) if abs(number) < 1e15 else None


def _computed(node: ast.expr) -> float:
    if isinstance(node, ast.BinOp):
        return float(_OPERATORS[type(node.op)](_computed(node.left), _computed(node.right)))
    return float(ast.literal_eval(node))


def remarks_at(lines: Sequence[str], line: int) -> str:
    """The comment above a line or at its end, and a docstring under it."""
    above: list[str] = []
    for text in map(str.strip, reversed(lines[max(0, line - 13) : line - 1])):
        if text.startswith(("@", "#[", "[")) or (not text and not above and lines[line - 3].endswith("*/")):
            continue
        if not text.startswith(("#", "//", "/*", "*", "--", ";", "|")):
            break
        above.insert(0, text.strip("|-*/ "))
    own = lines[line - 1]
    below = " ".join(lines[line : line + 2]).strip()
    docstring = below.strip('" ').partition('"')[0] if below.startswith('"') and not own.endswith(",") else ""
    return " ".join([*above, own.partition(" #")[2] or own.partition(" //")[2], docstring])[:300]
