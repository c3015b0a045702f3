"""Changing what a probe was told, and asking somebody else."""

import json
import re
from datetime import datetime

import ipywidgets as widgets
import pytest
from test_with_a_model import FIVE, SURVEY, agenda, atoms, give, page, reading, said

import autoresearch_nb as ar

DAY, TWO_DAYS = "A delivery expires after 24 hours.", "A delivery expires after 48 hours."


def needed(run):
    return dict(run.decisions[["id", "question"]].values.tolist())


def history(run):
    return run.history[["by", "id", "action", "was", "now"]].values.tolist()


def asked(run):
    return [question.text for question in run.questions]


def test_a_finished_probe_is_rewritten_checked_again_and_says_who_changed_what(start):
    run = start().finish({"r1q1": f"{DAY} Merchants see each attempt.", "r1q2": "Log the status code."}, by="Ann")
    status = run.status
    run.revise("r1q1", f"{TWO_DAYS} Merchants see each attempt.", by="Bob")
    assert (run.status, "24 hours" in page(run), TWO_DAYS in page(run)) == (status, False, True)
    assert run.ledgers["constraints"][["id", "by"]].values.tolist() == [["a4", "Bob"], ["a2", "Ann"], ["a3", "Ann"]]
    run.revise("a3", DAY, by="Cy")
    assert needed(run)["c1"] == f'Bob said "{TWO_DAYS[:-1]}", and Cy said "{DAY[:-1]}". Which should hold?'
    assert page(run).split("\n\n")[1:3] == ["## Decisions still needed", f"**c1.** {needed(run)['c1']}"]
    run.revise("a3", "", by="Cy")
    assert "c1" not in needed(run)
    assert [(by, action) for by, _, action, *_ in history(run)] == [
        ("Bob", "revised"),
        ("Cy", "revised"),
        ("Cy", "withdrawn"),
    ]
    assert history(run)[1][3:] == ["Log the status code.", DAY]
    assert "Cy" in page(run, "history.tsv")
    assert ar.load(run.path).reproduce().identical


def test_a_change_is_held_against_the_code_and_a_withdrawn_answer_is_open_again(start):
    run = start().finish({"r1q1": "An order holds at most 50 items."})
    assert run.ledgers["hidden-assumptions"].empty
    run.revise("r1q1", "An order holds at most 100 items.")
    assert list(run.ledgers["hidden-assumptions"].resolution) == ["Open"]
    run.revise("c1", "Change the code")
    assert "departs from today's code" in page(run)
    run.revise("r1q1", "")
    assert (atoms(run), "r1q1" in needed(run), "departs" in page(run)) == ([], True, False)


def test_a_settled_conflict_can_be_settled_the_other_way_and_what_lost_is_asked_about(start):
    run = start().answer({"r1q1": DAY, "r1q2": TWO_DAYS}).finish({"r2q1": "Keep the first"})
    assert atoms(run) == [DAY]
    assert atoms(run.revise("r2q1", "Keep the second")) == [TWO_DAYS]
    run.revise("r1q2", "Log the status code.")
    assert "was dropped in favour of" in needed(run)["a1"]
    assert sorted(atoms(run.revise("a1", "It holds"))) == [DAY, "Log the status code."]
    assert "a1" not in needed(run)


def test_an_open_round_loses_the_questions_that_followed_from_the_old_words(start):
    run = start().answer({"r1q1": DAY, "r1q2": TWO_DAYS})
    before = asked(run)
    run._driver.save_draft("round-2", {"r2q5": "typed"})
    run.revise("r1q2", "Log the status code.")
    assert "48 hours" in before[0]
    assert asked(run) == [text for text in before if "48 hours" not in text]
    assert run._driver.history.drafts == {"r2q5": "typed"}
    assert run.finish().reproduce().identical


def test_what_was_said_twice_outlives_one_withdrawal(start):
    run = start().finish({"r1q1": DAY, "r1q2": DAY}).revise("r1q1", "")
    assert run.ledgers["constraints"][["atom", "source"]].values.tolist() == [[DAY, "r1q2"]]


