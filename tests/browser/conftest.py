"""A real JupyterLab, started as a user starts it, and a real Chromium on it."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


class Lab:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.panel = page.locator(".jp-Notebook .ar.widget-vbox")

    def open(self):
        self.page.goto(self.url)
        self.wait_for_kernel()

    def wait_for_kernel(self):
        expect(self.page.locator(".jp-Notebook .jp-Cell").first).to_be_visible()
        expect(self.page.get_by_text("| Idle")).to_be_visible()

    def command(self, name, **arguments):
        self.page.evaluate("([name, args]) => { window.jupyterapp.commands.execute(name, args) }", [name, arguments])

    def switch_to(self, notebook):
        self.page.evaluate("() => window.jupyterapp.shell.currentWidget.dispose()")
        expect(self.page.locator(".jp-Notebook")).to_have_count(0)
        self.command("docmanager:open", path=f"notebooks/{notebook}.ipynb")
        self.wait_for_kernel()

    def run_all(self):
        self.command("notebook:run-all-cells")

    def save(self):
        self.page.evaluate("() => window.jupyterapp.shell.currentWidget.context.save()")

    def restart_kernel(self):
        self.page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def tab_to(self, control):
        for _ in range(80):
            self.page.keyboard.press("Tab")
            if control.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"The Tab key never reaches {control}")

    def press(self, label):
        self.panel.get_by_role("button", name=label, exact=True).click()

    def box(self, question):
        return self.panel.get_by_label(f"Answer to {question}")

    def shows(self, text):
        expect(self.panel.get_by_text(text).first).to_be_visible()


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_until_serving(server, url, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        assert server.poll() is None, log.read_text()
        try:
            direct.open(url, timeout=5).close()
        except OSError:
            time.sleep(0.2)
        else:
            return
    pytest.fail(f"JupyterLab did not start:\n{log.read_text()}")


@pytest.fixture
def lab(shop, tmp_path):
    browser_path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if browser_path is None:
        pytest.skip("no Chromium on PATH; install one, or name it in CHROMIUM")
    port, token, log = _free_port(), secrets.token_hex(16), tmp_path / "lab.log"
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path / name.lower()) for name in homes}
    command = [
        *(sys.executable, "-m", "autoresearch_nb", "lab", str(shop), "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *(f"--port={port}", f"--IdentityProvider.token={token}", "--LabApp.expose_app_in_browser=True"),
        *("--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"),
        "--LabApp.extension_manager=readonly",
    ]
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        _wait_until_serving(server, f"http://127.0.0.1:{port}/api", log)
        expect.set_options(timeout=90_000)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=browser_path, args=QUIET)
            page = browser.new_page(viewport={"width": 1250, "height": 2400})
            page.on("dialog", lambda dialog: dialog.accept())
            opened = Lab(page, f"http://127.0.0.1:{port}/?token={token}")
            opened.open()
            page.add_style_tag(content=".Toastify { display: none }")  # JupyterLab's offer of news
            yield opened
            browser.close()
    finally:
        server.terminate()
        server.wait(60)
