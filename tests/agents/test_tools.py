import base64
import json
import os
import signal

import psutil
import pytest

import autoresearch_nb as ar
from autoresearch_nb.frontends.mcp import reading, skill
from autoresearch_nb.registry import WORKFLOWS
from autoresearch_nb.workflows import workflow_named


def test_the_tools_come_from_the_registry(agent):
    tools = {tool.name: tool.input_schema["properties"] for tool in agent.portal.call(agent.client.list_tools).tools}
    assert {name: " ".join(sorted(arguments)) for name, arguments in tools.items()} == {
        "workflows": "workflow",
        "start": "options wait workflow",
        "runs": "repo",
        "show": "run wait",
        "reply": "replies run wait",
        "answer": "action answers by run wait",
        "revise": "by id run text wait",
        "assign": "by id run to wait",
        "export_questions": "out run to",
        "import_answers": "by path run wait",
        "update": "run wait",
        "steer": "budget hint hours idea iterations run",
        "stop": "run",
        "resume": "budget chain model run wait",
        "read": "name offset run",
        "read_results": "direction metric noise path plot segment",
        "check": "accept model only replies run",
        "compare": "model paths replies",
        "map": "run",
        "tickets": "github_repo run to yes",
    }
    assert tools["start"]["workflow"]["enum"] == [*WORKFLOWS, "fix"]
    for name in WORKFLOWS:
        assert list(agent.workflows(workflow=name)["options"]) == [*workflow_named(name).options.descriptions(), "out"]


def test_the_skill_is_served_printed_and_installed(agent, command, tmp_path):
    assert agent.client.instructions in command("skill")[1]
    assert len(agent.client.instructions.encode()) <= 2048  # Claude Code cuts it there
    path = tmp_path / "skills/autoresearch-nb/SKILL.md"
    assert [command("skill", "--out", tmp_path / "skills")[0] for _ in range(2)] == [0, 0]
    assert path.read_text() == skill.text()
    path.write_text("mine")
    assert (command("skill", "--out", tmp_path / "skills")[0], path.read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("tool", "arguments", "problem"),
    [
        ("start", {"workflow": "prob", "options": {}}, "Did you mean probe"),
        ("start", {"workflow": "probe", "options": {"topik": "x"}}, "Did you mean topic"),
        ("start", {"workflow": "probe", "options": {"topic": "x", "known": {}}}, "no option 'known'"),
        ("start", {"workflow": "probe", "options": {}}, "topic: there is none"),
        ("read", {"run": "x", "ofset": 1}, "Did you mean offset"),
        ("show", {"run": "missing"}, "is not a run"),
        ("show", {"run": "a\0b"}, "no path can hold"),
        ("answer", {"run": ""}, "not named"),
    ],
)
def test_bad_input_is_named(agent, tool, arguments, problem):
    with pytest.raises(ar.InputError, match=problem):
        agent.call(tool, **arguments)


def test_a_loop_takes_the_agents_edits_across_a_restart(connect, project, options, edit):
    with connect(project.path, "--allow-commands") as agent:
        state = agent.start(workflow="loop", options=options(accept=True, repo=None))
        run, (request,) = state["run"], state["requests_for_you"]
        assert "questions_for_the_person" not in state
        assert request["prompt"] in agent.text("read", run=run, name=request["id"])
        with pytest.raises(ar.InputError, match="was refused"):
            agent.reply(run=run, replies={request["id"]: {}}, wait=50)
        assert agent.show(run=run)["requests_for_you"][0]["problem"]
        state = agent.reply(**edit(state, "10", "5"))
        assert agent.stop(run=run)["status"] == "USER_INTERRUPT"
        with pytest.raises(ar.InputError, match="has stopped"):
            agent.reply(**edit(state, "5", "3"))
    with connect(project.path) as agent:
        assert [row["run"] for row in agent.runs()["runs"]] == [run]
        state = agent.reply(**edit(agent.resume(run=run), "5", "3"))
        assert (state["status"], state["ledgers"]["results"], "autoresearch-nb apply" in state["next"]) == (
            "BOUNDED",
            3,
            True,
        )
        assert len(json.dumps(state)) < 2500
        assert "try 5" in agent.text("read", run=run, name="results")
        assert "Lower it" in agent.text("read", run=run, name="handoff.json")
        summary, image = agent.call("read_results", path=run)
        assert ("3" in summary.text, base64.b64decode(image.data)[1:4]) == (True, b"PNG")
        assert "+3" in agent.text("read", run=run, name="diff")
    assert (project.path / "value.txt").read_text() == "10\n"


