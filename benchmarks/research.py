"""How often research without a model finds a feature that a project has, and is certain of one that it lacks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows.research.records import CONFIDENCES, Answer, Query
from autoresearch_nb.workflows.research.rules.planning import from_request
from autoresearch_nb.workflows.research.rules.searching import answer
from autoresearch_nb.workflows.research.rules.site import Project
from benchmarks.figures import Figure, read_rows
from benchmarks.projects import fetch

_FEATURES = Path(__file__).parent / "data/features.tsv"
_WORDINGS = ("Where is {} implemented?", "Does the project support {}?", "Which tests cover {}?")


def tuned(django: Path) -> Iterator[Figure]:
    projects = {"flask": fetch("flask", "3.1.3"), "requests": fetch("requests", "2.34.2"), "django": django}
    return _accuracy("tuned", projects)


def unseen() -> Iterator[Figure]:
    projects = {"scrapy": fetch("scrapy", "2.12.0"), "httpie": fetch("httpie", "3.2.4")}
    return _accuracy("unseen", projects | {"undici": fetch("undici", "6.21.0", from_npm=True)})


def _findings(root: Path, feature: str) -> list[Answer]:
    """For three questions in a user's words, and for the first that a request for the feature leads to."""
    project = Project(index_of(root), (), load_models(lambda _: None)[0], lambda _: None)
    drawn = from_request(project, f"Improve {feature}", "")[0]
    own = [Query(text=wording.format(feature), source="user") for wording in _WORDINGS]
    return [answer(project, asked) for asked in [*own, drawn]]


def _spread(findings: Sequence[Answer]) -> str:
    counts = Counter(finding.confidence for finding in findings)
    return f"of {len(findings)}: {', '.join(f'{counts[level]} {level}' for level in CONFIDENCES)}"


def _accuracy(name: str, projects: dict[str, Path]) -> Iterator[Figure]:
    rows = [row for row in read_rows(_FEATURES) if row["project"] in projects]
    found = [(row, _findings(projects[row["project"]], row["feature"])) for row in rows]
    present = [(row, findings[0]) for row, findings in found if row["label"] == "present"]
    firsts = [finding for _, finding in present]
    high = sum(finding.confidence == "HIGH" for finding in firsts)
    yield Figure(f"research, {name}: present and HIGH", high / len(firsts), detail=_spread(firsts))
    placed = [
        (any(part in at.path for at in finding.evidence for part in row["file"].split()), finding.confidence)
        for row, finding in present
        if row["file"]
    ]
    if placed:
        right, astray = sum(is_right for is_right, _ in placed), placed.count((False, "HIGH"))
        detail = f"{right} of {len(placed)}; {astray} HIGH without it"
        yield Figure(f"research, {name}: the right file is cited", right / len(placed), detail=detail)
    lacking = [(row, findings) for row, findings in found if row["label"] != "present"]
    wrong = [row["feature"] for row, findings in lacking if any(each.confidence == "HIGH" for each in findings)]
    firsts = [findings[0] for _, findings in lacking]
    yield Figure(f"research, {name}: lacking and ever HIGH", len(wrong), at_most=0, detail=", ".join(wrong))
    plain = sum(finding.answer.startswith("Not found") for finding in firsts)
    yield Figure(f'research, {name}: lacking and "Not found"', plain / len(firsts), detail=_spread(firsts))