def test_an_unknown_id_changes_nothing(start):
    run = start().finish({"r1q1": DAY})
    with pytest.raises(ar.InputError, match="no question, statement or conflict 'r9q1'"):
        run.revise("r9q1", "Anything")
    with pytest.raises(ar.InputError, match="Say who"):
        run.assign("r1q2", " ")
    assert history(run) == []


def test_an_answers_file_changes_an_old_answer_and_never_undoes_a_later_change(start, tmp_path, command):
    run, file = start().answer({"r1q1": DAY}, by="Ann"), tmp_path / "answers.yml"
    file.write_text(f"r1q1: {TWO_DAYS}\n")
    assert "Taken from the file: r1q1" in command("resume", run.path, "--answers", file)[1]
    assert atoms(run) == [TWO_DAYS]
    run.revise("r1q1", "Log the status code.").resume(file)
    assert (atoms(run), "has an earlier answer to r1q1" in repr(run)) == (["Log the status code."], True)
    table = run.path / "questions-asked.tsv"
    table.write_text(table.read_text().replace("Log the status code.", "Log the whole response."))
    assert atoms(run.resume()) == ["Log the whole response."]


@pytest.mark.parametrize(
    "answer", ["I don't know, ask the payments team", "I don’t know. Ask the payments team.", "/ask payments team"]
)
def test_a_question_that_is_handed_on_is_not_asked_again(start, answer):
    run = start()
    text = run.questions[1].text
    run.answer({"r1q1": "Ask the merchant for a new address.", "r1q2": answer})
    assert atoms(run) == ["Ask the merchant for a new address."]
    for _ in range(2):
        assert not any(text in each for each in asked(run))
        run.answer({})
    assert run.decisions.query("to != ''")[["id", "to"]].values.tolist() == [["r1q2", "payments team"]]
    assert "**r1q2, for payments team.**" in page(run)


def test_a_markdown_file_goes_out_and_comes_back_without_closing_the_round(start):
    run = start().assign("r1q2", "Dana").assign("r1q3", "Dana").assign("r1q4", "Eve")
    sheet = run.export_questions("dana", "md")
    assert sheet.read_text().count("## Question") == 2
    filled = sheet.read_text().replace("**Answer:**", f"Answer: {DAY}", 1).replace("name:** dana", "name:** Dana")
    sheet.write_text(filled.replace("\n", "\r\n"), encoding="utf-16")
    with pytest.raises(ar.InputError, match="no blank form"):
        run.export_questions("Dana", "md")
    run.import_answers(sheet).import_answers(sheet)
    assert run.ledgers["constraints"][["atom", "by"]].values.tolist() == [[DAY, "Dana"]]
    assert [question.id for question in run.questions] == ["r1q1", "r1q5"]
    assert list(run.decisions.query("to != ''").id) == ["r1q3", "r1q4"]
    with pytest.raises(ar.InputError, match="another run"):
        start("Sign each webhook with a secret").import_answers(sheet)
    with pytest.raises(ar.InputError, match="wait for Dana and Eve"):
        run.export_questions("Fay")


def test_the_form_needs_nothing_else_and_keeps_text_as_text(start):
    run = start("Retry <script>alert(1)</script> deliveries").assign("r1q1", '"><b>Dana')
    form = run.export_questions('"><b>Dana')
    html = form.read_text()
    assert (html.count("<script>"), html.count("<textarea name="), "<b>Dana" in html, "http" in html) == (
        1,
        1,
        False,
        False,
    )
    with pytest.raises(ar.InputError, match="holds no answers"):
        run.import_answers(form)


