import json

import ipywidgets as widgets
import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows._shared.code_map import map_code
from autoresearch_nb.workflows.predict.options import PredictOptions

FILES = {
    "app/store.py": "CACHE = {}\n\n\ndef put(key, value):\n    CACHE[key] = value\n",
    "app/api.py": "from app import store\n\n\ndef save(request):\n    store.put(request.id, request)\n",
    "tests/test_api.py": "from app import api\n",
}
STORE = {"path": "app/store.py", "line": 5, "quote": "CACHE[key] = value"}
API = {"path": "app/api.py", "line": 5, "quote": "store.put(request.id, request)"}

pytestmark = pytest.mark.usefixtures("rules_only")


@pytest.fixture
def repo(project):
    return project.write(FILES, commit=True).path


def finding(title, citation=STORE, severity="high"):
    said = {"description": "It grows.", "confidence": "HIGH", "recommendation": "Bound it."}
    return said | {"title": title, "citation": citation, "severity": severity}


def seats(run, reply):
    run.reply({request.id: reply(request.id.rpartition("-")[2]) for request in run.requests})


def vote(name, choice="confirm", **more):
    return {"id": name, "vote": choice, "reason": "I read it.", "objection": "It may be small."} | more


def test_a_panel_works_alone_and_code_counts_its_votes(repo):
    run = ar.predict(repo=repo, model="caller", fail_on="high")
    found = {
        "reliability": [finding("Unbounded cache")],
        "performance": [finding("The cache only grows", severity="critical"), finding("Whole request kept", API)],
    }
    run.reply({run.requests[0].id: {"findings": found["reliability"]}})
    assert len(run.requests) == 4
    assert not any("Unbounded cache" in request.prompt for request in run.requests)
    seats(run, lambda seat: {"findings": found.get(seat, [])})
    run.reply({run.requests[0].id: {"groups": [["F1", "F2"]]}})

    def second(seat):
        return vote("F3") if seat in ("performance", "security") else vote("F3", "dispute", citation=API)

    seats(run, lambda seat: {"votes": [vote("F1", severity="high"), second(seat)]})
    assert not any("Unbounded cache" in request.prompt for request in run.requests)  # it is settled
    seats(run, lambda seat: {"votes": [second(seat)]})

    rows = run.ledgers["findings"][["id", "severity", "status", "votes", "priority", "raised_by"]]
    assert rows.values.tolist() == [
        ["H-01", "HIGH", "confirmed", "5/5", "1.80", "reliability, performance"],
        ["H-02", "HIGH", "probable", "2/5", "1.56", "performance"],
    ]
    assert run.figures["score"] == 15 + 8 + 20 + 10 + 5
    assert "Failed: 2 open findings of high severity or worse." in repr(run)
    assert len(run.ledgers["predict-results"]) == 15
    assert "It may be small." in (run.path / "findings.md").read_text()
    handoff = json.loads((run.path / "handoff.json").read_text())
    assert (handoff["findings"][1]["personas_agreed"], handoff["hypotheses"][0]["location"]) == (2, "app/store.py:5")
    assert run.reproduce().identical


def test_a_false_quote_drops_a_finding_and_turns_a_dispute_into_an_abstention(repo):
    run, false = ar.predict(repo=repo, model="caller", depth="shallow"), STORE | {"quote": "CACHE.clear()"}

    def twice(reply, problem):
        with pytest.raises(ar.InputError, match=problem):
            seats(run, reply)
        seats(run, reply)

    twice(lambda seat: {"findings": [finding("Real"), finding("Made up", false)] * (seat == "sceptic")}, "is not at")
    twice(lambda seat: {"votes": [vote("F1", "dispute", citation=false)]}, "is not at")
    assert list(run.ledgers["findings"]["title"]) == ["Real"]
    assert set(run.ledgers["votes"]["vote"]) == {"abstain"}
    assert "Made up (sceptic): its quote is not there" in (run.path / "overview.md").read_text()


def test_a_panel_that_falls_into_line_is_warned_of(repo):
    run = ar.predict(repo=repo, model="caller", personas=3)
    seats(run, lambda seat: {"findings": [finding("Unbounded")] * (seat == "sceptic")})
    with pytest.raises(ar.InputError, match="at least half"):
        run.reply({run.requests[-1].id: {"votes": [vote("F1", objection="")]}})
    seats(run, lambda seat: {"votes": [vote("F1", "confirm" if seat == "sceptic" else "dispute", citation=STORE)]})
    seats(run, lambda seat: {"votes": [vote("F1")]})
    assert (run.figures["flip_rate"], run.figures["entropy"], run.figures["score"]) == (1, 0, 45)
    assert "followed the herd" in repr(run)


def test_a_person_is_the_panel_and_the_gate_sets_the_exit_code(repo, command, tmp_path, charts):
    run = ar.predict("app", repo=repo, fail_on="high")
    for bad, problem in [("It leaks", "has no place"), ("stor.py:5 x", "not one file"), ("store.py:2 x", "no code")]:
        with pytest.raises(ar.InputError, match=problem):
            run.answer({"security": bad})
    (tmp_path / "seats.yml").write_text("reliability: |\n  - High: `store.py:5` <b>Leak</b>\n  app/api.py:5 Slow\n")
    code, out, _ = command("resume", run.path, "--answers", tmp_path / "seats.yml", "--json")
    assert (code, list(json.loads(out)["failed_gates"])) == (5, ["predict"])
    assert list(run.ledgers["findings"]["quote"]) == [STORE["quote"], API["quote"]]
    assert not [
        path.name for path in run.path.iterdir() if path.suffix in (".md", ".html") and "<b>Leak" in path.read_text()
    ]
    assert len(run.plot().axes) == 2


