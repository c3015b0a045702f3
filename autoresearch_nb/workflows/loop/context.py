"""The part of a prompt that comes from the run's files: earlier patches, other programs and the evaluator's output."""

from collections.abc import Iterator

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import branch
from autoresearch_nb.project.secrets import redact, redact_diff
from autoresearch_nb.workflows.loop.ledgers import patch_of, stem_of
from autoresearch_nb.workflows.loop.readings import version_of
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

CHARACTERS = 12_000
_GAINS, _LOSSES, _RECENT = 2, 2, 12
_SHARES = 6  # no one part may take more than one of these


def context(state: LoopState, size: int = CHARACTERS) -> str:
    """The parts that fit, the most useful first."""
    shown = ""
    for heading, text in _parts(state, size // _SHARES):
        part = f"\n{heading}\n{text}\n"
        shown += part if text and len(shown + part) <= size else ""
    return redact(shown)


def _parts(state: LoopState, size: int) -> Iterator[tuple[str, str]]:
    folder, parent = state.evaluator.folder, state.parent
    if state.is_population:
        yield "What verify printed for the files as they stand:", _output(state, parent)[-size:]
        for row in (state.rows[number] for number in (state.choice.others if state.choice else ())):
            commits = (version_of(state, each).commit for each in (parent, row))
            patch = branch.diff(state.start.snapshot.top, *commits).decode(errors="replace")
            yield f"Another good program, {_named(row)}, as a diff from the files as they stand:", _cut(patch, size)
    losses = [row for row in state.rows[-_RECENT:] if row.has_patch and row.readings and not row.is_kept]
    for row in [*reversed(state.keeps[1:][-_GAINS:]), *reversed(losses[-_LOSSES:])]:
        yield f"The patch of {_named(row)}, a {row.status}:", _cut(text_of(folder / patch_of(row)), size)


def _named(row: Trial) -> str:
    value = "" if row.metric is None else f" at {figure_text(row.metric)}"
    return f"attempt {row.iteration}{value} ({shorten(row.description, 80)})"


def _output(state: LoopState, row: Trial) -> str:
    folder = state.evaluator.folder
    logs = (
        (folder / stem_of(row.iteration)).glob("*verify-*.log") if row.iteration else folder.glob("checks/*-verify.log")
    )
    newest = max(logs, key=lambda path: path.stat().st_mtime_ns, default=None)
    return text_of(newest).removeprefix(f"$ {state.start.verify}\n").strip() if newest else ""


def _cut(patch: str, size: int) -> str:
    lines = (line for line in redact_diff(patch).split("\n") if not line.startswith(("index ", "diff --git", "--- ")))
    text = "\n".join(lines).rstrip()
    return text if len(text) <= size else f"{text[:size]}\n(The rest is left out.)"