@pytest.mark.parametrize(
    ("first", "second", "is_conflict"),
    [
        ("5", "7", True),
        ("Drop it", "Email the merchant", True),
        ("5", "At most five attempts", False),
        (DAY, DAY, False),
        ("Keep it as it is", "5", True),
        ("Keep it as it is", "3", False),
        ("Each attempt is written to the log.", "The README must document the option.", False),
        ("5 attempts", "Over 10 minutes", False),
    ],
)
def test_two_answers_to_one_question_are_a_conflict_with_both_names(start, tmp_path, first, second, is_conflict):
    run, file = start().finish({"r1q4": first}, by="Ann"), tmp_path / "bob.json"
    file.write_text(json.dumps({"by": "Bob", "r1q4": second}))
    found = run.import_answers(file).ledgers["contradictions"].query("tier == 'conflict'")
    assert found[["first_by", "second_by"]].values.tolist() == [["Ann", "Bob"]] * is_conflict
    assert list(run.ledgers["questions-asked"].query("id == 'r1q4'").by) == ["Ann", "Bob"]


def test_answers_that_add_up_both_stay_in_the_spec_and_are_listed_with_both_names(start, tmp_path):
    other, file = "The README must document the option.", tmp_path / "bob.json"
    file.write_text(json.dumps({"by": "Bob", "r1q1": other}))
    run = start().finish({"r1q1": DAY}, by="Ann").import_answers(file)
    assert (f"{DAY} (Ann)" in page(run), f"{other} (Bob)" in page(run), "c1" in needed(run)) == (True, True, False)
    assert run.ledgers["contradictions"][["tier", "first_by", "second_by"]].values.tolist() == [
        ["worth a look", "Ann", "Bob"]
    ]
    assert run.map().answer[0].startswith(f"Ann: {DAY} / Bob: {other}")


def test_words_that_come_to_nothing_are_not_lost_in_silence(start):
    run = start().finish({"r1q1": DAY, "r1q2": TWO_DAYS}).revise("c1", "Keep the first").revise("c1", "banana")
    assert history(run)[-1][2:] == ["not understood", "Keep the first", "banana"]
    assert 'c1 is open, since "banana" does not settle it' in repr(run)
    name = re.search(r"Revise (a\d) to make it one", repr(run.revise("r1q2", "Could it be logged?")))[1]
    assert "It is logged." in atoms(run.revise(name, "It is logged."))
    assert [line[2] for line in history(run.revise("a1", "").revise("a1", ""))].count("withdrawn") == 1


def test_a_question_that_quotes_a_whole_answer_names_its_author_and_goes_with_any_sentence_of_it(start):
    run = start().answer({"r1q1": "Merchants see attempts. Support resends one."}, by="Ann")
    name = next(each.id for each in run.questions if "attempts. Support resends" in each.text)
    sheet = run.export_questions(out="md").read_text()
    assert ('Ann said "Merchants' in sheet, "ou said" in sheet) == (True, False)
    assert name not in needed(run.revise("a2", ""))


def test_what_followed_from_a_statement_is_asked_about_with_a_model_too(start):
    run = give(give(start(model="caller"), SURVEY), FIVE).answer({"r1q1": DAY})
    give(give(run, reading(r1q1=[said("n1", DAY)])), agenda("What happens then?", "Who is told?", rests_on=["a1"]))
    give(run.answer({"r2q1": "It is deleted."}), reading(r2q1=[said("n1", "It is deleted.")]))
    assert "r2q2" in needed(give(run, agenda("What of F?")))
    assert "r2q2" not in needed(run.revise("a1", ""))
    assert "followed from" in needed(run)["a2"]


def test_a_conflict_that_two_people_settle_differently_stays_open(start, tmp_path):
    run, file = start().finish({"r1q1": DAY, "r1q2": TWO_DAYS}), tmp_path / "bob.yml"
    file.write_text("by: Bob\nc1: Keep the second\n")
    run.revise("c1", "Keep the first", by="Ann").import_answers(file)
    assert needed(run)["c1"].endswith('Ann chose "Keep the first", and Bob chose "Keep the second".')
    assert atoms(run.revise("c1", "Keep the second")) == [TWO_DAYS]


