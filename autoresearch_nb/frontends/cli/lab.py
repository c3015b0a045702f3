"""Starts JupyterLab on a project, with the bundled notebooks in it."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from autoresearch_nb._util.disk import user_path
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.notebooks import bundled_notebooks


def copy_notebooks(project: Path) -> list[Path]:
    """Copy in those that are missing. One that is there may hold the user's work, and is left alone."""
    folder = project / "notebooks"
    missing = [notebook for notebook in bundled_notebooks() if not (folder / notebook.name).exists()]
    try:
        folder.mkdir(exist_ok=True)
        return [Path(shutil.copyfile(notebook, folder / notebook.name)) for notebook in missing]
    except OSError as error:
        mend = "Choose a folder of yours."
        raise InputError(f"Cannot copy the notebooks to {folder}: {error.strerror}. {mend}") from None


def lab(
    folder: Annotated[str, Parameter(allow_leading_hyphen=True, help="The project's folder. Default: this one.")] = ".",
    /,
    *jupyter_arguments: Annotated[str, Parameter(allow_leading_hyphen=True, help="Passed on to JupyterLab.")],
) -> None:
    """Open JupyterLab on a project, with the notebooks copied in where they are missing."""
    if folder.startswith("-"):
        folder, jupyter_arguments = ".", (folder, *jupyter_arguments)
    project = user_path(folder, "project").resolve()
    if not project.is_dir():
        raise InputError(f"{project} is not a folder. Give the folder of the project.")
    if find_spec("jupyterlab") is None:
        raise InputError(f"JupyterLab is not installed. Install it with: {sys.executable} -m pip install jupyterlab")
    for notebook in copy_notebooks(project):
        print(f"Added {notebook}", file=sys.stderr, flush=True)
    os.environ.setdefault("AUTORESEARCH_REPO", str(project))
    # Makes the "python3" kernel this environment's, even if the user has one of that name.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    opening = [f"--ServerApp.root_dir={project}", "--LabApp.default_url=/lab/tree/notebooks/probe.ipynb"]
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", *opening, *jupyter_arguments])
