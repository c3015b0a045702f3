"""A run as HTML that needs no kernel: for a saved notebook, for report.html, and for the parts of the live panel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

from autoresearch_nb._util.markup import printable, to_html
from autoresearch_nb.engine.forms import Form, Question
from autoresearch_nb.engine.report import Block, Code, Note, Pages, Plot, Prose, Report, figure_text
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo

if TYPE_CHECKING:
    import pandas as pd


@cache
def style() -> str:
    return f"<style>{files('autoresearch_nb.frontends.html').joinpath('style.css').read_text(encoding='utf-8')}</style>"


def paragraph(text: str, kind: str = "") -> str:
    role = ' role="alert"' if kind == "ar-problem" else ""
    return f'<p class="{kind}"{role}>{to_html(text)}</p>' if text else ""


def header(report: Report, status: Status, reason: str) -> str:
    figures = " ".join(
        f'<span class="ar-figure">{name.replace("_", " ")} <b>{figure_text(value)}</b></span>'
        for name, value in report.figures.items()
    )
    told = "" if status in (Status.NEEDS_ANSWERS, Status.RUNNING) else reason
    return (
        f'<h2 class="ar-title">{to_html(report.title)}</h2><p><span class="ar-status">{status}</span> {figures}</p>'
        + paragraph(told, "ar-problem" if status is Status.ERROR else "")
    )


def trail(begun: Sequence[str], to_come: Sequence[str]) -> str:
    """The stages of a chain, with the current one marked."""
    names = [*(f"{name} ✓" for name in begun[:-1]), f'<b aria-current="step">{begun[-1]}</b>', *to_come]
    return f'<p class="ar-dim">{" → ".join(names)}</p>' if len(names) > 1 else ""


def folded(title: str, html: str) -> str:
    return f'<details class="ar ar-static"><summary>{to_html(title)}</summary>{html}</details>'


def form_heading(form: Form) -> str:
    return f'<h3 class="ar-form">{to_html(form.title)}</h3>{paragraph(form.intro, "ar-notice")}'


def question(asked: Question) -> str:
    parts = []
    if asked.asked_by:
        parts.append(
            f'<p><span class="ar-persona">{escape(asked.asked_by)}</span> <span class="ar-dim">{asked.id}</span></p>'
        )
    parts += [paragraph(asked.text, "ar-ask"), paragraph(asked.why, "ar-dim")]
    for at in asked.evidence:
        parts.append(f'<p class="ar-evidence"><code>{escape(str(at))}</code> <code>{escape(at.quote)}</code></p>')
    if asked.is_prose:
        parts.append(f'<div class="ar-scroll ar-preview" tabindex="0">{block(Prose(asked.preview))}</div>')
    elif asked.preview:
        parts.append(code(Code(asked.preview)))
    for option, diff in asked.diffs.items():
        is_advised = option == asked.default
        label = to_html(option) + " <b>(recommended)</b>" * is_advised
        opened = " open" * (is_advised or len(asked.diffs) <= 2 or option == asked.options[0])
        parts.append(f"<details{opened}><summary>{label}</summary>{code(Code(diff, is_diff=True))}</details>")
    return "".join(parts)


def table(frame: pd.DataFrame, empty: str) -> str:
    if frame.empty:
        return paragraph(empty, "ar-dim")
    return _grid(list(frame.columns), [[_cell(value) for value in row] for row in frame.itertuples(index=False)])


def _grid(names: Sequence[str], cells: Sequence[Sequence[str]]) -> str:
    kinds = ["ar-short" if all(len(row[at]) <= 26 for row in cells) else "" for at in range(len(names))]
    head = "".join(f'<th scope="col" class="ar-short">{escape(name.replace("_", " "))}</th>' for name in names)
    body = "".join(
        "<tr>"
        + "".join(f'<td class="{kind}">{to_html(cell)}</td>' for kind, cell in zip(kinds, row, strict=True))
        + "</tr>"
        for row in cells
    )
    return f'<table class="ar-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)


def code(content: Code) -> str:
    kinds = {"+": "ar-added", "-": "ar-removed"} if content.is_diff else {}
    lines = (
        f'<span class="{kinds.get(line[:1], "")}">{escape(line)}</span>' for line in printable(content.text).split("\n")
    )
    return f'<pre class="ar-code">{chr(10).join(lines)}</pre>'


def block(content: Block) -> str:
    if isinstance(content, Note):
        return paragraph(content.text)
    if isinstance(content, Prose):
        from markdown_it import MarkdownIt

        rendered = MarkdownIt("commonmark", {"html": False}).enable("table").render(content.markdown)
        return f'<div class="ar-prose">{rendered.replace("$", "<span>$</span>")}</div>'
    if isinstance(content, Code):
        return code(content)
    if isinstance(content, Pages):
        pages = ((content.labels[at], "".join(map(block, content.page(at)))) for at in content.featured)
        return "".join(f"<details><summary>{escape(label)}</summary>{body}</details>" for label, body in pages)
    if isinstance(content, Plot):
        from autoresearch_nb.trajectories.plots.figure import to_svg

        return f'<div role="img" aria-label="{escape(content.description)}">{to_svg(content.draw())}</div>'
    return table(content.frame, content.empty)


def run(report: Report, info: RunInfo, form: Form | None, notices: Sequence[str] = (), *, expand: bool = False) -> str:
    parts = [header(report, info.status, info.reason), *(paragraph(notice, "ar-notice") for notice in notices)]
    parts += map(paragraph, report.notes)
    if form and form.need == "required":
        parts.append(form_heading(form))
        for asked in form.questions:
            offers = paragraph(f"Suggested: {' | '.join(asked.options)}", "ar-dim") if asked.options else ""
            names = [column.name for column in asked.columns]
            rows = _grid(names, [[row.get(name, "") for name in names] for row in asked.rows]) if asked.rows else ""
            parts.append(f'<div class="ar-card">{question(asked)}{offers}{rows}</div>')
    # For a reader, the sections that open by themselves are the result, so they come first.
    for section in sorted(report.sections, key=lambda section: not section.expanded):
        body = "".join(map(block, section.blocks))
        opened = " open" if expand or section.expanded else ""
        parts.append(f"<details{opened}><summary>{escape(section.label)}</summary>{body}</details>")
    return f'{style()}<div class="ar ar-static">{"".join(parts)}</div>'


def page(report: Report, info: RunInfo, form: Form | None) -> str:
    if info.status is Status.NEEDS_ANSWERS:  # drawing would double the wait between two rounds
        plain = [section for section in report.sections if not any(isinstance(part, Plot) for part in section.blocks)]
        report = replace(report, sections=plain)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        f'<title>{escape(report.title)}</title></head><body style="max-width:60em;margin:2em auto;padding:0 1em">\n'
        f"{run(report, info, form, expand=True)}\n</body></html>\n"
    )
