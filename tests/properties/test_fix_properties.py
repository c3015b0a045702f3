"""Whatever a document holds and however it was saved, a fix changes only its own bytes, and can be taken back."""

import codecs
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows._shared.docs.source import Source
from autoresearch_nb.workflows.converge.fixing import Planner
from autoresearch_nb.workflows.converge.reviews.reviewer import Reviewer

MODULE = Module(name="m", folder=".", profile="general", documents=["a.md"])
# Each block as it is spoiled, and as it is right.
DEFECTS = [
    ("##Part two", "## Part two"),
    ("See [it](#the_title).", "See [it](#the-title)."),
    ("See [it]((#the-title)).", "See [it](#the-title)."),
    ("| a | b |\n|---|\n| 1 | 2 |", "| a | b |\n|---|---|\n| 1 | 2 |"),
    ("| a | b |\n|---|---|\n| 1 | 2 |\n\n| 3 | 4 |", "| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |"),
    ("> | a | b |\n> |---|---|\n> | `x|y` | 2 |", "> | a | b |\n> |---|---|\n> | `x\\|y` | 2 |"),
]
FORMS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
PIECES = [
    *"#|`-*>[]()\\ \t\n\n\n:é😀\u2028\x0c",
    "\r\n",
    "##Ab c",
    "|---|",
    "| a | b |",
    "](#x)",
    "```",
    "<!--",
    "-->",
    "FR-1",
]

words = st.text("abc é😀\t\u2028\x0c\x85", max_size=20).map(lambda text: f"Some {text} words  ")
hidden = st.tuples(st.sampled_from(["```\n{}\n```", "<!--\n{}\n-->"]), st.sampled_from(DEFECTS))
sound = words | hidden.map(lambda pair: pair[0].format(pair[1][0]))
blocks = st.lists(st.sampled_from(DEFECTS) | sound.map(lambda text: (text, text)), max_size=8)
anything = st.lists(st.sampled_from(PIECES + [wrong for wrong, _ in DEFECTS]), max_size=30).map("".join)


def mend(data):
    """The bytes after one round, and after it is taken back, and its patches."""
    with tempfile.TemporaryDirectory() as folder:
        root, path = Path(folder), Path(folder, "a.md")
        path.write_bytes(data)
        files = Files(root)
        review = Reviewer(root, depth="brief").review([MODULE], files)["m"].review
        planner = Planner(MODULE, review, files)
        for finding in review.findings:
            if finding.kind == "MECHANICAL":
                planner.add(finding, finding.fixes[0])
        patches = planner.plan().patches
        for _ in range(2):  # as after a kill
            assert not Files(root).apply(patches).left
        mended = path.read_bytes()
        for _ in range(2):
            assert not Files(root, patches).take_back(patches).left
        return mended, path.read_bytes(), patches


@given(blocks, st.sampled_from(FORMS), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", "\n", "\n\n"]))
def test_only_the_defects_change_and_a_second_round_changes_nothing(parts, form, newline, end):
    def saved(side):
        text = "\n\n".join(["# The title", *(part[side] for part in parts)]) + end
        return form[0] + text.replace("\n", newline).encode(form[1])

    assert mend(saved(0))[:2] == (saved(1), saved(0))
    assert mend(saved(1))[2] == []


@given(anything)
def test_in_any_text_nothing_changes_outside_an_edit_and_undo_is_exact(text):
    mended, undone, patches = mend(text.encode())
    assert undone == text.encode()
    for edit in reversed([edit for patch in patches for edit in patch.edits]):
        assert text[edit.at :].startswith(edit.old)
        text = text[: edit.at] + edit.new + text[edit.at + len(edit.old) :]
    assert mended == text.encode()


@given(st.binary(max_size=60) | st.tuples(st.sampled_from([mark for mark, _ in FORMS]), st.binary()).map(b"".join))
def test_what_is_read_is_written_back_the_same(data):
    source = Source.of(data)
    assert source.data == data if source else b"\0" in data
