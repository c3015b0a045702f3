"""A check and an export of tickets, as they show in a notebook."""

from typing import Protocol

from autoresearch_nb.engine.report import Section
from autoresearch_nb.frontends.html import static
from autoresearch_nb.workflows.blueprint.tickets.export import Export
from autoresearch_nb.workflows.probe.living.verdicts import Check


class _Result(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def sections(self) -> list[Section]: ...


def html(result: _Result) -> str:
    return static.styled(static.title(result.title), *map(static.section, result.sections))


class CheckResult(Check):
    """`ok`, which is also its truth value, and `frame`, with a row for each statement."""

    _repr_html_ = html


class Tickets(Export):
    """`frame` has a row for each ticket, and `paths` the files that were written."""

    _repr_html_ = html
