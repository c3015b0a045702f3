"""The checklist. An item of code passes only if its command has run, and one that does not apply is not counted."""

import re
import shlex
import time
from collections.abc import Iterator

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.project import git
from autoresearch_nb.project.files import role
from autoresearch_nb.workflows._shared.checks import find_checks
from autoresearch_nb.workflows.ship import changes, running
from autoresearch_nb.workflows.ship.events import Checked
from autoresearch_nb.workflows.ship.records import Item, Level, Shipment, Step
from autoresearch_nb.workflows.ship.shipment import identify
from autoresearch_nb.workflows.ship.state import ShipState

_CHECKS: dict[str, tuple[str, Level]] = {
    "build": ("It builds", "BLOCKER"),
    "tests": ("The tests pass", "BLOCKER"),
    "types": ("The types check", "WARNING"),
    "lint": ("The linter passes", "WARNING"),
}
_AUDITS = (
    ("pyproject.toml", "pip-audit", "pip-audit ."),
    ("package-lock.json", "npm", "npm audit --audit-level=high"),
    ("Cargo.toml", "cargo-audit", "cargo audit"),
)


def check(state: ShipState, key: str) -> Checked:
    began, shipment = time.monotonic(), identify(state, key)

    def ran(item: Item) -> Item:
        if not item.command or item.result != "skipped":
            return item
        state.evaluator.tick(Progress(f"Checking: {item.text}"))
        outcome = running.run(state, f"{key}-{item.name}", Step(command=item.command, in_copy=bool(shipment.snapshot)))
        last_line = shorten(item.command.strip().rpartition("\n")[2], 80)  # a reproduction first writes its script
        return item.settled("" if outcome.passed else f"`{last_line}` {outcome.verdict}.")

    items = list(_of_code(state, shipment)) if shipment.snapshot else []
    own = enumerate([each for each in state.options.checks if each not in [item.command for item in items]], 1)
    items += [
        *(Item(name=f"check-{n}", text=f"`{shorten(c, 60)}` passes", level="BLOCKER", command=c) for n, c in own),
        *_of_earlier_stages(state, shipment),
        *_of_earlier_deliveries(state, shipment),
        *(Item(by="person", **entry) for entry in load_data(__package__, "checklists.yml").get(shipment.type, [])),
    ]
    return Checked(shipment=shipment, items=list(map(ran, items)), seconds=round(time.monotonic() - began, 2))


def _of_code(state: ShipState, shipment: Shipment) -> Iterator[Item]:
    workspace, options = state.evaluator.prepare(), state.options
    paths = workspace.files()
    commands = find_checks(workspace.path, paths, workspace.environment)
    commands |= {"tests": options.guard} if options.guard else {}
    for name, (text, level) in _CHECKS.items():
        yield Item(name=name, text=text, level=level, command=commands.get(name, ""), detail="None was found.")
    yield from changes.items(shipment)
    if shipment.type == "code-pr":
        item = Item(name="description", text="The commits say why", level="INFO", command="git log --format=%B")
        yield item.settled("" if any("\n" in text for text in shipment.messages) else "They have only subjects.")
        item = Item(name="reviewer", text="It has a reviewer", level="INFO", command="git ls-files '*CODEOWNERS'")
        is_owned = git.query(workspace.path, "ls-files", "*CODEOWNERS")
        yield item.settled("" if options.reviewer or is_owned else "There is no `reviewer` and no CODEOWNERS.")
        return
    if shipment.type != "deployment":
        yield from _of_a_version(state, shipment, paths)
    item = Item(name="migrations", text="The migrations are checked", level="WARNING", detail="None has changed.")
    if "manage.py" in paths:
        item.command = "python manage.py makemigrations --check --dry-run"
    elif (changed := [path for path in shipment.changed if role(path) == "migration"]) and not options.checks:
        item.command = "git diff --name-only"
        item = item.settled(f"Give a command in `checks` that tries {join(changed[:3])}.")
    yield item
    audits = (command for path, program, command in _AUDITS if path in paths and program in shipment.programs)
    item = Item(name="audit", text="No dependency is known to be unsafe", level="WARNING", command=next(audits, ""))
    yield item.model_copy(update={"detail": "No scanner is installed."})


