"""From edits to the patches that make them, and that can take them back."""

import os
from collections.abc import Sequence

from pydantic import BaseModel

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.workflows._shared.docs.files import EDITED, Files
from autoresearch_nb.workflows._shared.docs.records import Patch
from autoresearch_nb.workflows._shared.docs.source import in_order, inverse, surroundings
from autoresearch_nb.workflows._shared.file_changes import action_fault
from autoresearch_nb.workflows._shared.findings import Edit


class Plan(BaseModel):
    patches: list[Patch] = []
    notes: dict[str, str] = {}
    dismissed: dict[str, str] = {}
    left: dict[str, str] = {}
    """Why a document gets no patch."""

    def edit(self, files: Files, path: str, edits: Sequence[Edit], *, digest: str | None, is_new: bool = False) -> None:
        """`digest` is that of the text for which the edits were made. Of two that overlap, the first is made."""
        try:
            source = files.source(path)
            if source.digest != (digest or source.digest):
                raise InputError(EDITED)
        except InputError as error:
            self.left[path] = str(error)
            return
        kept: list[Edit] = []
        for edit in in_order(edits):
            if not source.accepts(edit):
                self.left[path] = f"its encoding, {source.codec}, cannot hold the new text"
                return
            kept += [edit] * (edit.old != edit.new and not (kept and edit.at < kept[-1].at + len(kept[-1].old)))
        if kept:
            after = source.edited(kept)
            patch = Patch(path=path, before=source.digest, after=after.digest, edits=kept, is_new=is_new)
            patch.surroundings = [surroundings(after.text, edit) for edit in inverse(kept)]
            self.patches.append(patch)

    def write(self, files: Files, path: str, text: str, *, may_replace: bool) -> None:
        is_new = not os.path.lexists(files.root / path) and not files.has_patched(path)
        files.new.update([path] * is_new)
        if fault := action_fault(files.root, path, "modify" if os.path.lexists(files.root / path) else "create"):
            self.left[path] = fault
        elif (old := files.source(path).text) and not may_replace:
            self.left[path] = "it was written meanwhile"
        else:
            self.edit(files, path, [Edit(path=path, at=0, old=old, new=text)], digest=None, is_new=is_new)
