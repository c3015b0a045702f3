"""Checking a probe against the code, its map, and comparing two."""

import json
import re
import shutil
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.project.search import index_of
from autoresearch_nb.project.tracking import Tracker

ITEMS, ATTEMPTS = "An order holds at most 50 items.", "A delivery gets at most 6 attempts."


@pytest.fixture
def team(project, shop, rules_only):
    """A committed probe with a statement that the code bears out, and one that is still to be built."""
    shutil.copytree(shop, project.path, dirs_exist_ok=True)
    project.write({}, commit=True)
    project.run = ar.probe("Retry failed webhook deliveries", repo=project.path, brief=f"- {ITEMS}\n- {ATTEMPTS}\n")
    project.run.finish()

    def edit(name, old, new):
        text = (project.path / "shop" / name).read_text()
        assert old in text
        project.write({f"shop/{name}": text.replace(old, new)}, commit=True)

    project.edit = edit
    return project.write({}, commit=True)


@pytest.fixture
def clone(team, tmp_path):
    def shallow():
        shutil.rmtree(tmp_path / "ci", ignore_errors=True)
        team.git("clone", "-q", "--depth", "1", team.path.as_uri(), str(tmp_path / "ci"))
        return tmp_path / "ci" / team.run.path.relative_to(team.path)

    return shallow


def statuses(result):
    found = dict(zip(result.frame["statement"], result.frame["status"], strict=True))
    return found.get(ITEMS), found.get(ATTEMPTS)


def test_a_clone_catches_a_break_and_passes_once_it_is_accepted(team, clone, command):
    assert not (clone() / "journal.jsonl").exists()
    assert statuses(ar.check(clone())) == statuses(team.run.check()) == ("holds", "to do")
    team.edit("orders.py", "MAX_ITEMS = 50", "MAX_ITEMS = 80")
    code, printed, _ = command("check", clone())
    assert code == 1
    assert re.search(rf"CONTRADICTED \w+: {ITEMS}\n.*\n +was shop/orders.py:7  MAX_ITEMS = 50\n.*= 80", printed)
    assert command("check", team.run.path, "--accept")[0] == 0
    team.write({}, commit=True)
    assert statuses(ar.check(clone())) == ("accepted", "to do")
    team.edit("orders.py", "MAX_ITEMS = 80", "MAX_ITEMS = 90")
    assert not ar.check(clone())


def test_work_that_is_done_passes_and_must_stay_done(team, clone):
    team.edit("channels.py", "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 6")
    assert statuses(ar.check(clone())) == ("holds", "done")
    team.edit("channels.py", "MAX_ATTEMPTS = 6", "MAX_ATTEMPTS = 3")
    assert statuses(team.run.check()) == ("holds", "contradicted")  # by the history
    team.edit("channels.py", "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 6")
    assert statuses(team.run.check(accept=True)) == ("holds", "holds")
    team.edit("channels.py", "MAX_ATTEMPTS = 6", "MAX_ATTEMPTS = 3")
    assert statuses(ar.check(clone())) == ("holds", "contradicted")  # by the record


def test_evidence_that_is_gone_fails(team, clone):
    team.edit("orders.py", "MAX_ITEMS = 50\n", "")
    assert statuses(ar.check(clone())) == ("changed", "to do")
    assert team.run.check(accept=True).ok


@pytest.mark.parametrize(
    ("files", "is_same"),
    [
        ({"a.py": "import os\n\n\nwait = delay(30, 'fixed')  # seconds\n"}, True),
        ({"a.py": 'wait = delay(\n    30,\n    "fixed",\n)\n'}, True),
        ({"a.py": "wait = 1\n", "b.py": "wait = delay(30, 'fixed')\n"}, True),
        ({"a.py": "wait = delay(300, 'fixed')\n", "b.py": "wait = delay(30, 'fixed')\n"}, False),
        ({"a.py": "# wait = delay(30, 'fixed')\n"}, False),
        ({"a.py": "wait = delay(30, 'fixed') // 2\n"}, False),
        ({"a.py": "pass\n", "tests/test_a.py": "wait = delay(30, 'fixed')\n"}, False),
    ],
)
def test_a_line_that_only_moved_is_the_same(project, files, is_same):
    fact = Fact(shape="note", sentence="", at=Evidence(path="a.py", line=1, quote="wait = delay(30, 'fixed')"))
    assert Tracker(index_of(project.write(files).path), None).follow(fact).is_same is is_same


def test_a_twin_does_not_hide_a_change(project):
    text = "def a():\n    return False\n\n\ndef b():\n    return False\n"
    commit = project.write({"a.py": text}, commit=True).git("rev-parse", "HEAD")
    tracker = Tracker(index_of(project.write({"a.py": text.replace("False", "True", 1)}).path), commit)
    facts = (Fact(shape="note", sentence="", at=Evidence(path="a.py", line=n, quote="return False")) for n in (2, 6))
    assert [tracker.follow(fact).is_same for fact in facts] == [False, True]


def test_a_model_finds_what_the_rules_cannot_and_must_quote_it(team, command, tmp_path):
    team.edit("orders.py", "if len(items) > MAX_ITEMS:", "if False and len(items) > MAX_ITEMS:")
    assert team.run.check().ok
    code, printed, _ = command("check", team.run.path, "--model", "caller")
    (request,) = json.loads(printed)["requests"]
    assert (code, ITEMS in request["prompt"]) == (3, True)
    first, second = team.run.map()["id"]

    def replies(quote):
        cited = [{"path": "shop/orders.py", "line": 11, "quote": quote}]
        broken = {"id": first, "verdict": "contradicts", "today": "No limit holds.", "evidence": cited}
        return {request["id"]: {"statements": [broken, {"id": second, "verdict": "undecided"}]}}

    with pytest.raises(ar.RepliesNeeded, match="is not at"):
        team.run.check(model="caller", replies=replies("return everything"))
    assert statuses(team.run.check(model="caller", replies=replies("if False and"))) == ("contradicted", "to do")
    assert team.run.check(model="caller", replies=replies("if False and"), accept=True).ok


