"""A question that only one of its choices can answer."""

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.effects import Steps, ask
from autoresearch_nb.engine.forms import Form, Question, Reply


def choose(key: str, title: str, question: Question, intro: str = "") -> Steps[str]:
    def check(reply: Reply) -> None:
        if reply.text(question.id) not in question.options:
            raise InputError(f"Answer {question.id} with {join([*map(repr, question.options)], 'or')}.")

    return (yield from ask(Form(key=key, title=title, intro=intro, questions=[question]), check)).text(question.id)
