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
from autoresearch_nb.project.patterns import ENOUGH_FILES, family
from autoresearch_nb.project.references import listing
from autoresearch_nb.project.search import Index
from autoresearch_nb.workflows.research.records import Answer, Doubt
from autoresearch_nb.workflows.research.rules.site import Project, Site, names_of

_RAISES = re.compile(
    r"\b(?:raise|throw(?: new)?)\s+([A-Z][\w.:]*)|\bnew (\w*Error)\(|\b(panic!?|errors\.New|fmt\.Errorf|bail!|Err)\("
)
_CATCHES = re.compile(r"^\W*(?:except|rescue|catch)\b([^#{]*[A-Z][^#{]*)")
_NO_USE = re.compile(r"\s*(?:#|//|/?\*|:|__all__\b|export |module\.exports|[\"']\w+[\"'],?$)")
_TITLE = re.compile(r"""\s*(?:await )?(?:\w+\.)?(?:it|test|describe|Run)\(? ?(["'`])(.+?)\1""")
_COMMENT = re.compile(r"\s*(?:#(?!:)|//(?!/))")
_CAVEAT = re.compile(r"(?i)\b(?:if|when|unless|never|fail\w*|cannot|only)\b")
_MANY_USERS = 3


def pattern(site: Site) -> Answer:
    if kinds := family(site.project.index, site.subject, site.main, site.project.scope):
        kind = kinds[0]
        if len(kind.evidence) <= 2:  # one subclass is no convention
            return Answer.of("MEDIUM", kind.description, evidence=kind.evidence)
        text = f"There are several {kind.name}. Does the work apply to all of them, or to one?"
        doubt = Doubt(text=text, category="Scope", impact="MEDIUM")
        return Answer.of("HIGH", kind.description, evidence=kind.evidence, doubt=doubt)
    examples = spread(site.certain or site.main, 4)
    names, evidence = names_of(examples), [mention.at for mention in examples]
    if len(examples) >= ENOUGH_FILES:
        return Answer.of("HIGH", f"It is done in several places, by {names}.", evidence=evidence)
    text = f"The precedent is {names}. That is too little to call a convention."
    return Answer.of("MEDIUM", text, evidence=evidence)


def integration(site: Site) -> Answer:
    uses = list(_uses(site))
    if not uses:
        unused = f"No use of {names_of(site.main)} was found by name."
        return Answer.of("UNKNOWN", unused, "It may be reached indirectly, or from outside the project.")
    sentences = []
    for name in list(dict.fromkeys(name for name, _ in uses))[:3]:
        owners = ((site.project.owner(at), at.path) for used, at in uses if used == name)
        users = [path if owner == name else owner for owner, path in owners]
        sentences.append(f"`{name}` is used by {listing(users)}.")
    if site.definitions and not site.project.scope:
        callers = references.callers(site.project.index, site.definitions[0])
        sentences[:1] = [fact.sentence for fact in callers if fact.owner == uses[0][0]] or sentences[:1]
    files = list(dict.fromkeys(at.path for _, at in uses))
    text = f"The code for {site.subject.text} is used from {len(files)} files. Which of them must see the change?"
    doubt = Doubt(text=text, category="Integration", impact="MEDIUM") if len(files) >= _MANY_USERS else None
    evidence = [next(at for _, at in uses if at.path == path) for path in files]
    return Answer.of("HIGH", *sentences, evidence=evidence, doubt=doubt)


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
        paths = list(filter(project.allows, index.files_with(name)))
        homes = set(paths)
        if owner and _has_namesakes(project, name, start, paths):
            # A call is pinned on this one only if it is made on itself, or on what is named after its class or file.
            classes = (d for d in project.file(start.path).definitions if d.name == owner)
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
                at = Evidence(path=path, line=number)
                if match.groupdict().get("own") and (path not in homes or _is_its_own(index, start, at)):
                    continue
                if declared(line)[0] != name and not (path == start.path and number in own):
                    # Others use a class through its one shared instance.
                    instance = re.match(rf"(\w+) = {re.escape(name)}\(", line)
                    if instance and name[0].isupper() and len(waiting) < 8:
                        waiting.insert(waiting.index((full_name, start)) + 1, (instance[1], at))
                    else:
                        yield name, at


def _has_namesakes(project: Project, name: str, start: Evidence, paths: list[str]) -> bool:
    defined = ((each, (path, body[0])) for path in paths[:12] for each, body in project.outline(path))
    places = (place for each, place in defined if each.rpartition(".")[2] == name)
    return len(project.index.definers(name)) > 1 or any(place != (start.path, start.line) for place in places)


def _is_its_own(index: Index, start: Evidence, call: Evidence) -> bool:
    caller, method = enclosing(index, call), enclosing(index, start)
    return bool(caller and method and references.means_its_own(index, caller, method))


def _is_no_use(line: str) -> bool:
    return is_an_import(line) or bool(_NO_USE.match(line))


