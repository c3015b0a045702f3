"""Takes the manual's pictures by following its pages in JupyterLab. `make screenshots` runs it; the suite does not."""

import io
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from PIL import Image, ImageChops, ImageOps
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
PAGES = ["docs/tutorials/probe.md", "docs/tutorials/trajectories.md", "docs/tutorials/batch.md", "README.md"]


@pytest.fixture
def shop(tmp_path):
    """The folder that `lab` opens. The tutorials start in an empty one."""
    (tmp_path / "tutorial").mkdir()
    return tmp_path / "tutorial"


class Reader:
    """Runs the pages' blocks one after another, as the cells of one notebook."""

    def __init__(self, lab, folder):
        self.lab, self.folder, self.at = lab, folder, 0
        text = "".join((ROOT / page).read_text(encoding="utf-8") for page in PAGES)
        self.blocks = re.findall(r"(?ms)^```python\n(.*?)\n```", text)
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
        cells = [nbformat.v4.new_code_cell(block) for block in self.blocks]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "tutorial.ipynb")
        lab.page.set_viewport_size({"width": 1000, "height": 2000})
        lab.command("application:toggle-left-area")
        lab.page.evaluate("() => window.jupyterapp.shell.currentWidget.dispose()")
        lab.command("docmanager:open", path="tutorial.ipynb")
        lab.wait_for_kernel()

    def run_to(self, words):
        """Runs the cells up to the next that has these words, and returns its last output."""
        cell = self.lab.page.locator(".jp-Notebook .jp-Cell.jp-mod-active")
        last = next(at for at in range(self.at, len(self.blocks)) if words in self.blocks[at])
        for at in range(self.at, last + 1):
            self.lab.page.evaluate("at => { window.jupyterapp.shell.currentWidget.content.activeCellIndex = at }", at)
            self.lab.command("notebook:run-cell")
            expect(cell.locator(".jp-InputPrompt")).to_have_text(f"[{at + 1}]:")
            expect(cell.locator(".jp-OutputArea-error, [data-mime-type$='.error']")).to_have_count(0)
        self.at = last + 1
        return cell.locator(".jp-OutputArea-output").last

    def shoot(self, name, area, *, bottom=None):
        """`area` as far down as the element `bottom`, without its empty margins."""
        self.lab.page.mouse.move(0, 0)
        self.lab.page.evaluate("() => document.activeElement.blur()")
        assert str(self.folder.parent) not in area.inner_text()
        picture = Image.open(io.BytesIO(area.screenshot())).convert("RGB")
        if bottom:
            box = bottom.bounding_box()
            picture = picture.crop((0, 0, picture.width, box["y"] + box["height"] - area.bounding_box()["y"] + 2))
        picture = picture.crop(ImageChops.invert(picture).getbbox())
        picture = ImageOps.expand(picture, 12, "white").quantize(256, Image.Quantize.MAXCOVERAGE)
        picture.save(ROOT / f"docs/images/{name}.png", optimize=True)


def test_take_the_screenshots(lab, shop):
    reader = Reader(lab, shop)
    shoot = reader.shoot

    output = reader.run_to("ar.probe(")
    lab.box("r1q1").fill("Merchants get every order, even after a restart. Each attempt times out after 5 seconds.")
    lab.box("r1q3").fill("Email alerts are out of scope.")
    shoot("probe-questions", output, bottom=lab.box("r1q4"))
    lab.press("Submit answers")
    lab.press("Continue")
    lab.panel.get_by_label("Change the code").check()
    shoot("probe-clash", output, bottom=lab.panel.get_by_text("No conflict", exact=True))
    lab.press("Submit answers")
    lab.shows("Round 3 of")
    shoot("probe-statements", reader.run_to("run.finish()"))
    (spec,) = shop.glob("shop/probe/*/probe-spec.md")
    assert "Today: `TIMEOUT_SECONDS` is 30 seconds" in spec.read_text(encoding="utf-8")

    output = reader.run_to("ar.read_results(")
    shoot("trajectories-log", output, bottom=output.get_by_role("img").first)
    shoot("trajectories-compare", reader.run_to("ar.compare("))

    shoot("batch-table", reader.run_to("ar.batch("))
    shoot("batch-plot", reader.run_to("results.pivot("))
    expect(reader.run_to('["reused"]')).to_contain_text("8")

    shutil.copytree(ROOT / "examples", shop / "examples")
    output = reader.run_to("ar.probe(")
    expect(lab.box("r1q1")).to_be_visible()
    shoot("readme-probe", output, bottom=lab.box("r1q2"))
    output = reader.run_to("ar.read_results(")
    shoot("readme-trajectory", output, bottom=output.get_by_role("img").first)
    shoot("readme-batch", reader.run_to("ar.batch("))
