"""How a batch is to be run: its keywords and flags, checked."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from autoresearch_nb._util.errors import InputError

_UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}


def _seconds(value: Any) -> Any:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(s|m|min|h|)", value.strip().lower()) if isinstance(value, str) else None
    return float(match[1]) * _UNITS[match[2]] if match else value


def _several(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


class BatchOptions(BaseModel):
    """Each description completes the sentence "Give ..."."""

    jobs: int | None = Field(None, ge=1, description="a whole number from 1")
    scheduler: Any = None
    kernel: str | None = Field(None, description="a name from `jupyter kernelspec list`")
    common: dict[str, Any] = Field({}, description="a mapping of parameters to values")
    labels: Annotated[list[str], BeforeValidator(_several)] = Field([], description="the names of columns")
    out: Path | None = Field(None, description="a folder")
    cwd: Path | None = Field(None, description="a folder")
    timeout: Annotated[float | None, BeforeValidator(_seconds)] = Field(
        None, gt=0, description="seconds, or a time such as 10m or 2h"
    )
    inputs: Annotated[list[Path], BeforeValidator(_several)] = Field([], description="files, folders or globs")
    force: bool = Field(False, description="True or False")
    hide_code: bool = Field(False, description="True or False")
    fork: bool = Field(True, description="True or False")
    progress: bool = Field(True, description="True or False")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """None and "" mean "not given", which is how a notebook's parameters start out."""
        values = {name: value for name, value in given.items() if not isinstance(value, str | None) or value}
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            shown = " ".join(repr(values[name]).split())[:80]
            raise InputError(f"{name}={shown} cannot be used. Give {cls.model_fields[name].description}.") from None
