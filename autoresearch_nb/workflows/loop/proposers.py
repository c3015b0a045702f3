"""Gets one change from whoever proposes. Whatever they say that they did, only the real diff counts."""

import contextlib
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autoresearch_nb._util import disk_space
from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb._util.text import both_ends, shorten
from autoresearch_nb.compute.processes import MAX_OUTPUT_BYTES
from autoresearch_nb.engine.effects import ModelRequest, Progress, Steps, ask, consult, get_usage
from autoresearch_nb.engine.forms import FINISH
from autoresearch_nb.engine.ledgers import Ledger
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.usage import ModelUsage
from autoresearch_nb.experiment import protection
from autoresearch_nb.experiment.constants import write_values
from autoresearch_nb.experiment.preflight import time_limit
from autoresearch_nb.models import command
from autoresearch_nb.models.abilities import prompt_characters
from autoresearch_nb.models.backoff import with_backoff
from autoresearch_nb.models.exchange import ModelError
from autoresearch_nb.models.presets import preset_for
from autoresearch_nb.project.secrets import redact, redact_diff
from autoresearch_nb.workflows.loop import assisted, bugs, forms, function_proposer, ledgers, optuna_proposer, prompt
from autoresearch_nb.workflows.loop.baseline import now
from autoresearch_nb.workflows.loop.by_hand import copy_users_files, note_left_out
from autoresearch_nb.workflows.loop.context import CHARACTERS, context
from autoresearch_nb.workflows.loop.diff_checks import inspect_change
from autoresearch_nb.workflows.loop.holdout import holdout_hidden
from autoresearch_nb.workflows.loop.readings import Candidate, version_of
from autoresearch_nb.workflows.loop.records import Proposal, Trial
from autoresearch_nb.workflows.loop.state import LoopState
from autoresearch_nb.workflows.loop.steering import values_in

AGENT_SECONDS = 3600
_DIFF_CHARACTERS = 6000
_RAISED = "the proposer failed: "
_SLIPS = 2  # exceptions in a row that count as a function's bad ideas, and not as its own failure
_AGAIN = " (measured again)"
_NOTE = re.compile(r"(?m)^NOTE: *(.*)\n?")
_FOR_AN_AGENT = (
    "Edit the files here. Do not commit or ask anything. If you learnt something that later attempts should know, say "
    "it on a line that starts with `NOTE:`. End with one line that describes the change."
)
_FOR_A_MODEL = "You propose changes to a project. Each is measured, and kept only if it gains. The files as they stand:"
_FOR_A_CALLER = (
    "Do not edit, run or commit anything yourself: the loop applies your edits in its own copy, and measures them. "
    "Copy `old` from the text above, since the user's files lack the changes that were kept."
)

Maker = Callable[[Path, Proposal], None]
"""Changes the files under a path, and describes that in the proposal."""


@dataclass(frozen=True)
class Rework:
    """A gain that the guard refused. The next try starts from its edits."""

    candidate: Candidate
    reason: str
    tail: str


def propose(state: LoopState, stem: str, rework: Rework | None) -> Steps[Proposal]:
    """`stem` names the try: its files in the run's folder start with it."""
    make: Maker
    errors, start = "", rework.candidate if rework else state.parent
    if rework is None and (tested := bugs.tested_change(state.options, state.number)):
        return (yield from _make(state, stem, "the change that debug tested", partial(_edit, state, tested), start))
    if state.options.fix:
        key = f"{ledgers.stem_in(state)}errors" if state.job else f"errors-{state.parent.iteration}"
        title = f"{state.label}: listing the errors"
        listed = yield from state.evaluator.work(key, title, str, partial(_list_errors, state, key))
        errors = f"The errors{' before your change' if rework else ' now'}:\n{listed}" if listed else ""
    feedback = "\n".join(filter(None, [errors, _failure(rework) if rework else ""]))
    seconds = yield from _seconds_left(state)
    match state.start.proposer:
        case "optuna":
            make = partial(_search, state)
        case "agent":
            make = partial(_run_agent, state, stem, feedback, start)
        case "function":
            make = partial(_call, state, feedback, start)
            seconds = seconds if len(state.rows) > 1 + _SLIPS else None  # one that never worked has a bug, most likely
        case "model" if state.options.model:
            make = yield from _ask_model(state, stem, feedback, start, seconds)
        case _:
            reply = yield from ask(forms.manual(state, stem))
            make = partial(copy_users_files, state, reply.text("description"), reply.action == FINISH)
    return (yield from _make(state, stem, "a change", make, start, seconds))


