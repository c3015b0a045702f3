"""How often research without a model is certain of a feature that a project has, and of one that it lacks.

python -m benchmarks.research FOLDER, where FOLDER holds the unpacked source distributions that PROJECTS names.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from autoresearch_nb.repo.search import index_of
from autoresearch_nb.text.embedded import load_models
from autoresearch_nb.workflows.research.planning import from_request
from autoresearch_nb.workflows.research.records import CONFIDENCES, Asked
from autoresearch_nb.workflows.research.searching import answer
from autoresearch_nb.workflows.research.site import Project
from benchmarks.figures import CannotMeasureError, Figure, read_rows

PROJECTS = {"flask": "flask-3.1.3", "requests": "requests-2.34.2", "django": "Django-4.0"}
_FEATURES = Path(__file__).parent / "data/features.tsv"
_WORDINGS = ("Where is {} implemented?", "Does the project support {}?", "Which tests cover {}?")


def confidences(root: Path, feature: str) -> list[str]:
    """For the first question that a request for the feature leads to, and for three in a user's words."""
    project = Project(index_of(root), (), load_models(lambda _: None)[0], lambda _: None)
    drawn = from_request(project.index, f"Improve {feature}", "", (), project.tick)[0]
    questions = [drawn, *(Asked(text=wording.format(feature), source="user") for wording in _WORDINGS)]
    return [answer(project, asked).confidence for asked in questions]


def accuracy(folder: Path, parts: tuple[str, ...] = ("tuning", "unseen")) -> Iterator[Figure]:
    if missing := [name for name in PROJECTS.values() if not (folder / name).is_dir()]:
        raise CannotMeasureError(f"{folder} lacks {', '.join(missing)}. Unpack each source distribution there.")
    for part in parts:
        found: dict[str, list[tuple[str, list[str]]]] = {"present": [], "absent": [], "lookalike": []}
        for row in read_rows(_FEATURES):
            if row["part"] == part:
                levels = confidences((folder / PROJECTS[row["project"]]).resolve(), row["feature"])
                found[row["label"]].append((f"{row['project']}: {row['feature']}", levels))
        present = found.pop("present")
        spread = Counter(levels[0] for _, levels in present)
        detail = ", ".join(f"{spread[level]} {level}" for level in CONFIDENCES)
        yield Figure(f"research, {part}: present and HIGH", spread["HIGH"] / len(present), at_least=0.7, detail=detail)
        for label, rows in found.items():
            wrong = [name for name, levels in rows if "HIGH" in levels]
            spread = Counter(levels[0] for _, levels in rows)
            detail = f"of {len(rows)}: {', '.join(f'{spread[level]} {level}' for level in CONFIDENCES)} {wrong or ''}"
            yield Figure(f"research, {part}: {label} and ever HIGH", len(wrong), at_most=0, detail=detail)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.research", description=__doc__)
    parser.add_argument("folder", type=Path)
    try:
        figures = list(accuracy(parser.parse_args().folder))
    except CannotMeasureError as error:
        parser.error(str(error))
    print(*figures, sep="\n")
    sys.exit(not all(figure.is_met for figure in figures))
