"""Whether research and blueprint name the files that a real change went on to touch.

They get no history. Tests and documents are not counted, and a new file counts as named if the plan creates one in its
folder. With no key the subject line is the one criterion, so a plan only guesses the first file.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import autoresearch_nb as ar
from benchmarks.figures import Figure, read_rows
from benchmarks.judgement.bench import Bench, attend
from benchmarks.projects import fetch

# Oldest first, and one at a time: a caller that had read a later version would have seen the earlier changes.
_CHANGES = ("6c874af", "afbf85b", "7333b28", "573b6f5", "0490013")
_RESEARCH = {"motivation": "Users have asked for it.", "size": "standard", "gate": "continue"}


def titles(bench: Bench) -> Iterator[Figure]:
    rows, django = random.Random(0).sample(read_rows(bench.data / "grounding/django.tsv"), 30), fetch("Django", "4.0")
    if bench.model == "none":
        named = [ar.relevant_files(row["topic"], django) for row in rows]
    else:
        runs = [
            bench.start(ar.research, row["topic"], bench.work / f"titles/{at:02}", repo=django, **_RESEARCH)
            for at, row in enumerate(rows, 1)
        ]
        attend(runs)
        named = [run.ledgers["files"] for run in runs]
    for top, target in ((5, 0.9), (1, None)):
        hits = sum(row["file"] in list(files["path"][:top]) for row, files in zip(rows, named, strict=True))
        yield Figure(f"django: right file in the top {top}", hits / len(rows), at_least=target, detail=f"{hits} of 30")


def _changed(bench: Bench, commit: str) -> dict[str, bool]:
    """Each source file, and whether it is new."""
    lines = bench.git("linkding", "show", "--name-status", "--format=", commit).decode().splitlines()
    return {path: how == "A" for how, path in (line.split("\t") for line in lines) if _is_source(path)}


def _is_source(path: str) -> bool:
    return not path.endswith(".md") and not any(part.startswith(("tests", "docs")) for part in path.split("/")[:-1])


def _listed(run: ar.Run, column: str) -> set[str]:
    return {path for paths in run.ledgers["units"][column] for path in paths.split(", ") if path and _is_source(path)}


def _citations(value: Any) -> Iterator[tuple[str, int, str]]:
    if isinstance(value, dict) and value.keys() >= {"path", "line", "quote"} and value["quote"]:
        yield value["path"], value["line"], value["quote"]
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _citations(part)


def _are_true(run: ar.Run, repo: Path) -> list[bool]:
    """For each citation that the run has kept. The product's own check is not used."""
    assert run.path
    records = map(json.loads, (run.path / "journal.jsonl").read_bytes().splitlines())
    events = [record for record in records if record.get("type") == "event"]
    return [
        quote.strip("… ") in " ".join((repo / path).read_text(encoding="utf-8").split("\n")[line - 1].split())
        for path, line, quote in set(_citations(events))
    ]


def past_changes(bench: Bench) -> Iterator[Figure]:
    """The request is the commit's subject line, and the project is as it was just before."""
    found, listed, citations = [], 0, []
    for number, commit in enumerate(_CHANGES, 1):
        folder = bench.work / f"changes/{number}"
        subject = bench.git("linkding", "show", "-s", "--format=%s", commit).decode().partition(" (#")[0]
        repo = bench.export("linkding", f"{commit}^", folder / "project")
        study = bench.start(ar.research, subject, folder / "research", repo=repo, **_RESEARCH)
        attend([study])
        options = {"mode": "autopilot", "tasks": True, "criteria": [subject] * (bench.model == "none")}
        plan = bench.start(ar.blueprint, study, folder / "blueprint", repo=repo, **options)
        attend([plan])

        modify, create = _listed(plan, "modify"), _listed(plan, "create")
        homes = {PurePosixPath(path).parent for path in create}  # nobody can know a new file's name
        changed = _changed(bench, commit).items()
        found += [PurePosixPath(path).parent in homes if is_new else path in modify for path, is_new in changed]
        listed += len(modify | create)
        citations += _are_true(study, repo) + _are_true(plan, repo)
    detail = f"{sum(found)} of {len(found)}, among {listed} named"
    yield Figure("past changes: source files named", sum(found) / len(found), at_least=0.8, detail=detail)
    yield Figure("past changes: false citations", citations.count(False), at_most=0, detail=f"of {len(citations)}")
