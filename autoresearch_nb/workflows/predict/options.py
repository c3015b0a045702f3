"""The options of a panel's review."""

from typing import Annotated, Literal

from pydantic import Field

from autoresearch_nb.engine.options import ANY_CASE
from autoresearch_nb.workflows._shared.code_map import ReviewOptions
from autoresearch_nb.workflows.predict.personas import panel

_DEPTHS = {"shallow": (3, 1), "standard": (5, 2), "deep": (8, 3)}


class PredictOptions(ReviewOptions):
    workflow = "predict"
    subject = "goal"

    goal: str | None = Field(None, description="What to look for, or a planned change. Default: any trouble.")
    depth: Annotated[Literal["shallow", "standard", "deep"], ANY_CASE] = Field(
        "standard", description="Reviewers and rounds: shallow (3, 1), standard (5, 2) or deep (8, 3)."
    )
    personas: int | None = Field(None, ge=3, le=8, description="How many reviewers, from 3 to 8. Default: by depth.")
    rounds: int | None = Field(None, ge=1, le=3, description="Rounds of debate, from 1 to 3. Default: by depth.")
    max_findings: int = Field(40, ge=1, le=200, description="Shared out among the reviewers. Default: 40.")
    adversarial: bool = Field(False, description="Seat hostile reviewers: a breaker, a cheater, an insider and others.")
    incremental: bool = Field(
        False, description="Review only the files that have changed, and keep the other findings."
    )

    @property
    def panel(self) -> list[str]:
        return panel(self.personas or _DEPTHS[self.depth][0], adversarial=self.adversarial)

    @property
    def planned_rounds(self) -> int:
        """A person does not debate with themselves."""
        return (self.rounds or _DEPTHS[self.depth][1]) if self.model else 1

    @property
    def allowance(self) -> int:
        """Of findings, for each reviewer."""
        return -(-self.max_findings // len(self.panel))
