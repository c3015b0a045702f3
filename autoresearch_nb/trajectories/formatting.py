"""Numbers and lists as a reader sees them."""

import math
from collections.abc import Iterable


def number(value: float | None, digits: int = 6) -> str:
    if value is None or math.isnan(value):
        return ""
    return f"{value:,.0f}" if 10**digits - 1 < abs(value) < 1e15 else f"{value:,.{digits}g}"


def share(value: float) -> str:
    return f"{value:.0%}" if value >= 0.01 else f"{100 * value:.2g}%"


def short_list(items: Iterable[object], limit: int = 8) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def line_ranges(lines: Iterable[int]) -> str:
    """Such as "line 4", or "lines 4-6, 9"."""
    spans: list[list[int]] = []
    for line in sorted(lines):
        if spans and line == spans[-1][1] + 1:
            spans[-1][1] = line
        else:
            spans.append([line, line])
    names = [str(first) if first == last else f"{first}-{last}" for first, last in spans]
    return f"line {names[0]}" if len(names) == 1 and "-" not in names[0] else f"lines {short_list(names)}"


def path_end(name: str) -> str:
    """The end of a path tells it from the others."""
    return name if len(name) <= 60 else f"…{name[-59:]}"
