"""Probes compared by what they say. Their scores measure how much was asked, and rank nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util.markup import printable
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Section, Table
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.html.log_pages import Comparison, Results
from autoresearch_nb.frontends.launch import open_run
from autoresearch_nb.models.standalone import ask_once
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.workflows.probe.living import comparing, judging
from autoresearch_nb.workflows.probe.living.claims import claims_of
from autoresearch_nb.workflows.probe.state import ProbeState

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ProbeComparison(Comparison):
    """`changes` says what each later probe adds to the first, drops, changes or has in conflict with it."""

    def __init__(self, logs: Mapping[str, Results], model: str | None, replies: Mapping[str, Any]) -> None:
        super().__init__(logs)
        drivers = {name: open_run(log.path).driver for name, log in logs.items() if log.path}
        states = {name: s for name, each in drivers.items() if isinstance(s := each.history.state, ProbeState)}
        self._substance = {name: comparing.substance(state) for name, state in states.items()}
        said = {name: claims_of(state, drivers[name].info()).statements for name, state in states.items()}
        (self._first, first), *later = said.items()
        pairs = {name: comparing.repeats(first, second) for name, second in later}
        wanting = {name: second for name, second in later if first and second}
        self._problem = ""
        if model:
            requests = {name: judging.compare_request(first, second) for name, second in wanting.items()}
            distinct = {each.key: each for each in requests.values()}
            answers = dict(zip(distinct, ask_once(model, "Compare", [*distinct.values()], replies), strict=True))
            pairs |= {name: pairs[name] + answers[each.key].pairs for name, each in requests.items()}
        elif wanting:
            models, self._problem = load_models(lambda progress: None)
            pairs |= {name: comparing.by_rule(first, second, models) for name, second in wanting.items()}
        self._differences = {name: comparing.differences(first, second, pairs[name]) for name, second in later}

    @property
    def changes(self) -> Ledger:
        rows = (
            (name, each.kind, *(side.in_context if side else "" for side in (each.first, each.second)), each.reason)
            for name, found in self._differences.items()
            for each in found
        )
        return ledger("run change first second reason", rows)

    @property
    def notes(self) -> list[str]:
        rank = "The rank goes by specific statements, which have a figure or evidence in the code, and then by all."
        return [*super().notes, rank, *[f"Compared by rules alone: {self._problem}."] * bool(self._problem)]

    def table(self) -> Ledger:
        merits = {name: (counts["specific"], counts["statements"]) for name, counts in self._substance.items()}
        rows = [
            (name, 1 + sum(other > merits[name] for other in merits.values()), *counts.values())
            for name, counts in self._substance.items()
        ]
        return ledger(" ".join(["run", *(f"{name}:int" for name in ["rank", *self._substance[self._first]])]), rows)

    def summary(self) -> Ledger:
        """A row for each probe. `rank` goes by content; `best` is the probe's score, as for any log."""
        return super().summary().join(self.table().drop(columns="run"))

    def plot(self, relative: bool | None = None) -> Figure:
        """Each probe's statements. With `relative`, either way, its score by round."""
        from autoresearch_nb.trajectories.plots import charts
        from autoresearch_nb.trajectories.plots.figure import new_figure

        if relative is not None:
            return super().plot(relative)
        table = self.table().set_index("run")
        figure = new_figure(10, 1.6 + 0.4 * len(table))
        counts = table[["specific"]].assign(other=table["statements"] - table["specific"])
        charts.stacked(counts, ax=figure.subplots()).set_title("Statements")
        return figure

    def html(self, *, with_plot: bool = True) -> str:
        parts = [static.title(f"{len(self.results)} probes compared"), static.block(Table(self.table()))]
        parts += (static.paragraph(note, "ar-dim") for note in self.notes)
        changes = self.changes
        for name in self._differences:
            parts.append(static.paragraph(f"From `{self._first}` (first) to `{name}` (second):"))
            for kind in comparing.KINDS:
                rows = changes[(changes["run"] == name) & (changes["change"] == kind)]
                table = Table(rows[[each for each in ("first", "second", "reason") if any(rows[each])]], "None.")
                is_open = kind != "same" and len(rows) > 0
                parts.append(static.section(Section(kind.capitalize(), [table], len(rows), is_open)))
        return static.styled(*parts)

    def __repr__(self) -> str:
        lines = [super().__repr__()]
        for name, found in self._differences.items():
            kinds = [each.kind for each in found]
            counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in comparing.KINDS)
            lines += ["", f"From {self._first} (-) to {name} (+): {counts}"]
            for each in (each for each in found if each.kind != "same"):
                sides = [f"{sign} {side.in_context}" for sign, side in (("-", each.first), ("+", each.second)) if side]
                label = f"{each.kind}: {each.reason}".removesuffix(": ")
                lines += [f"{label} {sides[0]}"] if len(sides) == 1 else [label, *(f"    {side}" for side in sides)]
        return printable("\n".join(lines))
