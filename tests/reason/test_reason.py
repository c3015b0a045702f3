import json
import re

import pytest

import autoresearch_nb as ar
from benchmarks import blind_sheet

TASK = "Name the shop's mascot"
WEAK = [{"grade": grade, "quote": "", "problem": f"a {grade} flaw"} for grade in ("FATAL", "MAJOR", "MINOR")]


def play(run, favourites):
    """Each round's favourites are, for each judge, the names in order. Returns the prompts by role."""
    prompts, number = {}, 0
    while requests := run.requests:
        replies = {}
        for seat, request in enumerate(requests):
            role = request.id.rpartition("-")[2]
            prompts.setdefault(role, []).append(request.prompt)
            number += role == "critic"
            if role == "judge":
                shown = dict(re.findall(r'label="(\w)">\n(.*)', request.prompt))
                new = {f"rewrite {number} words": "B", f"merge {number} words": "AB"}
                labels = {new.get(text, "A"): label for label, text in shown.items()}
                first, second = (labels[name] for name in favourites[number - 1][seat].split())
                said = {"reasoning": "so", "winning_strength": "", "runner_up_gap": ""}
                replies[request.id] = said | {"winner": first, "runner_up": second}
            else:
                text = "draft words" if role == "draft" else f"{role} {number} words"
                replies[request.id] = {"weaknesses": WEAK} if role == "critic" else {"text": text}
        run.reply(replies)
    return prompts


@pytest.fixture
def begin(tmp_path):
    return lambda **options: ar.reason(TASK, repo=tmp_path, **{"model": "caller", "domain": "content"} | options)


def test_each_role_sees_only_its_share_and_a_streak_ends_the_run(begin):
    run = begin()
    prompts = play(run, [["AB A", "B AB", "A AB"], ["A B", "B AB", "AB A"], ["A B"] * 3])
    assert (run.status, run.ledgers["reason-results"].winner.tolist()) == ("COMPLETE", ["AB", "A", "A"])
    assert (run.path / "answer.md").read_text() == "merge 1 words\n"
    assert run.figures["score"] == 30 * 0.5 + 5 * 3 + 20 + 15 * 0 + 10 + 5
    assert all(text.startswith("THIS REQUEST NEEDS A FRESH CONTEXT") for texts in prompts.values() for text in texts)
    assert not any(TASK in text for text in prompts["critic"])
    assert not any("flaw" in text for text in prompts["merge"] + prompts["judge"])
    assert {re.search(r'label="(\w)"', text)[1] for text in prompts["judge"][:3]} == set("XYZ")
    records = [json.loads(line) for line in (run.path / "reason-lineage.jsonl").read_text().splitlines()]
    assert len({str(record["label_map"]) for record in records}) > 1
    assert [(each["incumbent_before"], each["incumbent_after"]) for each in records] == [
        (None, "AB"),
        *[("AB", "AB")] * 2,
    ]
    handoff = json.loads((run.path / "handoff.json").read_text())
    assert (handoff["status"], handoff["converged_candidate"]["won_in_round"]) == ("CONVERGED", 1)
    assert handoff["known"]["config"]["approach"] == ["merge 1 words"]
    assert run.reproduce().identical


def test_five_changes_in_a_row_end_a_debate_which_has_no_merge(begin):
    run = begin(mode="debate")
    assert "merge" not in play(run, [["B A"] * 3] * 8)
    assert (run.status, run.figures["rounds"], run.figures["fatal_flaws_resolved"]) == ("BOUNDED", 6, 6)
    assert "changed 5 times" in run.reason


def test_creative_mode_runs_to_the_cap(begin):
    run = begin(mode="creative", iterations=3, convergence=2, no_synthesis=True)
    play(run, [["A B"] * 3] * 3)
    assert (run.status, run.figures["consecutive_wins"]) == ("BOUNDED", 3)


def test_a_false_quote_is_sent_back_and_a_copy_of_the_incumbent_is_no_rival(begin):
    run = begin(candidates=["my own **draft**"], mode="debate", iterations=1)
    (critic,) = run.requests
    with pytest.raises(ar.InputError, match="'never said' is not in the text"):
        run.reply({critic.id: {"weaknesses": [WEAK[0] | {"quote": "never said"}, *WEAK]}})
    run.reply({critic.id: {"weaknesses": [WEAK[0] | {"quote": "own draft"}, *WEAK]}})
    run.reply({run.requests[0].id: {"text": "my own  **draft**"}})
    assert (run.status, run.ledgers["candidates"].candidate.tolist()) == ("BOUNDED", ["A"])


def test_the_blind_sheet_is_scored_by_the_texts_that_the_judges_chose(begin):
    run = begin(iterations=1)
    play(run, [["B A"] * 3])
    pairs = [blind_sheet.Pair.of(run.path)]
    labels = [re.search(r"Answer (\w)\n\n```text\nrewrite", blind_sheet.sheet(pairs, judge))[1] for judge in (1, 2, 3)]
    assert labels[0] == labels[2] != labels[1]
    verdicts = [{"judge": judge, "1": labels[0]} for judge in (1, 2, 3)]
    assert [figure.value for figure in blind_sheet.score(pairs, verdicts)] == [2, 1]


def vote(run, favourite):
    asked = run.questions[0]
    run.answer({asked.id: re.search(rf"Candidate (\w)\n\n{favourite}", asked.preview)[1]})


def test_people_judge_every_candidate_blind(begin, tmp_path):
    (tmp_path / "owl.md").write_bytes("\ufeffAn owl, <b>wise</b>\r\n".encode("utf-16-le"))
    run = begin(
        model="none", judges=2, convergence=2, candidates=["A cat", "owl.md", "A dog", "A fox", "An eel", "A yak"]
    )
    with pytest.raises(ar.InputError, match="Choose the best"):
        run.answer({})
    for favourite in ["An owl"] * 4 + ["A yak"] * 2:
        assert not run.figures
        vote(run, favourite)
    assert (run.status, run.ledgers["reason-results"].winner.tolist()) == ("COMPLETE", ["B", "A", "B"])
    assert "<b>wise" not in run._repr_html_()
    assert len(run.plot().axes) == 2
    run.reopen().answer({"candidate7": "A bee"})
    vote(run, "A bee")
    assert (run.finish().path / "answer.md").read_text() == "A bee\n"


@pytest.mark.parametrize(
    ("options", "error"),
    [({"judges": 2}, "3 to 7"), ({"candidates": ["a b", "a b"]}, "the same"), ({"candidates": ["gone.md"]}, "gone.md")],
)
def test_bad_options(begin, options, error):
    with pytest.raises(ar.InputError, match=error):
        begin(**options)


def test_the_flaws_that_stand_against_the_answer_are_its_findings(begin):
    run = begin(iterations=1, fail_on="critical")
    play(run, [["A B"] * 3, ["B A"] * 3])
    assert list(run.ledgers["findings"].severity) == ["CRITICAL", "MEDIUM", "LOW"]
    assert "Failed: 1 open finding" in repr(run)
    play(run.reopen(), [["B A"] * 3])
    assert (len(run.ledgers["findings"]), "Failed" in repr(run)) == (0, False)


def test_a_candidate_that_only_looks_like_a_file_is_a_text(begin):
    texts = ["Node.js", "TCP/IP", "Say so in README.md"]
    preview = begin(model="none", candidates=texts).questions[0].preview
    assert all(text in preview for text in texts)
