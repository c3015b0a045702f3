from autoresearch_nb.engine.answer_files import FileAnswer, answers_for
from autoresearch_nb.engine.forms import Form, Question


def test_questions_in_another_script_are_told_apart():
    texts = ["Сколько попыток?", "Какие ошибки?"]
    questions = [Question(id=f"r1q{number}", text=text) for number, text in enumerate(texts, 1)]
    form = Form(key="round-1", title="Round 1", questions=questions)
    assert answers_for(form, [FileAnswer("5xx", "line 2", question="Какие ошибки")]) == {"r1q2": "5xx"}
