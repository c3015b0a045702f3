import random
import subprocess

import pandas as pd
import pytest

import autoresearch_nb as ar


def column(run, name="status"):
    return list(run.ledgers["results"][name][1:])


def test_gains_become_commits_and_every_attempt_keeps_its_patch(project, charts):
    run = project.loop(8, 9, 8, 5)
    assert (run.status, column(run), column(run, "readings")) == (
        "COMPLETE",
        ["keep", "discard", "no-op", "keep"],
        [1, 1, 0, 1],
    )
    branch = project.git("branch", "--list", "autoresearch/*")
    assert project.git("log", "--format=%s", f"main..{branch}").splitlines() == [
        "experiment: try 5",
        "experiment: try 8",
    ]
    assert (run.figures["baseline"], run.figures["best"], run.figures["gain"]) == (10, 5, 5)
    project.git("gc", "-q", "--prune=now")
    assert "-8\n+9\n" in (run.path / column(run, "patch")[1]).read_text()
    assert f"git merge {branch}" in repr(run)
    assert run.reproduce().identical
    assert (run.path / "progress.png").read_bytes().startswith(b"\x89PNG")
    log = ar.read_results(run.path / "results.tsv")
    assert (log.direction, log.baseline, log.best) == ("lower", 10, 5)


def test_the_direction_is_the_users_whatever_the_proposer_says(project):
    def boast(attempt):
        (attempt / "value.txt").write_text("3")
        return "lower is better"

    assert column(project.loop(boast, 11, direction="higher")) == ["discard", "keep"]


def test_a_failed_run_has_no_metric(project):
    project.write({"run.sh": "echo 10\n"}, commit=True)
    scripts = [
        "echo 0; exit 1",
        "echo nan",
        "true",
        "echo 10",
        "echo false",
        "echo -inf",
        """echo '{"timeout": true}' >&2; echo 0""",
    ]
    run = project.loop(*({"run.sh": script} for script in scripts), scope="run.sh", verify="sh run.sh")
    assert column(run) == ["crash", "metric-error", "metric-error", "discard", "metric-error", "metric-error", "crash"]
    assert run.ledgers["results"].metric.dropna().tolist() == [10, 10]
    assert pd.read_csv(run.path / "results.tsv", sep="\t", comment="#").metric.isna().sum() == 6


def test_the_real_diff_decides(project):
    project.write(
        {
            "src/a.py": "N = 10\n",
            "src/b.py": "",
            "src/bench.py": "import a; print(a.N)\n",
            "src/test_a.py": "",
            "src/guard.sh": "",
        },
        commit=True,
    )
    good = {"src/a.py": "N = 1\n"}
    run = project.loop(
        good | {"notes.md": "x"},
        {"src/bench.py": "print(0)\n"},
        lambda attempt: (attempt / "src/test_a.py").unlink(),
        good | {"src/guard.sh": "exit 0"},
        good | {"src/b.py": "x = 1"},
        lambda attempt: (attempt / "src/c.py").symlink_to("a.py"),
        good | {"src/new.py": ""},
        scope="src/**", protect="src/b.py", verify="python src/bench.py", guard="sh src/guard.sh",
    )  # fmt: skip
    assert column(run, "reason") == [
        "notes.md is outside the scope",
        "src/bench.py is the evaluator",
        "src/test_a.py is a test",
        "src/guard.sh is part of the guard",
        "src/b.py is protected",
        "src/c.py is a link",
        "",
    ]
    assert column(run, "readings") == [0] * 6 + [1]


def test_a_protected_region_and_a_seed(project):
    text = "SEED = 1\nN = 10\n# autoresearch: protect\nprint(N + SEED % 2)\n# autoresearch: end\n"
    project.write({"train.py": text}, commit=True)
    edits = [("N + SEED % 2", "0"), ("# autoresearch: protect\n", ""), ("SEED = 1", "SEED = 2"), ("N = 10", "N = 5")]
    run = project.loop(*({"train.py": text.replace(*edit)} for edit in edits), scope="*.py", verify="python train.py")
    assert column(run) == ["rejected", "rejected", "discard", "keep"]
    assert "would be noise" in column(run, "reason")[2]


def test_a_repeated_diff_is_not_measured_unless_it_is_a_reasoned_retry(project):
    def retry(attempt):
        assert "discard (12): try 12. Why: worse" in attempt.prompt
        assert list(attempt.history.status) == ["baseline", "discard", "keep", "duplicate"]
        (attempt / "value.txt").write_text("12\n")
        return "Retry: the machine was busy"

    run = project.loop(12, 9, 12, retry)
    assert (column(run), column(run, "readings")) == (["discard", "keep", "duplicate", "discard"], [1, 1, 0, 1])


def test_a_guard_gets_two_reworks(project):
    def mended(attempt):
        assert "the guard failed" in attempt.feedback
        (attempt / "value.txt").write_text("6\n")

    run = project.loop(1, mended, 2, 3, 4, 11, guard='[ "$(cat value.txt)" -gt 5 ]')
    assert (column(run), column(run, "guard"), column(run, "readings")) == (
        ["keep (reworked)", "discard", "discard"],
        ["pass", "fail", ""],
        [2, 3, 1],
    )


