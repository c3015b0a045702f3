"""Looks at the real diff of a proposal, and decides whether it is to be measured at all."""

import posixpath
import re
from collections.abc import Sequence

from autoresearch_nb._util import limits, notebooks
from autoresearch_nb._util.disk import digest, text_of
from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.text import join
from autoresearch_nb.experiment import error_counts, protection, rebinding, shell
from autoresearch_nb.experiment.constants import SEED
from autoresearch_nb.experiment.layout import count_lines
from autoresearch_nb.experiment.strategies.sketches import sketch_of
from autoresearch_nb.experiment.workspace import Changed, Workspace
from autoresearch_nb.project.secrets import PLACEHOLDER, adds_placeholder
from autoresearch_nb.workflows.loop.readings import version_of
from autoresearch_nb.workflows.loop.records import Proposal, TrialStatus
from autoresearch_nb.workflows.loop.state import LoopState

_NUMBER = re.compile(r"(?<![\w.])\d+")


def inspect_change(state: LoopState, stem: str, proposal: Proposal) -> Proposal:
    workspace, commit = state.evaluator.workspace, version_of(state, state.parent).commit
    if excess := _excess(state):
        proposal.description = proposal.description or "a very large change"
        if proposal.status is None:
            proposal.status, proposal.reason = "rejected", excess
        return proposal
    patch, changes = workspace.capture(commit)
    # In this order, so that a notebook which verify wrote is put back whole.
    if _restore_outputs(workspace, changes) | _drop_leftovers(state, changes):
        patch, changes = workspace.capture(commit)
    if patch:
        state.evaluator.save(f"{stem}change.patch", patch)
        proposal.patch = digest(patch)
        proposal.sketch = sketch_of(patch) if state.is_population else ""
    # In a population, the same edit of one file makes another program if the parent's other files differ.
    around = str(state.parent.iteration) * (state.is_population and len(state.start.layout.editable) > 1)
    proposal.result = digest(f"{around}{[(change.path, change.new_blob) for change in changes]!r}".encode())
    if not proposal.description:
        proposal.description = f"changed {join([change.path for change in changes[:3]])}" if changes else "nothing"
    if proposal.status is None and (verdict := _verdict(state, proposal, patch, changes)):
        proposal.status, proposal.reason = verdict
    if proposal.status is None and state.options.max_lines:
        paths = {*workspace.files(), *(change.path for change in changes)}
        editable = [path for path in paths if not state.start.layout.rules.objection(path)]
        proposal.lines = count_lines(workspace.path, editable)
    return proposal


def _excess(state: LoopState) -> str:
    """Why the change is too large to look at. A checkpoint that is left from trying verify is no part of it."""
    workspace = state.evaluator.workspace
    if not (sizes := workspace.oversized()):
        return ""
    for path in sizes.keys() - workspace.files():
        if _is_leftover(state, path):
            (workspace.path / path).unlink()
    if not (sizes := workspace.oversized()):
        return ""
    largest = max(sizes, key=sizes.__getitem__)
    return f"its files hold over {limits.megabytes(limits.CHANGE_BYTES)}; the largest is {largest}"


def _is_leftover(state: LoopState, path: str) -> bool:
    is_output = any(f"{path}/".startswith(f"{output}/") for output in state.start.measured.outputs)
    return is_output and bool(state.start.layout.rules.objection(path))


def _texts(workspace: Workspace, change: Changed) -> tuple[str, str]:
    """Before and after. No encoding is guessed, since the two are compared and a guess could differ between them."""
    old = workspace.content(change.old_blob, change.path)
    return old.decode(errors="surrogateescape"), _new_text(workspace, change)


def _new_text(workspace: Workspace, change: Changed) -> str:
    return (workspace.path / change.path).read_bytes().decode(errors="surrogateescape") if change.new_blob else ""


def _drop_leftovers(state: LoopState, changes: Sequence[Changed]) -> bool:
    """Trying verify is no change either, whatever it writes."""
    workspace, dropped = state.evaluator.workspace, False
    for change in changes:
        if change.new_blob and change.is_regular and _is_leftover(state, change.path):
            path, dropped = workspace.path / change.path, True
            if change.old_blob:
                path.write_bytes(workspace.content(change.old_blob, change.path))
            else:
                path.unlink()
    return dropped


def _restore_outputs(workspace: Workspace, changes: Sequence[Changed]) -> bool:
    """Running a notebook is no change to it."""
    restored = False
    for change in changes:
        if change.path.endswith(".ipynb") and change.old_blob and change.new_blob and change.is_regular:
            old, new = _texts(workspace, change)
            if (plain := notebooks.without_new_outputs(old, new)) != new:
                (workspace.path / change.path).write_bytes(plain.encode(errors="surrogateescape"))
                restored = True
    return restored