def _of_a_version(state: ShipState, shipment: Shipment, paths: list[str]) -> Iterator[Item]:
    tag, ref, version = shipment.tag, f"refs/tags/{shipment.tag}", shipment.tag.removeprefix("v")
    item = Item(name="version", text="The project states its version", level="BLOCKER", detail="Only the tag has it.")
    if not tag:
        yield item.settled("None was found. Give it as the target, such as v1.2.0.")
    elif shipment.version not in ("", version):
        yield item.settled(f"It says {shipment.version}, and not {version}.")
    else:
        yield item.model_copy(update={"command": shlex.join(["git", "grep", "-lF", version]) * bool(shipment.version)})
    if not tag:
        return
    places = {git.commit_of(state.options.repo, ref), shipment.remote_refs.get(ref, "")} - {"", shipment.commit}
    fault = f"{tag} is another commit. Raise the version." * bool(places)
    fault = fault or f"{shipment.remote} has {tag} already." * (ref in shipment.remote_refs)
    yield Item(name="tag", text="The version is new", level="BLOCKER", command=f"git rev-parse {ref}").settled(fault)
    logs = [path for path in paths if role(path) == "changelog"][:200]
    pattern = rf"(^|[^0-9.]){re.escape(version)}([^0-9]|$)"
    search = shlex.join(["git", "grep", "-E", "-e", pattern, "--", *logs]) * bool(logs)
    text = f"The changelog has {version}"
    yield Item(name="changelog", text=text, level="WARNING", command=search, detail="The project has none.")


def level_of(issue: Issue) -> Level:
    if issue.status == "confirmed" and issue.is_at_least("MEDIUM"):
        return "BLOCKER" if issue.is_at_least("HIGH") else "WARNING"
    return "WARNING" if issue.status == "probable" and issue.is_at_least("HIGH") else "INFO"


def _of_earlier_stages(state: ShipState, shipment: Shipment) -> Iterator[Item]:
    """A finding that has a reproduction is measured again, since the shipped code may have fixed it."""
    opinions: dict[Level, list[Issue]] = {}
    for issue in (issue for issue in state.options.known.open_issues if issue.stage != "ship"):
        if issue.reproduction and issue.is_measured and shipment.snapshot:
            text = f"{issue.id} is fixed ({shorten(issue.title, 80)})"
            yield Item(name=f"fixed-{issue.key}", text=text, level=level_of(issue), command=issue.reproduction)
        else:
            opinions.setdefault(level_of(issue), []).append(issue)
    for level, issues in opinions.items():
        item = Item(
            name=f"findings-{level.lower()}", text="Earlier findings are closed", level=level, by="earlier stage"
        )
        listed = [f"{issue.stage} {issue.id}, {shorten(issue.sentence, 160)}" for issue in issues[:5]]
        yield item.settled("; ".join([*listed, *[f"and {len(issues) - 5} more"] * (len(issues) > 5)]), issues[0].at)


def _of_earlier_deliveries(state: ShipState, shipment: Shipment) -> Iterator[Item]:
    """A run that was killed may be followed by a new one, which must not deliver again by itself."""
    for entry in running.deliveries(state.options.repo):
        was = entry.shipment
        is_same = (was.type, was.commit or was.target) == (shipment.type, shipment.commit or shipment.target)
        commands = [step.command for step in entry.steps]
        if is_same and (state.options.deliver in commands if state.options.deliver else was.remote == shipment.remote):
            item = Item(name="repeat", text="It has not been delivered", level="WARNING", by="earlier stage")
            yield item.settled(f"The run {entry.run} began to deliver it on {was.time}.")
            return
