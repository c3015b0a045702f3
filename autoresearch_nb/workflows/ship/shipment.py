"""Works out what is shipped: its type, its commit, and what has changed."""

import configparser
import contextlib
import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import RunError
from autoresearch_nb.experiment import snapshot
from autoresearch_nb.experiment.environment import site_packages
from autoresearch_nb.project import git
from autoresearch_nb.project.files import role
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.checks import Outcome, now
from autoresearch_nb.workflows.ship import running
from autoresearch_nb.workflows.ship.options import VERSION
from autoresearch_nb.workflows.ship.records import CODE_TYPES, Shipment, Step
from autoresearch_nb.workflows.ship.state import ShipState

_PROGRAMS = ("gh", "uv", "twine", "pyproject-build", "npm", "cargo", "pip-audit", "cargo-audit")
_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "package-lock.json", "Cargo.toml", "manage.py")
_MOST_MESSAGES, _REMOTE_SECONDS = 50, 60


def identify(state: ShipState, key: str) -> Shipment:
    options, repo = state.options, state.options.repo
    kind = options.type or options.type_of_file()
    if kind and kind not in CODE_TYPES:
        return Shipment(type=kind, target=options.target or repo.name, time=now())
    name = options.target if options.target and git.commit_of(repo, options.target) else "HEAD"
    if options.known.branch and options.target == options.known.branch != name:
        raise RunError(f"The loop's branch {options.target} is gone. Restore it, then resume.")
    taken = snapshot.take(repo).model_copy(update={"commit": git.commit_of(repo, name)})
    state.evaluator.use(taken, options.known.config.get("link", []))
    workspace, ref = state.evaluator.prepare(), git.query(repo, "rev-parse", "--symbolic-full-name", name)
    found = Shipment(type=kind or "code-pr", target=taken.commit[:10], time=now(), snapshot=taken)
    if ref.startswith("refs/heads/"):
        found.target = found.branch = ref.removeprefix("refs/heads/")
    paths, environment = workspace.files(), workspace.environment
    found.manifests = [path for path in _MANIFESTS if path in paths]
    found.programs = [program for program in _PROGRAMS if shutil.which(program, path=environment["PATH"])]
    found.programs += ["build"] * any((folder / "build").is_dir() for folder in site_packages(environment))
    _find_base(state, found)
    tags = git.query(repo, "tag", "--merged", taken.commit, "--sort=-creatordate").split()
    tags = [tag for tag in tags if VERSION.fullmatch(tag)]
    found.version = version_in(workspace.path, paths)
    asked = options.target if options.target and VERSION.fullmatch(options.target) else ""
    found.tag = asked or (found.version and "v" * (not tags or tags[0].startswith("v")) + found.version)
    found.is_tagged = found.tag in tags
    if kind is None and options.deliver:
        found.type = "deployment"
    elif kind is None and (asked or _is_a_new_version(repo, found, tags)):
        found.type = "code-release"
    if found.type in ("code-release", "package") and (earlier := [tag for tag in tags if tag != found.tag]):
        found.since = git.query(
            repo, "describe", "--tags", "--abbrev=0", *(f"--match={t}" for t in earlier[:500]), name
        )
    found.changed = git.names(taken.top, "diff", "--name-only", "-z", start_of(found), taken.commit)
    log = git.names(repo, "log", "-z", f"-{_MOST_MESSAGES}", "--no-show-signature", "--format=%B", *commits_of(found))
    found.messages = [redact(message.strip())[:2000] for message in log]
    if found.remote and found.type in ("code-pr", "code-release") and not options.deliver:
        _ask_remote(state, key, found)
    return found


def start_of(shipment: Shipment) -> str:
    """What the shipped commit is compared with: at the least, the empty tree."""
    assert shipment.snapshot is not None
    return shipment.since or git.text(shipment.snapshot.top, "hash-object", "-t", "tree", "--stdin")


