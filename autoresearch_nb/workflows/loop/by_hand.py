"""Takes the change that the user has made in their own files."""

import filecmp
import shutil
from pathlib import Path

from autoresearch_nb._util.text import join
from autoresearch_nb.experiment import protection, snapshot
from autoresearch_nb.workflows.loop.records import Proposal
from autoresearch_nb.workflows.loop.state import LoopState

_NAMED = 5


def copy_users_files(state: LoopState, description: str, is_last: bool, root: Path, proposal: Proposal) -> None:
    repo = state.options.repo
    proposal.description, proposal.is_last = description, is_last
    proposal.reason = "Finished at the user's request." if is_last else ""
    paths = {*snapshot.project_files(repo), *state.evaluator.workspace.files()}
    for path in protection.matching(paths, state.options.scope):
        (root / path).unlink(missing_ok=True)
        if (repo / path).is_file():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repo / path, root / path, follow_symlinks=False)
    state.evaluator.workspace.stage()  # `apply` looks a losing attempt up there


def note_left_out(state: LoopState, proposal: Proposal) -> None:
    """Only the scope is taken from the user's files, so an edit elsewhere would otherwise vanish without a word."""
    repo, root = state.options.repo, state.evaluator.workspace.path
    paths = set(snapshot.project_files(repo))
    written = tuple(f"{output.rstrip('/')}/" for output in state.start.measured.outputs)
    for path in sorted(paths.difference(protection.matching(paths, state.options.scope))):
        ours, theirs = root / path, repo / path
        is_touched = theirs.stat().st_mtime >= state.started_at and not f"{path}/".startswith(written)
        if is_touched and not (ours.is_file() and filecmp.cmp(ours, theirs, shallow=False)):
            proposal.left_out = [*proposal.left_out, path][:_NAMED]
    if proposal.left_out and proposal.status in ("no-op", "duplicate"):
        outside = f"{join(proposal.left_out)} {'is' if len(proposal.left_out) == 1 else 'are'} outside the scope"
        if proposal.status == "no-op":
            proposal.status, proposal.reason = "rejected", f"{outside}, and nothing in the scope changed"
        else:
            proposal.reason += f", since {outside}"
