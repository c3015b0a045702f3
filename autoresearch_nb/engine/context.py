"""What the stages of a chain have established. Each stage starts from it, so that nothing is asked twice."""

from typing import Any, Literal, Self

from pydantic import BaseModel

from autoresearch_nb.engine import issues as issue_records
from autoresearch_nb.engine.issues import Issue

CONFIG = "autoresearch-config.yml"
"""The file in which a run keeps the keys of a loop's config."""

Kind = Literal["requirement", "constraint", "assumption", "risk", "out-of-scope", "success", "change"]
"""A success says how to tell that it works. A change is code that contradicts a requirement and must give way."""


class Statement(BaseModel, frozen=True):
    kind: Kind
    text: str
    evidence: str = ""
    """A `file:line`, if it is about one."""
    stage: str = ""
    """The workflow that established it."""

    @property
    def sentence(self) -> str:
        """Without the question that a probe has put after it."""
        return self.text.partition(" (Asked: ")[0]


class AnsweredQuestion(BaseModel, frozen=True):
    """A question about the project that research has looked into."""

    question: str
    answer: str
    confidence: Literal["HIGH", "MEDIUM", "LOW", "UNKNOWN"]
    evidence: tuple[str, ...] = ()


class ChainContext(BaseModel, frozen=True):
    stages: list[str] = []
    """The workflows that it comes from, in order."""
    topic: str = ""
    motivation: str = ""
    """The problem, or why it matters."""
    behaviour: str = ""
    """What should be observable afterwards."""
    size: str = ""
    """trivial, simple, standard or complex."""
    statements: list[Statement] = []
    open_questions: list[str] = []
    findings: list[AnsweredQuestion] = []
    files: list[str] = []
    """The project's files that bear on the topic, best first, relative to the project."""
    documents: list[str] = []
    """The absolute paths of the Markdown that the last stage to write any has written, which can be reviewed."""
    config: dict[str, Any] = {}
    """Keys of a loop's config."""
    fix_config: dict[str, Any] = {}
    """Those of a loop that would fix the confirmed bugs. Only `fix` takes them."""
    branch: str = ""
    """The one that holds the last loop's gains."""
    baseline: float | None = None
    best: float | None = None
    revised: list[str] = []
    """A line for each assumption that a measurement has disproved."""
    disproved: list[str] = []
    """Those assumptions, which are no longer among the statements."""
    upheld: list[str] = []
    """The assumptions that a person has stood by against the code, so that no stage raises them again."""
    source: str = ""
    """The folder of the run that it was read from, relative to the project if it is in there."""
    issues: list[Issue] = []
    """What reviews, audits and experiments have found. A later measurement takes the place of an earlier opinion."""

    @property
    def open_issues(self) -> list[Issue]:
        return [issue for issue in self.issues if issue.is_open]

    @property
    def found_risks(self) -> list[Statement]:
        """The confirmed issues, for a stage that works from statements."""
        confirmed = (issue for issue in self.issues if issue.status == "confirmed")
        return [Statement(kind="risk", text=i.title, evidence=i.location, stage=i.stage) for i in confirmed]

    def texts(self, *kinds: Kind) -> list[str]:
        return [statement.text for statement in self.statements if not kinds or statement.kind in kinds]

    @property
    def limits(self) -> list[str]:
        """What any change has to respect."""
        named = [text if "scope" in text.lower() else f"Out of scope: {text}" for text in self.texts("out-of-scope")]
        return [*self.texts("constraint"), *self.texts("requirement"), *named]

    @property
    def advice(self) -> list[str]:
        """What a loop's proposer is told."""
        cases = (each.text for each in self.statements if (each.kind, each.stage) == ("risk", "scenario"))
        return [*self.limits, *self.texts("assumption"), *(f"A case to keep in mind: {text}" for text in cases)]

    def then(self, later: Self) -> Self:
        """With what a later stage adds. Where both have a say, the later one wins."""
        merged = dict(self) | {name: value for name, value in later if value or value == 0}
        merged["stages"] = self.stages + later.stages
        merged["config"] = later.config if "verify" in later.config else self.config | later.config
        for name in ("open_questions", "findings", "revised", "disproved", "upheld"):
            merged[name] = list(dict.fromkeys(getattr(self, name) + getattr(later, name)))
        merged["issues"], reversals = issue_records.merged(self.issues, later.issues)
        merged["revised"] += reversals
        first = {statement.text: statement for statement in reversed(self.statements + later.statements)}
        texts = dict.fromkeys(self.texts() + later.texts())
        merged["statements"] = [first[text] for text in texts if text not in merged["disproved"]]
        settled = {finding.question for finding in later.findings if finding.confidence == "HIGH"}
        merged["open_questions"] = [question for question in merged["open_questions"] if question not in settled]
        return type(self)(**merged)
