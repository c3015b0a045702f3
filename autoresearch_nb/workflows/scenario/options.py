"""The options of an exploration of scenarios."""

from typing import Annotated, Literal

from pydantic import Field

from autoresearch_nb.engine.options import ANY_CASE, CommaList
from autoresearch_nb.workflows._shared.inputs import check_project, check_subject
from autoresearch_nb.workflows._shared.issues import FailOn

EXAMPLE = "A customer places an order, and the merchant is told by webhook"
_ITERATIONS = {"shallow": 10, "standard": 25, "deep": 50}

Format = Literal[
    "markdown", "gherkin", "json", "use-cases", "user-stories", "test-scenarios", "threat-scenarios", "mixed"
]


class ScenarioOptions(FailOn):
    subject = "scenario"

    scenario: str | None = Field(None, max_length=4000, description="The feature or flow to explore.")
    domain: str = Field(
        "software", max_length=200, description="Such as software (the default), product, business or security."
    )
    scope: CommaList = Field([], description="Globs for the files to read, such as src/**. Default: the whole project.")
    focus: str | None = Field(
        None, max_length=1000, description="A dimension to put first, such as recovery, or a concern in your own words."
    )
    format: Annotated[Format, ANY_CASE] = Field(
        "markdown",
        description="How the situations are shown: markdown (the default), gherkin, json, use-cases, user-stories, "
        "test-scenarios, threat-scenarios or mixed.",
    )
    depth: Annotated[Literal["shallow", "standard", "deep"], ANY_CASE] = Field(
        "standard", description="shallow, standard (the default) or deep: 10, 25 or 50 iterations."
    )
    iterations: int | None = Field(
        None, ge=1, le=500, description="The most iterations, each one dimension's turn. It overrides the depth."
    )

    @property
    def cap(self) -> int:
        return self.iterations or _ITERATIONS[self.depth]

    def check(self, *, attended: bool) -> None:
        check_project(self.repo, self.scope)
        check_subject("scenario", self.scenario, EXAMPLE, attended=attended)
