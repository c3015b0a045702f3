import threading

import ipywidgets as widgets
import pytest

import autoresearch_nb as ar


def recording(seen, on_first=lambda: None):
    def proposer(attempt):
        if attempt.iteration == 1:
            on_first()
        seen[attempt.iteration] = attempt.prompt
        (attempt / "value.txt").write_text(f"{10 + attempt.iteration}\n")
        return f"up\nNOTE: lesson {attempt.iteration}"

    return proposer


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_command_reaches_a_run_that_holds_its_lock(project, tmp_path, command, jobs):
    seen, out, sent = {}, tmp_path / "run", threading.Event()
    run = project.loop(proposer=recording(seen, lambda: sent.wait(60)), iterations=2, jobs=jobs, out=out, wait=False)
    while not (out / "results.tsv").exists() and run.wait(0.05).status == "RUNNING":
        pass
    assert command("steer", out, "go small", "--idea", "halve it", "--iterations", 3)[0] == 0
    sent.set()
    assert run.wait().reason == "The limit of 5 attempts was reached."
    assert ["go small" in seen[number] for number in (3, 4, 5)] == [True] * 3
    assert sum("halve it" in prompt for prompt in seen.values()) == 1
    assert run.reproduce().identical


def test_more_attempts_take_a_finished_loop_on(project):
    seen = {}
    run = project.loop(proposer=recording(seen), iterations=1).steer("go small")
    assert (run.status, len(seen)) == ("BOUNDED", 1)
    assert run.steer(iterations=2).figures["attempts"] == 3
    assert all(part in seen[3] for part in ("go small", "- lesson 1\n- lesson 2", "-10\n+12", "this one: 1."))
    assert (run.reopen().figures["attempts"], run.reproduce().identical) == (4, True)


def test_an_idea_waits_for_the_attempt_after_the_one_that_the_caller_has(project, panels):
    run = ar.loop(**project.config(model="caller", iterations=3, budget="100k"))
    (request,), panel = run.requests, run.panel()
    panels.find(panel, widgets.Dropdown, "Steer with")[0].value = "idea"
    panels.find(panel, widgets.Text, "Steering")[0].value = "halve it"
    panels.press(panel, "Steer")
    run.steer(budget="50k")
    edit = {"path": "value.txt", "old": "10", "new": "9"}
    run.reply({request.id: {"edits": [edit], "description": "less", "notes": "less is more"}})
    assert all(part in run.requests[0].prompt for part in ("halve it", "less is more", "-10\n+9"))
    assert (run._driver.history.options.budget, run.reproduce().identical) == ("150000", True)


def test_optuna_tries_the_values_of_an_idea(project):
    project.write({"value.txt": "N = 300  # tune: 1..700\n"})
    run = project.loop(proposer="optuna", verify="cut -d' ' -f3 value.txt", iterations=1)
    for idea, problem in (("be bold", "takes values"), ("M=1", "not searched"), ("N=0", "can be 1..700")):
        with pytest.raises(ar.InputError, match=problem):
            run.steer(idea=idea)
    assert run.steer(idea="N = 2", iterations=1).figures["best"] == 2


def test_bad_steering_is_refused(project, start):
    run = project.loop(9, iterations=1)
    for given, problem in (({}, "nothing"), ({"iterations": -1}, "iterations: it"), ({"hours": 1}, "no such limit")):
        with pytest.raises(ar.InputError, match=problem):
            run.steer(**given)
    with pytest.raises(ar.InputError, match="Only a loop"):
        start().steer("faster")


def test_a_prompt_does_not_grow_with_the_run(project):
    seen = {}
    run = project.loop(proposer=recording(seen), iterations=16)
    for number in range(20):
        run.steer(f"{number} {'word ' * 300}")
    run.steer(iterations=1)
    assert "The first 4 attempts: 4 discard." in seen[17]
    assert "- 19 word" in seen[17]
    assert len(seen[17]) < len(seen[16]) + 4200


@pytest.mark.slow
def test_an_agent_steers_over_mcp_and_more_budget_needs_the_person(project, connect):
    run = ar.loop(**project.config(model="caller", iterations=2))
    change = {"edits": [{"path": "value.txt", "old": "10", "new": "11"}], "description": "more"}
    with connect(project.path) as agent:
        agent.steer(run=str(run.path), hint="go small")
        (request,) = agent.reply(run=str(run.path), replies={run.requests[0].id: change})["requests_for_you"]
        assert "go small" in request["prompt"]
        agent.steer(run=str(run.path), iterations=100)
        assert "102 attempts" in str(agent.reply(run=str(run.path), replies={request["id"]: change})["consent_needed"])
