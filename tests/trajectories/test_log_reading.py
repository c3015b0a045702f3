"""A log's rows and columns, however it was written."""

import csv
import io
import json

import pandas as pd
import pytest

import autoresearch_nb as ar
from autoresearch_nb.trajectories.readers import tabular

PLAIN = """\
commit|val_loss|memory_gb|status|description
0477524|2.5|11.5|keep|baseline
12e4567|2.25|11.5|keep|wider, and "deeper"; café
abc1234|0.000|0.0|crash|out of memory
abc1235|2.75|12.5|discard|dropout
abc1236|2.125|12.5|keep|cosine schedule
"""
HEADER = "iteration|metric|status|description\n"


def metrics(log):
    return [None if pd.isna(value) else value for value in log.frame["metric"]]


def test_a_row_for_each_attempt_with_the_other_columns_kept(write):
    log = ar.read_results(write(PLAIN))
    assert list(log.frame) == [
        *("iteration", "metric", "status", "description", "segment", "commit", "val_loss", "memory_gb", "line")
    ]
    assert list(log.frame["iteration"]) == [0, 1, 2, 3, 4]
    assert metrics(log) == [2.5, 2.25, None, 2.75, 2.125]
    assert list(log.frame["commit"][:2]) == ["0477524", "12e4567"]
    assert list(log.frame["line"]) == [2, 3, 4, 5, 6]
    assert (log.metric, log.direction, log.baseline, log.best, log.runs, log.kept) == (
        "val_loss",
        "lower",
        2.5,
        2.125,
        5,
        3,
    )


def resaved(delimiter="\t", end="\n", quoting=csv.QUOTE_MINIMAL, change=lambda cell: cell, above=(), between=()):
    text = io.StringIO()
    header, *rows = [[change(cell) for cell in line.split("|")] for line in PLAIN.splitlines()]
    rows = [*above, header, *rows[:2], *between, *rows[2:]]
    csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerows(rows)
    return text.getvalue()


RESAVED = {
    "decimal commas": resaved(";", "\r\n", change=lambda cell: cell.replace(".", ",")).encode("cp1252"),
    "decimal commas in quotes": resaved(",", change=lambda cell: cell.replace(".", ",")).encode(),
    "byte order mark": resaved(",", "\r\n").encode("utf-8-sig"),
    "utf-16": resaved(end="\r\n").encode("utf-16"),
    "bare carriage returns": resaved(end="\r").encode(),
    "all quoted": resaved(",", quoting=csv.QUOTE_ALL).encode(),
    "title and blank rows": resaved(";", above=[["Runs, May", *[""] * 4], [""] * 5], between=[[""] * 5, []]).encode(),
    "delimiter hint": b"sep=;\n" + resaved(";").encode(),
    "upper case": resaved(
        change=lambda cell: cell.upper() if cell in ("status", "val_loss", "keep", "crash") else cell
    ).encode(),
    "padded": PLAIN.replace("|", " | "),
    "markdown": "".join(
        f"| {line.replace('|', ' | ')} |\n" + "|---|--:|--:|---|---|\n" * (at == 0)
        for at, line in enumerate(PLAIN.splitlines())
    ).encode(),
    "no last line end": PLAIN.rstrip(),
    "spaces for tabs": PLAIN.replace("|", "   "),
    "single spaces for tabs": PLAIN.replace("|", " "),
    "unexpanded tabs": PLAIN.replace("|", "\\t"),
    "one row with unexpanded tabs": PLAIN.replace("abc1235|2.75|12.5|discard|", r"abc1235\t2.75\t12.5\tdiscard\t"),
    "header in a comment": "# " + PLAIN,
    "header twice": PLAIN.replace("abc1235", PLAIN.splitlines()[0] + "\nabc1235"),
    "zeros after a crash": PLAIN + "\0\0\0\0",
    "full-width forms": PLAIN.replace("2.75", "２．７５").replace("discard", "ｄｉｓｃａｒｄ"),
}


@pytest.mark.parametrize("form", RESAVED)
def test_saving_it_again_changes_nothing(read, form):
    expected, log = read(PLAIN), read(RESAVED[form])
    columns = expected.frame.columns.drop("line")
    pd.testing.assert_frame_equal(log.frame[columns], expected.frame[columns])
    assert (log.direction, log.best, log.problems) == ("lower", 2.125, [])


