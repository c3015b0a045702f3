import itertools
import os
import subprocess
import sys
import threading

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.loop.options import LoopOptions

KNOBS = {"a.txt": "10\n", "b.txt": "10\n", "c.txt": "10\n"}
SUM = "echo $(( $(cat a.txt) + $(cat b.txt) + $(cat c.txt) ))"
PROPOSER = """
def propose(attempt):
    name, value = [("a", 7), ("b", 12), ("b", 5), ("c", 11), ("c", 9), ("a", 30)][attempt.iteration - 1]
    (attempt / f"{name}.txt").write_text(f"{value}\\n")
    return f"{name}={value}"
"""
# The same run is killed again and again, a few records further on.
KILLER = """
import os, sys
import autoresearch_nb.workflows.loop
from autoresearch_nb.frontends.cli import run_command
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.journal import Journal

append, Driver._write_files = Journal.append, lambda *_, **__: None
for count in range(16, 200, 2):
    if not (child := os.fork()):
        def dying(self, record, **how):
            if record["type"] != "intent" and sum(r.get("type") != "intent" for r in self.records) >= count:
                os.kill(os.getpid(), 9)
            append(self, record, **how)
        Journal.append = dying
        os._exit(run_command(sys.argv[1:]))
    if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -9:
        sys.exit(code or count < 40)
"""


def together(project, *changes, **keys):
    """Every change is made on the untouched project, and at the same time."""
    begun = threading.Barrier(len(changes), timeout=60)

    def proposer(attempt):
        begun.wait()
        project.write(changes[attempt.iteration - 1], root=attempt.path)
        return f"change {attempt.iteration}"

    return project.loop(proposer=proposer, jobs=len(changes), iterations=len(changes), **keys)


def on_branch(project, name):
    return project.git("show", f"{project.git('branch', '--list', 'autoresearch/*')}:{name}")


def test_gains_on_one_parent_are_rebased_and_each_confirmed_alone(project, tmp_path):
    log = tmp_path / "log"
    verify = f'echo "+ $(cat knobs.txt | xargs)" >> {log}; sleep 0.1; echo - >> {log}; paste -sd+ knobs.txt'
    project.write({"knobs.txt": "10\n20\n30\n"})
    changes = [{"knobs.txt": text} for text in ("7\n20\n30\n", "10\n15\n30\n", "10\n20\n31\n")]
    run = together(project, *changes, scope="knobs.txt", verify=f"echo $(( $({verify}) ))")
    table = run.ledgers["results"]
    kept = table[table.status == "keep"]
    assert (list(table.iteration), sorted(table.candidate[1:]), kept.metric.iloc[-1]) == ([0, 1, 2, 3], [1, 2, 3], 52)
    assert on_branch(project, "knobs.txt") == "7\n15\n30"
    assert all((run.path / patch).is_file() for patch in table.patch[1:])
    lines = log.read_text().splitlines()
    busy = itertools.accumulate((1 if line != "-" else -1 for line in lines), initial=0)
    alone = [
        line for line, following, others in zip(lines, lines[1:], busy, strict=False) if following == "-" and not others
    ]
    assert "+ 7 15 30" in alone
    assert {"+ 7 20 30", "+ 10 15 30"} & set(alone)
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert run.reproduce().identical


def test_a_gain_that_vanishes_on_the_newer_code_is_not_kept(project):
    least = "sort -n a.txt b.txt | head -1"
    run = together(project.write(KNOBS), {"a.txt": "5\n"}, {"b.txt": "5\n"}, scope="*.txt", verify=least)
    _, first, second = run.ledgers["results"].itertuples()
    assert (first.status, second.status) == ("keep", "discard")
    assert "on top of attempt 1" in second.reason


def test_the_guard_is_run_again_on_a_rebased_gain(project):
    guard = "[ $(cat a.txt) = 10 ] || [ $(cat b.txt) = 10 ]"
    run = together(project.write(KNOBS), {"a.txt": "5\n"}, {"b.txt": "5\n"}, scope="*.txt", verify=SUM, guard=guard)
    assert list(run.ledgers["results"].guard) == ["pass", "pass", "fail"]
    assert run.figures["best"] == 25


def test_of_changes_that_clash_the_best_ends_on_the_branch(project):
    run = together(project, *({"value.txt": f"{value}\n"} for value in (8, 3, 5, 5)))
    assert (run.figures["best"], on_branch(project, "value.txt")) == (3, "3")
    assert list(run.ledgers["results"].status).count("duplicate") == 1


