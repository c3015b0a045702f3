"""Phase 10: the files of a probe."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import yaml

from autoresearch_nb._util.markup import to_markdown
from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.context import CONFIG
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.probe import follow_ups, ledgers, revising
from autoresearch_nb.workflows.probe.records import Atom, AtomType, Part
from autoresearch_nb.workflows.probe.rules.config import draft_config
from autoresearch_nb.workflows.probe.rules.outline import outline, part_of
from autoresearch_nb.workflows.probe.state import ProbeState
from autoresearch_nb.workflows.probe.team import finding_of

QUESTIONS = "questions-asked.tsv"
_SENTENCES_IN_A_PARAGRAPH = 6
_UNANSWERED_AT_THE_TOP = 3


def _unsettled(state: ProbeState) -> list[str]:
    conflicts = [follow_ups.conflict_question(state, conflict).original for conflict in state.open_conflicts]
    vague = [follow_ups.clarification(state, atom).original for atom in state.active if not atom.type.is_settled]
    rechecks = [revising.still_holds(state, state.atoms[name]).original for name in state.team.rechecks]
    return list(dict.fromkeys(conflicts + rechecks + vague))


def open_questions(state: ProbeState) -> list[str]:
    """What nobody has settled: conflicts, vague statements, then questions without an answer, weightiest first."""
    waiting = [each for each in state.unanswered() if not (each.conflict or each.clarifies)]
    skipped = [asked.original for asked in sorted(waiting, key=lambda asked: -asked.relevance)]
    needed = revising.decisions(state) if state.team.assigned else []
    handed = {asked.original: f" (Waiting for {to}.)" for asked in needed if (to := state.team.assignee(asked))}
    texts = dict.fromkeys([*_unsettled(state), *handed, *skipped])
    return list(dict.fromkeys(_impersonal(text) + handed.get(text, "") for text in texts))


def _decisions(state: ProbeState) -> tuple[list[str], int]:
    """A line for each that holds the work up or that somebody is asked, and for a few more; and how many are left."""
    lines, spare, needed = [], _UNANSWERED_AT_THE_TOP, revising.decisions(state)
    for asked in needed:
        to = state.team.assignee(asked)
        if to or asked.id in state.atoms or asked.conflict or (spare := spare - 1) >= 0:
            text = revising.retold(state, asked, asked.original) if state.has_several_authors else asked.original
            text = to_markdown(shorten(_impersonal(text), 600))
            lines.append(f"**{asked.id}{f', for {to_markdown(to)}' if to else ''}.** {text}")
    return lines, len(needed) - len(lines)


def _impersonal(question: str) -> str:
    """The reader of a spec is seldom the one who was asked."""
    question = re.sub(r'and in round \d+ you said (?=")', "and also ", question)
    return re.sub(r'(?:In round \d+ y|Y)ou said (?=")', "It was said that ", question)


def _paragraphs(sentences: Iterable[str], size: int = _SENTENCES_IN_A_PARAGRAPH) -> str:
    marked = [to_markdown(sentence) for sentence in sentences]
    return "\n\n".join(" ".join(marked[start : start + size]) for start in range(0, len(marked), size))


def _in_spec(state: ProbeState, atom: Atom) -> str:
    if atom.judgement and atom.id in state.disputed:
        return f"{atom.text.removesuffix('.')} (disputed: see Open Questions)."
    doubt = {"med": " (inferred, not confirmed)", "low": " (a guess, to be confirmed)"}.get(atom.confidence or "", "")
    return f"{atom.text.removesuffix('.')}{doubt}." if doubt else atom.text


def _with_questions(state: ProbeState, atoms: Iterable[Atom]) -> Iterator[str]:
    """The sentences of one answer make a paragraph, under their question."""
    is_signed = state.has_several_authors
    for (*context, by), group in groupby(atoms, lambda atom: (atom.answers, atom.under, atom.by * is_signed)):
        lead = to_markdown(" ".join(filter(None, context)))
        body = _paragraphs(_in_spec(state, atom) for atom in group) + f" ({to_markdown(by)})" * bool(by)
        yield f"*{lead}*\n\n> " + body.replace("\n", "\n> ") if lead else body


def whereabouts(name: str, at: Evidence | None) -> str:
    if at and str(at) == name:
        return f"`{name}` exists."
    return f"`{name}` is at {at}." if at else f"`{name}` is in none of the files that were searched."


_PAGES = Templates("probe", paragraphs=_paragraphs, outcome=ledgers.outcome)


def page(name: str, state: ProbeState, info: RunInfo) -> str:
    parts = outline(state) if name == "probe-spec.md" else {}
    paragraphs = state.worded.paragraphs if state.worded else []
    said = {name for _, ids in paragraphs for name in ids}

    def statements(part: Part) -> str:
        worded = [(text, ids) for text, ids in paragraphs if part_of(state.atoms[ids[0]]) is part]
        plain = _with_questions(state, (atom for atom in parts[part] if atom.id not in said))
        return "\n\n".join([*(to_markdown(text) for text, _ in worded), *plain])

    return _PAGES.page(
        name,
        state=state,
        info=info,
        statements=statements,
        whereabouts=[whereabouts(name, at) for name, at in state.names.items()],
        parts=Part,
        types=AtomType,
        tally=state.tally(),
        config=draft_config(state),
        code_work=state.code_work,
        corrected=[
            conflict.fact
            for conflict in state.hidden_assumptions
            if conflict.resolution == "keep the code" and state.atoms[conflict.atom].judgement
        ],
        confirmed=[atom for atom in state.active if atom.judgement and atom.restates],
        stated={key for atom in state.settled if atom.judgement for key in atom.judgement.config},
        open_questions=open_questions(state),
        unsettled=len(_unsettled(state)) + len(state.team.assigned),
        decisions=_decisions(state),
        found_false=[(state.atoms[name], it.by, finding_of(it)) for name, it in state.team.corrections.items()],
        rounds=[entry for entry in state.completed if (entry.number or entry.atoms) and not entry.is_exhausted],
        asked_rounds=sum(bool(entry.drafted.asked) and not entry.is_silent for entry in state.completed),
        personas=list(ledgers.contributions(state).index),
    )


def files(state: ProbeState, info: RunInfo) -> dict[str, str]:
    config = yaml.safe_dump(draft_config(state), sort_keys=False, allow_unicode=True, width=120)
    return {
        "probe-spec.md": page("probe-spec.md", state, info),
        "constraints.tsv": write_tsv(ledgers.constraints(state)),
        QUESTIONS: write_tsv(ledgers.questions_asked(state)),
        "decisions.tsv": write_tsv(ledgers.decisions(state)),
        "contradictions.md": page("contradictions.md", state, info),
        "hidden-assumptions.md": page("hidden-assumptions.md", state, info),
        CONFIG: f"# A draft: null means not known, and no command here has been run.\n{config}",
        "summary.md": page("summary.md", state, info),
    } | ({"history.tsv": write_tsv(ledgers.history(state))} if state.team.history else {})
