import nbformat
from playwright.sync_api import expect

import autoresearch_nb as ar


def test_a_click_on_the_map_goes_to_the_thing(lab, shop, start):
    run = start(brief="- An order holds at most 50 items.\n- A webhook times out after 5 seconds.\n")
    run.finish({run.questions[-1].id: "A delivery gets at most 6 attempts."})
    ar.blueprint(run, mode="autopilot", tasks=True)
    orders = shop / "shop/orders.py"
    orders.write_text(orders.read_text().replace("= 50", "= 80"))
    cell = nbformat.v4.new_code_cell(f"import autoresearch_nb as ar\nar.load({str(run.path)!r})")
    notebook = nbformat.read(shop / "notebooks/probe.ipynb", 4)
    notebook.cells = [cell]
    nbformat.write(notebook, shop / "notebooks/map.ipynb")
    page = lab.page
    lab.switch_to("map")
    lab.run_all()
    lab.press("Check against the code")
    lab.shows("MAX_ITEMS = 80")
    lab.press("Explore the tables")
    lab.panel.get_by_role("tab", name="Map").click()
    lab.panel.get_by_role("link", name="T01").click()
    expect(lab.panel.get_by_role("link", name="TASK-001")).to_be_in_viewport()
    lab.panel.get_by_role("link", name="shop/orders.py:7").click()
    with page.expect_popup() as opened:
        lab.panel.get_by_role("link", name="Open shop/orders.py").first.click()
    expect(opened.value.get_by_text("Taking an order.")).to_be_visible()
    page.goto((run.path / "report.html").as_uri())
    page.get_by_role("link", name="shop/orders.py:7").click()
    expect(page.locator(":target")).to_contain_text("MAX_ITEMS = 50")
