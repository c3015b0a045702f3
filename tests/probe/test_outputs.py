import csv
import json
import re

import pytest
import yaml
from markdown_it import MarkdownIt

import autoresearch_nb as ar
from autoresearch_nb._util.tables import read_table

FILES = {
    "probe-spec.md",
    "constraints.tsv",
    "questions-asked.tsv",
    "contradictions.md",
    "hidden-assumptions.md",
    "autoresearch-config.yml",
    "summary.md",
    "handoff.json",
}
HOSTILE = [
    '=HYPERLINK("http://x")',
    'a\tb\n"c", d; e',
    "<script>alert(1)</script> must | be *shown* [as](x) $5 and $6",
    "'=1",
    "@all",
]


def test_the_eight_files_have_their_columns_sections_and_keys(start):
    run = start(chain="predict, ship").finish({"r1q3": "Payloads must be signed. Pagers are out of scope."}, by="Ann")
    read = lambda name: (run.path / name).read_text()  # noqa: E731
    assert re.fullmatch(r"\d{6}-\d{4}-retry-failed-webhook-deliveries-with-backoff", run.path.name)
    assert {path.name for path in run.path.iterdir()} >= FILES
    question = f'"{run.ledgers["questions-asked"].question[2]}"'
    assert read("constraints.tsv").splitlines() == [
        "round\tpersona\tatom\ttype\tflag\tsource\tquestion\tid\tby",
        f"1\tScope Sentinel\tPayloads must be signed.\tRequirement\t\tr1q3\t{question}\ta1\tAnn",
        f"1\tScope Sentinel\tPagers are out of scope.\tOut-of-scope\toos\tr1q3\t{question}\ta2\tAnn",
    ]
    assert read("questions-asked.tsv").startswith("round\tpersona\tquestion\tanswer\tatoms_extracted\tid\tby\n")
    sections = ["Goal", "Scope", "Constraints", "Assumptions", "Risks", "Out-of-scope", "Open Questions"]
    assert re.findall("(?m)^## (.*)", read("probe-spec.md")) == ["Decisions still needed", *sections]
    assert not re.search(r"(?m)^[-*] ", read("probe-spec.md"))
    assert list(yaml.safe_load(read("autoresearch-config.yml")))[:7] == [
        "goal",
        "scope",
        "metric",
        "direction",
        "verify",
        "guard",
        "iterations",
    ]
    handoff = json.loads(read("handoff.json"))
    assert (handoff["status"], handoff["chain_targets"], len(handoff["atoms"])) == ("BOUNDED", ["predict", "ship"], 2)
    assert handoff["score"] == run.figures["score"] == round(20 + 30 * 2 / 7, 1)


def test_ledgers_are_typed_while_empty(start):
    constraints = start().ledgers["constraints"]
    assert constraints.empty
    assert (constraints["round"].dtype, constraints["atom"].dtype) == ("int64", "string")


@pytest.fixture
def hostile(start):
    return start().finish({f"r1q{number}": text for number, text in enumerate(HOSTILE, 1)})


def test_answers_read_back_unchanged(hostile):
    assert list(ar.load(hostile.path).ledgers["questions-asked"].answer) == HOSTILE
    rows = read_table((hostile.path / "questions-asked.tsv").read_bytes().decode(), ["answer"], "")
    assert [row["answer"] for _, row in rows] == HOSTILE


def test_no_cell_is_a_formula(hostile):
    for name in ("questions-asked.tsv", "constraints.tsv"):
        with (hostile.path / name).open(newline="") as file:
            rows = list(csv.reader(file, delimiter="\t"))
        assert {len(row) for row in rows} == {len(rows[0])}
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "@", "+", "-"))]


def test_markup_in_an_answer_stays_text(hostile):
    spec = MarkdownIt("commonmark").render((hostile.path / "probe-spec.md").read_text())
    for page in (spec, (hostile.path / "report.html").read_text(), hostile._repr_html_()):
        assert "&lt;script&gt;alert(1)&lt;/script&gt; must | be *shown* [as](x)" in page
        assert "<script" not in page


def test_a_file_that_the_user_edited_is_not_overwritten(start, reply):
    run = start()
    (run.path / "probe-spec.md").write_text("my notes")
    reply(run, {"r1q3": "Payloads must be signed"})
    assert (run.path / "probe-spec.md").read_text() == "my notes"
    assert "Payloads must be signed." in (run.path / "probe-spec.new.md").read_text()


def test_the_plot_shows_the_ledger(start, reply):
    run = reply(reply(start(), {"r1q3": "Payloads must be signed. No new tables."}))
    bars, score, personas = run.plot().axes
    assert [bar.get_height() for bar in bars.patches] == [2, 0]
    assert list(score.lines[0].get_ydata()) == list(run.ledgers["rounds"].score)
    assert sum(bar.get_width() for bar in personas.patches) == 2


def test_the_spec_goes_by_subject_and_puts_conflicts_before_a_few_open_questions(start):
    brief = (
        "# Problem\nWe lost 40 deliveries last month.\n# Wanted\nPayloads are at most 1 MB. "
        "It must run on Python 3.8.\n# Out of scope\n- Pagers\n- A dashboard\n# Risks\n- Partners get duplicates"
    )
    run = start(mode="autonomous", brief=brief)
    spec = dict(re.findall(r"(?ms)^## (.*?)\n\n(.*?)\n*(?=^## |\Z)", (run.path / "probe-spec.md").read_text()))
    assert "We lost 40 deliveries last month." in spec["Goal"]
    assert spec["Constraints"] == "**What it does.** Payloads are at most 1 MB. It must run on Python 3.8."
    assert (spec["Risks"], spec["Out-of-scope"]) == (
        "Partners get duplicates.",
        "Pagers. A dashboard.",
    )
    lead, *shown = spec["Open Questions"].split("\n\n")
    listed = json.loads((run.path / "handoff.json").read_text())["open_questions"]
    assert (len(shown), "Python 3.8" in shown[0]) == (7, True)
    assert lead.endswith(f"has the other {len(listed) - 7}.")
