"""The probe's two analyses, for use by themselves."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util import limits, paths
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.engine.ledgers import ledger
from autoresearch_nb.models.abilities import prompt_characters
from autoresearch_nb.models.standalone import ask_once, model_named
from autoresearch_nb.offline import conflicts
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.files import check_repo
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows.probe.assisted import pairs

if TYPE_CHECKING:
    import pandas as pd


def relevant_files(topic: str, repo: str | Path = ".", limit: int = 20) -> pd.DataFrame:
    """The project's files that have most to do with a topic, best first: `path` and `score`.

    `repo` is the project's folder, and `limit` the most files to return.
    """
    root = paths.locate(repo, "repo").resolve()
    check_repo(root)
    if not isinstance(topic, str) or not isinstance(limit, int) or limit < 1:
        raise InputError("relevant_files takes a topic as text, and a limit from 1.")
    limits.check_length(topic, limits.BRIEF_CHARACTERS, "topic: it", "Shorten it.")
    hits = index_of(root).rank(topic, limit)
    return ledger("path score:float", ((hit.path, round(hit.score, 3)) for hit in hits))


def find_conflicts(
    statements: Iterable[str],
    model: str | None = None,
    *,
    replies: Mapping[str, Any] | None = None,
    unsure: bool = False,
) -> pd.DataFrame:
    """Pairs of statements that cannot both hold: positions `a` and `b`, the `reason`, a `score` up to 1, and a `tier`.

    The tier is "conflict". Without a model, `unsure=True` adds the pairs whose tier is "worth a look".

    `model` is named as for a run, and nothing is sent without it. With "caller", this raises `RepliesNeeded`:
    answer its `requests`, and call again with `replies`, a mapping from each request's id to its reply. Pass all
    the replies each time. A long list is cut into parts so that every two statements meet: 450 take 3 requests, and
    1,500 take 45. A list that needs over 200 requests is refused.
    """
    if isinstance(statements, str):
        raise InputError("find_conflicts takes a list of statements, not one text. Split it first.")
    texts = list(statements)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"Statement {position} is {text!r}, not text. Leave it out, or give it as a string.")
        limits.check_length(text, limits.STATEMENT_CHARACTERS, f"Statement {position}", "Split it into sentences.")
    if model := model_named(model, replies):
        judged = _by_model(texts, model, {} if replies is None else replies)
        rows = [(p.a, p.b, p.reason, p.score, "conflict") for p in judged]
    else:
        rows = [(p.a, p.b, p.reason, p.score, p.tier) for p in _by_rule(texts, unsure=unsure)]
    return ledger("a:int b:int reason score:float tier", rows)


def _by_model(texts: Sequence[str], model: str, replies: Mapping[str, Any]) -> Sequence[pairs.Pair]:
    requests = pairs.requests_for(texts, prompt_characters(model))
    found, faults = pairs.merged(zip(requests, ask_once(model, "Find the conflicts", requests, replies), strict=True))
    if faults:
        warnings.warn(f"Some of the model's pairs were left out: {'; '.join(faults)}.", stacklevel=3)
    return found


def _by_rule(texts: Sequence[str], *, unsure: bool) -> Iterable[conflicts.ConflictPair]:
    announced: list[str] = []

    def announce(progress: Progress) -> None:
        if progress.total and not announced:
            announced.append(progress.text)
            print(progress.text, file=sys.stderr)

    models, problem = load_models(announce)
    if models is None:
        warnings.warn(f"Conflicts are found by rules alone: {problem}.", stacklevel=3)
    return conflicts.find_conflicts(texts, models, unsure=unsure)
