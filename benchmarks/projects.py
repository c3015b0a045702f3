"""Published projects to measure on. Each is downloaded into build/ once."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.figures import CannotMeasureError

_ROOT = Path(__file__).parent.parent


def fetch(name: str, version: str, *, from_npm: bool = False) -> Path:
    """The folder of an unpacked source distribution, or of an npm package."""
    target = _ROOT / "build" / f"{name}-{version}"
    if target.is_dir():
        return target
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        command = _npm(name, version) if from_npm else _pip(name, version)
        if (
            not shutil.which(command[0])
            or subprocess.run(command, cwd=folder, stdout=sys.stderr, check=False).returncode
        ):
            raise CannotMeasureError(f"{command[0]} could not download {name} {version}. Unpack it as {target}.")
        with tarfile.open(next(Path(folder).glob("*gz"))) as archive:
            archive.extractall(folder, filter="data")
        next(path for path in Path(folder).iterdir() if path.is_dir()).rename(target)
    return target


def _npm(name: str, version: str) -> list[str]:
    return ["npm", "pack", "--silent", "--ignore-scripts", f"{name}@{version}"]


def _pip(name: str, version: str) -> list[str]:
    # The project's own environment is made by uv and has no pip, but the one that holds uv does.
    pip = shutil.which("pip", path=_ROOT / ".tools/bin") or shutil.which("pip")
    command = [pip] if pip else [sys.executable, "-m", "pip"]
    return [*command, "download", "--quiet", "--no-deps", "--no-binary", name, f"{name}=={version}"]
