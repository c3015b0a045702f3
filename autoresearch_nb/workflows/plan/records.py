"""What a plan's events hold. It is stored, so a field may be added, with a default, and none may change."""

from pydantic import BaseModel

from autoresearch_nb.experiment.config import Direction


class Offer(BaseModel):
    """A metric whose command has run."""

    name: str
    verify: str
    value: float
    seconds: float
    direction: Direction | None
    source: str
    """The command before it was mended."""
    outputs: list[str] = []
