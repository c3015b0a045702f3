"""What a run holds, a page at a time, and what a log comes to."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.frontends.applying import applier_of
from autoresearch_nb.frontends.logs import open_results
from autoresearch_nb.frontends.mcp.folder import name_of
from autoresearch_nb.frontends.mcp.state import DIFF, files_of
from autoresearch_nb.project.secrets import redact

_PAGE = 30_000


def contents(stage: Controller) -> dict[str, Any]:
    ledgers = stage.driver.report().ledgers
    return {"ledgers": {name: len(table) for name, table in ledgers.items()}, "files": list(files_of(stage))}


def find(stages: Sequence[Controller], name: str) -> str:
    """In the first stage that has it, since a chain's state names what its last stage holds."""
    for stage in stages:
        if (text := _text_of(stage, name)) is not None:
            return text
    known = dict.fromkeys(each for stage in stages for names in contents(stage).values() for each in names)
    raise InputError(f"The run has no ledger, file or request {name!r}. {suggest(name, known)}")


def _text_of(stage: Controller, name: str) -> str | None:
    driver, files = stage.driver, files_of(stage)
    ledgers = driver.report().ledgers
    if name in ledgers:
        return write_tsv(ledgers[name])
    if name == DIFF and (applier := applier_of(stage.stages())):
        return redact(applier.plan().diff()) or "The project's files have the best code already."
    if request := driver.history.requests.get(name):
        return f"{request.prompt}\n\nThe schema of the reply:\n{json.dumps(request.schema)}"
    for question in stage.form.questions if stage.form else []:
        if question.id == name and question.preview:
            return question.preview
    if driver.folder and "\0" not in name:
        own = (driver.folder / name).resolve()
        if name in files or (own.is_relative_to(driver.folder) and own.is_file()):
            return redact(read_text(files.get(name, own), "file"))
    return None


def page(text: str, offset: int = 0) -> str:
    if offset > len(text):
        raise InputError(f"offset: it is past the end, which is at {len(text)}.")
    if len(text) - offset <= _PAGE:
        return text[offset:]
    end = text.rfind("\n", offset, offset + _PAGE) + 1 or offset + _PAGE
    return f"{text[offset:end]}\n[Cut at character {end} of {len(text)}. The rest starts at offset={end}.]"


def results(path: Path, *, plot: bool, **settings: Any) -> tuple[dict[str, Any], bytes]:
    """The summary, and the plot as a PNG if it is wanted."""
    log = open_results(path, **settings)
    about = {
        "path": name_of(log.path or path),
        "metric_column": log.metric,
        "metric_choices": log.metric_choices,
        "segments": log.frame["segment"].nunique(),
        "summary": repr(log.summary()),
    }
    image = io.BytesIO()
    if plot:
        log.plot().savefig(image, format="png", dpi=100)
    return about, image.getvalue()
