"""What an agent or a model is told. Its size is bounded, however long the run. The holdout is never in it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from autoresearch_nb._util import notebooks
from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.markup import fenced
from autoresearch_nb._util.text import both_ends, counted, shorten
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import error_counts
from autoresearch_nb.experiment.noise import plain
from autoresearch_nb.experiment.preflight import time_limit
from autoresearch_nb.offline.words import terms
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.loop.ledgers import gain
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

_RECENT, _KEPT, _STUCK, _NOTED = 12, 8, 5, 200
_FAULTS = ("crash", "metric-error", "rejected", "hook-blocked")
_REALLY_FIX = (
    "Fix the cause of one error. Silencing a checker, skipping or deleting a test, an any type, or a change to a "
    "checker's settings is rejected."
)


def _line(row: Trial) -> str:
    value = "" if row.metric is None else f" ({figure_text(row.metric)})"
    why = f". Why: {shorten(row.reason, 140)}" if row.reason else ""
    return f"- {row.status}{value}: {shorten(row.description, 140)}{why}"


def _digest(rows: Sequence[Trial]) -> str:
    """Of the attempts that are too old to list: how they ended, and the faults that came up more than once."""
    if not rows:
        return ""
    ends = ", ".join(f"{count} {status}" for status, count in Counter(row.status for row in rows).most_common())
    faults = Counter(row.reason for row in rows if row.status in _FAULTS or row.guard == "fail").most_common(3)
    often = (f"- {count} times: {shorten(reason, 140)}" for reason, count in faults if count > 1)
    return "\n".join([f"The first {counted(len(rows), 'attempt')}: {ends}.", *often])


def _latest(texts: Sequence[str], size: int) -> str:
    lines: list[str] = []
    for text in dict.fromkeys(reversed(texts)):
        if (size := size - len(text) - 3) < 0:
            break
        lines.insert(0, f"- {text}")
    return "\n".join(lines)


def _measure(verify: str) -> str:
    if commands := error_counts.reproductions_in(verify):
        return "\n".join(["It counts those of these commands that fail:", *(fenced(each, "sh") for each in commands)])
    return f"It is measured by: {shorten(error_counts.as_given(verify), 400)}"


def _standing(state: LoopState) -> str:
    parent = state.parent
    if parent is state.best or parent.metric is None:
        return ""
    code = f"attempt {parent.iteration}" if parent.iteration else "the project as it was"
    return f"The files do not hold the best code, but {code}, at {figure_text(parent.metric)}. Build on that."


def _request(state: LoopState) -> str:
    if state.guidance.idea:
        return f"Make this change, which the user asks for: {state.guidance.idea}"
    if state.choice and state.choice.is_restart:
        return f"The search is stuck. Take another approach, even if it is worse at first, toward: {state.options.goal}"
    request = f"Make one new change, the one that you expect to gain most, toward: {state.options.goal}"
    # Jobs with the same files and the same history would all make the same change.
    if rank := state.job and state.job.siblings:
        request += (
            f"\n{counted(rank, 'other job')} began on these files before you, and will take the likeliest ideas. "
            f"Think of {rank + 1} different ideas, the best first, and make only the last."
        )
    return request


def task(state: LoopState, feedback: str, is_rework: bool, context: str) -> str:
    options, editable = state.options, state.start.layout.editable
    rows = state.rows[1:][-_RECENT:]
    earlier = [row for row in state.keeps[1:][-_KEPT:] if row.iteration < rows[0].iteration]
    more = f" and {len(editable) - 30} more" if len(editable) > 30 else ""
    disproved = [event.assumption for event in state.revised]
    approach = [text for text in options.approach if text not in disproved]
    notes = _latest([row.notes for row in state.rows[-_NOTED:] if row.notes], 2000)
    others = ", ".join(f"{name} = {figure_text(value)}" for name, value in state.best.metrics.items())
    parts = [
        f"Goal: {options.goal}",
        f"Metric: {options.metric}, where {options.direction} is better. It is now {figure_text(gain(state).best)}.",
        _measure(options.verify or ""),
        f"A reading is ended after {options.timeout or time_limit(state.start.measured.seconds):.0f} seconds.",
        f"Readings vary by about {plain(state.sigma, 2)}, so a smaller gain may not show." if state.sigma else "",
        f"This must keep passing: {shorten(options.guard, 400)}" if options.guard else "",
        f"These limits must hold: {shorten(', '.join(options.require), 400)}" if options.require else "",
        f"Other numbers now: {shorten(others, 600)}" if len(state.best.metrics) > 1 else "",
        f"You may change only: {shorten(', '.join(editable[:30]), 1500)}{more}.",
        "Do not change tests, how the metric is computed, protected regions or random seeds. Such a change is "
        "rejected.",
        both_ends("\n- ".join(["Constraints:", *(shorten(text, 8000) for text in approach)]), 8000) * bool(approach),
        shorten(" ".join([*options.known.revised, *(event.line for event in state.revised)]), 800),
        _REALLY_FIX if options.fix else "",
        _digest(state.rows[1:-_RECENT]),
        "\n".join(["Tried so far:", *map(_line, earlier + rows)]) if rows else "",
        context.strip(),
        f"Notes from earlier attempts:\n{notes}" if notes else "",
        _standing(state),
        f"The end of the last attempt's output:\n{rows[-1].tail}" if rows and rows[-1].tail and not feedback else "",
        "Several attempts in a row gained nothing. Try something of another kind." if state.since_gain > _STUCK else "",
        f"Hints from the user, the newest last:\n{_latest(state.guidance.hints, 4000)}" if state.guidance.hints else "",
        feedback,
        f"Attempts left, with this one: {state.left}." if options.iterations and not is_rework else "",
        "" if is_rework else _request(state),
    ]
    return redact("\n".join(filter(None, parts)))


def files(root: Path, paths: Sequence[str], goal: str, turn: int, size: int) -> str:
    """As much of the scope as fits. Of a larger one, each attempt sees another part."""
    texts = {}
    for path in paths[:300]:
        if text := text_of(root / path).replace("\r\n", "\n"):
            texts[path] = redact(notebooks.as_script(text) if path.endswith(".ipynb") else text)
    wanted = set(terms(goal))
    pages, left = [""], size
    for path in sorted(texts, key=lambda path: -len(wanted & set(terms(f"{path} {texts[path][:5000]}")))):
        heading = f"\n--- {path}\n"
        for line in texts[path].splitlines(keepends=True):
            if left < min(len(line), 2000):
                pages, left, heading = [*pages, ""], size, heading or f"\n--- {path} (continued)\n"
            pages[-1] += heading + line[:2000]
            left, heading = left - len(heading + line[:2000]), ""
    part = f"\n(This is part {turn % len(pages) + 1} of {len(pages)} of the files that you may change.)\n"
    return pages[turn % len(pages)] + part * (len(pages) > 1)


def read_only(root: Path, paths: Sequence[str], size: int) -> str:
    """Those of the files that fit whole. The script that measures shows how the scope is used."""
    shown = ""
    for path in paths:
        text = text_of(root / path)
        part = f"\n--- {path} (read-only)\n{redact(notebooks.as_script(text) if path.endswith('.ipynb') else text)}"
        shown += part if text and len(shown + part) <= size else ""
    return shown
