"""The researcher's isolation, its time limit and retry, and the checks on what a model says."""

import json
import shlex
import sys
import threading
from types import SimpleNamespace

import pytest

from autoresearch_nb._util.errors import Cancelled
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.models import exchange
from autoresearch_nb.workflows.research import isolation, steps

QUESTION = "Where are webhook deliveries handled?"
REAL = "shop/webhooks.py:10"


def reply(evidence=(REAL,), confidence="HIGH", ambiguities=(), question="Q1", **rest):
    finding = {"question": question, "answer": "In `deliver`.", "confidence": confidence}
    finding |= {"evidence": evidence, "ambiguities": ambiguities}
    return {"findings": [finding], "patterns_discovered": [], "unknowns": []} | rest


def only(run):
    (finding,) = run.ledgers["findings"].itertuples()
    return finding


@pytest.fixture
def clock(monkeypatch):
    """Stands still for the researcher and the model until a test moves it."""
    now = SimpleNamespace(seconds=0.0)
    for module in (isolation, exchange):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


@pytest.mark.parametrize(("seconds", "confidence", "attempts"), [(119, "HIGH", 1), (121, "UNKNOWN", 2)])
def test_a_search_has_120_seconds_and_one_retry(research, monkeypatch, clock, seconds, confidence, attempts):
    real, released = steps.search, threading.Event()

    def slow(*arguments):
        clock.seconds += seconds
        if seconds > 120:
            released.wait(60)
        return real(*arguments)

    monkeypatch.setattr(steps, "search", slow)
    run = research(QUESTION)
    released.set()
    assert (only(run).confidence, list(run.ledgers["rounds"]["attempts"])) == (confidence, [attempts])
    assert ("not done within 120 seconds" in only(run).answer) == (seconds > 120)


def test_a_search_that_crashes_is_retried_with_the_same_instructions(research, monkeypatch):
    real, calls = steps.search, []

    def flaky(*arguments):
        calls.append(arguments[:-1])
        if len(calls) == 1:
            raise OSError("gone")
        return real(*arguments)

    monkeypatch.setattr(steps, "search", flaky)
    assert only(research(QUESTION)).confidence == "HIGH"
    assert calls == [calls[0]] * 2


def test_a_stop_reaches_the_researcher():
    ended = threading.Event()

    def endless(tick):
        try:
            while not ended.wait(0.01):
                tick(Progress(""))
        finally:
            ended.set()

    def stop(progress):
        raise Cancelled

    with pytest.raises(Cancelled):
        isolation.isolated(endless, 120, stop)
    assert ended.wait(30)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (400, "HTTP 400"),
        ("It is in deliver.", "no JSON object"),
        (reply(confidence="SURE"), "findings.0.confidence"),
        ({"findings": []}, "patterns_discovered"),
    ],
)
def test_two_failures_give_unknown_findings_and_the_user_may_retry(research, server, bad, cause):
    server.scripts["findings"] = lambda prompt: bad
    run = research(QUESTION, model=server.url)
    first, second = server.prompts("findings")
    assert first == second
    assert (run.status, only(run).confidence, run.figures["score"]) == ("NEEDS_ANSWERS", "UNKNOWN", 0)
    assert only(run).answer.startswith("Research failed after 2 attempts: ")
    assert cause in only(run).answer
    server.scripts["findings"] = lambda prompt: reply()
    run.answer({"gate": "iterate"})
    assert (run.status, only(run).confidence, only(run).evidence) == ("COMPLETE", "HIGH", REAL)
    calls = len(server.requests)
    assert (run.reproduce().identical, len(server.requests)) == (True, calls)


def test_a_model_that_hangs_is_cut_off_and_does_not_block(research, server, clock):
    def hang(prompt):
        clock.seconds += 121
        server.hang(prompt)

    server.scripts["findings"] = hang
    run = research(QUESTION, model=server.url, gate="continue")
    assert (run.status, only(run).confidence, len(server.prompts("findings"))) == ("COMPLETE", "UNKNOWN", 2)
    assert "did not answer in time" in only(run).answer


