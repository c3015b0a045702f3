import json
import shlex
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.workflows.debug import screen
from autoresearch_nb.workflows.debug.records import Hypothesis

SYMPTOM = "The mean of 2 and 2 is 4"


def test_a_confirmed_bug_is_fixed_and_then_blocks_no_delivery(buggy, hypothesis, propose, command):
    run = ar.debug(
        SYMPTOM, repo=buggy.path, model="caller", guard="sh check.sh", fix=True, chain="ship", fail_on="high"
    )
    assert (run.questions[0].is_consent, run.requests, list(run.path.glob("checks/*"))) == (True, [], [])
    propose(propose(run.answer({"experiments": "yes"}), hypothesis()), None)
    assert (run.status, run.figures["score"]) == ("COMPLETE", pytest.approx(15 + 3 + 20 + 20 / 7, abs=0.1))
    (bug,) = json.loads((run.path / "handoff.json").read_text())["findings"]
    assert (bug["location"], bug["severity"], bug["status"]) == ("stats.py:2", "HIGH", "confirmed")
    assert buggy.culprit[:10] in bug["history"]
    assert "Failed: 1 open finding" in repr(run)

    (launch,) = run.next.questions
    assert all(part in launch.preview for part in ("metric: failing rep", "guard: sh check.sh", "scope: stats.py"))
    loop = run.next.answer({"launch": "yes"}).next
    assert (loop.reason, "tokens" in loop.figures) == ("No failing reproductions are left.", False)
    assert list(loop.ledgers["results"].description)[1:] == ["Fix: mean ignores repeated values"]
    result = json.loads(command("show", loop.path, "--json")[1])
    assert [stage["workflow"] for stage in result["stages"]] == ["debug", "plan", "loop", "ship"]
    assert "len(values)" in buggy.git("show", f"{result['branch']}:stats.py")
    assert "+    count = len(values)" in command(*shlex.split(result["diff_command"])[1:])[1]

    ship = loop.next
    ship.reply({ship.requests[0].id: {"title": "Count every value", "body": "Why."}})
    assert ship.ledgers["checklist"].set_index("item").result["D-01 is fixed (mean ignores repeated values)"] == "pass"
    assert ship.reason.startswith("The dry run failed: There is no remote.")
    assert all(stage.reproduce().identical for stage in (run, loop, ship))
    assert (buggy.git("status", "--porcelain"), len(buggy.git("worktree", "list").splitlines())) == ("", 1)
    again = ar.fix(from_debug=True, repo=buggy.path)
    assert (again.workflow, again.figures["baseline"], again.figures["best"]) == ("loop", 1, 0)
    assert "as a regression test, `repro.py`" in repr(again)
    buggy.git("apply", again.path / "test-D-01.patch")
    assert (buggy.path / "repro.py").read_text() == hypothesis()["script"]["text"]


def test_a_tested_change_that_breaks_the_guard_goes_to_the_model_with_the_whole_story(buggy, hypothesis, propose):
    text = (
        "import stats\nprint('the first error', *range(9000), sep='\\n')\nif stats.mean([2, 2]) != 2:\n    exit('no')"
    )
    cheat = [{"path": "stats.py", "old": "sum(values) / count", "new": "values[0]"}]
    run = ar.debug(SYMPTOM, repo=buggy.path, model="caller", guard="sh check.sh", allow=True, iterations=1)
    propose(run, hypothesis(script={"path": "repro.py", "text": text}, change=cheat, remedy="Count them all."))
    loop = ar.fix(run, model="caller")
    prompt = loop.requests[0].prompt
    for part in ("the guard failed", text, "\nthe first error\n0\n", "8999\nno", "\n- A whole fix of D-01: Count them"):
        assert part in prompt
    edits = [{"path": "stats.py", "old": "values[0]", "new": "sum(values) / len(values)"}]
    loop.reply({loop.requests[0].id: {"description": "Count all", "edits": edits}})
    assert list(loop.ledgers["results"].status) == ["baseline", "keep (reworked)"]


def test_an_old_commit_that_fails_for_another_reason_is_not_said_to_have_the_bug(project, hypothesis, propose):
    project.write({"stats.py": "def mean(values):\n    return None\n"}, commit=True)
    bad = "def mean(values):\n    count = len(set(values))\n    return sum(values) %s count\n"
    oldest = project.write({"stats.py": bad % "//"}, commit=True).git("rev-parse", "HEAD")
    project.write({"stats.py": bad % "/"}, commit=True)
    script = {"path": "repro.py", "text": "import stats\nassert (got := stats.mean([2, 2])) == 2, got\n"}
    run = propose(ar.debug(SYMPTOM, repo=project.path, model="caller", allow=True), hypothesis(script=script))
    assert f"as far back as commit {oldest[:10]} (Work). Before that, the command fails in another" in repr(run)