def _seconds_left(state: LoopState) -> Steps[float | None]:
    """As this attempt began. None if the loop has no limit of time."""
    if not state.guidance.hours:
        return None
    used = yield from get_usage(state.usage_key)
    return state.guidance.hours * 3600 - (used.seconds - state.at_reopening[1].seconds)


def _failure(rework: Rework) -> str:
    change = f"Your change ({shorten(rework.candidate.proposal.description, 200)}) improved the metric"
    mend = "Your edits are still in the files. Mend that failure, and keep the gain."
    return "\n".join(filter(None, [f"{change}, but {rework.reason}.", rework.tail.rstrip(), mend]))


def _diff(state: LoopState, start: Trial | Candidate) -> str:
    """Of the edits that a try starts from, if any."""
    text = redact_diff(version_of(state, start).patch.decode(errors="replace"))
    cut = "\n(The rest is left out.)" if len(text) > _DIFF_CHARACTERS else ""
    return f"\nYour edits so far, as a diff:\n{text[:_DIFF_CHARACTERS].rstrip()}{cut}" if text else ""


def propose_again(state: LoopState, stem: str) -> Steps[Proposal]:
    """The next attempt that waits to be measured again, on top of today's best code."""
    row = state.rows[state.again[0]]

    def make(root: Path, proposal: Proposal) -> None:
        proposal.description = "retry:"  # which is no duplicate
        if row.values:
            _set_values(state, row.values, root, proposal)
            return
        patch = state.evaluator.folder / ledgers.patch_of(row)
        if not patch.is_file():
            raise RunError(f"{patch} is missing. Restore it, then resume.")
        workspace = state.evaluator.workspace
        applying = shlex.join(["git", "-C", str(workspace.top), "apply", "--3way", "--whitespace=nowarn", str(patch)])
        if workspace.run(applying, None).code != 0:
            state.evaluator.prepare(version_of(state, state.parent))
            proposal.status, proposal.reason = "rejected", f"attempt {row.iteration} clashes with a later gain"

    proposal = yield from _make(state, stem, f"the change of attempt {row.iteration} again", make, state.parent)
    # Values are described by how they differ from the best, which may have moved since.
    described = proposal.description if row.values else row.description.removesuffix(_AGAIN)
    return proposal.model_copy(update={"description": described + _AGAIN})


def propose_values(state: LoopState, stem: str, values: dict[str, str]) -> Steps[Proposal]:
    return _make(state, stem, "a smaller change", partial(_set_values, state, values), state.parent)


def propose_rebased(state: LoopState, candidate: Candidate) -> Steps[Proposal]:
    """A change that was made on an older parent, carried over to the best code."""

    def make(root: Path, proposal: Proposal) -> None:
        proposal.description, versions = candidate.proposal.description, (candidate, state.best)
        if path := state.evaluator.workspace.carry_over(*(version_of(state, each) for each in versions)):
            proposal.status, proposal.reason = "rejected", f"both change the same lines of {path}"

    return _make(state, candidate.stem + ledgers.REBASED, "the change on top of the latest gain", make, state.best)


