"""The blueprint's options, and the request that they add up to."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.context import ChainContext, Statement
from autoresearch_nb.engine.options import ANY_CASE, CommaList, Options
from autoresearch_nb.project.files import check_repo
from autoresearch_nb.project.search import index_of
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.inputs import brief_text, check_subject
from autoresearch_nb.workflows.blueprint import statements
from autoresearch_nb.workflows.blueprint.brief import read_request
from autoresearch_nb.workflows.blueprint.records import AreaName, Mode, Request
from autoresearch_nb.workflows.blueprint.rules import locating

MAX_TASK = 500
_EXAMPLE = "Retry failed deliveries"

Lines = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class BlueprintOptions(Options):
    """The plan goes to docs/plans. What is not given is asked for."""

    subject = "task"

    task: str | None = Field(None, description=f"What to plan, in at most {MAX_TASK} characters.")
    brief: str | None = Field(None, description="A ticket or other document that states the task.")
    problem: str | None = Field(None, description="What is wrong today, or why the task matters.")
    behaviour: str | None = Field(None, description="What can be observed once it is done.")
    criteria: Lines = Field([], description="Success criteria, a sentence each. Each becomes one task and one test.")
    constraints: Lines = Field([], description="Limits that the work must keep. They become criteria too.")
    place: str | None = Field(None, description="The file, class or function that it is about. Default: search.")
    mode: Annotated[Mode | None, ANY_CASE] = Field(
        None, description="detailed confirms every phase, smart only risky ones, and autopilot none. Default: ask."
    )
    tier: Annotated[Literal["fast", "standard", "deep", "auto"] | None, ANY_CASE] = Field(
        None, description="How much the plan says: fast, standard, deep or auto. Risk sets a floor."
    )
    dismiss: CommaList = Field([], description="Risk areas that do not apply, such as security,migrations.")
    tasks: bool | None = Field(None, description="Write the task files, or do not, without being asked.")

    @field_validator("dismiss")
    @classmethod
    def _known_areas(cls, names: list[str]) -> list[str]:
        areas = {name.lower(): name for name in get_args(AreaName)}
        wanted = [re.sub("[-_]", " ", name.lower()) for name in names]
        if unknown := next((name for name in wanted if name not in areas), None):
            raise ValueError(f"{unknown!r} is not a risk area. {suggest(unknown, areas)}")
        return [areas[name] for name in wanted]

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        return {"task": shorten(known.topic, MAX_TASK - 2)}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        return super().parse({**given, "brief": brief_text(given.get("brief"), given.get("repo"))})

    def request(self) -> Request:
        """Keywords win over the brief, and the brief over earlier stages. Statements of all three count."""
        brief, known = read_request(redact(self.brief or "")), self.known
        given = [
            *statements.statements("success", self.criteria),
            *statements.statements("constraint", self.constraints),
        ]
        unfit = [s for s in known.statements if s.kind in statements.CRITERIA and statements.is_no_outcome(s.text)]
        remarks = brief.remarks | statements.remarks(self.criteria) | statements.remarks(self.constraints)
        once: dict[str, Statement] = {}
        earlier = [*(each for each in known.statements if each not in unfit), *known.found_risks]
        for statement in [*given, *brief.statements, *earlier]:
            once.setdefault(statement.text.lower(), statement)
        problem = redact(self.problem or brief.problem or known.motivation)
        request = Request(
            task=" ".join(redact(self.task or brief.task or self.following(known)["task"]).split()),
            problem=problem or None,
            behaviour=redact(self.behaviour or brief.behaviour or known.behaviour) or None,
            # What says why the work is wanted is nothing for the work to make true.
            statements=[each for each in once.values() if not each.stage or each.text not in problem],
            remarks=remarks | {each.text: "" for each in unfit},
        )
        if not request.has_outcome and not statements.is_uncheckable(known.behaviour):
            request.statements += statements.statements("requirement", [known.behaviour])
        return request

    def check(self, *, attended: bool) -> None:
        check_repo(self.repo)
        if task := self.request().task:
            check_task(task)
        else:
            check_subject("task", None, _EXAMPLE, attended=attended)
        check_place(self.repo, self.place or "")
        if self.behaviour:
            check_observable("behaviour", self.behaviour)
        check_criteria("criteria", self.criteria)


def check_task(task: str) -> None:
    check_subject("task", task, _EXAMPLE)
    if len(task) > MAX_TASK:
        raise InputError(f"task: it has {len(task)} characters. Keep it to {MAX_TASK}, and give the rest as `brief`.")


def check_observable(name: str, text: str) -> None:
    if statements.is_uncheckable(text):
        raise InputError(f"{name}: no test could check {shorten(text, 80)!r}. Say what is observed, or give a number.")


def check_criteria(name: str, texts: list[str]) -> None:
    for _, text in statements.under_lead_ins(texts):
        if not text.endswith("?") and not statements.is_lead_in(text):
            check_observable(name, text)


def check_place(root: Path, text: str) -> None:
    if text and locating.named(index_of(root), text) is None:
        raise InputError(
            f"place: {shorten(text, 80)!r} is no source file of the project, and no class or function that it "
            "defines once. Give a path, such as src/app.py."
        )
