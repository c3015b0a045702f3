"""The checks that a checklist can name."""

from collections.abc import Callable

from autoresearch_nb.workflows._shared.docs import links
from autoresearch_nb.workflows._shared.docs.context import CheckContext
from autoresearch_nb.workflows.converge.checks import conflicts, counts, design, ids, prd, routes, syntax, tables, tasks

CHECKS: dict[str, Callable[[CheckContext], None]] = {
    "syntax": syntax.check,
    "links": links.check,
    "tables": tables.check,
    "counts": counts.check,
    "ids": ids.check,
    "traces": ids.coverage,
    "routes": routes.check,
    "conflicts": conflicts.check,
    "stories": tasks.stories,
    "kiro-tasks": tasks.kiro,
    "prd-headings": prd.headings,
    "prd-forms": prd.forms,
    "prd-reasons": prd.reasons,
    "prd-content": prd.content,
    "design-layout": design.layout,
    "design-rows": design.rows,
    "design-coverage": design.coverage,
    "design-adrs": design.adrs,
    "design-auth": design.auth,
}