def _list_errors(state: LoopState, key: str) -> str:
    """A command that counts errors prints them on stderr."""
    state.evaluator.prepare(version_of(state, state.parent))
    name = key if state.job else f"checks/{key}"
    limit = state.options.timeout or time_limit(state.start.measured.seconds)
    errors = state.evaluator.read(name, state.start.verify, None, limit, keep_output=True).stderr
    return errors.replace(f"{state.evaluator.workspace.path}/", "").strip()


def _make(
    state: LoopState, stem: str, what: str, make: Maker, start: Trial | Candidate, seconds: float | None = None
) -> Steps[Proposal]:
    """A proposer's own failure is no attempt. It is waited out for `seconds`, and then ends the run."""
    title, who = f"{state.label}: making {what}", f"The {'agent' if state.options.agent else 'proposer'}"

    def tell(warning: str) -> None:
        state.evaluator.tick(Progress(warning or title, is_warning=bool(warning)))

    def once() -> Proposal:
        root = state.evaluator.prepare(version_of(state, start)).path
        proposal = Proposal(time=now())
        with holdout_hidden(state, root):
            make(root, proposal)
        return proposal

    def do() -> Proposal:
        try:
            proposal = with_backoff(once, who, seconds, tell)
        except ModelError as error:
            raise RunError(redact(f"{who} {error}")) from None
        proposal.description = shorten(redact(proposal.description), 300)
        proposal.notes = shorten(redact(proposal.notes), 500)
        if not proposal.is_last:
            proposal = inspect_change(state, stem, proposal)
            if state.start.proposer == "manual" and not state.again:
                note_left_out(state, proposal)
        return proposal

    return state.evaluator.work(f"{stem}-propose{state.turn}", title, Proposal, do, overlaps=True)


def _search(state: LoopState, root: Path, proposal: Proposal) -> None:
    constants, board, values = state.start.constants, state.board, None
    with contextlib.suppress(InputError):  # an idea that came before the constants were known
        values = state.held | values_in(state.guidance.idea, constants) if state.guidance.idea else None
    # Values that another job is measuring count as bad for now, which keeps the jobs apart.
    with board.lock:
        values = values or optuna_proposer.next_values(
            constants, board.tried(state.number), state.options.sign, seed=state.number
        )
        if values and state.job:
            board.post(state.number, Proposal(time=proposal.time, values=values))
    if values is None:
        proposal.is_last, proposal.reason = True, "Every combination of the constants has been tried."
    else:
        _set_values(state, values, root, proposal)


def _set_values(state: LoopState, values: dict[str, str], root: Path, proposal: Proposal) -> None:
    changed = state.changed_by(values)
    write_values(root, {key: values[constant.key] for constant in changed for key in constant.keys})
    proposal.values = values
    proposal.description = ", ".join(f"{constant.name} = {values[constant.key]}" for constant in changed)


def _call(state: LoopState, feedback: str, start: Trial | Candidate, root: Path, proposal: Proposal) -> None:
    try:
        function = function_proposer.find(state.options.proposer or "")
    except InputError as error:
        raise RunError(str(error)) from None

    def history() -> Ledger:
        return ledgers.results(state).drop(columns="holdout", errors="ignore")

    feedback, best = feedback + _diff(state, start), ledgers.gain(state).best
    given = (
        root,
        state.number,
        best,
        feedback,
        state.parent.iteration,
        tuple(state.guidance.hints),
        state.guidance.idea,
    )

    def task() -> str:
        return prompt.task(state, feedback, start is not state.parent, context(state))

    try:
        said = function(function_proposer.Attempt(*given, history, task))
    except StopIteration:
        proposal.is_last, proposal.reason = True, "The proposer has nothing more to try."
    except Exception as error:  # the user's code
        if disk_space.is_full(error):
            raise
        disk_space.check_writable(root)
        cause = f"{type(error).__name__}: {shorten(str(error), 200)}"
        if all(row.reason.startswith(_RAISED) for row in state.rows[-_SLIPS:]):
            raise ModelError(f"keeps failing ({cause})", ". Mend that, then resume", may_pass=True) from None
        proposal.status, proposal.reason = "crash", redact(f"{_RAISED}{cause}")
    else:
        proposal.description, proposal.notes = _without_notes(said if isinstance(said, str) else "")


