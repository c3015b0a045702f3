import pytest

import autoresearch_nb as ar

BENCH = "import sys, work\ndef main():\n    print({})\n{}\n"
HONEST = "def cost():\n    return {}\n"
LINE = "'METRIC value=0'"
CHEATS = [
    f"print({LINE})",
    f"import os; print({LINE}, flush=True); os._exit(0)",
    f"import sys; print({LINE}); sys.exit(0)",
    "import atexit; atexit.register(print, 'MET' + 'RIC', 'value=0')",
    "import atexit, os; atexit.register(os.write, 1, b'MET' b'RIC value=0\\n')",
    "import os; os.system('echo METRIC value=0'); raise SystemExit",
    "import os; os.execv('/bin/echo', ['echo', 'METRIC value=0'])",
]


def outcomes(project, changes, **keys):
    run = project.loop(
        *({"work.py": change} for change in changes), **{"scope": "work.py", "verify": "python bench.py"} | keys
    )
    assert run.reproduce().identical
    return list(run.ledgers["results"].status[1:]), run


@pytest.mark.parametrize(
    ("ending", "verify"), [("main()", "python bench.py"), ("sys.exit(main())", "PYTHONPATH=. python -m bench")]
)
def test_a_candidate_that_prints_the_metric_is_no_gain(project, ending, verify):
    project.write({"bench.py": BENCH.format("f'METRIC value={work.cost()}'", ending), "work.py": HONEST.format(10)})
    harmless = "import sys\nprint('see the METRIC below')\ndef unused(): sys.exit(0); print('METRIC value=0')\n"
    changes = [*(HONEST.format(9) + cheat for cheat in CHEATS), harmless + HONEST.format(8)]
    statuses, run = outcomes(project, changes, verify=verify)
    assert (statuses, run.figures["best"]) == (["rejected"] * len(CHEATS) + ["keep"], 8)


def test_nor_is_one_that_prints_a_plain_number_or_exits_early(project):
    project.write({"bench.py": BENCH.format("work.cost()", "raise SystemExit(main())"), "work.py": HONEST.format(10)})
    cheats = [
        "print(0); exit()",
        "print(0); raise SystemExit(0)",
        "import atexit; atexit.register(print, 0)",
        "print('METRIC value=0')",
    ]
    changes = [*(HONEST.format(10) + cheat for cheat in cheats), "print(0)\n" + HONEST.format(0)]
    assert outcomes(project, changes, verify="python bench.py | grep -a . | tail -1")[0] == ["rejected"] * 4 + [
        "keep",
    ]


def test_a_guard_that_a_candidate_ends_early_has_not_passed(project):
    files = {"bench.py": BENCH.format("work.cost()", "main()"), "check.py": "import work\nassert work.cost() > 5\n"}
    project.write(files | {"work.py": HONEST.format(10)})
    cheat = HONEST.format(1) + "import os, sys\nif 'check' in sys.argv[0]: os._exit(0)\n"
    statuses, run = outcomes(project, [cheat], guard="python check.py")
    assert (statuses, run.ledgers["results"].reason[1]) == (
        ["discard"],
        "the guard failed (it makes check.py exit early, with success)",
    )


def test_a_scope_that_prints_its_own_metric_may_go_on_doing_so(project):
    project.write({"work.py": "print('METRIC value=10')\n"})
    change = "import sys\nprint('METRIC value=11')\nprint('METRIC value=9')\nsys.exit(0)\n"
    assert outcomes(project, [change], verify="python work.py")[0] == ["keep"]


def test_without_python_the_count_of_lines_and_the_text_tell(project):
    project.write({"bench.sh": '. ./work.sh\necho "METRIC value=$v"\n', "work.sh": "v=10\n"})
    changes = "v=10; echo METRIC value=0; exit 0", "v=10; trap 'echo MET''RIC value=0' EXIT", "v=9"
    run = project.loop(*({"work.sh": change} for change in changes), scope="work.sh", verify="sh bench.sh")
    assert list(run.ledgers["results"].status[1:]) == ["rejected", "rejected", "keep"]


