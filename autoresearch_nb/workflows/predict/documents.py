"""The files that a review writes."""

import posixpath
from collections import defaultdict

from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import review
from autoresearch_nb.workflows.predict.assisted import TEMPLATES
from autoresearch_nb.workflows.predict.ledgers import ledgers
from autoresearch_nb.workflows.predict.report import notes
from autoresearch_nb.workflows.predict.state import PredictState

_PAGES = "overview hypothesis-queue persona-debates codebase-analysis dependency-map component-clusters"


def files(state: PredictState, info: RunInfo) -> dict[str, str]:
    clusters = defaultdict(list)
    for file in state.code.files:
        clusters[posixpath.dirname(file.path) or "."].append(file)
    return review.files(
        state, TEMPLATES, _PAGES.split(), ledgers(state), info=info, notes=notes(state), clusters=clusters
    )
