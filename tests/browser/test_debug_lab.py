import subprocess

from playwright.sync_api import expect


def test_debug_bisects_and_ship_delivers_from_their_panels(lab, shop, tmp_path):
    def git(*words):
        name = ("-c", "user.name=Ann", "-c", "user.email=ann@example.com")
        return subprocess.run(["git", *name, *words], cwd=shop, check=True, capture_output=True, text=True).stdout

    def run(call):
        lab.page.evaluate(
            "code => window.jupyterapp.shell.currentWidget.content.model.sharedModel.cells.at(-2).setSource(code)",
            f"import autoresearch_nb as ar\nrun = ar.{call}\nrun",
        )
        lab.run_all()

    git("init", "-qb", "main")
    git("init", "-q", "--bare", tmp_path / "remote.git")
    git("remote", "add", "origin", tmp_path / "remote.git")
    for state in ("good", "bad"):
        (shop / "state.txt").write_text(state)
        git("add", "state.txt")
        git("commit", "-qm", f"Make it {state}")
    lab.switch_to("debug")
    run("debug(guard='true')")
    lab.box("command").fill("grep good state.txt")
    lab.press("Submit")
    expect(lab.page.locator(".ar-static").get_by_text("(Make it bad)").first).to_be_visible()

    run("ship(guard='true')")
    lab.panel.get_by_label("Yes: deliver it").check()
    assert git("ls-remote") == ""
    lab.press("Submit")
    expect(lab.page.locator(".ar-static").get_by_text("It was delivered and verified.").first).to_be_visible()
    assert git("rev-parse", "HEAD").strip() in git("ls-remote")
