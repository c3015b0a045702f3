"""A model's change, as replacements of text that code carries out."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from autoresearch_nb._util import disk_space
from autoresearch_nb.experiment.source_files import EditError, SourceFile, replace_text
from autoresearch_nb.project.secrets import PLACEHOLDER, Verbatim

HOW = (
    "In each edit, `old` is text that stands in the file exactly once, copied exactly (or empty, for a new file), and "
    "`new` is what replaces it. `description` says in one line what you changed, with the values. `notes` may "
    "hold, in a sentence or two, what you have learnt that later attempts should know."
)


class Replacement(BaseModel):
    path: Verbatim = Field(max_length=300)
    old: Verbatim
    new: Verbatim


class Change(BaseModel):
    edits: list[Replacement] = Field(max_length=20)
    description: str = Field(max_length=200)
    notes: str = ""


def fault(shown: str, change: Change) -> str:
    if not any(edit.old != edit.new for edit in change.edits):
        return "it changes nothing"
    if any(PLACEHOLDER in edit.path + edit.old + edit.new for edit in change.edits):
        return f"{PLACEHOLDER} stands for a secret that you were not shown, so keep those lines out of your edits"
    for edit in change.edits:
        old = edit.old.replace("\r\n", "\n")
        if old not in shown:
            return f"the old text {old[:80]!r} is not in the files shown"
        file = shown.partition(f"\n--- {edit.path}\n")[2].partition("\n--- ")[0]
        if old and (count := file.count(old)) > 1:
            return f"the old text {old[:80]!r} is in {edit.path} {count} times, so quote more of what is around it"
    return ""


def _located(root: Path, edit: Replacement, editable: Sequence[str]) -> Replacement:
    """Small models make paths up. Text that stands in just one editable file shows which file is meant."""
    if not edit.old or edit.path in editable:
        return edit
    files = {path: SourceFile(root / path) for path in editable[:300] if (root / path).is_file()}
    holders = [path for path, file in files.items() if any(file.counts(edit.old))]
    is_real = (root / edit.path).is_file() and (root / edit.path).resolve().is_relative_to(root.resolve())
    return edit.model_copy(update={"path": holders[0]}) if len(holders) == 1 and not is_real else edit


def apply(root: Path, change: Change, editable: Sequence[str]) -> list[str]:
    """Makes the edits that fit, and says why each of the others does not. Measuring shows whether a part will do."""
    faults = []
    for edit in change.edits:
        try:
            replace_text(root, _located(root, edit, editable).path, edit.old, edit.new)
        except (EditError, OSError, ValueError) as error:
            if disk_space.is_full(error):
                raise
            faults.append(str(error))
    return faults
