import pytest

from autoresearch_nb.offline.local_models import load_models


@pytest.fixture(scope="session")
def embedded_models():
    models, problem = load_models(lambda progress: None)
    if models is None:
        pytest.skip(problem)
    return models
