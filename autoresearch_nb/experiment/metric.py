"""The number in a command's output, and the mended command for output that holds more than the number."""

import math
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.compute.notebook_metrics import find_number, metric_lines
from autoresearch_nb.compute.printed import COLOUR, NOT_A_NUMBER, WRAPPER, Printed, Rank
from autoresearch_nb.experiment.shell import parse
from autoresearch_nb.offline.words import split_words, terms

_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_IN_TEXT = re.compile(rf"(?<![\w.])(?:{_NUMBER}(?![0-9]|\.[0-9])|(?:[Nn]a[Nn]|-?inf)\b)")
# NaN is matched too, or a run that diverged would be scored by its last good epoch.
_FOR_SED = r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?|[Nn]a[Nn]|-?inf"
# Any other way to print a diverged value becomes `nan`, and a wrapped number a plain one. Also for `sed -E`.
_UNWRAP = rf"{WRAPPER}\[?"
_DIVERGED = rf"""(^|[^A-Za-z0-9_])["<]?[-+]?({NOT_A_NUMBER})[">]?([^A-Za-z0-9_]|$)"""
_UNIT = r"%|(?:[nµum]?s|sec|[kKMG]i?B)\b"
_THOUSANDS = ",([0-9]{3})"
_METRIC_LINE = re.compile(r"(?m)^METRIC\s+([^\s=]+)=(\S*)\s*$")
_OWN_FAILURE = re.compile(r'"(?:time_?out|timed_out|failed|crashed|error)":\s*true|"(?:ok|success)":\s*false')
_LOWER = frozenset(
    terms("loss error time latency duration seconds ms size bpb perplexity ppl rmse mse mae cost memory wer warnings")
    + terms("took elapsed cycles bytes")
)
_HIGHER = frozenset(terms("accuracy acc score coverage throughput auc precision recall reward speedup passed bleu ops"))


def number(text: str) -> float | None:
    """Booleans, NaN and infinity are no numbers: they could win."""
    return float(text) if re.fullmatch(_NUMBER, text) and math.isfinite(float(text)) else None


def _key(name: str) -> str:
    return "".join(split_words(re.sub(rf" \((?:{_UNIT})\)$", "", name)))


def named(names: Collection[str], name: str) -> str | None:
    """The one that is this name, however it is spelt."""
    return name if name in names else next((each for each in names if _key(each) == _key(name)), None)


def meant_name(names: Collection[str], metric: str) -> str | None:
    """Of METRIC lines. A lone one is the metric, whatever its name."""
    return next(iter(names)) if len(names) == 1 else named(names, metric)


def numbers_in(text: str) -> list[float]:
    return [float(found) for found in _IN_TEXT.findall(re.sub(_THOUSANDS, r"\1", COLOUR.sub("", text)))]


def with_plain_metric_lines(output: str) -> str:
    """With each METRIC on a line of its own, also one that was printed into a progress bar or beside another."""
    lines = []
    for line in output.split("\n"):
        found = [f"METRIC {name}={value}" for name, value in metric_lines(line)]
        lines += found or [line]
    return "\n".join(lines)


def read_metric(output: str, name: str, *, among_others: bool = False) -> tuple[float | None, str]:
    """The value, or None and why not. `among_others` is for a command that no pipeline has narrowed."""
    text = COLOUR.sub("", output).strip()
    if lines := dict(metric_lines(text)):
        named = [value for key, value in lines.items() if _key(key) == _key(name)]
        if not named and len(lines) > 1:
            return None, f"it prints {', '.join(lines)}, and `metric` must name one of them"
        text = (named or list(lines.values()))[-1]
    elif among_others and text:
        figures = [figure for figure in _labelled(_plain(text)) if _key(figure.label) == _key(name)]
        text = str(figures[0].value) if figures else text.splitlines()[-1].strip()
    value = number(text)
    if value is not None:
        return value, ""
    return None, f"it printed {shorten(text[-200:], 120)!r}, which is not one number" if text else "it printed nothing"


def read_printed(numbers: Sequence[Printed], output: str, name: str) -> tuple[float | None, str]:
    """The same for a notebook. If no number has the name, the metric may be the last thing that it shows."""
    if found := find_number(numbers, name):
        if found.value is None:
            return None, f"its last {found.name} is not a finite number"
        return float(found.value), ""
    last = re.sub(rf"^{WRAPPER}(.*)\)$", r"\3", output.strip().rpartition("\n")[2].strip())
    if (value := number(last)) is not None:
        return value, ""
    if names := [repr(each.name) for each in sorted(numbers, key=lambda each: each.rank) if each.rank < Rank.DETAIL]:
        return None, f"{name!r} is not one of its numbers. Set `metric` to {join(names[:8], 'or')}"
    return None, 'it printed no number. End it with a line such as print("accuracy:", score)'


def reports_failure(output: str) -> bool:
    """An evaluator that says in JSON that it failed has no metric, whatever number stands beside that."""
    return bool(_OWN_FAILURE.search(output))


