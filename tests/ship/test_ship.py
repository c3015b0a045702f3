import json
import subprocess
import sys

import pytest

import autoresearch_nb as ar

FEATURE = "refs/heads/feature"


def choose(run, answer="yes"):
    (question,) = run.questions
    assert question.is_consent
    return run.answer({question.id: answer})


def handoff(run):
    return json.loads((run.path / "handoff.json").read_text())


def failing(run):
    return {
        row.item: row.result for row in run.ledgers["checklist"].itertuples() if row.result in ("BLOCKER", "WARNING")
    }


def test_a_pull_request_waits_for_consent_ships_what_was_checked_and_can_be_taken_back(ready):
    checked, run = ready.git("rev-parse", "HEAD"), ar.ship(repo=ready.path, guard="test -f app.py", reviewer="ann")
    assert (run.figures["score"], FEATURE in ready.remote(), "create" in ready.calls.read_text()) == (100, False, False)
    ready.write({"late.py": "x = 1\n"}, commit=True)
    assert choose(run).reason == "It was delivered and verified."
    assert ready.remote()[FEATURE] == checked
    assert run.reproduce().identical
    assert run.resume().status == "COMPLETE"
    assert ready.calls.read_text().count("gh pr create --head=feature --base=main --title=Work") == 1
    assert run.ledgers["ship-log"][["dry_run", "shipped", "verified"]].values.tolist() == [["pass"] * 3]

    back = choose(ar.ship(repo=ready.path, rollback=True, auto=True))
    assert (handoff(back)["status"], FEATURE in ready.remote()) == ("ROLLBACK", False)
    assert ready.calls.read_text().endswith("gh pr close feature\n")
    assert "nothing to take back" in ar.ship(repo=ready.path, rollback=True).reason


def test_a_blocker_holds_against_auto_and_force_until_it_is_mended(ready):
    ready.write({"test.sh": "exit 1\n"}, commit=True).write({"test.sh": "true\n"})
    run = ar.ship(repo=ready.path, guard="sh test.sh", auto=True, force=True)
    assert failing(run) == {"The tests pass": "BLOCKER", "Your edits are committed": "WARNING"}
    assert (run.status, run.questions, FEATURE in ready.remote()) == ("ERROR", [], False)
    ready.write({}, commit=True)
    assert (run.resume().status, ready.remote()[FEATURE]) == ("COMPLETE", ready.git("rev-parse", "HEAD"))
    assert run.reproduce().identical


def test_warnings_need_force_or_a_person_and_a_removed_secret_still_blocks(ready):
    ready.write({"app.py": "# TODO: more\n"}, commit=True)
    run = ar.ship(repo=ready.path, auto=True)
    assert run.questions[0].options[0] == "Yes: deliver it, in spite of 1 warning"
    assert (handoff(choose(run, "no"))["status"], FEATURE in ready.remote()) == ("DRY_RUN", False)
    secret = "ghp_" + "a1" * 12
    ready.write({"app.py": f'KEY = "{secret}"\n'}, commit=True).write({"app.py": "KEY = None\n"}, commit=True)
    run = ar.ship(repo=ready.path, checklist_only=True)
    assert failing(run) == {"No secrets in the commits": "BLOCKER"}
    assert not [path for path in run.path.rglob("*.*") if secret in path.read_text()]


def test_a_push_to_the_main_branch_is_taken_back_by_a_new_commit(ready):
    ready.git("checkout", "-qB", "main")
    assert ar.ship(repo=ready.path, auto=True).figures["delivered"] == 1
    choose(ar.ship(repo=ready.path, rollback=True))
    tip = ready.remote()["refs/heads/main"]
    assert (ready.git("rev-parse", f"{tip}^"), ready.git("diff", tip, "main^")) == (ready.git("rev-parse", "main"), "")


def test_a_release_and_a_package(ready):
    ready.git("checkout", "-qB", "main")
    ready.write({"pyproject.toml": '[project]\nversion = "1.2.0"\n', "CHANGELOG.md": "## 1.2.0\n"}, commit=True)
    run = ar.ship(repo=ready.path, auto=True)
    assert (handoff(run)["shipment"]["type"], run.status, "refs/tags/v1.2.0" in ready.remote()) == (
        "code-release",
        "COMPLETE",
        True,
    )
    package = ar.ship(repo=ready.path, type="package")
    assert (package.questions[0].why, "upload" in ready.calls.read_text()) == (
        "This cannot be taken back from here.",
        False,
    )
    choose(package)
    assert [line.split()[1] for line in ready.calls.read_text().splitlines()[-3:]] == ["build", "check", "upload"]
    ready.write({"app.py": "x = 1\n"}, commit=True)
    again = ar.ship(repo=ready.path, type="code-release", dry_run=True)
    assert failing(again) == {"The version is new": "BLOCKER", "Breaking changes are noted": "WARNING"}


