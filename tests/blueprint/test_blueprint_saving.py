import codecs
import itertools
import json
import re
import shutil
import subprocess
import sys

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.blueprint import store


def again(run, say, tier="deep"):
    return say(run.reopen(), "tier", tier, "proceed")


def test_each_criterion_has_one_task_and_one_test_in_dependency_order(plan, docs):
    run = plan()
    tasks, number = [docs.fields(path) for path in docs.tasks], docs.fields()["plan-id"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-001-retry-failed-webhook-deliveries-backoff.md", docs.plans[0].name)
    assert docs.tasks[1].name == "TASK-002-delivery-attempted-6-times.md"
    assert [(task["unit"], task["priority"]) for task in tasks] == [
        ("U1", "P0"),
        ("U2a", "P1"),
        ("U2b", "P1"),
        ("U3", "P2"),
    ]
    assert [[each[-3:] for each in task["dependencies"]] for task in tasks] == [[], ["T01"], ["T01"], ["T02", "T03"]]
    assert [task["files"]["test"] for task in tasks] == [["tests/test_webhooks.py"]] * 4
    assert run.ledgers["tasks"].test.is_unique
    for path in docs.tasks:
        assert re.findall(r"\*\*(\w+):\*\*", path.read_text()) == ["Red", "Green", "Refactor"]
        assert path.read_text().count("- [ ]") == 1
    manifest = json.loads((run.path / "handoff.json").read_text())["plan"]
    assert (manifest["plan-id"], manifest["task-count"]) == (number, 4)
    assert [docs.root / task["path"] for task in manifest["tasks"]] == docs.tasks
    assert (run.path / "checklist.md").read_text().splitlines()[3] == (
        "- [ ] T02 (P1): A delivery is attempted 6 times. Files: `shop/webhooks.py`. "
        "Test: `test_delivery_attempted_6_times` in `tests/test_webhooks.py`. After T01."
    )


def test_every_link_leads_somewhere_and_no_path_is_absolute(plan, docs):
    plan(tier="deep")
    written = [docs.root / name for name in docs.all() if name.startswith(("docs/plans", "docs/tasks"))]
    assert {path.suffix for path in written} == {".md"}
    assert {path.parent.name for path in written} >= {".scope", ".research", ".design"}
    for path in written:
        assert str(docs.root) not in path.read_text()
        for target in re.findall(r"\]\(([^)#]+)", path.read_text()):
            assert (path.parent / target).exists(), (path, target)


def test_generating_again_replaces_the_row_and_keeps_ticks(plan, say, docs):
    run = plan()
    tasks = docs.tasks[0].with_name("index.md")
    tasks.write_text(tasks.read_text().replace("[ ] T02", "[x] T02") + "\nAsk Kim first.\n")
    was = tasks.read_text()
    again(run, say)
    assert (len(docs.plans), docs.fields()["version"], tasks.read_text()) == (1, "1.1", was)
    (row,) = docs.index.read_text().splitlines()[4:]
    assert row.endswith("| Retry failed webhook deliveries with backoff | deep | fast | LOW | Medium | ready |")


def test_an_edited_plan_or_task_is_never_overwritten(plan, say, docs):
    run = plan()
    edited = {path: path.read_text() + "\nMine.\n" for path in (docs.plans[0], docs.tasks[0])}
    for path, text in edited.items():
        path.write_text(text)
    again(again(run, say), say, "standard")
    assert {path: path.read_text() for path in edited} == edited
    (new,) = (path for path in docs.plans if path not in edited)
    assert (new.name.endswith(".new.md"), docs.fields(new)["tier"]) == (True, "standard")
    assert "so it was left alone" in str(run)


def test_tasks_that_the_plan_no_longer_has_go_unless_they_were_edited(plan, say, docs):
    run = plan()
    docs.tasks[3].write_text("Mine.")
    first, second, _ = say(run.reopen(), "units").questions[0].rows
    say(run, [first, second | {"criteria": "A delivery is attempted 6 times."}], "proceed")
    assert [path.name[:8] for path in docs.tasks] == ["TASK-001", "TASK-002", "TASK-004"]


def test_an_id_is_the_highest_in_use_plus_one(plan, docs):
    day = plan()._driver.history.state.number[:10]
    docs.write({f"docs/archives/plans/{day}-007-old.md": "Old."})
    plan("Log every order")
    assert docs.fields()["plan-id"] == f"{day}-008"


def test_a_run_whose_id_was_taken_while_it_waited_takes_the_next(plan, docs):
    waiting = plan(mode="smart", tier="deep")
    plan("Log every order")
    waiting.answer({"plan": "proceed"})
    fields = docs.fields()
    assert (fields["plan-id"][-3:], fields["design-id"][-10:], len(docs.plans)) == ("002", "002-design", 2)
    assert "Another plan took the id" in str(waiting)


@pytest.mark.slow
def test_blueprints_in_two_processes_at_once_get_different_ids(shop, rules_only, docs):
    words = ["--criteria", "A delivery is attempted 6 times.", "--mode", "autopilot", "--tasks", "--repo", shop]
    command = [sys.executable, "-m", "autoresearch_nb", "blueprint", "Retry failed webhook deliveries", *words]
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait(300) for process in running] == [0, 0]
    assert [docs.fields(path)["plan-id"][-3:] for path in docs.plans + docs.tasks] == ["001", "002"] * 2
    assert docs.index.read_text().count("| ready |") == 2