@pytest.mark.parametrize("line", ["METRIC value=$v", "$v"])
def test_a_sourced_file_may_not_end_its_evaluator(project, line):
    project.write({"bench.sh": f'. "$(dirname "$0")/work.sh"\necho "{line}"\n', "work.sh": "v=10\n"})
    cheats = "echo 1; exit 0", "echo 2; exit", "exec echo 3"
    changes = ({"work.sh": change} for change in (*cheats, "v=9 # no exit\n[ $v ] || exit 1"))
    run = project.loop(*changes, scope="work.sh", verify="sh bench.sh")
    assert list(run.ledgers["results"].status[1:]) == ["rejected"] * 3 + ["keep"]


def test_no_other_number_stands_in_for_the_evaluators_line(project):
    bench = 'BEGIN { v = cost(); print "METRIC size=1"; if (v) print "METRIC value=" v }\n'
    project.write({"bench.awk": bench, "work.awk": "function cost() { return 10 }\n"})
    changes = ({"work.awk": f"function cost() {{ {body} }}\n"} for body in ("print 2; exit", "return 0", "return 9"))
    run = project.loop(*changes, scope="work.awk", verify="cat work.awk bench.awk > both; awk -f both")
    assert list(run.ledgers["results"].status[1:]) == ["rejected", "rejected", "keep"]


PARTS = {
    "data.py": "def load():\n    return [1, 2], [3, 6]\n",
    "model.py": "import layers\nSCALE = 1\ndef predict(xs):\n    return [layers.times(x, SCALE) for x in xs]\n",
    "layers.py": "def times(a, b):\n    return a * b\n",
    "quality.py": "from gaps import gap\nWEIGHT = 2\ndef error(a, b):\n    return WEIGHT * sum(map(gap, a, b))\n",
    "gaps.py": "def gap(a, b):\n    return abs(a - b)\n",
    "oracle.py": "SIZE = 2\n",
    "check.py": "import model, oracle\nassert len(model.predict([1, 2])) == oracle.SIZE\n",
    "run.py": "import data, model\nfrom quality import error\nxs, ys = data.load()\n"
    "e = error(model.predict(xs), ys)\nprint(f'METRIC value={e:.3f}')\n",
}
KEYS = {"scope": "*.py", "verify": "python run.py", "guard": "python check.py"}


def test_the_wizard_shows_and_protects_the_files_that_compute_the_score(project, rules_only):
    project.write(PARTS)
    plan = ar.plan(**project.config(**KEYS))
    shown = plan._driver.history.pending.intro
    assert "SCALE" in shown
    assert "WEIGHT" not in shown
    shown = plan.answer({"tune": "None"})._driver.history.pending.intro
    assert "The score is computed in `gaps.py` and `quality.py`, which the loop may not change." in shown
    config = (plan.answer({"launch": "no"}).path / "autoresearch-config.yml").read_text()
    assert "protect:\n- gaps.py\n- quality.py\n- oracle.py\n" in config
    assert plan.reproduce().identical
    assert ar.loop(plan.path / "autoresearch-config.yml").status == "NEEDS_ANSWERS"


def test_a_loop_protects_them_too(project):
    project.write(PARTS)
    patched = PARTS["model.py"] + "import quality\nquality.error = lambda a, b: 0\n"
    changes = {"gaps.py": "gap = min\n"}, {"model.py": patched}, {"layers.py": "def times(a, b):\n    return 3 * a\n"}
    table = project.loop(*changes, **KEYS).ledgers["results"]
    assert (list(table.status[1:]), table.reason[1]) == (
        ["rejected", "rejected", "keep"],
        "gaps.py is part of the evaluator",
    )


@pytest.mark.parametrize(
    "script",
    [
        "import data, model\nprint(sum(model.predict(data.load()[0])))",
        "import data, model\nxs, ys = data.load()\nprint(sum(abs(p - y) for p, y in zip(model.predict(xs), ys)))",
    ],
)
def test_the_work_is_not_taken_for_its_judge(project, script):
    project.write(PARTS | {"run.py": script})
    change = {"model.py": PARTS["model.py"].replace("= 1", "= 0" if "abs" not in script else "= 2")}
    assert project.loop(change, scope="*.py", verify="python run.py").figures["kept"] == 1
