"""Keeps the holdout from a proposer that can read the copy."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from autoresearch_nb.experiment import protection
from autoresearch_nb.workflows.loop.state import LoopState


@contextlib.contextmanager
def holdout_hidden(state: LoopState, root: Path) -> Iterator[None]:
    """Takes away the files that only the holdout's command names."""
    options, hidden = state.options, {}
    if options.holdout and state.start.proposer in ("agent", "function"):
        shared = f"{options.verify} {options.guard}"
        named = protection.files_run_by(options.holdout, state.evaluator.workspace.files())
        named |= {word.rpartition("=")[2] for word in options.holdout.split()}
        for name in (name.strip("\"'") for name in named):
            path = root / name
            is_ours = path.resolve().is_relative_to(root.resolve()) and name not in state.start.layout.editable
            if name not in shared and is_ours and path.is_file() and not path.is_symlink():
                hidden[path] = path.read_bytes(), path.stat().st_mode
                path.unlink()
    try:
        yield
    finally:
        for path, (content, mode) in hidden.items():
            if not path.exists() and path.parent.is_dir():
                path.write_bytes(content)
                path.chmod(mode)
