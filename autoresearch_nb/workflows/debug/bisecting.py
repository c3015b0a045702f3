"""Finds the commit that brought a failure in. It moves only the private copy, and leaves no state in git."""

import re
from collections.abc import Callable
from pathlib import Path

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.experiment.preflight import time_limit
from autoresearch_nb.experiment.workspace import Version
from autoresearch_nb.project import git
from autoresearch_nb.project.facts import cite
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.checks import Outcome, run_in_copy
from autoresearch_nb.workflows.debug.records import Bisection, Verdict
from autoresearch_nb.workflows.debug.state import DebugState
from autoresearch_nb.workflows.debug.tracebacks import kind_of

_MOST_COMMITS, _MOST_SKIPS, _MOST_LINES = 20_000, 4, 12


def search(count: int, verdict: Callable[[int], Verdict], *, is_last_good: bool = False) -> tuple[int, int | None]:
    """Of commits numbered from the newest, which is bad: the oldest bad one, and the good one before it, if any.

    It goes back in doubling steps, since most bugs are young and very old code may not run at all.
    """
    bad, step = 0, count if is_last_good else 1
    while bad < count - 1:
        other = min(bad + step, count - 1)
        if verdict(other) == "bad":
            bad, step = other, 2 * step
            continue
        while other - bad > 1:
            middle = (bad + other) // 2
            bad, other = (middle, other) if verdict(middle) == "bad" else (bad, middle)
        beyond = next((at for at in range(other, min(other + _MOST_SKIPS, count)) if verdict(at) != "skip"), None)
        if beyond is None or verdict(beyond) == "good":
            return bad, beyond
        bad, step = beyond, 1  # those that could not be tested lie between two bad ones
    return bad, None


def bisect(state: DebugState, key: str, failure: Outcome, test_file: str) -> Bisection:
    """Today's `test_file` goes along to each commit, since a test is often younger than the bug that it shows."""
    evaluator, taken = state.evaluator, state.survey.snapshot
    test = evaluator.workspace.original(test_file) if test_file else b""
    verdicts: dict[str, Verdict] = {taken.commit: "bad"}

    def verdict(commit: str) -> Verdict:
        if commit not in verdicts:
            evaluator.tick(Progress(f"Bisecting: {commit[:10]}"))
            root = evaluator.prepare(Version(commit)).path
            if test and (root / test_file).resolve().is_relative_to(root.resolve()):
                (root / test_file).parent.mkdir(parents=True, exist_ok=True)
                (root / test_file).write_bytes(test)
            then, _ = run_in_copy(evaluator, f"{key}-at-{commit[:10]}", failure.command, time_limit(failure.seconds))
            is_same = (then.code, kind_of(then.output)) == (failure.code, kind_of(failure.output))
            verdicts[commit] = "good" if then.passed else "bad" if is_same else "skip"
        return verdicts[commit]

    def within(tip: str, good: str) -> tuple[list[str], int, int | None]:
        listing = ("rev-list", "--first-parent", f"-{_MOST_COMMITS}", tip, *([f"^{good}"] if good else []))
        commits = [*git.text(taken.top, *listing).split(), *filter(None, [good])]
        return commits, *search(len(commits), lambda at: verdict(commits[at]), is_last_good=bool(good))

    commits, bad, good = within(taken.commit, git.commit_of(taken.top, state.options.good or ""))
    tried = [(at, verdicts[commit]) for at, commit in enumerate(commits) if commit in verdicts]
    first = commits[bad]
    if good != bad + 1:
        if good is not None:
            sentence = f"It came in with {{}}, or with the {counted(good - bad - 1, 'untestable commit')} before it."
        elif bad < len(commits) - 1:
            sentence = "It fails as far back as {}. Before that, the command fails in another way."
        else:
            sentence = "It fails as far back as {}, and no good commit was found."
        return Bisection(sentence=sentence.format(_described(state, first)), tried=tried)
    while (side := git.commit_of(taken.top, f"{first}^2")) and verdict(side) == "bad":  # a merge brought it along
        commits, bad, good = within(side, git.query(taken.top, "merge-base", f"{first}^", side))
        if good != bad + 1:
            break
        first = commits[bad]
    lines = _written_by(first, taken.commit, evaluator.prepare().path, state.survey.files)
    return Bisection(sentence=f"It came in with {_described(state, first)}.", commit=first, tried=tried, lines=lines)


def _described(state: DebugState, commit: str) -> str:
    taken = state.survey.snapshot
    if taken.is_dirty and commit == taken.commit:
        return "your uncommitted changes"
    subject = git.text(taken.top, "log", "-1", "--no-show-signature", "--format=%s", commit)
    return f"commit {commit[:10]} ({shorten(redact(subject), 80)})"


def _written_by(commit: str, today: str, root: Path, sources: list[str]) -> list[Evidence]:
    changed = git.query(root, "diff", "--name-only", "--relative", "-z", f"{commit}^", commit).split("\0")
    found: list[Evidence] = []
    for path in [path for path in changed if path in sources][:_MOST_LINES]:
        blame, lines = git.query(root, "blame", "--porcelain", today, "--", path), read(root, path).lines
        numbers = map(int, re.findall(rf"(?m)^{commit} \d+ (\d+)", blame))
        found += (cite(path, n, lines[n - 1]) for n in numbers if n <= len(lines) and lines[n - 1].strip())
    return sorted(found, key=lambda at: at.quote.startswith(("#", "//", '"""', "import ", "from ")))[:_MOST_LINES]
