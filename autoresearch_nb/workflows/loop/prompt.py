"""What an agent or a model is told. Its size is bounded, however long the run. The holdout is never in it."""

from collections.abc import Sequence
from pathlib import Path

from autoresearch_nb._util import notebooks
from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import error_counts
from autoresearch_nb.experiment.noise import plain
from autoresearch_nb.offline.words import terms
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.loop.ledgers import gain
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

_RECENT, _KEPT, _STUCK = 12, 8, 5
_REALLY_FIX = (
    "Fix the cause of one error. Silencing a checker, skipping or deleting a test, an any type, or a change to a "
    "checker's settings is rejected."
)


def _line(row: Trial) -> str:
    value = "" if row.metric is None else f" ({figure_text(row.metric)})"
    why = f". Why: {shorten(row.reason, 140)}" if row.reason else ""
    return f"- {row.status}{value}: {shorten(row.description, 140)}{why}"


def task(state: LoopState, feedback: str, is_rework: bool) -> str:
    options, editable = state.options, state.start.layout.editable
    rows = state.rows[1:][-_RECENT:]
    earlier = [row for row in state.keeps[1:][-_KEPT:] if row.iteration < rows[0].iteration]
    more = f" and {len(editable) - 30} more" if len(editable) > 30 else ""
    disproved = [event.assumption for event in state.revised]
    approach = [text for text in options.approach if text not in disproved]
    left = (options.iterations or 0) + state.at_reopening[0] + 1 - len(state.rows)
    others = ", ".join(f"{name} = {figure_text(value)}" for name, value in state.best.metrics.items())
    parts = [
        f"Goal: {options.goal}",
        f"Metric: {options.metric}, where {options.direction} is better. It is now {figure_text(gain(state).best)}.",
        f"It is measured by: {shorten(error_counts.as_given(options.verify or ''), 400)}",
        f"Readings vary by about {plain(state.sigma, 2)}, so a smaller gain may not show." if state.sigma else "",
        f"This must keep passing: {shorten(options.guard, 400)}" if options.guard else "",
        f"These limits must hold: {shorten(', '.join(options.require), 400)}" if options.require else "",
        f"Other numbers now: {shorten(others, 600)}" if len(state.best.metrics) > 1 else "",
        f"You may change only: {shorten(', '.join(editable[:30]), 1500)}{more}.",
        "Do not change tests, how the metric is computed, protected regions or random seeds. Such a change is "
        "rejected.",
        shorten("Constraints: " + " ".join(approach), 8000) if approach else "",
        shorten(" ".join([*options.known.revised, *(event.line for event in state.revised)]), 800),
        _REALLY_FIX if options.fix else "",
        "\n".join(["Tried so far:", *map(_line, earlier + rows)]) if rows else "",
        f"The end of the last attempt's output:\n{rows[-1].tail}" if rows and rows[-1].tail and not feedback else "",
        "Several attempts in a row gained nothing. Try something of another kind." if state.since_gain > _STUCK else "",
        feedback,
        f"Attempts left, with this one: {left}." if options.iterations and not is_rework else "",
        "" if is_rework else f"Make one new change, the one that you expect to gain most, toward: {options.goal}",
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
