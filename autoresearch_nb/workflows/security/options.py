"""The options of an audit."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.engine.options import ANY_CASE, CommaList
from autoresearch_nb.workflows._shared.code_map import ReviewOptions
from autoresearch_nb.workflows.security.scanners import COMMANDS

_DEPTHS = {"shallow": 5, "quick": 5, "standard": 15, "deep": 30}


class SecurityOptions(ReviewOptions):
    """It reads the code, and sends nothing at any running service. pip-audit and npm ask their advisory databases."""

    workflow = "security"
    subject = "focus"

    focus: str | None = Field(None, description="What to look at most, such as authentication. Default: everything.")
    depth: Annotated[Literal["shallow", "quick", "standard", "deep"], ANY_CASE] = Field(
        "standard", description="How many attack vectors a model traces: shallow (5), standard (15) or deep (30)."
    )
    iterations: int | None = Field(None, ge=1, le=100, description="That number itself. Default: by depth.")
    scanners: CommaList = Field([], description="ruff, bandit, pip-audit, npm, or none. Default: those installed.")
    diff: bool = Field(False, description="Audit the files that have changed; mark findings new, fixed or recurring.")
    fix: bool = Field(False, description="Have the model write a patch for confirmed critical and high findings.")

    @field_validator("scanners")
    @classmethod
    def _known_scanners(cls, given: list[str]) -> list[str]:
        names = [name.lower().removesuffix(" audit") for name in given]
        if unknown := [name for name in names if name not in (*COMMANDS, "none")]:
            raise ValueError(f"{unknown[0]!r} is not a scanner. {suggest(unknown[0], [*COMMANDS, 'none'])}")
        return names

    @property
    def allowed_scanners(self) -> list[str]:
        return [name for name in COMMANDS if name in self.scanners or not self.scanners]

    @property
    def cap(self) -> int:
        return self.iterations or _DEPTHS[self.depth]

    def check(self, *, attended: bool) -> None:
        super().check(attended=attended)
        if self.fix and not self.model:
            raise InputError("fix: it takes a model to write the changes. Give `model`, or leave `fix` out.")
