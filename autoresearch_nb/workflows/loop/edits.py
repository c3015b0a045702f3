"""A model's change, as replacements of text that code carries out."""

from pathlib import Path

from pydantic import BaseModel, Field

from autoresearch_nb.experiments import notebooks


class Edit(BaseModel):
    path: str = Field(max_length=300)
    old: str = Field(description="Text that is in the file exactly once, copied exactly. Empty for a new file.")
    new: str


class Change(BaseModel):
    description: str = Field(max_length=200, description="The change, in one line.")
    edits: list[Edit] = Field(max_length=8)


class EditError(Exception):
    """The edit does not fit the file."""


def fault(shown: str, change: Change) -> str:
    if not any(edit.old != edit.new for edit in change.edits):
        return "it changes nothing"
    missing = next((edit for edit in change.edits if edit.old not in shown), None)
    return f"the old text {missing.old[:80]!r} is not in the files shown" if missing else ""


def apply(root: Path, change: Change) -> None:
    for edit in change.edits:
        path = root / edit.path
        if not path.resolve().is_relative_to(root.resolve()) or ".git" in Path(edit.path).parts:
            raise EditError(f"{edit.path} is outside the scope")
        if not edit.old and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(edit.new.encode(errors="replace"))
            continue
        if not path.is_file():
            raise EditError(f"there is no file {edit.path}")
        text = path.read_bytes().decode(errors="surrogateescape")
        notebook = notebooks.load(text) if path.suffix == ".ipynb" else None
        cells = notebooks.code_cells(notebook) if notebook else []
        parts = [notebooks.source(cell) for cell in cells] if notebook else [text]
        old, new = (side.replace("\n", "\r\n") if "\r\n" in parts[0] else side for side in (edit.old, edit.new))
        if not old or (count := sum(part.count(old) for part in parts)) != 1:
            raise EditError(f"the text to replace is in {edit.path} {count if old else 'no'} times, and not once")
        for cell, part in zip(cells, parts, strict=False):
            notebooks.set_source(cell, part.replace(old, new))
        changed = notebooks.dump(notebook, text) if notebook else text.replace(old, new)
        path.write_bytes(changed.encode(errors="surrogateescape"))
