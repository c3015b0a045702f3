"""The strict side of the table reader: cells come back as they were written."""

import pytest

from autoresearch_nb import InputError
from autoresearch_nb._util.tables import read_table


def test_titles_blank_rows_and_letter_case():
    text = 'My answers;\r\n\r\nID;Answer\r\n010;no\r\n;\r\n12e4567;"two\r\nlines"\r\n3.10'
    assert read_table(text, ["id", "answer"], "sheet") == [
        (4, {"id": "010", "answer": "no"}),
        (6, {"id": "12e4567", "answer": "two\r\nlines"}),
        (8, {"id": "3.10", "answer": ""}),
    ]
    assert read_table(text, ["question"], "sheet") is None


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("2,a,b", "more cells than columns"),
        ('2,"a" b', "a quote is out of place"),
        ('2,"a\n3,b', "a quote is out of place"),
    ],
)
def test_a_broken_row_is_an_error_that_names_its_line(row, problem):
    with pytest.raises(InputError, match=f"sheet, line 3: {problem}"):
        read_table(f"id,answer\n1,a\n{row}\n", ["id", "answer"], "sheet")
