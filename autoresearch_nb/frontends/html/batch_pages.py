"""A batch as HTML for people without Jupyter: an index, and a page for each row. Neither loads anything.

A page loads no scripts of its own, so formulas show as LaTeX source, and a plot that needs a library from the internet
still needs it. Widgets are saved as their last values and the output that they captured.
"""

import contextlib
import json
import re
import warnings
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.notebooks import INJECTED, NOTICE, code_cells, tags
from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.batches.batch import Batch, RowState
from autoresearch_nb.batches.results import ResultTable
from autoresearch_nb.compute.job import NEEDS_ANSWERS, PENDING, UNFINISHED
from autoresearch_nb.compute.notebook_metrics import GLUE
from autoresearch_nb.frontends.html import page_links, static

_TITLE_LENGTH = 90
_CELL_LENGTH = 300
_SORTING = """<script>
for (const head of document.querySelectorAll("th")) head.onclick = () => {
  const body = head.closest("table").tBodies[0], sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const order = new Intl.Collator(undefined, {numeric: true}).compare;
  for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  [...body.rows].map(row => row.cells[head.cellIndex]).sort((a, b) =>
    !a.textContent - !b.textContent || sign * (a.dataset.n - b.dataset.n || order(a.textContent, b.textContent))
  ).forEach(cell => body.append(cell.parentNode));
};
</script>"""


def text_of(value: Any, *, exact: bool = True) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and not exact:
        return f"{value:.6g}"
    return printable(json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value))


def describe(entry: RowState) -> str:
    """A row in a few words."""
    first, *rest = [f"{name}={text_of(value)}" for name, value in entry.row.cells.items()] or ["the defaults"]
    line = shorten(first, _TITLE_LENGTH)
    for part in rest:
        if len(line) + len(part) > _TITLE_LENGTH:
            return f"{line}, …"
        line += f", {' '.join(part.split())}"
    return line


def _document(title: str, body: str, style: str = "", kind: str = "") -> str:
    own = Path(__file__).with_name("batch.css").read_text(encoding="utf-8")
    head = f"<title>{escape(title)}</title>{static.style()}<style>{style}\n{own}</style>"
    opening = f'<body class="{kind}" onload="{escape(page_links.ON_LOAD)}">'
    return f"{static.PAGE_START}{head}</head>{opening}\n{body}\n</body></html>\n"


def _colour(status: str) -> str:
    return "batch-wait" if status in (NEEDS_ANSWERS, PENDING) else "batch-bad" if status in UNFINISHED else ""


def _badge(status: str, text: str) -> str:
    return f'<span class="ar-status {_colour(status)}">{escape(text)}</span>'


def _value_list(values: Mapping[str, Any]) -> str:
    texts = {name: text_of(value) for name, value in values.items() if value is not None}
    items = "".join(f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in texts.items())
    return f"<dl>{items}</dl>" if items else ""


def index_page(batch: Batch, results: ResultTable) -> str:
    title = f"{batch.source.name}: {counted(len(batch.entries), 'row')}"
    counts = " ".join(_badge(status, f"{count} {status}") for status, count in batch.counts().most_common())
    names = [*results.values, "status", *results.figures, "elapsed"]
    names += ["error"] if any(results.columns["error"]) else []
    kinds = {name: _column_class(results.columns[name]) for name in names}
    titles = {name: "elapsed (s)" if name == "elapsed" else escape(name.replace("_", " ")) for name in names}
    head = '<th scope="col"><button>row</button></th>'
    head += "".join(f'<th scope="col" class="{kinds[name]}"><button>{titles[name]}</button></th>' for name in names)
    lines = []
    for at, entry in enumerate(batch.entries):
        label = f"Row {at + 1}"
        link = page_links.link(f"pages/{entry.name}.html", label) if entry.record.page else label
        cells = [f'<td class="ar-short">{link}</td>']
        for name in names:
            value = results.columns[name][at]
            kind = f"ar-short {_colour(value)}" if name == "status" else kinds[name]
            number = f' data-n="{value}"' if isinstance(value, int | float) else ""
            text = text_of(value, exact=name in results.values)
            text = shorten(text, _CELL_LENGTH) if len(text) > _CELL_LENGTH else text
            cells.append(f'<td class="{kind}"{number}>{escape(text)}</td>')
        lines.append(f"<tr>{''.join(cells)}</tr>\n")
    body = (
        f'<div class="ar"><h1 class="batch-title">{escape(title)}</h1><p>{counts}</p>{_value_list(batch.common)}'
        f'{page_links.HINT}<div class="batch-scroll"><table class="ar-table"><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(lines)}</tbody></table></div>"
        f'<p class="ar-dim">A heading sorts by its column. {page_links.link("results.tsv", "results.tsv")} has the '
        f"same table for a spreadsheet.</p></div>{_SORTING}"
    )
    return _document(title, body, kind="wide" if len(names) > 7 else "")


