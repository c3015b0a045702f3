"""Open questions as Markdown for somebody with no Jupyter, and the reading of what they have written into it."""

import re
from collections.abc import Iterator, Sequence

from autoresearch_nb._util.markup import to_markdown
from autoresearch_nb.engine.forms import ASK, NOT_APPLICABLE, Question

RUN, BY = "run", "by"
"""The keys of an answers file that are no questions: which run it is for, and whose answers it has."""

# Editors and mail programs add or drop emphasis and heading marks, so only the words count.
_LABEL = r"(?i)[\s*_]*{}[*_]*:[*_]*[ \t]*(.*)"
_HEADING = re.compile(r"(?i)[\s#*_]*question (\w*\d|metric|direction|verify|guard)[\s*_]*")


def advice(to: str) -> str:
    return (
        f"{f'These questions are for {to}. ' if to else ''}Answer those that you can, and leave the others empty. "
        f"Write {NOT_APPLICABLE} if one does not apply, or {ASK} and a name to pass it on."
    )


def as_markdown(title: str, run: str, to: str, questions: Sequence[Question]) -> str:
    parts = [f"# {to_markdown(title)}", f"{to_markdown(advice(to))} Then send this file back."]
    parts += [f"Form: {run}", f"**Your name:** {to}"]
    for question in questions:
        about = [question.text, question.why, *(f"`{at}` {at.quote}" for at in question.evidence)]
        parts += [f"## Question {question.id}", *(f"> {to_markdown(line)}" for line in about if line)]
        if question.options:
            parts.append("Copy one of these, or write your own:" if question.kind == "choice" else "For example:")
            parts.append("\n".join(f"- {to_markdown(option)}" for option in question.options))
        parts.append("**Answer:**\n\n")
    return "\n\n".join(parts)


def is_sheet(text: str) -> bool:
    return any(map(_HEADING.fullmatch, text.splitlines()))


def read(text: str) -> Iterator[tuple[str, str | None, int]]:
    """Each key with its text and its line. The text is None for a question that has lost its "Answer:"."""
    lines = text.splitlines()
    starts = [at for at, line in enumerate(lines) if _HEADING.fullmatch(line)]
    for at, line in enumerate(lines[: starts[0]]):
        for key, label in ((RUN, "form"), (BY, "your name")):
            if found := re.fullmatch(_LABEL.format(label), line):
                yield key, found[1].strip() or (lines[at + 1].strip() if at + 1 < starts[0] else ""), at + 1
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        labels = ((at, re.fullmatch(_LABEL.format("answer"), lines[at])) for at in range(start, end))
        answers = ("\n".join([found[1], *lines[at + 1 : end]]).strip() for at, found in labels if found)
        yield _HEADING.sub(r"\1", lines[start]).lower(), next(answers, None), start + 1
