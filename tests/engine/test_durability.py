import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.probe import steps

ROUNDS = [
    {"r1q3": "Payloads are at most 1 MB", "r1q4": "5"},
    {"r2q1": "All payloads are at least 5 MB"},
    {"r3q1": "first"},
]


def play(run):
    while run.questions and (number := int(run.questions[0].id[1])) <= len(ROUNDS):
        run.answer(ROUNDS[number - 1])
    return run


def test_a_crash_after_or_inside_any_record_resumes_to_the_same_result(start, tmp_path):
    whole = play(start())
    lines = (whole.path / "journal.jsonl").read_bytes().splitlines(keepends=True)
    for count in range(1, len(lines)):
        folder = tmp_path / f"crash-{count}"
        folder.mkdir()
        (folder / "journal.jsonl").write_bytes(b"".join(lines[:count]) + lines[count][: 20 * (count % 2)])
        run = ar.load(folder)
        run._controller.advance(attended=True)  # attended, since the page that is otherwise written is slow
        while run.questions and not run.questions[0].id.startswith("r4"):
            first = run.questions[0].id
            run.answer({} if first == "atoms" else ROUNDS[int(first[1]) - 1], review=True)
        assert run._driver.history.events == whole._driver.history.events, count


def test_stopping_before_any_answer_leaves_no_folder(start, shop):
    run = start().stop()
    assert (run.status, run.path) == ("USER_INTERRUPT", None)
    assert not (shop / "probe").exists()


def test_stopping_later_keeps_the_rounds_and_resumes(start):
    run = start().answer(ROUNDS[0])
    waiting = run.questions
    assert json.loads((run.stop().path / "handoff.json").read_text())["status"] == "USER_INTERRUPT"
    again = ar.load(run.path).resume()
    assert (again.questions, again.figures["constraints"]) == (waiting, 2)


def test_a_failure_is_recorded_and_loses_no_answer(start, monkeypatch):
    run = start()
    with monkeypatch.context() as patch:
        patch.setattr(steps, "cross_check", lambda *_: 1 / 0)
        run.answer(ROUNDS[0])
    assert (run.status, run.reason) == ("ERROR", "ZeroDivisionError: division by zero")
    assert ar.load(run.path).resume().figures["constraints"] == 2


def test_answers_for_a_round_that_another_process_submitted_are_refused(start):
    run = start()
    other = ar.load(run.path)
    run.answer(ROUNDS[0])
    with pytest.raises(ar.InputError, match="answered already"):
        other.answer({"r1q1": "late"})


def test_out_continues_its_run_and_refuses_another(start, tmp_path):
    start(out=tmp_path / "run").answer(ROUNDS[0])
    assert start(out=tmp_path / "run").questions[0].id == "r2q1"
    with pytest.raises(ar.InputError, match="another depth"):
        start(out=tmp_path / "run", depth="deep")


def test_runs_started_together_get_their_own_folders_and_are_not_scanned(start):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: start(), range(3)))
    assert len({run.path for run in runs}) == 3
    assert start().questions == runs[0].questions


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'{"type": "result"', b'{"type: "result"', "damaged at line 4"),
        (b'{"format": 1', b'{"format": 2', "has format 2"),
    ],
)
def test_a_damaged_or_newer_journal_is_named(start, old, new, message):
    journal = start().path / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(old, new, 1))
    with pytest.raises(ar.InputError, match=message):
        ar.load(journal.parent)


def test_reproduce_needs_no_project_and_names_changed_inputs(start, shop, tmp_path):
    run = play(start(out=tmp_path / "run"))
    (shop / "shop/channels.py").write_text("")
    assert (run.reproduce().identical, run.reproduce().changed_inputs) == (True, [str(shop / "shop/channels.py")])
    shutil.rmtree(shop)
    assert ar.load(run.path).reproduce().identical


def test_reproduce_reports_the_first_difference(start, command):
    journal = play(start()).path / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"net_new": 2', '"net_new": 9', 1))
    code, out, _ = command("reproduce", journal.parent)
    assert code == 4
    assert "differs at net_new: recorded 9, replayed 2" in out
