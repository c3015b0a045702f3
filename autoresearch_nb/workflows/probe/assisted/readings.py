"""The shape of a model's reading of what the owner has said."""

from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.models.citations import Citation
from autoresearch_nb.workflows.probe.assisted.code_checks import CodeCheck
from autoresearch_nb.workflows.probe.records import AnswerOutcome, Confidence


class Clash(BaseModel):
    id: str = Field(description="The other statement: an earlier one, or one before it in this reply.")
    reason: str = Field(max_length=1000, description="Why both cannot hold, in one sentence without ids.")


class LoopConfig(BaseModel):
    metric: str | None = Field(None, max_length=400, description="The name of the one number that measures success.")
    direction: Literal["higher", "lower"] | None = Field(None, description="Which is better, if the owner says so.")
    verify: str | None = Field(None, description="The shell command that prints the metric, copied exactly.")
    guard: str | None = Field(None, description="The shell command that must keep passing, copied exactly.")


class Statement(BaseModel):
    id: str = Field(description="n1, n2 and so on, counting through the whole reply.")
    quote: str = Field(max_length=2000, description="A few consecutive words that it comes from, copied exactly.")
    text: str = Field(min_length=1, max_length=2000)
    type: Literal["Requirement", "Constraint", "Assumption", "Risk", "Out-of-scope", "Ambiguity"]
    heading: Literal[
        "Why it is wanted",
        "How success is judged",
        "What it covers",
        "What it does",
        "In special cases",
        "Limits",
        "What stays as it is",
        "How it is built",
    ] = Field("What it does", description="Where the spec's reader would look for it.")
    code: CodeCheck | None = Field(description="null if nothing in the project bears on it.")
    conflicts: list[Clash] = []
    repeats: str = Field("", description="The id of a statement that already says all of it.")
    replaces: list[str] = Field([], description="The ids of statements that it pins down or expressly withdraws.")
    question: str = Field("", max_length=1000, description="For an Ambiguity: what must be asked to pin it down.")
    config: LoopConfig | None = Field(None, description="Only if the statement gives one of these values.")


class AnswerReading(BaseModel):
    id: str = Field(description="The id of the question or passage.")
    outcome: AnswerOutcome
    resolution: (
        Literal["kept first", "kept second", "change the code", "keep the code", "reworded", "dismissed"] | None
    ) = Field(None, description="Only for a question that puts a conflict to the owner.")
    statements: list[Statement]
    ask: str = Field("", max_length=200, description="Who the answer says is to be asked instead, copied exactly.")


class Reading(BaseModel):
    readings: list[AnswerReading]
    also_answered: list[str] = Field([], description="The ids of earlier unanswered questions that are now answered.")


class OwnAnswer(BaseModel):
    id: str = Field(description="The question's id.")
    answer: str = Field(max_length=3000, description="Empty if only the owner can know.")
    evidence: list[Citation] = Field([], max_length=6)
    brief_quote: str = Field("", max_length=1000, description="The words of the brief that it rests on, if any.")
    confidence: Confidence


class _OwnAnswers(BaseModel):
    answers: list[OwnAnswer]


class AnswersAndReading(Reading, _OwnAnswers):
    """The answers come first, and then the reading of each."""
