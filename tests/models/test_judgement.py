import threading

import pytest

import autoresearch_nb as ar


def draft(question, evidence=(), importance=4):
    fields = {"question": question, "why": "", "suggested_answers": [], "evidence": evidence, "importance": importance}
    return {"questions": [fields]}


def found(quote, statement, kind="Constraint", vague=""):
    return {"statements": [{"quote": quote, "statement": statement, "type": kind, "vague_phrase": vague}]}


def atoms(run):
    return list(run.ledgers["constraints"].atom)


def summary(run):
    return (run.path / "summary.md").read_text()


def test_personas_draft_at_the_same_time_and_unseen_by_each_other(start, server):
    together = threading.Barrier(6)
    server.scripts["questions"] = lambda prompt: None if together.wait(60) >= 0 else 500
    run = start(model=server.url)
    assert [question.asked_by for question in run.questions] == ["Skeptic", "Edge-Case Hunter", "Scope Sentinel"]
    assert run.questions[0].evidence[0].quote == "MAX_ATTEMPTS = 3"
    prompts = server.prompts("questions")
    assert len(prompts) == 6
    assert all("22: " in prompt and "Which outage" not in prompt for prompt in prompts)
    assert run.figures["tokens"] == 7000
    assert "7,000 tokens in 7 calls, price unknown" in run._repr_html_()


def test_a_whole_run_is_reproduced_without_the_model(start, server):
    run = start(model=server.url).answer(
        {"r1q1": "Payloads are signed", "r1q2": "No empty payload is sent", "r1q3": "none"}
    )
    run.answer({"metric": "There is no single number"})
    assert run.status == "SATURATED"  # the personas only repeat themselves
    assert "Also, Payloads are signed. No empty payload is sent." in (run.path / "probe-spec.md").read_text()
    calls = len(server.requests)
    assert ar.load(run.path).reproduce().identical
    assert len(server.requests) == calls


@pytest.mark.parametrize(
    "place", ["shop/channels.py:999", "shop/gone.py:1", "../outside.py:1", ".env:1", "shop/channels.py"]
)
def test_a_false_citation_is_dropped(start, server, shop, place):
    (shop / ".env").write_text("A=1")
    (shop.parent / "outside.py").write_text("A = 1")
    server.scripts["questions"] = lambda prompt: draft("How long may it wait?", [place, "shop/channels.py:7"])
    run = start(model=server.url)
    assert [[str(at) for at in question.evidence] for question in run.questions] == [["shop/channels.py:7"]]


def test_closed_questions_get_one_more_chance_and_then_the_bank_stands_in(start, server):
    server.scripts["questions"] = lambda prompt: draft("Is this complete?")
    run = start(model=server.url, personas=3)
    assert len(server.prompts("questions")) == 6
    assert len(run.questions) == 5
    assert "Is this complete?" not in [question.text for question in run.questions]
    assert "so the bank's were used" in summary(run)


@pytest.mark.parametrize(
    ("reading", "note"),
    [
        (found("two hours", "The outage lasted 2 hours."), ""),
        (found("two hours", "The outage lasted 20 hours."), "the number 20"),
        (found("three days", "The outage lasted 2 hours."), "is not in the answer"),
        (found("two hours", "Kafka brokers replicate partitions for 2 hours."), "strays"),
        ({"statements": []}, "is in no statement"),
    ],
)
def test_a_statement_must_rest_on_the_answer(start, server, reading, note):
    server.scripts["statements"] = lambda prompt: reading
    run = start(model=server.url).finish({"r1q1": "it lasted two hours"})
    assert (atoms(run) == ["The outage lasted 2 hours."]) is not bool(note)
    assert len(atoms(run)) == 1
    assert note in summary(run)


def test_a_hedge_is_no_constraint_whatever_the_model_says(start, server):
    run = start(model=server.url).answer({"r1q1": "TBD", "r1q2": "it is probably dropped"})
    assert atoms(run) == []
    assert len(server.prompts("statements")) == 1


