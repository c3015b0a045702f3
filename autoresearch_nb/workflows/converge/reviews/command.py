"""A review by the user's own command, which prints its findings as JSON.

It runs in the project's folder, once for each module and round. It gets the paths as arguments (at `{}`, or at the end)
and on stdin, and the variables CONVERGE_MODULE and CONVERGE_DEPTH. It prints the object that docs/converge.md shows, a
plain list, or one finding on each line. Every key of a finding is optional, and `checked` may list ids.

Output that is not JSON, or a failing exit code without findings, is an error and never a clean review. A command reads
the disk, so its dry run shows only the first round.
"""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import check_depth
from autoresearch_nb._util.text import shorten
from autoresearch_nb.compute import processes
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.files import name_of
from autoresearch_nb.workflows._shared.docs.links import MARKDOWN
from autoresearch_nb.workflows._shared.findings import Finding, Fix, Severity
from autoresearch_nb.workflows.converge.checks.id_index import IdIndex

PLACE = re.compile(r"(?<!\S)\{\}(?!\S)")
"""Where a command takes the documents' paths."""

_LONGEST_ARGUMENTS = 100_000
_FORM = 'It should print {"findings": [{"severity": "FAIL", "file": …, "line": …, "rule": …, "message": …}]}'
_SPELLINGS = {"ERROR": "FAIL", "FAILED": "FAIL", "WARNING": "WARN", "INFO": "WARN", "OK": "PASS", "PASSED": "PASS"}


class _Replacement(BaseModel):
    old: str = Field(validation_alias=AliasChoices("old", "find"))
    new: str = Field(validation_alias=AliasChoices("new", "replace"))


