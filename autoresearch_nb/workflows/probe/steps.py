"""The ten phases of a probe."""

from functools import partial

from autoresearch_nb.engine.effects import Steps, ask, work
from autoresearch_nb.engine.forms import FINISH, Reply
from autoresearch_nb.project.files import top_folders
from autoresearch_nb.project.grounding import Grounding, ground, open_todos
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows.probe import answers, events, forms, personas, records, revising, stopping
from autoresearch_nb.workflows.probe.assisted import findings, prose, questions, self_answers, statements, survey
from autoresearch_nb.workflows.probe.crosscheck import cross_check
from autoresearch_nb.workflows.probe.issues.fetching import REFERENCE
from autoresearch_nb.workflows.probe.options import ProbeOptions
from autoresearch_nb.workflows.probe.rules.drafting import draft
from autoresearch_nb.workflows.probe.state import ProbeState, Round
from autoresearch_nb.workflows.probe.synthesis import closing_batch, synthesise

_ROUNDS_ON_REOPENING = 5


def steps(state: ProbeState) -> Steps[None]:
    if not state.is_configured:
        yield from _configure(state)
    if not state.is_grounded:
        yield (yield from survey.survey(state) if state.options.model else _ground(state))
    if not state.rounds:
        yield events.RoundDrafted(number=0, kind="brief")
    while True:
        if state.team.change:
            yield from _play(state, state.team.change)
        elif state.team.waiting and state.rounds[-1].stage in ("drafted", "completed"):
            yield revising.begin(state, state.team.waiting[0])
        elif state.rounds[-1].stage != "completed":
            yield from _play(state, state.rounds[-1])
        elif state.team.resting:
            yield (
                (yield from prose.word_spec(state)) if state.options.model and not state.worded else state.team.resting
            )
        elif state.ending:
            yield from offer_reopening(f"finished-{state.reopenings + 1}", "Reopen for more rounds")
            yield events.Reopened(max_rounds=max(state.settings.max_rounds, state.round_number + _ROUNDS_ON_REOPENING))
        elif (ending := stopping.ending(state)) is None:
            yield (yield from _draft(state))
        elif stopping.wants_closing(state, ending) and (closing := closing_batch(state)):
            yield events.RoundDrafted(number=state.round_number + 1, kind="closing", asked=closing)
        elif state.options.model and state.worded is None:
            yield (yield from prose.word_spec(state))
        else:
            yield ending


def _configure(state: ProbeState) -> Steps[None]:
    """Setup, seed capture and persona activation."""
    options = state.options
    if names := forms.setup_names(options):
        root = options.repo
        suggestions = yield from work(
            "suggestions",
            "Looking at the project",
            forms.Suggestions,
            lambda tick: forms.Suggestions(topics=open_todos(root), scopes=top_folders(index_of(root).paths)),
        )
        form = forms.setup_form(names, suggestions)
        reply = yield from ask(form, lambda reply: forms.with_setup(options, form, reply).check(attended=True))
        if REFERENCE.fullmatch(reply.text("topic").strip()):
            fetch = partial(forms.with_setup, options, form, reply)
            options = yield from work("issue", "Reading the issue", ProbeOptions, lambda tick: fetch())
        else:
            options = forms.with_setup(options, form, reply)
    settings = records.Setup(
        topic=records.Topic(text=options.topic or "", domains=[options.domain] if options.domain else []),
        mode=options.mode,
        depth=options.depth,
        max_rounds=options.max_rounds,
        threshold=options.saturation_threshold,
        personas=personas.activate(options.personas, adversarial=options.adversarial, domain=options.domain),
        scope=options.scope,
        chain=options.chain,
    )
    yield events.Configured(settings=settings, thread=None if state.options.thread else options.thread)


def _ground(state: ProbeState) -> Steps[events.Grounded]:
    look = partial(ground, state.options.repo, state.settings.topic.text, state.settings.scope)
    grounding = yield from work("grounding", "Searching the project", Grounding, look)
    return events.Grounded(grounding=grounding)


def _draft(state: ProbeState) -> Steps[events.RoundDrafted]:
    if state.options.model:
        return (yield from questions.draft_round(state))
    return synthesise(state, [asked for persona in state.settings.personas for asked in draft(state, persona)])


def _extract(state: ProbeState, current: Round) -> Steps[events.AtomsExtracted]:
    event = yield from _read(state, current)
    for atom in [*event.atoms, *event.asides]:
        atom.by = atom.by or current.captured.authors.get(atom.source, "")
    return event


def _read(state: ProbeState, current: Round) -> Steps[events.AtomsExtracted]:
    is_brief = current.drafted.kind == "brief"
    if current.begun.restated:
        restate = partial(answers.restate, state, current)
        return (yield from work(f"sentences-{current.key}", "Reading the statement", events.AtomsExtracted, restate))
    if current.captured.by_model:
        return (yield from self_answers.read_round(state, current))
    if state.options.model:
        return (yield from statements.read_brief(state) if is_brief else statements.read_round(state, current))
    extract = partial(answers.extract, state, current)
    return (yield from work(f"sentences-{current.key}", "Reading the answers", events.AtomsExtracted, extract))


def _play(state: ProbeState, current: Round) -> Steps[None]:
    """Phases 6 to 9, from whichever of them the round has reached."""
    if current.stage == "drafted":
        yield from _capture(state, current)
    if current.stage == "answered":
        yield (yield from _extract(state, current))
    if current.stage == "extracted":
        reply = Reply()
        is_wanted = current.atoms or current.extracted.asides
        if is_wanted and current.drafted.asked and state.settings.mode == "interactive" and not current.serial:
            reply = yield from ask(forms.review_form(current))
        rows = reply.answers.get("atoms")
        atoms = answers.reviewed(current, rows) if isinstance(rows, list) else current.atoms
        yield events.AtomsReviewed(atoms=atoms, enough=reply.action == FINISH)
    if state.options.model and not all(atom.judgement for atom in current.atoms):
        yield (yield from statements.judge_again(state, current))
    checked = yield from _check(state, current)
    net_new = sum(atom.type.is_net_new and atom.id not in checked.duplicates for atom in current.atoms)
    yield events.RoundCompleted(
        checked=checked, net_new=net_new, counts=not current.serial and stopping.enters_window(state, current)
    )


def _check(state: ProbeState, current: Round) -> Steps[records.CrossCheck]:
    if state.options.model or (current.atoms and all(atom.judgement for atom in current.atoms)):
        return findings.collect(state, current)
    if not current.atoms and current.drafted.kind != "brief":
        return records.CrossCheck()
    check = partial(cross_check, state, current)
    return (yield from work(f"check-{current.key}", "Checking the answers", records.CrossCheck, check))


def _capture(state: ProbeState, current: Round) -> Steps[None]:
    if not current.to_ask:
        yield events.AnswersCaptured()
    elif state.settings.mode == "autonomous" and state.options.model:
        yield (yield from self_answers.answer_round(state, current))
    elif state.settings.mode == "autonomous":
        found = answers.answer_from_evidence(current.drafted.asked)
        yield events.AnswersCaptured(answers={name: answer.text for name, answer in found.items()}, self_answers=found)
    else:
        reply = yield from ask(forms.round_form(state, current))
        given = {name: reply.text(name) for name in reply.answers}
        yield events.AnswersCaptured(answers=given, enough=reply.action == FINISH, authors=reply.authors)
