"""The files that a review writes."""

import posixpath
from collections import defaultdict

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.predict.assisted import TEMPLATES
from autoresearch_nb.workflows.predict.ledgers import TAGS, ledgers
from autoresearch_nb.workflows.predict.report import notes
from autoresearch_nb.workflows.predict.state import PredictState

_PAGES = "overview hypothesis-queue persona-debates codebase-analysis dependency-map component-clusters"


def files(state: PredictState, info: RunInfo) -> dict[str, str]:
    found, clusters = state.issues, defaultdict(list)
    for file in state.code.files:
        clusters[posixpath.dirname(file.path) or "."].append(file)
    values = {"state": state, "info": info, "issues": found, "notes": notes(state), "clusters": clusters}
    return {
        **{f"{name}.md": TEMPLATES.page(f"{name}.md", **values) for name in _PAGES.split()},
        "findings.md": f"# Findings\n\n{issues.as_markdown(found)}\n",
        **{f"{name}.tsv": write_tsv(table) for name, table in ledgers(state).items()},
        **issues.files("predict", found, TAGS),
    }
