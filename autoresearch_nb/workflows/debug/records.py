"""What a model proposes, and what debug's events hold. It is stored, so a field may only be added, with a default."""

import posixpath
import re
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import Severity
from autoresearch_nb.models.citations import Citation
from autoresearch_nb.project.secrets import Verbatim
from autoresearch_nb.workflows._shared.checks import Outcome
from autoresearch_nb.workflows._shared.file_changes import ProjectPath
from autoresearch_nb.workflows._shared.issues import AnySeverity

END_OF_SCRIPT = "END_OF_SCRIPT"

Technique = Annotated[
    Literal[
        "direct inspection",
        "trace",
        "minimal reproduction",
        "binary search",
        "differential",
        "git bisect",
        "input variation",
        "pattern search",
        "working backwards",
    ],
    BeforeValidator(lambda name: re.sub(r"[_-]", " ", name.strip().lower()) if isinstance(name, str) else name),
]
Result = Literal["confirmed", "new_lead", "inconclusive", "disproven"]
Verdict = Literal["bad", "good", "skip"]


class Script(BaseModel):
    path: str = Field(
        max_length=100,
        pattern=r"^[A-Za-z0-9_][A-Za-z0-9_./-]*$",
        description="A new file, such as tests/test_empty_cart.py or repro.py.",
    )
    text: Verbatim = Field(min_length=1, max_length=5000)

    @property
    def patch(self) -> str:
        lines = [f"+{line}\n" for line in self.text.rstrip("\n").split("\n")]
        return f"--- /dev/null\n+++ b/{self.path}\n@@ -0,0 +1,{len(lines)} @@\n{''.join(lines)}"


class Edit(BaseModel):
    path: ProjectPath = Field(max_length=300)
    old: Verbatim = Field(min_length=1, description="Text that stands in the file exactly once.")
    new: Verbatim


class Hypothesis(BaseModel):
    statement: str = Field(max_length=1200, description="What is wrong in the code, and how it leads to the failure.")
    cause: Citation = Field(description="The line at fault, which need not be the one that raises.")
    technique: Technique
    purpose: Literal["reproduce", "observe"] = "reproduce"
    script: Script | None = Field(default=None, description="It is written into the copy before the command runs.")
    command: str = Field(min_length=1, max_length=1500, description="For bash, at the root of the copy.")
    change: list[Edit] = Field(default=[], max_length=10, description="Edits that take the cause away.")
    title: str = Field(default="", max_length=160, description="The bug, in a line.")
    severity: AnySeverity = "MEDIUM"
    impact: str = Field(default="", max_length=600, description="Who meets it, and what happens to them.")
    remedy: str = Field(default="", max_length=1000, description="What a whole fix must do.")
    earlier: str = Field(default="", max_length=20, description="The key of an earlier stage's finding that it tests.")

    @property
    def experiment(self) -> str:
        """One command that needs no file, so that no later edit can weaken it."""
        if self.script is None:
            return self.command
        path, text = self.script.path, self.script.text.rstrip("\n")
        making = f"mkdir -p {folder}\n" if (folder := posixpath.dirname(path)) else ""
        return f"{making}cat > {path} <<'{END_OF_SCRIPT}'\n{text}\n{END_OF_SCRIPT}\n{self.command}"


class Turn(BaseModel):
    hypothesis: Hypothesis | None = Field(description="null if nothing is left that is worth testing.")
    files_read: list[str] = Field(default=[], max_length=100)
    conclusion: str = Field(default="", max_length=1500, description="With null: what is known, and what is not.")


class Failure(BaseModel):
    """A check that fails, or one test of it."""

    check: str
    command: str
    test: str = ""


class Bisection(BaseModel):
    sentence: str
    tried: list[tuple[int, Verdict]] = []
    """Each by how many commits back it lies."""
    lines: list[Evidence] = []
    """What the first bad commit wrote in the source, where it stands today."""


class Trial(BaseModel):
    type: Literal["check", "hypothesis"]
    hypothesis: str
    technique: Technique
    result: Result = "inconclusive"
    reason: str = ""
    time: str = ""
    at: Evidence | None = None
    frames: list[Evidence] = []
    """The project's lines in its traceback, the innermost first."""
    outcome: Outcome | None = None
    """Of the experiment on the untouched project. None if it never ran."""
    changed: Outcome | None = None
    """Of the experiment after the model's change."""
    diff: str = ""
    title: str = ""
    severity: Severity = "MEDIUM"
    proposed: Hypothesis | None = None
    bisection: Bisection | None = None
