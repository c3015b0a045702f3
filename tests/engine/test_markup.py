import pytest
from markdown_it import MarkdownIt

from autoresearch_nb._util.markup import to_markdown

PLAIN = ["Python >=3.9", "p95 < 200 ms", "at most <=5", "a -> b"]


@pytest.mark.parametrize("text", [*PLAIN, "> quoted", "<b>x</b>", "<5@example.org>", "<!-- x -->", "# 1. *a* &amp;"])
def test_text_stays_text_in_markdown(text):
    opening, inline, _ = MarkdownIt().parse(to_markdown(text))
    assert (opening.tag, [(child.type, child.content) for child in inline.children]) == ("p", [("text", text)])


@pytest.mark.parametrize("text", PLAIN)
def test_a_comparison_reads_as_it_is_in_the_file(text):
    assert to_markdown(text) == text
