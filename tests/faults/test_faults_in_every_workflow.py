"""A quick sample of benchmarks/stress.py, and the faults that take two processes.

The functions that are not tests run in the workbench, which can fork, and ends any process that hangs. A full disk is
imitated here, so that the tests do the same with and without the right to mount one.
"""

import contextlib
import errno
import io
import time
from datetime import datetime
from functools import partial

import pytest

import autoresearch_nb as ar
from autoresearch_nb import registry
from autoresearch_nb.engine import lock
from autoresearch_nb.frontends import launch
from autoresearch_nb.frontends.cli import run_command
from benchmarks import scenarios, stress
from benchmarks.faults import FaultError, Forked, Points, refuse_room
from benchmarks.scenarios import SCENARIOS, git, journals, run_folder

each_workflow = pytest.mark.parametrize("name", registry.WORKFLOWS)


@pytest.fixture(scope="module")
def call():
    with stress.workbench(mount=False) as calling:
        yield calling


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_killed_run_resumes_to_the_result_of_an_undisturbed_one(call, name):
    assert call(stress.disturb, name, "kill", 3, 1, 0) == (3, [])


@each_workflow
@pytest.mark.parametrize("fault", ["fill_disk", "read_only"])
def test_a_run_that_cannot_write_names_the_cause_and_resumes_once_it_is_gone(call, name, fault):
    assert call(stress.disturb, name, fault, 2, 1) == (2, [])


def kill_until_there_is_a_journal(name):
    trial = stress.trials(name)
    return next(point for point in range(1, trial.points) if trial.kill(point))


@pytest.mark.parametrize("name", ["plan", "learn"])
def test_what_a_kill_leaves_before_there_is_a_journal_is_not_taken_for_the_project(call, name):
    assert call(kill_until_there_is_a_journal, name) > 1


def obstruct_the_start(name, fault):
    return getattr(stress.trials(name), fault)(1, "project")


@each_workflow
@pytest.mark.parametrize("fault", ["fill_disk", "read_only"])
def test_a_run_that_cannot_make_its_folder_names_the_cause(call, name, fault):
    assert call(obstruct_the_start, name, fault)


def refuse_room_for(name, part):
    trial = stress.trials(name)
    return trial.obstruct(
        lambda _, path: refuse_room(path, trial.project / "docs") if part in path else None, trial.project, errno.ENOSPC
    )


@pytest.mark.parametrize(("name", "part"), [("converge", "größe.md"), ("blueprint", "index.md")])
def test_no_room_for_a_document_is_not_recorded_as_its_outcome_while_the_journal_still_has_some(call, name, part):
    assert call(refuse_room_for, name, part)


def lose_a_file(name):
    trial = stress.trials(name)
    trial.kill()
    (run_folder(trial.project) / "results.tsv").unlink()
    trial.compare()


def test_the_comparison_notices_a_difference(call):
    with pytest.raises(FaultError, match=r"results\.tsv differs"):
        call(lose_a_file, "loop")


def resume_at_the_prompt(folder):
    lock.WAIT_SECONDS = 0.01
    with contextlib.redirect_stderr(io.StringIO()) as said:
        return run_command(["resume", str(folder)]), said.getvalue()


def resume_while_another_works(name):
    trial = stress.trials(name)
    folder, outcomes = run_folder(trial.project), []

    def intrude(count, path):
        if not outcomes and path.endswith("journal.jsonl"):
            go.touch()
            while not done.exists():
                time.sleep(0.01)
            outcomes.append(count)

    def second():
        while not go.exists():
            time.sleep(0.01)
        try:
            before = journals(trial.project)[0].read_bytes()
            return *resume_at_the_prompt(folder), journals(trial.project)[0].read_bytes() == before
        finally:
            done.touch()

    trial.reset()
    go, done = trial.home / "temporary/go", trial.home / "temporary/done"
    other = Forked(second)
    assert Forked(partial(trial.play, partial(Points, intrude))).result() == ""
    trial.compare()
    return other.result()


@each_workflow
def test_a_second_process_is_turned_away_and_changes_nothing(call, name):
    code, said, is_unchanged = call(resume_while_another_works, name)
    assert (code, is_unchanged, said.count("\n")) == (2, True, 1)
    assert "Another process is working on" in said


def race_on_one_run(name):
    trial = stress.trials(name)
    trial.reset()
    said = [racer.result() for racer in [Forked(trial.play), Forked(trial.play)]]
    assert Forked(trial.play).result() == ""
    trial.compare()
    return said


@each_workflow
def test_two_processes_that_race_on_one_run_double_nothing(call, name):
    for said in call(race_on_one_run, name):
        assert not said or said.startswith(("Another", "Those questions were answered already", "The run is")), said


def start_two_in_one_minute(name):
    trial, minute = stress.trials(name), datetime.now()

    class Stopped(datetime):
        now = staticmethod(lambda: minute)

    def play():
        launch.datetime = Stopped
        run = trial.scenario.finish(trial.scenario.start(trial.project, None))
        return run.path.name, f"{run.status} {run.reason}", run.reproduce().identical

    trial.reset()
    runs = sorted(racer.result() for racer in [Forked(play), Forked(play)])
    found = scenarios.result(trial.project)
    branches = git(trial.project, "for-each-ref", "--format=%(tree)", "refs/heads/autoresearch").split()
    return runs, branches, found, trial.expected


@each_workflow
def test_two_runs_started_in_the_same_minute_keep_apart(call, name):
    (first, second), branches, found, alone = call(start_two_in_one_minute, name)
    assert second[0] == f"{first[0]}-2"
    for _, ending, replays in (first, second):
        assert (ending.split()[0], replays) == (alone[f"{name}: ending"].split()[0], True), ending
    assert (found["git: worktrees"], found["git: locks"]) == (alone["git: worktrees"], "[]")
    if name == "loop":
        assert (len(branches), len(set(branches))) == (2, 1)
    if name == "converge":
        assert [found[path] for path in SCENARIOS[name].files] == [alone[path] for path in SCENARIOS[name].files]
    if name == "blueprint":
        plans = [path.rpartition("/")[2] for path in found if path.startswith("docs/plans/2")]
        assert len(plans) == 2
        assert all(plan in found["docs/plans/index.md"] for plan in plans)


def resume_after_git_was_killed():
    trial = stress.trials("loop")
    branch = git(
        trial.kill() or trial.project, "for-each-ref", "--format=%(refname)", "refs/heads/autoresearch"
    ).strip()
    trial.reset()
    stale = trial.project / ".git" / f"{branch}.lock"
    stale.parent.mkdir()
    stale.touch()
    assert Forked(trial.play).result() == ""
    trial.compare()
    return ar.load(run_folder(trial.project)).figures["kept"]


def test_a_lock_that_a_killed_git_left_on_the_loops_branch_is_cleared(call):
    assert call(resume_after_git_was_killed) == 3
