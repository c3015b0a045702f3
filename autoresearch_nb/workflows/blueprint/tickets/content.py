"""What a unit's ticket says, in Markdown and in Jira's markup.

Without a model, its estimate is only an upper bound.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import printable, to_markdown
from autoresearch_nb._util.text import counted, join, shorten
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.blueprint.naming import unit_name
from autoresearch_nb.workflows.blueprint.records import Task, Unit
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given
from autoresearch_nb.workflows.blueprint.tasks import waves

_TITLE = 240  # Jira takes 255 characters, and GitHub 256
_JIRA_MARKUP = re.compile(r"[{}\[\]|*^~#]|!(?=\S)|\?(?=\?)|(?<![^\W_])[-+_]|[-+_](?![^\W_])")
_PRIORITIES = {"P0": "High", "P1": "Medium", "P2": "Low"}


@dataclass(frozen=True)
class Ticket:
    unit: str
    title: str
    goal: str
    criteria: list[str]
    work: list[str]
    hours: float
    estimate: str
    priority: str
    after: dict[str, str]
    """The title of each unit that it depends on."""
    source: str

    def markdown(self, references: Mapping[str, str] = {}) -> str:
        """`references` are such as "#12", by unit."""
        return self._text(_in_markdown, "## ", "- ", "- [ ] ", references)

    def jira(self) -> str:
        return self._text(_in_jira, "h2. ", "* ", "* ", {})

    def _text(self, plain: Callable[[str], str], head: str, item: str, box: str, references: Mapping[str, str]) -> str:
        after = [f"{item}{references.get(unit, unit)}: {plain(title)}" for unit, title in self.after.items()]
        sections = {
            "Acceptance criteria": [box + plain(text) for text in self.criteria],
            "Work": [item + plain(text) for text in self.work],
            "Estimate": [self.estimate],
            "Depends on": after or ["No other ticket is known to come first."],
        }
        parts = (f"{head}{name}\n\n" + "\n".join(lines) for name, lines in sections.items() if lines)
        return redact("\n\n".join([plain(self.goal), *parts, plain(self.source)]))


def _in_markdown(text: str) -> str:
    """A tracker would notify whoever has the name of a decorator, so that becomes code."""
    return to_markdown(re.sub(r"(`[^`]*`)|(?<![\w`])(@[\w/-]+)", lambda found: found[1] or f"`{found[2]}`", text))


def _in_jira(text: str) -> str:
    def escaped(part: str) -> str:
        # Two backslashes are a line break there, so one is written as an entity.
        return _JIRA_MARKUP.sub(r"\\\g<0>", part.replace("\\", "\0"))

    parts = re.split(r"`([^`]+)`", " ".join(printable(text).split()))
    line = "".join("{{" + escaped(part) + "}}" if at % 2 else escaped(part) for at, part in enumerate(parts))
    return line.replace("\0", "&#92;")


def tickets_of(state: BlueprintState) -> list[Ticket]:
    """Each comes after those that it depends on."""
    if not state.is_saved or state.editing:
        raise InputError("The blueprint has no saved plan yet, so it has no tickets. Finish it first.")
    units, tasks = [unit for wave in waves(given(state.units)) for unit in wave], state.tasks
    titles = {unit.number: shorten(redact(printable(_title(state, unit))), _TITLE) for unit in units}
    found = []
    for unit in units:
        own = [task for task in tasks if task.unit.number == unit.number]
        hours, estimate = _estimate(own, 4 if given(state.plan).tier == "fast" else 8)
        under = [(each.text, state.request.remarks.get(each.text)) for each in unit.criteria]
        ticket = Ticket(
            unit=unit.id,
            title=titles[unit.number],
            goal=" ".join(filter(None, [unit.goal, state.request.problem and f"Why: {state.request.problem}"])),
            criteria=[f"{text} (under “{lead_in}”)" if lead_in else text for text, lead_in in under],
            work=list(_work(unit, own)),
            hours=hours,
            estimate=estimate,
            priority=_PRIORITIES[min((task.priority for task in own), default="P1")],
            after={f"U{number}": titles[number] for number in unit.after},
            source=f"This is {unit.id} of the plan “{state.title}”, in `{next(iter(state.saves[0].written.paths))}`.",
        )
        found.append(ticket)
    return found


def _title(state: BlueprintState, unit: Unit) -> str:
    """A name that the rules gave, such as that of a file, says little in a list of all the team's tickets."""
    is_taken = any(other.name == unit.name and other.number < unit.number for other in given(state.units))
    name = unit_name(unit.criteria[0].text) if is_taken and unit.criteria else unit.name
    return name if unit.is_by_model or name == state.title else f"{name} ({shorten(state.title, 50)})"


def _estimate(tasks: list[Task], most: int) -> tuple[float, str]:
    """A task that no model has estimated counts as the `most` that its tier allows."""
    known = [task.criterion.hours for task in tasks if task.criterion.hours is not None]
    hours = sum(known) + most * (len(tasks) - len(known))
    amount = f"{hours:g} hour{'s' * (hours != 1)}"
    if len(known) == len(tasks):
        return hours, f"{amount}, as the model puts it."
    return hours, f"At most {amount}, for {counted(len(tasks), 'task')}. One with no estimate counts as {most} hours."


def _work(unit: Unit, tasks: list[Task]) -> Iterator[str]:
    for task in tasks if unit.is_by_model else ():
        for change in task.changes:
            paths = join([f"`{path}`" for path in change.paths])
            yield f"{change.action.capitalize()} {paths}{f': {change.how}' if change.how else '.'}"
    for path in () if unit.is_by_model else unit.create + unit.modify:
        names = join([f"`{place.name}`" for place in unit.starts(path)])
        guessed = [place.is_guess for place in unit.places if place.path == path]
        doubt = " (a guess)" * bool(guessed and all(guessed))
        yield f"{'Create' if path in unit.create else 'Modify'} `{path}`{f', at {names}' if names else ''}{doubt}."
    for each in unit.criteria:
        if each.test_file:
            scenarios = f": {'; '.join(each.scenarios)}" if each.scenarios else "."
            yield f"Test `{each.test_name}` in `{each.test_file}`{scenarios}"
