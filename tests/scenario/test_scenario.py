import json

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.scenario import forms, sameness
from autoresearch_nb.workflows.scenario.dimensions import DIMENSIONS

TOPIC = "Retry failed webhook deliveries"
QUOTE = {"path": "shop/channels.py", "line": 7, "quote": "MAX_ATTEMPTS = 3"}


def text(run, name):
    return (run.path / name).read_text(encoding="utf-8")


def draft(dimension, trigger, **more):
    usual = {"actors": ["Shop"], "precondition": "an order", "flow": [], "expected": "it is sent", "failures": []}
    usual |= {"severity": "high", "handled": "unknown", "citation": None}
    return usual | {"dimension": dimension, "title": trigger, "trigger": trigger} | more


def play(run, write, sort=lambda number: ("new", None)):
    """Returns the number of requests. A reply that is refused is given again."""
    count = 0
    while requests := run.requests:
        for request in requests:
            count += not request.problem
            if request.id.endswith("seed"):
                reply = {"actors": ["Shop"], "conditions": []}
            elif "write" in request.id:
                own = [name for name in DIMENSIONS if f"- {name} (at most" in request.prompt]
                reply = {"situations": [each for name in own for each in write(name)]}
            else:
                lines = request.prompt.partition("To be sorted:\n")[2].partition("\n\n")[0].splitlines()
                numbers = [int(line.partition(".")[0]) for line in lines]
                reply = {"verdicts": [{"id": n, "classification": sort(n)[0], "parent": sort(n)[1]} for n in numbers]}
            try:
                run.reply({request.id: reply})
            except ar.InputError:
                assert not request.problem
    return count


def test_dimensions_rotate_and_retire_after_three_turns_of_duplicates(shop, rules_only):
    run = ar.scenario(TOPIC, repo=shop, model="caller", depth="deep", focus="a crash")
    requests = play(run, lambda name: [draft(name, f"{name} strikes")])
    rows = run.ledgers["scenario-results"]
    order = ["recovery", *(name for name in DIMENSIONS if name != "recovery")]
    assert (run.status, list(rows.dimension), requests) == ("SATURATED", order * 4, 1 + 4 * 3 + 1)
    assert list(rows.classification) == ["new"] * 12 + ["duplicate"] * 36
    assert list(rows.parent[12:24]) == [f"S-{number}" for number in range(1, 13)]
    assert run.figures["score"] == 10 * 12 + 15 * 11 + 30 + 5 * 1 + 3 * 12
    assert "The last 5 iterations found nothing new." in text(run, "summary.md")
    assert run.reproduce().identical


def test_only_a_true_quote_says_what_the_code_does_and_no_pair_drops_itself(shop, rules_only):
    drafts = [
        draft("happy path", "the server answers 200", handled="yes", citation=QUOTE),
        draft("error path", "it fails 4 times", handled="no", citation=QUOTE, severity="low"),
        draft("error path", "it refuses the connection", handled="no", citation=QUOTE | {"quote": "made up here"}),
        draft("error path", "nobody listens"),
        draft("edge case", "the moon is full"),
    ]
    verdicts = {3: ("duplicate", 4), 4: ("duplicate", 3), 5: ("out of scope", None)}
    run = ar.scenario(TOPIC, repo=shop, model="caller", iterations=3, fail_on="high")
    play(
        run,
        lambda name: [each for each in drafts if each["dimension"] == name],
        lambda n: verdicts.get(n, ("new", None)),
    )
    assert list(run.ledgers["scenario-results"].classification) == ["new", "new", "new", "duplicate", "out of scope"]
    found = run.ledgers["findings"][["id", "status", "location"]].to_numpy().tolist()
    assert found == [["S-3", "possible", ""], ["S-2", "probable", "shop/channels.py:7"]]
    assert len(json.loads(text(run, "findings.sarif"))["runs"][0]["results"]) == 1
    assert "Failed: 1 open finding" in repr(run)
    assert "(NOT handled: shop/channels.py:7)" in repr(run)
    assert "No situation covers edge case.\nIt ended before the turn of abuse/misuse" in repr(run)
    assert [each["kind"] for each in json.loads(text(run, "handoff.json"))["known"]["statements"]] == ["risk"] * 2


def test_a_person_is_asked_by_dimension_from_the_probes_constraints(start):
    probe = start(brief="A delivery must time out after 30 seconds.")
    run = ar.scenario(probe.finish())
    run.answer(
        {"r1-happy-path": "an order is placed -> the merchant is told\nAn order is placed -> the merchant is told."}
    )
    assert [asked.id for asked in run.questions] == ["r1-scale", "r1-concurrent", "r1-temporal", "r1-data-variation"]
    assert "time out after 30 seconds" in run.questions[2].preview
    run.finish({"r1-temporal": 'high: the <b>clock</b> """ jumps'})
    assert (run.status, run.figures["scenarios"], run.figures["dropped"]) == ("BOUNDED", 2, 1)
    assert text(run, "scenarios.feature").split("\n\n")[1:] == [
        "  @S-1 @happy-path @medium\n  Scenario: an order is placed\n    When an order is placed\n    Then the merchant is told",
        '  @S-3 @temporal @high @incomplete\n  Scenario: the <b>clock</b> """ jumps\n    When the <b>clock</b> """ jumps\n',
    ]
    assert "<b>" not in text(run, "scenarios.md")
    assert len(run.plot().axes) == 2
    assert run.reopen().questions[0].id == "r1-scale"


@pytest.mark.parametrize(
    ("answer", "parts"),
    [
        ("- [critical] it is down → retry", [("CRITICAL", "", "it is down", "retry")]),
        ("Given a cart, when I pay, then it ships when paid", [("MEDIUM", "a cart", "I pay", "it ships when paid")]),
        ("Given a\r\nWhen b\r\nThen c\r\nAnd d\r\nWhen e", [("MEDIUM", "a", "b", "c And d"), ("MEDIUM", "", "e", "")]),
        ("None.\nempty", [("MEDIUM", "", "empty", "")]),
        ("1. it fails when full\n\nn/a\n->", [("MEDIUM", "", "it fails when full", "")]),
    ],
)
def test_a_persons_lines(answer, parts):
    assert [(s.severity, s.precondition, s.trigger, s.expected) for s in forms.situations("scale", answer)] == parts


def test_duplicates_are_found_by_meaning_but_another_number_or_outcome_is_kept():
    lines = """the merchant's server is down -> the delivery is retried
    the server of the merchant is offline -> the delivery is tried again
    the merchant's server is down -> the delivery is not retried
    an order has 50 items -> it is accepted
    an order has 49 items -> it is accepted"""
    found = sameness.classified([], forms.situations("scale", lines), lambda progress: None)
    assert [(each.classification, each.parent) for each in found] == [
        *[("new", None), ("duplicate", 1), ("variant", 1)],
        *[("new", None), ("variant", 4)],
    ]
