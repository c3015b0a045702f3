"""The wizard's questions, each with the reading of its answer."""

import math
import re
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from typing import Any, Literal

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.engine import consent
from autoresearch_nb.engine.forms import Form, Question
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import metric, preflight
from autoresearch_nb.experiment.commands import described
from autoresearch_nb.experiment.noise import steadying_advice
from autoresearch_nb.offline.words import split_words, terms
from autoresearch_nb.workflows.plan.events import Checked, Suggested
from autoresearch_nb.workflows.plan.launch import EXAMPLE, is_manual, outlook, read_limits
from autoresearch_nb.workflows.plan.records import Offer
from autoresearch_nb.workflows.plan.state import PlanState

Values = dict[str, Any]

_LISTED = 12


@dataclass(frozen=True)
class Step:
    """One question: the config's values for each choice, and for an answer in the user's own words."""

    title: str
    id: str
    text: str
    choices: Mapping[str, Values]
    other: str = ""
    """The prompt for an answer in the user's own words. Empty if only a choice will do."""
    read: Callable[[str], Values] | None = None
    """Without it, such an answer is the value of the key `id`."""
    intro: str = ""
    preview: str = ""
    default: str = ""
    submit: str = "Continue"
    both: Callable[[Values, str], Values] | None = None
    """For a choice that comes with words of the user's. Without it, such an answer is refused."""

    def form(self, key: str) -> Form:
        kind: Literal["choice", "text"] = "choice" if self.choices else "text"
        question = Question(
            id=self.id,
            text=self.text,
            kind=kind,
            options=list(self.choices),
            other=self.other,
            default=self.default,
            preview=self.preview,
            other_adds=self.both is not None,
        )
        return Form(key=key, title=self.title, intro=self.intro, questions=[question], submit=self.submit)

    def values(self, answer: str) -> Values:
        answer = answer.strip() or self.default
        if answer in self.choices:
            return self.choices[answer]
        # A panel sends "CHOICE; WORDS", and a list of answers has a line for each.
        for choice, values in self.choices.items():
            if typed := re.match(rf"(?s){re.escape(choice)}\s*[;\n]\s*(.*)", answer):
                if typed[1] and (self.both is None or typed[1].partition("\n")[0] in self.choices):
                    raise InputError(f"Give either the choice {shorten(choice, 40)!r} or {shorten(typed[1], 40)!r}.")
                return self.both(values, typed[1].strip("`")) if self.both and typed[1] else values
        if answer and self.choices and not self.other:
            raise InputError(f"{shorten(answer, 60)!r} is not a choice. {self.text} {suggest(answer, self.choices)}")
        if not answer or not self.other or answer.lower() in ("skip", "n/a", "tbd"):
            raise InputError(f"The plan cannot go on without this: {self.text}")
        return self.read(answer.strip("`")) if self.read else {self.id: answer.strip("`")}


def goal() -> Step:
    kinds = (
        "Code quality: fewer lint and type errors",
        "Performance: make it faster",
        "Content: better readability",
        "Refactoring: fewer lines",
    )
    choices = {kind: {"goal": kind} for kind in kinds}
    return Step("The goal", "goal", "What do you want to improve?", choices, "Or say it in your own words")


def scope(state: PlanState) -> Step:
    choices = {label: {"scope": globs} for label, globs in state.survey.tooling.scopes.items()}
    intro = "Next, the plan runs the project's likely benchmarks in a private copy, to offer only metrics that work."
    if state.offered:
        globs, intro = state.offered.scope, f"The model's plan: {state.offered.why}\nNext, you see its commands."
        others = {label: values for label, values in choices.items() if values["scope"] != globs}
        choices = {f"{', '.join(globs)} (the model's choice)": {"scope": globs}} | others
    return Step(
        "The scope",
        "scope",
        "Which files may the loop change?",
        choices,
        other="Or your own globs",
        read=lambda text: {"scope": text.splitlines()},
        intro=intro if state.settings.verify is None else "",
        default=next(iter(choices), ""),
    )


def chosen(state: PlanState, offer: Offer, direction: str | None) -> Values:
    """The reading that was taken is the first of the baseline."""
    values: Values = {"verify": offer.verify, "metric": offer.name} | ({"direction": direction} if direction else {})
    fingerprint = preflight.fingerprint(state.survey.snapshot, offer.verify, state.settings.model_copy(update=values))
    measured = {"of": fingerprint, "readings": [offer.value], "seconds": offer.seconds, "outputs": offer.outputs}
    return values | {"measured": measured}