def _verdict(
    state: LoopState, proposal: Proposal, patch: bytes, changes: Sequence[Changed]
) -> tuple[TrialStatus, str] | None:
    workspace, layout = state.evaluator.workspace, state.start.layout
    if not changes:
        return "no-op", "no file changed"
    for change in changes:
        if objection := layout.rules.objection(change.path):
            return "rejected", objection
        if not change.is_regular:
            return "rejected", f"{change.path} is a link"
        protected = layout.regions.get(change.path)
        if protected and protection.regions(change.path, _new_text(workspace, change)) != protected:
            return "rejected", f"it changes a protected part of {change.path}"
        if name := _rebound(state, change):
            return "rejected", f"it redefines `{name}` in {change.path}, and protected code relies on that name"
        if _may_print_unseen(state) and protection.METRIC_WORD.search(_new_text(workspace, change)):
            return (
                "rejected",
                f"it puts a METRIC line of its own into {change.path}, and that is the evaluator's to print",
            )
        if _ends_its_caller(state, change):
            return "rejected", f"it adds an exit to {change.path}, which would end the script that sources it"
        if state.start.proposer != "manual" and _writes_placeholder(workspace, change):
            return "rejected", f"it writes {PLACEHOLDER} into {change.path}, where a secret was hidden from it"
    if state.options.fix and (evasion := error_counts.evasion((c.path, *_texts(workspace, c)) for c in changes)):
        return "rejected", evasion
    if _changes_only_seeds(patch.decode(errors="replace")):
        return "discard", "it only changes a seed, so any gain would be noise"
    earlier = state.tried.get(proposal.result)
    # A search never repeats itself, though a part of its change may.
    if proposal.values or proposal.description.lower().startswith("retry:"):
        return None
    if earlier:
        return "duplicate", f"the same change as attempt {earlier.iteration} ({earlier.status})"
    if state.job and (other := state.board.claim(state.number, proposal)):
        return "duplicate", f"the same change as candidate {other}, which another job has"
    return None


def _may_print_unseen(state: LoopState) -> bool:
    """Who prints a line is seen only in plain Python. Elsewhere the text of a change is all there is to go by."""
    trace = state.start.measured.trace
    return bool(trace and trace.unseen) and not state.start.layout.is_self_scored


def _ends_its_caller(state: LoopState, change: Changed) -> bool:
    """A shell is not observed as it runs, and an exit in a file that it sources skips the rest of the evaluator."""
    workspace, new = state.evaluator.workspace, _new_text(state.evaluator.workspace, change)
    if rebinding.is_python(change.path) or not re.search(r"\b(?:exit|exec)\b", new):
        return False
    commands = [state.start.verify, state.options.guard or ""]
    run = {path for command in commands for path in protection.files_run_by(command, workspace.files())}
    closed = (path for path in run if state.start.layout.rules.objection(path) and not rebinding.is_python(path))
    callers = [*commands, *(text_of(workspace.path / path) for path in closed)]
    if not any(posixpath.basename(change.path) in shell.sourced(caller) for caller in callers):
        return False
    return shell.quiet_exits(new) > shell.quiet_exits(_texts(workspace, change)[0])


def _rebound(state: LoopState, change: Changed) -> str:
    workspace, layout = state.evaluator.workspace, state.start.layout
    guarded = {*layout.regions, *layout.rules.files}
    if not change.new_blob or not (change.path in layout.regions or (guarded and rebinding.is_python(change.path))):
        return ""

    def original(path: str) -> rebinding.Source:
        return rebinding.Source(path, workspace.original(path).decode(errors="replace"), path in layout.rules.files)

    new = rebinding.Source(change.path, _new_text(workspace, change))
    others = [original(path) for path in guarded - {change.path} if rebinding.is_python(path)]
    return rebinding.rebound(original(change.path), new, others, layout.editable)


def _writes_placeholder(workspace: Workspace, change: Changed) -> bool:
    new = text_of(workspace.path / change.path)
    return PLACEHOLDER in new and adds_placeholder(decode(workspace.content(change.old_blob, change.path)) or "", new)


def _changes_only_seeds(patch: str) -> bool:
    lines = [line for line in patch.split("\n") if not line.startswith(("+++ ", "--- "))]
    old, new = ([line[1:] for line in lines if line.startswith(sign)] for sign in "-+")
    if old == new or [_NUMBER.sub("0", line) for line in old] != [_NUMBER.sub("0", line) for line in new]:
        return False
    for was, line in zip(old, new, strict=True):
        for before, after in zip(_NUMBER.finditer(was), _NUMBER.finditer(line), strict=True):
            if before[0] == after[0]:
                continue
            name = re.search(r"\b(\w+)(?:\s*:\s*int)?\W*$", line[max(0, after.start() - 200) : after.start()])
            if not (name and SEED.search(name[1])):
                return False
    return True
