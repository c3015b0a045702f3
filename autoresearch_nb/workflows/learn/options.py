"""The options of a run of learn."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.options import ANY_CASE, CommaList
from autoresearch_nb.workflows._shared.file_changes import ProjectPath, action_fault
from autoresearch_nb.workflows._shared.inputs import check_project
from autoresearch_nb.workflows._shared.issues import FailOn
from autoresearch_nb.workflows.learn.checks.code import DOCUMENTS

Mode = Literal["check", "update", "init", "summarize", "wiki"]
_DEPTHS = {"overview": "quick", "shallow": "quick", "comprehensive": "deep"}
_ANY_DEPTH = BeforeValidator(lambda word: _DEPTHS.get(str(word).lower(), str(word).lower()))


class LearnOptions(FailOn):
    """Check only reads. `run.undo()` takes back all that the other modes wrote."""

    subject = "mode"

    mode: Annotated[Mode | None, ANY_CASE] = Field(
        None,
        description="check, update, init, summarize or wiki. "
        "Default: check; with a model update, or init if there is no more than a README.",
    )
    scope: CommaList = Field(
        [], description="Globs for the code to describe. If they match documents, only those are checked."
    )
    depth: Annotated[Literal["quick", "standard", "deep"], _ANY_DEPTH] = Field(
        "standard", description="How much a model writes: quick, standard (the default) or deep."
    )
    file: ProjectPath | None = Field(None, max_length=500, description="The one document to check, update or write.")
    scan: bool = Field(False, description="Summarize from the code, and not only from the documents.")
    topics: CommaList = Field([], description="What a model should dwell on, such as testing,deployment.")
    no_fix: bool = Field(False, description="Report what is stale after the writing, and repair nothing.")
    format: Annotated[Literal["markdown", "rst"], ANY_CASE] = Field(
        "markdown", description="Of new documents: markdown (the default) or rst. A wiki is always Markdown."
    )
    iterations: int = Field(10, ge=1, le=100, description="The most documents that init or update writes. Default: 10.")
    modules: CommaList = Field([], max_length=10, description="The folders that get a wiki page. Default: the largest.")
    force: bool = Field(False, description="Write the wiki's generated pages again.")
    ignore: CommaList = Field([], description="Names, paths and links that are never reported, such as AWS_*.")
    dry_run: bool = Field(False, description="Show the diff, and write nothing to the documents.")

    @field_validator("modules")
    @classmethod
    def _folders(cls, modules: list[str]) -> list[str]:
        return list(dict.fromkeys(name.removeprefix("./").rstrip("/") or "." for name in modules))

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        return {}

    def check(self, *, attended: bool) -> None:
        check_project(self.repo, self.scope)
        if self.mode in ("init", "wiki") and not self.model:
            raise InputError(f"mode: {self.mode} needs a model to write. Give one, or use check, update or summarize.")
        if self.file:
            if not self.file.lower().endswith(DOCUMENTS):
                raise InputError(f"file: {self.file} is not Markdown or reStructuredText. For code, use `scope`.")
            may_be_new = self.model and self.mode != "check" and not (self.repo / self.file[:250]).exists()
            if fault := action_fault(self.repo, self.file, "create" if may_be_new else "modify"):
                raise InputError(f"file: {fault}")
        for name in self.modules:
            folder = self.repo / name[:250]
            if (
                not (folder.is_dir() and folder.resolve().is_relative_to(self.repo))
                or name == "."
                or ".." in name
                or name[0] == "/"
            ):
                raise InputError(f"modules: {name} is not a folder inside the project. Give its path from {self.repo}.")
