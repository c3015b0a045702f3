"""What debug shows."""

from collections.abc import Iterator
from typing import get_args

from matplotlib.figure import Figure

from autoresearch_nb._util.text import join, some_of
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Block, Code, Note, Pages, Plot, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.trajectories.plots.charts import BLUE, GREEN, GREY, ORANGE, RED
from autoresearch_nb.trajectories.plots.figure import new_figure
from autoresearch_nb.workflows._shared import issues as shared
from autoresearch_nb.workflows.debug.records import Result, Trial
from autoresearch_nb.workflows.debug.state import DebugState

_COLOURS = {"confirmed": RED, "new_lead": ORANGE, "inconclusive": GREY, "disproven": BLUE}
_COLOURS |= {"bad": RED, "skip": GREY, "good": GREEN}


def results(state: DebugState) -> Ledger:
    rows = (
        (
            *(number, trial.type, trial.hypothesis, trial.result, trial.severity * (trial.result == "confirmed")),
            *(str(trial.at or ""), trial.reason, trial.technique, trial.time),
        )
        for number, trial in enumerate(state.trials, 1)
    )
    return ledger("iteration:int type hypothesis result severity location description technique timestamp", rows)


def figures(state: DebugState) -> dict[str, int | float]:
    counts = {"bugs": len(state.bugs), "experiments": len(state.trials)}
    counts["disproven"] = sum(trial.result == "disproven" for trial in state.trials)
    return {"score": state.score, **counts, "files_investigated": len(state.investigated)}


def notes(state: DebugState, info: RunInfo) -> Iterator[str]:
    if state.surveyed is None:
        return
    survey = state.surveyed
    if state.conclusion:
        yield f"The model's conclusion: {state.conclusion}"
    for name, (first, *_) in state.bugs.items():
        yield from [f"{name}: {first.bisection.sentence}"] if first.bisection else []
    if missing := [f"`{outcome.command}`" for outcome in survey.checks.values() if outcome.is_missing]:
        yield f"Not installed, and so not run: {join(missing)}."
    if passed := [f"`{outcome.command}`" for outcome in survey.checks.values() if outcome.passed]:
        yield f"Passing: {join(passed)}."
    if "tests" not in survey.checks:
        yield "No tests were found. `guard` names the command that runs them."
    if state.is_fruitless and state.has_model:
        yield "The last five experiments confirmed nothing. A narrower `scope` or a failing `command` may help."
    if state.finished and state.waiting:
        names = [f"`{failure.test or failure.command}`" for failure in state.waiting]
        yield f"Failing, and not looked into: {some_of(names)}."
    yield from shared.regression_test_notes(state.issues, state.options.repo, info.folder)
    if state.finished and not state.has_model:
        if state.bugs:
            yield "With no model, a place is where the failure shows or came in. The cause may lie elsewhere."
        else:
            likely = f" The symptom's words are most like {join(survey.likely)}." * bool(survey.likely)
            yield f"To go further, give a `command` that fails, or a `model`.{likely}"


def report(state: DebugState, info: RunInfo) -> Report:
    issues, table, trials = state.issues, results(state), state.trials
    labels = [f"{number}. {trial.result}: {trial.title}" for number, trial in enumerate(trials, 1)]
    confirmed = [at for at, trial in enumerate(trials) if trial.result == "confirmed"]
    pages = [Pages(labels, lambda at: _page(trials[at]), confirmed[:5])] if trials else []
    brief = table[["iteration", "result", "hypothesis", "location", "description"]]
    sections = [
        shared.sections(issues, empty="No bug is confirmed.")[0],
        Section("Plot", [Plot(lambda: _plot(state), "The result of each experiment, and the commits that were tried")]),
        Section("Experiments", [Table(brief, filters=("result",))], len(trials)),
        Section("Evidence", [*pages]),
    ]
    tables = {"results": table, "findings": shared.issue_ledger(issues)}
    return Report(state.name, figures(state), list(notes(state, info)), sections, tables, shared.listing(issues))


def _page(trial: Trial) -> list[Block]:
    blocks: list[Block] = [Note(trial.hypothesis), Note(trial.reason)]
    if trial.outcome:
        blocks += [Code(f"$ {trial.outcome.command}"), Code(trial.outcome.output or "(no output)")]
    return [*blocks, Note("The change that was tried:"), Code(trial.diff, is_diff=True)] if trial.diff else blocks


def _plot(state: DebugState) -> Figure:
    searches = {name: first.bisection.tried for name, (first, *_) in state.bugs.items() if first.bisection}
    figure = new_figure(7, 3.8 if searches else 2.2)
    axes, *below = figure.subplots(1 + bool(searches), squeeze=False)[:, 0]
    rows, results = get_args(Result), [trial.result for trial in state.trials]
    numbers, heights = range(1, len(results) + 1), [rows.index(result) for result in results]
    axes.plot(numbers, heights, color=GREY, linewidth=0.8, zorder=1)
    axes.scatter(numbers, heights, c=[_COLOURS[result] for result in results], s=60, zorder=2)
    axes.set(xlabel="Experiment", xlim=(0.5, max(len(results), 5) + 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.set_yticks(range(len(rows)), [row.replace("_", " ") for row in rows])
    for history in below:
        for verdict, marker in {"bad": "X", "good": "o", "skip": "s"}.items():
            points = [(back, row) for row, tried in enumerate(searches.values()) for back, v in tried if v == verdict]
            if points:
                label = "untestable" if verdict == "skip" else verdict
                history.scatter(*zip(*points, strict=True), c=_COLOURS[verdict], marker=marker, s=50, label=label)
        oldest = max(back for tried in searches.values() for back, _ in tried)
        history.set(xlabel="Commits before today's code", xlim=(max(oldest, 4) * 1.05, -0.05 * max(oldest, 4)))
        history.set_yticks(range(len(searches)), list(searches))
        history.set_ylim(len(searches) - 0.5, -0.5)
        history.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for each in figure.axes:
        each.locator_params(axis="x", integer=True)
        each.spines[["top", "right"]].set_visible(False)
    return figure
