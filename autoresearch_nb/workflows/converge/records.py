"""What a convergence's events hold. It is stored, so a field may be added, with a default, and none may change."""

from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.project.secrets import Verbatim
from autoresearch_nb.workflows._shared.docs.records import Patch
from autoresearch_nb.workflows._shared.findings import Finding


class Review(BaseModel):
    findings: list[Finding] = []
    checked: int = 0
    total: int = 0
    read: dict[str, str] = {}
    """The digest of each file that was read."""
    waves: dict[str, int] = {}
    """The wave in which a file was read, if not the first."""
    judgement: int | None = None
    """Which of the module's judgements it includes."""
    unjudged: list[str] = []
    """The rules that were not checked, since they need a model."""


class Change(BaseModel):
    path: str = Field(max_length=1000)
    old: Verbatim = Field(
        max_length=10_000, description="Copied exactly, without line numbers, and long enough to occur only once."
    )
    new: Verbatim = Field(max_length=20_000, description="What takes its place. To add text, repeat `old` with it.")


class Proposal(BaseModel):
    label: str = Field(max_length=300, description="What it does, in a few words: 'allow 5 attempts in the design'.")
    changes: list[Change] = Field(min_length=1, max_length=40, description="Every place that must change with it.")
    why: str = Field(
        default="", max_length=1000, description="Only if the evidence favours this fix: what does, in a clause."
    )


class Advice(BaseModel):
    """On one of the program's findings."""

    id: str = Field(max_length=100)
    fixes: list[Proposal] = Field(default=[], max_length=4)
    false_alarm: str = Field(
        default="", max_length=1000, description="Only for a guess that is wrong: why the text is right."
    )


class Judgement(BaseModel):
    """What a model holds of a module, as its documents were then."""

    read: dict[str, str] = {}
    texts: dict[str, str] = {}
    """Redacted."""
    findings: list[Finding] = []
    advice: dict[str, Advice] = {}
    """By the id of a finding, whether its own or the rules'."""
    skipped: list[str] = []
    """The documents that it did not review."""
    uncaused: list[str] = []
    """Its new findings that quote no changed line. They count, but are no reason to revert the round before."""


class AppliedFix(BaseModel):
    finding: str
    path: str
    line: int
    what: str
    why: str
    at: int = -1
    """The place of its first edit in the patch's file."""


class FixPlan(BaseModel):
    patches: list[Patch] = []
    changes: list[AppliedFix] = []
    elsewhere: list[Finding] = []
    """Mentions of a changed name that the cascade may not touch."""


class Decision(BaseModel):
    choice: Literal["fix", "edited", "leave", "because"]
    text: str = ""
    """The fix's label, or the reason."""
    digest: str = ""
    """The fix's, if a model proposed it."""
