import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoresearch_nb import InputError
from autoresearch_nb.engine.journal import NAME, Journal

TEXT = st.text() | st.text('\n\r\u2028\x85\0"\\é\ud800')
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=6)
RECORDS = st.lists(st.fixed_dictionaries({"type": st.just("result"), "value": VALUES}), min_size=1, max_size=5)


@contextmanager
def written(records):
    with tempfile.TemporaryDirectory() as folder:
        journal = Journal.new(workflow="probe")
        journal.save(Path(folder))
        for record in records:
            journal.append(record, is_repeatable=True)
        yield journal


@given(RECORDS, RECORDS)
def test_a_reader_sees_what_was_written_before_and_after_it_opened(before, after):
    with written(before) as writer:
        reader = Journal.open(writer.folder)
        for record in after:
            writer.append(record)
        reader.read_new()
        assert reader.records[1:] == writer.records[1:] == before + after


@given(RECORDS, st.data(), st.sampled_from([b"", b"\0" * 50]))
def test_a_journal_cut_anywhere_keeps_its_whole_records_and_goes_on(records, data, debris):
    with written(records) as journal:
        whole = (journal.folder / NAME).read_bytes()
        kept = whole[: data.draw(st.integers(whole.index(b"\n") + 1, len(whole)))]
        (journal.folder / NAME).write_bytes(kept + debris)
        Journal.open(journal.folder).append({"type": "resume"})
        assert Journal.open(journal.folder).records[1:] == [*records[: kept.count(b"\n") - 1], {"type": "resume"}]


@given(RECORDS, st.data(), st.sampled_from([b"{", b"[]", b"\xff", b"7", b"[" * 10_000, b"<<<<<<< HEAD"]))
def test_a_damaged_line_is_named_and_the_file_left_alone(records, data, damage):
    with written(records) as journal:
        lines = (journal.folder / NAME).read_bytes().splitlines(keepends=True)
        at = data.draw(st.integers(0, len(lines) - 1))
        lines[at] = damage + b"\n"
        (journal.folder / NAME).write_bytes(b"".join(lines))
        with pytest.raises(InputError, match=f"damaged at line {at + 1}\\."):
            Journal.open(journal.folder)
        assert (journal.folder / NAME).read_bytes() == b"".join(lines)
