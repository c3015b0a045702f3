"""A run as HTML that needs no kernel: for a saved notebook, for report.html, and for the parts of the live panel."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from html import escape
from pathlib import Path

from autoresearch_nb._util.markup import printable, to_html
from autoresearch_nb.engine.forms import Form, Question
from autoresearch_nb.engine.report import (
    Block,
    Code,
    Doubt,
    Map,
    Note,
    Pages,
    Plot,
    Prose,
    Report,
    Section,
    figure_text,
)
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.frontends.html import maps

PAGE_START = (
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
)


@cache
def style() -> str:
    return f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"


def styled(*parts: str) -> str:
    """A whole output of a cell, which brings its style sheet along."""
    return f'{style()}<div class="ar ar-static">{"".join(parts)}</div>'


def details(label: str, body: str, *, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}><summary>{label}</summary>{body}</details>"


def paragraph(text: str, kind: str = "") -> str:
    role = ' role="alert"' if kind == "ar-problem" else ""
    return f'<p class="{kind}"{role}>{to_html(text)}</p>' if text else ""


def title(text: str) -> str:
    return f'<h2 class="ar-title">{to_html(text)}</h2>'


def run_line(status: str, name: str, detail: str) -> str:
    return f'<p><span class="ar-status">{status}</span> <b>{to_html(name)}</b></p>{paragraph(detail, "ar-dim")}'


def header(report: Report, status: Status, reason: str) -> str:
    figures = " ".join(
        f'<span class="ar-figure">{name.replace("_", " ")} <b>{figure_text(value)}</b></span>'
        for name, value in report.figures.items()
    )
    told = "" if status in (Status.NEEDS_ANSWERS, Status.RUNNING) else reason
    return f'{title(report.title)}<p><span class="ar-status">{status}</span> {figures}</p>' + paragraph(
        told, "ar-problem" if status is Status.ERROR else ""
    )


def trail(begun: Sequence[str], to_come: Sequence[str]) -> str:
    """The stages of a chain, with the current one marked."""
    names = [*(f"{name} ✓" for name in begun[:-1]), f'<b aria-current="step">{begun[-1]}</b>', *to_come]
    return f'<p class="ar-dim">{" → ".join(names)}</p>' if len(names) > 1 else ""


def folded(label: str, html: str) -> str:
    return f'<details class="ar ar-static"><summary>{to_html(label)}</summary>{html}</details>'


def form_heading(form: Form) -> str:
    return f'<h3 class="ar-form">{to_html(form.title)}</h3>{paragraph(form.intro, "ar-notice")}'


def question(asked: Question) -> str:
    parts = []
    if asked.asked_by:
        persona = f'<span class="ar-persona">{escape(asked.asked_by)}</span>'
        parts.append(f'<p>{persona} <span class="ar-dim">{asked.id}</span></p>')
    parts += [paragraph(asked.text, "ar-ask"), paragraph(asked.why, "ar-dim")]
    for at in asked.evidence:
        parts.append(f'<p class="ar-evidence"><code>{escape(str(at))}</code> <code>{escape(at.quote)}</code></p>')
    if asked.is_prose:
        parts.append(f'<div class="ar-scroll ar-preview" tabindex="0">{block(Prose(asked.preview))}</div>')
    elif asked.preview:
        parts.append(_code(asked.preview))
    for option, diff in asked.diffs.items():
        is_advised = option == asked.default
        label = to_html(option) + (" <b>(recommended)</b>" if is_advised else "")
        is_open = is_advised or len(asked.diffs) <= 2 or option == asked.options[0]
        parts.append(details(label, _code(diff, is_diff=True), is_open=is_open))
    return "".join(parts)


def _grid(names: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    kinds = ["ar-short" if all(len(row[at]) <= 26 for row in rows) else "" for at in range(len(names))]
    head = "".join(f'<th scope="col" class="ar-short">{escape(name.replace("_", " "))}</th>' for name in names)
    cells = ([f'<td class="{kinds[at]}">{to_html(text)}</td>' for at, text in enumerate(row)] for row in rows)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in cells)
    return f'<table class="ar-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _code(text: str, *, is_diff: bool = False) -> str:
    kinds = {"+": "ar-added", "-": "ar-removed"} if is_diff else {}
    lines = (f'<span class="{kinds.get(line[:1], "")}">{escape(line)}</span>' for line in printable(text).split("\n"))
    return f'<pre class="ar-code">{chr(10).join(lines)}</pre>'


def block(content: Block) -> str:
    if isinstance(content, Note):
        return paragraph(content.text)
    if isinstance(content, Doubt):
        return "".join(paragraph(line, "" if at else "ar-dim") for at, line in enumerate(content.lines))
    if isinstance(content, Prose):
        from markdown_it import MarkdownIt

        rendered = MarkdownIt("commonmark", {"html": False}).enable("table").render(content.markdown)
        return f'<div class="ar-prose">{rendered.replace("$", "<span>$</span>")}</div>'
    if isinstance(content, Code):
        return _code(content.text, is_diff=content.is_diff)
    if isinstance(content, Map):
        return maps.render(content)
    if isinstance(content, Pages):
        return "".join(section(Section(content.labels[at], content.page(at))) for at in content.featured)
    if isinstance(content, Plot):
        from autoresearch_nb.trajectories.plots.figure import to_svg

        return f'<div role="img" aria-label="{escape(content.description)}">{to_svg(content.draw())}</div>'
    if content.frame.empty:
        return paragraph(content.empty, "ar-dim")
    frame = content.frame.astype(object).where(content.frame.notna(), "")
    rows = [[_cell(value) for value in row] for row in frame.itertuples(index=False)]
    return _grid(list(content.frame.columns), rows)


def section(content: Section, *, expand: bool = False) -> str:
    return details(to_html(content.label), "".join(map(block, content.blocks)), is_open=expand or content.expanded)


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
    sections = sorted(report.sections, key=lambda each: not each.expanded)
    return styled(*parts, *(section(each, expand=expand) for each in sections))


def page(report: Report, info: RunInfo, form: Form | None) -> str:
    if info.status is Status.NEEDS_ANSWERS:  # drawing would double the wait between two rounds
        plain = [each for each in report.sections if not any(isinstance(part, Plot) for part in each.blocks)]
        report = replace(report, sections=plain)
    placed = [
        replace(each, blocks=[replace(b, start=info.folder) if isinstance(b, Map) else b for b in each.blocks])
        for each in report.sections
    ]
    body = run(replace(report, sections=placed), info, form, expand=True)
    return (
        f'{PAGE_START}<meta name="color-scheme" content="light dark">'
        f'<title>{escape(report.title)}</title></head><body style="max-width:60em;margin:2em auto;padding:0 1em">\n'
        f"{body}\n</body></html>\n"
    )
