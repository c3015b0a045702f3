"""Which of two documents is right when they disagree, and which documents are history."""

import re
from functools import cache, lru_cache
from typing import Any

from autoresearch_nb._util.safe_load import load_data


@cache
def vocabulary() -> dict[str, Any]:
    return dict(load_data(__package__, "authority.yml"))


@lru_cache(maxsize=20_000)
def role(path: str) -> str:
    """A key of the order of authority, "record" for a decision record, "history" for a changelog, or ""."""
    *folders, name = path.lower().split("/")
    stem = name.rpartition(".")[0]
    if "decisions" in folders[-2:] and stem not in ("readme", "index"):
        return "record"
    if re.fullmatch(vocabulary()["history"], stem):
        return "history"
    own, around = _role(stem), _role(f"{folders[-1]}/") if folders else ""
    if around in ("adr", "pattern", "architecture") and own != "readme":
        return around
    return own or around


def _role(part: str) -> str:
    return next((name for name, form in vocabulary()["authority"].items() if re.fullmatch(f"(?:{form})/?", part)), "")


def is_record(path: str) -> bool:
    return role(path) in ("record", "adr")


def rank(name: str) -> int:
    """Lower is more authoritative. What has no place in the order comes last."""
    order = list(vocabulary()["authority"])
    return order.index(name) if name in order else len(order)


def outranks(name: str, other: str) -> bool:
    return rank(name) < rank(other)


def overrules(winner: str, loser: str) -> bool:
    """Whether the loser is plainly stale. A design that departs from its PRD or an ADR may be right, so it is not."""
    if not rank(winner) < rank(loser) < rank(""):
        return False
    return rank(loser) >= rank("backend") or winner == "contract"
