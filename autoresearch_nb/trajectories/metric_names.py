"""Which column is the metric, going by names alone, for a log with no decisions to show it."""

import re
from collections.abc import Sequence

from autoresearch_nb.trajectories.vocabulary import direction_by_name, has_word, is_label, named, words

SPLITS = ("validation", "test", "", "train")  # what is measured on each is preferred in this order


def _end(name: str) -> str:
    """train/epoch is an epoch."""
    return re.split(r"[/.]", name)[-1]


def split_of(name: str) -> str:
    """The data that it was measured on, if the name tells."""
    name = name.lower()
    return next((split for split in ("test", "validation", "train") if has_word(name, "splits", split)), "")


def is_counter(name: str) -> bool:
    return bool(named([_end(name)], "step")) or _end(name) in words("counters")


def is_measure(name: str) -> bool:
    return direction_by_name(name) is not None or has_word(name, "columns", "likely_metric")


def is_quality(name: str) -> bool:
    """Such as a loss or an accuracy, and not what it took to get it."""
    return is_measure(name) and not has_word(name, "resources") and not is_clock(name)


def is_clock(name: str) -> bool:
    return has_word(name, "clocks")


def is_setting(name: str) -> bool:
    """Also a counter, or what a trainer logs about itself."""
    return is_counter(name) or (has_word(name, "settings") and not is_quality(name))


def likeliest(names: Sequence[str], *, of_tool: bool) -> list[str]:
    """Those that nothing in their names sets apart, in their order.

    A tool logs much beside the metric. In a table that a person laid out, a time or a size may be the point.
    """
    names = [name for name in names if not is_counter(name) and not is_label(name)]
    has_quality = any(map(is_quality, names))

    def rank(name: str) -> tuple[int, ...]:
        is_aside = (of_tool and not is_quality(name)) or (has_quality and (is_clock(name) or not is_measure(name)))
        return (
            name not in words("headline"),
            is_setting(name),
            is_aside,
            of_tool and is_clock(name),
            of_tool and has_word(name, "derived"),
            SPLITS.index(split_of(name)),
            # The same again, by batch.
            name.endswith("_step") or "vs_iterations" in name or f"{name}_epoch" in names,
        )

    top = min(map(rank, names), default=None)
    return [name for name in names if rank(name) == top]


def without_split(name: str) -> tuple[str, ...]:
    """What val_loss and train/loss have in common."""
    return tuple(word for word in re.split(r"[\W_]+", name) if not split_of(word) and word not in ("epoch", "step"))