@pytest.mark.parametrize("late", ["value.txt", "more.txt"])
def test_an_overtaken_gain_stops_the_other_jobs_only_to_be_measured(project, tmp_path, wait_until, late):
    """The second clashes with the first, or can be merged. It ends while the third is being measured."""
    out, busy, changes = tmp_path / "run", tmp_path / "busy", {1: ("value.txt", 3), 2: (late, 8), 3: ("value.txt", 99)}
    until = "rebased--propose" if late == "more.txt" else '"candidate": 2'
    verify = (
        f"if grep -q 99 value.txt; then touch {busy}; until grep -q '{until}' {out}/journal.jsonl; do sleep .05; done; "
        f"sleep .3; rm {busy}; elif [ $(cat value.txt more.txt | tr -d '\\n') = 38 -a -e {busy} ]; then exit 1; fi; "
        "echo $(( $(cat value.txt) + $(cat more.txt) ))"
    )

    def proposer(attempt):
        wait_until(lambda: attempt.iteration == 1 or project.git("branch", "--list", "autoresearch/*"))
        wait_until(lambda: attempt.iteration != 2 or busy.exists())
        name, value = changes[attempt.iteration]
        (attempt / name).write_text(f"{value}\n")

    keys = {"scope": "*.txt", "verify": verify, "jobs": 3, "iterations": 3, "out": out}
    run = project.write({"more.txt": "10\n"}).loop(proposer=proposer, **keys)
    assert list(run.ledgers["results"].status[1:]) == ["keep", "keep" if late == "more.txt" else "discard", "discard"]
    assert run.reproduce().identical


def test_a_gain_that_only_a_job_sees_is_not_kept(project):
    verify = "case $CUDA_VISIBLE_DEVICES$(cat value.txt) in 111) echo 1;; *) cat value.txt;; esac"
    run = together(project, {"value.txt": "12\n"}, {"value.txt": "11\n"}, verify=verify, devices="0,1")
    assert run.figures["kept"] == 0
    assert run.ledgers["results"].reason.str.contains("measured again alone").sum() == 1


def test_under_noise_a_gain_is_kept_and_changes_that_do_nothing_are_not(project):
    verify = (
        "RANDOM=$((AUTORESEARCH_READING * 7919 + $(tail -1 value.txt))); echo $(( $(head -1 value.txt) + RANDOM % 9 ))"
    )
    changes = [{"value.txt": f"{value}\n{salt}\n"} for salt, value in enumerate((100, 60, 100, 100), 1)]
    run = together(project.write({"value.txt": "100\n0\n"}), *changes, verify=verify)
    assert (run.figures["kept"], on_branch(project, "value.txt"), run.reproduce().identical) == (1, "60\n2", True)


def test_a_slower_device_hides_no_gain(project):
    verify = "echo $(( $(cat value.txt) + 50 * CUDA_VISIBLE_DEVICES ))"
    run = together(project, {"value.txt": "12\n"}, {"value.txt": "7\n"}, verify=verify, devices=[0, 1])
    assert (run.figures["kept"], on_branch(project, "value.txt")) == (1, "7")


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux can pin")
def test_a_job_is_kept_to_its_cores(project):
    cores = os.sched_getaffinity(0)
    verify = "echo $(( $(cat value.txt) * $(unset OMP_NUM_THREADS; nproc) ))"
    assert project.loop(9, verify=verify, devices=f"cpu:{max(cores)}").figures["best"] == 9
    assert os.sched_getaffinity(0) == cores


def test_optuna_gives_each_job_other_values(project):
    project.write({"value.txt": "N = 3  # tune: 1..7\n"})
    run = project.loop(proposer="optuna", jobs=4, verify="cut -d' ' -f3 value.txt", iterations=20)
    assert (run.status, sorted(run.ledgers["results"].metric)) == ("COMPLETE", [1, 2, 3, 4, 5, 6, 7])
    assert (run.figures["best"], run.reproduce().identical) == (1, True)


def test_agents_work_at_once_each_on_its_device(project):
    agent = "cat > /dev/null; echo $CUDA_VISIBLE_DEVICES > value.txt; echo took it; echo NOTE: small is good"
    run = ar.loop(**project.config(agent=agent, devices="4,6", iterations=2))
    assert (run.figures["best"], set(run.ledgers["results"].description[1:])) == (4, {"took it"})


