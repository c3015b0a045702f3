from autoresearch_nb.core.questions import Form, Question
from autoresearch_nb.core.sheets import Entry, answers_for


def test_questions_in_another_script_are_told_apart():
    texts = ["Сколько попыток?", "Какие ошибки?"]
    questions = [Question(id=f"r1q{number}", text=text) for number, text in enumerate(texts, 1)]
    form = Form(key="round-1", title="Round 1", questions=questions)
    assert answers_for(form, [Entry("5xx", "line 2", question="Какие ошибки")]) == {"r1q2": "5xx"}