@dataclass(frozen=True)
class Figure:
    """A number in some output, and a pattern that finds its like again."""

    label: str
    value: float
    pattern: str = ""
    """For `sed -E`, with the number as group 2. Empty for a METRIC line, which needs no mending."""
    longer: tuple[str, ...] = ()
    """Other labels that end with this one, as `val loss` does with `loss`."""
    unit: str = ""
    lead: str = ""
    """If a unit must follow the number: the part of the pattern before it, since `None` has no unit."""

    @property
    def name(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


def _plain(text: str) -> str:
    return re.sub(_DIVERGED, r"\1nan\3", re.sub(_UNWRAP, "", text))


def figures_in(output: str, *, is_strict: bool = True) -> list[Figure]:
    """The last number under each label, the last printed first. Only a replay of release 0.1.0 is not strict."""
    text = COLOUR.sub("", output)
    if lines := dict(_METRIC_LINE.findall(text)):
        return [Figure(key, value) for key, given in lines.items() if (value := number(given)) is not None]
    figures = _labelled(_plain(text) if is_strict else text)
    labels = sorted({figure.label for figure in figures})
    return [
        replace(figure, longer=tuple(other for other in labels if re.search(rf"\W{re.escape(figure.label)}$", other)))
        for figure in figures
        if math.isfinite(figure.value)
    ]


def _labelled(text: str) -> list[Figure]:
    found: dict[str, Figure] = {}
    for line in (re.sub(_THOUSANDS, r"\1", line) for line in text.splitlines()[-200:] if len(line) < 400):
        for match in _IN_TEXT.finditer(line):
            if figure := _figure(line, match):
                found.pop(figure.pattern, None)
                found[figure.pattern] = figure
    return list(reversed(found.values()))


def _escaped(text: str) -> str:
    escaped = re.sub(r"([\\.^$*+?(){}|\[/])", r"\\\1", text)
    return re.sub(r"\s+", "[[:space:]]*", escaped)


def _figure(line: str, match: re.Match[str]) -> Figure | None:
    before, after = line[: match.start()], line[match.end() :]
    if re.match(r"[hm:][0-9]", after) or re.search(r"(?<![\w.])[0-9]+:$", before):
        return None  # a part of 1m30s or 1:30 is not the time
    # The unit is part of the pattern, so that 342ms turning into 1.2s gives no number, and not a record.
    unit = re.match(rf" ?(?P<known>{_UNIT})|[^\W\d]+", after)
    tail = _escaped(unit[0]) if unit else r"([^0-9.eE]|\.[^0-9]|\.?$)"
    if not re.search(r"\w", before):
        noun = re.match(r" +([^\W\d][\w/]*)", after) if not unit else None
        tail = _escaped(noun[0]) if noun else tail if unit else "[^[:alnum:]]*$"
        label = noun[1] if noun else unit[0].strip() if unit else ""
        return Figure(label, float(match[0]), f"^([^[:alnum:].+-]*)({_FOR_SED}){tail}.*")
    lead = re.search(r"(?<![\w.])([^\W\d][\w./@-]*(?: [^\W\d][\w./@-]*){0,2})\W*?$", before)
    if lead is None:
        return None
    words = before[lead.start() :]
    start, known = f"(^|.*[^[:alnum:]_]){_escaped(words)}", unit["known"] or "" if unit else ""
    return Figure(lead[1], float(match[0]), f"{start}({_FOR_SED}){tail}.*", unit=known, lead=start if unit else "")


def best_figure(figures: list[Figure], name: str) -> Figure | None:
    """The one that is plainly meant, if there is one."""
    exact = [figure for figure in figures if _key(figure.label) == _key(name)]
    near = [figure for figure in figures if name and set(terms(figure.label)) & set(terms(name))]
    return next((choice[0] for choice in (exact, near, figures) if len(choice) == 1), None)


def mend(command: str, figure: Figure, *, from_stderr: bool = False, is_strict: bool = True) -> str:
    """A command that prints the figure alone, fails when the original does, and leaves its whole output on stderr."""
    if not figure.pattern:
        return command
    if re.search(r"[|;&\n#]", command) or from_stderr:
        opening = "set +o pipefail; " if "|" in command else ""
        ending = "\n" if "#" in command else ""
        command = f"({opening}{command}{ending})" + (" 2>&1" if from_stderr else "")
    edits = [f"s/{_THOUSANDS}/\\1/g", *(f"s/{_escaped(label)}/_/g" for label in figure.longer)]
    picks = [f"s/{figure.pattern}/\\2/p"]
    if is_strict:
        edits[1:1] = [f"s/{_UNWRAP}//g", f"s#{_DIVERGED}#\\1nan\\3#g"]
        picks += [f"s/{figure.lead}nan.*/nan/p"] if figure.lead else []
    pick = shlex.quote("; ".join([*edits, *picks]))
    return f"set -o pipefail; {command} | sed -nE -e 'w /dev/stderr' -e {pick} | tail -1"


def timed(command: str) -> str:
    """`time COMMAND` stands for its seconds, which the shell would print as 0m1.5s among other times."""
    is_timed = re.fullmatch(r"time (?!-)[^;#\n]*[^;#\n&]", command.strip())
    return f"TIMEFORMAT=%R; {{ time {{ {command.strip()[5:]}; }} >&3 2>&3; }} 3>&2 2>&1" if is_timed else command


def counting_to_zero(command: str) -> str:
    """`grep -c` exits with 1 exactly when the count reaches 0, which would make the best result a crash."""
    calls = parse(command).calls
    is_grep = calls and calls[-1].program == "grep"
    is_count = is_grep and any(re.fullmatch(r"-\w*c\w*|--count", word) for word in calls[-1].words)
    return f"{command} || [ $? = 1 ]" if is_count and not re.search("&&|#", command) else command


def usual_direction(label: str) -> Literal["higher", "lower"] | None:
    """To put the likelier choice first. The user still chooses."""
    words = set(terms(label))
    return "lower" if words & _LOWER else "higher" if words & _HIGHER else None