def test_the_caller_has_a_request_for_each_job(project):
    def change(name, value):
        return {"edits": [{"path": name, "old": "10", "new": value}], "description": name}

    run = ar.loop(**project.write(KNOBS).config(model="caller", jobs=2, iterations=3, scope="?.txt", verify=SUM))
    first, second = run.requests
    assert first.prompt != second.prompt
    run.reply({second.id: change("b.txt", "6")})
    waiting, third = ar.load(run.path).requests
    assert waiting == first
    run.reply({first.id: change("a.txt", "9"), third.id: change("c.txt", "8")})
    assert (run.status, run.figures["best"], run.reproduce().identical) == ("BOUNDED", 23, True)


def test_stop_ends_every_job_and_resume_takes_them_up(project, tmp_path, wait_until, is_gone):
    wait = f"grep -q 10 value.txt || [ -e {tmp_path}/go ] || {{ sleep 600 & echo $! >> {tmp_path}/pids; wait; }}"
    verify = f"if grep -q '^[12][12]$' value.txt; then {wait}; fi; cat value.txt"
    run = project.loop(11, 12, 21, jobs=3, verify=verify, timeout=600, wait=False)
    wait_until(lambda: (tmp_path / "pids").exists() and len((tmp_path / "pids").read_text().split()) == 3)
    assert run.stop().status == "USER_INTERRUPT"
    wait_until(lambda: all(map(is_gone, (tmp_path / "pids").read_text().split())))
    (tmp_path / "go").touch()
    assert (run.resume().status, sorted(run.ledgers["results"].metric)) == ("COMPLETE", [10, 11, 12, 21])


@pytest.mark.slow
def test_sigkill_with_jobs_in_flight_loses_and_doubles_nothing(project, tmp_path):
    project.write(KNOBS | {"p.py": PROPOSER}, commit=True)
    keys = project.config(proposer="p.py:propose", iterations=6, jobs=3, scope="?.txt", verify=SUM, out=tmp_path / "r")
    flags = [word for name, value in keys.items() for word in (f"--{name}", str(value))]
    subprocess.run([sys.executable, "-c", KILLER, "loop", *flags], check=True)
    run = ar.load(tmp_path / "r")
    table = run.ledgers["results"]
    assert sorted(table.description[1:]) == ["a=30", "a=7", "b=12", "b=5", "c=11", "c=9"]
    assert (run.status, run.figures["best"], run.figures["kept"]) == ("BOUNDED", 21, 3)
    assert project.git("rev-list", "--count", "main.." + project.git("branch", "--list", "autoresearch/*")) == "3"
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert run.reproduce().identical


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"jobs": 0}, "jobs=0 cannot"),
        ({"jobs": 1.5}, "jobs=1.5 cannot"),
        ({"strategy": "genetic"}, "'greedy' or 'population'"),
        ({"devices": "0,1", "jobs": 3}, "3 jobs need 3"),
        ({"devices": "0,cuda:0"}, "twice"),
        ({"devices": "tpu"}, "neither a GPU nor cores"),
        ({"devices": "cpu:9999"}, "devices: (it needs cpu:9999|only Linux)"),
        ({"jobs": 2, "proposer": "manual"}, "by hand"),
        ({"scheduler": "nonsense://"}, "No Dask scheduler answers"),
    ],
)
def test_bad_values_are_refused_before_anything_runs(project, keys, problem):
    with pytest.raises(ar.InputError, match=problem):
        project.loop(9, **keys)
    assert not (project.path / "loop").exists()


def test_a_gpu_that_is_not_there_is_refused_or_doubted(project, tmp_path, monkeypatch):
    tool = tmp_path / "nvidia-smi"
    tool.write_text("#!/bin/sh\necho 'GPU 0: A100 (UUID: GPU-5d5b-77)'; echo 'GPU 1: A100 (UUID: GPU-6e6c-88)'\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(ar.InputError, match=r"no GPU 2 here.*lists 0, 1"):
        project.loop(9, devices="1,2")
    options = LoopOptions.parse(project.config(devices="1,GPU-5d5b"))
    options.check(attended=False)
    assert not options.notices
    tool.write_text("#!/bin/sh\nexit 9\n")
    assert "finds none here" in options.notices[0]
