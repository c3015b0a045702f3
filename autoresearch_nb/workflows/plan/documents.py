"""The files in a plan's folder."""

import json

from autoresearch_nb.engine.context import CONFIG
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.experiment.config import Config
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
        "Require": ", ".join(settings.require),
        "Prune": settings.prune,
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


def files(state: PlanState, info: RunInfo) -> dict[str, str]:
    settings = state.settings
    if state.checked is None or state.baselines is None:
        return {}
    return {CONFIG: settings.as_yaml(), "command.txt": block(settings) + "\n"}
