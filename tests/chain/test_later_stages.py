import json

import pytest

import autoresearch_nb as ar
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.workflows._shared.voting import Tally, ranking

LEAK = {"reliability": "high shop/webhooks.py:14 No pause"}

pytestmark = pytest.mark.usefixtures("rules_only")


def test_with_a_model_the_stage_runs_from_the_findings_so_far(shop):
    first = ar.predict(repo=shop, scope="shop/*.py").answer(LEAK).resume(model="caller", chain="security")
    assert first.next.workflow == "security"
    assert "No pause (shop/webhooks.py:14)" in first.requests[0].prompt
    assert "in scope: shop/*.py" in first.requests[0].prompt
    assert "No pause" in (first.path / "handoff-security.txt").read_text()
    assert "handed off" not in repr(first)


def test_with_no_model_it_is_handed_off_and_the_panel_offers_to_run_it(shop, panels, wait_until):
    first = ar.predict(repo=shop, chain="security").answer(LEAK)
    assert (first.next, "The security stage was handed off and not run." in repr(first)) == (None, True)
    panel = first.panel()
    panels.press(panel, "Run security here")
    panels.press(panel, "Run security here")
    wait_until(lambda: list(shop.glob("security/*/handoff.json")))
    (folder,) = shop.glob("security/*")
    assert ar.load(folder).wait().status == "COMPLETE"
    assert json.loads((folder / "handoff.json").read_text())["known"]["issues"][0]["stage"] == "predict"


def test_a_blueprint_takes_confirmed_findings_as_risks(shop):
    blueprint = ar.predict("Retry failed deliveries", repo=shop, chain="blueprint").answer(LEAK).next
    risks = [each for each in blueprint._driver.history.options.request().statements if each.kind == "risk"]
    assert [(risk.text, risk.evidence) for risk in risks] == [("No pause", "shop/webhooks.py:14")]


def test_a_chain_that_the_first_release_stored_still_hands_off(project):
    plan = ar.plan(**project.config(guard="none", launch=False, chain="predict"))
    journal = plan.path / "journal.jsonl"
    stored = journal.read_text().replace('"runs_later_stages": true', '"model": "caller"', 1)
    journal.write_text(stored)
    assert ar.load(plan.path).resume().next is None


def test_a_review_before_the_loop_comes_first(project):
    plan = ar.plan(**project.config(guard="none", launch=False)).resume(model="caller", chain="predict,loop")
    assert plan.next.workflow == "predict"


def test_a_measurement_overrides_an_opinion_and_not_the_other_way():
    opinion = Issue(id="H-01", title="It leaks", severity="HIGH", stage="predict")
    known = ChainContext(issues=[opinion]).then(ChainContext(issues=[opinion.measured_as("disproven")]))
    assert (known.open_issues, len(known.revised)) == ([], 1)
    assert known.then(ChainContext(issues=[opinion])).open_issues == []
    bug = Issue(title="A handle is left open", severity="LOW", is_measured=True, replaces=opinion.key)
    assert ChainContext(issues=[opinion]).then(ChainContext(issues=[bug])).issues == [bug]


def test_votes_are_counted_as_documented():
    verdicts = [Tally(yes, 5 - yes, 0).verdict for yes in range(4)]
    assert verdicts == ["disproven", "minority", "probable", "confirmed"]
    assert ranking(["AB", "BA", "CB"], "ABC") == ["B", "A", "C"]
    assert ranking(["AB", "BA"], "AB") == ["A", "B"]


def test_a_scenarios_cases_reach_the_proposer(project):
    case = {"kind": "risk", "text": "Given none, when it is read, then it is 0.", "stage": "scenario"}
    known, prompts = {"stages": ["scenario"], "statements": [case]}, []
    ar.loop(**project.config(), known=known, iterations=1, proposer=lambda attempt: prompts.append(attempt.prompt))
    assert f"- A case to keep in mind: {case['text']}" in prompts[0]
