"""Answers about the code around a subject: its pattern, its users, its failures, its settings and its tests."""

import re
from collections.abc import Iterator

from autoresearch_nb.core.questions import Evidence
from autoresearch_nb.repo import links
from autoresearch_nb.repo.facts import Fact
from autoresearch_nb.repo.files import role
from autoresearch_nb.repo.links import listing
from autoresearch_nb.repo.mentions import Proof, declared, enclosing, spread
from autoresearch_nb.repo.patterns import ENOUGH_FILES, family
from autoresearch_nb.repo.reading import read
from autoresearch_nb.text.words import counted, join, shorten
from autoresearch_nb.workflows.research.records import Doubt, Finding
from autoresearch_nb.workflows.research.site import Site

_RAISES = re.compile(r"\b(?:raise|throw(?: new)?)\s+([A-Z][\w.:]*)|\b(panic!?|errors\.New|fmt\.Errorf|bail!|Err)\(")
_CATCHES = re.compile(r"^\W*(?:except|rescue|catch)\b([^#{]*[A-Z][^#{]*)")
_NO_USE = re.compile(r"\s*(?:#|//|/?\*|from |import |use |:|[\w\"']+,?$)")
_MANY_USERS = 3


def pattern(site: Site) -> Finding:
    index, subject = site.project.index, site.subject.text
    files = list(dict.fromkeys(mention.at.path for mention in site.defined))
    if kinds := family(index, site.defined, site.project.scope):
        answer = f"{kinds[0].description} A new kind would be one more such class."
        doubt = f"There are several {kinds[0].name}. Does the work apply to all of them, or to one?"
        doubts = [Doubt(text=doubt, category="Scope", impact="MEDIUM")] * (len(kinds[0].evidence) > 2)
        return Finding(answer=answer, confidence="HIGH", evidence=kinds[0].evidence, ambiguities=doubts)
    shown = spread(site.defined, 4, each_file=1 if len(files) >= ENOUGH_FILES else 4)
    answer = f"The code for {subject} is {listing([m.name for m in shown])}, in {counted(len(files), 'file')}."
    if len(files) >= ENOUGH_FILES:
        return Finding(answer=f"{answer} They share no base class.", confidence="HIGH", evidence=[m.at for m in shown])
    answer += " That is a precedent, and too little to call a convention."
    return Finding(answer=answer, confidence="MEDIUM", evidence=[mention.at for mention in shown])


def integration(site: Site) -> Finding:
    index = site.project.index
    uses = list(_uses(site))
    if not uses:
        names = listing([mention.name for mention in site.main])
        answer = f"Nothing else in the project refers to {names}. If anything uses that code, it is outside."
        return Finding(answer=answer, confidence="LOW", evidence=[mention.at for mention in site.main[:1]])
    sentences = []
    for name in list(dict.fromkeys(name for name, _ in uses))[:3]:
        users = [d.full_name if (d := enclosing(index, at)) else at.path for used, at in uses if used == name]
        sentences.append(f"`{name}` is used by {listing(users)}.")
    for definition in site.definitions[:1] if not site.project.scope else ():
        sentences[:1] = [f.sentence for f in links.callers(index, definition) if f.owner == uses[0][0]] or sentences[:1]
    files = list(dict.fromkeys(at.path for _, at in uses))
    doubt = f"The code for {site.subject.text} is used from {len(files)} files. Which of them must see the change?"
    doubts = [Doubt(text=doubt, category="Integration", impact="MEDIUM")] * (len(files) >= _MANY_USERS)
    evidence = [next(at for _, at in uses if at.path == path) for path in files]
    return Finding(answer=" ".join(sentences), confidence="HIGH", evidence=evidence, ambiguities=doubts)


def _uses(site: Site) -> Iterator[tuple[str, Evidence]]:
    """The first line of each other file that uses one of the main names, and of the name's own file."""
    project, index = site.project, site.project.index
    waiting = [(mention.name, mention.at) for mention in site.main]
    for full_name, start in waiting:
        owner, _, name = full_name.rpartition(".")
        if name.startswith("__") or (owner and len(index.definers(name)) != 1):
            continue  # a call of such a method cannot be pinned on this class
        is_word = name.islower() and "_" not in name
        use = re.compile((r"\." if owner else r"\b") + re.escape(name) + (r"\(" if is_word else r"\b"))
        own = project.body(start)
        paths = [path for path in index.holders(name, exact=True) if role(path) == "source" and project.allows(path)]
        for path in paths[:12]:
            in_text = False
            for number, line in enumerate(project.lines(path), 1):
                in_text ^= line.count('"""') % 2 == 1
                if in_text or not use.search(line) or '"""' in line or _NO_USE.match(line):
                    continue
                if declared(line)[0] != name and not (path == start.path and number in own):
                    # Others use a class through its one shared instance.
                    if (instance := re.match(rf"(\w+) = {re.escape(name)}\(", line)) and len(waiting) < 8:
                        waiting.insert(
                            waiting.index((full_name, start)) + 1, (instance[1], Evidence(path=path, line=number))
                        )
                    else:
                        yield name, Evidence(path=path, line=number)
                    break


