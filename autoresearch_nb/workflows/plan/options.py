"""The plan's options: whatever part of the config is known already."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from autoresearch_nb.core.errors import InputError
from autoresearch_nb.experiments import checks
from autoresearch_nb.experiments.settings import CONFIG, Settings


class PlanOptions(Settings):
    subject = "goal"

    goal: str | None = Field(None, max_length=2000, description="What to improve, or the folder of a probe.")
    launch: bool | None = Field(None, description="Start the loop once the checks pass, without asking.")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        values = dict(given)
        goal = values.get("goal")
        is_config = isinstance(goal, str) and (goal.endswith((".yml", ".yaml")) or os.path.exists(f"{goal}/{CONFIG}"))  # noqa: PTH110 - a goal may be too long for a Path
        source = values.pop("goal") if is_config or isinstance(goal, Path) or hasattr(goal, "path") else None
        return cls.with_config(source, values)


def check(options: PlanOptions, attended: bool) -> None:
    if options.goal is None and not attended:
        raise InputError('goal: there is none, and nobody to ask. Give one, such as "Lower the validation loss".')
    checks.check_settings(options)
    checks.refuse_credentials(options)
