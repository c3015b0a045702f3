"""The commands that start a run or move it on."""

from __future__ import annotations

import inspect
import json as json_module
import signal
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.status import FAILED_GATE, Status
from autoresearch_nb.frontends.cli.common import Answers, By, Folder, Json, Out, failed_gates, print_result

if TYPE_CHECKING:
    from autoresearch_nb.engine.controller import Controller


Detach = Annotated[bool, Parameter(help="Work in a process of its own, and return at once.")]


def resume(
    run: Folder,
    /,
    *,
    answers: Answers = None,
    by: By = None,
    replies: Annotated[Path | None, Parameter(help="With --model caller: JSON from request id to reply.")] = None,
    finish: Annotated[bool, Parameter(help="Ask nothing more, and write the run up.")] = False,
    reopen: Annotated[bool, Parameter(help="Give a finished run more rounds.")] = False,
    model: Annotated[str | None, Parameter(help="Go on with this model, or with none.")] = None,
    chain: Annotated[str | None, Parameter(help="Go on with these stages afterwards, or with none.")] = None,
    detach: Detach = False,
    budget: Annotated[str | None, Parameter(help="Go on with this budget: 200k (tokens), 2usd or none.")] = None,
    json: Json = False,
) -> int:
    """Go on with a run or its chain, from the answers in its folder, in a file, or at the prompt."""
    from autoresearch_nb.chain import route
    from autoresearch_nb.engine.forms import person
    from autoresearch_nb.frontends import launch

    controller = launch.open_run(run)
    controller.driver.by = person(by or "")
    stage = controller if reopen else controller.stages()[-1]
    if detach and stage.status is Status.RUNNING:
        stage.move_out(attended=False)
        print_result(controller, json)
        return 0
    stage.detach = detach
    if chain is not None:
        route.choose(stage.driver, chain)
    stage.choose_model(model, budget)
    if replies:
        stage.auto_advance = False
        try:
            stage.reply(read_replies(replies))
        except InputError:
            if json:  # the requests that are still open, each with its problem
                print_result(controller, json)
            raise
        if stage.status is Status.ERROR or stage.is_elsewhere:
            print_result(controller, json)
            return stage.status.exit_code
    return _drive(controller, answers, json=json, finish=finish, reopen=reopen)


def remeasure(
    run: Folder,
    iteration: Annotated[int | None, Parameter(help="The attempt. Default: all that are undecided.")] = None,
    /,
    *,
    json: Json = False,
) -> int:
    """Measure an attempt of a finished loop again, with more readings."""
    from autoresearch_nb.frontends.launch import open_run
    from autoresearch_nb.frontends.terminal.prompts import Printer

    controller = open_run(run).loop_to_remeasure()
    controller.auto_advance = False
    _printer = Printer(controller)  # it listens only for as long as it is held
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        controller.remeasure(iteration)
    except KeyboardInterrupt:
        controller.stop()
    print_result(controller, json)
    return controller.status.exit_code


def steer(
    run: Folder,
    /,
    hint: Annotated[str | None, Parameter(help="Advice for every later prompt.")] = None,
    *,
    idea: Annotated[str | None, Parameter(help="One change to try next. For Optuna: NAME=value.")] = None,
    iterations: Annotated[str | None, Parameter(help="Allow this many more attempts.")] = None,
    hours: Annotated[str | None, Parameter(help="Allow this many more hours.")] = None,
    budget: Annotated[str | None, Parameter(help="Allow the model this much more: 200k (tokens) or 2usd.")] = None,
    json: Json = False,
) -> int:
    """Steer a loop, wherever it is running."""
    from autoresearch_nb.frontends.launch import open_run

    stage = open_run(run).loop_to_steer()
    said = stage.driver.steer({"hint": hint, "idea": idea, "iterations": iterations, "hours": hours, "budget": budget})
    print_result(stage, json, message=said) if json else print(said)
    return 0


def stop(run: Folder, /, *, json: Json = False) -> int:
    """Stop a run, wherever it is running. It can be resumed."""
    from autoresearch_nb.frontends.launch import open_run

    controller = open_run(run)
    controller.stages()[-1].stop()
    print_result(controller, json)
    return 0


def apply(
    run: Folder,
    /,
    *,
    dry_run: Annotated[bool, Parameter(help="Only show the diff.")] = False,
    yes: Annotated[bool, Parameter(help="Do not ask at the terminal.")] = False,
    json: Json = False,
) -> int:
    """Show a loop's best code or a dry run's fixes as a diff, and put them into your files."""
    from rich.prompt import Confirm

    from autoresearch_nb._util.markup import printable
    from autoresearch_nb.frontends import applying
    from autoresearch_nb.frontends.launch import open_run

    controller = open_run(run)
    preview = applying.preview(controller)
    print(printable(preview.diff), end="", file=sys.stderr if json else sys.stdout, flush=True)
    is_asked = bool(preview.diff) and has_user() and not (yes or json or dry_run)
    is_applied = not dry_run and (not is_asked or Confirm.ask("Put this into your files?", default=True))
    said = preview.apply() if is_applied or not preview.diff else "Nothing was changed."
    if json:
        print_result(controller, json, applied=is_applied, diff=preview.diff, message=said)
    else:
        print(said)
    return 0


