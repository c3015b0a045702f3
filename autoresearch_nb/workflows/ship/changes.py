"""The checklist's items that read git's account of what is shipped."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from autoresearch_nb._util.text import counted, some_of
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.experiment.snapshot import SNAPSHOT_SUBJECT
from autoresearch_nb.project import git
from autoresearch_nb.project.facts import cite
from autoresearch_nb.project.files import role
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.ship.records import Item, Level, Shipment
from autoresearch_nb.workflows.ship.shipment import commits_of, start_of

_PATCH = ("-U0", "--no-ext-diff", "--no-color", "--no-prefix")
_NO_SECRET = re.compile(r"allowlist secret|gitleaks:allow")
_PUBLIC_NAME = re.compile(
    r"(?:(?:async )?def|class|export (?:async )?(?:function|class|const)"
    r"|pub (?:fn|struct|enum)|func(?= [A-Z])) ([^\W_]\w*)"
)
_BREAKING = re.compile(r"(?m)^BREAKING|\A\w+(?:\(.*\))?!:")  # as Conventional Commits mark it


class Line(NamedTuple):
    sign: str
    path: str
    number: int
    text: str


def lines_of(patch: str) -> Iterator[Line]:
    path, number = "", None
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            number = None
        elif hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif number is None and line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            path = line[4:].strip('\t"')
        elif number is not None and line.startswith(("+", "-")):
            yield Line(line[0], path, number, line[1:].rstrip("\r"))
            number += line[0] == "+"


def items(shipment: Shipment) -> Iterator[Item]:
    assert shipment.snapshot is not None
    top, prefix = shipment.snapshot.top, shipment.snapshot.prefix

    def read(name: str, text: str, level: Level, *arguments: str) -> tuple[Item, str]:
        output = git.run(top, "-c", "core.quotePath=false", *arguments).decode(errors="replace")
        return Item(name=name, text=text, level=level, command=shlex.join(["git", *arguments])), output

    def absent(item: Item, lines: list[Line]) -> Item:
        places: list[Evidence] = [
            cite(each.path.removeprefix(prefix), each.number, redact(each.text)) for each in lines
        ]
        shown = some_of(list(dict.fromkeys(map(str, places))))
        return item.settled(f"See {shown}." * bool(lines), next(iter(places), None))

    item, subjects = read(
        "commits", "There is something to ship", "BLOCKER", "log", "--format=%s", *commits_of(shipment)
    )
    if shipment.type == "code-pr":
        holder = "" if subjects else f"{shipment.remote}/{shipment.base}".lstrip("/")
        is_pushed = shipment.remote_refs.get(f"refs/heads/{shipment.branch}") == shipment.commit
        if is_pushed and (shipment.has_pull_request or "gh" not in shipment.programs):
            holder = shipment.remote
        yield item.settled(f"{holder} has all of {shipment.target} already." * bool(holder))
    if SNAPSHOT_SUBJECT in subjects.splitlines():
        listing = ("log", "--format=", "--name-only", f"--grep=^{SNAPSHOT_SUBJECT}$", *commits_of(shipment))
        item, names = read("snapshot", "Only committed work goes out", "WARNING", *listing)
        paths = some_of([f"`{path}`" for path in names.splitlines() if path])
        yield item.settled(f"The branch also holds what you had not committed when the loop began, in {paths}.")
    if git.head(top) == shipment.commit:
        item, status = read("committed", "Your edits are committed", "WARNING", "status", "--porcelain", "-uno")
        yield item.settled(
            f"The edits in {counted(len(status.splitlines()), 'file')} would stay behind." * bool(status)
        )

    item, patch = read(
        "conflicts", "No conflict markers", "BLOCKER", "diff", *_PATCH, start_of(shipment), shipment.commit
    )
    lines = list(lines_of(patch))
    added = [line for line in lines if line.sign == "+"]
    yield absent(item, [line for line in added if line.text.startswith("<" * 7 + " ")])
    todo = Item(name="todo", text="No new TODO or FIXME", level="WARNING", command=item.command)
    yield absent(
        todo, [each for each in added if role(each.path) == "source" and re.search(r"\b(?:TODO|FIXME)\b", each.text)]
    )
    yield _breaking(shipment, lines, item.command)

    # Every commit goes out, so a secret that a later one has removed counts too.
    item, history = read(
        "secrets", "No secrets in the commits", "BLOCKER", "log", "--format=", *_PATCH, *commits_of(shipment)
    )
    written = dict.fromkeys([*added, *(line for line in lines_of(history) if line.sign == "+")])
    secrets = [line for line in written if redact(line.text) != line.text and not _NO_SECRET.search(line.text)]
    if all(role(line.path) in ("test", "example", "docs") for line in secrets) and secrets:
        item.level = "WARNING"  # there, most are made up
    yield absent(item, secrets)


def _breaking(shipment: Shipment, lines: list[Line], command: str) -> Item:
    names: dict[str, set[str]] = {"+": set(), "-": set()}
    for line in lines:
        if role(line.path) == "source" and (name := _PUBLIC_NAME.match(line.text)):
            names[line.sign].add(name[1])
    gone = [f"`{name}`" for name in sorted(names["-"] - names["+"])]
    is_noted = "changelog" in map(role, shipment.changed) or any(map(_BREAKING.search, shipment.messages))
    fault = f"It removes {some_of(gone)}, with no change to a changelog, and no commit marked BREAKING."
    item = Item(name="breaking", text="Breaking changes are noted", level="WARNING", command=command)
    return item.settled(fault * bool(gone and not is_noted))
