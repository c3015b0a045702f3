import pytest


@pytest.fixture
def charts():
    """For a test that looks at a run's charts."""


@pytest.fixture(autouse=True)
def _blank_charts(request, monkeypatch):
    """Drawing takes most of a short run's time."""

    def save(figure, file, **options):
        file.write("<svg></svg>" if options["format"] == "svg" else b"")

    if "charts" not in request.fixturenames:
        monkeypatch.setattr("matplotlib.figure.Figure.savefig", save)
        monkeypatch.setattr("autoresearch_nb.trajectories.plots.progress.progress", lambda *_, **__: None)
