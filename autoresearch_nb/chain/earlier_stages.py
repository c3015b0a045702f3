"""What a new run starts from: the run before it, or what another tool has left behind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autoresearch_nb._util import paths
from autoresearch_nb.chain import handoff_writer
from autoresearch_nb.engine import journal
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.history import History
from autoresearch_nb.engine.options import only_given
from autoresearch_nb.engine.output_files import OutputFiles
from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows import workflow_named


def with_earlier_stages(workflow: Workflow, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """A run, a run's folder or another tool's handoff in place of the subject stands for all that it holds."""
    name = workflow.options.subject
    source = given.get(name)
    source = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    source = getattr(source, "path", source)
    if not isinstance(source, str | Path) or not (found := paths.existing(source, given.get("repo"))):
        return given
    from autoresearch_nb.chain import handoff_reader

    path = found.resolve()
    folder = path.parent if path.name in (handoff_writer.HANDOFF, journal.NAME) else path
    if journal.is_run_folder(folder):
        record = journal.Journal.open(folder)
        history = History(workflow_named(record.header.get("workflow", "")), record)
        known, repo = context_after(history), history.options.repo
    elif not isinstance(workflow.options.model_fields[name].default, list) and (files := handoff_reader.files_in(path)):
        known, repo = handoff_reader.read(files), None
    else:
        return given
    if repo and given.get("repo") and paths.locate(given["repo"], "repo").resolve() != repo:
        known = known.model_copy(update={"source": str(folder)})
    own = {key: value for key, value in only_given(given).items() if key != name}
    return {"repo": repo if repo and repo.is_dir() else None} | options_from(workflow, known) | own


def options_from(workflow: Workflow, known: ChainContext) -> dict[str, Any]:
    return workflow.options.following(known) | {"known": known}


def context_after(history: History) -> ChainContext:
    """What a run passes on. If the user has edited its config, theirs is read here, and flows on in its place."""
    from autoresearch_nb.engine.context import CONFIG
    from autoresearch_nb.experiment.config import Config, read_config

    folder = history.journal.folder
    known = handoff_writer.known_after(history.workflow, history.state, folder)
    if folder:
        repo = history.options.repo
        known = known.model_copy(
            update={"source": str(folder.relative_to(repo) if folder.is_relative_to(repo) else folder)}
        )
    if folder and OutputFiles(folder).edited(CONFIG):
        config = read_config(folder / CONFIG, Config)
        return known.model_copy(update={"config": {key: value for key, value in config.items() if key != "repo"}})
    return known
