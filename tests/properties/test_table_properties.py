import contextlib
import csv
import io
from unittest import mock

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from autoresearch_nb import InputError
from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.tables import read_table, write_tsv
from autoresearch_nb.trajectories.readers import tabular

AWKWARD = "ab01 \t\r\n\"',;|=+-@#é\u2028\x85\x0c"
CELLS = st.text(AWKWARD, max_size=12) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
ROWS = st.lists(st.tuples(CELLS, CELLS), max_size=6)
COLUMNS = ["id", "question", "answer"]


def table(rows):
    return write_tsv(pd.DataFrame([(f"q{at}", *row) for at, row in enumerate(rows)], columns=COLUMNS, dtype=object))


def cells(text):
    return [(row["question"], row["answer"]) for _, row in read_table(text, COLUMNS, "table")]


def as_a_spreadsheet_reads(text):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))


@given(ROWS)
def test_any_cells_come_back_unchanged(rows):
    assert cells(table(rows)) == rows


@given(ROWS)
def test_no_cell_is_a_formula(rows):
    assert not [
        cell for row in as_a_spreadsheet_reads(table(rows)) for cell in row if cell.lstrip()[:1] in ("=", "+", "-", "@")
    ]


@given(
    ROWS,
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.permutations(range(3)),
    st.booleans(),
)
def test_cells_survive_being_saved_again_in_another_dialect(rows, delimiter, quoting, encoding, order, ends_bare):
    saved = io.StringIO(newline="")
    writer = csv.writer(saved, delimiter=delimiter, quoting=quoting)
    writer.writerows([row[at] for at in order] for row in as_a_spreadsheet_reads(table(rows)))
    text = saved.getvalue().removesuffix("\r\n" * ends_bare)
    assert cells(decode(text.encode(encoding))) == rows


@settings(max_examples=300)
@given(st.sampled_from("\t,;"), st.text(AWKWARD, max_size=40))
def test_any_text_under_a_header_is_read_or_refused(delimiter, body):
    with contextlib.suppress(InputError):
        rows = read_table(f"{delimiter.join(COLUMNS)}\n{body}", COLUMNS, "table")
        assert [line for line, _ in rows] == sorted({line for line, _ in rows})
        assert all(list(row) == COLUMNS for _, row in rows)


LOG_CELLS = st.sampled_from(
    ["1", "keep", "", " ", "#", "-", "run", '"', '"a"', '"a" b', '"a,""b"', 'a"', "a\rb", '"a\nb"']
)
LOG_LINES = st.lists(LOG_CELLS, min_size=3, max_size=3) | st.lists(LOG_CELLS, max_size=4)


@given(st.lists(LOG_LINES.map(",".join), max_size=3), st.sampled_from(["\n", "\r\n"]))
def test_a_log_reads_the_same_in_blocks_as_row_by_row(lines, end):
    text = end.join(["run,status,description", "1,keep,a", *lines, ""])
    in_blocks = tabular.read_tabular(text)
    with mock.patch.object(tabular, "_BLOCKS", (0, 0)):
        by_row = tabular.read_tabular(text)
    pd.testing.assert_frame_equal(in_blocks.frame, by_row.frame)
    assert (in_blocks.skipped, in_blocks.restarts) == (by_row.skipped, by_row.restarts)
