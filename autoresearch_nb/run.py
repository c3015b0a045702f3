"""A run, as a user holds it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.ipython import after_this_cell, is_interactive_kernel
from autoresearch_nb._util.markup import printable
from autoresearch_nb.chain import route
from autoresearch_nb.engine import replay
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.forms import FINISH, REOPEN, Question, person
from autoresearch_nb.engine.requests import Request
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends import applying, team
from autoresearch_nb.frontends.launch import in_background, read_answers
from autoresearch_nb.frontends.selection import Selection
from autoresearch_nb.frontends.summary import as_html, as_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from autoresearch_nb.frontends.html.results import CheckResult, Tickets


class Run:
    """One run of a workflow. In Jupyter it shows as a live panel, and elsewhere as static HTML or text.

    Methods that move the run on return it, once it has ended or needs answers.
    """

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._is_shown = False

    @property
    def _controller(self) -> Controller:
        return self._selection.controller

    @property
    def _driver(self) -> Driver:
        return self._controller.driver

    @property
    def workflow(self) -> str:
        """The name of its workflow, such as "probe"."""
        return self._driver.workflow.name

    @property
    def status(self) -> Status:
        """Whether the run is working, needs answers or has ended, and how."""
        return self._current().status

    @property
    def reason(self) -> str:
        """Why the run has its status, in a sentence."""
        return self._current().driver.info().reason

    @property
    def path(self) -> Path | None:
        """The run's folder. It has none before its topic is known, or if it was cancelled before any answer."""
        return self._driver.folder

    @property
    def questions(self) -> list[Question]:
        """What the run waits for."""
        form = self._current().form
        return list(form.questions) if form else []

    @property
    def requests(self) -> list[Request]:
        """With `model="caller"`: what the run, or the stage that its chain has reached, wants of you as its model."""
        self._current()
        return self._stages()[-1].requests

    @property
    def next(self) -> Run | None:
        """The next stage of the chain, or the loop that a plan has launched."""
        following = self._current().next
        return Run(Selection(following)) if following and following.has_begun else None

    @property
    def stale(self) -> list[str]:
        """The changes in earlier stages that this run, or a stage after it, has yet to take in."""
        self._current()
        return team.staleness(self._stages()[0])  # which reads what other processes have done to each stage

    @property
    def figures(self) -> dict[str, int | float]:
        """The headline numbers, such as `score`."""
        return self._current().driver.report().figures

    @property
    def ledgers(self) -> dict[str, pd.DataFrame]:
        """The run's tables, named after their files."""
        return self._current().driver.report().ledgers

    @property
    def decisions(self) -> pd.DataFrame:
        """What a probe still needs decided, with the ids that `revise` and `assign` take."""
        return team.probe_of(self._current()).driver.report().tables["decisions"]

    @property
    def history(self) -> pd.DataFrame:
        """Who has changed or handed on what in a probe."""
        return team.probe_of(self._current()).driver.report().tables["history"]

    def plot(self, x: str | None = None, y: str | None = None) -> Figure:
        """The run's charts. For a loop, also `y` (by default the metric) against `x`, or `plot("importance")`."""
        if x is None and y is None:
            return self._current().driver.report().plot()
        from autoresearch_nb.workflows.loop import tradeoffs

        if x == "importance" and y is None:
            return tradeoffs.importance_plot(self._loop())
        return tradeoffs.plot(self._loop(), x or "iteration", y)

    def pareto(self, x: str, y: str | None = None) -> pd.DataFrame:
        """A loop's attempts that no other beats on both numbers. Write "name (higher)" to say which way is better."""
        from autoresearch_nb.workflows.loop import tradeoffs

        return tradeoffs.pareto(self._loop(), x, y)

    def importance(self) -> pd.DataFrame:
        """How much each constant that a loop has searched matters to its metric, as shares of 1."""
        from autoresearch_nb.workflows.loop import tradeoffs

        return tradeoffs.importance(self._loop())

    def _loop(self) -> Any:
        """The state of this loop, or of the last one in the chain."""
        self._current()
        loops = [stage.driver.history.state for stage in self._stages() if stage.driver.workflow.name == "loop"]
        if not loops:
            raise InputError(f"Only a loop has numbers to compare, and this is a {self.workflow}.")
        return loops[-1]

    def answer(self, answers: Mapping[str, Any], *, review: bool = False, by: str | None = None) -> Run:
        """Submit the open questions, by id. Those that are left out count as skipped; "n/a" closes one.

        With `review`, the run then waits at the table of statements that it took from the answers. "/ask NAME" hands a
        question to somebody else. `by` is who answers: by default, the name in git's config.
        """
        with self._signed(by):
            self._controller.answer(answers, None, attended=review, background=False)
        return self

    def revise(self, id: str, text: str | None, *, by: str | None = None) -> Run:  # noqa: A002
        """Change an answer (r1q2) or a statement (a3) of a probe, or settle a conflict (c1). "" withdraws it."""
        team.revise(self._controller, id, text, by)
        return self

    def assign(self, id: str, to: str, *, by: str | None = None) -> Run:  # noqa: A002
        """Hand a probe's question to a person or a team, and stop asking it."""
        team.assign(self._controller, id, to, by)
        return self

    def export_questions(self, to: str | None = None, out: str | Path | None = None) -> Path:
        """Write the questions that wait for `to`, or all that are open, as a .html form or a .md file."""
        return team.export_questions(self._controller, to, out)

    def import_answers(self, path: str | Path, *, by: str | None = None) -> Run:
        """Take in a file that has come back. Questions that it leaves out stay open."""
        team.import_answers(self._controller, path, by)
        return self

    def update(self) -> Run:
        """Bring this run and its chain up to date with a changed probe. Your edits and ticks are kept."""
        team.update(self._current())
        return self

    def reply(self, replies: Mapping[str, Any]) -> Run:
        """Answer requests by id, each with an object that fits its schema. A bad reply is refused, and stays open."""
        self._current().wait()
        self._stages()[-1].reply(replies)
        return self

    def finish(self, answers: Mapping[str, Any] | None = None, *, by: str | None = None) -> Run:
        """End the run here and write it up, after taking any last `answers`."""
        with self._signed(by):
            self._current().act(FINISH, answers)
        return self

    def reopen(self) -> Run:
        """Give a finished run more rounds."""
        self._current().act(REOPEN, background=self._driver.workflow.is_long and is_interactive_kernel())
        return self

    def diff(self) -> str:
        """What `apply` would change in your files now, as a unified diff."""
        return applying.preview(self._current()).diff

    def apply(self) -> Run:
        """Print the diff, and put a loop's best code or a dry run's fixes into your files. Your own edits stay."""
        preview = applying.preview(self._current())
        print(printable(preview.diff), end="")
        print(preview.apply())
        self._stages()[-1].tell_change()
        return self

    def remeasure(self, iteration: int | None = None) -> Run:
        """Measure an attempt of a finished loop again, with more readings. By default, all that are undecided."""
        self._current().loop_to_remeasure().remeasure(iteration, background=is_interactive_kernel())
        return self

    def steer(
        self,
        hint: str | None = None,
        *,
        idea: str | None = None,
        iterations: int | None = None,
        hours: float | None = None,
        budget: int | str | None = None,
    ) -> Run:
        """Give a loop, wherever it runs, a hint for all later prompts, an idea to try next, or more to spend.

        Given more, a loop that has finished goes on.
        """
        stage = self._current().loop_to_steer()
        stage.driver.steer({"hint": hint, "idea": idea, "iterations": iterations, "hours": hours, "budget": budget})
        if (iterations or hours or budget) and stage.driver.history.state.ending:
            stage.wait()  # its process may still be writing its files
            stage.advance(attended=False, background=is_interactive_kernel())
        return self

    def undo(self) -> Run:
        """Take back what `apply` has put into your files, or what converge or learn has changed in your documents."""
        if said := applying.undo(self._current()):
            print(said)
            self._stages()[-1].tell_change()
        return self

    def stop(self) -> Run:
        """Stop the run, or the stage after it, wherever it is running. Every submitted answer is kept."""
        self._stages()[-1].stop()
        return self

    def resume(
        self,
        answers: str | Path | None = None,
        *,
        model: str | None = None,
        budget: int | str | None = None,
        chain: str | Sequence[str] | None = None,
        wait: bool | None = None,
        by: str | None = None,
    ) -> Run:
        """Go on, with the answers in a file, or with those filled into the run's own folder.

        A chain goes on at its first unfinished stage. `model`, `budget` and `chain` replace those of that stage, and
        "none" removes any of them.
        """
        if self._stages()[-1].is_elsewhere:
            return self
        self._controller.wait()
        if chain is not None:
            route.choose(self._stages()[-1].driver, chain)
        entries = read_answers(self._controller, answers)
        entries = [replace(entry, by=person(by or "") or entry.by) for entry in entries]
        team.change_earlier_stages(self._controller, entries)
        stage = self._stages()[-1]
        stage.choose_model(model, budget)
        stage.advance(attended=is_interactive_kernel(), background=in_background(stage, wait), entries=entries)
        return self.wait() if wait else self

    def wait(self, timeout: float | None = None) -> Run:
        """Block until work in the background, or in another process, has ended or needs answers.

        `timeout` is the most seconds to wait.
        """
        self._controller.wait(timeout)
        return self

    def check(
        self,
        *,
        accept: bool = False,
        only: Sequence[str] | str = (),
        model: str | None = None,
        replies: Mapping[str, Any] | None = None,
    ) -> CheckResult:
        """Name each statement of a probe whose evidence has changed, or that the code contradicts. See `ar.check`."""
        from autoresearch_nb.frontends.checking import check

        if (folder := self._current().driver.folder) is None:
            raise InputError("The run has no statement yet, and so nothing to check. Answer its first questions.")
        return check(folder, accept=accept, only=only, model=model, replies=replies)

    def map(self) -> pd.DataFrame:
        """Each statement of a probe with its question, answer, evidence, conflicts and tasks."""
        from autoresearch_nb.frontends.mapping import table_of

        return table_of(self._current().driver)

    def tickets(self, to: str, *, github_repo: str | None = None, yes: bool = False) -> Tickets:
        """Export a blueprint's units: as CSV for "jira" or "linear"; for "github", a preview that `yes` sends."""
        from autoresearch_nb.frontends import ticketing

        prepared = ticketing.prepare(self._current(), to, github_repo)
        return prepared.send() if yes else prepared.tickets

    def reproduce(self) -> replay.Reproduction:
        """Replay the run from its record, and report the first difference and any input that has changed."""
        return replay.reproduce(self._current().driver.history)

    def panel(self) -> Any:
        """The live panel as a widget. Unlike the one that a run shows by itself, it stays live when the run ends."""
        from autoresearch_nb.frontends.notebook.chain_panel import ChainPanel

        self._is_shown = True
        self._current()
        return ChainPanel(self._selection).widget

    @contextlib.contextmanager
    def _signed(self, by: str | None) -> Iterator[None]:
        driver, usual = self._driver, self._driver.by
        driver.by = person(by or "") or usual
        try:
            yield
        finally:
            driver.by = usual

    def _current(self) -> Controller:
        if not self._controller.busy and self.path and self.path.is_dir():
            self._driver.refresh()
        return self._controller

    def _stages(self) -> list[Controller]:
        following = self.next
        return [self._controller, *(following._stages() if following else [])]

    def _outcome(self) -> tuple[Status, str, dict[str, int | float]]:
        """For a row of a batch: how the stage that the chain has reached stands, and the figures of every stage."""
        *earlier, last = (Run(Selection(stage)) for stage in self._stages())
        figures = self.figures
        for stage in [*earlier, last][1:]:
            figures |= {f"{stage.workflow}_{name}": value for name, value in stage.figures.items()}
        if stuck := last._controller.stuck:
            return Status.ERROR, stuck, figures
        return last.status, f"{last.workflow}: {last.reason}" if earlier else last.reason, figures

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self._selection.notice, as_text(self._stages())]))

    def _repr_html_(self) -> str:
        return as_html(self._stages())

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if not is_interactive_kernel():
            display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)
            return
        from autoresearch_nb.frontends.notebook.chain_panel import show

        self._is_shown = True
        self._current()
        show(self._selection)

    def _show_if_forgotten(self) -> None:
        """A cell that only assigns the run would leave it working, or a choice open, with no panel."""

        def show() -> None:
            is_working = any(stage.status is Status.RUNNING for stage in self._stages())
            if not self._is_shown and (is_working or self._selection.choices):
                self._ipython_display_()

        after_this_cell(show)