@pytest.mark.slow
def test_a_delivery_that_was_killed_is_never_repeated_unasked(ready, wait_until):
    deliver = f'echo sent >> "{ready.calls}"; [ "$(grep -c sent "{ready.calls}")" = 2 ] || sleep 60'
    given, out = (
        {"repo": ready.path, "type": "code-pr", "deliver": deliver, "auto": True, "force": True},
        ready.path / "run",
    )
    flags = ["--repo", ready.path, "--type", "code-pr", "--deliver", deliver, "--auto", "--force", "--out", out]
    with subprocess.Popen([sys.executable, "-m", "autoresearch_nb", "ship", *flags]) as process:
        wait_until(lambda: "sent" in ready.calls.read_text())
        process.kill()
    run = ar.load(out).resume().resume()
    assert run.questions[0].text == "Did this command take effect?"
    assert ar.ship(**given).questions[0].options[0].endswith("in spite of 1 warning")
    assert (run.reproduce().identical, ready.calls.read_text()) == (True, "sent\n")
    assert (choose(run, "no").status, ready.calls.read_text()) == ("COMPLETE", "sent\nsent\n")


@pytest.mark.slow
def test_an_agent_can_neither_consent_nor_get_round_that_with_auto(ready, connect):
    with connect(ready.path) as agent:
        assert "target" in agent.workflows(workflow="fix")["options"]
        state = agent.start(workflow="ship", options={"auto": True, "model": "none"})
        assert "without another question" in json.dumps(state["consent_needed"])
        run = ar.ship(repo=ready.path, model="caller")
        (question,) = run.reply({run.requests[0].id: None}).questions
        with pytest.raises(ar.InputError, match="Only the person"):
            agent.answer(run=str(run.path), answers={question.id: "yes"})
    assert FEATURE not in ready.remote()


def test_a_failed_step_is_not_repeated_and_monitoring_notices_a_fault(ready):
    given = {"repo": ready.path, "type": "code-pr", "auto": True}
    run = ar.ship(**given, deliver=f'echo sent >> "{ready.calls}"; exit 3')
    assert (run.resume().status, ready.calls.read_text()) == ("ERROR", "sent\n")
    run = ar.ship(**given, deliver="true", verify=f'grep sent "{ready.calls}" && : > "{ready.calls}"', monitor=0.001)
    assert (run.status, list(run.ledgers["ship-log"].verified)) == ("ERROR", ["pass", "fail"])


def test_after_a_loop_its_branch_is_rehearsed_and_then_can_be_delivered(ready):
    loop = ar.loop(**ready.config(), model="caller", iterations=1, chain="ship")
    loop.reply(
        {loop.requests[0].id: {"description": "Less", "edits": [{"path": "value.txt", "old": "10", "new": "7"}]}}
    )
    assert "value went from 10 to 7" in loop.requests[0].prompt
    ship = loop.reply({loop.requests[0].id: {"title": "Lower the value", "body": "It is 7."}}).next
    assert (ship.reason, handoff(ship)["status"]) == ("The dry run passed. Nothing was delivered.", "DRY_RUN")
    assert list(ready.remote()) == ["refs/heads/main"]
    assert "--title=Lower the value" in ship.reopen().questions[0].preview
    choose(ship)
    assert ready.git("show", ready.remote()[f"refs/heads/{handoff(loop)['branch']}"] + ":value.txt") == "7"


def test_only_a_person_sends_out_what_was_never_committed_and_only_once(ready):
    (ready.calls.parent / "bin/gh").write_text("#!/bin/sh\nexit 1\n")
    ready.write({"diary.txt": "Private\n"})
    loop = ar.loop(**ready.config(), iterations=1, proposer=lambda at: (at.path / "value.txt").write_text("7\n"))
    ship = ar.ship(loop, auto=True, force=True)
    assert ("when the loop began, in `diary.txt`" in repr(ship), len(ready.remote())) == (True, 1)
    assert choose(ship).figures["delivered"] == 1
    again = ar.ship(loop, auto=True, force=True)
    assert ("There is something to ship: no. origin has all of" in repr(again), again.questions) == (True, [])


def test_a_check_that_is_not_installed_is_said_to_be_so(ready):
    run = ar.ship(repo=ready.path, guard="no-such-runner -q", checklist_only=True)
    assert "BLOCKER The tests pass: no. `no-such-runner -q` is not installed." in repr(run)


@pytest.mark.parametrize(
    ("severity", "status", "level"),
    [("HIGH", "confirmed", "BLOCKER"), ("MEDIUM", "confirmed", "WARNING"), ("LOW", "confirmed", "INFO"), ("CRITICAL", "minority", "INFO"), ("HIGH", "disproven", None)],
)  # fmt: skip
def test_earlier_findings(tmp_path, severity, status, level):
    known = {"issues": [{"title": "It leaks", "severity": severity, "status": status, "stage": "predict"}]}
    run = ar.ship(repo=tmp_path, type="sales", known=known, checklist_only=True)
    assert run.ledgers["checklist"].set_index("item").result.get("Earlier findings are closed") == level


def test_other_types_are_the_persons_checklist_and_need_no_git(tmp_path):
    (tmp_path / "post.md").write_text("# News\n")
    run = ar.ship("post.md", repo=tmp_path, auto=True)
    answers = {question.id: "yes" for question in run.questions}
    assert run.answer(answers | {"item-links": ""}).reason.startswith("Not ready: 1 blocker (links)")
    assert choose(run.resume().answer(answers | {"item-images": "n/a"})).figures["score"] == 100


@pytest.mark.parametrize(
    ("given", "said"),
    [({"target": "featur"}, "Did you mean feature"), ({"remote": "up"}, "no 'up'"), ({"base": "dev"}, "no branch 'dev'"), ({"type": "boat"}, "code-pr")],
)  # fmt: skip
def test_bad_options(ready, given, said):
    with pytest.raises(ar.InputError, match=said):
        ar.ship(**given, repo=ready.path)
