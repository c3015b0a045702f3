"""High-risk areas from the request's words, and the plan's table of risks."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import product

from autoresearch_nb._util.text import shorten
from autoresearch_nb.offline import grammar
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.workflows.blueprint import thresholds
from autoresearch_nb.workflows.blueprint.records import Approach, Area, Hazard, Request, Survey, Unit
from autoresearch_nb.workflows.blueprint.rules import criterion_text
from autoresearch_nb.workflows.blueprint.rules.criterion_locations import cited


@cache
def _keywords(listing: str) -> re.Pattern[str]:
    """Whole words, in the plural too. One in capitals must be so in the text: "the rest" is no API."""
    forms = (
        f"(?-i:{word})" if word.isupper() else word.replace("_", "[ -]").replace("*", r"\w*")
        for word in listing.split()
    )
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(forms)})(?:e?s)?(?![^\W_])", re.IGNORECASE)


def nominate(request: Request, dismissed: Collection[str]) -> list[Area]:
    """Each area with the first sentence that has one of its keywords. What is out of scope nominates nothing."""
    texts = [request.task, request.behaviour or "", *(each.text for each in request.criteria), request.problem or ""]
    sentences = [sentence for text in [*texts, *request.texts("risk")] for sentence in grammar.sentences(text)]
    areas = []
    for name, entry in thresholds.data("areas").items():
        is_critical = entry.get("critical", False)
        for sentence, (listing, mitigation) in product(sentences, entry["keywords"].items()):
            if match := _keywords(listing).search(sentence if is_critical else criterion_text.affirmed(sentence)):
                found = {"keyword": match[0], "sentence": shorten(sentence, 300), "mitigation": mitigation}
                areas.append(Area(name=name, is_critical=is_critical, dismissed=name in dismissed, **found))
                break
    return areas


def hazards(
    request: Request, areas: Sequence[Area], survey: Survey, approach: Approach, units: Sequence[Unit]
) -> list[Hazard]:
    """Those of high impact first."""
    unagreed = "Open: none has been agreed."
    stated = [Hazard(risk=risk, impact="Not rated", mitigation=unagreed) for risk in request.texts("risk")]
    found = [*stated, *map(_of_area, areas), *_in_code(survey, approach, units)]
    return sorted(found, key=lambda hazard: hazard.impact != "High")


def _of_area(area: Area) -> Hazard:
    return Hazard(
        risk=f"{area.name}, nominated by the word “{area.keyword}” in “{area.sentence.removesuffix('.')}”.",
        impact="High" if area.is_critical else "Medium",
        mitigation=f"If it applies: {grammar.mid_sentence(area.mitigation)}.",
    )


def _in_code(survey: Survey, approach: Approach, units: Sequence[Unit]) -> Iterator[Hazard]:
    def hazard(fact: Fact, advice: str, *, is_high: bool = False) -> Hazard:
        return Hazard(risk=cited(fact), impact="High" if is_high else "Medium", mitigation=advice, is_minor=not is_high)

    changed = {path for unit in units for path in unit.modify}
    for fact in survey.facts:
        if fact.shape == "decision":
            advice = "Check the criteria against this decision first, and record a new one if it no longer holds."
            yield hazard(fact, advice, is_high=True)
        elif fact.name == "revert" and fact.at.path in changed:
            yield hazard(fact, "Find out why it was reverted, and make that case a test.", is_high=True)
    if survey.anchor is None or survey.anchor.path not in changed or approach.kind == "variant":
        return
    if pinned := survey.fact("tests"):
        yield hazard(pinned, "Change an assertion there only where a criterion asks for it.")
    owners = {place.whole for unit in units for place in unit.places}
    if (kin := survey.fact("relatives")) and f"`{kin.owner}`" in owners:
        advice = f"A change to `{kin.owner}` reaches {kin.value}: test that the rest behaves as before."
        yield hazard(kin, advice)
    if callers := survey.fact("callers"):
        advice = f"Keep today's calls of {survey.anchor.label} valid, and run these callers' tests after each task."
        yield hazard(callers, advice)
