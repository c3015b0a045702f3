"""What an export would do, or has done."""

from dataclasses import dataclass, field
from pathlib import Path

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Block, Note, Prose, Section, Table
from autoresearch_nb.workflows.blueprint.tickets.content import Ticket


@dataclass(frozen=True)
class Row:
    ticket: Ticket
    action: str
    description: str
    reference: str = ""
    """The issue's address, or the id in the file."""


@dataclass(frozen=True, repr=False)
class Export:
    where: str
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    is_preview: bool = False
    """Whether it has something to send, and has sent nothing."""

    @property
    def title(self) -> str:
        return f"{'Preview: ' * self.is_preview}{counted(len(self.rows), 'ticket')} for {self.where}"

    @property
    def frame(self) -> Ledger:
        rows = (
            (t.unit, t.title, row.action, row.reference, t.hours, ", ".join(t.after), row.description)
            for row in self.rows
            for t in [row.ticket]
        )
        return ledger("unit title action ticket hours:float after description", rows)

    @property
    def sections(self) -> list[Section]:
        summary: list[Block] = [Table(self.frame.drop(columns="description")), *map(Note, self.notes)]
        bodies = [Section(f"{r.ticket.unit}: {r.ticket.title}", [Prose(r.ticket.markdown())]) for r in self.rows]
        return [Section("Tickets", summary, expanded=True), *bodies]

    def to_dict(self) -> dict[str, object]:
        about = {"where": self.where, "is_preview": self.is_preview, "paths": list(map(str, self.paths))}
        return {**about, "notes": self.notes, "tickets": self.frame.to_dict("records")}

    def __repr__(self) -> str:
        lines = [self.title]
        for row in self.rows:
            lines.append(f"{row.ticket.unit} [{row.action}] {row.ticket.title}  {row.reference}".rstrip())
            if self.is_preview and row.action in ("create", "update"):
                lines += ["", *(f"    {line}".rstrip() for line in row.description.split("\n")), ""]
        return printable("\n".join([*lines, *self.notes]))
