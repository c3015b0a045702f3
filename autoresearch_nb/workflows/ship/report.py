"""What ship shows."""

import shlex
from collections.abc import Iterator

from matplotlib.figure import Figure

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Block, Code, Note, Plot, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.trajectories.plots.charts import BLUE, GREEN, GREY, ORANGE, RED
from autoresearch_nb.trajectories.plots.figure import new_figure
from autoresearch_nb.workflows._shared.checks import Outcome
from autoresearch_nb.workflows._shared.issues import issue_ledger
from autoresearch_nb.workflows.ship.forms import shown
from autoresearch_nb.workflows.ship.records import Item
from autoresearch_nb.workflows.ship.state import READY, ShipState

_COLOURS = {"pass": GREEN, "BLOCKER": RED, "WARNING": ORANGE, "INFO": BLUE, "skipped": GREY}


def verdict(item: Item) -> str:
    return item.level if item.result == "fail" else item.result


def outcomes(state: ShipState) -> dict[str, list[Outcome]]:
    return {
        "Dry run": state.rehearsed.outcomes if state.rehearsed else [],
        "Delivery": state.delivered,
        "Verification": [outcome for event in state.verified for outcome in event.outcomes],
    }


def ship_log(state: ShipState, info: RunInfo) -> Ledger:
    """A row for the run, and one for each later look at its health."""
    columns = "timestamp type target checklist_score dry_run shipped verified duration notes"
    if state.checked is None:
        return ledger(columns, [])
    shipment, words = state.shipment, {True: "pass", False: "fail"}
    dry_run = words[not state.dry_run_fault] if state.rehearsed else "skipped"
    shipped = words[state.is_delivered] if state.approved else "skipped"
    health = [words[all(each.passed for each in event.outcomes)] for event in state.verified] or ["skipped"]
    seconds = state.checked.seconds + sum(each.seconds for phase in outcomes(state).values() for each in phase)
    same = (shipment.type, shipment.target, "{}/{}".format(*state.counts), dry_run, shipped)
    polls = zip(state.verified[1:], health[1:], strict=True)
    first = (info.created, *same, health[0], f"{seconds:.1f} s", info.reason)
    return ledger(columns, [first, *((event.time, *same, result, "", "monitoring") for event, result in polls)])


def notes(state: ShipState, info: RunInfo) -> Iterator[str]:
    options, warnings = state.options, state.failing("WARNING")
    if state.checked and state.shipment.snapshot and not options.rollback:
        shipment = state.shipment
        yield f"{shipment.type} of {shipment.target}, which changes {counted(len(shipment.changed), 'file')}."
        if any(item.name == "tests" and item.result == "skipped" for item in state.items):
            yield "No tests were found, so none ran. `guard` names the command that runs them."
    if state.rehearsed and state.finished and not state.approved and not state.dry_run_fault:
        yield f"The delivery would be: {state.delivery.summary}"
        command = shlex.join(["autoresearch-nb", "resume", str(info.folder), "--reopen"])
        yield f"To check again and deliver, call `reopen()` on this stage's run, or run `{command}`."
    if state.is_delivered:
        yield f"The delivery: {state.delivery.summary}"
    if options.auto and warnings and not (options.force or state.approved or state.stops_early):
        yield "`auto` delivers in spite of warnings only with `force`."


def report(state: ShipState, info: RunInfo) -> Report:
    rows = ((item.text, verdict(item), item.detail, item.by, item.command) for item in state.items)
    checklist, (passing, total) = ledger("item result detail by command", rows), state.counts
    figures: dict[str, int | float] = {"score": state.score, "passing": passing, "items": total}
    figures |= {"blockers": len(state.failing("BLOCKER")), "warnings": len(state.failing("WARNING"))}
    figures["delivered"] = int(state.is_delivered)
    delivery: list[Block] = [Note(state.delivery.summary)] if state.rehearsed else []
    delivery += [Code(shown(state.delivery.steps))] if state.rehearsed and state.delivery.steps else []
    for phase, ran in outcomes(state).items():
        texts = (f"$ {each.command}\n{each.output}\n[exit code {each.code}]" for each in ran[-5:])
        delivery += [Note(f"{phase}:"), *map(Code, texts)] if ran else []
    sections = [
        Section("Checklist", [Table(checklist.drop(columns="command"), filters=("result",))], total, expanded=True),
        Section("Readiness", [Plot(lambda: _plot(state), "The score, and the result of each item")]),
        Section("Delivery", delivery),
    ]
    tables = {"checklist": checklist, "ship-log": ship_log(state, info)}
    tables["findings"] = issue_ledger(state.issues, ["level"])
    lines = (f"  {verdict(item):8}{item.line}" for item in state.items if item.result != "skipped")
    return Report(state.name, figures, list(notes(state, info)), sections, tables, "\n".join(lines))


def _plot(state: ShipState) -> Figure:
    items = [item for item in state.items if item.result != "skipped"]
    figure = new_figure(7, 1.3 + 0.27 * max(len(items), 1))
    score, rows = figure.subplots(2, height_ratios=[1, max(len(items), 1)])
    is_blocked = state.failing("BLOCKER") or state.dry_run_fault or state.score < READY
    score.barh([f"Score {state.score:g}"], [state.score], color=RED if is_blocked else GREEN)
    score.axvline(READY, color=GREY, linestyle="--")
    score.set(xlim=(0, 100), xticks=[0, READY, 100])
    kinds = list(_COLOURS)[:-1]
    verdicts = [verdict(item) for item in items]
    rows.scatter([*map(kinds.index, verdicts)], range(len(items)), c=[_COLOURS[each] for each in verdicts], s=70)
    rows.set_yticks(range(len(items)), [shorten(item.text.replace("`", ""), 45) for item in items], parse_math=False)
    rows.set_xticks(range(len(kinds)), [kind.lower() for kind in kinds])
    rows.set(xlim=(-0.5, len(kinds) - 0.5), ylim=(max(len(items), 1) - 0.5, -0.5))
    rows.grid(axis="y", alpha=0.2)
    for axes in (score, rows):
        axes.spines[["top", "right"]].set_visible(False)
    return figure
