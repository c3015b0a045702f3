import json

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.debug.bisecting import search
from autoresearch_nb.workflows.debug.tracebacks import frames_in, kind_of

TESTS = "import stats\n\ndef test_two():\n    assert stats.mean([1, 3]) == 2\n\ndef test_same():\n    assert stats.mean([2, 2]) == 2\n"


def test_a_new_test_leads_to_the_old_commit_that_broke_it(buggy, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    buggy.write({"test_stats.py": TESTS})
    run = ar.debug(repo=buggy.path)
    handoff = json.loads((run.path / "handoff.json").read_text())
    (bug,) = handoff["findings"]
    assert (bug["location"], bug["reproduction"]) == ("stats.py:2", "python -m pytest -q test_stats.py::test_same")
    assert bug["history"] == f"It came in with commit {buggy.culprit[:10]} (Work)."
    assert handoff["known"]["fix_config"]["guard"] == "python -m pytest -q --deselect=test_stats.py::test_same"
    assert buggy.git("status", "--porcelain") == "?? test_stats.py"
    assert len(run.plot().axes) == 2


def test_it_bisects_into_a_merged_branch_and_blames_uncommitted_work(project, rules_only):
    project.git("checkout", "-qb", "side")
    project.write({"a.txt": "a"}, commit=True).write({"value.txt": "11\n"}, commit=True)
    culprit = project.git("rev-parse", "HEAD")
    project.write({"b.txt": "b"}, commit=True).git("checkout", "-q", "main")
    project.write({"c.txt": "c"}, commit=True).git("merge", "-q", "--no-edit", "side")
    assert f"It came in with commit {culprit[:10]}" in repr(ar.debug(command="grep 10 value.txt", repo=project.path))
    project.write({"value.txt": "12\n"})
    assert "with your uncommitted changes" in repr(
        ar.debug(command="grep 11 value.txt", repo=project.path, good="main")
    )


@pytest.mark.parametrize(
    ("history", "found"),
    [("b", (0, None)), ("bbbbbggggg", (4, 5)), ("bsbbsbgg", (5, 6)), ("bbssg", (1, 4)), ("bbbsssssg", (2, None))],
)
def test_the_search_steps_over_commits_that_cannot_be_tested(history, found):
    assert search(len(history), lambda at: {"b": "bad", "g": "good", "s": "skip"}[history[at]]) == found


@pytest.mark.parametrize(
    ("text", "places", "kind"),
    [
        ('File "C:\\Jo Ann\\app\\src\\pkg\\a.py", line 1\nFile "/v/site-packages/pkg/a.py", line 2\nKeyError: 1', [2, 1], "KeyError"),
        ('File "/v/site-packages/other/utils.py", line 1, in f\nos.OSError: no', [], "OSError"),
        ('Traceback (most recent call last):\n  File "utils.py", line 1\nnet.Gone: bye\nDone', [1], "Gone"),
        ("File ~/app/utils.py:2, in f(x)\n", [2], ""),
        ("TypeError: x\n    at f (/srv/web.js:2:7)\n    at /srv/web.js:1:1\n  at /srv/web.js:99:1", [2, 1], "TypeError"),
        ("E   assert 1 == 2\nutils.py:1: AssertionError\n=== warnings summary ===\n utils.py:2: Old", [1], "AssertionError"),
    ],
)  # fmt: skip
def test_tracebacks(project, text, places, kind):
    files = dict.fromkeys(["src/pkg/a.py", "utils.py", "web.js"], "one\ntwo\n")
    project.write(files)
    assert ([at.line for at in frames_in(text, project.path, files)], kind_of(text)) == (places, kind)


def test_a_traceback_alone_is_a_lead_and_confirms_nothing(buggy):
    symptom = buggy.path.parent / "crash report.txt"
    symptom.write_text('Traceback:\r\n  File "/srv/stats.py", line 3, in mean\r\nZeroDivisionError: no\r\n', "utf-16")
    run = ar.debug(str(symptom), repo=buggy.path)
    assert run.ledgers["findings"][["status", "location"]].values.tolist() == [["possible", "stats.py:3"]]
    assert run.reason.startswith("No bug was confirmed")


@pytest.mark.parametrize(
    ("given", "said"),
    [({"good": "v9"}, "no commit 'v9'"), ({"scope": "nowhere/**"}, "matches no file"), ({"technique": "luck"}, "trace"), ({"symptom": "gone.log"}, "Cannot read")],
)  # fmt: skip
def test_bad_options(project, given, said):
    with pytest.raises(ar.InputError, match=said):
        ar.debug(**given, repo=project.path)


def test_fix_is_the_loop_or_the_plan_that_leads_to_it(project, command):
    project.write({"app.py": "# bad\n"}, commit=True)
    loop = ar.fix(
        "grep -c bad app.py | cat", repo=project.path, proposer=lambda at: (at.path / "app.py").write_text("a = 1\n")
    )
    assert (loop.workflow, loop.reason) == ("loop", "No errors are left.")
    code, printed, _ = command("fix", "--repo", project.path, "--json")
    assert (code, json.loads(printed)["workflow"]) == (3, "plan")
    with pytest.raises(ar.InputError, match="no debug run"):
        ar.fix(from_debug=True, repo=project.path)


def test_progress_and_notes_say_which_checks_fail(buggy, command):
    given = ("--repo", buggy.path, "--model", "caller", "--allow", "--guard", "echo 5 errors; false")
    _, printed, progress = command("debug", "It is wrong", *given, "--json")
    assert ("· `echo 5 errors; false` fails (exit code 1: 5 errors)" in progress, "✓" in progress) == (True, False)
    run = ar.load(json.loads(printed)["path"])
    run.reply({run.requests[0].id: {"hypothesis": None}})
    assert "Failing, and not looked into: `echo 5 errors; false`." in repr(run)


def test_the_tests_and_cases_that_one_line_broke_are_one_bug(buggy, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    cases = "import pytest\n@pytest.mark.parametrize('n', [3, 4])\ndef test_n(n):\n    assert stats.mean([n, n]) == n\n"
    run = ar.debug(repo=buggy.write({"test_stats.py": TESTS + cases}).path)
    assert (run.figures["bugs"], run.figures["experiments"]) == (1, 2)
