"""The plan's options: whatever part of the config is known already."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field

from autoresearch_nb._util import paths
from autoresearch_nb.engine.context import CONFIG
from autoresearch_nb.experiment import preflight, tasks
from autoresearch_nb.experiment.commands import refuse_credentials
from autoresearch_nb.experiment.config import Config, is_block
from autoresearch_nb.workflows._shared.inputs import check_subject


class PlanOptions(Config):
    """Each key of a loop's config is an option, and what is given is not asked. A launched loop is `run.next`."""

    subject = "goal"

    goal: str | None = Field(
        None, max_length=2000, description="What to improve, an earlier run or handoff, or a pasted block."
    )
    launch: bool | None = Field(None, description="Start the loop once the checks pass, without asking.")

    @classmethod
    def take_source(cls, values: dict[str, Any]) -> Any:
        goal = values.get("goal")
        if isinstance(goal, str) and not is_block(goal):
            goal = values["goal"] = re.sub(r"^\s*[$/]autoresearch(?:[ :]plan)?\b\s*(?:Goal:\s*)?", "", goal)
        return values.pop("goal") if _is_config(goal, values.get("repo")) else None

    def check(self, *, attended: bool) -> None:
        if self.goal is None:
            check_subject("goal", None, "Lower the validation loss", attended=attended)
        preflight.check_settings(self)
        refuse_credentials(self)


def _is_config(goal: Any, repo: object) -> bool:
    if not isinstance(goal, str):
        return isinstance(goal, Path)
    folder = paths.existing(goal, repo)
    is_folder = paths.existing(f"{goal}/{CONFIG}", repo) is not None or bool(folder and tasks.is_task(folder))
    return is_folder or is_block(goal) or goal.endswith((".yml", ".yaml", "command.txt"))
