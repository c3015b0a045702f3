"""The files in an exploration's folder."""

import json

from autoresearch_nb._util.markup import printable, to_prose
from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.scenario import ledgers
from autoresearch_nb.workflows.scenario.assisted import TEMPLATES
from autoresearch_nb.workflows.scenario.dimensions import DIMENSIONS, HAPPY, slug
from autoresearch_nb.workflows.scenario.state import ScenarioState

_FRUITLESS = 5
_MIXED = {HAPPY: "user-stories", "abuse/misuse": "threat-scenarios", "permission": "threat-scenarios"}


def files(state: ScenarioState, info: RunInfo) -> dict[str, str]:
    if not state.iterations:
        return {}
    coverage, title = ledgers.coverage(state), to_prose(shorten(state.name or "", 200))
    edge_cases = (
        f"- **{each.severity}** S-{each.id} ({each.dimension}): {to_prose(each.sentence + each.handling)}"
        for each in state.ranked
        if each.dimension != HAPPY
    )
    summary = TEMPLATES.text("summary.md", state=state, info=info, coverage=coverage, notes=notes(state))
    return {
        "scenarios.md": f"# Scenarios: {title}\n\n{page(state, state.options.format)}\n",
        "use-cases.md": f"# Use cases: {title}\n\n{page(state, 'use-cases')}\n",
        "edge-cases.md": "\n".join([f"# Edge cases: {title}", "", *edge_cases, ""]),
        "summary.md": f"# Scenario summary: {title}\n\n{summary}\n",
        "scenarios.feature": gherkin(state),
        "scenarios.json": as_json(state),
        **issues.tsv_files({"scenario-results": ledgers.results(state), "coverage": coverage}),
        **issues.files("scenario", state.issues, ["dimension"]),
    }


def notes(state: ScenarioState) -> list[str]:
    found, last = [], state.iterations[-_FRUITLESS:]
    if state.finished and (barren := [name for name in state.uncovered if state.turns[name]]):
        found.append(f"No situation covers {join(barren, 'or')}.")
    if state.finished and (waiting := [name for name in DIMENSIONS if not state.turns[name]]):
        found.append(f"It ended before the turn of {join(waiting)}. Reopen it to go on.")
    if len(last) == _FRUITLESS and not any(each.is_fruitful for each in last):
        found.append(f"The last {_FRUITLESS} iterations found nothing new.")
    return found


def page(state: ScenarioState, style: str) -> str:
    style = "use-cases" if style in ("markdown", "gherkin", "json") else style
    return TEMPLATES.text("scenarios.md", state=state, dimensions=DIMENSIONS, style=style, mixed=_MIXED)


def as_json(state: ScenarioState) -> str:
    return json.dumps([each.model_dump(mode="json") for each in state.ranked], indent=2, ensure_ascii=False) + "\n"


def gherkin(state: ScenarioState) -> str:
    """Users' text only ever follows a keyword on its line, where nothing in it has a meaning to a parser."""

    def line(keyword: str, text: str) -> str:
        words = printable(text).split()
        return " ".join([keyword, *words[len(words) > 1 and words[0].lower() == keyword.lower() :]])

    lines = [line("Feature:", state.name or "")]
    for each in sorted(state.kept, key=lambda each: list(DIMENSIONS).index(each.dimension)):
        tags = [f"S-{each.id}", slug(each.dimension), each.severity.lower()]
        tags += ["unhandled"] * (each.handled == "no") + ["incomplete"] * (not each.expected)
        steps = [("Given", each.precondition), ("When", each.trigger), *(("And", step) for step in each.flow)]
        lines += ["", "  " + " ".join(f"@{tag}" for tag in tags), "  " + line("Scenario:", each.title)]
        lines += [f"    {line(word, text)}" for word, text in [*steps, ("Then", each.expected)] if text.strip()]
    return "\n".join(lines) + "\n"
