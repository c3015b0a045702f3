"""A batch's progress: a bar in a notebook or at a terminal, and a line for each row in a log."""

import os
import shlex
import time
from collections import Counter
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.text import Text

from autoresearch_nb._util.ipython import is_interactive_kernel, shell
from autoresearch_nb._util.markup import printable, to_html
from autoresearch_nb._util.text import counted
from autoresearch_nb.batches.batch import Batch, RowState
from autoresearch_nb.compute.job import INTERRUPTED, NEEDS_ANSWERS, PENDING
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.html.batch_pages import describe

_MOST_FAILURES = 5
_MOST_LINKS = 100


def summary(batch: Batch) -> list[str]:
    counts, reused = batch.counts(), sum(entry.reused for entry in batch.entries)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    earlier = f" ({'all' if reused == len(batch.entries) else reused} from an earlier call)" if reused else ""
    lines = [f"{counted(len(batch.entries), 'row')}{earlier}: {statuses}."]
    if waiting := next((entry for entry in batch.entries if entry.outcome.status == NEEDS_ANSWERS), None):
        command = f"autoresearch-nb resume {shlex.quote(str(batch.output_dir(waiting)))}"
        lines.append(f"Fill in answers.yml in each waiting row's output_dir, or answer at the prompt: {command}")
    if not all(entry.outcome.finished for entry in batch.entries):
        lines.append("Running the batch again does only the rows that have not finished.")
    return [*lines, f"Results: {batch.store.folder / 'index.html'}"]


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class ProgressDisplay:
    """Counts, and shows nothing."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._headline = printable(f"Running {batch.source.name} in {batch.template.cwd}")
        self._total = len(batch.entries)
        self._done = self._reused = sum(entry.reused for entry in batch.entries)
        self._statuses: Counter[str] = Counter()
        self._began = self._last_ended = time.monotonic()

    def ended(self, entry: RowState) -> None:
        if entry.outcome.status not in (PENDING, INTERRUPTED):
            self._done += 1
            self._statuses[entry.outcome.status] += 1
            self._last_ended = time.monotonic()

    def tick(self, note: str) -> None:
        pass

    def close(self) -> None:
        pass

    def _status_line(self, note: str) -> str:
        parts = [f"{self._reused} reused"] if self._reused else []
        parts += [f"{count} {status}" for status, count in self._statuses.most_common()]
        now, ran = time.monotonic(), self._done - self._reused
        parts.append(f"{_duration(now - self._began)} so far")
        if ran >= 2 and not note:
            left = (self._last_ended - self._began) / ran * (self._total - self._done) - (now - self._last_ended)
            parts += [f"about {_duration(left)} left"] if left >= 1 else []
        return f"{', '.join(parts)}. {note}".strip()


class _Terminal(ProgressDisplay):
    """On stderr, so that stdout holds only the result."""

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._note = ""
        columns = BarColumn(24), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=self._console, transient=True, auto_refresh=False)
        self._task = self._bar.add_task("", total=self._total, completed=self._done)
        if self._done < self._total:
            self._print(self._headline)
            if self._console.is_terminal:
                self._bar.start()

    def _print(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style))

    def ended(self, entry: RowState) -> None:
        super().ended(entry)
        outcome = entry.outcome
        if outcome.error or (not self._console.is_terminal and outcome.status != PENDING):
            line = f"[{self._done}/{self._total}] {outcome.status} {describe(entry)}"
            self._print(f"{line}: {outcome.error}" if outcome.error else line, "red" if outcome.error else "")

    def tick(self, note: str) -> None:
        if self._console.is_terminal:
            self._bar.update(self._task, completed=self._done, description=self._status_line(note), refresh=True)
        elif note and note != self._note:
            self._print(note)
        self._note = note

    def close(self) -> None:
        if self._console.is_terminal:
            self._bar.stop()


class _Notebook(ProgressDisplay):
    """Plain HTML and no widget, so that a saved notebook keeps the last state."""

    def __init__(self, batch: Batch) -> None:
        from IPython.display import display

        super().__init__(batch)
        self._failures: list[str] = []
        self._shown = time.monotonic()
        self._handle: Any = display(self._content([self._status_line(""), self._headline]), raw=True, display_id=True)

    def ended(self, entry: RowState) -> None:
        super().ended(entry)
        if entry.outcome.error:
            self._failures.append(f"{entry.outcome.status} {describe(entry)}: {entry.outcome.error}")

    def tick(self, note: str) -> None:
        if time.monotonic() - self._shown > 0.5:
            self._shown = time.monotonic()
            self._handle.update(self._content([self._status_line(note), self._headline]), raw=True)

    def close(self) -> None:
        self._handle.update(self._content(summary(self._batch), _page_links(self._batch)), raw=True)

    def _content(self, lines: list[str], links: str = "") -> dict[str, str]:
        first, *rest = lines
        failures = self._failures[:_MOST_FAILURES]
        if more := len(self._failures) - len(failures):
            failures.append(f"And {more} more: see the column `error`.")
        bar = (
            f'<p><progress value="{self._done}" max="{self._total}" aria-label="Rows done" style="width:14em">'
            f"</progress> <b>{self._done}/{self._total}</b> &ensp;{escape(first)}</p>"
        )
        below = [static.paragraph(line, "ar-problem") for line in failures]
        below += [static.paragraph(line, "ar-dim") for line in rest]
        return {"text/html": static.styled(bar, *below, links), "text/plain": "\n".join([first, *failures, *rest])}


def _page_links(batch: Batch) -> str:
    """JupyterLab opens a page that a notebook links to, but does not follow the links in the index."""
    shown = [entry for entry in batch.entries if entry.record.page][:_MOST_LINKS]
    try:
        # From the notebook's folder, which is where its kernel starts.
        targets = [quote(Path(os.path.relpath(batch.store.page(entry.name))).as_posix()) for entry in shown]
    except ValueError:  # another drive
        return ""
    links = "".join(
        f'<p><a href="{target}">{to_html(describe(entry))}</a> <span class="ar-dim">{entry.outcome.status}</span></p>'
        for target, entry in zip(targets, shown, strict=True)
    )
    title = "Each row's page" if len(shown) == len(batch.entries) else f"Pages of {counted(len(shown), 'row')}"
    return static.details(title, links) if links and is_interactive_kernel() else ""


def progress_for(batch: Batch, *, shown: bool) -> ProgressDisplay:
    if not shown:
        return ProgressDisplay(batch)
    return _Notebook(batch) if getattr(shell(), "kernel", None) else _Terminal(batch)