def edges(site: Site) -> Finding:
    sentences, evidence = [], []
    for name, start in site.places:
        lines, body = site.project.lines(start.path), site.project.body(start)
        parts = []
        for verb, cue in (("raises", _RAISES), ("catches", _CATCHES)):
            matches = [(n, match) for n in body if (match := cue.search(lines[n - 1]))]
            matches = [(n, match) for n, match in matches if "NotImplemented" not in match[0]]
            names = (each for _, match in matches for each in re.findall(r"[\w.:!]*[\w!]", match[match.lastindex or 0]))
            errors = [name for name in names if verb == "raises" or not name.islower()]
            if errors:
                parts.append(f"{verb} {listing([error.rpartition('.')[2] for error in errors])}")
                parts[-1] += _message(lines, matches[0][0]) if len(errors) == 1 else ""
                evidence.append(Evidence(path=start.path, line=matches[0][0]))
        sentences += [f"`{name}` {join(parts)}."] * bool(parts)
    # A docstring says what the code is for. A comment inside it says what had to be thought of.
    remarks = [fact for fact in _facts_within(site) if fact.shape in ("note", "todo") and _is_comment(site, fact.at)]
    remarks = [
        fact for fact in remarks if re.search(r"(?i)\b(?:if|when|unless|never|fail\w*|cannot|only)\b", fact.value)
    ]
    if not sentences and not remarks:
        answer = f"The code that is named after {site.subject.text} raises and catches nothing."
        return Finding(answer=answer, confidence="LOW", evidence=[mention.at for mention in site.main[:1]])
    return Finding(
        answer=" ".join([*list(dict.fromkeys(sentences))[:3], *(fact.sentence for fact in remarks[:2])]),
        confidence="HIGH" if sentences else "MEDIUM",
        evidence=evidence[:3] + [fact.at for fact in remarks[:2]],
    )


def _is_comment(site: Site, at: Evidence) -> bool:
    return site.project.lines(at.path)[at.line - 1].lstrip().startswith(("#", "//"))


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


def settings(site: Site) -> Finding:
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
    others = [m for m in site.defined if m.name.rpartition(".")[2].isupper() and m.proof is Proof.NAMED]
    others = [mention for mention in others if not any(mention.name.endswith(fact.name) for fact in facts)][:4]
    if not facts and not others:
        return Finding(
            answer=f"No setting or limit was found in the code for {site.subject.text}.", confidence="UNKNOWN"
        )
    sentences = [fact.sentence for fact in facts]
    sentences += [f"See {'also ' * bool(facts)}{listing([mention.name for mention in others])}."] * bool(others)
    return Finding(
        answer=" ".join(sentences), confidence="HIGH", evidence=[f.at for f in facts] + [m.at for m in others]
    )


def _is_a_test(name: str) -> bool:
    return "test" in name.rpartition(".")[2].lower()


def tests(site: Site) -> Finding:
    project, index = site.project, site.project.index
    named = [m for m in site.found if role(m.at.path) == "test" and m.proof >= Proof.PLACED and _is_a_test(m.name)]
    if named:
        shown = spread(named, 4, each_file=2)
        files = join([f"`{path}`" for path in dict.fromkeys(mention.at.path for mention in shown)])
        answer = f"Tests in {files} are named after it, such as {listing([mention.name for mention in shown])}."
        return Finding(answer=answer, confidence="HIGH", evidence=[mention.at for mention in shown])
    for name in (part for mention in site.main for part in mention.name.split(".")):
        paths = [path for path in index.holders(name, exact=True) if role(path) == "test" and project.allows(path)]
        lines = ((path, n, line) for path in paths[:4] for n, line in enumerate(project.lines(path), 1))
        uses = {path: n for path, n, line in reversed(list(lines)) if name in line and not _NO_USE.match(line)}
        if uses:
            answer = f"No test is named after it, but `{name}` is used in {listing(sorted(uses))}."
            evidence = [Evidence(path=path, line=line) for path, line in sorted(uses.items())]
            return Finding(answer=answer, confidence="MEDIUM", evidence=evidence)
    return Finding(answer=f"No test was found that names {site.subject.text} or uses its code.", confidence="UNKNOWN")
