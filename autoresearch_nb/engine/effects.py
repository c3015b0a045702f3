"""What a workflow's steps yield: effects, which the driver performs once and records."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from pydantic import BaseModel, TypeAdapter

from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import Form, Reply
from autoresearch_nb.engine.usage import ModelUsage

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
USAGE_KEY = "stock-"  # as format 1 stores it


@dataclass(frozen=True)
class Progress:
    text: str
    """Empty for work that only listens for a stop."""
    done: int = 0
    total: int = 0
    """Bytes, for a download; 0 when the size of the work is unknown."""
    usage: ModelUsage | None = None
    """What an agent has just used."""
    is_warning: bool = False
    """It says why the work is held up, which even a front that shows no steps should pass on."""


Tick: TypeAlias = Callable[[Progress], None]
"""Reports progress. It raises `Cancelled` once the run is stopped, so slow work should call it often."""


@dataclass(frozen=True)
class Ask:
    form: Form
    check: Callable[[Reply], object] | None = None
    """Raises `InputError` for a reply that the workflow cannot use, before it is recorded."""

    @property
    def key(self) -> str:
        return self.form.key


@dataclass(frozen=True)
class Work:
    """Anything whose result depends on the world: the project's files, a model. It is done once and recorded."""

    key: str
    title: str
    do: Callable[[Tick], Any]
    result: TypeAdapter[Any]
    overlaps: bool = False
    """As a job: whether it may go on while other work needs to be alone."""


@dataclass(frozen=True)
class ProjectAccess:
    """The project that a model may read before it replies."""

    root: Path
    scope: Sequence[str] = ()
    about: Sequence[str] = ()
    """Texts to search for, so that the model starts from the likeliest files."""
    files: Sequence[str] = ()
    """Files that are known to matter."""


@dataclass(frozen=True)
class ModelRequest(Generic[M]):
    """A piece of judgement that is wanted of a model."""

    key: str
    prompt: str
    reply: type[M]
    check: Callable[[M], str] = lambda reply: ""
    """What is wrong with a well-formed reply, if anything. The model gets one chance to mend it."""
    otherwise: M | None = None
    """Stands in when no reply is usable. Without it, that is an error."""
    seconds: float | None = None
    """How long the model may take over it."""
    failed: Callable[[str], M] | None = None
    """Turns a failure's cause into a reply, for a workflow that retries by itself. The model then has one try."""
    project: ProjectAccess | None = None
    retry_seconds: float = 0.0
    """For how long a failure that may pass, such as a usage limit, is waited out."""


@dataclass(frozen=True)
class Consult:
    """Requests that are made at the same time. Each reply is recorded by itself."""

    title: str
    requests: Sequence[ModelRequest[Any]]
    overlaps = True

    @property
    def key(self) -> str:
        return self.requests[0].key


@dataclass(frozen=True)
class Barrier:
    """A job that holds back those that do not overlap, and is done once none of them is running."""

    key: str
    title: str
    overlaps = False


Job: TypeAlias = Work | Consult | Barrier
"""As a job, a `Consult` has one request."""


@dataclass(frozen=True)
class Submit:
    """Queues a job. Jobs start only during an `AwaitAny`, so after a `Barrier` the steps' own work is alone."""

    job: Job


@dataclass(frozen=True)
class AwaitAny:
    """Gives the one of these submitted jobs whose result is first in the journal, and that result.

    So a resumed or replayed run meets its jobs in the order in which they ended.
    """

    jobs: Sequence[Job]


class Usage(BaseModel):
    seconds: float = 0.0
    """The time for which the run has been working."""
    usage: ModelUsage = ModelUsage()


@dataclass(frozen=True)
class GetUsage:
    key: str


Effect: TypeAlias = Ask | Work | Consult | GetUsage | Submit | AwaitAny
Steps: TypeAlias = Generator[Effect | Event, Any, T]


def ask(form: Form, check: Callable[[Reply], object] | None = None) -> Steps[Reply]:
    reply: Reply = yield Ask(form, check)
    return reply


def consult(title: str, requests: Sequence[ModelRequest[M]]) -> Steps[list[M]]:
    replies: list[M] = yield Consult(title, requests)
    return replies


def get_usage(key: str) -> Steps[Usage]:
    usage: Usage = yield GetUsage(f"{USAGE_KEY}{key}")
    return usage


def work(key: str, title: str, result: type[T], do: Callable[[Tick], T], *, overlaps: bool = False) -> Steps[T]:
    value: T = yield Work(key, title, do, _adapter(result), overlaps)
    return value


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