def _without_notes(said: str) -> tuple[str, str]:
    return _NOTE.sub("", said).strip(), " ".join(_NOTE.findall(said))


def _run_agent(
    state: LoopState, stem: str, feedback: str, start: Trial | Candidate, root: Path, proposal: Proposal
) -> None:
    agent = state.options.agent or ""
    task = prompt.task(state, feedback + _diff(state, start), start is not state.parent, context(state))
    task += f"\n{_FOR_AN_AGENT}\n"
    with contextlib.nullcontext() if state.options.scheduler else state.evaluator.device.pinned():
        outcome = command.run_editing(lambda line: state.evaluator.workspace.run(line, AGENT_SECONDS, task), agent)
    printed = both_ends(outcome.stdout, MAX_OUTPUT_BYTES + 100)
    state.evaluator.save(f"{stem}agent.log", f"{task}\n$ {agent}\n{outcome.stderr}{printed}")
    if outcome.code is None:
        raise ModelError(f"was ended after {AGENT_SECONDS} seconds", ". Resume to try again", may_pass=True)
    said = command.read_outcome(preset_for(agent), outcome)
    text, proposal.notes = _without_notes(said.text)
    proposal.description = text.rpartition("\n")[2]
    state.evaluator.tick(Progress("", usage=ModelUsage.of_call(said.tokens, said.cost, task + said.text)))


def _ask_model(
    state: LoopState, stem: str, feedback: str, start: Trial | Candidate, seconds: float | None
) -> Steps[Maker]:
    model = state.options.model or ""

    def read() -> str:
        workspace = state.evaluator.prepare(version_of(state, start))
        paths = [path for path in workspace.files() if not state.start.layout.rules.objection(path)]
        size = prompt_characters(model)
        scope = prompt.files(workspace.path, paths, state.options.goal or "", state.number - 1, size)
        scripts = protection.files_run_by(state.start.verify, workspace.files()).difference(paths)
        shown = scope + prompt.read_only(workspace.path, sorted(scripts), size - len(scope)) + _diff(state, start)
        return f"{shown}\0{context(state, min(CHARACTERS, size // 4))}"

    # What is shown is sized to the model, so another model needs another reading.
    key = f"{stem}-files" + ("" if state.is_legacy else f"-{digest(model.encode())[:6]}")
    found = yield from state.evaluator.work(key, "Reading the scope", str, read, overlaps=True)
    shown, _, earlier = found.rpartition("\0") if "\0" in found else (found, "", "")
    nothing = assisted.Change(description="the model gave no usable reply", edits=[])
    task = prompt.task(state, feedback, start is not state.parent, earlier)
    asking = f"{_FOR_A_MODEL}{shown}\n\n{task}\n{assisted.HOW}"
    if model == CALLER:  # it is not invited to where a holdout is
        asking += f"\n{_FOR_A_CALLER}" + f" You may read the rest of {state.options.repo}." * (
            not state.options.holdout
        )
    check = partial(assisted.fault, shown)
    request = ModelRequest(f"{stem}-edit", asking, assisted.Change, check, nothing, retry_seconds=seconds or 0)
    (change,) = yield from consult(f"{state.label}: proposing a change", [request])
    return partial(_edit, state, change)


def _edit(state: LoopState, change: assisted.Change, root: Path, proposal: Proposal) -> None:
    proposal.description, proposal.notes = change.description, change.notes
    faults = assisted.apply(root, change, state.start.layout.editable)
    if faults and len(faults) == len(change.edits):
        proposal.status, proposal.reason = "rejected", faults[0]
    elif faults:
        proposal.description += f" ({len(faults)} of {len(change.edits)} edits did not fit)"
