"""The request and the units as tables for the user, and back from what the user has written."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.context import Statement
from autoresearch_nb.engine.forms import Rows
from autoresearch_nb.offline import grammar
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.blueprint import units
from autoresearch_nb.workflows.blueprint.options import check_observable, check_task
from autoresearch_nb.workflows.blueprint.records import Request, Unit
from autoresearch_nb.workflows.blueprint.rules import criterion_locations, criterion_text, unit_tests

KINDS = ["success", "requirement", "constraint", "assumption", "risk", "out-of-scope", "change"]
PROSE = ["task", "problem", "behaviour"]
NEW = "(new)"
NEW_HINT = f"Write {NEW} after a file that is to be created."


def with_answer(request: Request, name: str, text: str) -> Request:
    """With the problem, the behaviour or the criteria that it lacked."""
    if name != "criteria":
        if text and name == "behaviour":
            check_observable(name, text)
        return request.model_copy(update={name: " ".join(text.split())})
    stated = criterion_text.statements("success", [text])
    if not stated:
        raise InputError("criteria: a plan needs at least one, such as “A failed delivery is tried 5 times”.")
    for statement in stated:
        check_observable(name, statement.text)
    others = [each for each in request.statements if each.text not in {new.text for new in stated}]
    return request.model_copy(update={"statements": stated + others})


def request_rows(request: Request) -> Rows:
    pairs = [*((name, getattr(request, name) or "") for name in PROSE), *((s.kind, s.text) for s in request.statements)]
    return [{"id": str(number), "kind": kind, "text": text} for number, (kind, text) in enumerate(pairs, 1)]


def request_from(rows: Rows, before: Request) -> Request:
    texts = {name: " ".join(" ".join(redact(r["text"]) for r in rows if r["kind"] == name).split()) for name in PROSE}
    kept = {(statement.kind, statement.text): statement for statement in before.statements}
    statements: dict[str, Statement] = {}
    for row in (row for row in rows if row["kind"] in KINDS):
        kind: Any = row["kind"]
        same = kept.get((kind, row["text"]))
        for statement in [same] if same else criterion_text.statements(kind, [row["text"]]):
            if not same and kind == "success":
                check_observable("criteria", statement.text)
            statements.setdefault(statement.text.lower(), statement)
    request = Request(**texts, statements=list(statements.values()))
    check_task(request.task)
    if not request.has_outcome:
        raise InputError("The plan needs at least one row of the kind success or requirement.")
    return request


def unit_rows(drafted: Sequence[Unit]) -> Rows:
    return [
        {
            "id": unit.id,
            "phase": unit.stage,
            "name": unit.name,
            "after": unit.after_ids,
            "criteria": "\n".join(each.text for each in unit.criteria),
            "files": "\n".join([*unit.modify, *(f"{path} {NEW}" for path in unit.create), *unit.tests]),
        }
        for unit in drafted
    ]


def units_from(rows: Rows, before: Sequence[Unit], highest: int) -> list[Unit]:
    """What a row does not show is kept for as long as it still applies. A new criterion has no test's name yet."""
    old = {unit.id: unit for unit in before}
    known = {each.text: each for unit in before for each in unit.criteria}
    built = []
    for row in rows:
        was = old.get(row["id"])
        number = was.number if was else (highest := highest + 1)
        entries = [part.strip(" `").replace("\\", "/") for part in re.split(r"[\n,]", row["files"]) if part.strip()]
        paths = {entry.removesuffix(NEW).strip(" `").removeprefix("./"): entry.endswith(NEW) for entry in entries}
        tests = [path for path in paths if unit_tests.is_test(path) and not (was and path in was.modify)]
        criteria = []
        for line in filter(None, map(str.strip, row["criteria"].splitlines())):
            texts = [line] if line in known else [each.text for each in criterion_text.statements("success", [line])]
            for text in texts:
                if text not in known:
                    check_observable(f"U{number}", text)
                each = known[text].model_copy(deep=True) if text in known else criterion_locations.criterion(text)
                if each.test_file not in tests:
                    each.test_file = tests[0] if tests else ""
                criteria.append(each)
        if wrong := re.sub(r"(?i)\bU?\d{1,6}\b|\b(?:and|none)\b|[\s,;-]", "", row["after"]):
            raise InputError(f"U{number}: {wrong!r} is not a unit. Under `after`, give ids such as U1, U2.")
        name = " ".join(redact(row["name"]).split())
        stage: Any = row["phase"]
        built.append(
            Unit(
                number=number,
                name=name,
                goal=was.goal if was and was.name == name else grammar.as_sentence(name),
                stage=stage,
                after=list(dict.fromkeys(map(int, re.findall(r"\d+", row["after"])))),
                modify=[path for path, is_new in paths.items() if not is_new and path not in tests],
                create=[path for path, is_new in paths.items() if is_new and path not in tests],
                criteria=criteria,
            )
        )
    return built


def check_units(root: Path, edited: Sequence[Unit] | None) -> None:
    if edited is not None and (fault := units.fault(root, edited)):
        hint = f" {NEW_HINT}" if "does not exist" in fault else ""
        raise InputError(f"units: {grammar.as_sentence(fault)}{hint}")
