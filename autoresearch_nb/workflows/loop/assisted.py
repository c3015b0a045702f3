"""A model's change, as replacements of text that code carries out."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from autoresearch_nb._util import disk_space, notebooks

HOW = (
    "In each edit, `old` is text that stands in the file exactly once, copied exactly (or empty, for a new file), and "
    "`new` is what replaces it. `description` says in one line what you changed."
)


class Replacement(BaseModel):
    path: str = Field(max_length=300)
    old: str
    new: str


class Change(BaseModel):
    edits: list[Replacement] = Field(max_length=8)
    description: str = Field(max_length=200)


class _EditError(Exception):
    """The edit does not fit the file."""


def fault(shown: str, change: Change) -> str:
    if not any(edit.old != edit.new for edit in change.edits):
        return "it changes nothing"
    missing = next((edit for edit in change.edits if edit.old not in shown), None)
    return f"the old text {missing.old[:80]!r} is not in the files shown" if missing else ""


def _located(root: Path, edit: Replacement, editable: Sequence[str]) -> Replacement:
    """Small models make paths up. Text that stands in just one editable file shows which file is meant."""
    if not edit.old or edit.path in editable:
        return edit
    texts = {path: (root / path).read_text(errors="replace") for path in editable[:300] if (root / path).is_file()}
    holders = [
        path
        for path, text in texts.items()
        if edit.old in (notebooks.as_script(text) if path.endswith(".ipynb") else text)
    ]
    is_real = (root / edit.path).is_file() and (root / edit.path).resolve().is_relative_to(root.resolve())
    return edit.model_copy(update={"path": holders[0]}) if len(holders) == 1 and not is_real else edit


def apply(root: Path, change: Change, editable: Sequence[str]) -> list[str]:
    """Makes the edits that fit, and says why each of the others does not. Measuring shows whether a part will do."""
    faults = []
    for edit in change.edits:
        try:
            _apply(root, _located(root, edit, editable))
        except (_EditError, OSError, ValueError) as error:
            if disk_space.is_full(error):
                raise
            faults.append(str(error))
    return faults


def _apply(root: Path, edit: Replacement) -> None:
    path = root / edit.path
    if not path.resolve().is_relative_to(root.resolve()) or ".git" in Path(edit.path).parts:
        raise _EditError(f"{edit.path} is outside the scope")
    if not edit.old and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(edit.new.encode(errors="replace"))
        return
    if not path.is_file():
        raise _EditError(f"there is no file {edit.path}")
    text = path.read_bytes().decode(errors="surrogateescape")
    notebook = notebooks.load(text) if path.suffix == ".ipynb" else None
    cells = notebooks.code_cells(notebook) if notebook else []
    parts = [notebooks.source(cell) for cell in cells] if notebook else [text]
    old, new = (side.replace("\n", "\r\n") if "\r\n" in parts[0] else side for side in (edit.old, edit.new))
    if not old or (count := sum(part.count(old) for part in parts)) != 1:
        raise _EditError(f"the text to replace is in {edit.path} {count if old else 'no'} times, and not once")
    for cell, part in zip(cells, parts, strict=False):
        notebooks.set_source(cell, part.replace(old, new))
    changed = notebooks.dump(notebook, text) if notebook else text.replace(old, new)
    path.write_bytes(changed.encode(errors="surrogateescape"))
