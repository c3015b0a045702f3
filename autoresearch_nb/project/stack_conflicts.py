"""Holds a statement against the runtime, the database, the frameworks and the packages that a project declares."""

import re
from collections import Counter
from collections.abc import Iterator

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from autoresearch_nb.offline.quantities import find_quantities
from autoresearch_nb.offline.words import split_words, terms
from autoresearch_nb.project.facts import Fact, cite
from autoresearch_nb.project.files import is_borrowed, role
from autoresearch_nb.project.manifests import CATALOGUE, is_manifest
from autoresearch_nb.project.matching import is_denied
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.search import Index
from autoresearch_nb.project.trees import suffix_of

_LEAST_SHARE = 0.1  # a few build scripts do not make a language the project's
_NUMBER = r"(\d+(?:\.\d+)?)"
_SERVERS = frozenset(("postgres", "mysql", "redis", "mongodb", "sqlite", "elasticsearch"))
_USING = frozenset(terms("use add need depend require dependency"))


def stack_conflicts(index: Index, statement: str) -> Iterator[tuple[Fact, str]]:
    manifests = [path for path in index.paths if is_manifest(path) and not is_borrowed(index.root, path)]
    declared = [fact for path in manifests for fact in read(index.root, path).facts]
    packages = [fact for fact in declared if fact.shape == "dependency"]
    words = split_words(statement)
    if is_denied(statement):
        # Only a name that ends the statement or follows the denial is ruled out: not "Redis" in "Redis is not reset".
        for fact in packages if _USING.intersection(terms(statement)) or len(words) < 4 else ():
            if words[-1:] == [fact.name.lower().rpartition("/")[2]]:
                yield fact, f"it rules out `{fact.name}`, which is in use"
        return
    runtimes = [fact for fact in declared if fact.shape == "runtime"]
    yield from _versions([*runtimes, *(fact for fact in packages if fact.value)], statement)
    for choice, entry in CATALOGUE["choices"].items():
        options = {names: set(signs.split()) for names, signs in entry["options"].items()}
        named = {names: found[0] for names in options if (found := re.search(rf"(?<=\s)(?:{names})(?!\w)", statement))}
        if not named or not set(terms(entry["cues"])).intersection(terms(statement)):
            continue
        wanted = set().union(*(options[names] for names in named))
        known = set().union(*options.values())
        reason = f"it names {next(iter(named.values()))[0]} as the {choice}"
        if choice == "language":
            yield from ((fact, reason) for fact in _other_language(index, wanted, known))
        # An optional driver, or one that comes with the language, shows only in the code.
        elif not any(_is_used(index, sign) for sign in wanted):
            in_use = (f for f in (*packages, *runtimes) if known.intersection(split_words(f.name)))
            yield from ((fact, reason) for fact in in_use)


def _is_used(index: Index, sign: str) -> bool:
    holders = [path for path in index.holders(terms(sign)[0]) if role(path) in ("source", "config")]
    return len(holders) > 2 or any(map(is_manifest, holders))


def _other_language(index: Index, wanted: set[str], known: set[str]) -> Iterator[Fact]:
    sources = [path for path in index.paths if role(path) == "source" and suffix_of(path) in known]
    counts = Counter(map(suffix_of, sources))
    if sum(counts[suffix] for suffix in wanted) < _LEAST_SHARE * len(sources):
        suffix, count = counts.most_common(1)[0]
        path = next(path for path in sources if suffix_of(path) == suffix)
        sentence = f"Of the project's {len(sources)} programs, {count} are `.{suffix}` files."
        yield Fact(shape="runtime", sentence=sentence, at=cite(path, 1, read(index.root, path).lines[0]))


def _versions(declared: list[Fact], statement: str) -> Iterator[tuple[Fact, str]]:
    """A number is a version of whatever is named beside it, unless it has a unit or counts something."""
    amounts = [amount.span for amount in find_quantities(statement) if amount.noun or amount.dimension != "count"]
    for name in dict.fromkeys(map(_short_name, declared)):
        facts = [fact for fact in declared if _short_name(fact) == name]
        # `redis` the package is a driver, whose version says nothing of Redis.
        if name in _SERVERS:
            facts = [fact for fact in facts if fact.shape == "runtime"]
        named = rf"(?<![\w-]){re.escape(name)}(?:\.?js|ql)?"
        ways = rf"{named} ?v?(?:ersion )?{_NUMBER}(\+| (?:or|and) \D)?", rf"version {_NUMBER}() of {named}\b"
        for match in (match for way in ways for match in re.finditer(way, statement, re.IGNORECASE)):
            is_amount = any(start <= match.start(1) < end for start, end in amounts)
            # A pin only matters where the project declares no range of its own.
            bounds = [fact for fact in facts if not fact.value.startswith("==")] or ([] if match[2] else facts)
            bounds = [fact for fact in bounds if fact.shape == "runtime" or not is_amount]
            if bounds and not any(_admits(fact.value, match[1]) for fact in bounds):
                yield bounds[0], f"{bounds[0].name} {match[1]} is outside what the project declares"


def _short_name(fact: Fact) -> str:
    """`@angular/core` and `laravel/framework` go by their makers."""
    maker, _, package = fact.name.lower().lstrip("@").partition("/")
    return maker if package in ("", "core", "framework") else fact.name.lower()


def _admits(bound: str, version: str) -> bool:
    """Whether a range in the notation of pip, Poetry or npm has room for a version such as 3.8 or 18."""
    for choice in filter(None, bound.split("|")):
        choice = re.sub(r"\^v?(\d+)([\d.]*)", lambda m: f">={m[1]}{m[2]},<{int(m[1]) + 1}", choice.strip())
        choice = re.sub(r"^(?:==|~|v)?(\d+(?:\.\d+)?)(?:\.[\dx*]+)*$", r"==\1.*", choice.replace("~> ", "~="))
        try:
            allowed = SpecifierSet(re.sub(r"(?<=\d) +(?=[<>])", ",", choice))
        except InvalidSpecifier:
            return True  # a range that cannot be read proves nothing
        if any(allowed.contains(f"{version}.{part}") for part in range(100)):
            return True
    return False
