"""No two tasks of a list have the same number."""

import re
from collections.abc import Iterator

from autoresearch_nb.workflows._shared.docs.context import CheckContext, Span
from autoresearch_nb.workflows._shared.docs.document import Document

_TASK = re.compile(
    r"(?: *[-*+] (?P<box>\[.\]\*? )?|#{1,6} )[*_]{0,2}(?P<word>Task )?"
    r"(?P<number>\d{1,3}(?:\.\d{1,3})*)(?P<stop>[.:)])?[*_]{0,2}:? "
)


def check(ctx: CheckContext) -> None:
    for document in ctx.current:
        for tasks in _lists(document):
            _check_list(ctx, tasks)


def _tasks(document: Document) -> Iterator[Span]:
    is_task_file = document.name.lower() == "tasks.md"
    for line, text in enumerate(document.bare):
        if not (task := _TASK.match(text)):
            continue
        is_dotted, is_heading = "." in task["number"], text[0] == "#"
        # A bare number may be an amount, and an indented one starts again under each task.
        is_numbered = is_dotted or (text[0] != " " and (task["stop"] or task["word"] or is_task_file))
        is_task = task["box"] or (task["word"] and is_heading) or (is_task_file and is_dotted and not is_heading)
        if is_numbered and is_task:
            yield Span(document, line, task.start("number"), task["number"])


def _lists(document: Document) -> list[list[Span]]:
    """Headings are numbered apart from items, and either may start again in a new section."""
    lists: list[list[Span]] = []
    found = list(_tasks(document))
    for is_heading in (True, False):
        tasks: list[Span] = []
        for task in (each for each in found if document.lines[each.line].startswith("#") == is_heading):
            if not tasks or (task.text == tasks[0].text and _section(task) != _section(tasks[-1])):
                lists.append(tasks := [])
            tasks.append(task)
    return lists


def _section(task: Span) -> list[int]:
    return [heading.line for heading in task.document.trail_at(task.line) if heading.line != task.line]


def _check_list(ctx: CheckContext, tasks: list[Span]) -> None:
    numbers, first = {task.text for task in tasks}, dict[str, Span]()
    if len(tasks) - len(numbers) > max(2, len(tasks) // 4):
        return  # so many repeats are a summary, or a way of numbering
    for task in tasks:
        if first.setdefault(task.text, task) is task:
            ctx.passed("id", task.document, task.line)
            continue
        parent, dot, last = task.text.rpartition(".")
        free = next(name for n in range(int(last), 10_000) if (name := f"{parent}{dot}{n}") not in numbers)
        numbers.add(free)
        message, against = f"Task {task.text} is defined twice.", [first[task.text].cite()]
        finding = ctx.report("id-duplicate", task.document, task.line, message, against=against)
        finding.offer([task.swap(free)], recommended=free == f"{parent}{dot}{int(last) + 1}")
