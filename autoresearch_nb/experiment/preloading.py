"""Which of a notebook's imports a fork server may make beforehand: the libraries, and never the project's own code."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from autoresearch_nb.compute.fork_client import PREPARES_IMPORTS, usual_modules
from autoresearch_nb.experiment.imports import Modules

_SETS_VARIABLES = re.compile(r"environ\b(?:\[[^\n]*\] *=(?!=)|\.(?:update|setdefault|pop))|putenv|%(?:set_)?env\b")
# These start threads, or take a device or a connection, as they are imported. A fork would have none of that.
_UNFORKABLE = frozenset(
    "tensorflow keras jax cupy mxnet paddle mpi4py ray pyspark grpc wandb IPython ipywidgets".split()
)


def modules_to_preload(root: Path, paths: Sequence[str], notebook: str) -> list[str]:
    """With those that the project's modules import, if the notebook imports these."""
    modules = Modules(root, paths)
    files = modules.reached_from(notebook)
    code = "\n".join(map(modules.text, files))
    if PREPARES_IMPORTS.search(code) or _SETS_VARIABLES.search(code):
        return []
    # An installed library may have the name of a folder that the notebook puts first on its path.
    ours = {part.removesuffix(".py") for path in paths if path.endswith(".py") for part in path.split("/")}
    names = [*usual_modules(code), *(name for file in files for _, _, name in modules.imports(file, at_top=True))]
    left_out = ours | _UNFORKABLE | sys.stdlib_module_names
    return [name for name in dict.fromkeys(names) if name.partition(".")[0] not in left_out]
