"""The loop's options: a config, and who proposes the changes."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field

from autoresearch_nb._util.disk import user_path
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.context import CONFIG
from autoresearch_nb.engine.folders import run_folders
from autoresearch_nb.engine.options import default_repo
from autoresearch_nb.experiment import preflight
from autoresearch_nb.experiment.config import Config
from autoresearch_nb.workflows.loop import function_proposer

BUILT_IN: tuple[Literal["optuna", "manual", "model"], ...] = ("optuna", "manual", "model")
_PATIENCE = 15


class LoopOptions(Config):
    """The config may also be a mapping. It needs goal, scope, metric, direction and verify, and keywords override it.

    The proposer may be a function that edits the files under the path that it is given and returns a description.
    By default it is `agent`, else `model`, else Optuna if a constant is marked, else manual.
    """

    subject = "config"

    config: str | None = Field(
        None, description="A config file, or the folder of a plan or a probe. Default: the newest plan."
    )
    proposer: str | None = Field(None, description="optuna, manual, model, or a function as file.py:name.")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        values = dict(given)
        if callable(values.get("proposer")):
            values["proposer"] = function_proposer.register(values["proposer"])
        options = super().parse(values)
        if options.verify is None and len(options.scope) == 1 and options.scope[0].endswith(".ipynb"):
            options = options.model_copy(update={"verify": options.scope[0]})
        if options.proposer and ".py:" in options.proposer:
            options = options.model_copy(update={"proposer": str(options.repo / options.proposer)})
        return options

    @classmethod
    def take_source(cls, values: dict[str, Any]) -> Any:
        source = values.pop("config", None)
        if source or values.get("scope") or values.get("verify") or cls.inherited(values):
            return source
        plans = run_folders(user_path(values.get("repo") or default_repo(), "repo") / "plan")
        return next((folder for folder in plans if (folder / CONFIG).exists()), None)

    @property
    def plateau(self) -> int | None:
        return self.patience or (None if self.iterations or self.hours else _PATIENCE)

    def check(self, *, attended: bool) -> None:
        if missing := [name for name in ("goal", "scope", "metric", "direction", "verify") if not getattr(self, name)]:
            them = "it" if len(missing) == 1 else "them"
            raise InputError(
                f"The config has no {join(missing, 'or')}. Give {them}, or let `plan` work the config out."
            )
        preflight.check_settings(self)
        if self.proposer and self.agent:
            raise InputError("proposer: there is an agent too. Give one of them.")
        if self.proposer == "model" and not self.model:
            raise InputError("proposer: it is the model, and there is none. Give `model`.")
        if self.proposer and self.proposer not in BUILT_IN:
            function_proposer.find(self.proposer)
        preflight.refuse_credentials(self)
