import pytest

from autoresearch_nb.frontends.logs import open_results


@pytest.fixture
def write(tmp_path):
    """Saves a log. Text has | for each tab, and bytes are saved as they are."""

    def save(content, name="results.tsv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.replace("|", "\t").encode())
        return path

    return save


@pytest.fixture
def read(write):
    return lambda content, **options: open_results(write(content), **options)
