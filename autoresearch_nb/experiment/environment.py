"""The environment in which the user's commands run: theirs, without what a kernel or this package has added."""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from autoresearch_nb._util.disk import digest, text_of, write_atomically
from autoresearch_nb._util.disk_space import cache_folder
from autoresearch_nb.compute.environments import (
    activation_variable,
    is_python_environment,
    is_this_environment,
    kernelspec_of,
    project_environment,
    python_of,
)
from autoresearch_nb.project import git

INJECTED = Path(__file__).resolve().with_name("injected")
_FROM_A_KERNEL = ("JPY_", "PYDEVD_", "AUTORESEARCH_", "CLICOLOR", "FORCE_COLOR", "MPLBACKEND")


def is_environment(path: Path) -> bool:
    return path.name == "node_modules" or is_python_environment(path)


def users_environment(
    repo: Path, copy: Path, venv: Path | None = None, variables: Mapping[str, str | None] = {}
) -> dict[str, str]:
    """`venv` is for a notebook that has another environment than the project's."""
    given = {**git.clean_environment(), **variables}.items()
    environment = {name: value for name, value in given if value is not None and not name.startswith(_FROM_A_KERNEL)}
    path = os.get_exec_path(environment)
    if (repo / "node_modules").is_dir():
        path.insert(0, str(copy / "node_modules/.bin"))
    if venv := venv or project_environment(repo):
        path.insert(0, str(python_of(venv).parent))
        environment[activation_variable(venv)] = str(venv)
        if not is_this_environment(venv):
            folders = [str(_kernelspec_folder(venv)), environment.get("JUPYTER_PATH")]
            environment["JUPYTER_PATH"] = os.pathsep.join(filter(None, folders))
    # Ours comes last, for a user who has no `python` or `papermill` of their own.
    environment["PATH"] = os.pathsep.join([*path, str(Path(sys.executable).parent)])
    entries = environment["PYTHONPATH"].split(os.pathsep) if environment.get("PYTHONPATH") else []
    # An editable install would lead verify and the guard to the original code.
    entries += map(str, _editable_roots(repo, environment))
    if entries:
        moved = (str(copy / Path(e).relative_to(repo)) if Path(e).is_relative_to(repo) else e for e in entries)
        environment["PYTHONPATH"] = os.pathsep.join(moved)
    # Left to itself, `uv run` would point the user's editable install at the copy.
    return environment | {"PWD": str(copy), "UV_NO_SYNC": "1", "AUTORESEARCH_TOOLS": str(INJECTED)}


def _kernelspec_folder(venv: Path) -> Path:
    """With it, our `papermill` or `jupyter` in a user's command starts the project's Python, and not ours."""
    folder = cache_folder() / "kernelspecs" / digest(os.fsencode(venv))
    (folder / "kernels/python3").mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "kernels/python3/kernel.json", json.dumps(kernelspec_of(venv)).encode())
    return folder


def site_packages(environment: dict[str, str]) -> list[Path]:
    python = shutil.which("python", path=environment["PATH"]) or shutil.which("python3", path=environment["PATH"])
    return sorted(Path(python).parent.parent.glob("lib/python*/site-packages")) if python else []


def _editable_roots(repo: Path, environment: dict[str, str]) -> list[Path]:
    """The project's own folders from which the Python on the PATH imports, wherever it is run."""
    roots, patterns = [], ("*.pth", "*.egg-link", "__editable__*.py")
    for link in (link for folder in site_packages(environment) for glob in patterns for link in folder.glob(glob)):
        text = text_of(link)
        # A finder names each package's folder, in quotes. The other kinds name the folder around the packages.
        named = re.findall(r"""['"](\w+)['"](?:: |, )['"](/[^'"\n]*)/\1(?:/__init__\.py)?['"]""", text)
        roots += [Path(folder) for _, folder in named] + [Path(line) for line in text.splitlines()]
    return [root for root in dict.fromkeys(roots) if root.is_relative_to(repo) and ".." not in root.parts]
