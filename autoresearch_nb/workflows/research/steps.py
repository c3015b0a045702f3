"""The phases of research: intake, strategy, the researcher, the gate and the closing checklist."""

from functools import partial

from autoresearch_nb._util.errors import RunError
from autoresearch_nb.engine.effects import Steps, Tick, ask, work
from autoresearch_nb.engine.forms import Reply
from autoresearch_nb.workflows.research import assisted, assumptions, events, forms
from autoresearch_nb.workflows.research.isolation import isolated
from autoresearch_nb.workflows.research.records import Answer, SearchResult
from autoresearch_nb.workflows.research.rules.planning import plan
from autoresearch_nb.workflows.research.rules.searching import search
from autoresearch_nb.workflows.research.state import ResearchState

ATTEMPTS = 2
_SEARCH_SECONDS = 120


def steps(state: ResearchState) -> Steps[None]:
    phases = {"intake": _intake, "plan": _plan, "research": _research, "categorise": _categorise, "gate": _gate}
    while state.ending is None:  # a failed prerequisite is an ending
        yield from phases.get(state.stage, _close)(state)


def _intake(state: ResearchState) -> Steps[None]:
    reply = Reply()
    if form := forms.intake_form(state.options):
        reply = yield from ask(form, partial(forms.intake, state.options))
    yield forms.intake(state.options, reply)


def _plan(state: ResearchState) -> Steps[None]:
    if state.options.model:
        planned = yield from assisted.plan(state)
    else:
        draw_up = partial(plan, state.options, state.intake)
        planned = yield from work("plan", "Drawing up questions", events.Planned, draw_up)
    reply = yield from ask(forms.strategy_form(planned.questions), partial(forms.strategy, planned.questions))
    yield planned.model_copy(update={"questions": forms.strategy(planned.questions, reply)})


def _research(state: ResearchState) -> Steps[None]:
    for attempt in range(1, ATTEMPTS + 1):
        results = yield from _attempt(state, f"{len(state.rounds) + 1}-{attempt}")
        if not results.error:
            yield events.Researched(results=results, attempts=attempt)
            return
    note = f"Research failed after {ATTEMPTS} attempts: {results.error}"
    findings = [Answer(id=asked.id, answer=note, confidence="UNKNOWN") for asked in state.pending]
    if state.options.model:
        findings = [assisted.unanswered(asked, note) for asked in state.pending]
    unknown = SearchResult(findings=findings, unknowns=[asked.text for asked in state.pending], error=note)
    yield events.Researched(results=unknown, attempts=ATTEMPTS)


def _attempt(state: ResearchState, key: str) -> Steps[SearchResult]:
    options = state.options
    if options.model:
        return (yield from assisted.research(state, key))
    researcher = partial(search, options.repo, options.scope, state.intake.topic, state.pending)

    def timed(tick: Tick) -> SearchResult:
        results = isolated(researcher, options.timeout or _SEARCH_SECONDS, tick)
        return results.model_copy(update={"disproofs": assumptions.by_rules(options, tick)})

    return (yield from work(f"search-{key}", "Researching", SearchResult, timed))


def _categorise(state: ResearchState) -> Steps[None]:
    yield forms.categorised((yield from ask(forms.categories_form(state))))


def _gate(state: ResearchState) -> Steps[None]:
    chosen = state.options.gate
    if state.score.passes:
        yield from _close(state)
    elif chosen == "continue" or (chosen == "reduce" and forms.can_reduce(state)):
        yield events.Decided(choice=chosen)
    else:
        reply = yield from ask(forms.gate_form(state), partial(forms.check_decision, state))
        yield forms.decision(state, reply)


def _close(state: ResearchState) -> Steps[None]:
    if left := state.uncategorised:
        yield events.Categorised(doubts=[each.doubt.model_copy(update={"category": "Technical"}) for each in left])
    elif unchecked := [check.name for check in state.checklist if not check.passed]:
        raise RunError(f"Research is not complete. Unchecked: {'; '.join(unchecked)}.")
    else:
        yield events.Closed()
