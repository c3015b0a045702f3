"""More than one number: one against another with the Pareto front, and how much each parameter matters."""

from __future__ import annotations

import itertools
import re
from functools import partial
from typing import TYPE_CHECKING

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Block, Note, Pages, Plot, Section
from autoresearch_nb.experiment import requirements
from autoresearch_nb.experiment.metric import named, usual_direction
from autoresearch_nb.workflows.loop import ledgers, optuna_proposer
from autoresearch_nb.workflows.loop.state import LoopState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST = 5  # measured attempts, from which to tell the parameters' importance
_PAIRED = 12


def _axis(state: LoopState, table: Ledger, given: str) -> tuple[str, str, int]:
    """The column, its label, and 1 if higher is better or else -1. A name may end with `(higher)` or `(lower)`."""
    options = state.options
    name, way = match.groups() if (match := re.fullmatch(r"(.*?) *\((higher|lower)\)", given)) else (given, None)
    choices = {name: name for name in table.select_dtypes("number").columns} | {options.metric or "": "metric"}
    if (found := named(choices, name)) is None:
        raise InputError(f"There is no number {name!r} in this run. {suggest(name, choices)}")
    if choices[found] == "metric":
        return "metric", options.metric or "", 1 if (way or options.direction) == "higher" else -1
    tests = (limit.test[0] for limit in requirements.parse(options.require) if named([found], limit.name))
    way = way or {"<": "lower", ">": "higher"}.get(next(tests, "")) or usual_direction(found)
    return found, found, 1 if way == "higher" else -1


def _points(state: LoopState, x: str, y: str) -> Ledger:
    """The attempts that have both numbers. Those that a guard or a limit rules out are never on the front."""
    table = ledgers.results(state)
    (across, _, x_sign), (up, _, y_sign) = _axis(state, table, x), _axis(state, table, y)
    allowed = [
        row.guard != "fail" and not requirements.broken(state.options.require, row.metrics) for row in state.rows
    ]
    points = table.assign(_x=table[across], _y=table[up], _allowed=allowed).dropna(subset=["_x", "_y"])
    ordered = points[points._allowed].sort_values(["_x", "_y"], ascending=[x_sign < 0, y_sign < 0])
    heights = y_sign * ordered._y
    front = ordered[~(heights <= heights.cummax().shift())]
    places = set(zip(front._x, front._y, strict=True))  # attempts that tie are all on it
    on_front = [ok and (a, b) in places for a, b, ok in zip(points._x, points._y, points._allowed, strict=True)]
    return points.assign(_front=on_front).astype({"_front": bool})


def pareto(state: LoopState, x: str, y: str | None) -> Ledger:
    points = _points(state, x, y or "metric")
    return points[points._front].sort_values("_x", kind="stable").drop(columns=["_x", "_y", "_allowed", "_front"])


def plot(state: LoopState, x: str, y: str | None) -> Figure:
    from autoresearch_nb.trajectories.plots.figure import new_figure

    table, points = ledgers.results(state), _points(state, x, y or "metric")
    (across, x_label, x_sign), (_, y_label, y_sign) = _axis(state, table, x), _axis(state, table, y or "metric")
    figure = new_figure(7.5, 4.4)
    ax, parameters = figure.subplots(), ledgers.parameter_columns(state)
    is_tradeoff = across not in parameters  # no value of a parameter is better in itself
    front = points[points._front & is_tradeoff].sort_values("_x")
    best = points[points.iteration == state.best.iteration]
    for label, some, style in (
        ("attempt", points[points._allowed], {"color": "#999999", "s": 22}),
        ("past a limit, or failed the guard", points[~points._allowed], {"color": "#d9534f", "marker": "x", "s": 26}),
        ("Pareto front", front, {"color": "#27ae60", "s": 40}),
        ("the result", best, {"facecolors": "none", "edgecolors": "#2f7ed8", "s": 170, "linewidths": 1.6}),
    ):
        if len(some):
            ax.scatter(some._x, some._y, label=label, **style)  # type: ignore[arg-type]
    ax.step(front._x, front._y, where="post" if x_sign < 0 else "pre", color="#27ae60", linewidth=1)
    for number, *place in front.drop_duplicates("_x")[["iteration", "_x", "_y"]].head(25).itertuples(index=False):
        ax.annotate(str(number), (place[0], place[1]), xytext=(7, 7), textcoords="offset points", fontsize=8)
    for limit in requirements.parse(state.options.require):
        for label, line in ((x_label, ax.axvline), (y_label, ax.axhline)):
            if named([label], limit.name):
                line(limit.bound, color="#d9534f", linestyle=":", linewidth=1)
    if not is_tradeoff and parameters[across].is_log:
        ax.set_xscale("log")
    better = {1: "higher is better", -1: "lower is better"}
    ax.set_xlabel(f"{x_label} ({better[x_sign]})" if is_tradeoff else x_label, parse_math=False)
    ax.set_ylabel(f"{y_label} ({better[y_sign]})", parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    if len(points):
        figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=9)
    return figure


def importance(state: LoopState) -> Ledger:
    """Each parameter's share, the largest first. Empty until enough attempts have been measured."""
    columns, rows = ledgers.parameter_columns(state), [row for row in state.rows if row.metric is not None]
    is_known = columns and len(rows) >= _FEWEST and len({row.metric for row in rows}) > 1
    shares = optuna_proposer.importances(list(columns.values()), rows, state.options.sign) if is_known else {}
    named_shares = [(name, round(shares[each.key], 3)) for name, each in columns.items() if each.key in shares]
    return ledger("parameter importance:float", sorted(named_shares, key=lambda pair: -pair[1]))


def importance_plot(state: LoopState) -> Figure:
    from autoresearch_nb.trajectories.plots.figure import new_figure

    shares = importance(state)[::-1]
    if shares.empty:
        raise InputError(f"Importance needs a search of constants, with {_FEWEST} measured attempts that differ.")
    figure = new_figure(7.5, 1 + 0.35 * len(shares))
    ax = figure.subplots()
    ax.bar_label(ax.barh(list(shares.parameter), shares.importance, color="#2f7ed8"), fmt="%.2f", padding=3)
    ax.set_xlabel(f"Importance for {state.options.metric}", parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return figure


def sections(state: LoopState, *, is_final: bool) -> list[Section]:
    """Nothing is worked out before it is shown."""
    metric, parameters = state.options.metric or "", ledgers.parameter_columns(state)
    others = [column for column in ledgers.metric_columns(state) if not named([column], metric)]
    if not (others or parameters):
        return []
    pairs = [(other, metric) for other in others]
    pairs += itertools.combinations(others[:_PAIRED], 2)
    pairs += [(name, metric) for name, each in parameters.items() if ledgers.is_numeric(each)]
    plots = {f"{y} against {x}": partial(plot, state, x, y) for x, y in pairs}
    if parameters:
        first = dict(list(plots.items())[: len(others)])
        plots = first | {"Importance of the parameters": partial(importance_plot, state)} | plots
    labels = list(plots)[::-1]  # a panel starts at the last page

    def page(at: int) -> list[Block]:
        if labels[at].startswith("Importance of") and importance(state).empty:
            return [Note(f"It is shown once {_FEWEST} attempts with different results have been measured.")]
        return [Plot(plots[labels[at]], labels[at])]

    featured = sorted({len(labels) - 1, len(labels) - 1 - len(others) * bool(parameters)}, reverse=True)
    return [Section("Trade-offs", [Pages(labels, page, featured * is_final)])]
