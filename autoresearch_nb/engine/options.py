"""The options that every workflow takes, and their errors as single lines."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from autoresearch_nb._util import limits, paths
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.markup import well_formed
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.usage import parse_budget
from autoresearch_nb.registry import STAGES

_PROJECT_GLOBS = ("scope", "protect", "link")


def _split_commas(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    return [part.strip() for item in items for part in str(item).split(",") if part.strip()]


CommaList = Annotated[list[str], BeforeValidator(_split_commas)]
ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
"""For an option that is one of a few words."""


def only_given(values: Mapping[str, Any]) -> dict[str, Any]:
    """None and "" mean "not given", which is how a notebook's parameters start out."""
    return {name: value for name, value in values.items() if value is not None and value != ""}


class Options(BaseModel):
    """Base of each workflow's options. Keywords, flags and notebook parameters all come from these fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    subject: ClassVar[str] = ""
    """The option that a command takes without a flag. An earlier run can stand in its place."""

    incidental: ClassVar[frozenset[str]] = frozenset(("budget", "chain"))
    """The options that may differ between a call and the run that it means."""

    repo: Path = Field(
        default_factory=paths.default_repo, description="The project's folder. Default: the current one."
    )
    chain: CommaList = Field([], description="Stages to go on with afterwards, such as plan,loop.")
    model: str | None = Field(
        None,
        description="provider:name, a server's URL, claude, codex, gemini, a command, caller, or none. "
        "Default: AUTORESEARCH_MODEL.",
    )
    budget: str | None = Field(None, description="Stop when the model has used this much: 200k (tokens) or 2usd.")
    known: ChainContext = ChainContext()
    """What earlier stages have established. It is stored, so that a run does not change when they do."""
    runs_later_stages: bool = Field(False, exclude=True)
    """Whether its chain may run the stages in `HANDED_OFF`. A chain that 0.1.0 stored must go on as it began."""

    @field_validator("model")
    @classmethod
    def _model_without_key(cls, model: str | None) -> str | None:
        if model and re.match(r"\w+://(?:[^/#]*@|[^#]*\?)", model):
            raise ValueError("the address would be stored, so it must hold no key. Set AUTORESEARCH_API_KEY instead.")
        return None if model is None or model.strip().lower() in ("", "none") else model.strip()

    @field_validator("budget")
    @classmethod
    def _amount(cls, budget: str | None) -> str | None:
        if budget is None or budget.lower() == "none":
            return None
        parse_budget(budget)
        return budget

    @field_validator("chain")
    @classmethod
    def _known_targets(cls, targets: list[str]) -> list[str]:
        targets = [target.lower() for target in targets if target.lower() != "none"]
        for target in targets:
            if target not in STAGES:
                raise ValueError(f"{target!r} is not a stage. {suggest(target, STAGES)}")
        return targets

    @classmethod
    def descriptions(cls) -> dict[str, str]:
        """The options that a user can give: the subject, the workflow's own, then those that all have."""
        names = sorted(cls.model_fields, key=lambda name: (name != cls.subject, name in Options.model_fields))
        return {name: text for name in names if (text := cls.model_fields[name].description)}

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        """The options that earlier stages supply. What the user gives overrides them."""
        return {cls.subject: known.topic}

    def with_context(self, known: ChainContext) -> Self:
        """After the earlier stages have changed."""
        return self.model_copy(update={"known": known})

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Options from a user."""
        for name in given:
            if name not in cls.model_fields:
                raise InputError(f"There is no option {name!r}. {suggest(name, cls.descriptions())}")
        values = only_given(given)
        for name, value in values.items():
            if isinstance(value, str):
                limits.check_length(value, limits.BRIEF_CHARACTERS, f"{name}: it", "Shorten it.")
        if isinstance(values.get(cls.subject), str):
            values[cls.subject] = well_formed(values[cls.subject])
        repo = values["repo"] = paths.locate(values.get("repo") or paths.default_repo(), "repo").resolve()
        for name in values.keys() & _PROJECT_GLOBS:
            values[name] = [paths.from_root(pattern, repo) for pattern in _split_commas(values[name])]
        if default_model := os.environ.get("AUTORESEARCH_MODEL"):
            values.setdefault("model", default_model)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(cls._explain(error)) from None

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        first = error.errors()[0]
        name = str(first["loc"][0])
        if first["type"] == "value_error":
            return f"{name}: {first['ctx']['error']}"
        rule = first["msg"].replace("Input should", "it should").partition(", unable")[0]
        given = repr(first["input"])
        given = given if len(given) <= 200 else f"{given[:60]}…"
        return f"{name}={given} cannot be used: {rule}. {cls.model_fields[name].description or ''}"

    @property
    def notices(self) -> list[str]:
        """What was taken for granted in reading these options, for whoever starts the run."""
        return []

    @property
    def is_portable(self) -> bool:
        """Whether another process could go on with the run."""
        return True

    def check(self, *, attended: bool) -> None:
        """Raises `InputError` if the options cannot work here, given whether somebody is there to answer."""

    def load_code(self) -> None:
        """The checks that run the user's code, which `check` must not. An agent's run goes without them."""

    def for_agent(self) -> Self:
        """An agent's run waits for consent to all of its commands, so it can leave out a question of its own."""
        return self

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)
