import csv
import json
import os
import sys
from pathlib import Path

import pytest
from mcp.types import ElicitResult

import autoresearch_nb as ar
from autoresearch_nb.workflows.blueprint.tickets.content import Ticket

RECORDED = Path(__file__).parents[2] / "examples/recorded/blueprint"
CRITERIA = ["`MAX_ATTEMPTS` is 6.", "The README describes the retries."]
MORE = "`place_order` refuses a cart of 21 items."


class StandIn:
    def __init__(self, path):
        self.path = path
        self.set(issues=[])

    def set(self, **store):
        self.path.write_text(json.dumps(store))

    @property
    def issues(self):
        return json.loads(self.path.read_text())["issues"]


@pytest.fixture
def gh(tmp_path, monkeypatch):
    program = tmp_path / "bin/gh"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable} -S\n{Path(__file__).with_name('gh.py').read_text()}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GH_STAND_IN", str(tmp_path / "issues.json"))
    return StandIn(tmp_path / "issues.json")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_jira_gets_seconds_links_and_the_same_file_again(plan, command):
    run = plan(criteria=CRITERIA)
    (path,) = run.tickets("jira").paths
    first, second, third = rows(path)
    assert (first["Blocks"], second["Blocks"], third["Blocks"]) == (second["Issue Id"], third["Issue Id"], "")
    assert (second["Issue Type"], second["Original Estimate"]) == ("Task", "14400")
    assert "h2. Acceptance criteria\n\n* {{MAX_ATTEMPTS}} is 6." in second["Description"]
    before = path.read_bytes()
    code, printed, _ = command("tickets", run.path, "--to", "jira", "--json")
    assert (code, {each["action"] for each in json.loads(printed)["tickets"]}) == (0, {"unchanged"})
    assert (path.read_bytes(), list(run.path.glob("*.csv"))) == (before, [path])


def test_linear_gets_a_models_hours_as_points(shop):
    folder = shop / "run"
    folder.mkdir()
    (folder / "journal.jsonl").write_bytes((RECORDED / "journal.jsonl").read_bytes())
    run = ar.load(folder)
    export = run.tickets("linear")
    assert export.frame["hours"].sum() == run.figures["hours"]
    written = rows(export.paths[0])
    assert [row["Title"] for row in written] == list(run.ledgers["units"]["name"])
    assert all(row["Estimate"] in "12358" and "- [ ] " in row["Description"] and row["Labels"] for row in written)


def test_a_changed_plan_has_its_new_units_in_a_file_apart(plan):
    before = {row["Id"] for row in rows(plan(criteria=CRITERIA).tickets("linear").paths[0])}
    run = plan(criteria=[*CRITERIA, MORE])
    for _ in range(2):
        whole, added = map(rows, run.tickets("linear").paths)
        assert [MORE in row["Description"] for row in added] == [True]
        assert {row["Id"] for row in whole} == before | {added[0]["Id"]}


def test_a_reworded_criterion_keeps_its_ticket(plan):
    before = plan(criteria=[*CRITERIA, MORE]).tickets("jira").frame
    after = plan(criteria=[*CRITERIA, MORE.replace("21", "31")]).tickets("jira").frame
    assert set(after["ticket"]) == set(before["ticket"])


def test_a_users_text_stays_text(plan):
    ticket = Ticket("U1", "t", "Ask @ann about {code} [a|b] *x* C:\\\\d <!-- e -->", [], [], 1, "", "", {}, "")
    assert ticket.markdown().startswith("Ask `@ann` about {code} \\[a\\|b\\] \\*x\\* C:\\\\\\\\d &lt;!-- e -->")
    assert ticket.jira().startswith("Ask @ann about \\{code\\} \\[a\\|b\\] \\*x\\* C:&#92;&#92;d")
    run = plan("=SUM(A1) retries", criteria=CRITERIA)
    assert not any(cell.startswith("=") for row in rows(run.tickets("jira").paths[0]) for cell in row.values())


