import runpy
from pathlib import Path

import pytest

import autoresearch_nb as ar

_TESTS = Path(__file__).parents[1]
server = runpy.run_path(str(_TESTS / "models/conftest.py"))["server"]
write_project = runpy.run_path(str(_TESTS / "project/conftest.py"))["write_project"]


@pytest.fixture
def research(shop, rules_only):
    """Starts research on the example project, with the intake answered."""

    def start(request="Retry failed webhook deliveries with backoff", **options):
        return ar.research(request, **{"repo": shop, "size": "standard", "motivation": "Orders get lost."} | options)

    return start


@pytest.fixture
def ask(research):
    """The finding for one question of the user's."""

    def finding(question, **options):
        (row,) = research(question, gate="continue", **options).ledgers["findings"].itertuples()
        return row

    return finding
