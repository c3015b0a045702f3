"""Holds the assumptions of earlier stages against the code."""

from autoresearch_nb.engine.context import ChainContext, Statement
from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.code_conflicts import CodeChecker
from autoresearch_nb.project.search import index_of
from autoresearch_nb.workflows.research.options import ResearchOptions
from autoresearch_nb.workflows.research.records import Disproof


def to_check(known: ChainContext) -> list[Statement]:
    return [each for each in known.statements if each.kind == "assumption" and each.text not in known.upheld]


def by_rules(options: ResearchOptions, tick: Tick) -> list[Disproof]:
    if not (assumed := to_check(options.known)):
        return []
    checker = CodeChecker(index_of(options.repo), options.known.files, load_models(tick)[0], tick)
    found = ((each, checker.check(each.sentence, against_notes=False)) for each in assumed)
    return [Disproof(assumption=each.text, fact=it.fact.sentence, at=it.fact.at) for each, it in found if it]


def line(disproof: Disproof) -> str:
    said = Statement(kind="assumption", text=disproof.assumption).sentence.rstrip(".")
    return f"Assumption [{said}] REVISED by research — {disproof.fact.rstrip('.')} ({disproof.at})"
