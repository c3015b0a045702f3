"""The files that an audit writes."""

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.security.assisted import TEMPLATES
from autoresearch_nb.workflows.security.ledgers import ledgers, tags
from autoresearch_nb.workflows.security.report import gaps, notes
from autoresearch_nb.workflows.security.state import SecurityState

_PAGES = "overview threat-model attack-surface-map owasp-coverage recommendations dependency-audit"


def files(state: SecurityState, info: RunInfo) -> dict[str, str]:
    if state.scan is None:
        return {}
    tables, pages = ledgers(state), [*_PAGES.split(), *["fix-log"] * state.options.fix]
    values = {"state": state, "info": info, "notes": notes(state), "gaps": gaps(state), "coverage": tables["coverage"]}
    return {
        **{f"{name}.md": TEMPLATES.page(f"{name}.md", **values) for name in pages},
        "findings.md": f"# Findings\n\n{issues.as_markdown(state.issues)}\n",
        **{f"{name}.tsv": write_tsv(table) for name, table in tables.items()},
        **issues.files("security", state.issues, tags(state)),
        **({"fixes.diff": state.diff} if state.diff else {}),
    }
