import pytest

import autoresearch_nb as ar

GOOD = "def mean(values):\n    count = len(values)\n    return sum(values) / count\n"
BAD = GOOD.replace("len(values)", "len(set(values))")


@pytest.fixture
def buggy(project, rules_only):
    """A bug that came in three commits ago, and that no test shows."""
    project.write(
        {"stats.py": GOOD, "check.sh": "python -c 'import stats; assert stats.mean([1, 3]) == 2'\n"}, commit=True
    )
    project.write({"notes.md": "one\n"}, commit=True).write({"stats.py": BAD}, commit=True)
    project.culprit = project.git("rev-parse", "HEAD")
    return project.write({"notes.md": "two\n"}, commit=True).write({"notes.md": "three\n"}, commit=True)


@pytest.fixture
def hypothesis():
    def make(**changes):
        return {
            "statement": "Equal values are counted once, so the sum is divided by too little.",
            "cause": {"path": "stats.py", "line": 2, "quote": "count = len(set(values))"},
            "technique": "minimal reproduction",
            "script": {"path": "repro.py", "text": "import stats\nassert stats.mean([2, 2]) == 2 | 0, 'it is not 2'\n"},
            "command": "python repro.py",
            "change": [{"path": "stats.py", "old": "len(set(values))", "new": "len(values)"}],
            "title": "mean ignores repeated values",
            "severity": "high",
        } | changes

    return make


@pytest.fixture
def propose():
    """Sends a reply, and again if it is refused, as a stubborn model would."""

    def send(run, proposed):
        replies = {run.requests[0].id: {"hypothesis": proposed}}
        try:
            return run.reply(replies)
        except ar.InputError:
            return run.reply(replies)

    return send
