"""A patch for the gravest findings. It is written to the run's folder, and the user's files stay as they are."""

import difflib
import re
from collections.abc import Sequence

from pydantic import BaseModel

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import ModelRequest, Steps, work
from autoresearch_nb.experiment.error_counts import evasion
from autoresearch_nb.project.secrets import PLACEHOLDER, redact
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows.security.assisted import TEMPLATES
from autoresearch_nb.workflows.security.events import Attempt, Edit, Patched
from autoresearch_nb.workflows.security.state import SecurityState


class Mend(BaseModel):
    id: str
    edits: list[Edit]


class Mends(BaseModel):
    mends: list[Mend]


class Judgement(BaseModel):
    id: str
    reason: str
    is_mended: bool


class Judgements(BaseModel):
    judgements: list[Judgement]


def patch(state: SecurityState, key: str) -> Steps[Patched]:
    """One attempt at each finding that is left. Somebody who did not write the edits judges them."""
    issues, kept = state.to_fix, [edit for attempt in state.attempts if not attempt.problem for edit in attempt.edits]
    project = state.project([issue.at.path for issue in issues if issue.at])
    request = ModelRequest(f"{key}-mend", TEMPLATES.text("mend", state=state, issues=issues), Mends)
    (reply,) = yield from investigate("Writing a patch", project, [request])
    proposed = [Attempt(finding=i.id, edits=[e for m in reply.mends if m.id == i.id for e in m.edits]) for i in issues]
    tried = yield from work(f"{key}-fit", "Checking the edits", Patched, lambda _: _fitted(state, kept, proposed))
    if not (fitting := [attempt.finding for attempt in tried.attempts if not attempt.problem]):
        return tried
    prompt = TEMPLATES.text("judge", state=state, issues=[state.found[name] for name in fitting], diff=tried.diff)
    (verdicts,) = yield from investigate(
        "Judging the patch", project, [ModelRequest(f"{key}-judge", prompt, Judgements)]
    )
    problems = {each.id: "" if each.is_mended else f"Judged not mended: {each.reason}" for each in verdicts.judgements}
    judged = [
        attempt.model_copy(update={"problem": attempt.problem or problems.get(attempt.finding, "It was not judged.")})
        for attempt in tried.attempts
    ]
    return (yield from work(f"{key}-keep", "Keeping what holds", Patched, lambda _: _fitted(state, kept, judged)))


def _fitted(state: SecurityState, kept: Sequence[Edit], attempts: Sequence[Attempt]) -> Patched:
    result, edits = Patched(attempts=[], diff=state.diff), list(kept)
    for attempt in attempts:
        problem = attempt.problem or "No edit was offered." * (not attempt.edits)
        if not problem:
            try:
                result.diff = _diff(state, [*edits, *attempt.edits])
                edits += attempt.edits
            except (InputError, OSError, UnicodeError) as error:
                problem = str(error)
        result.attempts.append(attempt.model_copy(update={"problem": problem}))
    return result


def _diff(state: SecurityState, edits: Sequence[Edit]) -> str:
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    for edit in edits:
        if edit.path not in [file.path for file in state.code.files]:
            raise InputError(f"{edit.path} is not a file of this audit.")
        text = after.get(edit.path) or before.setdefault(
            edit.path, (state.options.repo / edit.path).read_bytes().decode()
        )
        old, new = (re.sub(r"\r?\n", "\r\n" if "\r\n" in text else "\n", part) for part in (edit.old, edit.new))
        if PLACEHOLDER in old + new:
            raise InputError("The edit touches a secret. Take that out by hand.")
        if old == new or text.count(old) != 1:
            raise InputError(f"The old text must differ from the new, and stand exactly once in {edit.path}.")
        after[edit.path] = text.replace(old, new)
    if problem := evasion((path, before[path], after[path]) for path in after):
        raise InputError(problem)
    diff = "".join(_file_diff(path, before[path], after[path]) for path in after)
    shown = [line[1:].strip() for line in diff.split("\n")]
    secret = [issue.at for issue in state.found.values() if issue.at and PLACEHOLDER in issue.at.quote]
    for path, text in before.items():
        lines = enumerate(zip(text.split("\n"), redact(text).split("\n"), strict=True), 1)
        marked = {at.line for at in secret if at.path == path}
        if any(line.strip() in shown for n, (line, safe) in lines if line.strip() and (line != safe or n in marked)):
            raise InputError("The patch would show a secret that stands near the edit. Take that out by hand first.")
    return diff


def _file_diff(path: str, old: str, new: str) -> str:
    was, now = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    tab = "\t" * (" " in path)  # by which git knows where such a name ends
    lines = difflib.unified_diff(was, now, f"a/{path}{tab}", f"b/{path}{tab}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
