"""The loop's options: a config, and who proposes the changes."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field

from autoresearch_nb._util.disk import user_path
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.folders import run_folders
from autoresearch_nb.engine.options import default_repo
from autoresearch_nb.experiment import preflight
from autoresearch_nb.experiment.config import CONFIG, Config
from autoresearch_nb.workflows.loop import function_proposer

BUILT_IN: tuple[Literal["optuna", "manual", "model"], ...] = ("optuna", "manual", "model")
_PATIENCE = 15


class LoopOptions(Config):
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
        values["config"] = values.get("config") or cls.inherited(values)
        if not any(values.get(name) for name in ("config", "scope", "verify")):
            plans = run_folders(user_path(values.get("repo") or default_repo(), "repo") / "plan")
            values["config"] = next((folder for folder in plans if (folder / CONFIG).exists()), None)
        # The config's values are stored, so that a run does not change when the file does.
        options = cls.with_config(values.pop("config", None), values)
        if options.verify is None and len(options.scope) == 1 and options.scope[0].endswith(".ipynb"):
            options = options.model_copy(update={"verify": options.scope[0]})
        if options.proposer and ".py:" in options.proposer:
            options = options.model_copy(update={"proposer": str(options.repo / options.proposer)})
        return options

    @property
    def plateau(self) -> int | None:
        return self.patience or (None if self.iterations or self.hours else _PATIENCE)


def check(options: LoopOptions, attended: bool) -> None:
    if missing := [name for name in ("goal", "scope", "metric", "direction", "verify") if not getattr(options, name)]:
        raise InputError(
            f"The config has no {join(missing, 'or')}. Give {'it' if len(missing) == 1 else 'them'}, or let `plan` "
            "work the config out."
        )
    preflight.check_settings(options)
    if options.proposer and options.agent:
        raise InputError("proposer: there is an agent too. Give one of them.")
    if options.proposer == "model" and not options.model:
        raise InputError("proposer: it is the model, and there is none. Give `model`.")
    if options.proposer and options.proposer not in BUILT_IN:
        function_proposer.find(options.proposer)
    preflight.refuse_credentials(options)