def test_a_comment_that_a_spreadsheet_has_padded_still_declares(read):
    log = read("# metric_direction: lower_is_better;;\niteration;metric;status\n0;1,5;baseline\n")
    assert (log.direction, log.direction_inferred, log.baseline) == ("lower", False, 1.5)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "987", "2,000"], [1234.5, 987, 2000]),
        (["1.234,5", "987", "2.000"], [1234.5, 987, 2000]),
        (["1 234,5", "−3", "(2)"], [1234.5, -3, -2]),
        (["84.5%", "90 %", "0"], [84.5, 90, 0]),
        (["$1.50", "$2", "-$3"], [1.5, 2, -3]),
        (["1e-3", "+.5", "2E2"], [0.001, 0.5, 200]),
        (["0.91 ± 0.02", "~0.8", "**0.95**"], [0.91, 0.8, 0.95]),
        (["1.2s", "900ms", "1.1 s"], [1.2, None, 1.1]),
        (["5", "inf", "n/a"], [5, None, None]),
    ],
)
def test_spelt_numbers(read, cells, values):
    assert metrics(read(HEADER + "".join(f"{at}|{cell}|keep|x\n" for at, cell in enumerate(cells)))) == values


def test_a_cell_that_is_no_number_is_named(read):
    log = read(HEADER + "0|5|baseline|a\n1|4/2*|keep|b\n2|3|keep|c\n")
    assert metrics(log) == [5, None, 3]
    assert "`metric` is not a number like the others on line 3 ('4/2*')." in log.notes


def test_a_mark_that_could_be_either_is_named(read):
    log = read(HEADER + "0|1,250|baseline|a\n1|1,125|keep|b\n")
    assert log.baseline == 1250
    assert "1,250 on line 2 is read as 1250" in log.notes[0]


def test_a_zero_is_missing_only_where_nothing_was_measured(read):
    rows = ["4|baseline", "0|crash", "0|no-op", "0|FAILED", "0|discard", "3|fail", "-1|crash", "0|keep (reworked)"]
    log = read("# metric_direction: lower\n" + HEADER + "".join(f"{at}|{row}|x\n" for at, row in enumerate(rows)))
    assert metrics(log) == [4, None, None, None, 0, 3, -1, 0]
    assert list(log.frame["status"]) == ["baseline", "crash", "no-op", "crash", "discard", "fail", "crash", "keep"]
    assert (log.best, log.frame["logged_status"].iloc[-1]) == (0, "keep (reworked)")


def test_best_is_the_best_kept_value_and_not_the_best_seen_or_the_last(read):
    log = read(
        HEADER + "0|5|baseline|a\n1|7|keep|b\n2|9|discard|c\n3|8|keep-candidate|d\n4|6|keep|e\n", direction="higher"
    )
    assert (log.best, log.kept) == (7, 2)
    assert "The last keep (6) is not the best one." in log.notes


def test_stray_lines_are_named_and_warned_of(write):
    path = write(HEADER + "0|5|baseline|a\nimport os\nimport re\n1|4|keep|b\n|9||\n2|3|keep|c\n3|2")
    with pytest.warns(UserWarning, match=r"Skipped lines 3-4, 6: not a row\. Skipped line 8: half written\."):
        log = ar.read_results(path)
    assert metrics(log) == [5, 4, 3]
    assert list(log.skipped) == [3, 4, 6, 8]


def test_quotes_written_without_a_csv_library_swallow_nothing(read):
    texts = ['"E" is dropped', '"never closed', "plain", 'a disk of 12"']
    log = read(HEADER + "".join(f"{at}|{9 - at}|keep|{text}\n" for at, text in enumerate(texts)))
    assert list(log.frame["description"]) == texts


def test_a_quoted_cell_may_have_several_lines(read):
    log = read(HEADER + '0|5|baseline|"one\ntwo"\n1|4|keep|b\n')
    assert list(log.frame["description"]) == ["one\ntwo", "b"]
    assert list(log.frame["line"]) == [2, 4]


def test_a_delimiter_in_the_description_stays_there(read):
    log = read("run,description,loss,status\n1,start,5.5,keep\n2,wider, deeper,4.5,keep\n3,odd,4,5,keep\n")
    assert list(log.frame["description"]) == ["start", "wider, deeper"]
    assert log.skipped == {4: "more cells than columns"}


