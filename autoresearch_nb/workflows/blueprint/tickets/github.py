"""Tickets as GitHub issues, through `gh`.

Each issue carries its mark in a comment, and the repository is asked what it has before anything is sent. So an
export can be repeated after a kill, or by somebody else.
"""

import contextlib
import json
import os
import re
import subprocess
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.project.git import clean_environment
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given
from autoresearch_nb.workflows.blueprint.tickets import identity
from autoresearch_nb.workflows.blueprint.tickets.content import Ticket, tickets_of
from autoresearch_nb.workflows.blueprint.tickets.export import Export, Row

_MARK = re.compile(r"<!-- autoresearch-nb (\{.*?\}) -->")
_TICK = re.compile(r"(?m)^- \[[xX]\] (.*?)\r?$")
_SECONDS = 300


class Issue(BaseModel):
    number: int
    title: str = ""
    body: str | None = None
    state: str = "OPEN"
    url: str = ""
    createdAt: str = ""


@dataclass(frozen=True)
class _Found:
    exported: identity.Exported
    issues: dict[int, Issue]


class GitHub:
    def __init__(self, state: BlueprintState, folder: Path, repository: str | None) -> None:
        self._state, self._folder = state, folder
        self._tickets, self._marks = tickets_of(state), identity.marks_of(state)
        if repository and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repository):
            raise InputError(f"github_repo: {repository!r} is no repository. Give it as OWNER/NAME.")
        viewed = self._gh("repo", "view", *([repository] if repository else []), "--json", "nameWithOwner,url")
        try:
            about = json.loads(viewed)
            self._name, self._address = about["nameWithOwner"], about.get("url") or about["nameWithOwner"]
        except (ValueError, LookupError, TypeError):
            raise RunError(f"gh named no repository, but said {shorten(viewed, 200)!r}. Check it.") from None
        self._target = f"github:{self._name.lower()}"

    def preview(self) -> Export:
        return self._plan(self._look())

    def send(self, shown: Export) -> Export:
        """Does what the preview showed, and nothing else."""
        with identity.exporting(self._state):
            found = self._look()
            if (now := self._plan(found)).is_preview and now != shown:
                raise InputError("The issues have changed since the preview, so nothing was sent. Preview them again.")
            numbers, rows = identity.match(self._marks, found.exported), []
            for row in now.rows:
                if row.action in ("create", "update"):
                    row = self._send(row, numbers, found)
                rows.append(row)
        return replace(now, rows=rows, is_preview=False)

    def _send(self, row: Row, numbers: dict[str, int], found: _Found) -> Row:
        ticket, number = row.ticket, numbers.get(row.ticket.unit)
        body = _body(ticket, numbers, found.issues.get(number or 0))
        mark = self._marks[ticket.unit].model_copy(update={"text": _digest(ticket.title, body)})
        marked = f"{body}\n\n<!-- autoresearch-nb {mark.model_dump_json(exclude_defaults=True)} -->\n"
        verb = ("edit", str(number)) if number else ("create",)
        said = self._gh(
            "issue", *verb, "--repo", self._address, "--title", ticket.title, "--body-file", "-", text=marked
        )
        if not number:
            if not (made := re.search(r"\S+/issues/(\d+)", said)):
                raise RunError(f"gh gave no address for {ticket.unit}, but said {shorten(said, 200)!r}. Export again.")
            number = numbers[ticket.unit] = int(made[1])
            row = replace(row, reference=made[0])
        identity.remember(self._folder, self._target, {number: mark})
        return replace(row, action=f"{row.action}d", description=body)

    def _plan(self, found: _Found) -> Export:
        numbers, rows = identity.match(self._marks, found.exported), []
        for ticket in self._tickets:
            number = numbers.get(ticket.unit, 0)
            issue, old = found.issues.get(number), found.exported.get(number)
            body = _body(ticket, numbers, issue)
            if old is None:
                action = "create"
            elif issue is None:
                action = f"left: #{number} was deleted or moved"
            elif _digest(ticket.title, body) in (old.text, there := _digest(issue.title, issue.body or "")):
                action = "unchanged"
            elif issue.state.upper() != "OPEN":
                action = "left: changed in the plan, but closed"
            else:
                action = "update" if there == old.text else "left: changed in the plan, but edited on GitHub"
            rows.append(Row(ticket, action, body, issue.url if issue else ""))
        notes = [
            f"#{number}, “{issue.title}”, is no longer in the plan. Close it if it is not wanted."
            for number, issue in found.issues.items()
            if number in found.exported and number not in numbers.values() and issue.state.upper() == "OPEN"
        ]
        return Export(self._name, rows, notes, is_preview=any(row.action in ("create", "update") for row in rows))

    def _look(self) -> _Found:
        """The record in the run's folder still knows an issue whose mark somebody has taken out."""
        exported = identity.related(self._state, identity.recall(self._state, self._folder, self._target))
        earlier = given(self._state.opened).earlier
        plans = [self._state.number, *(mark.plan for mark in exported.values()), *([earlier.id] if earlier else [])]
        since = self._state.number[:10]
        for plan in plans:
            with contextlib.suppress(ValueError):  # a plan of the user's own may have any id
                since = min(since, str(date.fromisoformat(plan[:10]) - timedelta(days=1)))
        issues = {issue.number: issue for issue in self._issues(since)}
        for issue in issues.values():
            for written in _MARK.findall(issue.body or ""):
                with contextlib.suppress(ValidationError):
                    exported[issue.number] = identity.Mark.model_validate_json(written)
        return _Found(identity.related(self._state, exported), issues)

    def _issues(self, since: str) -> list[Issue]:
        """The newest first, back to that day. A search would not yet have those that were just made."""
        limit, fields = 200, ",".join(Issue.model_fields)
        while True:
            arguments = ("--repo", self._address, "--state", "all", "--limit", str(limit), "--json", fields)
            try:
                issues = TypeAdapter(list[Issue]).validate_json(self._gh("issue", "list", *arguments))
            except ValidationError:
                raise RunError("gh gave no list of issues, so nothing was sent. Check `gh issue list`.") from None
            if len(issues) < limit or "" < issues[-1].createdAt < since:
                return issues
            limit *= 5

    def _gh(self, *arguments: str, text: str = "") -> str:
        environment = clean_environment() | {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1"}
        for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE"):
            environment.pop(name, None)
        root, again = self._state.options.repo, "then export again, which sends only what is missing"
        if not root.is_dir():
            raise InputError(f"The run's project, {root}, is gone. Put it back.")
        try:
            done = subprocess.run(
                ["gh", *arguments],
                cwd=root,
                input=text.encode(),
                capture_output=True,
                env=environment,
                timeout=_SECONDS,
                check=False,
            )
        except OSError:
            raise InputError("GitHub issues need the `gh` command. Install it, and run `gh auth login`.") from None
        except subprocess.TimeoutExpired:
            raise RunError(f"gh did not answer in {_SECONDS} seconds. Check the network, {again}.") from None
        if done.returncode:
            cause = shorten(os.fsdecode(done.stderr), 400).rstrip(".")
            raise RunError(f"`gh {' '.join(arguments[:2])}` failed: {cause}. Mend that, {again}.")
        return done.stdout.decode(errors="replace")


def _body(ticket: Ticket, numbers: dict[str, int], issue: Issue | None) -> str:
    """With the ticks that the issue has."""
    ticked = {f"- [ ] {text}" for text in _TICK.findall(issue.body or "")} if issue else set()
    lines = ticket.markdown({unit: f"#{number}" for unit, number in numbers.items()}).split("\n")
    return "\n".join(line.replace("[ ]", "[x]", 1) if line in ticked else line for line in lines)


def _digest(title: str, body: str) -> str:
    """A tick is no edit."""
    return identity.short_digest(title + " " + _TICK.sub(r"- [ ] \1", _MARK.sub("", body)))
