"""The figures that an executed notebook reports: `METRIC name=value` lines and scrapbook's `glue`."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

GLUE = "application/scrapbook.scrap."

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LINE = re.compile(r"[ \t]*METRIC[ \t]+(\S.*)")
_NAME = re.compile(r"(?:^|[ \t]+)([^\s=]+)[ \t]*=[ \t]*")
_NUMBER = re.compile(r"[+-]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def read_metrics(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """The last value given for a name wins."""
    found: dict[str, Any] = {}
    for cell in notebook["cells"]:
        outputs = cell.get("outputs", [])
        for stream in ("stderr", "stdout"):
            found.update(_metrics("".join(output["text"] for output in outputs if output.get("name") == stream)))
        for output in outputs:
            for kind, scrap in output.get("data", {}).items():
                if kind.startswith(GLUE) and isinstance(scrap, dict) and scrap.get("encoder") in ("json", "text"):
                    found[str(scrap.get("name"))] = scrap.get("data")
    return found


def _metrics(text: str) -> Iterator[tuple[str, Any]]:
    for line in _COLOUR.sub("", text).splitlines():
        if match := _LINE.fullmatch(line):
            before, *pairs = _NAME.split(match[1])
            if not before:
                yield from zip(pairs[::2], (_value(value.strip()) for value in pairs[1::2]), strict=True)


def _value(text: str) -> Any:
    """A number, unless reading it as one would spoil it: `010` and the commit `12e4567` stay text."""
    if text.lower() in ("nan", "inf", "-inf"):
        return float(text)
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return {"true": True, "false": False, "none": None, "": None}.get(text.lower(), text)