def test_an_incremental_review_keeps_the_findings_in_unchanged_files(repo, project):
    ar.predict(repo=repo).answer({"security": "store.py:5 Leak\napi.py:5 Slow"})
    project.write({"app/api.py": "def save(request):\n    return None\n"})
    run = ar.predict(repo=repo, incremental=True).answer({"security": "none"})
    assert list(run.ledgers["findings"]["title"]) == ["Leak"]
    assert "1 of 2 files needed a new review" in repr(run)
    assert ar.predict(repo=repo, since=run).status == "COMPLETE"
    with pytest.raises(ar.InputError, match="no finished predict run"):
        ar.predict(repo=repo, since=repo / "app")


def test_the_map_has_churn_size_and_imports(repo, project):
    web = {"web/a.ts": "import {b} from './lib'\n", "web/lib/index.ts": "export const b = 1\n"}
    project.write({"app/store.py": "from . import api\n" + FILES["app/store.py"], **web}, commit=True)
    files = map_code(PredictOptions.parse({"repo": repo}), compare=False).files
    assert [(file.path, file.lines, file.commits, file.imports) for file in files[:3]] == [
        ("app/store.py", 6, 2, ["app/api.py"]),
        ("app/api.py", 5, 1, ["app/store.py"]),
        ("web/a.ts", 1, 1, ["web/lib/index.ts"]),
    ]
    assert "tests/test_api.py" not in [file.path for file in files]
    project.write({"news/views.py": "x = 1\n", "news/notes.md": "Notes\n"})
    named = map_code(PredictOptions.parse({"repo": repo, "scope": "news,tests"}), compare=False).files
    assert {file.path for file in named} == {"news/views.py", "tests/test_api.py"}


def test_the_panel_takes_the_findings_and_then_the_votes(repo, in_a_kernel, panels):
    run = ar.predict(repo=repo, depth="shallow")
    panel = run.panel()
    panels.find(panel, widgets.Textarea)[0].value = "store.py:5 Leak"
    panels.press(panel, "Submit")
    (question,) = run.wait().questions
    run.answer({"votes": [question.rows[0] | {"architecture": "dispute", "sceptic": "abstain"}]})
    assert run.ledgers["findings"][["status", "votes"]].values.tolist() == [["minority", "1/3"]]


def test_a_scope_that_would_cost_too_much_waits_for_a_budget(project):
    project.write({"big.py": "x = 1\n" * 11_000})
    run = ar.predict(repo=project.path, model="false")
    assert (run.status, "resume with a budget" in run.reason) == ("ERROR", True)


def test_copies_are_one_finding_with_no_model_and_none_scores_before_its_vote(repo):
    run = ar.predict("app/**", repo=repo).answer(
        {"reliability": "low store.py:5 _put leaks", "security": "high store.py:5 _PUT  leaks.\napi.py:5 _put leaks"}
    )
    assert run.ledgers["findings"][["severity", "raised_by"]].values.tolist() == [
        ["HIGH", "reliability, security"],
        ["MEDIUM", "security"],
    ]
    overview = (run.path / "overview.md").read_text()
    assert (overview.splitlines()[0], "\\" in overview) == ("# Predict: Review of `app/**`", False)

    run = ar.predict(repo=repo, model="caller", depth="shallow")
    seats(run, lambda seat: {"findings": [finding("Unbounded cache")]})
    assert (run.requests[0].title, run.figures["confirmed"]) == ("Debate, round 1", 0)
    assert "findings" not in run.requests[0].schema["properties"]
    seats(run, lambda seat: {"votes": [vote("F1")]})
    assert run.figures["score"] == 15 + 35


def test_the_room_for_new_findings_is_the_same_for_all_and_those_are_merged_too(repo):
    run = ar.predict(repo=repo, model="caller", personas=3, max_findings=8)
    seats(run, lambda seat: {"findings": [finding("Unbounded")] * (seat == "sceptic")})
    assert all("has room for 2 more" in request.prompt for request in run.requests)
    late = {"reliability": [finding("It only grows"), finding("Unbounded")], "sceptic": [finding("Kept whole", API)]}
    seats(run, lambda seat: {"votes": [vote("F1")], "findings": late.get(seat, [])})
    run.reply({run.requests[0].id: {"groups": [["F2", "F1"]]}})
    seats(run, lambda seat: {"votes": [vote("F3")]})
    assert run.ledgers["findings"][["title", "votes"]].values.tolist() == [["Unbounded", "3/3"], ["Kept whole", "3/3"]]
    assert run.reproduce().identical


def test_a_model_is_not_pointed_at_the_whole_scope(project):
    project.write({f"part{n}.py": "x = 1\n" for n in range(12)})
    prompt = ar.predict(repo=project.path, model="caller").requests[0].prompt
    assert prompt.partition("Likely files")[2].count(".py") == 4


def test_the_panel_opens_at_the_worst_finding_and_a_dollar_opens_no_formula(repo, in_a_kernel, panels):
    run = ar.predict(repo=repo).answer({"security": "low api.py:5 Slow\nhigh store.py:5 Costs $1 or $2"}).wait()
    assert "H-01 Costs $1 or $2" in [menu.label for menu in panels.find(run.panel(), widgets.Dropdown)]
    assert "<summary>H-01 Costs <span>$</span>1" in (run.path / "report.html").read_text()
