"""Statements that conflict with each other, or with the code.

Half of the claims about code are false. Many are about behaviour, which the rules do not read. WorldVista counts some
pairs as conflicts that differ only in "shall" and "must". UAV was not read when the prompt was changed.
"""

import difflib
import json
import random
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from benchmarks.conflicts import Tally
from benchmarks.figures import Figure, read_lines, read_rows
from benchmarks.judgement.bench import COMMITS, DATA, Bench, attend, wait_for

_TOPICS = {"server": "Let users export their messages", "ihatemoney": "Add recurring bills"}


def _pairs(bench: Bench, statements: dict[str, str], folder: Path) -> set[frozenset[str]]:
    ids = random.Random(0).sample(list(statements), len(statements))  # the lists have most pairs side by side
    find = partial(ar.find_conflicts, [statements[name] for name in ids], bench.model)
    try:
        found = find()
    except ar.RepliesNeeded as needed:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "requests.json").write_text(json.dumps(list(map(asdict, needed.requests))), encoding="utf-8")
        found = find(replies=json.loads(wait_for(folder / "replies.json")))
    return {frozenset((ids[a], ids[b])) for a, b in zip(found["a"], found["b"], strict=True)}


def conflicts(bench: Bench) -> Iterator[Figure]:
    for number, (name, target) in enumerate({"broker": 0.8, "worldvista": 0.92, "uav": None}.items(), 1):
        statements = {row["id"]: row["text"] for row in read_rows(bench.data / f"conflicts/{name}.tsv")}
        wanted = {frozenset(row.values()) for row in read_rows(bench.data / f"conflicts/{name}-conflicts.tsv")}
        found = _pairs(bench, statements, bench.work / f"lists/{number}")
        tally = Tally(len(found & wanted), len(found - wanted), len(wanted))
        yield Figure(f"{name}: F1", tally.f1, at_least=target, detail=str(tally))
    lines = read_lines(bench.data / "conflicts/consistent-spec.txt")
    alarms = _pairs(bench, {str(at): line for at, line in enumerate(lines)}, bench.work / "lists/4")
    yield Figure("consistent-spec: false alarms", len(alarms), at_most=1)


def claims(bench: Bench) -> Iterator[Figure]:
    """The claims are spread over the answers of a probe's first round, which is then written up."""
    rows = read_rows(DATA / "claims-about-code.tsv")
    random.Random(0).shuffle(rows)
    said: dict[Any, list[str]] = {}
    for project, topic in _TOPICS.items():
        folder = bench.work / "claims" / project
        repo = bench.export(project, COMMITS[project], folder / "project")
        run = bench.start(ar.probe, topic, folder / "run", repo=repo)
        said[run] = [row["statement"] for row in rows if row["project"] == project]

    def answer(run: ar.Run) -> None:
        ids = [question.id for question in run.questions if question.id.startswith("r1q")]
        run.finish({name: " ".join(said[run][at :: len(ids)]) for at, name in enumerate(ids)})

    attend(list(said), answer)
    raised = {
        difflib.get_close_matches(atom, own, n=1, cutoff=0)[0]  # a model may reword what it was told
        for run, own in said.items()
        for atom in run.ledgers["hidden-assumptions"]["atom"]
    }
    tally = Tally.of([row["statement"] in raised for row in rows], [row["label"] == "contradicts" for row in rows])
    yield Figure("false claims about the code: found", tally.right, at_least=18, detail=f"of {tally.wanted}")
    yield Figure("true claims: false alarms", tally.false, at_most=1, detail=f"of {len(rows) - tally.wanted}")
