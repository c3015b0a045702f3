"""Which Python environment a project's commands and notebooks run in. Plan, loop and batch all ask here."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError

_FOLDERS = (".venv", "venv", "env", ".conda", ".pixi/envs/default")
_MANIFESTS = ("pyproject.toml", "setup.py", "requirements*.txt", "Pipfile", "pixi.toml", "environment.y*ml")
# Jupyter gives this name to whichever Python it runs in, so it says nothing about where a notebook belongs.
_ANY_PYTHON = (None, "", "python", "python3")


@dataclass(frozen=True)
class KernelChoice:
    name: str | None
    """Of a kernelspec. None is this interpreter."""
    environment: Path | None = None
    """If there is one, its Python is the kernel."""


def is_python_environment(path: Path) -> bool:
    return os.access(path / "pyvenv.cfg", os.F_OK) or os.access(path / "conda-meta", os.F_OK)


def python_of(environment: Path) -> Path:
    places = [environment / place for place in ("bin/python", "Scripts/python.exe", "python.exe")]
    return next((place for place in places if place.exists()), places[0])


def activation_variable(environment: Path) -> str:
    return "CONDA_PREFIX" if (environment / "conda-meta").is_dir() else "VIRTUAL_ENV"


def is_this_environment(path: Path) -> bool:
    return path.resolve() == Path(sys.prefix).resolve()


def project_environment(folder: Path) -> Path | None:
    """The one that the user activated, or else the nearest one of the project that holds this folder."""
    active = os.environ.get("VIRTUAL_ENV")
    if active and not is_this_environment(Path(active)):
        return Path(active)
    if found := next(_nearest_environments(folder), None):
        return found
    conda = None if active or os.environ.get("CONDA_DEFAULT_ENV") == "base" else os.environ.get("CONDA_PREFIX")
    return Path(conda) if conda and not is_this_environment(Path(conda)) else None


def _nearest_environments(folder: Path) -> Iterator[Path]:
    """Up to the top of the repository. Outside git, up to the current folder, or else the one around this one."""
    folders = [folder, *(parent for parent in folder.parents if not Path.home().is_relative_to(parent))]
    top = next((at for at, each in enumerate(folders) if (each / ".git").exists()), None)
    current = folders.index(Path.cwd()) if Path.cwd() in folders else 0
    for at, each in enumerate(folders[: (max(1, current) if top is None else top) + 1]):
        if at == 0 or top is not None or any(any(each.glob(name)) for name in _MANIFESTS):
            yield from _environments_of(each)
        else:  # it may hold many projects and their environments, and only a hidden one is surely its own
            names = (name for name in _FOLDERS if at <= current or name.startswith("."))
            yield from filter(is_python_environment, (each / name for name in names))


def _environments_of(folder: Path) -> Iterator[Path]:
    yield from filter(is_python_environment, (folder / name for name in _FOLDERS))
    if len(others := list(filter(is_python_environment, folder.glob("*env*")))) == 1:
        yield others[0]
    for file in folder.glob("environment.y*ml"):
        if named := re.search(r"""(?m)^name:\s*["']?([\w.-]+)""", text_of(file)):
            yield from _conda_environments(named[1])


def _conda_environments(name: str) -> Iterator[Path]:
    """conda, mamba and micromamba all list theirs in one file."""
    listed = map(Path, text_of(Path.home() / ".conda/environments.txt").splitlines())
    return (path for path in listed if path.name == name and is_python_environment(path))


def choose_kernel(name: str | None, language: str, folder: Path) -> KernelChoice:
    """For a notebook in `folder` that was saved with the kernelspec `name`."""
    from jupyter_client.kernelspec import KernelSpecManager

    is_installed = bool(name) and str(name).lower() in KernelSpecManager().find_kernel_specs()
    if language.lower() != "python" or (is_installed and name not in _ANY_PYTHON):
        return KernelChoice(name)
    conda = re.fullmatch(r"conda-env-(.+)-py", name or "")  # as nb_conda_kernels names them
    environment = (next(_conda_environments(conda[1]), None) if conda else None) or project_environment(folder)
    if environment is None:
        return KernelChoice(name if is_installed or name not in _ANY_PYTHON else None)
    if is_this_environment(environment):
        return KernelChoice(name if is_installed else None)
    return KernelChoice(name, environment)


def check_ipykernel(environment: Path, other_mend: str = "") -> None:
    """Running the notebook anywhere else would give the results of other libraries."""
    python, probe = python_of(environment), "import importlib.util as u; raise SystemExit(not u.find_spec('ipykernel'))"
    try:
        is_missing = subprocess.run([python, "-c", probe], capture_output=True, check=False).returncode
    except OSError as error:
        raise InputError(f"The project's {python} cannot be started: {error.strerror}. Make it again.") from None
    if is_missing:
        raise InputError(
            f"The project's environment {environment} has no ipykernel, which a notebook needs. Install it there "
            f"with pip, uv or conda.{other_mend}"
        )


def kernelspec_of(environment: Path) -> dict[str, Any]:
    """The kernel.json that an environment ships says only `python`, which Jupyter takes to mean its own."""
    python = python_of(environment)
    return {
        "argv": [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": f"Python ({environment.name})",
        "language": "python",
        "env": {"PATH": f"{python.parent}{os.pathsep}${{PATH}}", activation_variable(environment): str(environment)},
    }
