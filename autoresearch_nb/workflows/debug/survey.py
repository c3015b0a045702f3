"""Gathers the symptoms: runs the checks, and reads what fails."""

import re
import shlex

from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.project.files import in_scope, role
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows._shared.checks import CHECK_SECONDS, find_checks, run_in_copy
from autoresearch_nb.workflows.debug.events import Surveyed
from autoresearch_nb.workflows.debug.records import Failure
from autoresearch_nb.workflows.debug.state import DebugState
from autoresearch_nb.workflows.debug.tracebacks import frames_in

_FAILED_TEST = re.compile(r"(?m)^(?:FAILED|ERROR) (\S+\.py(?:::[^\s\[]+)?(?:\[.*?\])?)(?: - |$)")
_LIKELY = 5
_NO_TESTS = 5  # the exit code of pytest and unittest when they find none


def survey(state: DebugState) -> Surveyed:
    options, evaluator = state.options, state.evaluator
    workspace = evaluator.prepare()
    paths = workspace.files()
    found = Surveyed(snapshot=workspace.snapshot)
    found.files = in_scope(options.repo, (path for path in paths if role(path) == "source"), options.scope)
    found.frames = frames_in(options.symptom or "", workspace.path, paths)
    if options.symptom:
        ranked = index_of(options.repo).rank(options.symptom[:2000], 10 * _LIKELY)
        found.likely = [hit.path for hit in ranked if hit.path in found.files][:_LIKELY]
    if options.command:
        found.failures.append(Failure(check="command", command=options.command))
    checks = find_checks(workspace.path, paths, workspace.environment)
    for name, command in (checks | ({"tests": options.guard} if options.guard else {})).items():
        evaluator.tick(Progress(f"Running {command}"))
        outcome, output = run_in_copy(evaluator, name, command, CHECK_SECONDS)
        found.checks[name] = outcome
        tests = list(dict.fromkeys(_FAILED_TEST.findall(output))) if name == "tests" else []
        if name == "tests":
            found.guard = command if outcome.passed else _without(command, tests, output)
        is_empty = name == "tests" and outcome.code == _NO_TESTS
        # The user's own command says which bug they mean.
        if not (outcome.passed or outcome.is_missing or is_empty or options.command):
            # One test never reaches the coverage that a project asks of all.
            pytest = "python -m pytest -q" + " --no-cov" * (" coverage: " in output)
            whole = dict.fromkeys(test.partition("[")[0] if "::" in test else test for test in tests)  # with its cases
            alone = [Failure(check=name, command=f"{pytest} {shlex.quote(test)}", test=test) for test in whole]
            found.failures += alone or [Failure(check=name, command=command)]
    return found


def _without(command: str, tests: list[str], output: str) -> str:
    """The tests that pass today, which a fix must not break. Empty if they cannot be told apart, or there are none."""
    if not tests or not re.search(r"\d passed|during collection", output):
        return ""
    flags = shlex.join(f"--deselect={test}" if "::" in test else f"--ignore={test}" for test in tests)
    if re.fullmatch(r"(?:python3? -m )?pytest[\w ./=-]*", command):
        return f"{command} {flags}"
    return f"export PYTEST_ADDOPTS={shlex.quote(flags)}; {command}"
