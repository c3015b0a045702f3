"""Fits the weights that say which of a project's values a statement speaks of, if any.

python -m training.fit_code_matches CHECKOUTS

Run it after any change to the readers or the signs. It writes `project/weights.yml`, and prints the figures for each
project with weights that were fitted to the others. Comments and decision records are not counted in those.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.project.code_conflicts import Candidates, CodeChecker, contradicted
from autoresearch_nb.project.files import read_unredacted
from autoresearch_nb.project.matching import Signs
from autoresearch_nb.project.search import index_of
from autoresearch_nb.project.stack_conflicts import stack_conflicts
from autoresearch_nb.project.values import Value
from benchmarks.figures import read_rows

_ROOT = Path(__file__).parent.parent
_PENALTY = 0.05


@dataclass
class Example:
    row: dict[str, str]
    claims: list[Candidates]
    cited: set[Value]
    """The candidates that disagree and stand on the expected line."""
    is_against_stack: bool
    bar: float


def examples(checkouts: Path, models: Models | None) -> Iterator[Example]:
    rows = read_rows(_ROOT / "benchmarks/data/code-statements.tsv")
    for project in dict.fromkeys(row["project"] for row in rows):
        root = (checkouts / project.rpartition("/")[2]).resolve(strict=True)
        index = index_of(root)
        checker = CodeChecker(index, [], models, lambda progress: None)
        for row in (row for row in rows if row["project"] == project):
            claims = [candidates for _, candidates in checker.claims(row["statement"])]
            against = (value for each in claims for value, signs in each if row["cites"] and not signs["agrees"])
            cited = {v for v in against if row["cites"] in read_unredacted(root, v.path).split("\n")[v.line - 1]}
            yield Example(row, claims, cited, any(stack_conflicts(index, row["statement"])), checker.bar)


def fit(given: Sequence[Example]) -> Signs:
    """A softmax over each claim's candidates and "none of them", which has odds of 0. Several may be right."""
    claims = [(example, claim) for example in given for claim in example.claims if claim]
    names = sorted({name for _, claim in claims for _, signs in claim for name in signs})
    signs = np.array([[each.get(name, 0) for name in names] for _, claim in claims for _, each in claim], float)
    groups = np.repeat(np.arange(len(claims)), [len(claim) for _, claim in claims])
    is_right = np.array(
        [v in e.cited or (e.row["label"] == "agrees" and bool(s["agrees"])) for e, claim in claims for v, s in claim]
    )
    is_none_right = np.array([example.cited.isdisjoint(value for value, _ in claim) for example, claim in claims])
    weights = np.zeros(len(names))
    for _ in range(60):
        odds = np.exp(signs @ weights)
        chance = odds / (np.bincount(groups, odds) + 1)[groups]
        wanted = odds * is_right / (np.bincount(groups, odds * is_right) + is_none_right)[groups]
        means = np.array([np.bincount(groups, chance * column) for column in signs.T])
        curvature = (signs.T * chance) @ signs - means @ means.T + np.eye(len(names))
        weights += 0.5 * np.linalg.solve(curvature, signs.T @ (wanted - chance) - _PENALTY * weights)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def held_out(given: Sequence[Example]) -> str:
    """What is raised when each project is checked with weights that were fitted to the others."""
    raised: Counter[str] = Counter()
    for project in {example.row["project"] for example in given}:
        weights = fit([example for example in given if example.row["project"] != project])
        for each in (example for example in given if example.row["project"] == project):
            raised[each.row["label"]] += each.is_against_stack or any(
                contradicted(c, weights, each.bar) for c in each.claims
            )
    totals = Counter(example.row["label"] for example in given)
    return ", ".join(f"{label}: {raised[label]} of {total} raised" for label, total in totals.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.fit_code_matches")
    parser.add_argument("checkouts", type=Path, help="the folder that holds a folder for each project")
    folder = parser.parse_args().checkouts
    embedded, problem = load_models(lambda progress: None)
    if not embedded:
        parser.error(problem)
    lines = ["# What each sign adds to the log-odds that a value is meant. Written by training/fit_code_matches.py."]
    for level, used in (("with models", embedded), ("words alone", None)):
        collected = list(examples(folder, used))
        print(f"{level}, each project held out in turn: {held_out(collected)}")
        lines += [f"{level}:", *(f"  {name}: {weight}" for name, weight in fit(collected).items())]
    (_ROOT / "autoresearch_nb/project/weights.yml").write_text("\n".join(lines) + "\n")