def test_a_failed_round_keeps_what_was_found(research, server):
    server.scripts["findings"] = lambda prompt: reply(confidence="MEDIUM")
    run = research(QUESTION, model=server.url)
    server.scripts["findings"] = lambda prompt: 400
    run.answer({"gate": "iterate", "questions": "Who calls `announce`?"})
    assert list(run.ledgers["findings"]["confidence"]) == ["MEDIUM", "UNKNOWN"]
    assert json.loads((run.path / "findings.json").read_text())["unknowns"] == ["Who calls `announce`?"]


@pytest.mark.parametrize(
    ("question", "evidence", "confidence", "kept"),
    [
        (QUESTION, [REAL], "HIGH", REAL),
        (QUESTION, [], "LOW", ""),
        (QUESTION, ["shop/retry.py:3", "shop/webhooks.py:999", "shop/webhooks.py", "../outside.py:1"], "LOW", ""),
        (QUESTION, [REAL, "shop/retry.py:3"], "MEDIUM", REAL),
        (QUESTION, ["docs/adr/0001-no-broker.md:9"], "MEDIUM", "docs/adr/0001-no-broker.md:9"),
        ("Where is backoff implemented?", ["shop/webhooks.py:13"], "MEDIUM", "shop/webhooks.py:13"),
        ("Where is rate limiting implemented?", [REAL], "MEDIUM", REAL),
        ("Are webhooks delivered asynchronously?", [REAL], "MEDIUM", REAL),
        ("Is it there?", [REAL], "MEDIUM", REAL),
    ],
)
def test_a_models_certainty_needs_real_lines_that_bear_on_the_question(
    research, server, shop, question, evidence, confidence, kept
):
    (shop.parent / "outside.py").write_text("def deliver_webhook(): return 1\n")
    server.scripts["findings"] = lambda prompt: reply(evidence)
    finding = only(research(question, model=server.url))
    assert (finding.confidence, finding.evidence) == (confidence, kept)
    assert ("Lowered from HIGH" in finding.answer) == (confidence != "HIGH")


def test_a_model_adds_questions_and_patterns_and_what_it_omits_costs_points(research, server):
    patterns = [{"name": name, "files": [path], "description": "x"} for name, path in (("a", REAL), ("b", "no.py"))]
    server.scripts["search"] = lambda prompt: {"search": [], "read": [], "questions": ["Who calls `announce`?"]}
    server.scripts["findings"] = lambda prompt: reply(ambiguities=["Hmm."], patterns_discovered=patterns)
    run = research(QUESTION, model=server.url)
    assert list(run.ledgers["findings"]["confidence"]) == ["HIGH", "UNKNOWN"]
    assert {"a", "b"} & set(run.ledgers["patterns"]["name"]) == {"a"}
    (scores,) = run.ledgers["rounds"].itertuples()
    assert (scores.coverage, scores.ambiguity_resolution, scores.unknown_detection) == (50, 50, 0)
    run.answer({"gate": "continue"})
    assert (run.status, "" in set(run.ledgers["ambiguities"]["category"])) == ("COMPLETE", False)


def test_the_user_categorises_what_words_cannot(research, server, tmp_path):
    (tmp_path / "a.yml").write_text('categories:\n  - {n: "1", category: Scope, impact: LOW}\n')
    server.scripts["findings"] = lambda prompt: reply(ambiguities=["Hmm."])
    run = research(QUESTION, model=server.url, answers=tmp_path / "a.yml")
    (ambiguity,) = run.ledgers["ambiguities"].itertuples()
    assert (run.figures["score"], ambiguity.category, ambiguity.impact) == (100, "Scope", "LOW")


@pytest.mark.parametrize(("failures", "confidence"), [(1, "HIGH"), (2, "UNKNOWN")])
def test_an_agent_command_is_a_researcher_too(research, tmp_path, failures, confidence):
    script, calls = tmp_path / "agent.py", tmp_path / "calls"
    script.write_text(
        f"import sys\nsys.stdin.read()\nnotes = open({str(calls)!r}, 'a')\n"
        f"if notes.write('.') and notes.tell() <= {failures}: sys.exit('not logged in')\n"
        f"print('Here it is:', {json.dumps(reply(search=[], read=[]))!r})\n"
    )
    run = research(QUESTION, model=shlex.join([sys.executable, str(script)]), gate="continue")
    assert (run.status, only(run).confidence) == ("COMPLETE", confidence)
    assert ("not logged in" in only(run).answer) == (failures == 2)
