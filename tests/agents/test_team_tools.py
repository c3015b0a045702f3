"""An agent passes on a team's changes to a probe."""

import json

import pytest

import autoresearch_nb as ar


def test_from_an_issue_to_an_updated_blueprint(agent, project, tmp_path):
    issue = {"title": "Lower the value of pending jobs", "body": "A job must end within 24 hours.", "author": "ann"}
    project.write({"issue.json": json.dumps(issue)})
    options = {"repo": str(project.path), "model": "none"}
    with pytest.raises(ar.InputError, match="another host"):
        agent.start(workflow="probe", options=options | {"issue": "https://git.invalid/o/r/issues/1"})
    run = agent.start(workflow="probe", options=options | {"issue": "issue.json"})["run"]
    agent.assign(run=run, id="r1q2", to="Dana")
    agent.answer(run=run, answers={"r1q1": "Each failure is logged with its cause."}, action="finish", by="Bob")
    with pytest.raises(ar.InputError, match="outside"):
        agent.export_questions(run=run, out=str(tmp_path / "form.html"))
    sheet = agent.folder / agent.export_questions(run=run, to="Dana", out="md")["path"]
    sheet.write_text(sheet.read_text() + "Operators must be told by email.")
    agent.import_answers(run=run, path=str(sheet))
    assert list(ar.load(agent.folder / run).ledgers["constraints"].by) == ["ann", "Bob", "Dana"]
    state = agent.resume(run=run, chain="blueprint")
    while asked := state.get("questions_for_the_person"):
        state = agent.answer(run=run, answers={q["id"]: q.get("default", "yes") for q in asked["questions"]})
    changed = agent.revise(run=state["run"], id="a1", text="A job must end within 12 hours.")
    assert (changed["run"], changed["stale"][1]) == (state["run"], "Now: A job must end within 12 hours.")
    assert "stale" not in agent.update(run=run)
    assert "12 hours" in next(project.path.glob("docs/plans/2*.md")).read_text()