class _Reported(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""
    severity: Annotated[Severity, BeforeValidator(lambda v: _SPELLINGS.get(str(v).upper(), str(v).upper()))] = Field(
        "FAIL", validation_alias=AliasChoices("severity", "level", "status")
    )
    file: str = Field("", validation_alias=AliasChoices("file", "path"))
    line: int = Field(0, ge=0)
    rule: str = "review"
    message: str = Field("", validation_alias=AliasChoices("message", "text", "description", "title"))
    kind: str = Field("", validation_alias=AliasChoices("class", "kind", "classification"))
    fix: _Replacement | None = None


class _Output(BaseModel):
    findings: list[_Reported]
    checked: Annotated[int, Field(ge=0)] | list[str | int] | None = None
    total: int | None = Field(None, ge=0)


def _fixes(document: Document, line: int, old: str, new: str) -> list[Fix]:
    """The fix, if `old` is found once on that line or, failing that, once in the document."""
    old = old.replace("\r\n", "\n").replace("\n", document.newline)
    is_on_line = 0 < line < document.end and document.lines[line].count(old) == 1
    if not old or old == new or not (is_on_line or document.text.count(old) == 1):
        return []
    at = document.text.index(old, document.starts[line] if is_on_line else 0)
    edit = document.edit(1, at, old, new.replace("\r\n", "\n"))
    return [fix(f"change `{shorten(old, 80)}` to `{shorten(new, 80)}`", edit)]


def run(ctx: CheckContext, command: str, depth: str, timeout: float) -> tuple[int, int]:
    """Adds its findings to `ctx`, and returns how many things were checked out of how many."""
    paths = [path if path[0] != "-" else f"./{path}" for path in ctx.module.documents]
    if len(arguments := shlex.join(paths)) > _LONGEST_ARGUMENTS:
        arguments = ""  # more than a command line holds; they are on its input too
    outcome = processes.run(
        PLACE.sub(lambda _: arguments, command) if PLACE.search(command) else f"{command} {arguments}",
        cwd=ctx.root,
        stdin="".join(f"{path}\n" for path in paths),
        timeout=timeout,
        environment=os.environ | {"CONVERGE_MODULE": ctx.module.folder, "CONVERGE_DEPTH": depth},
        check_stop=ctx.check_stop,
    )
    output = _parse(outcome, timeout)
    checked, total = _coverage(ctx, output)
    ctx.findings += [_finding(ctx, reported) for reported in output.findings]
    return checked, max(checked, total)


def _coverage(ctx: CheckContext, output: _Output) -> tuple[int, int]:
    """A reviewer that says what it has checked, but not out of how much, is held to what the documents list."""
    named = [str(each) for each in output.checked] if isinstance(output.checked, list) else []
    count = output.checked if isinstance(output.checked, int) else len({*named}) or len(output.findings)
    if output.total is not None:
        return count, output.total
    if output.checked is None and any(each.severity == "PASS" for each in output.findings):
        named = [f"{each.id} {each.rule} {each.message}" for each in output.findings]
    index = ctx.once(IdIndex, ctx)
    own = {key: first for key, (first, *_) in index.defined.items() if first.document.path in ctx.own}
    if seen := {key for text in named for key in index.keys_in(text)} & own.keys():
        families = {own[key].family for key in seen}
        return len(seen), sum(first.family in families for first in own.values())
    if output.checked is None:
        return len(ctx.documents), len(ctx.documents)
    if named and all(name.lower().endswith(MARKDOWN) for name in named):
        return count, len(ctx.documents)
    return count, max(sum(map(_criteria, ctx.documents)), len(own))


def _criteria(document: Document) -> int:
    """How many items it lists under headings such as "Acceptance Criteria"."""
    lists = (block for block in document.lists if block.depth == 0)
    return sum(
        len(block.items)
        for block in lists
        if any("criteria" in each.text.lower() for each in document.trail_at(block.line))
    )


def _parse(outcome: processes.CommandResult, timeout: float) -> _Output:
    if outcome.code is None:
        raise InputError(f"The review command took over {timeout:g} seconds. Mend it, or give a longer `timeout`.")
    if re.search(r"\n\[\d+ bytes left out\]\n", outcome.stdout):
        most = processes.MAX_OUTPUT_BYTES // 10**6
        raise InputError(f"The review command printed over {most} MB. Review less at once.")
    ending = shorten(redact((outcome.stderr.strip() or outcome.stdout.strip())[-300:]), 300)
    ending = f"exited with {outcome.code}" + (f' and "{ending}"' if ending else "")
    data = _json_in(outcome.stdout.removeprefix("\ufeff"))
    if data is None:
        raise InputError(f"The review command printed no JSON: it {ending}. {_FORM}.")
    check_depth(data, "The review command's JSON")
    try:
        output = _Output.model_validate({"findings": data} if isinstance(data, list) else data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"The review command's JSON is wrong at {place}: {first['msg']}. {_FORM}.") from None
    # Linters exit with 1 when they find something. Failing with nothing to show is a crash, and no clean review.
    if outcome.code and not output.findings:
        raise InputError(f"The review command found nothing, but {ending}. Mend it.")
    return output


def _json_in(text: str) -> Any:
    """One value, perhaps after lines of chatter, or a finding on each line."""
    start = re.search(r'(?m)^[ \t]*(?:\{\s*["}]|\[\s*[{\]])', text)
    decoder = json.JSONDecoder(object_hook=lambda item: {k: v for k, v in item.items() if v is not None})
    try:
        first, _ = decoder.raw_decode(text[start.start() :].lstrip()) if start else (None, 0)
        if isinstance(first, dict) and "findings" not in first and first.keys() & {"message", "severity", "rule"}:
            return [decoder.decode(line) for line in text.split("\n") if line.lstrip().startswith("{")]
    except (ValueError, RecursionError):
        return None
    return first


def _finding(ctx: CheckContext, reported: _Reported) -> tuple[Finding, str]:
    named = reported.file.replace("\\", "/")
    places = [name_of(ctx.root, Path(os.path.normpath(base / named))) for base in (ctx.root, ctx.folder)]
    document = next((ctx.own[path] for path in places if path in ctx.own), None) if named else ctx.documents[0]
    offered = reported.fix
    fixes = _fixes(document, reported.line, offered.old, offered.new) if document and offered else []
    finding = Finding(
        rule=shorten(reported.rule, 60),
        severity=reported.severity,
        path=document.path if document else shorten(named, 300),
        line=min(reported.line, 10**9),
        message=shorten(redact(reported.message[:2000]), 600) or reported.rule,
        sides=[document.cite(reported.line)] if document else [],
    )
    finding.offer(fixes, sure=reported.kind.upper() != "DECISION", recommended=True)
    if reported.kind.upper() == "JUSTIFIED_DEVIATION":
        finding.severity, finding.kind = "PASS", "JUSTIFIED_DEVIATION"
    # Known by its place and not by its wording, so that rewording does not make it a new finding.
    return finding, reported.id or (finding.sides[0].quote if finding.sides else "")
