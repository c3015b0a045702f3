"""The generated reference names all that is promised, and no flag that does not exist."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def sections():
    """The text under each heading, by page."""
    pages = runpy.run_path(str(ROOT / "docs/_site/reference.py"))["PAGES"]
    parts = {name: re.split(r"(?m)^#+ (.+)\n", "\n".join(page())) for name, page in pages.items()}
    return {name: dict(zip(each[1::2], each[2::2], strict=True)) for name, each in parts.items()}


def promised(pattern):
    lines = (ROOT / "tests/release/public-face.txt").read_text(encoding="utf-8").splitlines()
    found = [(match[1], word) for line in lines if (match := re.match(pattern, line)) for word in match[2].split()]
    assert found
    return found


def test_it_has_every_argument(sections):
    for name, argument in promised(r"(?:ar\.|(?=Run\.))([\w.]+)\(\): (.+)"):
        assert re.search(rf"\b{argument.rpartition(':')[2]}\b", sections["api"][name]), (name, argument)
    assert "| `personas` | How many personas ask, from 3 to 8. | `6` |" in sections["api"]["probe"]


def test_it_has_every_flag(sections):
    for name, flag in promised(r"([\w-]+) flags: (.+)"):
        assert f"`{flag}`" in sections["commands"][name], (name, flag)


@pytest.mark.parametrize("name", ["batch", "converge", "resume"])
def test_its_flags_are_those_of_the_help(name, sections, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    flags = set(re.findall(r"`(--[a-z-]+)`", sections["commands"][name]))
    assert flags <= set(re.findall(r"--[a-z-]+", command(name, "--help")[1]))
