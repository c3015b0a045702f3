"""What a scope comes to in a project: the files that may change, their constants, and their protected parts."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from pydantic import BaseModel

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.experiment import error_counts, protection
from autoresearch_nb.experiment.commands import commands_of
from autoresearch_nb.experiment.config import Config
from autoresearch_nb.experiment.constants import Constant, find_constants
from autoresearch_nb.project.files import role, top_folders

_MAX_TEXT_BYTES = 30_000_000


class ScopeLayout(BaseModel):
    rules: protection.Rules
    editable: list[str]
    constants: list[Constant]
    """All that could be tuned, marked or not."""
    regions: dict[str, list[str]]
    """The protected lines of the editable files that have any."""
    lines: int
    notes: list[str]
    is_self_scored: bool = True
    """Whether, for all that its files show, the scope may be what prints the metric."""


def count_lines(root: Path, paths: Sequence[str]) -> int:
    return sum(len((root / path).read_bytes().splitlines()) for path in paths if (root / path).is_file())


def scope_warnings(paths: Sequence[str]) -> Iterator[str]:
    if len(paths) > 100:
        yield f"{len(paths)} files are too many for a model to read, so narrow the scope"
    elif len(paths) > 50:
        yield f"{len(paths)} files are a lot for a model to read"
    if {"test", "source"} <= set(map(role, paths)):
        yield "it mixes tests and source, and the tests will be protected"


def _nearest_scope(glob: str, paths: Sequence[str]) -> str:
    folders = {f"{folder}/**" for path in paths for folder in PurePosixPath(path).parents[:-1]}
    by_name = {PurePosixPath(path).name: path for path in reversed(paths)}
    choices = {path: path for path in (*paths, *sorted(folders))} | by_name
    if near := get_close_matches(glob, choices, 1, 0.7):
        return f"Did you mean {near[0] if near[0] in paths else choices[near[0]]}?"
    code = [path for path in paths if role(path) == "source" and path.endswith((".py", ".ipynb"))]
    return f"Use one such as {next(iter([*code, *top_folders(paths), *paths]), '*.py')}"


def lay_out(config: Config, root: Path, paths: Sequence[str]) -> ScopeLayout:
    for glob in config.scope:
        if not glob.startswith("!") and not protection.matching(paths, [glob]):
            problem = f"{glob!r} matches no file that git would track in {config.repo}"
            raise InputError(f"scope: {problem}. {_nearest_scope(glob, paths)}")
    rules = protection.rules_for(root, paths, config.scope, config.protect, commands_of(config))
    # A linter finds errors in tests too. Such a loop may mend them, but not weaken them.
    rules.allows_tests |= config.fix and not error_counts.runs_tests(config.verify)
    within = protection.matching(paths, config.scope)
    # Writing through a link could reach the user's own file.
    editable = [path for path in within if not rules.objection(path) and not (root / path).is_symlink()]
    if not editable:
        why = (rules.objection(within[0]) or f"{within[0]} is a link") if within else "it is empty"
        raise InputError(f"scope: nothing in it may change ({why}). Name other files.")
    notes = [f"Scope: {warning}." for warning in scope_warnings(within)]
    notes += (f"{path} is {rules.files[path]}, so it cannot change." for path in within if path in rules.files)
    for path in sorted(protection.files_run_by(commands_of(config)["verify"], editable)):
        if not protection.regions(path, text_of(root / path)):
            notes.append(
                f"{path} also computes the metric. Protect that part, or a proposer could change how it is measured."
            )
    texts = [path for path in editable if (root / path).is_file() and (root / path).stat().st_size < _MAX_TEXT_BYTES]
    regions, is_self_scored = {}, bool(protection.files_run_by(commands_of(config)["verify"], editable))
    for path in texts:
        text = (root / path).read_bytes().decode(errors="surrogateescape")
        is_self_scored = is_self_scored or bool(protection.METRIC_WORD.search(text))
        if ("protect" in text or "EVOLVE-BLOCK" in text) and (lines := protection.regions(path, text)):
            protection.check_blocks(path, text)
            regions[path] = lines
    constants, size = find_constants(root, texts[:500], config.tune, notes.append), count_lines(root, editable)
    return ScopeLayout(
        rules=rules,
        editable=editable,
        constants=constants,
        regions=regions,
        lines=size,
        notes=notes,
        is_self_scored=is_self_scored,
    )
