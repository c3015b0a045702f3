"""Steering on its way to a run. Any process can leave it here, and the one that has the run's lock records it."""

import contextlib
import time
import uuid
from pathlib import Path

from pydantic import ValidationError

from autoresearch_nb._util.disk import write_atomically
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.events import Steered

FOLDER = ".steering"


def post(folder: Path, message: Steered) -> None:
    name = f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}"
    try:
        (folder / FOLDER).mkdir(exist_ok=True)
        write_atomically(folder / FOLDER / f"{name}.json", message.model_dump_json().encode())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Mend that, then steer again.") from None


def waiting(folder: Path | None) -> list[Steered]:
    """In the order in which they were sent."""
    if folder is None or not (folder / FOLDER).is_dir():
        return []
    messages = []
    for path in sorted((folder / FOLDER).glob("*.json")):
        with contextlib.suppress(OSError, ValidationError):  # taken meanwhile, or not ours
            messages.append(Steered.model_validate_json(path.read_bytes()).model_copy(update={"id": path.stem}))
    return messages


def remove(folder: Path, message: Steered) -> None:
    (folder / FOLDER / f"{message.id}.json").unlink(missing_ok=True)
