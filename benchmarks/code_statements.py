"""How many statements that contradict a project's code are raised, and how many that agree with it.

python -m benchmarks.code_statements STATEMENTS.tsv CHECKOUTS [--show]

CHECKOUTS holds each project under its own name. A table needs the columns `project`, `label` ("contradicts" or
"agrees") and `statement`. data/code-statements.tsv gives each project's commit, and data/unseen-code-statements.tsv was
written by another model, about projects that had no part in tuning.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.code_conflicts import CodeChecker
from autoresearch_nb.project.search import index_of
from benchmarks.figures import CannotMeasureError, Figure, read_rows


def accuracy(statements: Path, checkouts: Path, *, show: bool = False) -> Iterator[Figure]:
    """Each row's project is a folder in `checkouts`, named in full or by what follows its last slash."""
    rows = read_rows(statements)
    if not rows or any(row.get("label") not in ("contradicts", "agrees") or not row.get("statement") for row in rows):
        raise CannotMeasureError(f"{statements} needs the columns project, label (contradicts or agrees), statement.")
    models, _ = load_models(lambda progress: None)
    checkers: dict[str, CodeChecker] = {}
    raised: Counter[str] = Counter()
    cited: list[bool] = []
    for row in rows:
        if (project := row["project"]) not in checkers:
            root = checkouts / project.rpartition("/")[2]  # first, since `a/a` may also be a package inside `a`
            root = root if root.is_dir() else checkouts / project
            if not root.is_dir():
                raise CannotMeasureError(f"{root} does not exist. Check {project} out there.")
            checkers[project] = CodeChecker(index_of(root.resolve()), [], models, lambda progress: None)
        found = checkers[project].check(row["statement"])
        raised[row["label"]] += found is not None
        if found and row.get("cites"):
            cited.append(row["cites"] in found.fact.at.quote)
        if show:
            verdict = "ok" if bool(found) == (row["label"] == "contradicts") else "WRONG"
            print(verdict, row["label"], row["statement"], f"{found.fact.at} {found.fact.sentence}" if found else "")
    totals = Counter(row["label"] for row in rows)
    shares = {label: (raised[label] / total, f"{raised[label]} of {total}") for label, total in totals.items()}
    if share := shares.get("contradicts"):
        yield Figure("code: contradictions raised", share[0], at_least=0.8, detail=share[1])
    if cited:
        yield Figure("code: expected line cited", sum(cited) / len(cited), detail=f"{sum(cited)} of {len(cited)}")
    if share := shares.get("agrees"):
        yield Figure("code: false alarms", share[0], at_most=0.1, detail=share[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.code_statements")
    parser.add_argument("statements", type=Path, help="a TSV with the columns project, label and statement")
    parser.add_argument("checkouts", type=Path, help="the folder that holds a folder for each project")
    parser.add_argument("--show", action="store_true", help="print each statement with the line that was cited")
    given = parser.parse_args()
    try:
        figures = list(accuracy(given.statements, given.checkouts, show=given.show))
    except CannotMeasureError as error:
        parser.error(str(error))
    print(*figures, sep="\n")
    sys.exit(not all(figure.is_met for figure in figures))