@pytest.mark.slow
def test_an_agents_run_asks_for_consent_once(buggy, connect):
    with connect(buggy.path) as agent:
        state = agent.start(workflow="debug", options={"symptom": SYMPTOM})
        (question,) = state["consent_needed"]["questions"]
        assert "commands that the model writes" in question["preview"]
        with pytest.raises(ar.InputError, match="Only the person"):
            agent.answer(run=state["run"], answers={question["id"]: "Allow"})
    run = ar.load(buggy.path / state["run"]).answer({question["id"]: "Allow"})
    assert (run.questions, len(run.requests)) == ([], 1)


def test_only_an_experiment_that_turns_on_the_cause_confirms(buggy, hypothesis, propose):
    run = ar.debug(SYMPTOM, repo=buggy.path, model="caller", allow=True, timeout=1, iterations=8)
    elsewhere = {"path": "stats.py", "line": 3, "quote": "return sum(values) / count"}
    for changes in (
        {"script": None, "command": "true"},
        {"script": None, "command": "exit 1"},
        {"change": []},
        {"purpose": "observe", "script": None, "command": "echo seen $((6 * 7))"},
        {"cause": {"path": "stats.py", "line": 2, "quote": "count = 0 or None"}},
        {"cause": elsewhere, "script": None, "command": "sleep 20"},
        {"cause": elsewhere, "change": [{"path": "stats.py", "old": "not there", "new": ""}]},
    ):
        propose(run, hypothesis(**changes))
        assert "seen 42" in run.requests[0].prompt or "purpose" not in changes
    assert "Five experiments in a row" in run.requests[0].prompt
    propose(run, hypothesis(change=[{"path": "tests/test_stats.py", "old": "a", "new": "b"}]))
    assert list(run.ledgers["results"].result) == [*["disproven"] * 2, *["new_lead"] * 2, *["inconclusive"] * 4]
    assert (run.status, run.figures["bugs"], run.ledgers["findings"].empty) == ("BOUNDED", 0, True)
    assert (run.path / "eliminated.md").read_text().count("\n- ") == 6


def test_a_measurement_takes_the_place_of_an_earlier_opinion(buggy, hypothesis, propose):
    opinions = [Issue(title=title, severity="HIGH", stage="predict") for title in ("It crashes", "It miscounts")]
    run = ar.debug(repo=buggy.path, model="caller", allow=True, iterations=2, known={"issues": opinions})
    propose(run, hypothesis(earlier=opinions[0].key, script=None, command="true"))
    propose(run, hypothesis(earlier=opinions[1].key))
    passed_on = [Issue(**issue) for issue in json.loads((run.path / "handoff.json").read_text())["known"]["issues"]]
    assert {(each.title, each.status) for each in passed_on} == {
        ("It crashes", "disproven"),
        ("mean ignores repeated values", "confirmed"),
    }


def test_without_consent_the_model_is_left_out(buggy):
    run = ar.debug(SYMPTOM, repo=buggy.path, model="caller").answer({"experiments": "no"})
    assert (run.status, run.requests, run.figures["experiments"]) == ("COMPLETE", [], 0)


@pytest.mark.parametrize(
    ("command", "script", "why"),
    [
        ("python -m pytest -q tests | tail; git -C . log -3 2>/dev/null > /tmp/log", None, ""),
        ("python r.py", "assert parse('~/a ../b git') == {'kill': 1}\n", ""),
        ("git push origin main", None, "git push"),
        ("python -m pip install left-pad", None, "installs"),
        ("sudo true", None, "another user"),
        ("echo x > ../notes", None, "outside the copy"),
        ("echo x > .venv/lib/a.pth", None, "outside the copy"),
        ("cd /projects/shop && true", None, "user's own folder"),
        ("python r.py", "import subprocess\nsubprocess.run(['git', 'branch', '-D', 'main'])\n", "git branch"),
        ("python r.py", "END_OF_SCRIPT\ntrue", "END_OF_SCRIPT"),
        ("true \u202e", None, "invisible"),
    ],
)
def test_the_screen(hypothesis, command, script, why):
    """On text only: none of these is run."""

    proposed = Hypothesis(**hypothesis(command=command, script=script and {"path": "r.py", "text": script}))
    refusals = "; ".join(screen.refusals(proposed, Path("/projects/shop")))
    assert why in refusals
    assert bool(refusals) == bool(why)