def printed_as(name: str, offers: list[Offer]) -> list[Offer]:
    """The numbers of notebooks that have this name, or else all of its words."""
    printed = [offer for offer in offers if offer.is_printed and name]
    same = [offer for offer in printed if offer.name.casefold() == name.casefold()]
    near = [offer for offer in printed if set(split_words(name)) <= set(split_words(offer.name)) and offer.direction]
    return same or near


def verify(state: PlanState, suggested: Suggested) -> Step:
    choices = {}
    offers = [offer for offer in suggested.offers if offer.verify != state.refused]
    printed = [offer for offer in offers if offer.is_printed and offer.is_listed][:_LISTED]
    listed = [offer for offer in offers if offer in printed or not offer.is_printed]
    for offer in listed:
        direction = state.options.direction or offer.direction
        better = f", {direction} is better" if direction else ""
        cost = f"{preflight.duration(offer.seconds)}, from {shorten(offer.source, 60)}"
        label = f"{offer.name}: now {figure_text(offer.value)}{better} ({cost})"
        choices[label] = chosen(state, offer, direction)

    def read(text: str) -> Values:
        directed = re.fullmatch(r"(?is)(.*?)[ ,(]+(higher|lower)(?: is better)?\)?", text)
        name, way = directed.groups() if directed else (text, None)
        if named := [offer for offer in offers if offer.is_printed and offer.name.casefold() == name.casefold()]:
            return chosen(state, named[0], way or state.options.direction or named[0].direction)
        return {"verify": text, "measured": None, "metric": state.options.metric, "direction": state.options.direction}

    notes = [each.note for each in state.proposals if each.note]
    notes += (f"Tried, and it did not work: {failure}" for failure in suggested.failures)
    if others := [f"`{offer.name}`" for offer in offers if offer not in listed]:
        notes.append(f"Also printed, and chosen by typing the name: {', '.join(others[:_LISTED])}" + _more(others))
    return Step(
        "The metric",
        "metric",
        "Which number tells whether things got better?" if choices else "Which command prints the number to improve?",
        choices,
        other="Or your own command, or a notebook, that prints the number",
        read=read,
        intro=f"{state.problem}\nIt was: `{state.refused}`" if state.problem else "\n".join(notes),
        default=next(iter(choices), ""),
    )


def _more(items: Sized) -> str:
    return f", and {len(items) - _LISTED} more" if len(items) > _LISTED else ""


def direction(state: PlanState, offers: list[Offer], seen: str) -> Step:
    """Also settles which number is meant, where the output has several."""
    choices = {}
    for offer in [offer for offer in offers if offer.is_listed][: _LISTED if offers[0].is_printed else 6]:
        ways = sorted(
            ("higher", "lower"), key=lambda way: way != (offer.direction or metric.usual_direction(offer.name))
        )
        for way in [known] if (known := state.settings.direction) else ways:
            named = f"{offer.name}, now {figure_text(offer.value)}: {way}" if len(offers) > 1 else way.title()
            choices[f"{named} is better"] = chosen(state, offer, way)
    if len(offers) > 1:
        text = "Which number is the metric?"
    else:
        text = f"Now {offers[0].name} = {figure_text(offers[0].value)}. Which way is better?"
    return Step("The direction", "direction", text, choices, intro=seen)


def guard(state: PlanState) -> Step:
    assert state.checked is not None
    settings, tooling = state.settings, state.survey.tooling
    tests = tooling.tests if tooling.tests != state.refused else None
    is_smaller = bool({"simplify", "refactor", "lin"} & set(terms(f"{settings.goal} {settings.metric}")))
    if tests and is_smaller and "TypeScript" in tooling.tools:
        tests += " && tsc --noEmit"
    ceiling = math.ceil(state.checked.layout.lines * 1.1)
    passing = {f"Tests must pass: {tests}": {"guard": tests}} if tests else {}
    with_tests = ", and the tests must pass" if tests else ""
    lines = {f"Lines: the scope may not grow past {ceiling}{with_tests}": {"guard": tests, "max_lines": ceiling}}
    none = {"No guard" if tooling.tests else "No guard (no test runner was found)": {"guard": None}}
    if "simpl" in (settings.goal or "").lower() and settings.metric != "lines":
        choices = lines | passing | none
    elif not tests or re.search("coverage|failing", settings.metric or ""):
        choices = none | passing | lines
    else:
        choices = passing | lines | none
    text = "What must not get worse meanwhile?"
    other = "Or your own command. If it prints a number to hold, add its direction and tolerance: (lower, 5%)"
    default = next(iter(choices))
    return Step("The guard", "guard", text, choices, other, _own_guard, intro=state.problem, default=default)


