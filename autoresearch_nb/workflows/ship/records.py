"""What ship's events hold. It is stored, so a field may only be added, with a default."""

from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.experiment.snapshot import Snapshot

ShipType = Literal[
    "code-pr",
    "code-release",
    "package",
    "deployment",
    "content",
    "docs",
    "config",
    "marketing-email",
    "marketing-campaign",
    "sales",
    "research",
    "design",
]
CODE_TYPES = ("code-pr", "code-release", "package", "deployment")
Level = Literal["BLOCKER", "WARNING", "INFO"]


class Shipment(BaseModel):
    """What is shipped, and where to. Only code has more than the first three."""

    type: ShipType
    target: str
    time: str
    snapshot: Snapshot | None = None
    """Its commit is the one that is shipped."""
    branch: str = ""
    base: str = ""
    since: str = ""
    """The commit after which the shipped ones come. Empty if all are new."""
    remote: str = ""
    url: str = ""
    remote_refs: dict[str, str] = {}
    """Where the branch and the tag stand on the remote."""
    version: str = ""
    tag: str = ""
    is_tagged: bool = False
    """Whether the local repository has that tag already."""
    changed: list[str] = []
    messages: list[str] = []
    """Of the commits, the newest first."""
    programs: list[str] = []
    """Those that are installed, of the ones that ship can use. gh counts only if it knows the repository."""
    manifests: list[str] = []
    has_pull_request: bool = False

    @property
    def commit(self) -> str:
        return self.snapshot.commit if self.snapshot else ""


class Item(BaseModel):
    name: str
    text: str
    level: Level
    """What it is if it fails."""
    result: Literal["pass", "fail", "skipped"] = "skipped"
    by: Literal["command", "person", "earlier stage"] = "command"
    command: str = ""
    detail: str = ""
    at: Evidence | None = None

    @property
    def line(self) -> str:
        return self.text + ": no" * (self.result == "fail") + f". {self.detail}" * bool(self.detail)

    def settled(self, fault: str, at: Evidence | None = None) -> "Item":
        return self.model_copy(update={"result": "fail" if fault else "pass", "detail": fault, "at": at})


class Description(BaseModel):
    title: str = Field(min_length=1, max_length=120, description="One line, in the imperative.")
    body: str = Field(max_length=6000, description="Markdown: what changes and why, and anything that breaks.")


class Step(BaseModel):
    command: str
    in_copy: bool = False
    """Whether it runs in a fresh copy of the shipped commit, and not in the project's folder."""
    stdin: str = ""
    undo: str = ""


class Delivery(BaseModel):
    summary: str
    obstacle: str = ""
    """Why there is no way to deliver it."""
    rehearsal: list[Step] = []
    steps: list[Step] = []
    """None, if the person delivers it by hand."""
    verify: list[Step] = []


class Shipped(BaseModel):
    """A run's entry in the project's log of deliveries."""

    run: str
    shipment: Shipment
    steps: list[Step]
    """Those that were begun, and have neither failed nor been taken back."""
