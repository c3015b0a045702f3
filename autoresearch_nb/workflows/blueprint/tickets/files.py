"""Tickets as CSV, in the columns that Jira's and Linear's importers read."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from autoresearch_nb._util.tables import guard
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.output_files import OutputFiles
from autoresearch_nb.workflows.blueprint.state import BlueprintState
from autoresearch_nb.workflows.blueprint.tickets import identity
from autoresearch_nb.workflows.blueprint.tickets.content import Ticket, tickets_of
from autoresearch_nb.workflows.blueprint.tickets.export import Export, Row

_POINTS, _HOURS_IN_A_POINT = (1, 2, 3, 5, 8), 4
_HOW = {
    "jira": "In Jira, choose External System Import, then CSV, and map Blocks to the link “blocks”.",
    "linear": "Run `npx @linear/import`, and choose Linear (CSV).",
}


def write(state: BlueprintState, folder: Path, to: str) -> Export:
    """An importer may take every row for a new ticket, so the units that a plan has gained also get a file apart."""
    tickets, marks = tickets_of(state), identity.marks_of(state)
    with identity.exporting(state):
        exported = identity.related(state, identity.recall(state, folder, to))
        numbers = identity.match(marks, exported)
        batch = 1 + max((mark.batch for mark in exported.values()), default=0)
        rows = []
        for ticket in tickets:
            mark, old = marks[ticket.unit], exported.get(numbers.get(ticket.unit, 0))
            mark.text, mark.batch = identity.short_digest(ticket.title + ticket.markdown()), old.batch if old else batch
            # Jira passes over an id that it has imported before, so no other plan's ticket may have the same.
            fresh = 10**9 + int(identity.short_digest(f"{mark.run}{mark.unit}{batch}"), 16) % 10**9
            number = numbers.setdefault(ticket.unit, fresh)
            action = "new" if old is None else "unchanged" if old.text == mark.text else "changed"
            rows.append(Row(ticket, action, ticket.jira() if to == "jira" else ticket.markdown(), str(number)))
        files = {f"tickets-{to}.csv": tickets}
        for later in sorted({mark.batch for mark in marks.values()} - {1}):
            files[f"tickets-{to}-{later}.csv"] = [each for each in tickets if marks[each.unit].batch == later]
        table = _jira if to == "jira" else _linear
        texts = {name: _csv(table(some, numbers, f"plan-{state.number}")) for name, some in files.items()}
        notes = OutputFiles(folder).write(texts)
        identity.remember(folder, to, {numbers[unit]: mark for unit, mark in marks.items()})
    whole, *added = (folder / name for name in files)
    notes.append(f"`{whole}` has the whole plan. Import it once. {_HOW[to]}")
    notes += (
        f"If you have imported an earlier export, `{path.name}` has only what was added later: "
        f"{join([each.unit for each in files[path.name]])}."
        for path in added
    )
    if changed := [row.ticket.unit for row in rows if row.action == "changed"]:
        notes.append(f"Changed since the last export: {join(changed)}. Edit what you have imported already.")
    if dropped := [f"{mark.unit} (id {number})" for number, mark in exported.items() if number not in numbers.values()]:
        notes.append(f"No longer in the plan: {join(dropped)}. Close what you have imported of that.")
    return Export(to.capitalize(), rows, notes, [whole, *added])


def _csv(rows: Iterator[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([*map(guard, row)] for row in rows)
    return text.getvalue()


def _jira(tickets: Sequence[Ticket], numbers: Mapping[str, int], label: str) -> Iterator[list[str]]:
    """An estimate is in seconds, and each of a row's links has a column of its own."""
    blocked = [[str(numbers[other.unit]) for other in tickets if each.unit in other.after] for each in tickets]
    width = max(1, *map(len, blocked))
    columns = ["Issue Id", "Issue Type", "Summary", "Description", "Priority", "Original Estimate", "Labels"]
    yield columns + ["Blocks"] * width
    for each, links in zip(tickets, blocked, strict=True):
        cells = [str(numbers[each.unit]), "Task", each.title, each.jira(), each.priority, f"{each.hours * 3600:.0f}"]
        yield [*cells, label, *links, *[""] * (width - len(links))]


def _linear(tickets: Sequence[Ticket], numbers: Mapping[str, int], label: str) -> Iterator[list[str]]:
    """An estimate is in whole points. The importer makes no links, so only the description has the dependencies."""
    yield ["Id", "Title", "Description", "Status", "Estimate", "Priority", "Assignee", "Labels"]
    for each in tickets:
        points = next((points for points in _POINTS if points * _HOURS_IN_A_POINT >= each.hours), _POINTS[-1])
        yield [str(numbers[each.unit]), each.title, each.markdown(), "Backlog", str(points), each.priority, "", label]
