"""The options of a run of reason."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from autoresearch_nb._util import limits, paths
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import well_formed
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.options import ANY_CASE, CommaList
from autoresearch_nb.workflows._shared.inputs import brief_text, check_project, check_subject
from autoresearch_nb.workflows._shared.issues import FailOn

EXAMPLE = "Should webhook deliveries be queued, and how?"
_FEWEST_MODEL_JUDGES = 3
_DOCUMENT = re.compile(r"(?i)\S+\.(md|markdown|txt|rst|docx?|pdf)")

Domain = Literal["software", "product", "business", "security", "research", "content"]


def _candidate(given: object, repo: object) -> str:
    """Node.js and TCP/IP are answers, so a text names a file only if that exists, or it is the name of a document."""
    text = str(given)
    is_named = "\n" not in text and (paths.existing(text, repo, os.path.isfile) or _DOCUMENT.fullmatch(text))
    if isinstance(given, Path) or is_named:
        return str(brief_text(Path(text), repo, "candidate"))
    limits.check_length(text, limits.BRIEF_CHARACTERS, "A candidate", "Shorten it.")
    return text


class ReasonOptions(FailOn):
    """With model=caller, give each request to a fresh context, such as a new subagent."""

    subject = "task"

    task: str | None = Field(None, max_length=20_000, description="The question, decision or text to work out.")
    domain: Annotated[Domain, ANY_CASE] = Field(
        "software", description="software (the default), product, business, security, research or content."
    )
    mode: Annotated[Literal["convergent", "creative", "debate"], ANY_CASE] = Field(
        "convergent", description="convergent (the default); creative, which runs to the cap; or debate, with no merge."
    )
    judges: int = Field(
        3, ge=1, le=7, description="How many judge each round: 3 to 7, or for people 1 to 7. Default: 3."
    )
    convergence: int = Field(3, ge=2, le=5, description="The wins in a row that end the run: 2 to 5. Default: 3.")
    judge_personas: CommaList = Field([], description="Who the judges are, such as a maintainer,a new user.")
    no_synthesis: bool = Field(False, description="Judge the answer and its rewrite, with no merge of the two.")
    iterations: int = Field(8, ge=1, le=100, description="The most rounds. Default: 8.")
    candidates: list[str] = Field(
        [], max_length=20, description="Answers of your own, each a text or a file. The first is the first draft."
    )
    scope: CommaList = Field(
        [], description="Globs for the files to read. Default: all for software and security, and otherwise none."
    )

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        return {"task": known.topic and f"What is the best approach to this? {known.topic}"}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        named = given.get("candidates") or []
        items = named if isinstance(named, list | tuple) else [named]
        texts = [well_formed(_candidate(each, given.get("repo"))) for each in items]
        return super().parse({**given, "candidates": [text.replace("\r\n", "\n").strip() for text in texts] or None})

    @property
    def merges(self) -> bool:
        return self.mode != "debate" and not self.no_synthesis

    @property
    def reads_project(self) -> bool:
        return bool(self.scope) or self.domain in ("software", "security")

    def check(self, *, attended: bool) -> None:
        check_project(self.repo, self.scope)
        check_subject("task", self.task, EXAMPLE, attended=attended)
        if self.model and self.judges < _FEWEST_MODEL_JUDGES:
            raise InputError(f"judges: a model's panel has {_FEWEST_MODEL_JUDGES} to 7. Only people may be fewer.")
        if len(self.judge_personas) > self.judges:
            raise InputError(f"judge_personas: there are more than the {self.judges} judges. Raise `judges`.")
        if not all(self.candidates) or len(set(self.candidates)) < len(self.candidates):
            raise InputError("candidates: one is empty, or the same as another. Leave it out.")