def test_a_chain_with_the_agent_as_its_model_across_a_restart(connect, shop):
    with connect(shop) as agent:
        state = agent.start(workflow="probe", options={"topic": "Retry failed webhook deliveries", "chain": "research"})
        first, waiting = state["run"], state["requests_for_you"]
        assert "questions_for_the_person" not in state
    with connect(shop) as agent:
        assert agent.show(run=first)["requests_for_you"] == waiting
        state = agent.reply_to_all(first)
        question, *_ = state["questions_for_the_person"]["questions"]
        agent.answer(run=first, answers={question["id"]: "At most 5 attempts."}, action="finish")
        for _ in range(10):
            if (state := agent.reply_to_all(first))["status"] == "NEEDS_ANSWERS":
                asked = state["questions_for_the_person"]["questions"]
                answers = {each["id"]: "Partners lose orders today." for each in asked if "kind" not in each}
                answers |= {each["id"]: each["options"][0] for each in asked if each.get("kind") == "choice"}
                agent.answer(run=first, answers=answers)
        assert (state["workflow"], state["earlier_stages"]) == ("research", [first])
        assert "At most 5 attempts." in (shop / first / "journal.jsonl").read_text()
        assert agent.text("read", run=state["run"], name=state["files"][0])
    run = ar.load(shop / first)
    assert (run.next.status.finished, run.reproduce().identical, run.next.reproduce().identical) == (True, True, True)


def test_the_persons_answers_are_passed_on_and_their_drafts_kept(agent, served, project):
    given = {"topic": "Retry failed deliveries", "repo": str(project.path), "model": "none"}
    state = agent.start(workflow="probe", options=given)
    first, second, *_ = (question["id"] for question in state["questions_for_the_person"]["questions"])
    driver = ar.load(served / state["run"])._driver
    driver.save_draft(driver.history.pending.key, {second: "It must never send twice."})
    state = agent.answer(run=state["run"], answers={first: "At most 5 attempts."}, action="finish")
    spec = agent.text("read", run=state["run"], name="probe-spec.md")
    assert ("5 attempts" in spec, "never send twice" in spec) == (True, True)


@pytest.mark.parametrize("ending", ["stop", "close", "signal"])
def test_long_work_returns_at_once_and_ends_cleanly(connect, project, options, wait_until, is_gone, tmp_path, ending):
    pid = tmp_path / "pid"
    given = options(verify=f"echo $$ > '{pid}'; sleep 600; cat value.txt", accept=True)
    with connect(project.path, "--allow-commands") as agent:
        state = agent.start(workflow="loop", options=given, wait=0)
        assert state["status"] == agent.show(run=state["run"], wait=0)["status"] == "RUNNING"
        wait_until(lambda: pid.exists() and pid.read_text())
        with pytest.raises(ar.InputError, match="is working"):
            agent.resume(run=state["run"])
        if ending == "stop":
            assert agent.stop(run=state["run"])["status"] == "USER_INTERRUPT"
        elif ending == "signal":
            server = psutil.Process(int(pid.read_text())).ppid()
            assert psutil.Process(server).ppid() == os.getpid()
            os.kill(server, signal.SIGTERM)
            wait_until(lambda: is_gone(server))
    wait_until(lambda: is_gone(pid.read_text()))
    assert ar.load(project.path / state["run"]).reason == "Stopped by the user."


def test_what_the_users_code_prints_stays_off_the_protocol(connect, project, options):
    code = "import os\ndef f(path):\n    print('noise', flush=True)\n    os.write(1, b'noise')\n    (path / 'value.txt').write_text('4')\n"
    project.write({"propose.py": code})
    faults = []

    async def note(message):
        faults.extend([message] if isinstance(message, Exception) else [])

    with connect(project.path, "--allow-commands", message_handler=note) as agent:
        state = agent.start(workflow="loop", options=options(proposer="propose.py:f", accept=True, iterations=1))
    assert (state["figures"]["best"], faults) == (4, [])


@pytest.mark.parametrize("text", ["a line\n" * 10_000, "x" * 70_000], ids=["lines", "one line"])
def test_pages_add_up_to_the_text(text):
    whole = ""
    while len(whole) < len(text):
        page = reading.page(text, len(whole))
        assert len(page) < 31_000
        whole += page.partition("\n[Cut at")[0]
    assert whole == text


def test_replies_that_are_sent_at_once_take_turns(agent, served, options, edit):
    run = agent.start(workflow="loop", options=options(accept=True))["run"]
    ar.load(served / run).answer({"consent": "Allow"})
    good = edit(agent.show(run=run), "10", "5") | {"wait": 50}
    bad = good | {"replies": dict.fromkeys(good["replies"], "no object")}
    calls = [agent.portal.start_task_soon(agent.client.call_tool, "reply", each) for each in (bad, bad, good)]
    assert [said for call in calls if "is working" in (said := call.result().content[0].text)] == []
    assert agent.show(run=run)["figures"]["best"] == 5
