"""A change to a probe reaches the stages after it, and what they find false comes back."""

import json
import re

import pytest

import autoresearch_nb as ar

DAY, TWO_DAYS = "A delivery expires after 24 hours.", "A delivery expires after 48 hours."
ANSWERS = {"r1q1": DAY, "r1q2": "Each failure is logged with its status code."}


def through(run):
    """To the end of its chain."""
    for _ in range(12):
        stage = run
        while stage.next:
            stage = stage.next
        if stage.status.finished:
            return stage
        words = {"gate": "continue", "questions": "", "tasks": "yes", "size": "standard"}
        stage.answer({q.id: words.get(q.id, q.default or "Merchants lose orders.") for q in stage.questions})
    pytest.fail(f"It still asks {stage.questions}")


def test_stages_say_that_they_are_stale_and_an_update_keeps_edits_and_ticks(start, shop, command):
    probe = start().finish(ANSWERS).resume(chain="research,blueprint")
    blueprint = through(probe)
    (plan,) = shop.glob("docs/plans/2*.md")
    plan.write_text(plan.read_text() + "\nOur own note.\n")
    tasks = sorted(shop.glob("docs/tasks/*/TASK-*.md"))
    for task in tasks:
        task.write_text(task.read_text().replace("- [ ]", "- [x]", 1) + "\nAnn has this.\n")
    assert probe.stale == []
    probe.revise("r1q1", TWO_DAYS)
    assert ar.load(blueprint.path).stale == probe.stale == [f"No longer: {DAY}", f"Now: {TWO_DAYS}"]
    assert "This blueprint is stale" in (blueprint.path / "report.html").read_text()
    assert DAY in plan.read_text()
    assert "This blueprint is stale" in probe.tickets("jira").notes[0]
    code, out, _ = command("update", blueprint.path, "--json")
    assert (code, json.loads(out)["path"], "stale" in json.loads(out)) == (0, str(blueprint.path), False)
    assert [text in plan.read_text() for text in (TWO_DAYS, "24 hours", "Our own note.")] == [True, False, True]
    assert sorted(shop.glob("docs/tasks/*/TASK-*.md")) == tasks
    assert all("- [x]" in task.read_text() and "Ann has this." in task.read_text() for task in tasks)
    assert any(TWO_DAYS in task.read_text() for task in tasks)
    assert "is marked as done, and its criterion has changed" in repr(blueprint)
    assert (probe.stale, len(list(shop.glob("blueprint/*"))), blueprint.reproduce().identical) == ([], 1, True)


def test_an_answers_file_reaches_the_probe_behind_a_chain_and_the_panel_offers_the_update(start, tmp_path, panels):
    probe = start().finish(ANSWERS).resume(chain="blueprint")
    blueprint = through(probe)
    (file := tmp_path / "answers.yml").write_text(f"r1q1: {TWO_DAYS}\n")
    panel = probe.resume(file).panel()
    assert "This blueprint is stale" in panels.text(panel)
    assert "This blueprint is stale" in (blueprint.path / "report.html").read_text()
    panels.press(panel, "Update")
    panel.stages._team.worker.join()
    assert (probe.stale, "is stale" in panels.text(panel)) == ([], False)


def test_a_plan_passes_the_change_on_in_its_config(probed):
    probe = probed()
    plan = ar.plan(probe)
    (name,) = probe.ledgers["constraints"].query("atom == 'No new dependencies.'").id
    plan.revise(name, "No new services.")
    assert plan.stale == ["No longer: No new dependencies.", "Now: No new services."]
    config = " ".join(json.loads((plan.update().path / "handoff.json").read_text())["config"]["approach"])
    assert (plan.stale, "No new services." in config, "dependencies" in config) == ([], True, False)


def test_a_stage_that_an_update_does_not_run_again_goes_on_saying_so(start):
    probe = start().finish(ANSWERS).resume(chain="research")
    research = through(probe)
    probe.revise("r1q1", TWO_DAYS).update()
    assert "was not run again. Its findings are the earlier ones" in repr(ar.load(research.path))


def test_names_follow_a_changed_criterion_and_say_what_a_short_answer_is_about(start):
    answers = {"r1q1": DAY, "r1q2": "`place_order` refuses a cart of 21 items.", "r1q4": "Keep it as it is"}
    probe = start().finish(answers).resume(chain="blueprint")
    blueprint = through(probe)
    assert "21 items" in " ".join(probe.tickets("jira").frame.title)
    probe.revise("r1q2", "`place_order` refuses a cart of 31 items.").update()
    assert "31 items" in " ".join(probe.tickets("jira").frame.title)
    assert "Keep it as it is (`MAX_ATTEMPTS` is 3)" in probe.map().tasks[2]
    assert not re.search(r"test_\w*asked", blueprint.ledgers["tasks"].to_string())


def test_research_sends_a_false_assumption_back_unless_a_person_stands_by_it(start, shop):
    probe = start(brief="Assumptions:\n- An order holds at most 50 items.\n").finish()
    (path,) = (path for path in shop.glob("shop/*.py") if "MAX_ITEMS = 50" in path.read_text())
    path.write_text(path.read_text().replace("MAX_ITEMS = 50", "MAX_ITEMS = 80"))
    through(probe.resume(chain="research"))
    assert probe.history[["by", "action"]].values.tolist() == [["research", "found false"]]
    assert (probe.ledgers["constraints"].empty, probe.stale) == (True, [])
    assert "is 80" in (probe.path / "probe-spec.md").read_text().partition("found an assumption false")[2]
    probe.revise("a1", "An order holds at most 50 items.").update()
    assert "at most 50 items" in str(json.loads((probe.next.path / "handoff.json").read_text())["known"]["statements"])


def test_a_model_that_researches_needs_a_true_quote_to_withdraw_an_assumption(start):
    probe = start(brief="Assumptions:\n- Nothing is retried today.\n- Merchants read their mail.\n").finish()
    research = ar.research(probe, model="caller", motivation="Orders get lost.", size="standard", gate="continue")
    research.reply({"questions": {"new_questions": ["What is retried?"]}})
    (request,) = research.requests
    assert "2. Merchants read their mail." in request.prompt
    true = {"path": "shop/channels.py", "line": 7, "quote": "MAX_ATTEMPTS = 3"}
    false = [
        {"number": 1, "fact": "A delivery gets 3 attempts.", "evidence": [true]},
        {"number": 2, "fact": "Nobody reads it.", "evidence": [true | {"quote": "NO_MAIL = True"}]},
    ]
    reply = {request.id: {"findings": [], "files": [], "size": "standard", "summary": "", "false_assumptions": false}}
    with pytest.raises(ar.InputError):
        research.reply(reply)
    research.reply(reply)
    assert list(probe.ledgers["constraints"].atom) == ["Merchants read their mail."]
    assert list(probe.history.now) == ["A delivery gets 3 attempts (shop/channels.py:7)"]
