"""What a probe's events hold. It is stored, so a field may be added, with a default, and none may change."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from autoresearch_nb.engine.forms import Evidence, Question
from autoresearch_nb.offline.conflicts import Tier
from autoresearch_nb.offline.grammar import sentences
from autoresearch_nb.offline.words import split_words, word_list
from autoresearch_nb.project.facts import Fact

Mode = Literal["interactive", "autonomous"]
AnswerOutcome = Literal["answered", "nothing", "not applicable", "vague", "skipped"]
Resolution = Literal[
    "open", "kept first", "kept second", "reworded", "change the code", "keep the code", "dismissed", "moot"
]
Confidence = Literal["high", "med", "low"]
CodeVerdict = Literal["agrees", "contradicts", "changes"]


class AtomType(StrEnum):
    REQUIREMENT = "Requirement"
    ASSUMPTION = "Assumption"
    CONSTRAINT = "Constraint"
    RISK = "Risk"
    OUT_OF_SCOPE = "Out-of-scope"
    AMBIGUITY = "Ambiguity"
    CONTRADICTION = "Contradiction"

    @property
    def is_settled(self) -> bool:
        return self not in (AtomType.AMBIGUITY, AtomType.CONTRADICTION)

    @property
    def is_net_new(self) -> bool:
        return self.is_settled and self is not AtomType.OUT_OF_SCOPE


DEMANDS = (AtomType.REQUIREMENT, AtomType.CONSTRAINT)
NO_STATEMENT = "No statement"
"""In the review, the type of a remark or a fragment."""


class Part(StrEnum):
    """A heading of the spec."""

    BACKGROUND = "Why it is wanted"
    SUCCESS = "How success is judged"
    REACH = "What it covers"
    BEHAVIOUR = "What it does"
    EXCEPTIONS = "In special cases"
    LIMITS = "Limits"
    KEPT = "What stays as it is"
    BUILDING = "How it is built"
    ASSUMPTIONS = "Assumptions"
    RISKS = "Risks"
    EXCLUDED = "Out of scope"


def is_whole(text: str) -> bool:
    """Whether a sentence names its subject and says something of it, as far as its form shows."""
    words = split_words(text)
    return sum(map(str.isalpha, words)) >= 4 and word_list("pronouns").isdisjoint(words[:2]) and words[0].isalpha()


class Topic(BaseModel):
    text: str
    domains: list[str] = []


class Judgement(BaseModel):
    """What a model found when it held an atom against the code and the other atoms."""

    verdict: CodeVerdict | None = None
    fact: Fact | None = None
    conflicts: dict[str, str] = {}
    """The reason, by the other atom's id."""
    repeats: str = ""
    replaces: list[str] = []
    config: dict[str, str] = {}


class Atom(BaseModel):
    """One statement: the user's own sentence, or a model's wording that stands alone."""

    id: str
    round: int
    persona: str
    text: str
    type: AtomType
    source: str
    """The id of the question that it answers, "brief", "issue" or "comment N"."""
    said: str = ""
    """The user's own words, from which the text was made."""
    vague: str = ""
    """For an ambiguity: the words that need pinning down."""
    is_hedge: bool = False
    restates: Evidence | None = None
    """The line of code that it confirms."""
    confidence: Confidence | None = None
    judgement: Judgement | None = None
    """None if no model has judged it in these words."""
    heading: str = ""
    """Where it stands in the spec."""
    question: str = ""
    """For an ambiguity: what a model would ask to pin it down."""
    answers: str = ""
    """The question without which the user's own sentence may mean nothing."""
    under: str = ""
    """The user's heading or lead-in above it."""
    by: str = ""
    """Who said it."""

    @property
    def context(self) -> str:
        """A whole sentence needs only what was asked, and not the quotation that led up to it."""
        asking = [part for part in sentences(self.answers) if part.endswith("?")] if is_whole(self.text) else []
        parts = {"Asked": asking[-1] if asking else self.answers, "Under": self.under}
        return " ".join(f"{label}: {text}" for label, text in parts.items() if text)

    @property
    def in_context(self) -> str:
        """For where there is room for only one text."""
        return f"{self.text} ({self.context})" if self.context else self.text

    @property
    def stands_alone(self) -> bool:
        """Whether it can be quoted, and compared with others, without its context."""
        is_free = is_whole(self.text) and not self.under.endswith(":")
        return not self.restates and (is_free or not (self.answers or self.under))


class Asked(BaseModel):
    """A question, with what the probe needs in order to read its answer."""

    question: Question
    intent: str
    type: AtomType = AtomType.REQUIREMENT
    heading: str = ""
    fills: str = ""
    shown: list[Fact] = []
    keeps: str = ""
    """The suggested answer that confirms what the code does today."""
    settled: bool = False
    """Whether the code already answers it, so that only confirmation is asked."""
    follows: list[str] = []
    """The atoms that prompted it."""
    clarifies: str = ""
    conflict: str = ""
    times: int = 1
    original: str = ""
    """The text of its first asking."""
    relevance: float = 0.0
    by_model: bool = False

    @property
    def id(self) -> str:
        return self.question.id

    @property
    def persona(self) -> str:
        return self.question.asked_by


class Conflict(BaseModel):
    """An atom against an earlier one (a contradiction) or against the code (a hidden assumption)."""

    id: str
    round: int
    atom: str
    other: str = ""
    fact: Fact | None = None
    reason: str
    tier: Tier = "conflict"
    resolution: Resolution = "open"
    note: str = ""

    @property
    def is_sure(self) -> bool:
        return self.tier == "conflict"

    @property
    def loser(self) -> str:
        """The statement that its resolution gives up, if any."""
        is_second = self.resolution in ("kept first", "reworded", "keep the code")
        return self.atom if is_second else self.other if self.resolution == "kept second" else ""


class CodeChange(BaseModel):
    """An atom that departs from a fact that its question showed. That is a decision, and nothing hidden."""

    atom: str
    fact: Fact
    places: list[Evidence] = []


class Setup(BaseModel):
    topic: Topic
    mode: Mode
    depth: str
    max_rounds: int
    threshold: int
    personas: list[str]
    scope: list[str]
    chain: list[str]


class SelfAnswer(BaseModel):
    text: str
    confidence: Confidence
    basis: str


class CrossCheck(BaseModel):
    """The findings of both cross-checks on a round's atoms."""

    duplicates: list[str] = []
    conflicts: list[Conflict] = []
    changes: list[CodeChange] = []
    agreeing: dict[str, list[Fact]] = {}
    """The lines that the rules found to bear an atom out, by its id."""
    replaced: list[str] = []
    """The earlier atoms that new ones pin down or withdraw."""
    config: dict[str, str] = {}
    names: dict[str, Evidence | None] = {}
    """Where each name that the user put in backticks was found."""
    level: str = ""
    set_aside: list[str] = []
    """What a model gave that failed its checks. The other records have the same field."""
