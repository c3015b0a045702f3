"""Changing what was said earlier: what can be changed, and the events that a user's word or file comes to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.engine.answer_files import FileAnswer, fingerprint
from autoresearch_nb.engine.events import Amended
from autoresearch_nb.engine.forms import SKIP, Form, Question


@dataclass(frozen=True)
class Item:
    """Something that can be answered, changed or handed to somebody at any time."""

    kind: Literal["question", "statement", "conflict"]
    question: Question
    text: str = ""
    """The answer or the statement as it stands."""
    by: str = ""
    versions: list[tuple[str, str]] = field(default_factory=list)
    """Each text that it has been given, after its author."""
    round: int | None = None
    is_open: bool = False
    """Whether it is a decision that is still needed."""
    assignee: str = ""
    retold: str = ""
    """The question's text with a name in place of "you said"."""
    is_listed: bool = True
    """False for an id that only stands for another, or for what was dropped."""

    @property
    def id(self) -> str:
        return self.question.id


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def amended(items: Sequence[Item], name: str, text: object, by: str, *, keeps_others: bool = False) -> Amended:
    known = {item.id: item for item in items}
    name = str(name).strip().lower()
    if name not in known:
        advice = suggest(name, [item.id for item in items if item.is_listed][:40]) if items else "Answer a round first."
        raise InputError(f"There is no question, statement or conflict {name!r}. {advice}")
    accepted = str(known[name].question.accept(text))
    return Amended(item=name, text=accepted, by=by, time=now(), keeps_others=keeps_others)


def from_file(
    items: Sequence[Item], pending: Form | None, entries: Sequence[FileAnswer], author: str
) -> tuple[list[Amended], list[FileAnswer], list[str]]:
    """The changes that a file asks for, the entries that are left for the forms, and what to tell the user."""
    changes: dict[tuple[str, str], Amended] = {}
    left, notices = [], []
    for entry in entries:
        is_awaited = pending and any(entry.answers(question, pending) for question in pending.questions)
        named = [item for item in items if entry.names(item.question, item.round)]
        if not named or (is_awaited and not entry.stands_alone):
            left.append(entry)
            continue
        item = named[-1]
        change = amended(items, item.id, entry.answer, entry.by or author, keeps_others=bool(entry.by))
        mine = [text for by, text in item.versions if not entry.by or by.casefold() == entry.by.casefold()]
        if not any(_is_same(change.text, text, entry) for text in [*mine, *[SKIP] * (not item.text)]):
            if changes.setdefault((item.id, entry.by), change).text != change.text:
                raise InputError(f"{entry.where}: {item.id} has two answers in this file. Keep one.")
        elif item.text and mine and not _is_same(change.text, mine[-1], entry):
            # A file that is used again must not undo what was changed since.
            notices.append(f"{entry.where} has an earlier answer to {item.id}. To go back to it, use `revise`.")
    return list(changes.values()), left, notices


def _is_same(given: str, was: str, entry: FileAnswer) -> bool:
    def through_a_spreadsheet(text: str) -> object:
        return fingerprint(text), re.findall(r"[<>=]|\d+", text)

    if entry.id is None:
        return through_a_spreadsheet(given) == through_a_spreadsheet(was)
    return given.split() == was.split()
