"""Spares a batch most of the time that importing papermill takes."""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_GRAMMAR = "rfc3987_syntax"


def import_jsonschema() -> None:
    """JupyterLab installs a grammar for IRIs that takes two seconds to import, and jsonschema imports it if it can.

    No notebook needs it, so jsonschema gets a stand-in that loads the real one on first use.
    """
    if _GRAMMAR in sys.modules or find_spec(_GRAMMAR) is None:
        return

    def is_valid_syntax(*arguments: Any, **options: Any) -> Any:
        return import_module(_GRAMMAR).is_valid_syntax(*arguments, **options)

    sys.modules[_GRAMMAR] = stand_in = ModuleType(_GRAMMAR)
    vars(stand_in)["is_valid_syntax"] = is_valid_syntax
    try:
        import_module("jsonschema")
    finally:
        del sys.modules[_GRAMMAR]