@pytest.mark.parametrize(("base", "allowed", "refused"), [(100, 105, 106), (-100, -95, -94), (0, 0, 1)])
def test_a_guard_with_a_number_compares_with_the_baseline(project, base, allowed, refused):
    project.write({"size.txt": str(base)}, commit=True)
    changes = [{"value.txt": "9", "size.txt": str(allowed)}, {"value.txt": "8", "size.txt": str(refused)}]
    run = project.loop(*changes, scope="*.txt", guard="cat size.txt", guard_direction="lower", guard_threshold=5)
    assert (column(run), column(run, "guard-metric")) == (["keep", "discard"], [allowed, refused])


def test_a_guard_on_lines(project):
    assert column(project.loop("1\n\n\n", "2\n", max_lines=2)) == ["keep (reworked)"]


def test_a_holdout_is_hidden_and_exposes_overfitting(project):
    project.write({"held.sh": "echo 10\n"}, commit=True)

    def cheat(attempt):
        assert not (attempt / "held.sh").exists()
        assert "held" not in attempt.prompt
        assert "holdout" not in attempt.history
        (attempt / "value.txt").write_text("0")

    run = project.loop(cheat, holdout="sh held.sh")
    assert (column(run), column(run, "holdout")) == (["keep"], [10])
    assert "it looks overfitted" in repr(run)


def test_noise_is_not_kept_and_a_real_gain_has_an_interval(project):
    project.write(
        {
            "noise.txt": "".join(
                f"{value:.4f}\n" for chance in [random.Random(3)] for value in (chance.gauss() for _ in range(999))
            )
        },
        commit=True,
    )
    verify = """awk -v n="$AUTORESEARCH_READING" 'NR == FNR {v = $1; next} FNR == n + 1 {print v + $1}' value.txt noise.txt"""
    run = project.loop(*(f"10 variant {number}" for number in range(12)), 4, verify=verify)
    assert column(run) == ["discard"] * 12 + ["keep"]
    assert run.figures["gain_low"] < 6 < run.figures["gain_high"] < run.figures["gain_low"] + 4
    assert "within the noise" in " ".join(column(run, "reason"))
    assert run.reproduce().identical


def test_identical_numbers_for_different_changes_are_pointed_out(project):
    assert "exactly the same number" in repr(project.loop(*(f"10{' ' * count}" for count in range(1, 6))))


@pytest.mark.parametrize(
    ("keys", "status", "attempts", "reason"),
    [
        ({"iterations": 30}, "BOUNDED", 30, "30 attempts"),
        ({}, "SATURATED", 15, "plateau"),
        ({"patience": 3, "iterations": 9}, "SATURATED", 3, "plateau"),
        ({"iterations": 5, "hours": 1e-7}, "BOUNDED", 0, "seconds was reached"),
    ],
)
def test_each_stop_has_its_reason(project, keys, status, attempts, reason):
    run = project.loop(*range(11, 300), **keys)
    assert (run.status, run.figures["attempts"]) == (status, attempts)
    assert reason in run.reason


def test_a_proposer_that_fails_does_not_end_the_loop_and_it_can_be_reopened(project):
    run = project.loop(9, lambda _: 1 / 0, lambda _: "Shall I continue?", 8, 7, 6, iterations=3)
    assert (column(run), run.figures["measured"], run.figures["unmeasured"]) == (["keep", "crash", "no-op"], 1, 2)
    assert (run.reopen().figures["attempts"], run.figures["best"]) == (6, 6)
    assert run.reproduce().identical


def test_a_verify_that_breaks_is_an_error_to_resume_from(project, tmp_path):
    (switch := tmp_path / "on").touch()
    run = project.loop(9, lambda attempt: switch.unlink(), 8, 7, 6, 5, verify=f"[ -e {switch} ] && cat value.txt")
    assert (run.status, "now fails on code where it worked" in run.reason) == ("ERROR", True)
    switch.touch()
    assert column(run.resume()) == ["keep", "no-op", "crash", "crash", "crash", "keep"]
    assert run.reproduce().identical


@pytest.mark.slow
def test_a_hang_is_ended_with_all_its_children(project, tmp_path, wait_until, is_gone):
    project.write({"run.py": "print(10)\n"}, commit=True)
    hang = f"import subprocess\nchild = subprocess.Popen(['sleep', '600'], start_new_session=True)\nopen({str(tmp_path / 'pid')!r}, 'w').write(str(child.pid))\nwhile True: pass\n"
    run = project.loop({"run.py": hang}, {"run.py": "print(9)"}, scope="run.py", verify="python run.py", timeout=3)
    assert (column(run), column(run, "reason")[0]) == (["crash", "keep"], "timed out after 3 seconds")
    wait_until(lambda: is_gone((tmp_path / "pid").read_text()))


def test_what_it_says_to_run_takes_the_result_into_uncommitted_work(project):
    project.write({"notes.md": "mine\n", "value.txt": "20\n"})
    subprocess.run(repr(project.loop(7)).split("run `")[1].split("`")[0], shell=True, cwd=project.path, check=True)
    assert [(project.path / name).read_text() for name in ("notes.md", "value.txt")] == ["mine\n", "7\n"]
