"""What a person is asked, dimension by dimension, and how their lines become situations."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.engine.forms import FINISH, Action, Evidence, Form, Question
from autoresearch_nb.engine.issues import SEVERITIES
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows._shared.inputs import says_nothing
from autoresearch_nb.workflows._shared.passages import passages
from autoresearch_nb.workflows.scenario.dimensions import DIMENSIONS, slug
from autoresearch_nb.workflows.scenario.events import Situation
from autoresearch_nb.workflows.scenario.sameness import likeness
from autoresearch_nb.workflows.scenario.state import ScenarioState

_HOW = (
    "Write one situation to a line, as `what happens -> what should follow`, or with Given, When and Then. "
    "Begin with `critical:`, `high:` or `low:` to set its severity. A dimension left empty is not asked again."
)
_MARKS = re.compile(rf"(?i)\s*(?:[-*•] |\d+[.)] )?\s*(?:\[?({'|'.join(SEVERITIES)})(?:\]:?|:)\s*)?")
_STEP = re.compile(r"(?i)(?:^|(?<=\W))(given|when|then)\s")
_ARROW = re.compile(r"--?>|=>|→")


class Leads(BaseModel):
    statements: dict[str, list[str]]
    """What earlier stages have established, by the dimension that it bears on."""
    code: list[Evidence]


def leads(state: ScenarioState, tick: Tick) -> Leads:
    """Each statement goes to the dimension that is closest to it, and each dimension gets its closest statement."""
    options, (models, _) = state.options, load_models(tick)
    texts = [each.sentence for each in options.known.statements if each.kind not in ("out-of-scope", "success")]
    fit = {
        (text, name): likeness(text, f"{name}: {about}", models) for text in texts for name, about in DIMENSIONS.items()
    }
    homes = {text: max(DIMENSIONS, key=lambda name: fit[text, name]) for text in texts}
    statements = {}
    for name in DIMENSIONS:
        closest = sorted(texts, key=lambda text: -fit[text, name])
        statements[name] = [
            text for at, text in enumerate(closest) if homes[text] == name or (not at and fit[text, name])
        ]
    found = passages(index_of(options.repo, options.scope), state.scenario or "", ["source"], models, options.scope)
    return Leads(statements=statements, code=[each.at for each in found[:3]])


def exploring(state: ScenarioState, key: str, due: Sequence[str], known: Leads) -> Form:
    turn = state.turns[due[0]] + 1
    questions: list[Question] = []
    for name in due:
        lines = [f"Known: {text}" for text in known.statements[name]]
        lines += [f"So far: {each.title}" for each in state.kept if each.dimension == name]
        question = Question(
            id=f"r{turn}-{slug(name)}",
            asked_by=name.capitalize(),
            text=f"Which {'other ' * (turn > 1)}situations are there? Think of {DIMENSIONS[name]}.",
            preview="\n".join(lines),
            evidence=[] if questions else known.code,
        )
        questions.append(question)
    first = len(state.iterations) + 1
    title = f"Iterations {first} to {first + len(due) - 1} of at most {state.cap}"
    return Form(key=key, title=title, intro=_HOW, questions=questions, actions=[Action(name=FINISH, label="Finish")])


def situations(dimension: str, answer: str) -> list[Situation]:
    """The words are the person's own. A line is cut only at an arrow, or at Gherkin's keywords."""
    lines: list[str] = []
    for line in filter(None, map(str.strip, answer.splitlines())):
        word, before = line.split()[0].lower(), {step.lower() for step in _STEP.findall(lines[-1] if lines else "")}
        goes_on = word in ("and", "but") or (word in ("when", "then") and before and not {word, "then"} & before)
        if lines and (goes_on or _ARROW.match(line)):
            lines[-1] += f" {line}"
        elif not says_nothing(line):
            lines.append(line)
    return [found for line in lines if (found := _situation(dimension, line))]


def _situation(dimension: str, line: str) -> Situation | None:
    marks = _MARKS.match(line)
    assert marks is not None
    text, *outcome = _ARROW.split(line[marks.end() :], maxsplit=1)
    parts, word = {"given": "", "when": "", "then": "".join(outcome)}, "when"
    for piece in _STEP.split(text) if _STEP.match(text) else [text]:
        if piece.lower() in parts and not parts[piece.lower()].strip():
            word = piece.lower()
        else:
            parts[word] = f"{parts[word]} {piece}"
    given, when, then = (" ".join(part.split()).strip(" ,;") for part in parts.values())
    if not any(map(str.isalnum, given + when)):
        return None
    fields = {"precondition": given if when else "", "trigger": when or given, "expected": then}
    severity = (marks[1] or "medium").upper()
    return Situation.model_validate(
        fields | {"dimension": dimension, "title": shorten(when or given, 100), "severity": severity}
    )
