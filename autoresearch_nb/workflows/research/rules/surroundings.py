"""Answers about the code around a subject: its pattern, its users, its failures, its settings and its tests."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.offline.words import split_words
from autoresearch_nb.project import references
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.project.files import role
from autoresearch_nb.project.mentions import (
    Proof,
    declared,
    enclosing,
    is_an_import,
    is_only_types,
    module_name,
    spread,
)
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.patterns import ENOUGH_FILES, family
from autoresearch_nb.project.references import listing
from autoresearch_nb.project.search import Index
from autoresearch_nb.workflows.research.records import Answer, Confidence, Doubt
from autoresearch_nb.workflows.research.rules.site import Project, Site

_RAISES = re.compile(
    r"\b(?:raise|throw(?: new)?)\s+([A-Z][\w.:]*)|\bnew (\w*Error)\(|\b(panic!?|errors\.New|fmt\.Errorf|bail!|Err)\("
)
_CATCHES = re.compile(r"^\W*(?:except|rescue|catch)\b([^#{]*[A-Z][^#{]*)")
_NO_USE = re.compile(r"\s*(?:#|//|/?\*|:|__all__\b|export |module\.exports|[\"']\w+[\"'],?$)")
_TITLE = re.compile(r"""\s*(?:await )?(?:\w+\.)?(?:it|test|describe|Run)\(? ?(["'`])(.+?)\1""")
_MANY_USERS = 3


def pattern(site: Site) -> Answer:
    if kinds := family(site.project.index, site.subject, site.main, site.project.scope):
        doubt = f"There are several {kinds[0].name}. Does the work apply to all of them, or to one?"
        doubts = [Doubt(text=doubt, category="Scope", impact="MEDIUM")] * (len(kinds[0].evidence) > 2)
        level: Confidence = "HIGH" if doubts else "MEDIUM"  # one subclass is no convention
        return Answer(answer=kinds[0].description, confidence=level, evidence=kinds[0].evidence, ambiguities=doubts)
    examples = spread(site.certain or site.main, 4)
    names, evidence = listing([mention.name for mention in examples]), [mention.at for mention in examples]
    if len(examples) >= ENOUGH_FILES:
        return Answer(answer=f"It is done in several places, by {names}.", confidence="HIGH", evidence=evidence)
    answer = f"The precedent is {names}. That is too little to call a convention."
    return Answer(answer=answer, confidence="MEDIUM", evidence=evidence)


def integration(site: Site) -> Answer:
    index = site.project.index
    uses = list(_uses(site))
    if not uses:
        names = listing([mention.name for mention in site.main])
        answer = f"No use of {names} was found by name. It may be reached indirectly, or from outside the project."
        return Answer(answer=answer, confidence="UNKNOWN")
    sentences = []
    for name in list(dict.fromkeys(name for name, _ in uses))[:3]:
        owners = ((site.project.owner(at), at.path) for used, at in uses if used == name)
        users = [path if owner == name else owner for owner, path in owners]
        sentences.append(f"`{name}` is used by {listing(users)}.")
    for definition in site.definitions[:1] if not site.project.scope else ():
        sentences[:1] = [
            f.sentence for f in references.callers(index, definition) if f.owner == uses[0][0]
        ] or sentences[:1]
    files = list(dict.fromkeys(at.path for _, at in uses))
    doubt = f"The code for {site.subject.text} is used from {len(files)} files. Which of them must see the change?"
    doubts = [Doubt(text=doubt, category="Integration", impact="MEDIUM")] * (len(files) >= _MANY_USERS)
    evidence = [next(at for _, at in uses if at.path == path) for path in files]
    return Answer(answer=" ".join(sentences), confidence="HIGH", evidence=evidence, ambiguities=doubts)


def _uses(site: Site) -> Iterator[tuple[str, Evidence]]:
    """The lines outside its own body that use one of the main names."""
    project, index = site.project, site.project.index
    waiting = [(mention.name, mention.at) for mention in site.main]
    for full_name, start in waiting:
        owner, _, name = full_name.rpartition(".")
        owner = "" if name.isupper() else owner
        if name.startswith("__"):
            continue
        is_word = name.islower() and "_" not in name
        # A function called `test` is not the `.test(` of a regular expression.
        before = r"\." if owner else rf"(?<![\w.])(?:{re.escape(module_name(start.path))}\.)?" if is_word else r"\b"
        use = re.compile(before + re.escape(name) + (r"\(" if is_word else r"\b"))
        own = project.body(start)
        paths = [path for path in index.holders(name, exact=True) if role(path) == "source" and project.allows(path)]
        homes = set(paths)
        if owner and _has_namesakes(project, name, start, paths):
            # A call is pinned on this one only if it is made on itself, or on what is named after its class or file.
            classes = (d for d in read(index.root, start.path).definitions if d.name == owner)
            homes = {start.path, *(base.at.path for d in classes for base in references.base_classes(index, d))}
            receivers = "|".join(map(re.escape, [*split_words(owner)[-1:], module_name(start.path)]))
            use = re.compile(rf"(?i:\b(?P<own>self|this)|(?<![a-z])(?:{receivers}))\.{re.escape(name)}\(")
        for path in [path for path in paths if not is_only_types(path)][:12]:
            if not owner and path != start.path and any(name == other for other, _ in project.outline(path)):
                continue  # it has a namesake of its own
            in_text = False
            for number, line in enumerate(project.lines(path), 1):
                in_text ^= line.count('"""') % 2 == 1
                if in_text or not (match := use.search(line)) or '"""' in line or _is_no_use(line):
                    continue
                if match.groupdict().get("own") and (path not in homes or _is_its_own(index, start, path, number)):
                    continue
                if declared(line)[0] != name and not (path == start.path and number in own):
                    # Others use a class through its one shared instance.
                    instance = re.match(rf"(\w+) = {re.escape(name)}\(", line)
                    if instance and name[0].isupper() and len(waiting) < 8:
                        waiting.insert(
                            waiting.index((full_name, start)) + 1, (instance[1], Evidence(path=path, line=number))
                        )
                    else:
                        yield name, Evidence(path=path, line=number)


def _has_namesakes(project: Project, name: str, start: Evidence, paths: list[str]) -> bool:
    places = (
        (path, body[0])
        for path in paths[:12]
        for each, body in project.outline(path)
        if each.rpartition(".")[2] == name
    )
    return len(project.index.definers(name)) > 1 or any(place != (start.path, start.line) for place in places)


def _is_its_own(index: Index, start: Evidence, path: str, line: int) -> bool:
    caller, method = enclosing(index, Evidence(path=path, line=line)), enclosing(index, start)
    return bool(caller and method and references.means_its_own(index, caller, method))


def _is_no_use(line: str) -> bool:
    return is_an_import(line) or bool(_NO_USE.match(line))


def edges(site: Site) -> Answer:
    sentences, evidence = [], []
    for (name, path), body in _bodies(site).items():
        lines, parts = site.project.lines(path), []
        for verb, cue in (("raises", _RAISES), ("catches", _CATCHES)):
            matches = [
                (n, match) for n in body if not _NO_USE.match(lines[n - 1]) and (match := cue.search(lines[n - 1]))
            ]
            matches = [(n, match) for n, match in matches if "NotImplemented" not in match[0]]
            names = (each for _, match in matches for each in re.findall(r"[\w.:!]*[\w!]", match[match.lastindex or 0]))
            errors = [name for name in names if verb == "raises" or not name.islower()]
            if errors:
                parts.append(f"{verb} {listing([_error_name(error) for error in errors])}")
                parts[-1] += _message(lines, matches[0][0]) if len(errors) == 1 else ""
                evidence.append(Evidence(path=path, line=matches[0][0]))
        sentences += [f"`{name}` {join(parts)}."] * bool(parts)
    # A docstring says what the code is for. A comment inside it says what had to be thought of.
    remarks = [fact for fact in _facts_within(site) if fact.shape in ("note", "todo") and _is_comment(site, fact.at)]
    remarks = [
        fact for fact in remarks if re.search(r"(?i)\b(?:if|when|unless|never|fail\w*|cannot|only)\b", fact.value)
    ]
    if not sentences and not remarks:
        answer = f"No error is raised or caught by name in {listing([mention.name for mention in site.main])}."
        return Answer(answer=answer, confidence="UNKNOWN")
    return Answer(
        answer=" ".join([*sentences[:4], *(fact.sentence for fact in remarks[:2])]),
        confidence="HIGH" if sentences else "MEDIUM",
        evidence=evidence[:4] + [fact.at for fact in remarks[:2]],
    )


def _error_name(text: str) -> str:
    """`AxiosError` of `AxiosError.from`, and `URLError` of `error.URLError`."""
    return next((part for part in reversed(text.split(".")) if part[:1].isupper()), text)


def _bodies(site: Site) -> dict[tuple[str, str], list[int]]:
    """The lines that belong to the subject, by the innermost function that they stand in and its file."""
    found: dict[tuple[str, str], list[int]] = {}
    for name, start in site.places:
        owners = {n: inner for inner, body in site.project.outline(start.path) for n in body}
        for number in site.project.body(start):
            found.setdefault((owners.get(number, name), start.path), []).append(number)
    return {key: sorted(set(numbers)) for key, numbers in found.items()}


def _is_comment(site: Site, at: Evidence) -> bool:
    return bool(re.match(r"\s*(?:#(?!:)|//(?!/))", site.project.lines(at.path)[at.line - 1]))


def _message(lines: list[str], number: int) -> str:
    """What an error that is raised on this line says."""
    said = re.match(r"""[^("'\n]*\(\s*(?:_\()?f?(["'])((?:(?!\1).){12,})""", "\n".join(lines[number - 1 : number + 1]))
    return f' ("{shorten(said[2], 90).rstrip("…")}{"…" * (said[2][-1] not in ".!")}")' if said else ""


def _facts_within(site: Site) -> list[Fact]:
    return list(
        dict.fromkeys(
            fact
            for _, start in site.places
            for body in [site.project.body(start)]
            for fact in read(site.project.index.root, start.path).facts
            if fact.at.line in body
        )
    )


def settings(site: Site) -> Answer:
    """Those that are named after the subject, those that its code reads, and those that stand in it."""
    project, index = site.project, site.project.index
    text = "\n".join(project.lines(at.path)[n - 1] for _, at in site.places for n in project.body(at))
    constants = list(dict.fromkeys(re.findall(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b", text)))[:12]
    paths = [mention.at.path for mention in spread(site.defined + site.used, 8)]
    paths += [mention.at.path for mention in site.found if role(mention.at.path) == "config"][:3]
    paths += [path for name in constants for path in index.definers(name)[:1] if project.allows(path)]
    known = [fact for path in dict.fromkeys(paths) for fact in read(index.root, path).facts]
    facts = [fact for fact in known if site.subject.is_in(fact.name)]
    facts += [fact for fact in known if fact.name in constants] + _facts_within(site)
    facts = [fact for fact in facts if fact.shape in ("setting", "flag", "codes", "field")]
    facts = list({fact.sentence: fact for fact in sorted(facts, key=lambda fact: fact.shape == "flag")}.values())[:5]
    others = [m for m in site.defined if m.sort == "constant" and m.proof is Proof.NAMED]
    others = [mention for mention in others if {"err", "error"}.isdisjoint(split_words(mention.name))]
    others = [mention for mention in others if not any(mention.name.endswith(fact.name) for fact in facts)][:4]
    if not facts and not others:
        return Answer(
            answer=f"No setting or limit was found in the code for {site.subject.text}.", confidence="UNKNOWN"
        )
    is_read = [fact.name in constants and not site.subject.is_in(fact.name) for fact in facts]
    sentences = [fact.sentence for fact, flag in zip(facts, is_read, strict=True) if not flag]
    read_there = [fact.clause for fact, flag in zip(facts, is_read, strict=True) if flag]
    sentences += [f"Of the settings that its code reads, {join(read_there)}."] * bool(read_there)
    sentences += [f"Named after it: {listing([mention.name for mention in others])}."] * bool(others)
    return Answer(
        answer=" ".join(sentences), confidence="HIGH", evidence=[f.at for f in facts] + [m.at for m in others]
    )


def _is_a_test(name: str) -> bool:
    return "test" in name.rpartition(".")[2].lower()


def tests(site: Site) -> Answer:
    project = site.project
    name, uses = _in_tests(site)
    using = [at.path for at in uses]
    named = []
    for mention in sorted(site.found, key=lambda mention: mention.at.path not in using):
        if role(mention.at.path) == "test":
            title = _TITLE.match(project.lines(mention.at.path)[mention.at.line - 1])
            if title and site.subject.is_spelt_in(title[2], gap=1):
                named.append(replace(mention, name=shorten(title[2].replace("`", ""), 80)))
            elif mention.proof >= Proof.PLACED and _is_a_test(mention.name):
                named.append(mention)
    shown = spread(named, 3, each_file=2)
    if not shown and not uses:
        answer = f"No test was found that names {site.subject.text} or uses its code."
        return Answer(answer=answer, confidence="UNKNOWN")
    sentences = [f"Named after it: {listing([m.name for m in shown])}." if shown else "No test is named after it."]
    sentences += [f"`{name}` is used in {listing(using)}."] * bool(uses)
    evidence = [mention.at for mention in shown] + uses
    return Answer(answer=" ".join(sentences), confidence="HIGH" if shown else "MEDIUM", evidence=evidence)


def _in_tests(site: Site) -> tuple[str, list[Evidence]]:
    """The first of the main names that tests use, and where."""
    project = site.project
    for name in (mention.name.rpartition(".")[2] for mention in site.main):
        paths = [path for path in project.index.holders(name, exact=True) if role(path) == "test"]
        use = re.compile(rf"\b{re.escape(name)}" + (r"\(" if name.islower() else r"\b"))
        uses = []
        for path in list(filter(project.allows, paths))[:3]:
            lines = enumerate(project.lines(path), 1)
            uses += [Evidence(path=path, line=n) for n, line in lines if use.search(line) and not _is_no_use(line)][:1]
        if uses:
            return name, uses
    return "", []
