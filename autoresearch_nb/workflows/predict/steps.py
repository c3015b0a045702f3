"""Map the code, let each reviewer look alone, merge what is the same, debate, and count."""

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.effects import Steps, work
from autoresearch_nb.engine.events import Event, Finished, Refused
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.code_map import CodeMap, map_code
from autoresearch_nb.workflows.predict import assisted, forms
from autoresearch_nb.workflows.predict.events import Debated, Mapped, Merged, Raised
from autoresearch_nb.workflows.predict.state import PredictState

_MOST_TOKENS = 600_000


def steps(state: PredictState) -> Steps[None]:
    while not state.finished:
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: PredictState, key: str) -> Steps[Event]:
    options = state.options
    if not state.is_mapped:
        code = yield from work(
            key, "Mapping the code", CodeMap, lambda _: map_code(options, compare=options.incremental)
        )
        return Mapped(code=code)
    if state.raised is None:
        if not state.files:
            return Raised(claims=[], active=[])
        if options.model not in (None, CALLER) and not options.budget and state.estimated_tokens > _MOST_TOKENS:
            return Refused(
                reason=f"The panel would read about {state.estimated_tokens:,} tokens. "
                "Start again with a narrower scope, or resume with a budget."
            )
        return (yield from (assisted.review if options.model else forms.review)(state, key))
    if not state.is_merged:
        return (yield from assisted.merge(state, key)) if options.model and len(state.claims) > 1 else Merged(groups=[])
    if len(state.debates) < options.planned_rounds:
        if not state.contested:
            return Debated(ballots=[])
        return (yield from (assisted.debate if options.model else forms.vote)(state, key))
    counts = ", ".join(f"{count} {status}" for status, count in state.counts.items())
    looked = f"Reviewed {counted(len(state.files), 'file')}" if state.raised.active else "No file was reviewed"
    return Finished(status=Status.COMPLETE, reason=f"{looked}. Findings: {counts}.")
