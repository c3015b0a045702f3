"""An effect on the outside world, such as a push. Unlike other work, it is never done again after a crash."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from autoresearch_nb.engine.effects import Progress, Steps, T, Tick, Work
from autoresearch_nb.engine.recorder import Recorder


@dataclass(frozen=True)
class AtMostOnce(Work):
    """Its intent is on the disk before it begins. Like all work, it is not performed in a replay."""


def at_most_once(key: str, title: str, result: type[T], do: Callable[[Tick], T]) -> Steps[T | None]:
    """None if it was begun and its end was not seen. Only a person can then say what happened, so ask them."""
    optional: Any = result | None
    value: T | None = yield AtMostOnce(key, title, do, TypeAdapter(optional))
    return value


def perform(effect: AtMostOnce, recorder: Recorder, tick: Tick) -> None:
    value = None
    if not any(record.get("type") == "intent" and record["key"] == effect.key for record in recorder.journal.records):
        assert recorder.folder is not None, "an intent that is only in memory would not outlive a kill"
        recorder.history.state.enter(recorder.folder)
        tick(Progress(effect.title))  # a stop that comes here leaves no doubt
        recorder.record(type="intent", key=effect.key, title=effect.title, at_most_once=True)
        value = effect.result.dump_python(effect.do(tick), mode="json")
    recorder.record(type="result", key=effect.key, value=value)