def test_github_is_previewed_and_gets_no_doubles_after_a_failure(plan, gh, command):
    run = plan(criteria=CRITERIA)
    code, printed, _ = command("tickets", run.path, "--to", "github")
    assert (code, gh.issues) == (0, [])
    assert "- [ ] `MAX_ATTEMPTS` is 6." in printed
    gh.set(issues=[], fails_after=2)  # the second is made, and nobody hears of it
    with pytest.raises(ar.RunError, match="HTTP 502"):
        run.tickets("github", yes=True)
    (run.path / "tickets.json").unlink()
    gh.set(issues=gh.issues + [{"number": number, "title": "Other"} for number in range(3, 300)])
    assert list(run.tickets("github", yes=True).frame["action"]) == ["unchanged", "unchanged", "created"]
    assert "- #2: " in gh.issues[-1]["body"]
    assert not run.tickets("github").is_preview


def test_a_changed_plan_updates_its_issues_and_keeps_what_people_did(plan, gh):
    plan(criteria=CRITERIA).tickets("github", yes=True)
    issues = gh.issues
    issues[0]["body"] = "Rewritten by a colleague."
    issues[1]["body"] = issues[1]["body"].replace("[ ]", "[x]").replace("\n", "\r\n")
    gh.set(issues=issues)
    export = plan(criteria=[CRITERIA[0], MORE]).tickets("github", yes=True)
    assert sorted(export.frame["action"]) == ["created", "left: changed in the plan, but edited on GitHub", "updated"]
    assert export.notes[0].startswith("#3, ")
    assert (len(gh.issues), gh.issues[0]["body"]) == (4, "Rewritten by a colleague.")
    assert "- [x] `MAX_ATTEMPTS` is 6." in gh.issues[1]["body"]


def test_what_cannot_be_exported_says_why(plan, start, gh, monkeypatch):
    run = plan()
    for call, said in [
        (lambda: run.tickets("jirra"), "Did you mean jira"),
        (lambda: run.tickets("github", github_repo="--web"), "OWNER/NAME"),
        (lambda: start().tickets("jira"), "has led to none"),
        (lambda: plan("Log each order", mode="detailed").tickets("jira"), "no saved plan"),
    ]:
        with pytest.raises(ar.InputError, match=said):
            call()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ar.InputError, match="need the `gh` command"):
        run.tickets("github")


def test_the_panel_sends_only_after_its_preview(plan, gh, panels, wait_until):
    panel = plan(criteria=CRITERIA).panel()
    panels.press(panel, "GitHub issues…")
    wait_until(lambda: "Preview: 3 tickets for acme/shop" in panels.text(panel))
    assert gh.issues == []
    panels.press(panel, "Send to acme/shop")
    wait_until(lambda: "issues/3" in panels.text(panel))


def test_only_the_person_has_an_agents_issues_sent(plan, shop, gh, connect):
    run, said, dialogs = str(plan(criteria=CRITERIA).path), [False, True], []

    async def person(context, asked):
        dialogs.append(asked.message)
        return ElicitResult(action="accept", content={"allow": said.pop(0)})

    with connect(shop, "--allow-commands", elicitation_callback=person) as agent:
        assert agent.tickets(run=run, to="github")["is_preview"]
        with pytest.raises(ar.InputError, match="has not agreed"):
            agent.tickets(run=run, to="github", yes=True)
        assert gh.issues == []
        assert {each["action"] for each in agent.tickets(run=run, to="github", yes=True)["tickets"]} == {"created"}
    assert len(gh.issues) == 3
    assert all(CRITERIA[0] in dialog and "acme/shop" in dialog for dialog in dialogs)


def test_the_plan_opens_with_its_decisions_and_has_the_status_of_its_row(plan, docs):
    plan(criteria=[*CRITERIA, "Who is told of a lost order?"])
    decisions = docs.text.split("\n## ")[1]
    assert decisions.startswith("Decisions Still Needed\n\n- ")
    assert "- Who is told of a lost order?" in decisions
    assert f"| {docs.fields()['status']} |" in docs.index.read_text()
