import pytest

from autoresearch_nb.compute import processes
from autoresearch_nb.experiment import error_counts

CODE = "import os\nimport sys\n"
TESTS = "import json\n\n\ndef test_one():\n    assert True\n\n\ndef test_two():\n    assert json.dumps(missing)\n"
RUFF = "ruff check --no-cache --isolated --select F ."


def test_the_count_goes_to_zero_and_only_by_real_fixes(project):
    project.write({"app.py": CODE, "tests/test_app.py": TESTS}, commit=True)
    prompts = []
    loop = project.loop(
        lambda attempt: prompts.append(attempt.prompt),
        {"app.py": "import os  # noqa\nimport sys\n"},
        {"tests/test_app.py": "def test_one():\n    assert True\n"},
        {"app.py": "import os\n"},
        {"app.py": '"""The app."""\n', "tests/test_app.py": TESTS.replace("missing", "1")},
        {"app.py": "never tried"},
        scope="**/*.py",
        metric=None,
        direction=None,
        verify=RUFF,
        fix=True,
    )
    rows = loop.ledgers["results"]
    assert list(rows.status) == ["baseline", "no-op", "rejected", "rejected", "keep", "keep"]
    assert list(rows.reason[2:4]) == ["it adds a comment that silences a checker", "it deletes a test"]
    assert list(rows.metric.dropna()) == [3, 2, 0]
    assert (loop.status, loop.reason) == ("COMPLETE", "No errors are left.")
    assert "`os` imported but unused" in prompts[0]
    assert f"It is measured by: {RUFF}\n" in prompts[0]
    assert loop.reproduce().identical


def test_as_a_stage_it_finds_the_errors_and_asks_before_it_launches(probed, project):
    project.write(
        {"app.py": CODE, "pyproject.toml": '[project]\nname = "app"\n[tool.ruff.lint]\nselect = ["F"]\n'}, commit=True
    )
    plan = probed(scope="app.py", chain="fix").next
    assert plan.questions[0].options[0].startswith("lint errors: now 2, lower is better")
    loop = plan.answer({}).answer({"guard": "No guard"}).answer({"launch": "yes"}).next
    project.write({"app.py": "VALUE = 1\n"})
    assert loop.answer({"description": "Drop the imports"}).reason == "No lint errors are left."


@pytest.mark.parametrize(
    ("printed", "code", "count"),
    [
        ("a.py:1: error: bad\na.py:1: note: see\nb.py:2: error: bad\nFound 2 errors", 1, "2"),
        ("t.py:3: AssertionError\nFAILED t.py::test_a - assert\n1 failed", 1, "1"),
        ("src/a.ts(3,7): error TS2322: bad", 2, "1"),
        ("/p/a.js\n  1:5  error  bad  semi\n  2:1  error  bad  semi", 1, "2"),
        ("error[E0308]: bad\n --> src/main.rs:2:5", 101, "1"),
        ("Success: no issues found in 3 source files", 0, "0"),
        ("7", 0, "7"),
        ("No such command", 127, ""),
    ],
)
def test_a_checker_becomes_a_count_and_a_crash_does_not(printed, code, count):
    command = error_counts.counting(f"cat; exit {code}")
    outcome = processes.run(command, stdin=printed)
    assert (outcome.stdout.strip(), outcome.code) == (count, 0 if count else 1)
    assert (error_counts.counting(command), error_counts.as_given(command)) == (command, f"cat; exit {code}")


def test_a_test_run_that_gave_up_is_no_count():
    assert processes.run(error_counts.counting("echo 'ERROR t.py'; : pytest; exit 2")).code == 1


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("a.py", "x = f()", "x = f()  # type: ignore[arg-type]", "silences"),
        ("a.ts", "let x: Row = f()", "let x: any = f()", "any type"),
        ("a.py", "def f(x): ...", "def f(x: Any): ...", "any type"),
        ("a.rs", "fn f() {}", "#[allow(dead_code)]\nfn f() {}", "silences"),
        ("a.test.js", "it('a', f)", "it('a', f)\nit.skip('b', g)", "skipped test"),
        ("a_test.go", "func TestA() {}\nfunc TestB() {}", "func TestA() {}", "deletes a test"),
        ("test_a.py", "def test_a():\n    assert f()", "def test_a():\n    f()", "deletes an assertion"),
        ("pyproject.toml", "a = 1", "a = 2", "what is checked"),
        ("a.py", "x = 1", "", "deletes a.py"),
        ("a.py", "x = 1", "x = (", "no longer parses"),
        ("a.py", "x = 1  # noqa\ny = z", "y = 2\nx = 1  # noqa", ""),
        ("a.py", "ok = x", "ok = [any(x), any(y)]", ""),
    ],
)
def test_evasions(path, old, new, reason):
    found = error_counts.evasion([(path, old, new)])
    assert reason in found
    assert bool(found) == bool(reason)
