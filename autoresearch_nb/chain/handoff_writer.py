"""What a run passes on: handoff.json, and a block to paste for each stage that a coding agent can take.

handoff.json has the layout that uditgoenka/autoresearch reads: `source`, `status`, `reason`, `timestamp`,
`commit_hash`, `topic`, `config` and `chain_targets`. `revised` has a line for each assumption that a measurement has
disproved, and `known` is the chain's context without its empty parts. A workflow adds keys of its own.
"""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb._util.text import join
from autoresearch_nb.chain import route
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.report import Block, Code, Note, Report, Section, figure_text
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.workflow import RunInfo, Workflow
from autoresearch_nb.registry import HANDED_OFF

HANDOFF = "handoff.json"
_FORMAT = "2.1.0"


def known_after(workflow: Workflow, state: State[Any], folder: Path | None) -> ChainContext:
    added, earlier = workflow.export_context(state), state.options.known
    documents = [str((folder or Path()) / path) for path in added.documents]
    topic = added.topic or earlier.topic or state.name or ""
    statements = [statement.model_copy(update={"stage": workflow.name}) for statement in added.statements]
    own: dict[str, Any] = {"stages": [workflow.name], "documents": documents, "topic": topic, "statements": statements}
    own["issues"] = [issue.model_copy(update={"stage": issue.stage or workflow.name}) for issue in added.issues]
    known: ChainContext = earlier.then(added.model_copy(update=own))
    return known.model_copy(update={"source": ""})


def files(workflow: Workflow, state: State[Any], info: RunInfo) -> dict[str, str]:
    known = known_after(workflow, state, info.folder)
    handoff = {
        "version": _FORMAT,
        "source": workflow.name,
        "timestamp": info.created,
        "commit_hash": info.commit,
        "topic": known.topic,
        "status": info.status,
        "reason": info.reason,
        "config": known.config,
        **workflow.handoff_keys(state, info),
        "revised": known.revised,
        "chain_targets": state.options.chain,
        "known": known.model_dump(mode="json", exclude_defaults=True),
    }
    stages = route.after(workflow, state).with_blocks if info.status.finished else []
    return {
        **{file_of(stage): block(stage, known, info.folder) for stage in stages},
        HANDOFF: json.dumps(handoff, indent=2, ensure_ascii=False, default=str) + "\n",
    }


def file_of(stage: str) -> str:
    return f"handoff-{stage}.txt"


def extend(report: Report, workflow: Workflow, state: State[Any], info: RunInfo) -> Report:
    if not info.status.finished:
        return report
    way, notes = route.after(workflow, state), [*filter(None, [state.failed_gate]), *report.notes]
    if way.dropped:
        notes.append(f"The chain ends here, so {join(way.dropped)} did not run.")
    if not way.handed_off:
        return replace(report, notes=notes)
    known = known_after(workflow, state, info.folder)
    blocks: list[Block] = []
    for stage in way.handed_off:
        notes.append(f"The {stage} stage was handed off and not run. Paste `{file_of(stage)}` into a coding agent.")
        blocks += [Note(f"{stage}: {HANDED_OFF[stage]}"), Code(block(stage, known, info.folder))]
    return replace(report, notes=notes, sections=[*report.sections, Section("Handed off", blocks, expanded=True)])


def block(stage: str, known: ChainContext, folder: Path | None) -> str:
    config = known.config
    # A probe's scope is a draft. A blueprint's files say where the work goes, until a plan has checked a scope.
    is_planned = "blueprint" in known.stages and known.baseline is None
    scope = (is_planned and known.files[:10]) or config.get("scope") or known.files[:10]
    is_prose = bool(scope) and all(re.search(r"\.(?:md|rst|txt)$|^docs/", path) for path in scope)
    slots = {
        "goal": config.get("goal") or known.topic,
        "scope": ", ".join(scope),
        "metric": config.get("metric"),
        "direction": config.get("direction"),
        "baseline": None if known.baseline is None else figure_text(known.baseline),
        "checked_metric": None if known.baseline is None else config.get("metric"),
        "delivery": "content" if is_prose else "code-pr",
    }
    lines = [f"$autoresearch {stage}"]
    for key, template in load_data(__package__, "handoff_blocks.yml")[stage].items():
        names = re.findall(r"\{(\w+)\}", template)
        if not names or any(slots[name] for name in names):
            text = template.format_map({name: slots[name] or "not known" for name in names})
            lines.append(f"{key}: {' '.join(text.split())}")
    lines += ["", f"Read {(folder or Path()) / HANDOFF} first: it holds all that the earlier stages have established."]
    if limits := known.limits:
        lines += ["Keep to these:", *(f"- {' '.join(text.split())}" for text in limits)]
    if issues := known.open_issues:
        lines += ["Found so far:", *(f"- {' '.join(issue.sentence.split())}" for issue in issues)]
    return "\n".join([*lines, *known.revised]) + "\n"
