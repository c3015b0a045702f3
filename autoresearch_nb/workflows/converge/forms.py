"""What a convergence asks: where the documents are, its decisions, and what to do with the finished run."""

from collections.abc import Mapping, Sequence

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.forms import APPLY, FINISH, NOT_APPLICABLE, SKIP, UNDO, Action, Form, Question, Reply
from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.links import MARKDOWN
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows.converge.checks.deviations import reason_in
from autoresearch_nb.workflows.converge.module_state import ROUNDS_TO_ESCALATE, ModuleState
from autoresearch_nb.workflows.converge.records import Decision
from autoresearch_nb.workflows.converge.state import ConvergeState

QUESTION_IDS = r"paths|mode|[a-z0-9-]+-[0-9a-f]{8}"
DRY_RUN = "Dry run: only show the diff"
MOST_AT_ONCE = 100

_WRITE = "Write the fixes; the run can be undone"
_EDITED, _LEAVE = "Edited by hand: review it again", "Leave it as a FAIL"
_RECOMMENDED = " (recommended)"
_BECAUSE = 'If it is deliberate, write "because" and the reason. That is noted in the document as a comment'


def setup(key: str, suggestions: list[str], dry_run: bool) -> Form:
    text = "Which documents should be reviewed?"
    why = "Markdown files or folders, one on each line; or prd MODULE, design MODULE or design all."
    mode = Question(id="mode", text="May they be changed?", kind="choice", options=[_WRITE, DRY_RUN], default=_WRITE)
    paths = Question(id="paths", text=text, why=why, options=suggestions)
    return Form(key=key, title="Documents", questions=[paths] if dry_run else [paths, mode], submit="Review")


def _undo_actions(state: ConvergeState) -> list[Action]:
    return [Action(name=UNDO, label="Undo the whole run")] if state.patches and not state.dry_run else []


def closing_actions(state: ConvergeState) -> list[Action]:
    return [Action(name=APPLY, label="Write the fixes")] if state.patches and state.dry_run else _undo_actions(state)


def batch(state: ConvergeState) -> list[tuple[ModuleState, Finding]]:
    """The decisions of all modules, with those on one theme together."""
    active = filter(state.may_go_on, state.module_states.values())
    found = [(module_state, finding) for module_state in active for finding in module_state.decisions]
    return sorted(found, key=lambda pair: pair[1].rule)[:MOST_AT_ONCE]


def _labels(finding: Finding) -> list[str]:
    return [f"Fix {number}: {fix.label}" for number, fix in enumerate(finding.fixes, 1)]


def why_open(module_state: ModuleState, finding: Finding) -> str:
    if module_state.is_left(finding):
        return "You left it."
    if finding.id in module_state.harmful:
        return "The round that fixed it raised the FAILs, and was reverted."
    if module_state.has_survived(finding):
        return f"It survived {ROUNDS_TO_ESCALATE} rounds of fixing."
    if finding.kind == "MECHANICAL":
        return "It was not fixed in the rounds that were made."
    if authority.is_record(finding.path):
        return "A decision record is changed only on your word."
    return "A fix could change the meaning." if finding.fixes else "Only an author can supply what it needs."


def _advice(finding: Finding, *, is_favoured: bool, has_fixes: bool) -> str:
    cites_code = any(not side.path.lower().endswith(MARKDOWN) for side in finding.sides)
    if cites_code and not is_favoured:
        return "decide which is right; if it is the document, mend the code and answer Edited"
    if not has_fixes:
        return "edit the document, then have it reviewed again"
    if not is_favoured:
        return "choose what the author meant, since nothing in the documents favours a fix"
    if why := finding.fixes[0].why:
        return f"Fix 1. The model's reason: {why.rstrip('.')}"
    own, *others = [side.path for side in finding.sides] or [finding.path]
    if others and authority.outranks(authority.role(others[0]), authority.role(own)):
        return f"Fix 1, since {others[0].rpartition('/')[2]} outranks {own.rpartition('/')[2]}"
    return "Fix 1, the likeliest"


def _question(module_state: ModuleState, finding: Finding, diffs: Sequence[str]) -> Question:
    is_harmful, labels = finding.id in module_state.harmful, _labels(finding)
    # It is marked but not preselected, or one click would apply fixes that nobody has looked at.
    if is_favoured := finding.recommended and not is_harmful and bool(diffs and diffs[0]):
        labels[0] += _RECOMMENDED
    offered = {label: diff for label, diff in zip(labels, diffs, strict=True) if diff}
    advice = _advice(finding, is_favoured=is_favoured, has_fixes=bool(offered) and not is_harmful)
    return Question(
        id=finding.id,
        text=finding.message,
        asked_by=finding.rule,
        why=f"{why_open(module_state, finding)} Recommended: {advice}.",
        kind="choice",
        options=[*offered, _EDITED, _LEAVE],
        other=_BECAUSE,
        evidence=finding.sides,
        diffs=offered,
    )


def decisions(state: ConvergeState, key: str, diffs: Mapping[str, Sequence[str]]) -> Form:
    questions = [_question(module_state, finding, diffs[finding.id]) for module_state, finding in batch(state)]
    intro = "Nothing here is changed without your answer. What you do not answer stays open."
    actions = [Action(name=FINISH, label="Leave the rest"), *_undo_actions(state)]
    title = counted(len(questions), "decision")
    return Form(key=key, title=title, intro=intro, questions=questions, submit="Apply", actions=actions)


def _answer(finding: Finding, text: str) -> Decision:
    for label, fix in zip(_labels(finding), finding.fixes, strict=True):
        if text in (label, label + _RECOMMENDED):
            return Decision(choice="fix", text=fix.label, digest=fix.digest)
    if text == _EDITED:
        return Decision(choice="edited")
    if text == _LEAVE or text.lower() in (SKIP, NOT_APPLICABLE):
        return Decision(choice="leave")
    if text.lower().startswith("because") and reason_in(text):
        return Decision(choice="because", text=text[len("because") :].strip(" :,"))
    choices = ", ".join([*(label.partition(":")[0] for label in _labels(finding)), "Edited", "Leave"])
    advice = f'Write {choices}, or "because" and a reason of a few words.'
    raise InputError(f"{text!r} does not answer {finding.id}. {advice}")


def answers(state: ConvergeState, reply: Reply) -> dict[str, Decision]:
    if reply.action == UNDO:
        return {}
    asked = [finding for _, finding in batch(state)]
    given = {each.id: _answer(each, text) for each in asked if (text := reply.text(each.id).strip())}
    if reply.action == FINISH or not given:
        rest = (finding.id for each in state.module_states.values() for finding in each.decisions)
        return {name: Decision(choice="leave") for name in rest} | given
    return given
