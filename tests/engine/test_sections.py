import pytest

from autoresearch_nb._util.sections import read_sections


def outline(text):
    return [
        (section.heading.text, [(block.kind, block.text) for block in section.blocks])
        for section in read_sections(text)
        if section.level or section.blocks
    ]


@pytest.mark.parametrize("heading", ["## Risks", "Risks\n-----", "**Risks:**", "__Risks__", "h2. Risks", "#\xa0Risks"])
@pytest.mark.parametrize("bullet", ["-", "1.", "•"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_heading_and_its_list_read_alike_however_they_are_written(heading, bullet, end):
    assert outline(f"{heading}\n{bullet} Lost *mail*\n".replace("\n", end)) == [("Risks", [("item", "Lost mail")])]


def test_front_matter_comments_and_fenced_code_are_left_out():
    text = "---\ntitle: x\n---\n<!-- Say what\nyou want -->\n~~~\n# no heading\n~~~\nKeep `a_b`.\n"
    assert outline(text) == [("", [("paragraph", "Keep `a_b`.")])]


def test_a_label_does_not_run_on_from_the_list_above_it():
    assert outline("- One\nRisks:\n- Two") == [("", [("item", "One"), ("label", "Risks:"), ("item", "Two")])]


def test_rows_have_their_columns_and_a_bold_line_stays_under_its_heading():
    *_, last = read_sections("# Limits\n**Size**\n| Name | Value |\n|-|-|\n| a \\| b | **1 MB** |\n| c |\n")
    assert (last.under, [block.cells for block in last.blocks]) == (
        "Limits",
        [[("Name", "a | b"), ("Value", "**1 MB**")], [("Name", "c"), ("Value", "")]],
    )
