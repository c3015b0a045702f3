import json

import ipywidgets as widgets
import pytest
import yaml

import autoresearch_nb as ar


def buttons(widget):
    found = {widget.description: widget} if isinstance(widget, widgets.Button) else {}
    return found | {
        label: inner for child in getattr(widget, "children", ()) for label, inner in buttons(child).items()
    }


def handoff(run):
    return json.loads((run.path / "handoff.json").read_text())


def test_probe_plan_loop_asks_nothing_twice_and_waits_for_consent(probed, project):
    probe = probed(chain="plan, loop")
    plan = probe.next
    assert (plan.workflow, [question.id for question in plan.questions]) == ("plan", ["guard"])
    plan.answer({"guard": "No guard"})
    assert [question.id for question in plan.questions] == ["launch"]
    assert not (project.path / "loop").exists()

    loop = plan.answer({"launch": "yes"}).next
    project.write({"value.txt": "7\n"})
    loop.answer({"description": "Fewer"}).finish()
    assert (loop.figures["baseline"], loop.figures["best"]) == (10, 7)
    assert handoff(loop)["known"]["stages"] == ["probe", "plan", "loop"]
    assert ar.load(probe.path).next.next.path == loop.path
    assert all(run.reproduce().identical for run in (probe, plan, loop))


def test_constraints_reach_the_prompt_and_a_disproved_assumption_does_not(probed):
    plan, prompts = ar.plan(probed(), guard="none", launch=False), []
    revised = "Probe assumption [We assume that pending jobs are below 5 today] REVISED by empirical plan check — pending jobs is 10"
    assert handoff(plan)["revised"] == [revised]
    assert revised in repr(plan)
    loop = ar.loop(plan, iterations=1, proposer=lambda attempt: prompts.append(attempt.prompt))
    assert [line for line in prompts[0].splitlines() if line.startswith("- ")] == [
        "- No new dependencies.",
        "- Pagers are out of scope.",
    ]
    assert revised in prompts[0]
    assert handoff(loop)["revised"] == [revised]


def test_the_unit_that_verify_prints_lets_an_assumption_be_checked(probed):
    probe = probed(brief="We assume that parsing takes about 2 s today.")
    plan = ar.plan(
        probe,
        scope="value.txt",
        verify='echo "parsing took $(cat value.txt)ms"',
        direction="lower",
        guard="none",
        launch=False,
    )
    assert handoff(plan)["config"]["metric"] == "parsing took (ms)"
    assert handoff(plan)["revised"][0].endswith("parsing took (ms) is 10")


def test_a_loop_revises_what_the_plan_measured_and_what_was_thought_impossible(probed, project):
    probe = probed(
        brief="The metric is pending jobs, and lower is better.\nWe assume that pending jobs cannot go below 8."
    )
    plan = ar.plan(probe, verify="cat value.txt", guard="none", launch=False)
    project.write({"value.txt": "12\n"})
    loop = ar.loop(plan, iterations=1, proposer=lambda attempt: (attempt.path / "value.txt").write_text("3"))
    assert handoff(loop)["revised"] == [
        "Plan assumption [pending jobs starts at 10] REVISED by empirical loop — it is 12",
        "Probe assumption [We assume that pending jobs cannot go below 8] REVISED by empirical loop — pending jobs reached 3",
    ]
    assert loop.reproduce().identical


def test_a_metric_that_the_probe_has_named_is_not_asked_for_again(probed, project):
    project.write({"app.py": "a = 1\nb = 2\n"})
    brief = "Success is measured by the number of lines, and lower is better."
    plan = probed(brief=brief, scope="app.py", chain="plan").next
    assert plan.questions[0].id == "guard"
    assert plan.answer({"guard": "No guard"}).figures["baseline"] == 2


def test_a_declined_launch_ends_the_chain(probed, project):
    plan = probed(chain="loop,ship").next.answer({"guard": "No guard"}).answer({"launch": "no"})
    assert plan.next is None
    assert "The chain ends here, so loop and ship did not run." in repr(plan)
    assert not (project.path / "loop").exists()


def test_the_command_resumes_mid_chain_and_one_file_answers_every_stage(probed, command, tmp_path):
    probe = probed(chain="predict,plan,loop")
    (probe.next.path / "answers.yml").write_text("guard: No guard")
    code, out, _ = command("resume", probe.path, "--json")
    assert (code, json.loads(out)["questions"][0]["id"]) == (3, "launch")
    (tmp_path / "all.yml").write_text("launch: 1 attempt\ndescription: Nothing at all")
    code, out, _ = command("resume", probe.path, "--answers", tmp_path / "all.yml", "--json")
    assert code == 0
    assert [(stage["workflow"], stage["status"]) for stage in json.loads(out)["stages"][1:]] == [
        ("predict", "HANDED_OFF"),
        ("plan", "COMPLETE"),
        ("loop", "BOUNDED"),
    ]


