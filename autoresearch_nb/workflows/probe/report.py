"""What a probe shows: its figures, and a section for each tab."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Block, Doubt, Note, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.probe import documents, forms, ledgers
from autoresearch_nb.workflows.probe.state import CONFIRM, DISMISS, WINDOW, ProbeState
from autoresearch_nb.workflows.probe.team import UNCLEAR

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def report(state: ProbeState, info: RunInfo) -> Report:
    tables = {
        "constraints": ledgers.constraints(state),
        "questions-asked": ledgers.questions_asked(state),
        "contradictions": ledgers.contradictions(state),
        "hidden-assumptions": ledgers.hidden_assumptions(state),
        "prior-art": ledgers.prior_art(state),
        "rounds": ledgers.rounds(state),
    }
    team = {"decisions": ledgers.decisions(state), "history": ledgers.history(state)}
    if not state.is_configured:
        return Report(state.options.topic or "New probe", ledgers=tables, tables=team)
    tally = state.tally()
    figures = {
        "score": tally.score,
        "rounds": sum(entry.drafted.kind == "round" and not entry.is_exhausted for entry in state.completed),
        "constraints": tally.constraints,
        "hidden_assumptions": tally.hidden_assumptions,
        "contradictions": sum(each.is_sure and each.resolution != "dismissed" for each in state.contradictions),
        "open_questions": len(documents.open_questions(state)),
    }
    notes = [f"The statements so far were judged by {state.level}."] if state.level else []
    if state.shared_context:
        notes.append("The personas shared one context, so their questions were not drafted independently.")
    if handed := [f"{name} for {to}" for name, _, to in team["decisions"].to_numpy() if to]:
        notes.append(f"Waiting for others: {', '.join(handed)}.")
    notes += _not_taken(state, set(team["decisions"]["id"]))
    if state.set_aside:
        notes.append(f"{counted(len(state.set_aside), 'thing')} that the model gave failed a check: see summary.md.")
    return Report(state.settings.topic.text, figures, notes, _sections(state, info, tables | team), tables, tables=team)


def _not_taken(state: ProbeState, needed: set[str]) -> Iterator[str]:
    """A change has no review, so this is where its author learns that their words came to nothing."""
    for line in {line.id: line for line in state.team.history}.values():
        if line.action == UNCLEAR and line.id in needed:
            yield f'{line.id} is open, since "{shorten(line.now, 80)}" does not settle it.'
    for change in state.team.changes[-1:]:
        for atom in change.extracted.asides if not change.extracted.assigned else ():
            yield f'"{shorten(atom.said, 80)}" was taken for no statement. Revise {atom.id} to make it one.'


def _sections(state: ProbeState, info: RunInfo, tables: dict[str, Ledger]) -> list[Section]:
    constraints = tables["constraints"][
        ["id", "atom", "question", "type", "persona", "source", *["by"] * state.has_several_authors]
    ]
    pairs = tables["contradictions"].query("tier == 'conflict'")
    details = ["", *["_by"] * state.has_several_authors, "_question"]
    sides = [side + detail for side in ("first", "second") for detail in details]
    conflicts: list[Block] = [
        Note("Hidden assumptions: statements that the code contradicts."),
        Table(tables["hidden-assumptions"], "None found."),
        Note("Contradictions: statements that contradict each other."),
        Table(pairs[[*sides, "reason", "resolution"]], "None found."),
    ]
    for pair in state.worth_a_look:
        first, second = (state.signed(a.by, a.in_context) for a in (state.atoms[pair.other], state.atoms[pair.atom]))
        text = f"Worth a look: {pair.reason}."
        conflicts.append(Doubt(pair.id, [text, first, second], [DISMISS] if state.ending else [DISMISS, CONFIRM]))
    shown = len(pairs) + len(state.hidden_assumptions) + len(state.worth_a_look)
    prior_art: list[Block] = [*map(Note, forms.findings(state)), Table(tables["prior-art"], filters=("kind",))]
    prior_art += (Note(documents.whereabouts(name, at)) for name, at in state.names.items())
    prior_art.append(Note(f"Files read: {', '.join(state.grounding.files) or 'none'}."))
    draw = partial(_figure, tables["rounds"], ledgers.contributions(state), state.settings.threshold)
    score = ledger("term count weight:int points:float", state.tally().parts)
    return [
        Section("Constraints", [Table(constraints, "None yet.", ("type", "persona"))], len(constraints)),
        Section("Conflicts", conflicts, shown, expanded=bool(state.open_conflicts)),
        Section("Prior art", prior_art, len(tables["prior-art"])),
        Section("Saturation", [Note(_window(state)), Table(tables["rounds"], "No round is complete yet.")]),
        Section("Plots", [Plot(draw, "Net-new atoms and score by round, and atoms by persona"), Table(score)]),
        Section("Questions", [Table(tables["questions-asked"], filters=("persona",))], len(tables["questions-asked"])),
        *[Section("History", [Table(tables["history"])], len(tables["history"]))] * bool(state.team.history),
        Section("Spec", [Prose(documents.page("probe-spec.md", state, info))], expanded=info.status.finished),
    ]


def _window(state: ProbeState) -> str:
    threshold = state.settings.threshold
    below = sum(count < threshold for count in state.window)
    return (
        f"New statements in the last rounds: {state.window}. {below} of {WINDOW} had fewer than {threshold}. "
        f"The probe is saturated after {WINDOW} in a row. A round with no usable answer does not count."
    )


def _figure(rounds: Ledger, contributions: Ledger, threshold: int) -> Figure:
    from autoresearch_nb.trajectories.plots import charts
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(10, 3.1)
    by_round, score, personas = figure.subplots(1, 3, width_ratios=[1, 1, 1.15])
    charts.counts(rounds, x="round", y="net_new", threshold=threshold, ax=by_round).set_title("Net-new atoms")
    charts.trajectory(rounds, x="round", y="score", ax=score).set_title("Score")
    charts.stacked(contributions, ax=personas).set_title("Atoms by persona")
    return figure
