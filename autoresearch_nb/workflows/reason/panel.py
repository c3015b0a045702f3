"""Who judges, by what, and in which order each sees the candidates."""

from autoresearch_nb.workflows.reason.state import ReasonState, Round

CRITERIA = {
    "software": "correctness, feasibility, the handling of edge cases, and how simple it is to maintain",
    "product": "the value to users, feasibility, the reasons for its priorities, and how success is measured",
    "business": "return, risk, the effect on those concerned, and whether it can be acted on",
    "security": "the threats that it covers, whether they are real, and how practical its defences are",
    "research": "a clear and falsifiable claim, a sound method, the evidence, and novelty",
    "content": "accuracy, clarity, the fit to its readers, and the strength of its argument",
}
_PERSONAS = (
    "an expert who checks every claim",
    "the person who asked, and has to act on the answer",
    "a sceptic who looks for what would go wrong",
)


def persona(state: ReasonState, seat: int) -> str:
    personas = [*state.options.judge_personas, *_PERSONAS]
    return personas[seat % len(personas)]


def in_order(current: Round, seat: int) -> dict[str, str]:
    """The texts by label. Judges favour what they read first, so each starts at another one."""
    labels = list(current.contest.labels)
    start = seat % len(labels)
    return {label: current.contest.texts[current.contest.labels[label]] for label in labels[start:] + labels[:start]}
