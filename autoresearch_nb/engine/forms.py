"""What a workflow asks and what it gets back, in a form that every front can show."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from autoresearch_nb._util import limits
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.markup import printable, well_formed

SKIP = "skip"
NOT_APPLICABLE = "n/a"
PASSES = ("", SKIP, NOT_APPLICABLE, "tbd")
ASK = "/ask"
"""With a name after it, the answer that hands a question to somebody else."""
FINISH = "finish"
REOPEN = "reopen"
REMEASURE = "remeasure"
UNDO = "undo"
APPLY = "apply"

Rows = list[dict[str, str]]


def assignee_in(answer: str) -> str | None:
    found = re.fullmatch(rf"(?is)\s*{ASK}(?:[:\s]+(.*))?", answer)
    return person(found[1] or "") if found else None


def person(name: object) -> str:
    """A name as it is recorded."""
    text = " ".join(printable(str(name)).split())
    limits.check_length(text, 200, "The name", "Shorten it.")
    return text


class Evidence(BaseModel, frozen=True):
    """A line of the project that a question or finding rests on."""

    path: str
    line: int
    quote: str = ""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Column(BaseModel):
    name: str
    options: list[str] = []
    editable: bool = True


class Question(BaseModel):
    """One thing that a run waits for.

    `options` are suggestions for a text question, and the choices of a choice question. The answer to a table is the
    list of rows to keep, each identified by its first column.
    """

    id: str
    """The key for its answer, such as r1q2."""
    text: str
    """The question itself."""
    asked_by: str = ""
    """The persona that asks, if any."""
    why: str = ""
    """Why it is asked."""
    kind: Literal["text", "choice", "table"] = "text"
    """How it is answered: "text", "choice" or "table"."""
    options: list[str] = []
    """The suggested answers, or the choices."""
    default: str = ""
    """The answer that is offered at first."""
    other: str = ""
    """For a choice: the prompt for an answer in the user's own words. Empty if only the options will do."""
    other_adds: bool = False
    """Whether those words go with a chosen option, as "OPTION; WORDS", and do not replace it."""
    evidence: list[Evidence] = []
    """The lines of the project that it quotes."""
    columns: list[Column] = []
    """For a table: its columns."""
    rows: Rows = []
    """For a table: its rows."""
    new_row: dict[str, str] = {}
    """If rows can be added to the table: what a new one starts as. It comes back with an empty first column."""
    diffs: dict[str, str] = {}
    """For a choice: the change that an option would make, as a unified diff."""
    preview: str = ""
    """Text to show as it is under the question, such as a file that is about to be written."""
    is_prose: bool = False
    """Whether the preview is Markdown, for a page to render."""
    is_consent: bool = False
    """Whether its answer lets something run. An agent cannot give it, and it keeps no draft. Put what would run in
    `preview`."""

    def from_draft(self, draft: str) -> str | Rows:
        """A table's draft is kept as JSON."""
        rows: Rows | None = json.loads(draft) if draft and self.kind == "table" else None
        return draft if rows is None else rows

    def __repr__(self) -> str:
        return f"<{self.id} {self.asked_by}: {self.text}>"

    def accept(self, answer: Any) -> str | Rows:
        """The answer as it is recorded. Free text is kept exactly as given."""
        if self.kind == "table":
            return self._accept_rows(answer)
        if isinstance(answer, bool):
            answer = "yes" if answer else "no"
        parts = answer if isinstance(answer, list | tuple) else [answer]
        if any(isinstance(part, Mapping) for part in parts):
            raise InputError(f"The answer to {self.id} is a mapping. Give it as text; in YAML, in quotes.")
        text = well_formed("\n".join(str(part) for part in parts if part is not None))
        limits.check_length(text, limits.ANSWER_CHARACTERS, f"The answer to {self.id}", "Shorten it.")
        wanted = text.strip().lower()
        if assignee_in(text) == "":
            raise InputError(f"Say who is to answer {self.id}, as in: {ASK} payments team")
        if self.kind == "text" or wanted in ("", SKIP, NOT_APPLICABLE):
            return text
        matches = [option for option in self.options if re.match(rf"{re.escape(wanted)}\b", option.lower())]
        matches = [option for option in self.options if option.lower() == wanted] or matches
        if len(matches) == 1:
            return matches[0]
        if self.other or wanted == "tbd":
            return text
        raise InputError(f"{text[:200]!r} is not a choice for {self.id}. {suggest(text[:200], self.options)}")

    def _accept_rows(self, answer: Any) -> Rows:
        key = self.columns[0].name
        known = {row[key]: row for row in self.rows}
        if hasattr(answer, "to_dict"):
            answer = answer.to_dict("records")
        names = [column.name for column in self.columns]
        if self.new_row:
            known[""] = dict.fromkeys(names, "") | self.new_row | {key: ""}
        if not isinstance(answer, list) or not all(isinstance(r, dict) and (r.get(key) or "") in known for r in answer):
            new = f", and new rows without {key!r}" * bool(self.new_row)
            raise InputError(f"The answer to {self.id} is a table. Give the rows to keep, each with its {key!r}{new}.")
        rows = [
            known[row.get(key) or ""]
            | {name: "" if value is None else well_formed(str(value)) for name, value in row.items()}
            for row in answer
        ]
        texts = [column.name for column in self.columns[1:] if not column.options]
        # A row that was added and left as it came is no row.
        rows = [row for row in rows if row[key] or any(row[name].strip() != known[""][name] for name in texts)]
        for row in rows:
            if unknown := [name for name in row if name not in names and name not in known[row[key]]]:
                raise InputError(f"{self.id} has no column {unknown[0]!r}. {suggest(str(unknown[0]), names)}")
            for column in self.columns:
                limits.check_length(
                    row.get(column.name, ""), limits.ANSWER_CHARACTERS, f"A cell of {self.id}", "Shorten it."
                )
                was = known[row[key]].get(column.name, "")
                if not column.editable and row[key] and row.get(column.name, "").split() != was.split():
                    raise InputError(
                        f"The {column.name} of {row[key]} in {self.id} cannot be changed. Leave it as it was."
                    )
                if column.options and row[column.name] not in column.options:
                    value = row[column.name]
                    raise InputError(f"{value!r} is not a {column.name}. {suggest(value, column.options)}")
        return rows