def _column_class(cells: list[Any]) -> str:
    if all(cell is None or type(cell) in (int, float) for cell in cells):
        return "batch-number"
    return "ar-short" if all(len(text_of(cell)) <= 26 for cell in cells) else "batch-text"


def row_page(batch: Batch, entry: RowState, *, hide_code: bool) -> str:
    outcome, title = entry.outcome, describe(entry)
    figures = " ".join(
        f'<span class="ar-figure">{escape(name)} <b>{escape(text_of(value, exact=False)[:60])}</b></span>'
        for name, value in outcome.figures.items()
        if not batch.template.workflow  # a run shows its own
    )
    problem = f'<p class="ar-problem">{escape(outcome.error)}</p>' if outcome.error else ""
    back = page_links.link_up(batch.store.page(entry.name), "index.html", f"All rows of {batch.source.name}")
    header = (
        f'<div class="ar"><p>{back}</p>'
        f'<h1 class="batch-title">{escape(title)}</h1>'
        f"<p>{_badge(outcome.status, outcome.status)} {figures}</p>{problem}"
        f"{_value_list(entry.row.cells | entry.row.parameters)}"
        f'<p class="ar-dim">Ran for {outcome.elapsed:g} s</p></div>'
    )
    try:
        cells = _cells(batch, entry, hide_code)
    except Exception as error:  # an output that nbconvert cannot draw must not cost the row its result
        cells = f"<p>The notebook cannot be shown here ({escape(type(error).__name__)}). Open it in Jupyter.</p>"
    return _document(title, f"{header}<main>{cells}</main>", _code_colours())


@cache
def _code_colours() -> str:
    from pygments.formatters import HtmlFormatter  # type: ignore[import-untyped]

    return str(HtmlFormatter().get_style_defs("main .highlight")) + "main .highlight { background: none; }"


@cache
def _exporter(hide_code: bool) -> Any:
    from nbconvert import HTMLExporter

    # The templates for whole pages load scripts from the internet. This one gives the cells alone.
    return HTMLExporter(  # type: ignore[no-untyped-call]
        template_name="basic",
        embed_images=True,
        exclude_input=hide_code,
        exclude_input_prompt=hide_code,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )


def warm_up(*, hide_code: bool) -> None:
    """The first page takes ten times as long as a later one, for its imports, its templates and its lexer."""
    import nbformat

    metadata = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("0")], metadata=metadata)
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):  # a row's page says what is wrong
        _exporter(hide_code).from_notebook_node(notebook)


def _cells(batch: Batch, entry: RowState, hide_code: bool) -> str:
    import nbformat

    hide_prose = bool(batch.template.workflow)  # it says which buttons to press, and a page has none
    notebook = nbformat.v4.reads(batch.store.notebook(entry.name).read_text(encoding="utf-8"))
    notebook.cells = [c for c in notebook.cells if c.cell_type == "code" or not (hide_prose or NOTICE in tags(c))]
    own = batch.store.output_dir(entry.name)
    for cell in code_cells(notebook):
        if INJECTED in tags(cell):  # a page is for sharing, and where the batch is kept is nobody else's affair
            cell["source"] = cell["source"].replace(repr(str(own))[1:-1], f"outputs/{entry.name}")
        cell["outputs"] = [output for output in cell["outputs"] if _tidy(output, hide_code)]
    with warnings.catch_warnings(action="ignore"):
        return str(_exporter(hide_code).from_notebook_node(notebook, {"metadata": {"path": entry.outcome.cwd}})[0])


def _tidy(output: Any, hide_code: bool) -> bool:
    """Readies an output for a reader, and says whether to show it. Tracebacks and warnings quote the code."""
    if output.output_type == "stream":
        # Of a progress bar, only its last state.
        output.text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in output.text.split("\n"))
        if hide_code:
            output.text = re.sub(r"(?m)^METRIC .*\n?", "", output.text)
        return bool(output.text.strip()) and not (hide_code and output.name == "stderr")
    if output.output_type == "error":
        if hide_code:
            output.traceback = [f"{output.ename}: {output.evalue}"]
        return True
    return not any(kind.startswith(GLUE) for kind in output.data)
