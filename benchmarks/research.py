"""How often research without a model cites the file that holds a feature.

The features and their files, in data/features.tsv, are model-written and model-labelled. It needs no data folder: pip
and npm download the projects into build/.
"""

from collections.abc import Iterator
from pathlib import Path

from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows.research.records import Query
from autoresearch_nb.workflows.research.rules.searching import Researcher
from benchmarks.figures import Figure, read_rows
from benchmarks.projects import fetch

_FEATURES = Path(__file__).parent / "data/features.tsv"


def unseen() -> Iterator[Figure]:
    projects = {"scrapy": fetch("scrapy", "2.12.0"), "httpie": fetch("httpie", "3.2.4")}
    projects["undici"] = fetch("undici", "6.21.0", from_npm=True)
    models, marks = load_models(lambda _: None)[0], []
    for row in read_rows(_FEATURES):
        researcher = Researcher(index_of(projects[row["project"]]), (), models)
        finding = researcher.answer(Query(text=f"Where is {row['feature']} implemented?", source="user"))
        marks.append([any(part in at.path for part in row["file"].split()) for at in finding.evidence])
    for name, shown in (("is first", 1), ("is among the first four", 4)):
        right = sum(any(each[:shown]) for each in marks)
        yield Figure(f"research: the right file {name}", right / len(marks), detail=f"{right} of {len(marks)}")
