"""The files in the folder of a run of learn."""

import json

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb._util.text import counted, join
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.project.secrets import redact_diff
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.learn import ledgers
from autoresearch_nb.workflows.learn.assisted import TEMPLATES
from autoresearch_nb.workflows.learn.events import line_limit
from autoresearch_nb.workflows.learn.state import LearnState

RESULTS = "learn-results.tsv"


def files(state: LearnState, info: RunInfo) -> dict[str, str]:
    if state.survey is None:
        return {}
    found, pages = state.issues, ledgers.pages(state)
    summary = TEMPLATES.page("summary.md", state=state, info=info, pages=pages, notes=notes(state))
    made = {
        "summary.md": f"# The health of the documents\n\n{summary}",
        "validation-report.md": f"# Validation report\n\n{issues.as_markdown(found)}\n",
        "scout-context.md": f"# A map of the code\n\n{code_map(state)}\n",
        RESULTS: write_tsv(ledgers.results(state)),
        "documents.tsv": write_tsv(pages),
        **issues.files("learn", found, ["kind"]),
    }
    if state.mode != "check":
        made["changes.diff"] = diff(state)
    if planned := wiki_pages(state):
        manifest: dict[str, object] = {"version": "1", "pages_planned": len(planned)}
        manifest |= {"generation_status": "complete" if all(planned.values()) else "in_progress"}
        manifest |= {"pages": {path: {"status": "generated" if done else "pending"} for path, done in planned.items()}}
        made["wiki-manifest.json"] = json.dumps(manifest, indent=2) + "\n"
    return made


def code_map(state: LearnState) -> str:
    return TEMPLATES.text("scout-context.md", state=state)


def diff(state: LearnState) -> str:
    return redact_diff("".join(state.diffs.values()))


def wiki_pages(state: LearnState) -> dict[str, bool]:
    """Whether each planned page is there."""
    there = {page.path for page in state.health.pages}
    return {path: path in there for path in (state.survey.wiki if state.survey else ())}


def notes(state: LearnState) -> list[str]:
    score, health = state.readings[-1].score, state.health
    lacking = f" Of the core documents, which are 30 of its points, it lacks {join(health.missing)}."
    found = [
        f"The score is {'excellent' if score >= 90 else 'good' if score >= 70 else 'poor'}."
        + lacking * bool(health.missing)
    ]
    found += health.unread
    if old := sum(page.age != "fresh" for page in health.pages):
        found.append(f"Last changed a week or more before the code: {counted(old, 'document')}.")
    if long := [f"{p.path} ({p.lines} of {line_limit(p.path)})" for p in health.pages if not p.is_within_size]:
        found.append(f"Over the limit of lines: {join(long[:10])}.")
    if state.mode == "summarize" and not state.options.model:
        found.append("With no model, the summary is the map of the code in `scout-context.md`.")
    return found