@pytest.mark.parametrize("padding", ["", "|"])
def test_a_row_that_lacks_a_middle_cell_is_aligned_by_its_status(read, padding):
    log = read(
        f"iteration|metric|guard|guard-metric|status|description\n0|5|pass|baseline|a{padding}\n1|4|pass|7|keep|b\n"
    )
    assert log.frame[["status", "description"]].to_numpy().tolist() == [["baseline", "a"], ["keep", "b"]]
    assert log.frame["guard_metric"].fillna(0).tolist() == [0, 7]
    assert "line 2" in log.notes[0]


def test_a_new_header_with_more_columns(read):
    log = read(HEADER + "0|5|baseline|a\niteration|seconds|metric|status|description\n1|60|4|keep|b\n")
    assert (metrics(log), log.frame["seconds"].iloc[1]) == ([5, 4], 60)


def test_no_header(read):
    log = read(
        "0|a1b2c3d|7|30.5|0.0|baseline|as it is\n1|-|7|31.5|+1.0|discard|a bigger cache\n"
        "2|d4e5f6a|7|28.5|-2.0|keep|one pass\n"
    )
    assert (log.metric, log.direction, log.best, log.metric_choices) == ("column_4", "lower", 28.5, [])
    assert log.frame["description"].iloc[2] == "one pass"


def test_rows_that_were_sorted_by_something_else_are_put_back(read):
    log = read(HEADER + "2|3|keep|c\n0|5|baseline|a\n1|4|keep|b\n")
    assert (metrics(log), list(log.frame["line"])) == ([5, 4, 3], [3, 4, 2])


def test_labels_that_are_not_numbers_are_kept_and_used(read):
    log = read(HEADER + "0|5|baseline|a\n1|6|discard|b\n1b|4|keep|c\n")
    assert (list(log.frame["iteration"]), list(log.frame["logged_iteration"])) == ([0, 1, 2], ["0", "1", "1b"])
    assert log.summary().best_iteration == "1b"


def test_the_status_column_is_the_one_that_decides(read):
    log = read("run|status|loss|accepted|note\n1|success|5|1|a\n2|success|6|0|b\n3|error|0|0|c\n4|success|4|1|d\n")
    assert list(log.frame["status"]) == ["keep", "discard", "discard", "keep"]


def test_a_header_alone_is_an_empty_log(read):
    log = read("commit|accuracy|cost_usd|status|description\n")
    assert (log.runs, log.metric, log.direction, log.baseline, log.best) == (0, "accuracy", "higher", None, None)
    assert log.frame["metric"].dtype == float


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_quoted_cells_deep_in_a_long_log(read, end):
    rows = [f'{at},{9000 - at},keep,"a, ""b"" {at}"' for at in range(5000)]
    rows[2500], rows[4200] = '2500,6500,keep,"left open', "# metric_direction: higher"
    log = read(end.join(["iteration,metric,status,description", *rows, ""]))
    assert (log.runs, log.skipped, list(log.segments["runs"])) == (4999, {}, [4200, 799])
    assert list(log.frame["description"][2499:2502]) == ['a, "b" 2499', '"left open', 'a, "b" 2501']


def test_odd_rows_deep_in_a_long_log(read, monkeypatch):
    monkeypatch.setattr(tabular, "_BATCH", 1000)
    rows = [f"{at}|{9000 - at}|keep|step {at}\n" for at in range(6000)]
    rows[2500], rows[3700], rows[4900] = "2500|6500|keep|a|tab\n", "prose\n", "4900|oops|discard|x\n"
    # One line is a cell short and the next a cell over, so that only the line ends give them away.
    rows[5100:5102] = "5100|3900|keep\n", "5101|3899|keep|a|b\n"
    log = read(HEADER + "".join(rows))
    by_iteration = log.frame.set_index("iteration")
    assert (log.runs, log.skipped, log.best) == (5999, {3702: "not a row"}, 3001)
    assert by_iteration["description"][[2500, 5100, 5101]].tolist() == ["a tab", "", "a b"]
    assert by_iteration["line"][5999] == 6001


def lines(*entries):
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries).encode()


def run(number, metric, status="keep", **more):
    return {"run": number, "metric": metric, "status": status, "description": f"try {number}", **more}