def test_a_model_reads_a_referral_a_change_and_a_second_opinion(start, tmp_path):
    run = give(give(start(model="caller"), SURVEY), FIVE)
    run.answer({"r1q1": DAY, "r1q2": "Log it.", "r1q3": "Frag das Zahlungsteam"}, by="Ann")
    reply = reading(r1q1=[said("n1", DAY)], r1q2=[said("n2", "Log it.")])
    reply["readings"].append({"id": "r1q3", "outcome": "skipped", "statements": [], "ask": "Zahlungsteam"})
    assert "Handed to Zahlungsteam" in give(run, reply).requests[0].prompt
    give(run, agenda("What of F?")).finish()
    give(run, {"paragraphs": [{"states": ["a1", "a2"], "text": "It lasts 24 hours."}], "overview": ""})
    run.revise("r1q1", TWO_DAYS, by="Ann")
    assert (run.status, DAY in run.requests[0].prompt) == ("NEEDS_ANSWERS", False)
    give(run, reading(r1q1=[said("n1", TWO_DAYS)]))
    give(run, {"paragraphs": [{"states": ["a3", "a2"], "text": "It lasts 48 hours."}], "overview": ""})
    assert (run.status.finished, "It lasts 48 hours." in page(run), "24 hours" in page(run)) == (True, True, False)
    (file := tmp_path / "bob.yml").write_text(f"by: Bob\nr1q1: {DAY}\n")
    give(run.import_answers(file), reading(r1q1=[said("n1", DAY, replaces=["a3"])]))
    assert needed(run)["c1"].startswith(f'Ann said "{TWO_DAYS[:-1]}", and Bob said')
    give(run.revise("a2", "Log the code."), reading(a5=[said("a5", "Log the code.")]))
    assert (run.status.finished, "Log the code." in atoms(run), run.reproduce().identical) == (True, True, True)


def test_the_commands(start, command):
    path = start().finish({"r1q1": DAY}).path
    assert command("revise", path, "r1q1", f"- {TWO_DAYS}", "--by", "Bob")[0] == 0
    assert json.loads(command("assign", path, "r1q2", "Dana", "--json")[1])["decisions"][0]["to"] == "Dana"
    sheet = path / command("export-questions", path, "--to", "Dana", "--out", "md")[1].strip()
    sheet.write_text(sheet.read_text() + DAY)
    assert "To decide: c1 Bob said" in command("import-answers", path, sheet)[1]
    assert command("revise", path, "a99", "Text")[0] == 2


def test_the_panel(start, panels):
    run = start()
    panel = run.panel()

    def press(label):
        panels.press(panel, label)
        panel.stages._team.worker.join()

    panels.find(panel, widgets.Text, "Your name")[0].value = "Ann"
    panels.find(panel, widgets.Textarea, "Answer to r1q1")[0].value = DAY
    panels.find(panel, widgets.ToggleButton, "Ask someone else")[1].value = True
    panels.find(panel, widgets.Text, "Who is to answer r1q2")[0].value = "Dana"
    for _ in ("the round", "its review"):
        panels.press(panel, "Enough, write it up" if run.questions[0].id == "r1q1" else "Write it up")
        run.wait()
    panels.find(panel, widgets.Dropdown, "What to change")[0].value = "r1q1"
    panels.find(panel, widgets.Textarea, "New words")[0].value = TWO_DAYS
    press("Save the change")
    assert history(run) == [["Ann", "r1q2", "assigned", "", "Dana"], ["Ann", "r1q1", "revised", DAY, TWO_DAYS]]
    panels.find(panel, widgets.Text, "Somebody else")[0].value = "Dana"
    press("Export as Markdown")
    filled = (run.path / "questions-dana.md").read_bytes() + DAY.encode()
    file = {
        "name": "back.md",
        "type": "",
        "size": len(filled),
        "content": memoryview(filled),
        "last_modified": datetime.now(),
    }
    panels.find(panel, widgets.FileUpload)[0].set_trait("value", (file,))
    panel.stages._team.worker.join()
    assert "To decide: c1 Ann said" in panels.text(panel)