def commits_of(shipment: Shipment) -> list[str]:
    return [f"{shipment.since}..{shipment.commit}" if shipment.since else shipment.commit, "--"]


def _find_base(state: ShipState, found: Shipment) -> None:
    options, repo = state.options, state.options.repo
    remotes = git.query(repo, "remote").split()
    choices = [options.remote, git.query(repo, "config", f"branch.{found.branch}.remote"), "origin", *remotes[:1]]
    found.remote = next((name for name in choices if name and name in remotes), "")
    found.url = redact(git.query(repo, "remote", "get-url", "--push", found.remote)) if found.remote else ""
    theirs = f"refs/remotes/{found.remote}/"
    usual = git.query(repo, "symbolic-ref", "-q", f"{theirs}HEAD").removeprefix(theirs)
    names = [options.base] if options.base else [*filter(None, [usual]), "main", "master", "trunk", "develop"]
    # The remote's first: whatever it lacks goes out with this push, also if it is on the local base.
    refs = [(name, home + name) for home in (theirs, "refs/heads/") for name in names]
    found.base, ref = next(((name, ref) for name, ref in refs if git.commit_of(repo, ref)), (found.branch, ""))
    if ref and ref != f"refs/heads/{found.branch}":
        found.since = git.query(repo, "merge-base", ref, found.commit)


def _is_a_new_version(repo: Path, found: Shipment, tags: list[str]) -> bool:
    if not found.tag or found.tag in tags or found.branch != found.base:
        return False
    bump = ("log", "--format=%h", f"-S{found.version}", *commits_of(found), *found.manifests)
    return bool(tags or (found.since and git.query(repo, *bump)))


def _ask_remote(state: ShipState, key: str, found: Shipment) -> None:
    """These only read."""

    def ask(log: str, *words: str) -> Outcome:
        return running.run(state, f"{key}-{log}", Step(command=shlex.join(words)), _REMOTE_SECONDS)

    tag = f"refs/tags/{found.tag}"
    listed = ask("remote", "git", "ls-remote", found.remote, f"refs/heads/{found.branch}", tag, f"{tag}^{{}}").output
    found.remote_refs = {ref: commit for commit, ref in re.findall(r"(?m)^([0-9a-f]{40,})\t([^\s^]+)", listed)}
    if "gh" in found.programs and not ask("gh", "gh", "repo", "view", "--json", "name").passed:
        found.programs.remove("gh")
    if "gh" in found.programs and found.type == "code-pr":
        found.has_pull_request = (
            '"OPEN"' in ask("pull-request", "gh", "pr", "view", found.branch, "--json", "state").output
        )


def _settings(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return dict(parser)


def version_in(root: Path, paths: list[str]) -> str:
    places: list[tuple[str, Callable[[str], Any], str]] = [
        ("pyproject.toml", tomllib.loads, "project.version"),
        ("pyproject.toml", tomllib.loads, "tool.poetry.version"),
        ("package.json", json.loads, "version"),
        ("Cargo.toml", tomllib.loads, "package.version"),
        ("setup.cfg", _settings, "metadata.version"),
        ("VERSION", lambda text: {"version": text.strip()}, "version"),
    ]
    for path, load, keys in places:
        with contextlib.suppress(ValueError, KeyError, TypeError, configparser.Error):
            value = load(text_of(root / path))
            for key in keys.split("."):
                value = value[key]
            if VERSION.fullmatch(value):
                return str(value).removeprefix("v")
    modules = re.compile(r"(?:^|/)(?:setup|__init__|__about__|_{0,2}version_{0,2})\.py$")
    for path in sorted((p for p in paths if modules.search(p) and role(p) == "source"), key=lambda p: p.count("/"))[
        :20
    ]:
        if stated := re.search(
            r"""(?m)(?:^__version__(?:: str)? ?= ?|\bversion=)["']v?(\d+\.[\w.+-]+)""", text_of(root / path)
        ):
            return stated[1]
    return ""
