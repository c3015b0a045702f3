"""The config that another tool's task stands for: a folder made for OpenEvolve, or for Karpathy's autoresearch."""

import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import read_text, text_of
from autoresearch_nb._util.safe_load import load_yaml, yaml_errors
from autoresearch_nb.experiment.metric import number, usual_direction

# The limits that each project sets itself.
_EVALUATOR_SECONDS, _TRAINING_SECONDS = 300, 600
# train.py ends with lines such as `val_bpb:   0.9979`.
_AS_METRIC_LINES = r"sed -E 's/^([A-Za-z_][A-Za-z0-9_]*): +([^ ]+) *$/METRIC \1=\2/'"
# The sections of program.md that tell an agent to do what the loop does itself.
_PROCEDURE = re.compile(r"(?ims)^## (?:setup|output format|logging results|the experiment loop)\s*$.*?(?=^## |\Z)")


def _program_in(folder: Path) -> Path | None:
    programs = [folder / "initial_program.py", *sorted(folder.glob("initial_program.*"))]
    return next(filter(Path.is_file, programs), None) if (folder / "evaluator.py").is_file() else None


def is_task(folder: Path) -> bool:
    return bool(_program_in(folder)) or all((folder / name).is_file() for name in ("program.md", "train.py"))


def config_of(folder: Path) -> dict[str, Any] | None:
    if not is_task(folder):
        return None
    program = _program_in(folder)
    keys = _of_openevolve(folder, program) if program else _of_karpathy(folder)
    return {"repo": folder} | {name: value for name, value in keys.items() if value}


def _of_openevolve(folder: Path, program: Path) -> dict[str, Any]:
    # Where there are several, they are the phases of one search.
    files = [folder / "config.yaml", folder / "config.yml", *sorted(folder.glob("config*.y*ml"))]
    settings: Any = {}
    if file := next(filter(Path.is_file, files), None):
        with yaml_errors(str(file), "Mend it, or move it away."):
            settings = load_yaml(read_text(file, "config"), str(file))
    approach = [_at(settings, "prompt", "system_message")]
    if "EVOLVE-BLOCK-START" in text_of(program):
        approach.insert(0, "Change only what is between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END, and not those lines.")
    return {
        "goal": f"Raise the score of {folder.resolve().name}",
        "scope": program.name,
        "metric": "combined_score",
        "direction": "higher",
        "verify": f'python "$AUTORESEARCH_TOOLS/evaluate_program.py" evaluator.py {shlex.quote(program.name)}',
        "timeout": number(_at(settings, "evaluator", "timeout")) or _EVALUATOR_SECONDS,
        "iterations": number(_at(settings, "max_iterations")),
        "approach": [text for text in approach if text],
    }


def _at(settings: Any, *keys: str) -> str:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, Mapping) else None
    return settings.strip() if isinstance(settings, str) else ""


def _of_karpathy(folder: Path) -> dict[str, Any]:
    text = read_text(folder / "program.md", "config").replace("\r\n", "\n")
    code = text_of(folder / "train.py")
    aims = re.finditer(r"(?i)\b(lowest|highest|minimi[sz]e|maximi[sz]e)(?: the| possible)* [`*]*(\w+)", text)
    aim = next((aim for aim in aims if re.search(rf"\b{aim[2]} ?[:=]", code)), None)
    grep = re.search(r"""grep (?:-\w+ )*["']\^?(\w+):""", text)
    metric = aim[2] if aim else grep[1] if grep else "val_bpb" if "val_bpb" in code else None
    direction = ("lower" if aim[1].lower()[:2] in ("lo", "mi") else "higher") if aim else usual_direction(metric or "")
    # The loop's copy gets the project's .venv, and uv is not to make another.
    has_uv = "uv run" in text and shutil.which("uv") and (folder / ".venv").is_dir()
    return {
        "goal": f"Get the {'highest' if direction == 'higher' else 'lowest'} {metric}"
        if metric
        else "Follow program.md",
        "scope": "train.py",
        "metric": metric,
        "direction": direction,
        "verify": f"set -o pipefail; {'uv run' if has_uv else 'python'} train.py | {_AS_METRIC_LINES}",
        "timeout": _TRAINING_SECONDS,
        "approach": [_PROCEDURE.sub("", text).strip()],
    }
