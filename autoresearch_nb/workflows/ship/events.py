"""What happens in a ship run."""

from typing import Literal

from autoresearch_nb.engine.events import Event
from autoresearch_nb.workflows._shared.checks import Outcome
from autoresearch_nb.workflows.ship.records import Delivery, Description, Item, Shipment, Shipped


class Checked(Event, tag="Checked"):
    shipment: Shipment
    items: list[Item] = []
    seconds: float = 0.0
    undoes: Shipped | None = None
    """The delivery that a rollback takes back."""


class Ticked(Event, tag="Ticked"):
    """The items that only a person can judge."""

    items: list[Item]


class Rehearsed(Event, tag="Rehearsed"):
    delivery: Delivery
    outcomes: list[Outcome]
    description: Description | None = None


class Approved(Event, tag="Approved"):
    by: Literal["person", "auto"]


class Delivered(Event, tag="Delivered"):
    """One step of the delivery is over."""

    outcome: Outcome


class Retried(Event, tag="Retried"):
    """A step was cut short. The person says that it did not happen, and wants it tried again."""


class Verified(Event, tag="Verified"):
    outcomes: list[Outcome]
    time: str
