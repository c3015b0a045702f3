"""Which code each criterion is about. In doubt it is the code closest to the task, and not a guess at another."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autoresearch_nb.core.questions import Evidence
from autoresearch_nb.repo.facts import Fact
from autoresearch_nb.repo.files import role
from autoresearch_nb.repo.mentions import declared, enclosing
from autoresearch_nb.repo.reading import read
from autoresearch_nb.repo.search import Index
from autoresearch_nb.text.words import measures, stem_list, terms
from autoresearch_nb.workflows.blueprint import wording
from autoresearch_nb.workflows.blueprint.records import Concern, Place, Survey
from autoresearch_nb.workflows.blueprint.surveying import PROJECT, place_of

_PATH = re.compile(r"(?<![\w/.:-])(?:[\w.-]+/)*[\w-]+\.[A-Za-z]{1,5}(?![\w/(])")
_NAME = re.compile(r"`([A-Za-z_][\w.]*)(?:\(\))?`|\b([A-Za-z]\w*(?:_[^\W_]|[a-z][A-Z])\w*|[A-Z]{2,}[a-z]{2}\w*)")
_CLEARLY = 1.5


@dataclass
class Spot:
    text: str
    concern: Concern
    place: Place | None = None
    """None for the code that the chosen approach builds or changes."""
    also: list[Place] = field(default_factory=list)
    today: list[str] = field(default_factory=list)
    new_names: list[str] = field(default_factory=list)


def cited(fact: Fact) -> str:
    return f"{fact.clause} (`{fact.at}`)."


class Placer:
    def __init__(self, index: Index, task: str, survey: Survey) -> None:
        self._index, self._task, self._survey = index, task, survey
        self._core = [place.path for place in (survey.anchor, survey.base) if place]

    def spot(self, text: str, evidence: str = "") -> Spot:
        """A criterion with evidence restates the code there."""
        spot = Spot(text, "unchanged" if evidence else wording.concern_of(text))
        paths = [*self._paths(text), *filter(None, [self.at(evidence)])]
        names = [quoted or bare for quoted, bare in _NAME.findall(_PATH.sub(self._unless_file, text))]
        spot.new_names = [name for name in names if not self._is_used(name.rpartition(".")[2])]
        if spot.concern == "docs":
            spot.place, *spot.also = [*paths, *self._documents(text, paths)] or [Place(path="README.md", is_new=True)]
            return spot
        facts = list(self._facts(text))
        spot.today = [cited(fact) for fact in facts]
        # A number in a criterion is at odds with, or confirms, the setting that holds it today.
        homes = [Place(path=f.at.path, name=f.name, line=f.at.line) for f in facts if f.name.isupper()]
        homes = homes if re.search(r"\d", text) and not spot.new_names else []
        for name in filter(str.isupper, spot.new_names):
            if sibling := self._sibling(name):
                homes.append(Place(path=sibling.path, line=sibling.line))
                spot.today.append(f"`{name}` is new. Settings like it, such as {sibling.label}, are at `{sibling}`.")
        named = [*paths, *(place for name in names if (place := self._definition(name)))]
        if spot.concern == "data":
            named += self._schema(text)
        if spot.concern == "settings":
            named, homes = homes + named, []
        spot.place = named[0] if named else self._elsewhere(text)
        spot.also = [*named[1:], *homes][:2]
        return spot

    def at(self, evidence: str) -> Place | None:
        """The code around a `file:line`."""
        path, _, line = evidence.strip("`").partition(":")
        if path not in self._index.paths:
            return None
        number = int(line) if line.isdecimal() else 0
        around = enclosing(self._index, Evidence(path=path, line=number))
        return place_of(around) if around else Place(path=path, line=number)

    def method(self, place: Place, text: str) -> Place:
        """The method of a class that is named by a word of the criterion's own, if one is."""
        own = self._own_terms(text)
        definitions = read(self._index.root, place.path).definitions if place.is_class else []
        fits = [(len(own & set(terms(each.name))), each) for each in definitions if each.owner == place.name]
        shared, best = max(fits, key=lambda fit: (fit[0], fit[1].last_line - fit[1].at.line), default=(0, None))
        return place_of(best) if best and shared else place

    def _own_terms(self, text: str) -> set[str]:
        """Those that the task lacks, and that are not all over the project's code."""
        own = set(terms(text)) - set(terms(self._task)) - stem_list("light") - stem_list("units")
        sources = sum(role(path) == "source" for path in self._index.paths)
        holders = {term: sum(role(path) == "source" for path in self._index.holders(term)) for term in own}
        return {term for term in own if holders[term] <= max(3, 0.45 * sources)}

    def _is_used(self, name: str) -> bool:
        return any(not path.startswith("docs/") for path in self._index.holders(name, exact=True))

    def _unless_file(self, match: re.Match[str]) -> str:
        return "" if any(self._paths(match[0])) else match[0]

    def _paths(self, text: str) -> Iterator[Place]:
        for name in _PATH.findall(text):
            found = [path for path in self._index.paths if path == name or path.endswith(f"/{name}")]
            if found:
                yield Place(path=min(found, key=lambda path: (path != name, path not in self._survey.files, len(path))))
            elif "/" in name and ".." not in name and (self._index.root / name).parent.is_dir():
                yield Place(path=name, is_new=not (self._index.root / name).exists())

    def _definition(self, name: str) -> Place | None:
        """An exception that a criterion names is what the code raises, and not the code that changes."""
        owner, _, last = name.rpartition(".")
        paths = [] if last.endswith(("Error", "Exception", "Warning")) else self._index.definers(owner or last)
        paths = [path for path in paths if path in self._core] or paths
        if len(paths) != 1:
            return None
        definitions = read(self._index.root, paths[0]).definitions
        found = [each for wanted in (name, owner) for each in definitions if wanted in (each.full_name, each.name)]
        return place_of(found[0]) if found else Place(path=paths[0], name=name) if name.isupper() else None

    def _elsewhere(self, text: str) -> Place | None:
        """Code that fits the criterion clearly better than the closest code does, and bears one of its words."""
        own, anchor = self._own_terms(text), self._survey.anchor
        hits = [hit for hit in self._index.rank(text, 30, PROJECT) if role(hit.path) == "source"]
        usual = max((hit.score for hit in hits if hit.path in self._core), default=0)
        for hit in hits[:2]:
            if (
                hit.path not in self._core
                and hit.score > _CLEARLY * usual
                and own & set(terms(PurePosixPath(hit.path).stem))
            ):
                return self._named_in(hit.path, own) or Place(path=hit.path)
        if anchor is None or self.method(anchor, text) != anchor:
            return None
        base = self._survey.base
        return self.method(base, text) if base and self.method(base, text) != base else None

    def _named_in(self, path: str, own: set[str]) -> Place | None:
        named = [each for each in read(self._index.root, path).definitions if own & set(terms(each.name))]
        best = max(named, key=lambda each: len(own & set(terms(each.name))) / len(terms(each.name)), default=None)
        return place_of(best) if best else None

    def _facts(self, text: str) -> Iterator[Fact]:
        """What the closest code does today about the same thing."""
        wanted, found = set(terms(text)) - stem_list("light"), 0
        for fact in self._survey.facts:
            if fact.shape in ("setting", "flag", "codes"):
                words = set(terms(fact.name)) - stem_list("light")
                is_near = fact.at.path in self._core and bool(measures(fact.name) & measures(text))
                fits = fact.name in text if not words else words <= wanted or is_near
            else:
                fits = fact.shape == "note" and wording.overlap(fact.value, text) >= 0.6
            if fits and fact.relevance >= 0.5 and role(fact.at.path) != "docs" and (found := found + 1) <= 2:
                yield fact

    def _sibling(self, name: str) -> Place | None:
        """Where most constants that start with the same word are declared."""
        prefix = name.partition("_")[0]
        found = [
            Place(path=path, name=constant, line=number)
            for term in terms(prefix)[:1]
            for path in [path for path in self._index.holders(term) if role(path) in ("source", "config")][:25]
            for number, line in enumerate(read(self._index.root, path).lines, 1)
            if f"{prefix}_" in line and (constant := declared(line)[0]).startswith(f"{prefix}_")
        ]
        counts = Counter(place.path for place in found)
        return max(found, key=lambda place: math.log(counts[place.path]) + (place.path in self._core), default=None)

    def _schema(self, text: str) -> list[Place]:
        hits = self._index.rank(f"{text} {self._task}", 30, PROJECT)
        paths = [hit.path for hit in hits] + [path for path in self._index.paths if path.endswith(".sql")]
        holders = (path for path in paths if role(path) == "source" and re.search(r"schema|models?\b|\.sql$", path))
        return [Place(path=path) for path in holders][:1]

    def _documents(self, text: str, named: list[Place]) -> Iterator[Place]:
        rest, said = re.subn(r"(?i)\b(?:changelog|release notes?)\b", "", _PATH.sub("", text))
        if said and self._survey.changelog:
            yield Place(path=self._survey.changelog)
        documents = [hit.path for hit in self._index.rank(f"{text} {self._task}", 60, PROJECT)]
        readme = [path for path in self._index.paths if path.lower().startswith("readme")]
        if re.search(r"(?i)\breadme\b", rest):
            yield from (Place(path=path) for path in readme[:1])
        elif "docstring" in rest and self._survey.anchor:
            yield self._survey.anchor
        elif not named and (not said or wording.concern_of(rest) == "docs"):
            pages = [path for path in documents if role(path) == "docs" and not path.endswith((".py", ".css", ".html"))]
            yield from (Place(path=path) for path in [*pages, *readme][:1])
