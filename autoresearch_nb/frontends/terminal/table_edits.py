"""A table question at a prompt: how its rows are shown, and the lines that change them."""

import re

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.forms import Column, Question, Rows


def _choices(question: Question) -> list[Column]:
    return [column for column in question.columns[1:] if column.editable and column.options]


def _texts(question: Question) -> list[Column]:
    return [column for column in question.columns[1:] if column.editable and not column.options]


def render(question: Question, rows: Rows) -> list[str]:
    texts, key = _texts(question), question.columns[0].name
    # With one text to edit, that is the row. Otherwise every cell is named.
    cells = [] if len(texts) == 1 else [column for column in question.columns[1:] if column not in _choices(question)]
    lines = []
    for number, row in enumerate(rows, 1):
        chosen = "".join(f"[{row[column.name]}] " for column in _choices(question))
        lines.append(f"{number}. {chosen}{row[key] if cells or not texts else row[texts[0].name]}")
        lines += [f"   {cell.name}: {' | '.join(row[cell.name].splitlines())}" for cell in cells if row[cell.name]]
    return lines


def instructions(question: Question) -> str:
    texts = _texts(question)
    ways = ['"1 drop"', *(f'"1 {column.options[-1].lower()}"' for column in _choices(question)[:1])]
    ways += [f'"add" and its {texts[0].name}'] if question.new_row and texts else []
    if len(texts) > 1:
        ways.append(f'"1 {texts[-1].name}: …" for any cell, with " | " between its lines')
    elif texts:
        ways.append('"1" and new wording')
    return f"Enter accepts. Or type {join(ways, 'or')}."


def apply(question: Question, rows: Rows, line: str) -> None:
    texts = _texts(question)
    if question.new_row and texts and (added := re.fullmatch(r"(?i)add\s+(.+)", line)):
        blank = {column.name: "" for column in question.columns}
        rows.append(blank | question.new_row | {question.columns[0].name: "", texts[0].name: added[1]})
        return
    match = re.fullmatch(r"(\d{1,6})[.:]?\s+(.+)", line)
    if not match or not 1 <= int(match[1]) <= len(rows):
        raise InputError(f"Start with a number from 1 to {len(rows)}." if rows else 'Start with "add".')
    row, change = rows[int(match[1]) - 1], match[2]
    name, colon, value = (part.strip() for part in change.partition(":"))
    options = [(c.name, option) for c in _choices(question) for option in c.options]
    if change.lower() == "drop":
        del rows[int(match[1]) - 1]
    elif chosen := [(c, o) for c, o in options if change.lower() in (o.lower(), f"{c}: {o}".lower())]:
        row.update(chosen[:1])
    elif len(texts) > 1 and colon and name in [column.name for column in texts]:
        row[name] = value.replace(" | ", "\n")
    elif len(texts) == 1:
        row[texts[0].name] = change
    else:
        raise InputError(instructions(question))