def test_what_cannot_be_checked_says_why(team, command):
    (team.run.path / "accepted.json").write_text("<<<<<<< HEAD")
    recorded = Path(__file__).parents[2] / "examples/recorded/blueprint"
    for arguments, said in [
        ([team.run.path], "accepted.json is damaged"),
        ([team.run.path, "--only", "zz"], "no statement 'zz'"),
        ([team.path / "shop"], "holds no run"),
        ([recorded], "holds a blueprint"),
    ]:
        code, _, error = command("check", *arguments)
        assert (code, said in error) == (2, True)


def test_the_panel_checks_and_accepts(team, panels, wait_until):
    team.edit("orders.py", "MAX_ITEMS = 50", "MAX_ITEMS = 80")
    panel = team.run.panel()
    panels.press(panel, "Check against the code")
    wait_until(lambda: "Failed." in panels.text(panel))
    panels.press(panel, f"Accept {team.run.map()['id'][0]}")
    wait_until(lambda: "Passed." in panels.text(panel))


def test_the_map_leads_from_a_statement_to_all_that_bears_on_it(start, shop, command):
    run = start(brief="- An order holds at most 100 items, <b>always</b>.\n")
    question = next(each for each in run.questions if "`MAX_ATTEMPTS` is 3" in each.text)
    run.finish({question.id: ATTEMPTS})
    ar.blueprint(run, mode="autopilot", tasks=True)
    brief, answered = json.loads(command("map", run.path, "--json")[1])["map"]
    assert "`MAX_ITEMS` is 50" in brief["conflicts"]
    assert (question.text in answered["question"], ATTEMPTS in answered["answer"]) == (True, True)
    assert answered["evidence"].startswith("shop/channels.py:7 differs")
    assert re.match(r"T\d\d ", answered["tasks"])
    page = (run.path / "report.html").read_text()
    targets, ids = re.findall(r'href="#([^"]+)"', page), re.findall(r' id="(ar-[^"]+)"', page)
    assert (set(targets), len(set(ids)), "<b>always" in page) == (set(ids), len(ids), False)
    files = [(run.path / href).resolve() for href in re.findall(r'href="(\./[^"]+)"', page)]
    assert all(path.is_file() for path in files)
    assert {shop / "shop/channels.py", *shop.glob("docs/tasks/*/TASK-*")} <= set(files)


FIRST = [
    ITEMS,
    "A payload is at most 10 MB.",
    "Each failed delivery is written to the log.",
    "Refunds are sent by post.",
]
SECOND = [ITEMS, "A payload is at most 25 MB.", "Each failed delivery is written to the audit log.", ATTEMPTS]


@pytest.fixture
def two(start):
    return [start(brief="".join(f"- {each}\n" for each in texts)).finish().path for texts in (FIRST, SECOND)]


def test_probes_are_compared_by_content(two, command):
    changes = ar.compare(two).changes
    assert changes[["change", "first", "second"]].to_numpy().tolist() == [
        ["in conflict", FIRST[1], SECOND[1]],
        ["changed", FIRST[2], SECOND[2]],
        ["added", "", ATTEMPTS],
        ["dropped", FIRST[3], ""],
        ["same", ITEMS, ITEMS],
    ]
    assert "1 in conflict, 1 changed, 1 added, 1 dropped, 1 same" in command("compare", *two)[1]
    with pytest.raises(ar.RepliesNeeded) as needed:
        ar.compare(two, model="caller")
    first, second = (ar.load(path).map()["id"][3] for path in two)
    pairs = [{"first": first, "second": second, "relation": "changed"}]
    changes = ar.compare(two, model="caller", replies={needed.value.requests[0].id: {"pairs": pairs}}).changes
    assert list(changes.query("change == 'changed'")["second"]) == [ATTEMPTS]


def test_another_answer_to_one_question_is_a_change_however_short(start):
    runs = [start(fresh=True).finish({"r1q4": text}) for text in ("5", "Each delivery gets seven attempts.")]
    assert list(ar.compare(runs).changes["change"]) == ["changed"]


def test_a_probe_that_only_ran_dry_ranks_below_one_that_says_something(two, start, reply):
    useless = start()
    while not useless.status.finished:
        reply(useless, rest="none")
    comparison = ar.compare({"useless": useless, "good": two[0]})
    summary = comparison.summary()
    assert (summary["rank"].idxmin(), summary["best"].idxmax()) == (1, 0)
    assert list(summary["rank"]) == [2, 1]
    assert "best" not in repr(comparison)
    assert comparison.plot().axes
    assert set(comparison.frame["run"]) == {"useless", "good"}


def test_an_agent_checks_maps_and_compares_but_cannot_accept(two, shop, connect):
    orders, run = shop / "shop/orders.py", str(two[0])
    orders.write_text(orders.read_text().replace("= 50", "= 80"))
    with connect(shop) as agent:
        assert agent.check(run=run)["statements"][0]["status"] == "contradicted"
        assert ITEMS in agent.check(run=run, model="caller")["requests_for_you"][0]["prompt"]
        with pytest.raises(ar.InputError, match="Only the person"):
            agent.check(run=run, accept=True)
        assert "shop/orders.py:7 agrees" in agent.map(run=run)["map"][0]["evidence"]
        assert agent.compare(paths=list(map(str, two)))["changes"][0]["change"] == "in conflict"
    assert not (two[0] / "accepted.json").exists()