class Action(BaseModel):
    name: str
    label: str


class Reply(BaseModel):
    answers: dict[str, str | Rows] = {}
    action: str | None = None
    authors: dict[str, str] = {}
    """Who gave each answer, in a workflow that records that."""

    def text(self, question_id: str) -> str:
        answer = self.answers.get(question_id, "")
        return answer if isinstance(answer, str) else ""

    def given(self, question_id: str) -> str:
        """The text, or nothing if the question was passed over."""
        text = self.text(question_id).strip()
        return "" if text.lower() in PASSES else text


class Form(BaseModel):
    """Questions that are answered together.

    A `required` form makes the run wait. An `optional` one is shown only when somebody is there, and otherwise takes
    its defaults. An `offer` holds what can be done with a finished run.
    """

    key: str
    title: str
    intro: str = ""
    need: Literal["required", "optional", "offer"] = "required"
    round: int | None = None
    questions: list[Question] = []
    submit: str = "Submit"
    actions: list[Action] = []

    @property
    def asks_consent(self) -> bool:
        return any(question.is_consent for question in self.questions)

    def accept(self, answers: Mapping[str, Any], action: str | None = None) -> Reply:
        """Check answers against the form; one bad answer refuses them all."""
        if not isinstance(answers, Mapping):
            raise InputError('Answers are a mapping from question id to text, such as {"r1q1": "At most 5."}.')
        questions = {question.id: question for question in self.questions}
        for name in answers:
            if name not in questions:
                waiting = f"The run waits for: {', '.join(questions)}." if questions else "The run has finished."
                raise InputError(f"There is no open question {name!r}. {waiting}")
        if action is not None and action not in [offered.name for offered in self.actions]:
            raise InputError(f"The run cannot {action} at this step ({self.title}).")
        return Reply(answers={name: questions[name].accept(value) for name, value in answers.items()}, action=action)
