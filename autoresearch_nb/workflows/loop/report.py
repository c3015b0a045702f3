"""What a loop shows."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.text import counted, join, shorten
from autoresearch_nb.engine.ledgers import Ledger
from autoresearch_nb.engine.report import Block, Code, Note, Pages, Plot, Report, Section, Table, figure_text
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.experiment.noise import plain
from autoresearch_nb.project.secrets import redact_diff
from autoresearch_nb.workflows._shared.issues import regression_test_notes
from autoresearch_nb.workflows.loop import announcing, bugs, ledgers, live, tradeoffs
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN_ROWS, _SHOWN_CHARACTERS, _SAME = 500, 12_000, 5
_FAMILY = "Each attempt, joined to the one that it was built on"
_SHOWN_METRICS = 8
_REPEATS = ("*best-*", "verify-[2-9].log", "verify-??*.log")  # logs that differ from the first only in their number


def figures(state: LoopState) -> dict[str, int | float]:
    gain, attempts = ledgers.gain(state), state.rows[1:]
    found = {"baseline": gain.baseline, "best": gain.best, "gain": gain.amount}
    if gain.margin:
        found |= {"gain_low": gain.amount - gain.margin, "gain_high": gain.amount + gain.margin}
    measured = sum(row.metric is not None for row in attempts)
    if state.undecided:
        found["undecided"] = len(state.undecided)
    return found | {
        "attempts": len(attempts),
        "kept": len(state.keeps) - 1,
        "measured": measured,
        "unmeasured": len(attempts) - measured,
    }


def _findings(state: LoopState) -> Iterator[str]:
    if len(state.keeps) > 1:
        yield from _gain_notes(state)
    elif counts := Counter(row.status for row in state.rows[1:]):
        yield f"Nothing has been kept ({', '.join(f'{count} {status}' for status, count in counts.items())})."
    if numbers := [str(number) for number in state.open_attempts]:
        which = f"Attempt {numbers[0]} is" if len(numbers) == 1 else f"Attempts {join(numbers[-10:])} are"
        which += f" the latest of {len(numbers)} that are" if len(numbers) > 10 else ""
        yield (
            f"{which} undecided: the readings could not tell a gain from noise. Once the loop has finished, "
            "`run.remeasure()` or `autoresearch-nb remeasure` on its folder takes more."
        )
    if state.noise.has_drifted:
        yield (
            "The same code gave other numbers as time went on, as it does when the machine's load changes. So changes "
            "were read in turn with the best code, and their figures are scaled to the baseline's."
        )
    if (same := state.same_value) >= _SAME:
        yield f"{same} different changes in a row gave exactly the same number. Check that verify depends on them."
    yield from (event.line for event in state.revised)


def _steering_notes(state: LoopState) -> Iterator[str]:
    if state.guidance.hints:
        yield f"Hints: {join([f'“{shorten(hint, 120)}”' for hint in state.guidance.hints[-5:]])}."
    if state.guidance.idea:
        yield f"To try next: “{shorten(state.guidance.idea, 120)}”."


def _went(before: float, after: float) -> str:
    return f"went from {figure_text(before)} to {figure_text(after)}"


def _gain_notes(state: LoopState) -> Iterator[str]:
    gain, options = ledgers.gain(state), state.options
    share = f" ({gain.amount / abs(gain.baseline):.1%})" if gain.baseline else ""
    interval = f" ± {plain(gain.margin, 2)} (95% interval, from readings taken after the choice)" if gain.margin else ""
    doubt = " It has not been measured afresh, so it may be too high." if gain.margin is None else ""
    doubt += " That is within the noise." if gain.margin and gain.amount <= gain.margin else ""
    amount = f"{plain(gain.amount, 4)}{share}{interval}"
    yield f"{options.metric} {_went(gain.baseline, gain.best)}: a gain of {amount}.{doubt}"
    if gain.lapses:
        yield (
            f"In {gain.lapses} of the last {len(state.pairs)} pairs of readings, the best code was far worse than "
            "usual, and worse than the baseline. The gain leaves that out. Unless the machine was busy, the best "
            "code is unreliable."
        )
    if gain.margin and state.best.metric is not None and abs(state.best.metric - gain.best) > gain.margin / 2:
        early = figure_text(state.best.metric)
        yield f"The {early} in the row of attempt {state.best.iteration} is an earlier and rougher estimate."
    before, after = state.keeps[0].holdout, state.best.holdout
    if before is not None:
        carried = after is not None and options.sign * (after - before) >= gain.amount / 2
        warning = "" if carried else " Less than half of the gain carries over: it looks overfitted."
        yield f"The holdout {'fails on the best code' if after is None else _went(before, after)}.{warning}"


def _taking(state: LoopState, folder: Path | None) -> str:
    command = f"autoresearch-nb apply {shlex.quote(str(folder))}"
    ways = (
        f"The result is on the branch `{state.start.branch}`, and `run.diff()` shows it. "
        f"To take the result, press Apply in the panel, call `run.apply()` or run `{command}`."
    )
    # With uncommitted work, the branch begins with a commit of it, and a merge would clash with the user's files.
    if state.start.snapshot.is_dirty:
        return ways
    return f"{ways} For a commit for each gain, run `git merge {shlex.quote(state.start.branch)}` instead."


def report(state: LoopState, info: RunInfo) -> Report:
    table, title = ledgers.results(state), state.options.goal or ""
    if state.begun is None:
        notes = ["The output of the checks is in checks/ in the run's folder."] if info.status is Status.ERROR else []
        return Report(title, notes=notes, ledgers={"results": table})
    rows, notes = list(state.rows), list(_findings(state))
    notes += _steering_notes(state)
    if len(state.keeps) > 1 and info.status is not Status.RUNNING:
        notes.append(_taking(state, info.folder))
        notes += regression_test_notes(bugs.targets(state.options), state.options.repo, info.folder)
    elif not info.status.finished:
        notes += state.start.notes
    columns = "iteration status metric delta description reason readings".split()
    columns += ["holdout"] if state.options.holdout else []
    columns += ["parent"] if state.is_launching else []
    columns += [*ledgers.metric_columns(state)][:_SHOWN_METRICS]
    labels = [f"{row.iteration} · {row.status} · {shorten(row.description, 90)}" for row in rows[1:]]
    latest_keeps = [row.iteration - 1 for row in state.keeps[1:][-20:]]
    pages = Pages(labels, lambda at: _page(info.folder, rows[at + 1]), latest_keeps)
    setup = map(Note, [f"The results go to the branch `{state.start.branch}`.", *state.start.notes])
    plot = Plot(partial(trajectory, state, table), f"{state.options.metric} by attempt")
    running_in = info.folder if info.status is Status.RUNNING and state.start.measured.curve else None
    curves = Plot(partial(live.plot, state, running_in), f"{state.options.metric} within each reading")
    sections = [
        Section("Trajectory", [plot, curves] if state.start.measured.curve else [plot], expanded=True),
        *([Section("Family tree", [Plot(partial(_family, state, table), _FAMILY)])] if state.is_launching else []),
        Section("Attempts", [Table(table[columns][::-1][:_SHOWN_ROWS], filters=("status",))], len(rows) - 1),
        Section("Diffs and logs", [pages]),
        *tradeoffs.sections(state, is_final=info.status.finished),
        Section("Setup", [*setup, Code(state.options.as_yaml())]),
    ]
    notes += announcing.notes(state, info.folder)
    stamp = partial(live.stamp, running_in) if running_in else lambda: None
    return Report(title, figures(state), notes, sections, {"results": table}, stamp=stamp)


def _page(folder: Path | None, row: Trial) -> list[Block]:
    outcome = f": {row.reason}" if row.reason else f", after {counted(row.readings, 'reading')}"
    blocks: list[Block] = [Note(row.status + outcome)]
    files = (folder / ledgers.stem_of(row.iteration)).glob("*") if folder else []
    for path in sorted(files, key=lambda path: (path.suffix != ".patch", path.name)):
        if any(map(path.match, _REPEATS)):
            continue
        text = redact_diff(text_of(path))
        is_patch = path.suffix == ".patch"
        if is_patch:
            text = "\n".join(line for line in text.split("\n") if not line.startswith(("index ", "diff --git")))
        if len(text) > _SHOWN_CHARACTERS:
            text = f"{text[:_SHOWN_CHARACTERS]}\n…" if is_patch else f"…\n{text[-_SHOWN_CHARACTERS:]}"
        blocks += [Note(f"`{path.name}`"), Code(text.rstrip(), is_diff=is_patch)]
    return blocks


def _family(state: LoopState, table: Ledger) -> Figure:
    from autoresearch_nb.trajectories.plots.family import family_tree
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure, best = new_figure(10, 4.4), max(row.iteration for row in state.keeps if row.iteration < len(table))
    family_tree(table, best, state.options.metric or "", figure.subplots())
    return figure


def trajectory(state: LoopState, table: Ledger) -> Figure:
    from autoresearch_nb.trajectories.plots.figure import new_figure
    from autoresearch_nb.trajectories.plots.progress import progress

    figure, options = new_figure(10, 4.4), state.options
    frame = table.assign(status=table.status.replace("keep (reworked)", "keep"))
    noise = state.sigma or None
    progress(frame, direction=options.direction, metric=options.metric or "", noise=noise, ax=figure.subplots())
    return figure
