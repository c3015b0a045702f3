"""What a plan shows and writes."""

import json
import shlex
from typing import Any

from autoresearch_nb._util.tables import ledger
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.report import Block, Code, Note, Report, Section, Table
from autoresearch_nb.engine.workflow import Handoff, RunInfo
from autoresearch_nb.experiment import assumptions
from autoresearch_nb.experiment.config import CONFIG, Config
from autoresearch_nb.experiment.forecast import forecast
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.workflows.plan.state import PlanState


def block(settings: Config) -> str:
    """The config as text to paste to an agent, or into `loop`."""
    keys = {
        "Goal": " ".join((settings.goal or "").split()),
        "Scope": ", ".join(settings.scope),
        "Metric": f"{settings.metric} ({settings.direction})",
        "Verify": settings.verify,
        "Guard": settings.guard,
        "Guard-Direction": settings.guard_direction,
        "Guard-Threshold": f"{settings.guard_threshold:g}" if settings.guard_direction else None,
        "Max-Lines": settings.max_lines,
        "Protect": ", ".join(settings.protect),
        "Link": ", ".join(settings.link),
        "Tune": "; ".join(f"{name}={space}" for name, space in settings.tune.items()),
        "Fix": "true" if settings.fix else None,
        "Iterations": settings.iterations,
        "Hours": settings.hours,
    }
    lines = (
        f"{key}: {json.dumps(value, ensure_ascii=False) if chr(10) in str(value) else value}"
        for key, value in keys.items()
        if value
    )
    return "\n".join(["$autoresearch", *lines])


def report(state: PlanState, info: RunInfo) -> Report:
    settings = state.settings
    offers = state.suggested.offers if state.suggested else []
    columns = {"metric": "string", "value": "float64", "seconds": "float64", "verify": "string"}
    tables = {"metrics": ledger(columns, ((offer.name, offer.value, offer.seconds, offer.verify) for offer in offers))}
    if state.surveyed is None and state.step <= 1:
        return Report(settings.goal or "New plan", ledgers=tables)
    figures: dict[str, int | float] = {}
    ready: list[Block] = []
    notes = [*(event.line for event in state.revised), *state.doubts]
    if state.checked and state.baselines is not None:
        measured = state.checked.measured
        noise = Noise.of(measured.readings)
        figures = {
            "baseline": noise.level,
            "noise": float(f"{noise.sigma:.2g}"),
            "seconds": round(measured.seconds, 2),
            "files": len(state.checked.layout.editable),
        }
        ready = [Note("To paste to an agent:"), Code(block(settings)), *map(Note, forecast(settings, measured))]
    if state.finished and state.finished.launch == "no" and info.folder:
        notes.append(f"To launch it, run `autoresearch-nb loop {shlex.quote(str(info.folder))}` or `ar.loop(run)`")
    sections = [
        Section("Config", [Code(settings.as_yaml(measured=False)), *ready], expanded=True),
        Section("Checks", [*map(Note, state.log), Table(tables["metrics"], "")]),
    ]
    return Report(settings.goal or "", figures, notes, sections, tables)


def files(state: PlanState, info: RunInfo) -> dict[str, str]:
    settings = state.settings
    if state.checked is None or state.baselines is None:
        return {}
    return {CONFIG: settings.as_yaml(), "command.txt": block(settings) + "\n"}


def adds(state: PlanState) -> ChainContext:
    baseline = Noise.of(state.checked.measured.readings).level if state.checked else None
    return ChainContext(config=state.settings.config_keys(), baseline=baseline).then(
        assumptions.passed_on(state.revised)
    )


def handoff_keys(state: PlanState, info: RunInfo) -> dict[str, Any]:
    return {"baseline": adds(state).baseline, "config_path": CONFIG}


def handoff(state: PlanState) -> Handoff | None:
    if state.finished is None or state.finished.launch == "no":
        return None
    return Handoff("loop", {"config": state.settings.config_keys()}, state.finished.launch == "detached")