def edges(site: Site) -> Answer:
    sentences, evidence = [], []
    for (name, path), body in _bodies(site).items():
        lines, parts = site.project.lines(path), []
        for verb, cue in (("raises", _RAISES), ("catches", _CATCHES)):
            found = ((n, cue.search(lines[n - 1])) for n in body if not _NO_USE.match(lines[n - 1]))
            matches = [(n, match) for n, match in found if match and "NotImplemented" not in match[0]]
            names = (each for _, match in matches for each in re.findall(r"[\w.:!]*[\w!]", match[match.lastindex or 0]))
            errors = [name for name in names if verb == "raises" or not name.islower()]
            if errors:
                parts.append(f"{verb} {listing([_error_name(error) for error in errors])}")
                parts[-1] += _message(lines, matches[0][0]) if len(errors) == 1 else ""
                evidence.append(Evidence(path=path, line=matches[0][0]))
        sentences += [f"`{name}` {join(parts)}."] if parts else []
    # A docstring says what the code is for. A comment inside it says what had to be thought of.
    remarks = [fact for fact in _facts_within(site) if fact.shape in ("note", "todo")]
    remarks = [f for f in remarks if _COMMENT.match(site.project.line(f.at)) and _CAVEAT.search(f.value)][:2]
    if not sentences and not remarks:
        return Answer.of("UNKNOWN", f"No error is raised or caught by name in {names_of(site.main)}.")
    said = sentences[:4] + [fact.sentence for fact in remarks]
    return Answer.of("HIGH" if sentences else "MEDIUM", *said, evidence=evidence[:4] + [fact.at for fact in remarks])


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


def _message(lines: list[str], number: int) -> str:
    """What an error that is raised on this line says."""
    said = re.match(r"""[^("'\n]*\(\s*(?:_\()?f?(["'])((?:(?!\1).){12,})""", "\n".join(lines[number - 1 : number + 1]))
    return f' ("{shorten(said[2], 90).rstrip("…")}{"…" * (said[2][-1] not in ".!")}")' if said else ""


def _facts_within(site: Site) -> list[Fact]:
    bodies = [(start.path, site.project.body(start)) for _, start in site.places]
    facts = (fact for path, body in bodies for fact in site.project.file(path).facts if fact.at.line in body)
    return list(dict.fromkeys(facts))


def settings(site: Site) -> Answer:
    """Those that are named after the subject, those that its code reads, and those that stand in it."""
    project, index = site.project, site.project.index
    text = "\n".join(project.lines(at.path)[n - 1] for _, at in site.places for n in project.body(at))
    constants = list(dict.fromkeys(re.findall(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b", text)))[:12]
    paths = [mention.at.path for mention in spread(site.defined + site.used, 8)]
    paths += [mention.at.path for mention in site.found if role(mention.at.path) == "config"][:3]
    paths += [path for name in constants for path in index.definers(name)[:1] if project.allows(path)]
    known = [fact for path in dict.fromkeys(paths) for fact in project.file(path).facts]
    facts = [fact for fact in known if site.subject.is_in(fact.name)]
    facts += [fact for fact in known if fact.name in constants] + _facts_within(site)
    facts = [fact for fact in facts if fact.shape in ("setting", "flag", "codes", "field")]
    facts = list({fact.sentence: fact for fact in sorted(facts, key=lambda fact: fact.shape == "flag")}.values())[:5]
    others = [m for m in site.defined if m.sort == "constant" and m.proof is Proof.NAMED]
    others = [mention for mention in others if {"err", "error"}.isdisjoint(split_words(mention.name))]
    others = [mention for mention in others if not any(mention.name.endswith(fact.name) for fact in facts)][:4]
    if not facts and not others:
        return Answer.of("UNKNOWN", f"No setting or limit was found in the code for {site.subject.text}.")
    only_read = [fact for fact in facts if fact.name in constants and not site.subject.is_in(fact.name)]
    return Answer.of(
        "HIGH",
        *(fact.sentence for fact in facts if fact not in only_read),
        f"Of the settings that its code reads, {join([fact.clause for fact in only_read])}." if only_read else "",
        f"Named after it: {names_of(others)}." if others else "",
        evidence=[fact.at for fact in facts] + [mention.at for mention in others],
    )


def tests(site: Site) -> Answer:
    name, uses = _in_tests(site)
    using = [at.path for at in uses]
    named = []
    for mention in sorted(site.found, key=lambda mention: mention.at.path not in using):
        if role(mention.at.path) == "test":
            title = _TITLE.match(site.project.line(mention.at))
            if title and site.subject.is_spelt_in(title[2], gap=1):
                named.append(replace(mention, name=shorten(title[2].replace("`", ""), 80)))
            elif mention.proof >= Proof.PLACED and "test" in mention.name.rpartition(".")[2].lower():
                named.append(mention)
    shown = spread(named, 3, each_file=2)
    if not shown and not uses:
        return Answer.of("UNKNOWN", f"No test was found that names {site.subject.text} or uses its code.")
    used = f"`{name}` is used in {listing(using)}." if uses else ""
    if not shown:
        return Answer.of("MEDIUM", "No test is named after it.", used, evidence=uses)
    return Answer.of("HIGH", f"Named after it: {names_of(shown)}.", used, evidence=[m.at for m in shown] + uses)


def _in_tests(site: Site) -> tuple[str, list[Evidence]]:
    """The first of the main names that tests use, and where."""
    project = site.project
    for name in (mention.name.rpartition(".")[2] for mention in site.main):
        paths = project.index.files_with(name, "test")
        use = re.compile(rf"\b{re.escape(name)}" + (r"\(" if name.islower() else r"\b"))
        uses = []
        for path in list(filter(project.allows, paths))[:3]:
            lines = enumerate(project.lines(path), 1)
            uses += [Evidence(path=path, line=n) for n, line in lines if use.search(line) and not _is_no_use(line)][:1]
        if uses:
            return name, uses
    return "", []
