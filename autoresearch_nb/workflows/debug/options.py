"""Debug's options."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from autoresearch_nb._util import paths
from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.options import ANY_CASE, CommaList
from autoresearch_nb.experiment import command_safety, snapshot
from autoresearch_nb.project import git
from autoresearch_nb.project.files import check_repo, check_scope
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.issues import FailOn
from autoresearch_nb.workflows.debug.records import Technique

_DEPTHS = {"quick": 5, "shallow": 5, "standard": 15, "deep": 30}


class DebugOptions(FailOn):
    """With no symptom it hunts for any bug. With no model it runs the checks, reads tracebacks and bisects."""

    subject = "symptom"

    symptom: str | None = Field(None, description="What goes wrong: words, a traceback, or a .txt, .log or .md file.")
    scope: CommaList = Field([], description="Globs for the files in which to look for the cause.")
    command: str | None = Field(None, description="A command that fails because of the bug.")
    guard: str | None = Field(None, description="The command that runs the project's tests. Default: it is detected.")
    good: str | None = Field(None, description="A commit or a tag at which it still worked. Default: it is searched.")
    depth: Annotated[Literal["quick", "shallow", "standard", "deep"], ANY_CASE] = Field(
        "standard", description="quick, standard or deep: at most 5, 15 or 30 experiments."
    )
    iterations: int | None = Field(None, ge=1, description="The most experiments, in place of `depth`.")
    severity: Annotated[Literal["critical", "high", "medium", "low"], ANY_CASE] = Field(
        "low", description="Report only bugs that are at least this severe: critical, high, medium or low."
    )
    technique: Technique | None = Field(None, description="The one technique that the model may use, such as trace.")
    timeout: float = Field(30, gt=0, allow_inf_nan=False, description="Seconds for a model's experiment. Default: 30.")
    allow: bool = Field(False, description="Run the model's experiments without asking first.")
    fix: bool = Field(False, description="Go on to fix the bugs, as chain=fix does.")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        symptom = given.get("symptom")
        if isinstance(symptom, str) and symptom.endswith((".txt", ".log", ".md")):
            is_a_name = symptom.split() == [symptom] or paths.existing(symptom, given.get("repo"), os.path.isfile)
            symptom = Path(symptom) if is_a_name else symptom
        if isinstance(symptom, Path):
            symptom = read_text(paths.find(symptom, "symptom", given.get("repo")), "symptom")
        options = super().parse({**given, "symptom": redact(symptom.strip()) if isinstance(symptom, str) else symptom})
        if options.fix and "fix" not in options.chain:
            return options.model_copy(update={"chain": ["fix", *options.chain]})
        return options

    def for_agent(self) -> Self:
        return self if "allow" in self.model_fields_set else self.model_copy(update={"allow": True})

    @property
    def limit(self) -> int:
        return self.iterations or _DEPTHS[self.depth]

    def check(self, *, attended: bool) -> None:
        check_repo(self.repo)
        snapshot.locate(self.repo, "debug makes its private copy")
        check_scope(self.repo, self.scope)
        for name in ("command", "guard"):
            command_safety.refuse_to_keep(name, getattr(self, name) or "", self.repo)
        if self.good and not git.commit_of(self.repo, self.good):
            raise InputError(f"good: there is no commit {self.good!r}. Give a commit, a tag or a branch.")
