"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import autoresearch_nb as ar

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
RUNS = ("debug", "ship", "probe", "plan", "loop", "converge", "research", "blueprint", "batch", "__pycache__")


def examples(page):
    blocks = re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"))
    # The tests are themselves what `make` runs.
    return [(language, code) for language, code in blocks if not code.startswith("make ")]


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name_of)
def test_the_examples_run(page, project, rules_only, monkeypatch, tmp_path):
    if page.parent.name == "tutorials":  # they promise to work in an empty folder
        (tmp_path / "empty").mkdir()
        monkeypatch.chdir(tmp_path / "empty")
        names = {}
    else:
        for folder in ("examples", "notebooks"):
            shutil.copytree(ROOT / folder, project.path / folder, ignore=shutil.ignore_patterns(*RUNS))
        shutil.copytree(ROOT / "examples/recorded", project.path / "examples/recorded", dirs_exist_ok=True)
        project.write({}, commit=True)
        monkeypatch.chdir(project.path)
        names = {"ar": ar}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", "").splitlines():
            done = subprocess.run(["bash", "-c", line], stdin=subprocess.DEVNULL, capture_output=True, text=True)
            assert done.returncode in (0, ar.Status.NEEDS_ANSWERS.exit_code), f"{line}\n{done.stdout}{done.stderr}"
    assert [name for name, run in names.items() if isinstance(run, ar.Run) and run.status == "ERROR"] == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_source_files_that_it_names_exist():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    layers = "|".join(path.name for path in (ROOT / "autoresearch_nb").iterdir() if path.is_dir())
    named = re.findall(rf"`(?:autoresearch_nb/|(?=(?:{layers})/))([\w/]+\.\w+)`", text)
    assert "engine/driver.py" in named
    assert [name for name in named if not (ROOT / "autoresearch_nb" / name).exists()] == []


def test_the_answers_of_the_probe_tutorial_lead_to_its_clash(tmp_path, rules_only, monkeypatch):
    page, names = ROOT / "docs/tutorials/probe.md", {}
    monkeypatch.chdir(tmp_path)
    for _, code in examples(page)[:-1]:
        exec(code, names)
    typed = dict(re.findall(r"(?m)^\| (First|Third) \| (.+) \|$", page.read_text(encoding="utf-8")))
    clash = names["run"].answer({"r1q1": typed["First"], "r1q3": typed["Third"]}).questions[0]
    assert "`TIMEOUT_SECONDS` is 30" in clash.text
    assert "Change the code" in clash.options
