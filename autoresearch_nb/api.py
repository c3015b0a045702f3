"""The public functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearch_nb import launch
from autoresearch_nb.core.effects import Progress
from autoresearch_nb.core.errors import InputError
from autoresearch_nb.core.kernel import is_interactive_kernel
from autoresearch_nb.core.tables import ledger
from autoresearch_nb.run import Run, in_background, read_answers
from autoresearch_nb.ui.terminal import Printer

if TYPE_CHECKING:
    import pandas as pd


def probe(
    topic: str | None = None,
    *,
    repo: str | Path | None = None,
    brief: str | Path | None = None,
    mode: str | None = None,
    depth: str | None = None,
    iterations: int | None = None,
    personas: int | None = None,
    adversarial: bool | None = None,
    domain: str | None = None,
    saturation_threshold: int | None = None,
    scope: str | Sequence[str] | None = None,
    chain: str | Sequence[str] | None = None,
    model: str | None = None,
    budget: int | str | None = None,
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    **unknown: Any,
) -> Run:
    """Question a topic until its constraints, contradictions and hidden assumptions are on paper.

    Args:
        topic: What to probe. It may hold options too, as `Depth: deep` lines or `--depth deep`.
        repo: The project's folder. Default: the current one.
        brief: What is already known: a text file, or the text.
        mode: "interactive" (the default), or "autonomous" to answer from the code and the brief.
        depth: "shallow", "standard" (the default) or "deep": at most 5, 15 or 30 rounds.
        iterations: The most rounds to run. Overrides `depth`.
        personas: How many personas ask, from 3 to 8. Default: 6.
        adversarial: Put the Skeptic, Contradiction Finder and Edge-Case Hunter first.
        domain: Put the personas for "software", "product", "security", "business" or "content" first.
        saturation_threshold: A round with fewer net-new atoms counts toward saturation. Default: 2.
        scope: Globs for the files to read. Default: the whole project.
        chain: Stages to name in handoff.json as the next ones.
        model: "provider:name", a server's URL, "claude", "codex", "gemini", a command, or "none".
            Default: AUTORESEARCH_MODEL.
        budget: Stop when the model has used this much: tokens, or dollars as "2usd".
        out: The run's folder. If it holds a run with the same options, that run goes on.
        answers: A YAML file of answers by question id, or a filled-in questions-asked.tsv.
        fresh: In a notebook, start a new run even if there is one with these options.
        wait: False leaves the work to the background, and True waits for it. By default only a model's work in
            JupyterLab goes to the background.
    """
    given = {
        name: value for name, value in locals().items() if name not in ("out", "answers", "fresh", "wait", "unknown")
    }
    return _start("probe", given | unknown, out, answers, fresh, wait)


def _start(
    name: str,
    given: Mapping[str, Any],
    out: str | Path | None,
    answers: str | Path | None,
    fresh: bool,
    wait: bool | None,
) -> Run:
    attended = is_interactive_kernel()
    controller, existed = launch.find_run(
        name, given, out=out, attended=attended or bool(answers), attach=attended and not fresh
    )
    if attended:
        launch.remember(controller)
    if not controller.busy:
        entries = read_answers(controller, answers) if answers else controller.driver.filled_sheets()
        printer = Printer(controller, phases=False)  # for the download; the controller holds it only weakly
        controller.advance(attended=attended, background=in_background(controller, wait), entries=entries)
        controller.listeners.discard(printer)
    if existed and attended:
        verb = "Opened the finished" if controller.status.finished else "Continuing the"
        controller.driver.notices.append(f"{verb} run with these options. `fresh=True` starts another.")
    return Run(controller)


def load(path: str | Path) -> Run:
    """Open a run's folder. Nothing is started or written."""
    return Run(launch.open_run(path))


def relevant_files(topic: str, repo: str | Path = ".", limit: int = 20) -> pd.DataFrame:
    """The project's files that have most to do with a topic, best first: `path` and `score`."""
    from autoresearch_nb.repo.files import check_repo
    from autoresearch_nb.repo.search import index_of

    root = Path(repo).expanduser().resolve()
    check_repo(root)
    if not isinstance(topic, str) or not isinstance(limit, int) or limit < 1:
        raise InputError("relevant_files takes a topic as text, and a limit from 1.")
    hits = index_of(root).rank(topic, limit)
    return ledger({"path": "string", "score": "float64"}, ((hit.path, round(hit.score, 3)) for hit in hits))


def find_conflicts(statements: Iterable[str]) -> pd.DataFrame:
    """The pairs of statements that cannot both hold: positions `a` and `b`, the `reason`, and a `score` up to 1."""
    import sys
    import warnings

    from autoresearch_nb.text import conflicts
    from autoresearch_nb.text.embedded import load_models

    if isinstance(statements, str):
        raise InputError("find_conflicts takes a list of statements, not one text. Split it first.")
    texts = list(statements)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"Statement {position} is {text!r}, not text. Leave it out, or give it as a string.")
    announced: list[str] = []

    def announce(progress: Progress) -> None:
        if progress.total and not announced:
            announced.append(progress.text)
            print(progress.text, file=sys.stderr)

    models, problem = load_models(announce)
    if models is None:
        warnings.warn(f"Conflicts are found by rules alone: {problem}.", stacklevel=2)
    found = (
        (conflict.a, conflict.b, conflict.reason, conflict.score)
        for conflict in conflicts.find_conflicts(texts, models)
    )
    return ledger({"a": "int64", "b": "int64", "reason": "string", "score": "float64"}, found)
