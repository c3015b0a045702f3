"""The plan's options: whatever part of the config is known already."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.experiment import preflight
from autoresearch_nb.experiment.config import CONFIG, Config, is_block


class PlanOptions(Config):
    subject = "goal"

    goal: str | None = Field(
        None, max_length=2000, description="What to improve, an earlier run or handoff, or a pasted block."
    )
    launch: bool | None = Field(None, description="Start the loop once the checks pass, without asking.")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        values = dict(given)
        goal = values.get("goal")
        if isinstance(goal, str) and not is_block(goal):
            goal = values["goal"] = re.sub(r"^\s*[$/]autoresearch(?:[ :]plan)?\b\s*(?:Goal:\s*)?", "", goal)
        return cls.with_config(values.pop("goal") if _is_config(goal) else cls.inherited(values), values)


def _is_config(goal: Any) -> bool:
    if not isinstance(goal, str):
        return isinstance(goal, Path)
    is_folder = os.path.exists(f"{goal}/{CONFIG}")  # noqa: PTH110 - a goal may be too long for a Path
    return is_folder or is_block(goal) or goal.endswith((".yml", ".yaml", "command.txt"))


def check(options: PlanOptions, attended: bool) -> None:
    if options.goal is None and not attended:
        raise InputError('goal: there is none, and nobody to ask. Give one, such as "Lower the validation loss".')
    preflight.check_settings(options)
    preflight.refuse_credentials(options)
