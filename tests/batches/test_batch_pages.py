"""What a batch leaves for people who have no Jupyter."""

import csv
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

import autoresearch_nb as ar
from autoresearch_nb.batches.store import row_name

HOSTILE = '<script>alert("x")</script>\t$a$'


def parsed(path):
    return BeautifulSoup(Path(path).read_text(encoding="utf-8"), "html.parser")


def test_pages_index_and_table(notebook):
    path = notebook(
        "status = ''\nn = 1",
        "import matplotlib.pyplot as plt, warnings\nplt.plot([1, n]); warnings.warn('careful')  # secret_recipe",
        "print('10%\\r100%')\nprint(f'METRIC @share={1 / n}')  # secret_recipe",
    )
    rows = [{"status": HOSTILE, "n": 4}, {"status": "=1+1", "n": 0}]
    results = ar.batch(path, rows, out="shared")
    folder = Path(results.attrs["path"])

    index = parsed(folder / "index.html")
    shown = [[cell.get_text() for cell in row.find_all("td")] for row in index.select("tbody tr")]
    assert [row[:5] for row in shown] == [
        ["Row 1", HOSTILE, "4", "COMPLETE", "0.25"],
        ["Row 2", "=1+1", "0", "ERROR", ""],
    ]
    assert shown[1][-1] == "ZeroDivisionError: division by zero (in cell [4])"
    assert [str(folder / unquote(link["href"])) for link in index.select("tbody a")] == results["page"].tolist()

    page = parsed(results["page"][0])
    assert not page.find_all(["script", "link"])
    assert [image["src"][:22] for image in page.find_all("img")] == ["data:image/png;base64,"]
    assert HOSTILE in page.dl.get_text()
    assert "secret_recipe" in page.get_text()
    assert page.select(".output_stdout")[0].get_text().split() == ["100%", "METRIC", "@share=0.25"]

    with (folder / "results.tsv").open(encoding="utf-8", newline="") as file:
        first, second = csv.DictReader(file, delimiter="\t")
    assert (first["status_parameter"], first["status"], first["'@share"]) == (HOSTILE, "COMPLETE", "0.25")
    assert (second["status_parameter"], second["'@share"]) == ("'=1+1", "")
    assert str(folder / first["page"]) == results["page"][0]

    (folder / "results.tsv").write_text("my notes")
    (folder / "pages/of-another-table.html").write_text("secret_recipe")
    hidden = ar.batch(path, rows, out="shared", hide_code=True)
    assert hidden["reused"].tolist() == [True, False]
    assert sorted(map(str, (folder / "pages").iterdir())) == sorted(hidden["page"])
    for page_path in hidden["page"]:
        assert "secret_recipe" not in Path(page_path).read_text(encoding="utf-8")
        assert parsed(page_path).find("img")
    assert (folder / "results.tsv").read_text() == "my notes"
    assert "COMPLETE" in (folder / "results.new.tsv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ({"city": "São Paulo", "alpha": 0.5, "shift": -1}, "city-são-paulo_alpha-0.5_shift--1_key"),
        ({"path": "../../etc/x", "sign": "?", "rate": 1e-05}, "path-etc-x_sign_rate-1e-05_key"),
        ({}, "defaults_key"),
    ],
)
def test_names_come_from_the_parameters(cells, name):
    assert row_name(cells, "key") == name


def test_a_name_fits_any_file_system():
    name = row_name({f"名前{n}": "東京" * 200 for n in range(9)}, "key")
    assert len(name.encode()) <= 100
    assert re.fullmatch(r"[\w-]+", name)


def test_a_page_does_not_say_where_the_batch_ran(notebook, here, monkeypatch):
    monkeypatch.setenv("HOME", str(here.parent))
    results = ar.batch(notebook("n = 1\noutput_dir = ''", "print(n)"), {"n": [2]})
    page = Path(results["page"][0])
    assert f"output_dir = 'outputs/{page.stem}'" in parsed(page).get_text()
    for shared in (page, page.parents[1] / "index.html"):
        assert here.parent.name not in shared.read_text(encoding="utf-8")
