import os
import shutil
import signal
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb import launch
from autoresearch_nb.cli import run_command

ROOT = Path(__file__).parents[1]
TOPIC = "Retry failed webhook deliveries with backoff"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"No test may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in ("AUTORESEARCH_MODEL", "AUTORESEARCH_REPO"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    monkeypatch.setattr(launch, "_live", [])


@pytest.fixture
def rules_only(monkeypatch):
    """Spares a test, and the processes that it starts, the loading of the embedded models."""
    monkeypatch.setenv("AUTORESEARCH_RULES_ONLY", "1")


@pytest.fixture
def shop(tmp_path):
    """A copy of the example project, under a name that catches careless quoting."""
    ignore = shutil.ignore_patterns("probe", "__pycache__")
    return Path(shutil.copytree(ROOT / "examples/shop", tmp_path / "the shöp", ignore=ignore))


@pytest.fixture
def start(shop, rules_only):
    """Starts a probe of the example project."""
    return lambda topic=TOPIC, **options: ar.probe(topic, repo=shop, **options)


@pytest.fixture
def reply():
    """Answers the open round: by question id, else by the question's id in the bank, else with `rest`."""

    def submit(run, answers=None, rest="none"):
        given = answers or {}
        asked = run._driver.history.state.rounds[-1].drafted.asked
        return run.answer({a.id: given.get(a.id, given.get(a.intent, rest)) for a in asked})

    return submit


@pytest.fixture
def command(capsys):
    """Runs the command line in this process: its exit code, stdout and stderr."""

    def run(*arguments):
        capsys.readouterr()
        handler = signal.getsignal(signal.SIGTERM)
        code = run_command([str(argument) for argument in arguments])
        signal.signal(signal.SIGTERM, handler)
        return code, *capsys.readouterr()

    return run
