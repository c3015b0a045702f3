"""The files in the folder of a run of reason. They hold only rounds that have been judged."""

import json

from autoresearch_nb._util.markup import to_markdown
from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.reason import ledgers
from autoresearch_nb.workflows.reason.assisted import TEMPLATES
from autoresearch_nb.workflows.reason.state import CHANGES, RECENT, ReasonState

LINEAGE, RESULTS = "reason-lineage.jsonl", "reason-results.tsv"


def files(state: ReasonState, info: RunInfo) -> dict[str, str]:
    if not state.rounds:
        return {}
    pages, title = {}, to_markdown(shorten(state.task or "", 200))
    for name in ("overview", "lineage", "candidates", "judge-transcripts"):
        body = TEMPLATES.text(f"{name}.md", state=state, info=info, notes=notes(state))
        pages[f"{name}.md"] = f"# {name.replace('-', ' ').capitalize()}: {title}\n\n{body}\n"
    return pages | {
        "answer.md": f"{state.rounds[-1].text}\n",
        "findings.tsv": write_tsv(issues.issue_ledger(state.issues)),
        RESULTS: write_tsv(ledgers.results(state)),
        LINEAGE: "".join(json.dumps(ledgers.lineage(state, one)) + "\n" for one in state.rounds),
    }


def notes(state: ReasonState) -> list[str]:
    found = []
    if state.oscillates:
        found.append(
            f"The winner changed {CHANGES} times or more in the last {min(RECENT, len(state.rounds))} rounds. "
            "The last candidates may be equally good, so more rounds are unlikely to settle it."
        )
    if state.options.model == CALLER:
        found.append("The caller was the model. Its judges were blind only if each request had a fresh context.")
    return found
