from playwright.sync_api import expect

import autoresearch_nb as ar


def test_a_question_goes_out_as_a_form_and_its_answer_comes_back(lab, shop, tmp_path):
    lab.run_all()
    lab.press("Retry failed webhook deliveries with backoff")
    lab.press("Start")
    lab.box("r1q1").fill("A delivery expires after 24 hours.")
    lab.panel.get_by_label("Your name").fill("Ann")
    lab.panel.get_by_role("button", name="Ask someone else", exact=True).nth(1).click()
    lab.panel.get_by_label("Who is to answer r1q2").fill("Dana")
    lab.press("Enough, write it up")
    lab.press("Write it up")
    lab.shows("Reopen for more rounds")
    lab.panel.get_by_text("Change an answer, or ask someone else").click()
    lab.panel.get_by_label("Somebody else").fill("Dana")
    lab.press("Export as a form")
    with lab.page.expect_download() as exported:
        lab.panel.get_by_text("Download it").click()
    exported.value.save_as(tmp_path / "form.html")

    form = lab.page.context.browser.new_page()
    form.goto((tmp_path / "form.html").as_uri())
    form.get_by_label("Answer to r1q2").fill("A delivery expires after 48 hours.\nSay “sorry” 🙂")
    form.reload()
    with form.expect_download() as saved:
        form.get_by_role("button", name="Save my answers").click()
    saved.value.save_as(answers := tmp_path / saved.value.suggested_filename)

    with lab.page.expect_file_chooser() as choosing:
        lab.panel.get_by_role("button", name="Import answers").click()
    choosing.value.set_files(answers)
    expect(lab.panel.get_by_text("To decide:")).to_contain_text("and Dana said")
    assert list(ar.load(next(shop.glob("probe/*"))).history.by) == ["Ann", "Dana"]