def test_stop_reaches_the_current_stage_and_resume_goes_on_there(probed):
    probe = probed(chain="plan").stop()
    assert (probe.status.finished, probe.next.status) == (True, "USER_INTERRUPT")
    assert ar.load(probe.path).resume().next.questions[0].id == "guard"


def test_a_finished_probe_offers_its_next_steps(probed):
    probe = probed()
    assert "Write a plan for the team: `autoresearch-nb resume" in repr(probe)
    panel = probe.panel()
    assert "Write a plan for the team" in buttons(panel)
    optimise = buttons(panel)["Optimise a number"]
    optimise.click()
    optimise.click()
    probe.wait()
    assert [question.id for question in probe.next.questions] == ["guard"]
    assert probe.next.next is None
    assert "Optimise a number" not in buttons(panel)
    assert ar.load(probe.path).next.path == probe.next.path
    assert probe.reproduce().identical


def test_an_edited_draft_config_is_what_the_plan_starts_from(probed):
    probe = probed()
    path = probe.path / "autoresearch-config.yml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | {"guard": "test -s value.txt"}))
    plan = probe.resume(chain="plan").next
    assert [question.id for question in plan.questions] == ["launch"]
    assert handoff(plan)["config"]["guard"] == "test -s value.txt"


def test_a_probe_after_a_plan_starts_from_what_is_settled(project, rules_only):
    probe = ar.plan(
        **project.config(goal="Lower the value of pending jobs", guard="none", launch=False, chain="probe")
    ).next
    assert probe.questions[0].id == "r1q1"
    config = handoff(probe.finish())["config"]
    assert (probe.status.finished, config["verify"], config["direction"]) == (True, "cat value.txt", "lower")


@pytest.mark.parametrize(
    ("stage", "line"),
    [
        ("predict", "Goal: Pre-implementation risk analysis for: Lower it"),
        ("scenario", "Scenario: Lower it — explore edge cases before implementation"),
        ("debug", "Context: Plan baseline metric: 10 — investigate current state before optimizing"),
        ("security", "Scope: value.txt"),
        ("reason", "Context: Plan: scope=value.txt, metric=value, direction=lower"),
        ("learn", "Mode: update"),
        ("ship", "Context: Plan validated: metric=value, baseline=10, verify passes"),
    ],
)
def test_other_stages_are_handed_off_and_said_not_to_have_run(project, stage, line):
    plan = ar.plan(**project.config(guard="none", launch=False, chain=stage))
    block = (plan.path / f"handoff-{stage}.txt").read_text().splitlines()
    assert block[0] == f"$autoresearch {stage}"
    assert line in block
    assert f"The {stage} stage was handed off and not run." in repr(plan)
    assert plan.next is None


def test_a_block_claims_no_measurement_that_was_not_taken(probed):
    block = (probed(chain="ship").path / "handoff-ship.txt").read_text()
    assert "verify passes" not in block
    assert "- No new dependencies." in block


def test_a_chain_is_checked_before_anything_runs(project, shop, start):
    for chain, problem in [("plan", "would follow itself"), ("converge", "no documents"), ("lop", "Did you mean loop")]:
        with pytest.raises(ar.InputError, match=problem):
            ar.plan(**project.config(chain=chain))
    with pytest.raises(ar.InputError, match=r"chain: fix could not run.*not in git"):
        start(chain="fix")
    assert not (project.path / "plan").exists()
    assert not (shop / "probe").exists()


def test_a_stage_that_cannot_start_is_told_and_tried_again(probed, project, command):
    probe = probed()
    (project.path / "value.txt").rename(project.path / "aside")
    code, out, _ = command("resume", probe.path, "--chain", "plan")
    assert code == 4
    assert "The next stage cannot start. scope: 'value.txt' matches no file" in out
    (project.path / "aside").rename(project.path / "value.txt")
    assert command("resume", probe.path)[0] == 3


def test_a_ticket_keeps_its_order_through_a_probe_and_a_block_has_the_files_of_the_plan(shop, rules_only):
    criteria = [
        "When a merchant answers 429, `deliver_webhook` retries the delivery.",
        "The wait lasts 2 seconds.",
        "Test deliveries do the same.",
    ]
    brief = "\n".join(["## Why", "Merchants lose orders.", "## Acceptance criteria", *(f"- {c}" for c in criteria)])
    probe = ar.probe("Retry failed webhook deliveries", repo=shop, brief=brief, mode="autonomous", scope="shop/**")
    known = json.loads((probe.path / "handoff.json").read_text())["known"]
    assert [each["text"] for each in known["statements"]][:3] == criteria
    assert known["behaviour"].startswith(criteria[0])
    plan = ar.blueprint(probe, mode="autopilot", tasks=False, chain="security")
    assert "Scope: shop/webhooks.py" in (plan.path / "handoff-security.txt").read_text()
