"""The forms of a probe: setup, a round, and the review of its atoms."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.forms import FINISH, NOT_APPLICABLE, SKIP, Action, Column, Form, Question, Reply
from autoresearch_nb.offline.words import stem_list, terms
from autoresearch_nb.workflows.probe.options import ROUNDS, ProbeOptions
from autoresearch_nb.workflows.probe.records import NO_STATEMENT, Atom, AtomType
from autoresearch_nb.workflows.probe.state import ProbeState, Round

_ENOUGH = Action(name=FINISH, label="Enough, write it up")
_WRITE_UP = Action(name=FINISH, label="Write it up")
_MODES = ["interactive: I answer the questions", "autonomous: answer from the code and the brief"]
_DEPTHS = [f"{depth}: at most {rounds} rounds" for depth, rounds in ROUNDS.items()]
_PERSONAS = ["3: a quick probe", "6: standard", "8: thorough"]
_THRESHOLDS = ["1: strict", "2: standard", "3: lenient"]


class Suggestions(BaseModel):
    topics: list[str]
    scopes: list[str]


def setup_names(options: ProbeOptions) -> list[str]:
    """The options to ask for: none for a clear topic, and fewer the more was given."""
    given = options.model_fields_set | ({"depth"} if options.iterations else set())
    names = ["topic", "mode", "depth", "personas", "saturation_threshold", "scope", "chain"]
    if options.topic is not None:
        if options.known.stages:
            return []
        is_clear = len(options.topic.split()) > 2 and len(set(terms(options.topic)) - stem_list("light")) > 1
        if is_clear or {"mode", "depth", "scope"} <= given or options.mode == "autonomous":
            return []
        if {"mode", "depth"} <= given:
            names.remove("personas")
    return [name for name in names if name not in given]


def _choice(name: str, text: str, choices: list[str], default: int, other: str = "") -> Question:
    return Question(id=name, text=text, kind="choice", options=choices, default=choices[default], other=other)


def setup_form(names: Sequence[str], suggestions: Suggestions) -> Form:
    threshold = "The probe ends after three quiet rounds in a row. Below how many new statements is a round quiet?"
    questions = [
        Question(
            id="topic",
            text="What should be probed?",
            why="A goal, design, feature or research question, best with a verb and its object. "
            "Or an issue: its address, its #number or an exported file.",
            options=suggestions.topics,
        ),
        _choice("mode", "Who answers?", _MODES, default=0),
        _choice("depth", "How deep?", _DEPTHS, default=1),
        _choice("personas", "How many personas?", _PERSONAS, default=1, other="Or another number from 3 to 8"),
        _choice("saturation_threshold", threshold, _THRESHOLDS, default=1),
        Question(
            id="scope",
            text="Which files should be read?",
            why="Globs, one a line. Leave it empty for the whole project.",
            options=suggestions.scopes,
        ),
        Question(
            id="chain",
            text="Which stages should follow the probe?",
            why="Leave it empty for the report alone.",
            options=["blueprint", "research,blueprint", "plan,loop", "predict", "reason", "scenario,debug,fix"],
        ),
    ]
    return Form(
        key="setup",
        title="Set up the probe",
        need="required" if "topic" in names else "optional",
        questions=[question for question in questions if question.id in names],
        submit="Start",
    )


def with_setup(options: ProbeOptions, form: Form, reply: Reply) -> ProbeOptions:
    """The options with the setup's answers in them. A blank answer or "TBD" leaves the default."""
    given: dict[str, Any] = {}
    for question in form.questions:
        answer = reply.text(question.id).strip()
        if answer.lower() in ("", "tbd", SKIP, NOT_APPLICABLE) or answer == question.default:
            continue
        if question.id in ("scope", "chain"):
            answer = answer.replace("\n", ",")
        given[question.id] = answer.partition(":")[0] if question.kind == "choice" else answer
    stored = options.stored()
    brief = stored.pop("brief", None)
    updated = ProbeOptions.parse(stored | given).model_copy(update={"brief": brief})
    if updated.topic is None:
        raise InputError("A probe needs a topic. Say what should be probed.")
    return updated


def findings(state: ProbeState) -> list[str]:
    """What the user should know of the project before answering anything."""
    grounding, lines = state.grounding, []
    if grounding.exists:
        lines.append("Part of this exists. " + " ".join(f"{fact.clause} ({fact.at})." for fact in grounding.exists))
    if state.is_grounded and not any(fact.shape not in ("runtime", "dependency") for fact in grounding.facts):
        lines.append("No code about this topic was found, though the project may have some under other words.")
    elif grounding.absent:
        lines.append(
            "No file that was searched has the word " + join([f'"{w}"' for w in grounding.absent[:5]], "or") + "."
        )
    return lines


def round_form(state: ProbeState, current: Round) -> Form:
    if current.drafted.kind == "closing":
        title, submit = "Closing questions", _WRITE_UP.label
        intro = "The rounds are over. These last answers complete the handoff; leave out what you do not know."
    else:
        title, submit = f"Round {current.number} of at most {state.settings.max_rounds}", "Submit answers"
        intro = " ".join(findings(state)) if current.number == 1 else ""
    return Form(
        key=current.key,
        title=title,
        intro=intro,
        round=current.number,
        questions=[asked.question for asked in current.to_ask],
        submit=submit,
        actions=[_WRITE_UP if current.drafted.kind == "closing" else _ENOUGH],
    )


def review_form(current: Round) -> Form:
    asides = current.extracted.asides
    texts = {asked.id: asked.question.text for asked in current.drafted.asked}

    handed = [f"{name} now waits for {to}." for name, to in current.extracted.assigned.items()]

    def row(atom: Atom) -> dict[str, str]:
        question = f"{atom.answers or texts[atom.source]} {atom.under}".strip()
        kind = NO_STATEMENT if atom in asides else atom.type
        return {"id": atom.id, "source": atom.source, "question": question, "atom": atom.text, "type": kind}

    table = Question(
        id="atoms",
        text="These statements were taken from your answers. Reword, retype or drop any that are not what you meant.",
        why=" ".join(
            [*[f'What is marked "{NO_STATEMENT}" is left out, unless you give it a type.'] * bool(asides), *handed]
        ),
        kind="table",
        columns=[
            *(Column(name=name, editable=False) for name in ("id", "source", "question")),
            Column(name="atom"),
            Column(name="type", options=[*AtomType, NO_STATEMENT]),
        ],
        rows=list(map(row, [*current.atoms, *asides])),
    )
    is_closing = current.drafted.kind == "closing"
    is_last = is_closing or current.enough
    return Form(
        key=f"review-{current.key}",
        title="Closing statements" if is_closing else f"Statements of round {current.number}",
        need="optional",
        questions=[table],
        submit=_WRITE_UP.label if is_last else "Continue",
        actions=[_WRITE_UP if is_last else _ENOUGH],
    )
