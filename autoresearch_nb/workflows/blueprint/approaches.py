"""The ways to build a task that the project's own code suggests, each rated on four counts."""

import re
from collections.abc import Iterator, Sequence

from autoresearch_nb.text.words import counted, join
from autoresearch_nb.workflows.blueprint.records import Approach, Place, Precedent, Survey

OPEN = Approach(
    kind="open",
    name="Open",
    description="No approach has been chosen: the project holds no code to derive one from, and none was given.",
)
_REUSE = {"HIGH": 3, "MEDIUM": 2, "LOW": 1}


def precedent(survey: Survey, paths: Sequence[str]) -> Precedent | None:
    """The first pattern that these files take part in. Patterns come in the order of the task's words."""
    return next((pattern for pattern in survey.patterns if set(pattern.files) & set(paths)), None)


def reuse_of(pattern: Precedent | None) -> int:
    return _REUSE[pattern.confidence] if pattern else 0


def candidates(survey: Survey) -> list[Approach]:
    """At most three, best first."""
    found = [*_around(survey.anchor, survey)] if survey.anchor else []
    if survey.new_file:
        found.append(_module(survey))
    return sorted(found, key=lambda approach: -approach.score)[:3]


def is_close(ranked: Sequence[Approach]) -> bool:
    return len(ranked) > 1 and ranked[0].score - ranked[1].score <= 1


def _around(anchor: Place, survey: Survey) -> Iterator[Approach]:
    pattern, kin, callers = precedent(survey, [anchor.path]), survey.fact("relatives"), survey.fact("callers")
    where = f"{anchor.label} (`{anchor}`)" if anchor.name else anchor.label
    shown = f"The project's “{pattern.name}” code is there ({counted(len(pattern.files), 'file')})" if pattern else ""
    yield Approach(
        kind="in-place",
        name=f"Change {anchor.label}",
        description=f"Build it into {where}, the code closest to the task.",
        files=[anchor.path],
        fit=3,
        reuse=max(1, reuse_of(pattern)),
        simplicity=3,
        reversibility=1,
        benefit=(f"{shown}, and no" if shown else "No") + " new part has to be wired in.",
        drawback=f"It changes what {callers.value if callers else 'every present user'} already relies on."
        if not callers or " and " not in callers.value
        else f"It changes what {callers.value} already rely on.",
    )
    if survey.base and kin:
        base = survey.base
        yield Approach(
            kind="base",
            name=f"Change the base class {base.label}",
            description=f"Build it into {base.label} (`{base}`), from which {anchor.label} inherits.",
            files=[base.path],
            fit=2,
            reuse=max(1, reuse_of(precedent(survey, [base.path]))),
            simplicity=2,
            reversibility=1,
            benefit=f"It is written once for {anchor.label} and for {kin.value}.",
            drawback=f"It would also change {kin.value}, which the task does not ask for.",
        )
    if anchor.is_class:
        family = next((each for each in survey.patterns if each.name.startswith("subclasses of")), None)
        yield Approach(
            kind="subclass",
            name=f"Subclass {anchor.label}",
            description=f"Leave {where} as it is, and add a subclass that users choose in its place.",
            files=[anchor.path],
            fit=2,
            reuse=reuse_of(family) or (2 if kin or survey.base else 1),
            simplicity=1 if callers else 2,
            reversibility=3,
            benefit="Nothing changes for those who do not choose it, and it can be taken out again.",
            drawback=f"{callers.value} would have to be switched to it, or the old behaviour stays."
            if callers
            else f"Whoever uses {anchor.label} today would keep the old behaviour until they switch.",
        )
    yield from _libraries(anchor, survey)


def _libraries(anchor: Place, survey: Survey) -> Iterator[Approach]:
    """A dependency that the project's own comments name in connection with the task."""
    notes = [fact for fact in survey.facts if fact.shape == "note" and fact.relevance >= 0.5]
    for library in (fact for fact in survey.facts if fact.shape == "dependency"):
        note = next((each for each in notes if re.search(rf"\b{re.escape(library.name)}\b", each.value)), None)
        if note:
            yield Approach(
                kind="library",
                name=f"Hand it to `{library.name}`",
                description=f"Have {anchor.label} configure `{library.name}`, which the project depends on already, "
                f"and let that do the work. See `{note.at}`: “{note.value}”",
                files=[anchor.path],
                fit=3,
                reuse=3,
                simplicity=2,
                reversibility=2,
                benefit="There is less code of the project's own to write and keep.",
                drawback=f"The criteria can be met only as far as `{library.name}` has options for them.",
            )
            return


def _module(survey: Survey) -> Approach:
    anchor = survey.anchor
    unseen = f"The project never mentions {join([f'“{word}”' for word in survey.absent])}. " if survey.absent else ""
    is_novel = not survey.patterns
    return Approach(
        kind="module",
        name=f"Add `{survey.new_file}`",
        description=f"Put it in a new module, `{survey.new_file}`"
        + (f", and call that from {anchor.label} (`{anchor}`)." if anchor else ". Where it is called from is open."),
        files=[survey.new_file, *([anchor.path] if anchor else [])],
        fit=3,
        reuse=0,
        simplicity=2 if is_novel else 1,
        reversibility=3 if is_novel else 2,
        benefit=f"{unseen}A module of its own can be tested alone and taken out again.",
        drawback=f"It adds an interface, and splits the work between two files where {anchor.label} could hold it."
        if anchor
        else "The project has no precedent for it.",
    )
