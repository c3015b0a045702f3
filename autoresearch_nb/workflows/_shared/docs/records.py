"""Documents and the changes to them, as events hold them. A field may be added, with a default, and none may change."""

from pydantic import BaseModel

from autoresearch_nb.workflows._shared.findings import Edit


class Module(BaseModel):
    """Documents that are reviewed together, and beyond which no fix reaches."""

    name: str
    folder: str
    profile: str
    documents: list[str]
    context: list[str] = []
    """Documents that are read for what they define, and never changed."""


class Patch(BaseModel):
    """All that a round does to one file. It can be turned round, so no copy of the file is kept."""

    path: str
    before: str
    after: str
    edits: list[Edit]
    surroundings: list[tuple[str, str]] = []
    """The text on either side of each edit, by which it is found again after somebody has edited the file."""
    is_new: bool = False
    """It makes the file, so taking it back removes that."""


class WriteResult(BaseModel):
    """What came of writing."""

    left: dict[str, str] = {}
    """Why a file was left alone."""
    diffs: dict[str, str] = {}
    """For each file that was written: how it now differs from what the run found."""


class Survey(BaseModel):
    """What is left of the run's patches in the files as they are now, whoever has edited them."""

    diffs: dict[str, str] = {}
    overwritten: list[tuple[str, int, int]] = []
    """The edits that are gone: the file, the number of its patch, and the edit's place."""
    outdated: list[str] = []
    """In a dry run: the files that were edited, so that their patches no longer fit."""
    mended: list[str] = []
    """The warnings of a cascade whose mention is gone."""
