"""Phase 4: the plan's tier, risks and rollout notes; and the saving of the plan and of its tasks."""

import posixpath

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.errors import RunError
from autoresearch_nb._util.markup import to_markdown
from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.workflows.blueprint import documents, gates, indexes, links, store, thresholds
from autoresearch_nb.workflows.blueprint.events import Saved, TasksSaved
from autoresearch_nb.workflows.blueprint.records import PHASES, Plan
from autoresearch_nb.workflows.blueprint.rules import assessing, risks
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given
from autoresearch_nb.workflows.blueprint.store import INDEX, PLANS, TASKS

_QUESTIONS = 5


def plan(state: BlueprintState) -> Plan:
    scope, survey, research = given(state.scope), given(state.survey), given(state.research)
    units, design = given(state.units), given(state.design)
    inherited = state.inherited_questions
    shown, rollout = inherited[:_QUESTIONS], dict(assessing.ROLLOUT)
    if survey.changelog and not any(survey.changelog in unit.modify for unit in units):
        rollout["Changelog"] = f"Add an entry to `{survey.changelog}`."
    return Plan(
        number=state.number,
        mode=state.mode,
        tier=thresholds.chosen_tier(state.preference, design.complexity, research.risk),
        tier_recommended=design.tier_recommended,
        hazards=risks.hazards(state.request, research.kept, survey),
        rollout=rollout if scope.domain == "software" else {},
        open_questions=[*assessing.own_questions(state.request, scope, survey, units), *shown],
        more_questions=len(inherited) - len(shown),
    )


def save_plan(state: BlueprintState, time: str, tick: Tick) -> Saved:
    """The plan comes after its artifacts, and the index after the plan, so that nothing ever points at nothing."""
    root, opened = state.options.repo, given(state.opened)
    with store.writing(root):
        number = state.number
        if not state.saves:
            number = store.claim(root, number, opened.token, lambda free: documents.artifact(state, "scope", free))
        artifacts = {f"{PLANS}/.{p}/{number}-{p}.md": documents.artifact(state, p, number) for p in PHASES[:3]}
        written = store.write(root, artifacts, state.digests, state.bases)
        name = store.current_name(root, documents.plan_name(state, number))
        text = documents.artifact(state, "plan", number, time)
        if opened.earlier and state.saves and state.fate != "archive":
            earlier = store.current_name(root, opened.earlier.path)
            text = links.redirected(text, PLANS, opened.earlier.path, earlier * (root / earlier).exists())
        saved = store.write(root, {name: links.moved(text, PLANS, posixpath.dirname(name))}, state.digests, state.bases)
        saved.digests |= written.digests
        saved.texts |= written.texts
        saved.warnings += written.warnings
        if saved.paths[name] == name:  # the row describes the file that it links to
            cells = documents.index_cells(state, number, name, time)
            saved.warnings += store.update_index(root, INDEX, lambda index: indexes.with_plan(index, number, cells))
        if opened.earlier and state.fate != "create-new" and not state.saves:
            saved.warnings += store.retire(root, opened.earlier, state.fate)
    if number != state.number:
        saved.warnings.append(f"Another plan took the id {state.number} meanwhile, so this one is {number}.")
    return Saved(number=number, time=time, written=saved)


def save_tasks(state: BlueprintState, tick: Tick) -> TasksSaved:
    root, files = state.options.repo, documents.task_files(state)
    heading, entries = f"## {state.number} — {to_markdown(state.title)}", documents.task_entries(state)
    index, warnings = f"{TASKS}/{state.number}/index.md", _plan_on_disk(state)

    def change(text: str) -> str:
        changed, is_usual = indexes.with_tasks(text, state.number, heading, entries)
        if not is_usual:
            warnings.append(f"`{index}` had no section for this plan, so one was added at its end.")
        return changed

    saved = {documents.task_path(state, task): task.criterion.text for task in state.saved_tasks.values()}
    now = {documents.task_path(state, task): task for task in state.tasks}
    same = [name for name, task in now.items() if saved.get(name) == task.criterion.text]
    with store.writing(root):
        written = store.write_tasks(root, files, state.digests, same, state.bases)
        ticked = indexes.ticked(store.read(root, index))
        written.warnings += [
            f"{task.id} is marked as done, and its criterion has changed since. Check that it still holds."
            for name, task in now.items()
            if name in saved and name not in same and (task.id in ticked or store.is_done(root, name))
        ]
        written.warnings += store.update_index(root, index, change)
        before = state.task_files.paths if state.task_files else {}
        stale = dict.fromkeys(name for pair in before.items() if pair[0] not in files for name in pair)
        written.warnings += [*warnings, *store.remove_stale(root, stale, state.digests)]
    return TasksSaved(written=written, keeps_ids=True)


def _plan_on_disk(state: BlueprintState) -> list[str]:
    """Tasks link to their plan, which the user may have changed or removed while the question waited."""
    path = state.options.repo / state.plan_path
    if not path.is_file():
        raise RunError(f"The plan {path} is gone, so it can have no tasks. Put it back, then resume.")
    data = path.read_bytes()
    if digest(data) == state.digests[state.plan_path]:
        return []
    fault = gates.schema_fault("plan", decode(data) or "")
    return [f"The tasks do not follow your edits to `{state.plan_path}`{f' ({fault})' if fault else ''}."]
