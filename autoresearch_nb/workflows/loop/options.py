"""The loop's options: a config, and who proposes the changes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from autoresearch_nb._util import paths
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.compute.devices import gpus_here, parse_devices
from autoresearch_nb.engine.context import CONFIG
from autoresearch_nb.engine.folders import run_folders
from autoresearch_nb.engine.options import ANY_CASE, CommaList
from autoresearch_nb.experiment import preflight, snapshot, tasks
from autoresearch_nb.experiment.commands import refuse_credentials
from autoresearch_nb.experiment.config import Config
from autoresearch_nb.workflows.loop import function_proposer

BUILT_IN: tuple[Literal["optuna", "manual", "model"], ...] = ("optuna", "manual", "model")
_PATIENCE = {"greedy": 15, "population": 60}


class LoopOptions(Config):
    """The config may also be a mapping. It needs goal, scope, metric, direction and verify, and keywords override it.

    The proposer may be a function that edits the files under the path that it is given and returns a description.
    By default it is `agent`, else `model`, else Optuna if a constant is marked, else manual.
    """

    subject = "config"
    # The loop that a plan launched is the loop of that plan's config, however it is named.
    incidental = Config.incidental | {"known", "measured", "scheduler"}

    config: str | None = Field(
        None, description="A config file, or the folder of a plan, a probe or a task. Default: the project's newest."
    )
    proposer: str | None = Field(None, description="optuna, manual, model, or a function as file.py:name.")

    jobs: int | None = Field(
        None, ge=1, le=256, description="How many attempts are under way at once. Default: 1, or one for each device."
    )
    devices: CommaList = Field([], description="One for each job: GPUs as 0,1, or cores as cpu:0-3,cpu:4-7 or cpu.")
    scheduler: str | None = Field(None, description="The address of a Dask scheduler, whose workers take the readings.")
    strategy: Annotated[Literal["greedy", "population"], ANY_CASE] = Field(
        "greedy", description="greedy builds on the best code, and population on many programs. Default: greedy."
    )

    origin: str = Field("", exclude=True)
    """The config that was taken though none was named."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Keywords that are no whole config by themselves override the project's newest one."""
        options = cls._parse(given)
        if not options.missing or given.get("config") or options.known.stages:
            return options
        newest = _newest_config(options.repo) or (options.repo if tasks.is_task(options.repo) else None)
        return cls._parse({**given, "config": newest, "origin": str(newest)}) if newest else options

    @classmethod
    def _parse(cls, given: Mapping[str, Any]) -> Self:
        values = dict(given)
        if callable(values.get("proposer")):
            values["proposer"] = function_proposer.register(values["proposer"])
        if not isinstance(scheduler := values.get("scheduler"), str | None):  # a cluster, or a client
            address = getattr(scheduler, "scheduler_address", None) or getattr(scheduler, "scheduler", None)
            values["scheduler"] = getattr(address, "address", address) or repr(scheduler)
        options = super().parse(values)
        if options.verify is None and len(options.scope) == 1 and options.scope[0].endswith(".ipynb"):
            options = options.model_copy(update={"verify": options.scope[0]})
        if options.proposer and ".py:" in options.proposer:
            file, _, name = options.proposer.rpartition(":")
            options = options.model_copy(
                update={"proposer": f"{options.repo / paths.from_root(file, options.repo)}:{name}"}
            )
        return options

    @classmethod
    def take_source(cls, values: dict[str, Any]) -> Any:
        return values.pop("config", None)

    @property
    def missing(self) -> list[str]:
        return [name for name in ("goal", "scope", "metric", "direction", "verify") if not getattr(self, name)]

    @property
    def notices(self) -> list[str]:
        notices = [f"The settings that were not given come from `{self.origin}`."] if self.origin else []
        if tasks.is_task(self.repo) and not snapshot.is_in_git(self.repo):
            notices.append("The folder gets a `.git`, where the loop keeps its results. Its files stay as they are.")
        has_gpus = any(device.gpus for device in parse_devices(self.devices, self.slots))
        if has_gpus and not self.scheduler and gpus_here() is None:
            notices.append("`devices` names GPUs, and `nvidia-smi` finds none here. For cores, write cpu:0,cpu:1.")
        return notices

    @property
    def is_portable(self) -> bool:
        return not re.match(r"__main__:|.*:.*<", self.proposer or "")  # a function of a notebook, or an inner one

    @property
    def plateau(self) -> int | None:
        return self.patience or (None if self.iterations or self.hours else _PATIENCE[self.strategy])

    @property
    def slots(self) -> int:
        return self.jobs or len(self.devices) or 1

    def config_keys(self) -> dict[str, Any]:
        """Without the scheduler, whose address does not last."""
        return super().config_keys() | self.model_dump(include={"jobs", "devices", "strategy"}, exclude_defaults=True)

    def refuse_by_hand(self) -> None:
        if self.slots > 1 or self.strategy == "population":
            raise InputError(
                f"{'jobs' if self.slots > 1 else 'strategy'}: changes that you make by hand come one at a time, from "
                "your own files. Give an `agent`, a `model` or a `proposer`, or mark a constant with `# tune`."
            )

    def check(self, *, attended: bool) -> None:
        if missing := self.missing:
            them = "it" if len(missing) == 1 else "them"
            raise InputError(
                f"The config has no {join(missing, 'or')}. Give {them}, or let `plan` work the config out."
            )
        preflight.check_settings(self)
        if self.proposer and self.agent:
            raise InputError("proposer: there is an agent too. Give one of them.")
        if self.proposer == "model" and not self.model:
            raise InputError("proposer: it is the model, and there is none. Give `model`.")
        refuse_credentials(self)
        for device in parse_devices(self.devices, self.slots):
            if not self.scheduler:
                device.cores_here()
                device.check_gpus_here()
        if self.proposer == "manual":
            self.refuse_by_hand()

    def load_code(self) -> None:
        if self.proposer and self.proposer not in BUILT_IN:
            function_proposer.find(self.proposer)
        if self.scheduler:
            from autoresearch_nb.compute.cluster import connect

            connect(self.scheduler).close()


def _newest_config(repo: Path) -> Path | None:
    """Of the one in the project's root, and that of the plan that was used last."""
    planned = next((folder for folder in run_folders(repo / "plan") if (folder / CONFIG).exists()), None)
    found = [folder / CONFIG for folder in (planned, repo) if folder and (folder / CONFIG).is_file()]
    return max(found, key=lambda path: path.stat().st_mtime_ns, default=None)
