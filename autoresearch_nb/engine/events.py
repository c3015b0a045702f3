"""Events: the facts about a run. These are the ones that any workflow can have, and may extend with more fields."""

from typing import Any, ClassVar

from pydantic import BaseModel

from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.status import Status


class Event(BaseModel):
    """Stored under its `tag`. Once released, the tag and the fields stay; a field may be added, with a default."""

    tag: ClassVar[str]

    def __init_subclass__(cls, *, tag: str, **config: Any) -> None:
        super().__init_subclass__(**config)
        cls.tag = tag


class Opened(Event, tag="Opened"):
    """The run has begun, and can have its folder."""


class Finished(Event, tag="Finished"):
    status: Status
    reason: str


class Reopened(Event, tag="Reopened"):
    """A finished run goes on."""


class Refused(Event, tag="Refused"):
    """The run cannot go on until the user mends something. It ends as an error, and resuming tries again."""

    reason: str


class OptionsChanged(Event, tag="OptionsChanged"):
    """Its fields replace the options of the same names. It comes from outside the steps, which restart after it."""


class ModelChosen(OptionsChanged, tag="ModelChosen"):
    model: str | None
    budget: str | None


class ChainChosen(OptionsChanged, tag="ChainChosen"):
    chain: list[str]
    runs_later_stages: bool = False


class SchedulerChosen(OptionsChanged, tag="SchedulerChosen"):
    scheduler: str


class Steered(Event, tag="Steered"):
    """Advice or more budget for a run that is under way. It comes from outside the steps, which restart after it."""

    hint: str = ""
    idea: str = ""
    iterations: int = 0
    hours: float = 0.0
    budget: str = ""
    id: str = ""
    by_agent: bool = False
    is_late: bool = False
    """The step in hand had recorded some of its work by then."""

    @property
    def adds_budget(self) -> bool:
        return bool(self.iterations or self.hours or self.budget)


class Marked(Event, tag="Marked"):
    """The user's verdict on a `Doubt` of the report. It comes from outside the steps, and answers no form."""

    item: str
    mark: str


class Amended(Event, tag="Amended"):
    """Somebody has answered, changed or withdrawn an `Item`, outside any form."""

    item: str
    text: str
    by: str
    time: str
    keeps_others: bool = False
    """Whether it replaces only what the same person has said, and stands beside the answers of others."""


class Corrected(Event, tag="Corrected"):
    """A later stage has found an assumption of this run false."""

    assumption: str
    finding: str
    by: str
    time: str


class ContextUpdated(Event, tag="ContextUpdated"):
    """The run before this one has changed, and the user has agreed that this one follows."""

    known: ChainContext


Intervention = Steered | Marked | Amended | Corrected | ContextUpdated
"""Like a change of options, these come from outside the steps, which restart after them."""

LIFECYCLE: tuple[type[Event], ...] = (
    *(Opened, Finished, Reopened, Refused, ModelChosen, ChainChosen, SchedulerChosen),
    *(Steered, Marked, Amended, Corrected, ContextUpdated),
)
