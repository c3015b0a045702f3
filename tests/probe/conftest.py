import dataclasses

import pytest

from autoresearch_nb.frontends import launch


@pytest.fixture(autouse=True)
def _no_page(request, monkeypatch):
    """report.html takes most of a run's time, so only a test that asks for `page` gets it."""
    if "page" not in request.fixturenames:
        monkeypatch.setattr(launch, "_SERVICES", dataclasses.replace(launch._SERVICES, page=lambda *_: ""))


@pytest.fixture
def page():
    """Keeps report.html."""
