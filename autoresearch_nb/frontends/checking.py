"""Checks a probe against the code, from its journal or from the files of it that were committed."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util import paths
from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.text import counted, join
from autoresearch_nb.chain.handoff_writer import HANDOFF
from autoresearch_nb.engine import journal
from autoresearch_nb.engine.effects import ProjectAccess
from autoresearch_nb.frontends.html.results import CheckResult
from autoresearch_nb.frontends.launch import open_run
from autoresearch_nb.models.standalone import ask_once, model_named
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project import git
from autoresearch_nb.project.files import check_repo
from autoresearch_nb.workflows.probe.living import checking, judging
from autoresearch_nb.workflows.probe.living.claims import KEY, Claims, claims_of
from autoresearch_nb.workflows.probe.living.verdicts import Outcome
from autoresearch_nb.workflows.probe.state import ProbeState


def check(
    run: str | Path,
    *,
    accept: bool = False,
    only: Sequence[str] | str = (),
    repo: str | Path | None = None,
    model: str | None = None,
    replies: Mapping[str, Any] | None = None,
) -> CheckResult:
    """Name each statement of a probe whose evidence has changed, or that the code now contradicts.

    `run` is the probe's folder, also in a clone. `accept` records the code as it is now, so that the check passes;
    `only` limits both to some statements' ids. `repo` is the project's folder, by default the probe's own.
    `model` and `replies` are as for `find_conflicts`.
    """
    model, folder = model_named(model, replies), paths.find(getattr(run, "path", run), "run").resolve()
    folder = folder.parent if folder.is_file() else folder
    claims, home = _open(folder)
    root = paths.find(repo, "repo").resolve() if repo else home
    check_inside(root)
    check_repo(root)
    wanted = [name.strip() for names in ([only] if isinstance(only, str) else only) for name in names.split(",")]
    ids = [each.id for each in claims.statements]
    if unknown := [name for name in wanted if name not in ids]:
        raise InputError(f"only: the probe has no statement {unknown[0]!r}. {suggest(unknown[0], ids)}")
    models, problem = (None, "") if model or not ids else load_models(lambda progress: None)
    checker = checking.Checker(claims, folder, root, models)
    statements = [each for each in checker.statements if not wanted or each.id in wanted]
    notes, judged = [f"Judged by rules alone: {problem}."] * bool(problem), {}
    if model and statements:
        project = ProjectAccess(root, about=[claims.topic], files=claims.core)
        requests = judging.check_requests(claims.topic, statements, project)
        judged = judging.rulings(ask_once(model, "Check the statements", requests, replies or {}), project)
        if missed := [each.id for each in statements if each.id not in judged]:
            notes.append(f"The model gave no verdict with a true quote on {join(missed)}, so the rules judged there.")
    verdicts = [checker.verdict(each, judged.get(each.id), by_model=each.id in judged) for each in statements]
    if accept:
        if news := [each for each in verdicts if each.worst.outcome.fails or each.is_outdated]:
            checking.accept(folder, root, news)
            notes.append(f"Accepted {join([each.claim.id for each in news])}. Commit {folder / checking.ACCEPTED}.")
        checker = checking.Checker(claims, folder, root, models)
        statements = [each for each in checker.statements if not wanted or each.id in wanted]
        verdicts = [checker.verdict(each, judged.get(each.id), by_model=each.id in judged) for each in statements]
    outcomes = [each.worst.outcome for each in verdicts]
    if any(each.fails for each in outcomes):
        notes.append("Mend the code, revise the statement, or check with --accept and commit what that writes.")
    if Outcome.DONE in outcomes:
        notes.append("Check with --accept to hold the code to what is done, also in a clone with no history.")
    if Outcome.TO_DO in outcomes and git.query(root, "rev-parse", "--is-shallow-repository") == "true":
        notes.append("This clone is shallow, so work that was done and undone without being accepted shows as to do.")
    if (count := outcomes.count(Outcome.NO_EVIDENCE)) and not model:
        notes.append(f"The rules found no code that bears on {counted(count, 'statement')}. A model may.")
    return CheckResult(claims.topic, verdicts, notes)


def _open(folder: Path) -> tuple[Claims, Path]:
    """The statements, and the project."""
    if (folder / journal.NAME).exists():
        driver = open_run(folder).driver
        state, name = driver.history.state, driver.workflow.name
        if isinstance(state, ProbeState):
            return claims_of(state, driver.info()), state.options.repo
    elif (folder / HANDOFF).is_file():
        try:
            handoff = json.loads(read_text(folder / HANDOFF, "handoff"))
            if (name := handoff["source"]) == "probe":
                claims = Claims.model_validate(handoff[KEY])
                return claims, _project_of(folder, claims.place)
        except (ValueError, LookupError, TypeError):
            mend = "Where the probe was made, run `autoresearch-nb resume` on it, and commit that file again."
            raise InputError(f"{folder / HANDOFF} is damaged, or is from an earlier release. {mend}") from None
    else:
        raise InputError(f"{folder} holds no run. Name a probe's folder. For a clone, commit its {HANDOFF}.")
    raise InputError(f"{folder} holds a {name}, and only a probe's statements can be checked. Name the probe.")


def _project_of(folder: Path, place: str | None) -> Path:
    parts = Path(place or "").parts
    if parts and folder.parts[-len(parts) :] == parts:
        return folder.parents[len(parts) - 1]
    found = git.find_repository(folder)
    return found[0] if found else paths.default_repo().resolve()
