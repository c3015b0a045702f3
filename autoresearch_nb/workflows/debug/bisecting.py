"""Finds the commit that brought a failure in. It moves only the private copy, and leaves no state in git."""

import re
from collections.abc import Callable, Sequence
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
from autoresearch_nb.workflows.debug.experiments import misfit_of
from autoresearch_nb.workflows.debug.records import Bisection, Edit, Verdict
from autoresearch_nb.workflows.debug.state import DebugState
from autoresearch_nb.workflows.debug.tracebacks import gist_of, kind_of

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


def bisect(state: DebugState, key: str, failure: Outcome, test_file: str, change: Sequence[Edit]) -> Bisection:
    """Today's `test_file` goes along to each commit, since a test is often younger than the bug that it shows."""
    evaluator, taken = state.evaluator, state.survey.snapshot
    test = evaluator.workspace.original(test_file) if test_file else b""
    outcomes = {taken.commit: failure}

    def run_at(commit: str, edits: Sequence[Edit] = ()) -> Outcome:
        evaluator.tick(Progress(f"Bisecting: {commit[:10]}"))
        root, log = evaluator.prepare(Version(commit)).path, f"{key}-at-{commit[:10]}" + "-changed" * bool(edits)
        if test and (root / test_file).resolve().is_relative_to(root.resolve()):
            (root / test_file).parent.mkdir(parents=True, exist_ok=True)
            (root / test_file).write_bytes(test)
        if misfit := misfit_of(root, edits):
            return Outcome(command=failure.command, code=1, output=misfit)
        return run_in_copy(evaluator, log, failure.command, time_limit(failure.seconds))[0]

    def verdict(commit: str) -> Verdict:
        then = outcomes[commit] = outcomes.get(commit) or run_at(commit)
        is_alike = (then.code, kind_of(then.output)) == (failure.code, kind_of(failure.output))
        return "good" if then.passed else "bad" if is_alike else "skip"

    def has_this_bug(commit: str) -> bool:
        """Old code may fail a script for another reason. It has this bug if it says the same, or the cure works."""
        says_the_same = gist_of(outcomes[commit].output) == gist_of(failure.output)
        return says_the_same or (bool(change) and run_at(commit, change).passed)

    def within(tip: str, good: str) -> tuple[list[str], int, int | None]:
        listing = ("rev-list", "--first-parent", f"-{_MOST_COMMITS}", tip, *([f"^{good}"] if good else []))
        commits = [*git.text(taken.top, *listing).split(), *filter(None, [good])]
        return commits, *search(len(commits), lambda at: verdict(commits[at]), is_last_good=bool(good))

    commits, bad, good = within(taken.commit, git.commit_of(taken.top, state.options.good or ""))
    tried = [(at, verdict(commit)) for at, commit in enumerate(commits) if commit in outcomes]
    if good is None:
        oldest = next(at for at, found in reversed(tried) if found == "bad" and has_this_bug(commits[at]))
        tried = [(at, "skip" if at > oldest else found) for at, found in tried]
        rest = (
            "Before that, the command fails in another way." if commits[oldest + 1 :] else "No good commit was found."
        )
        return Bisection(sentence=f"It fails as far back as {_described(state, commits[oldest])}. {rest}", tried=tried)
    first = commits[bad]
    if good != bad + 1:
        untested = counted(good - bad - 1, "untestable commit")
        sentence = f"It came in with {_described(state, first)}, or with the {untested} before it."
        return Bisection(sentence=sentence, tried=tried)
    while (side := git.commit_of(taken.top, f"{first}^2")) and verdict(side) == "bad":  # a merge brought it along
        commits, bad, good = within(side, git.query(taken.top, "merge-base", f"{first}^", side))
        if good != bad + 1:
            break
        first = commits[bad]
    sentence = f"It came in with {_described(state, first)}."
    if not has_this_bug(first):
        sentence = f"The command first fails at {_described(state, first)}, though not as it does today."
    lines = _written_by(first, taken.commit, evaluator.prepare().path, state.survey.files)
    return Bisection(sentence=sentence, tried=tried, lines=lines)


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