def _own_guard(text: str) -> Values:
    if match := re.fullmatch(r"(?is)(.+?)`?(?<!\s)\s+\((higher|lower)(?: is better)?(?:,? *([\d.]+) ?%)?\)", text):
        return {"guard": match[1], "guard_direction": match[2], "guard_threshold": match[3] or 0}
    return {"guard": text}


def holdout(state: PlanState) -> Step:
    text, choices = "What should the holdout be?", {"No holdout": {"holdout": None}}
    return Step("The holdout", "holdout", text, choices, "Or another command", intro=state.problem)


def accept(warnings: list[str]) -> Step:
    choices: dict[str, Values] = {"Run them anyway": {"accept": True}, "No, change them": {"accept": False}}
    return Step("Risky commands", "accept", "Should these commands run?", choices, intro="\n".join(warnings))


def tune(layout: preflight.ScopeLayout) -> Step:
    offered = [constant for constant in layout.constants if constant.purpose == "model"]
    constants = offered[:_LISTED]
    choices: dict[str, Values] = {
        "All of them": {"tune": {constant.key: constant.space for constant in constants}},
        "None: I make the changes myself, and the loop measures them": {"tune": {}},
    }
    lines = [f"`{each.name} = {each.text}` in {each.path}, from {each.space}" for each in constants]
    for why, others in {
        "These seem less likely to matter": [
            *offered[_LISTED:],
            *(c for c in layout.constants if c.purpose == "other"),
        ],
        "These change the data or how the metric is measured": [
            c for c in layout.constants if c.purpose == "evaluation"
        ],
    }.items():
        if names := [f"`{each.name}`" for each in others]:
            lines.append(
                f"{why}, so they are searched only if you name them: {', '.join(names[:_LISTED])}{_more(names)}"
            )
    lines.append(
        "Leave out any that sets how much data there is, or how the result is scored: searching it would raise the "
        "number and improve nothing. The code does not always show which do."
    )
    example = f"Or some of them, one a line, with ranges if you like: {constants[0].name}={constants[0].space}"
    text = "There is no model or agent. Which of these numbers should be searched?"
    return Step("What to search", "tune", text, choices, example, intro="\n".join(lines), default="All of them")


def launch(state: PlanState, checked: Checked) -> Step:
    settings, measured = state.settings, checked.measured
    limits = [f"{settings.iterations} attempts"] if settings.iterations else []
    if settings.hours:
        limits.append(preflight.duration(settings.hours * 3600))
    extent = f"for at most {join(limits)}" if limits else "until it stops improving"
    if is_manual(settings, checked):
        extent = "to measure the changes that I make"
    if measured.seconds > preflight.VERY_SLOW:
        extent += f", accepting {preflight.duration(measured.seconds)} for each reading"
    choices: dict[str, Values] = {
        f"Launch now, {extent}": {"launch": "here"},
        f"Detached: launch {extent}, in a process that outlives this one": {"launch": "detached"},
        "Config only: I will launch it later": {"launch": "no"},
    }
    config = {"metric": f"{settings.metric} ({settings.direction} is better)", "guard": "none"} | described(settings)
    del config["limit"]  # the choices have it
    return Step(
        "Ready",
        "launch",
        "The config is checked. Launch the loop?",
        choices,
        other=f"Limits, with a choice or to launch now, such as: {EXAMPLE}",
        read=lambda text: read_limits(text, {}),
        both=lambda chosen, text: read_limits(text, chosen),
        intro="\n".join(
            [*outlook(settings, checked), *steadying_advice(measured.readings), *checked.notes, *state.doubts]
        ),
        preview=consent.listed(config),
        default=list(choices)[-1],
        submit="Finish",
    )
