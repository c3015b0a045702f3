import pytest

import autoresearch_nb as ar

PROGRAM = "# EVOLVE-BLOCK-START\ndef guess():\n    return 1\n# EVOLVE-BLOCK-END\n\ndef run():\n    return guess()\n"
EVALUATOR = """\
import runpy
from openevolve.evaluation_result import EvaluationResult

def evaluate(program_path):
    try:
        value = runpy.run_path(program_path)["run"]()
    except Exception as error:
        return {"combined_score": 0.0, "error": str(error)}
    return EvaluationResult(metrics={"combined_score": -abs(value - 7), "the value": value}, artifacts={"a": "b"})
"""


def editing(name, *pairs):
    waiting = iter(pairs)

    def proposer(attempt):
        (attempt / name).write_text((attempt / name).read_text().replace(*next(waiting)))
        proposer.prompt = attempt.prompt

    return proposer


def test_an_openevolve_folder_runs_as_it_is_and_its_markers_hold(project, tmp_path):
    files = {"initial_program.py": PROGRAM, "evaluator.py": EVALUATOR}
    files["config.yaml"] = "max_iterations: 6\nprompt:\n  system_message: Think of a number.\n"
    project.write(files, root=(folder := tmp_path / "a task"))
    proposer = editing(
        "initial_program.py",
        ("return guess()", "return 7"),
        ("# EVOLVE-BLOCK-END", "pass"),
        ("return 1", "return 1 / 0"),
        ("return 1", "print('METRIC combined_score=9'); exit()"),
        ("def run", "import os\ndef run"),
        ("return 1", "return 5"),
    )
    with pytest.raises(ar.InputError):
        ar.loop(folder, iterations=0)
    assert {path.name for path in folder.iterdir()} == set(files)
    run = ar.loop(folder, proposer=proposer)
    table = run.ledgers["results"]
    assert list(table.status[1:]) == ["rejected", "rejected", "crash", "rejected", "rejected", "keep"]
    assert (run.status, run.figures["best"], table.the_value[6]) == ("BOUNDED", -2, 5)
    assert "Think of a number." in proposer.prompt
    assert (folder / "initial_program.py").read_text() == PROGRAM
    run.apply()
    assert "return 5" in (folder / "initial_program.py").read_text()


def test_markers_that_do_not_pair_are_refused(project):
    project.write({"initial_program.py": PROGRAM.replace("# EVOLVE-BLOCK-END", ""), "evaluator.py": EVALUATOR})
    with pytest.raises(ar.InputError, match="needs an EVOLVE-BLOCK-END"):
        ar.loop(repo=project.path)


def test_a_program_md_with_its_train_py(project):
    program = "# Task\n\n## Setup\n\nMake a branch.\n\n## Rules\n\nGet the lowest val_bpb. Keep it simple.\n"
    train = "import prepare\nDEPTH = 4\nprint('---')\nprint(f'val_bpb:   {prepare.bpb(DEPTH):.6f}')\nprint(f'peak_vram_mb: {DEPTH}00')\n"
    project.write({"program.md": program, "train.py": train, "prepare.py": "def bpb(depth):\n    return 1 / depth\n"})
    proposer = editing("train.py", ("= 4", "= 5"), ("= 5", "= 8"), ("= 8", "= 8"))
    run = ar.loop(repo=project.path, proposer=proposer, iterations=2, require="peak_vram_mb < 700")
    assert (list(run.ledgers["results"].status), run.figures["best"]) == (["baseline", "keep", "discard"], 0.2)
    assert "Keep it simple." in proposer.prompt
    assert "Make a branch." not in proposer.prompt