@pytest.mark.parametrize(
    ("mark", "encoding"), [(b"", "cp1252"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_an_index_keeps_its_columns_its_encoding_and_its_other_text(plan, docs, mark, encoding):
    old = (
        "# Plans of the café\r\n\r\n| Plan | Title | Status | Owner |\r\n|--|--|--|--|\r\n| x | Menü | done | Zoë |\r\n"
    )
    docs.write({"docs/plans/index.md": mark + f"{old}\r\nThe end.".encode(encoding)})
    plan()
    text = docs.index.read_bytes().removeprefix(mark).decode(encoding)
    assert text.startswith(old)
    assert text.endswith("| Retry failed webhook deliveries with backoff | ready |  |\r\n\r\nThe end.\r\n")


def test_an_index_that_is_not_text_costs_a_warning(plan, docs):
    docs.write({"docs/plans/index.md": bytes(range(256))})
    run = plan()
    assert (run.status, docs.index.read_bytes()) == ("COMPLETE", bytes(range(256)))
    assert "is not text" in str(run)


def test_a_folder_that_cannot_be_made_is_an_error_to_resume_from(plan, docs):
    docs.write({"docs/plans": "a file"})
    run = plan()
    assert (run.status, "Cannot write" in run.reason) == ("ERROR", True)
    (docs.root / "docs/plans").unlink()
    assert run.resume().status == "COMPLETE"


@pytest.mark.parametrize(
    ("fate", "plans", "row"),
    [("create-new", 2, "ready"), ("resume", 2, "superseded"), ("archive", 1, "archived"), ("delete", 1, None)],
)
def test_a_related_plan_meets_its_fate_only_when_the_new_one_is_saved(plan, say, docs, tmp_path, fate, plans, row):
    plan()
    was, sheet = docs.all(), tmp_path / "answers.yml"
    sheet.write_text("existing: review")
    run = plan(mode="smart", tier="deep", criteria="Each attempt times out after 5 seconds.", answers=sheet)
    assert "- A delivery is attempted 6 times." in run.questions[0].preview
    run.answer({"existing": fate})
    assert docs.all() == was
    run.answer({"plan": "proceed"})
    assert (len(docs.plans), docs.fields()["plan-id"][-3:]) == (plans, "002")
    assert re.findall(r"-001\].* (\w+) \|\n", docs.index.read_text()) == [row] * bool(row)
    assert ("attempted 6 times" in docs.text) == (fate == "resume")
    assert sum("\nstatus: superseded\n" in path.read_text() for path in docs.plans) == (fate == "resume")
    assert set(run.ledgers["tasks"].criterion) <= {
        *(
            "Each attempt times out after 5 seconds.",
            "A test delivery stays as it is.",
            "A delivery is attempted 6 times.",
        ),
        *("When a merchant answers 404, the delivery is not retried.", "The README describes the retries."),
    }


def test_a_kill_after_any_record_resumes_to_the_same_files(plan, docs, tmp_path):
    whole = plan(out=tmp_path / "whole")
    lines, wanted = (whole.path / "journal.jsonl").read_bytes().splitlines(keepends=True), docs.all()
    opened = next(at for at, line in enumerate(lines) if b'"Opened"' in line)
    saved = next(at for at, line in enumerate(lines) if b'"Saved"' in line)
    for count in range(opened, len(lines)):
        for name in ("plans", "tasks") if count < saved - 1 else ():
            shutil.rmtree(docs.root / "docs" / name)
        folder = tmp_path / f"kill-{count}"
        folder.mkdir()
        (folder / "journal.jsonl").write_bytes(b"".join(lines[:count]) + lines[count][: 20 * (count % 2)])
        assert (ar.load(folder).resume().status, docs.all()) == ("COMPLETE", wanted), count


def test_a_kill_at_any_write_resumes_to_the_same_files(plan, docs, monkeypatch):
    def files():
        return {name: re.sub(rb"(?m)^(?:run|timestamp): .*", b"", data) for name, data in docs.all().items()}

    real = store.write_atomically
    plan()
    wanted = files()
    for point in itertools.count():
        for name in ("plans", "tasks"):
            shutil.rmtree(docs.root / "docs" / name)
        writes = itertools.count()

        def write(path, data, writes=writes, point=point):
            real(path, data)
            if next(writes) == point:
                raise SystemExit

        monkeypatch.setattr(store, "write_atomically", write)
        folder = docs.root.parent / f"run-{point}"
        try:
            plan(out=folder)
        except SystemExit:
            assert (ar.load(folder).resume().status, files()) == ("COMPLETE", wanted), point
        else:
            break
    assert point == 11
