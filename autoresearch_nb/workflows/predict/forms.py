"""With no model the person is the panel: they take each reviewer's seat, and then vote."""

import re
from collections.abc import Iterator
from typing import get_args

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Steps, ask, work
from autoresearch_nb.engine.forms import FINISH, NOT_APPLICABLE, SKIP, Action, Column, Form, Question, Reply
from autoresearch_nb.project import parsing
from autoresearch_nb.project.facts import cite
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.inputs import says_nothing
from autoresearch_nb.workflows._shared.voting import Vote
from autoresearch_nb.workflows.predict.events import Ballot, Claim, Debated, Raised
from autoresearch_nb.workflows.predict.personas import PERSONAS
from autoresearch_nb.workflows.predict.state import PredictState

_LINE = re.compile(
    r"(?i)(?:[-*] )?(?:\[?(critical|high|medium|low)\]?[:,]? +)?`?(.+?):(\d+)(?:-\d+)?`?[\s:,–—-]+(\S.*)"
)
_FINISH = Action(name=FINISH, label="Finish")


def review(state: PredictState, key: str) -> Steps[Raised]:
    panel = state.options.panel
    intro = (
        f"Take each reviewer's seat in turn. Write a finding on each line, such as `{_example(state)}`, or leave the "
        f"seat empty. Large files that change often are the place to start: {'; '.join(map(str, state.files[:5]))}."
    )
    questions = [Question(id=persona, asked_by=persona.capitalize(), text=PERSONAS[persona]) for persona in panel]
    form = Form(key=f"{key}-seats", title="The panel", intro=intro, questions=questions, actions=[_FINISH])
    reply = yield from ask(form, lambda reply: list(_claims(state, reply)))
    claims = yield from work(f"{key}-lines", "Quoting the lines", list[Claim], lambda _: list(_claims(state, reply)))
    active = [seat for seat in panel if reply.text(seat).strip().lower() not in ("", SKIP)]
    return Raised(claims=state.distinct(claims), active=active)


def _example(state: PredictState) -> str:
    return f"high {state.files[0].path}:1 What goes wrong"


def _claims(state: PredictState, reply: Reply) -> Iterator[Claim]:
    known = [file.path for file in state.files]
    for persona in state.options.panel:
        for line in map(str.strip, reply.text(persona).splitlines()):
            if says_nothing(line):
                continue
            if not (match := _LINE.fullmatch(line)):
                how = f"Write it as `{_example(state)}`, or {NOT_APPLICABLE} if there is no finding."
                raise InputError(f"{persona}: {shorten(line, 60)!r} has no place. {how}")
            given, number = match[2].replace("\\", "/").removeprefix("./"), int(match[3])
            paths = [given] if given in known else [path for path in known if path.endswith(f"/{given}")]
            if len(paths) != 1:
                raise InputError(f"{persona}: {given!r} is not one file of this review. {suggest(given, known[:200])}")
            lines = parsing.read(state.options.repo, paths[0]).lines
            if not 0 < number <= len(lines) or not lines[number - 1].strip():
                raise InputError(f"{persona}: {paths[0]} has no code on line {number}.")
            said = {"title": redact(match[4]), "severity": (match[1] or "medium").upper(), "confidence": "HIGH"}
            yield Claim.model_validate(said | {"authors": [persona], "at": cite(paths[0], number, lines[number - 1])})


def vote(state: PredictState, key: str) -> Steps[Debated]:
    panel = state.options.panel
    columns = [Column(name="id", editable=False), Column(name="finding", editable=False)]
    columns += [Column(name=persona, options=list(get_args(Vote))) for persona in panel]
    rows = [
        {"id": claim.id, "finding": f"{claim.title} ({claim.at})"} | dict.fromkeys(panel, "confirm")
        for claim in state.contested
    ]
    text = "Change a vote where that reviewer would not confirm the finding."
    question = Question(id="votes", text=text, kind="table", columns=columns, rows=rows)
    form = Form(key=f"{key}-votes", title="The vote", need="optional", questions=[question], actions=[_FINISH])
    answer = (yield from ask(form)).answers.get("votes")
    kept = {row["id"]: row for row in (answer if isinstance(answer, list) else rows)}
    ballots = [
        {"persona": persona, "claim": row["id"], "vote": kept.get(row["id"], {}).get(persona, "dispute")}
        for row in rows
        for persona in panel
    ]
    return Debated(ballots=list(map(Ballot.model_validate, ballots)))
