"""Stores interrupted runs as the installed release writes them, for later releases to resume.

Usage, with that release's Python and from the top of its checkout:
    python PATH/interrupt.py SCRATCH_FOLDER OUTPUT_FOLDER

Each archive holds a whole project. `expected.json` holds what the release itself showed, and how it ended each run.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import nbformat

import autoresearch_nb as ar

sys.path.insert(0, ".")
from benchmarks.scenarios import SCENARIOS, journals, run_folder

_converge = SCENARIOS["converge"]
STORED = SCENARIOS | {
    "manual-loop": replace(
        SCENARIOS["loop"], options=SCENARIOS["loop"].options | {"proposer": "manual", "iterations": 2}
    ),
    "checklist": replace(
        _converge,
        files=_converge.files | {"rules.yml": "extends: general\n"},
        options={"paths": "docs", "review": "rules.yml"},
        answers={".*": "Leave it"},
    ),
}
# How many forms are answered before the run is left waiting.
WAITING = {
    "probe": 1,
    "plan": 1,
    "manual-loop": 1,
    "converge": 0,
    "checklist": 0,
    "research": 0,
    "blueprint": 5,
    "chain": 3,
}
# The workflow, and the title of the step in which it is killed.
KILLED = {
    "probe": ("probe", "Checking the answers", 2),
    "plan": ("plan", "Measuring the noise: reading 3", 1),
    "loop": ("loop", "Attempt 3: committing", 1),
    "converge": ("converge", "Reviewing", 2),
    "research": ("research", "Researching", 1),
    "blueprint": ("blueprint", "Writing the tasks", 1),
    "chain": ("loop", "Attempt 2: making a change", 1),
}
NOTEBOOK = """\
import os, signal
if n == 3 and os.environ.get("BATCH_PID"):
    os.kill(int(os.environ["BATCH_PID"]), signal.SIGKILL)
print(f"METRIC square={n * n}")"""


def leave_waiting(name, project):
    scenario = STORED[name]
    run = scenario.start(project, run_folder(project))
    for _ in range(WAITING[name]):
        if name == "manual-loop":
            (project / "wert ü.txt").write_text("7\n")
        run.answer({asked.id: scenario.answer(asked) for asked in run.questions})
        run = run.next or run
    assert run.status == "NEEDS_ANSWERS", run


def kill_in_a_step(name, project):
    """Dies as soon as the step's intent is on disk."""
    workflow, title, times = KILLED[name]

    def hear(event, arguments):
        if event == "open" and str(arguments[0]).endswith("journal.jsonl") and "+" in str(arguments[1]):
            text = Path(arguments[0]).read_text()
            if f'"workflow": "{workflow}"' in text[:50] and text.count(f'"title": "{title}"') == times:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hear)
    STORED[name].play(project)


def kill_a_batch(name, project):
    cells = [nbformat.v4.new_code_cell("n = 0", metadata={"tags": ["parameters"]}), nbformat.v4.new_code_cell(NOTEBOOK)]
    project.mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), project / "squares.ipynb")
    os.environ["BATCH_PID"] = str(os.getpid())
    ar.batch(project / "squares.ipynb", {"n": [1, 2, 3, 4]}, jobs=1, out=project / "out", progress=False)


def shown(project):
    return {
        run.workflow: {
            "status": run.status,
            "figures": {name: value for name, value in run.figures.items() if name != "seconds"},
            "questions": [asked.id for asked in run.questions],
            "rows": {name: len(ledger) for name, ledger in run.ledgers.items()},
        }
        for run in map(ar.load, journals(project))
    }


def anonymous(member):
    member.uname, member.gname, member.uid, member.gid = "", "", 0, 0
    return member


def main(scratch, output):
    project, expected = scratch / "shop", {}
    cases = [(leave_waiting, name, "waiting") for name in WAITING]
    cases += [(kill_in_a_step, name, "killed") for name in KILLED] + [(kill_a_batch, "batch", "killed")]
    for make, name, how in cases:
        shutil.rmtree(project, ignore_errors=True)
        if name != "batch":
            STORED[name].set_up(project)
        done = subprocess.run([sys.executable, __file__, make.__name__, name, project])
        assert done.returncode == (0 if how == "waiting" else -signal.SIGKILL), (name, how)
        with tarfile.open(output / f"{name}-{how}.tar.xz", "w:xz") as archive:
            archive.add(project, ".", filter=anonymous)
        if name != "batch":
            opened = shown(project)
            STORED[name].play(project)
            expected[f"{name}-{how}"] = {"opened": opened, "ended": shown(project)}
    lines = (f"{json.dumps(name)}: {json.dumps(values)}" for name, values in expected.items())
    (output / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    os.environ |= {"AUTORESEARCH_RULES_ONLY": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    os.environ |= {f"GIT_{who}_{key}": "test" for who in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    if len(sys.argv) == 4:
        globals()[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
    else:
        main(*map(Path, sys.argv[1:]))