@pytest.mark.parametrize(("verdict", "count"), [("conflict", 1), ("compatible", 0)])
@pytest.mark.parametrize("second", ["Payloads hold at least 5 MB", "Payloads hold whole videos"])
def test_the_model_judges_the_shortlist(start, server, second, verdict, count):
    def judge(prompt):
        pairs = prompt.split("Pair ")[1:]
        return {
            "verdicts": [
                {"pair": number, "reason": "too big", "verdict": verdict if "A: Payloads" in pair else "compatible"}
                for number, pair in enumerate(pairs, 1)
            ]
        }

    server.scripts["verdicts"] = judge
    run = start(model=server.url).answer({"r1q1": "Payloads hold at most 1 MB", "r1q2": second})
    assert list(run.ledgers["contradictions"].reason) == ["too big"] * count


@pytest.mark.parametrize(
    ("evidence", "claimed", "shown"),
    [
        (["shop/channels.py:7"], "high", "| high | shop/channels.py:7 |"),
        (["shop/channels.py:7", "shop/none.py:3"], "high", "| med | shop/channels.py:7 (1 false citation dropped) |"),
        ([], "high", "| low | no evidence |"),
    ],
)
def test_an_autonomous_answer_is_only_as_sure_as_its_evidence(start, server, evidence, claimed, shown):
    answer = {"answer": "Merchants restart at night", "evidence": evidence, "brief_quote": "", "confidence": claimed}
    server.scripts["answer"] = lambda prompt: answer if "Question: Which outage" in prompt else None
    run = start(model=server.url, mode="autonomous")
    assert shown in summary(run)
    assert ("Merchants restart" in (run.path / "hidden-assumptions.md").read_text()) is (not evidence)


@pytest.mark.parametrize(
    "paragraph", ["Payloads of at most 1 MB are kept for 60 days.", "Payloads are kept for 30 days."]
)
def test_prose_that_changes_or_drops_a_fact_is_not_used(start, server, paragraph):
    server.scripts["paragraph"] = lambda prompt: {"paragraph": paragraph}
    answers = {"r1q1": "Payloads are at most 1 MB", "r1q2": "Payloads are kept for 30 days"}
    run = start(model=server.url).finish(answers)
    assert "Payloads are at most 1 MB. Payloads are kept for 30 days." in (run.path / "probe-spec.md").read_text()
    assert "was not used" in summary(run)


def test_prose_that_loses_a_denial_is_not_used(start, server):
    server.scripts["paragraph"] = lambda prompt: {"paragraph": "Payloads are signed and logged."}
    run = start(model=server.url).finish({"r1q1": "Payloads are signed", "r1q2": "Payloads are not logged"})
    assert "Payloads are not logged." in (run.path / "probe-spec.md").read_text()
    assert "loses the denial" in summary(run)


def test_a_reading_that_loses_a_denial_is_not_used(start, server):
    found = {"quote": "retry a 404", "statement": "Retry a 404", "type": "Requirement", "vague_phrase": ""}
    server.scripts["statements"] = lambda prompt: {"statements": [found]}
    run = start(model=server.url).finish({"r1q1": "Never retry a 404"})
    assert list(run.ledgers["constraints"].atom) == ["Never retry a 404."]


def test_secrets_reach_no_prompt_and_no_file(start, server, shop, monkeypatch):
    secret = "sk-" + "a1b2c3" * 5
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    (shop / ".env").write_text(f"SIGNING={secret[3:]}")
    with (shop / "shop/channels.py").open("a") as file:
        file.write(f'WEBHOOK_TOKEN = "{secret}"  # a failed webhook is never retried without {secret}\n')
    server.scripts["search"] = lambda prompt: {"search": ["WEBHOOK_TOKEN", "SIGNING"], "read": [".env:1"]}
    server.scripts["questions"] = lambda prompt: draft(f"Who rotates {secret}?")
    run = start(model=server.url).finish()
    assert "WEBHOOK_TOKEN" in server.prompts("questions")[0]
    everything = str(server.requests) + "".join(path.read_text() for path in run.path.iterdir())
    assert secret[3:] not in everything
    assert "for-openai-only" not in everything


def test_a_short_answer_leaves_no_room_to_ramble(start, server):
    start(model=server.url).finish({"r1q1": "Payloads are signed"})
    assert '"maxItems":2' in server.prompts("statements")[0]
