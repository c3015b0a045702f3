"""Phase 5: one task for each acceptance criterion, in dependency order."""

import graphlib
import string
from collections.abc import Mapping, Sequence

from autoresearch_nb.workflows.blueprint import naming, thresholds
from autoresearch_nb.workflows.blueprint.records import STAGES, Area, Task, Tier, Unit


def waves(units: Sequence[Unit]) -> list[list[Unit]]:
    """Each wave holds the units whose dependencies are all in earlier ones."""
    by_number = {unit.number: unit for unit in units}
    sorter = graphlib.TopologicalSorter({unit.number: unit.after for unit in units})
    sorter.prepare()
    found = []
    while ready := sorted(sorter.get_ready()):
        found.append([by_number[number] for number in ready])
        sorter.done(*ready)
    return found


def slice_tasks(units: Sequence[Unit], areas: Sequence[Area], saved: Mapping[str, Task], highest: int) -> list[Task]:
    """A criterion keeps the number and the file of its `saved` task, and any other is numbered after `highest`."""
    tasks: list[Task] = []
    for unit in (unit for wave in waves(units) for unit in wave):
        after = [task.number for task in tasks if task.unit.number in unit.after]
        for at, criterion in enumerate(unit.criteria):
            was, title = saved.get(criterion.text), criterion.title or naming.title_of(naming.telling(criterion.text))
            number = was.number if was else (highest := highest + 1)
            letters = string.ascii_lowercase[at % 26] * (1 + at // 26) if len(unit.criteria) > 1 else ""
            mitigates = criterion.concern == "release" and any(area.is_critical for area in areas)
            # A model lists a unit's tasks in order. Otherwise only the first is waited for, if it creates a file.
            within = [tasks[-1 if unit.is_by_model else -at].number] if at and (unit.is_by_model or unit.create) else []
            tasks.append(
                Task(
                    number=number,
                    label=unit.id + letters,
                    unit=unit,
                    criterion=criterion,
                    title=title,
                    file=was.file if was else f"TASK-{number:03}-{naming.file_stem(title)}.md",
                    priority=f"P{min(STAGES.index(unit.stage), 1 if mitigates else 2)}",
                    after=[*after, *within],
                )
            )
    return tasks


def size_advice(tasks: Sequence[Task], tier: Tier) -> list[str]:
    """A tier's sizes only advise."""
    (fewest, most), files = thresholds.TASK_COUNTS[tier], thresholds.FILES_IN_A_TASK[tier]
    advice = []
    if len(tasks) > most:
        advice.append(f"A {tier} plan usually has {fewest} to {most} tasks, and this one has {len(tasks)}.")
    if large := [task.id for task in tasks if len(task.paths) + 1 > files]:
        advice.append(f"A {tier} task usually touches at most {files} files, unlike {', '.join(large)}.")
    if long := [task.id for task in tasks if (task.criterion.hours or 0) > thresholds.MAX_HOURS]:
        advice.append(f"A task usually takes at most {thresholds.MAX_HOURS} hours, unlike {', '.join(long)}.")
    return advice