def undo(run: Folder, /, *, json: Json = False) -> int:
    """Take back what `apply` has put into your files, or what converge or learn has changed in your documents."""
    from autoresearch_nb.frontends import applying
    from autoresearch_nb.frontends.launch import open_run

    controller = open_run(run)
    if not (said := applying.undo(controller)):
        print_result(controller, json)
        return Status.ERROR.exit_code if controller.status is Status.ERROR else 0
    print_result(controller, json, message=said) if json else print(said)
    return 0


def runs(
    *,
    repo: Annotated[Path | None, Parameter(help="The project's folder. Default: this one.")] = None,
    json: Json = False,
) -> int:
    """List the project's runs, the last used first."""
    from autoresearch_nb.frontends import run_table

    root, rows = run_table.rows_of(repo)
    print(json_module.dumps({"runs": [asdict(row) for row in rows]}) if json else run_table.as_text(root, rows))
    return 0


def reproduce(run: Folder, /, *, json: Json = False) -> int:
    """Replay a run from its record. Exits with 4 if today's rules lead somewhere else."""
    from autoresearch_nb.engine import replay
    from autoresearch_nb.frontends.launch import open_run

    result = replay.reproduce(open_run(run).driver.history)
    print(json_module.dumps(asdict(result) | {"identical": result.identical}) if json else result)
    return 0 if result.identical else Status.ERROR.exit_code


def workflow_command(name: str) -> Callable[..., int]:
    """A command whose flags are the workflow's options. They arrive as text, and the options validate them."""
    from autoresearch_nb.chain import commands
    from autoresearch_nb.frontends import launch

    def command(
        *words: str, out: Out = None, answers: Answers = None, detach: Detach = False, json: Json = False, **flags: Any
    ) -> int:
        if words and flags.get(subject):
            raise InputError(f"The {subject} is given twice. Give it in quotes, or with --{subject}.")
        is_list = isinstance(fields[subject].default, list)
        flags[subject] = (list(words) if is_list else " ".join(words)) or flags.get(subject)
        if brief := flags.get("brief"):
            flags["brief"] = Path(brief)
        workflow, given = commands.resolve(name, flags)
        options = launch.checked_options(workflow, given, attended=has_user() or bool(answers))
        folder = launch.out_folder(out, options.repo)
        if controller := launch.run_in(folder, workflow, options):
            launch.adjust(controller, options)
        else:
            controller = launch.new_run(workflow, options, folder)
            print(*options.notices, sep="\n", end="\n" * bool(options.notices), file=sys.stderr)
        controller.detach = detach
        return _drive(controller, answers, json=json)

    model = commands.options_of(name)
    subject, described = model.subject, model.descriptions()
    fields = {key: model.model_fields[key] for key in described}
    _, *common, _ = inspect.signature(command, eval_str=True).parameters.values()
    common = [parameter for parameter in common if parameter.name != "detach" or commands.can_detach(name)]
    words = Annotated[str, Parameter(name=subject.upper(), help=fields[subject].description)]
    parameters = [inspect.Parameter("words", inspect.Parameter.VAR_POSITIONAL, annotation=words)]
    for option, field in fields.items():
        is_list = isinstance(field.default, list | dict)
        kind = bool if field.annotation in (bool, bool | None) else list[str] if is_list else str
        flag = Annotated[kind | None, Parameter(help=described[option], show=option != subject)]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag))
    command.__signature__ = inspect.Signature([*parameters, *common])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in [*parameters, *common]}
    return command


def read_replies(path: Path) -> Any:
    from autoresearch_nb._util import paths
    from autoresearch_nb._util.disk import read_text
    from autoresearch_nb._util.safe_load import load_json, unpasted

    text = read_text(paths.find(path, "replies file"), "replies file")
    try:
        return load_json(unpasted(text), str(path))
    except json_module.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Mend it.") from None


def has_user() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _drive(first: Controller, answers: Path | None, *, json: bool, finish: bool = False, reopen: bool = False) -> int:
    from autoresearch_nb.engine.forms import FINISH, REOPEN
    from autoresearch_nb.frontends import team
    from autoresearch_nb.frontends.launch import read_answers
    from autoresearch_nb.frontends.summary import summary
    from autoresearch_nb.frontends.terminal.prompts import Printer, Prompts

    attended = has_user() and answers is None and not finish
    entries = [replace(entry, by=first.driver.by or entry.by) for entry in read_answers(first, answers)]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    team.change_earlier_stages(first, entries)
    stage = first if reopen else first.stages()[-1]
    while True:
        printer, stage.auto_advance = Printer(stage), False
        try:
            if reopen:
                stage.act(REOPEN)
            elif finish:
                last = [replace(entry, finishes=True) for entry in stage.own_entries(entries)]
                stage.advance(attended=False, entries=last)
            else:
                stage.advance(attended=attended, entries=entries)
            if finish and stage.requests:
                printer.say("Before it is written up, its requests need replies.")
            elif finish:
                stage.act(FINISH)
            if attended:
                Prompts(stage, printer).converse()
        except KeyboardInterrupt:
            stage.stop()
        if (following := stage.next) is None or following.is_elsewhere:
            break
        printer.say(f"{summary(stage.driver)}\n")
        stage, entries, finish, reopen = following, [entry for entry in entries if entry.id], False, False
    print_result(first, json)
    if stage.stuck:
        return Status.ERROR.exit_code
    return stage.status.exit_code or (FAILED_GATE if failed_gates(first) else 0)
