"""Whether this code runs in a Jupyter kernel, and whether a person is in front of it."""

import sys
from typing import Any


def shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def is_interactive_kernel() -> bool:
    # papermill and nbclient allow no stdin, and every front end with a person does. There is no public flag.
    return bool(getattr(getattr(shell(), "kernel", None), "_allow_stdin", False))
