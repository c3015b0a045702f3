"""The files that an audit writes."""

from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import review
from autoresearch_nb.workflows.security.assisted import TEMPLATES
from autoresearch_nb.workflows.security.ledgers import ledgers
from autoresearch_nb.workflows.security.report import gaps, notes
from autoresearch_nb.workflows.security.state import SecurityState

_PAGES = "overview threat-model attack-surface-map owasp-coverage recommendations dependency-audit"


def files(state: SecurityState, info: RunInfo) -> dict[str, str]:
    if state.scan is None:
        return {}
    tables, pages = ledgers(state), [*_PAGES.split(), *["fix-log"] * state.options.fix]
    values = {"info": info, "notes": notes(state), "gaps": gaps(state), "coverage": tables["coverage"]}
    return review.files(state, TEMPLATES, pages, tables, **values) | ({"fixes.diff": state.diff} if state.diff else {})
