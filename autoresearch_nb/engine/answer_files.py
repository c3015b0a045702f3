"""Answers from a file: YAML by question id, or a table by question text."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import checked_yaml, yaml_errors
from autoresearch_nb._util.tables import read_table
from autoresearch_nb.engine import question_sheets
from autoresearch_nb.engine.forms import ASK, NOT_APPLICABLE, Form, Question, Rows, person
from autoresearch_nb.engine.question_sheets import BY, RUN

NAME = "answers.yml"
_HASH_WORD = re.compile(r" +#\w[^\r\n]*")
_YAML_ADVICE = 'Write each answer as r1q1: "text", or indented on the lines under r1q1: |-'


@dataclass(frozen=True)
class FileAnswer:
    answer: str | Rows
    where: str
    id: str | None = None
    question: str = ""
    round: int | None = None
    finishes: bool = False
    """Whether the run is to be written up after the last round that the file answers."""
    by: str = ""
    run: str = ""
    """In a form that was sent to somebody: the mark of the run that it is for."""
    stands_alone: bool = False
    """Whether it is taken by itself, and leaves the other questions of its round open."""

    def answers(self, question: Question, form: Form) -> bool:
        return self.names(question, form.round)

    def names(self, question: Question, round_number: int | None) -> bool:
        if self.id is not None:
            return self.id == question.id
        return self.round in (None, round_number) and fingerprint(self.question) == fingerprint(question.text)


def fingerprint(text: str) -> str:
    # Spreadsheets change quotes, dashes, spaces and sometimes accents; letters and digits survive.
    plain = re.sub(r"[^a-z0-9]", "", text.lower())
    letters = re.sub(r"[\W_]", "", text.lower())
    # A model may ask in another script, where that would leave nothing to tell two questions apart.
    return plain if len(plain) >= 20 or 2 * len(plain) >= len(letters) else letters


def answers_for(form: Form, entries: Iterable[FileAnswer]) -> dict[str, str | Rows]:
    found: dict[str, FileAnswer] = {}
    for entry in entries:
        for question in form.questions:
            if entry.answers(question, form):
                earlier = found.setdefault(question.id, entry)
                if earlier.answer != entry.answer:
                    raise InputError(f"{question.id} has two answers ({earlier.where}; {entry.where}). Keep one.")
    return {name: entry.answer for name, entry in found.items()}


def read_answer_file(path: Path, question_ids: str) -> list[FileAnswer]:
    """The answers that are filled in."""
    text, suffix = read_text(path, "answers file"), path.suffix.lower()
    if suffix in (".html", ".htm"):
        raise InputError(
            f"{path} is the form, which holds no answers. Its button saves them as a .json file: give that."
        )
    if suffix in (".yml", ".yaml", ".json") or text.lstrip().startswith("{"):
        entries = _from_yaml(text, path)
    elif suffix not in (".tsv", ".csv") and question_sheets.is_sheet(text):
        entries = _from_sheet(text, path)
    else:
        entries = _from_table(text, path)
    about = {entry.id: person(entry.answer) for entry in entries if entry.id in (BY, RUN)}
    shared = {"run": about.get(RUN, ""), "stands_alone": RUN in about}
    entries = [replace(e, by=e.by or about.get(BY, ""), **shared) for e in entries if e.id not in about]  # type: ignore[arg-type]
    for entry in entries:
        if entry.id is not None and not re.fullmatch(question_ids, entry.id):
            raise InputError(f"{entry.where}: {entry.id!r} is not a question id. Use those in the run's {NAME}.")
    return [entry for entry in entries if isinstance(entry.answer, list) or entry.answer.strip()]


def _from_sheet(text: str, path: Path) -> list[FileAnswer]:
    entries = []
    for name, answer, line in question_sheets.read(text):
        if answer is None:
            raise InputError(f'{path}, line {line}: {name} has lost its line "Answer:". Put that before the answer.')
        entries.append(FileAnswer(answer, f"{path}, line {line}", name))
    return entries


def _from_table(text: str, path: Path) -> list[FileAnswer]:
    rows = read_table(text, ["question", "answer"], str(path))
    if rows is None:
        rows = read_table(text, ["id", "answer"], str(path))
    if rows is None:
        raise InputError(f"{path} has no question and answer columns. Fill in the run's own table, or its {NAME}.")
    entries = []
    for line, row in rows:
        number = re.fullmatch(r"\s*(\d+)([.,]0*)?\s*", row.get("round", ""))
        name = None if "question" in row else row["id"].strip().lower()
        answer, question = row["answer"], row.get("question", "")
        where, by = f"{path}, line {line}", person(row.get(BY, ""))
        entries.append(FileAnswer(answer, where, name, question, int(number[1]) if number else None, by=by))
    return entries


def _from_yaml(text: str, path: Path) -> list[FileAnswer]:
    with yaml_errors(path, _YAML_ADVICE):
        text = checked_yaml(text, str(path))
        # Nodes, not values: `no`, `010` and `3.10` are answers, not a boolean and numbers.
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    if root is None:
        return []
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} does not map question ids to answers. {_YAML_ADVICE}")
    entries = []
    for key, node in root.value:
        where = f"{path}, line {key.start_mark.line + 1}"
        parts = node.value if isinstance(node, yaml.SequenceNode) else []
        answer: str | Rows
        if parts and all(isinstance(part, yaml.MappingNode) for part in parts):
            answer = [{_text(name, text, where): _text(cell, text, where) for name, cell in row.value} for row in parts]
        else:
            answer = _text(node, text, where)
        entries.append(FileAnswer(answer, where, _text(key, text, where).strip().lower()))
    return entries


def _text(node: yaml.Node, source: str, where: str) -> str:
    """A list is a line for each item."""
    parts = node.value if isinstance(node, yaml.SequenceNode) else [node]
    lines = [_scalar(part, source) for part in parts if isinstance(part, yaml.ScalarNode)]
    if len(lines) < len(parts):
        raise InputError(f"{where}: the answer is nested, not text. {_YAML_ADVICE}")
    return "\n".join(lines)


def _scalar(node: yaml.ScalarNode, source: str) -> str:
    if node.style:
        return str(node.value)
    # To YAML the end of `see ticket #12` is a comment; to its author it is not.
    rest = _HASH_WORD.match(source, node.end_mark.index) if node.end_mark else None
    return "" if node.value in ("~", "null") else node.value + (rest[0] if rest else "")


def blank_answer_file(form: Form) -> str:
    """The file to fill in for a form."""
    lines = _comment(form.title) + _comment(form.intro)
    lines += _comment(
        "Write each answer on the indented line under its id, then run `autoresearch-nb resume` on this folder. "
        f"Leave one empty to skip it, or write {NOT_APPLICABLE} if it does not apply."
        + f" `{ASK} NAME` hands it to somebody else, and a line `{BY}: NAME` says whose answers these are."
        * (form.round is not None)
    )
    for question in form.questions:
        lines += ["", *_comment(f"{question.asked_by}: {question.text}" if question.asked_by else question.text)]
        lines += _comment(question.why, "Why: ")
        for at in question.evidence:
            lines += _comment(f"{at}  {at.quote}".rstrip(), "See: ")
        lines += _verbatim(question.preview)
        if question.options:
            lines += _comment("Choose by its first words:" if question.kind == "choice" else "For example:")
        for option in question.options:
            lines += _comment(option + " (recommended)" * (option == question.default), "- ")
            lines += _verbatim(question.diffs.get(option, ""))
        lines += _comment(question.other)
        lines += _rows(question) if question.kind == "table" else [f"{question.id}: |-", "  "]
    return "\n".join(lines) + "\n"


def _rows(question: Question) -> list[str]:
    key, names = question.columns[0].name, [column.name for column in question.columns]
    lines = _comment(
        "Edit these rows, and delete those to leave out. "
        + f"A row without {key} is a new one. " * bool(question.new_row)
        + "To take them unchanged, resume with `--answers` and this file."
    )
    for column in question.columns:
        lines += _comment(" | ".join(column.options), f"{column.name}: ")
    rows = question.rows or [dict.fromkeys(names, "") | question.new_row]
    return [*lines, yaml.dump({question.id: rows}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=108)]


class _Dumper(yaml.SafeDumper):
    """Writes a text of several lines as it looks."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _verbatim(text: str) -> list[str]:
    return [f"#   {_one_line(line)}".rstrip() for line in text.splitlines()]


def _one_line(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _comment(text: str, label: str = "") -> list[str]:
    wrapped = textwrap.wrap(label + _one_line(text), 108, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in wrapped] if text else []