CONFIG = {"type": "config", "name": "Faster", "metricName": "total_ms", "bestDirection": "lower"}


def test_json_lines(read):
    more = {"metrics": {"nodes": 7}, "asi": {"hypothesis": "why"}}
    content = lines(
        CONFIG, run(1, 9, **more), {"type": "hook", "stage": "after"}, run(2, 0, "crash"), run(3, 7, "maybe")
    )
    log = read(content)
    assert (log.metric_name, log.direction, log.best, log.skipped) == ("total_ms", "lower", 9, {})
    assert metrics(log) == [9, None, 7]
    assert (log.frame["nodes"][0], log.frame["asi_hypothesis"][0]) == (7, "why")
    assert read(content, metric="total_ms").best == 9


def test_a_torn_line_and_a_run_that_is_there_twice(read):
    torn = lines(run(5, 1, description="速い"))[:-4]
    log = read(lines(CONFIG, run(3, 9), run(4, 8)) + b'{"run": 4, "met\n' + lines(run(4, 7, description="é")) + torn)
    assert (metrics(log), log.frame["description"].iloc[-1]) == ([9, 8, 7], "é")
    assert log.skipped == {4: "not a JSON object", 6: "half written"}
    assert "`run` repeats an earlier number on line 5. Each row counts." in log.notes


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"direction": "min", "experiments": rows}])
def test_a_json_list(read, wrap, indent):
    log = read(json.dumps(wrap([run(1, 9), run(2, 8)]), indent=indent))
    assert (metrics(log), log.best, log.skipped) == ([9, 8], 8, {})


def test_a_handoff_leads_to_its_log(write):
    handoff = {"source": "loop", "results_tsv": "runs/7/results.tsv", "config": {"direction": "higher_is_better"}}
    path = write(json.dumps(handoff, indent=2), "handoff.json")
    alone = ar.read_results(path)
    assert (alone.runs, alone.direction) == (0, "higher")
    assert "runs/7/results.tsv, was not found" in alone.notes[0]
    write(HEADER + "0|5|baseline|a\n", "runs/7/results.tsv")
    log = ar.read_results(path)
    assert (log.baseline, log.direction, log.direction_inferred) == (5, "higher", False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("# Notes\n\nWe tried this, and that.\nIt went well, mostly.\n", "is not a log of attempts"),
        ("name,city\nAda,London\n", "is not a log of attempts"),
        ('{"name": "shop", "private": true}', "is not a log of attempts"),
        (b"PK\x03\x04" + bytes(range(256)) * 4, "is not text"),
    ],
)
def test_what_is_no_log_is_refused(read, content, message):
    with pytest.raises(ar.InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "val_los"}, "has no column 'val_los'. Did you mean val_loss"),
        ({"metric": "status"}, "has no numbers in the column 'status'"),
        ({"metric": 3}, "metric: 3 is not text"),
        ({"direction": "sideways"}, 'Use "higher" or "lower"'),
        ({"segment": 2}, "has no segment 2. Use one of: 0"),
        ({"noise": -1}, "noise: -1 is not a number from 0"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(ar.InputError, match=message):
        read(PLAIN, **options)


def test_bad_paths(tmp_path, write):
    for path, message in [(tmp_path / "no.tsv", "Check the path"), (tmp_path, "No log or run"), (None, "not a path")]:
        with pytest.raises(ar.InputError, match=message):
            ar.read_results(path)
    write(PLAIN, "a/results.tsv")
    assert ar.read_results(tmp_path).best == 2.125
    write(PLAIN, "b/results.tsv")
    with pytest.raises(ar.InputError, match=r"holds several logs: a/results\.tsv, b/results\.tsv"):
        ar.read_results(tmp_path)


def test_text_that_comes_again_and_again_stays_as_it_is_written(read):
    log = read("loss|status|commit|note\n" + "1|keep|007| true\n" * 20)
    assert (set(log.frame["commit"]), set(log.frame["description"])) == ({"007"}, {"true"})


def test_a_column_that_holds_a_word_only_after_a_new_header(read):
    log = read(HEADER + "0|5.5|baseline|a\n1|1e-7|keep|b\niteration|status|metric\n2|crash|oom\n3|discard|7\n")
    assert metrics(log) == [5.5, 1e-7, None, 7]
