"""Defects to seed into any Markdown. The places are found by patterns of their own, and not by converge's reader.

Where documents have no place for a kind of defect, a correct line is planted first, and that is then spoiled.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

Texts = dict[str, str]
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_SERIAL = r"\b(?:N?FR-|SC-|T)\d{3}\b"
_SLUG = r"(?<=`)[a-z]+(?:-[a-z0-9]+){3,}(?=`)"
_TABLE = r"(?m)^(?<=\n\n)(\|.+\|\n)(\|[-:| ]+\|\n)((?:\|.+\|\n){2,})"


@dataclass(frozen=True)
class Defect:
    spoiled: Texts
    planted: Texts = field(default_factory=dict)
    """The files as they are right, where that is not as they came."""


def _find(texts: Texts, pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Outside code blocks, comments, changelogs and decision records."""
    for path, text in sorted(texts.items()):
        if not re.search(r"(?i)(?:^|/)(?:adrs?/|decisions/|change|history|release)", path):
            hidden = [block.span() for block in re.finditer(r"(?ms)^ *(`{3,}|~{3,}).*?^ *\1|<!--.*?-->", text)]
            for match in re.finditer(pattern, text):
                if not any(start < match.end() and match.start() < end for start, end in hidden):
                    yield path, match


def _put(path: str, match: re.Match[str], new: str, group: int = 0) -> Texts:
    return {path: match.string[: match.start(group)] + new + match.string[match.end(group) :]}


def _typo(name: str, random: Random) -> str:
    """A letter of its longest word is dropped, doubled, or swapped with the next."""
    word = max(re.findall(r"[A-Za-z]+", name) or ["x"], key=len)
    at = random.randrange(1, max(2, len(word) - 1))
    start, letter, rest = word[:at], word[at : at + 1], word[at + 1 :]
    typos = [start + rest, start + letter * 2 + rest, start + rest[:1] + letter + rest[1:]]
    return name.replace(word, random.choice([each for each in typos if each != word] or [word + "x"]), 1)


def _links(texts: Texts) -> Iterator[tuple[str, re.Match[str]]]:
    for path, match in _find(texts, r"\]\(((?:[\w.-]+/)*)([\w.-]+)\.md[)#]"):
        if posixpath.normpath(posixpath.join(posixpath.dirname(path), f"{match[1]}{match[2]}.md")) in texts:
            yield path, match


def link_typo(texts: Texts, random: Random) -> Iterator[Defect]:
    return (Defect(_put(path, match, _typo(match[2], random), 2)) for path, match in _links(texts))


def link_in_wrong_folder(texts: Texts, random: Random) -> Iterator[Defect]:
    return (Defect(_put(path, match, f"{match[1]}old/", 1)) for path, match in _links(texts))


def link_to_nothing(texts: Texts, random: Random) -> Iterator[Defect]:
    return (Defect(_put(path, match, "migration-notes", 2)) for path, match in _links(texts))


def anchor_typo(texts: Texts, random: Random) -> Iterator[Defect]:
    for path, match in _find(texts, r"(?m)^#{2,3} ([A-Z][A-Za-z ]{5,40})\n"):
        anchor, text = match[1].strip().lower().replace(" ", "-"), texts[path].rstrip("\n")
        right, wrong = (f"{text}\n\nSee [above](#{name}).\n" for name in (anchor, _typo(anchor, random)))
        yield Defect({path: wrong}, {path: right})


def stale_count(texts: Texts, random: Random) -> Iterator[Defect]:
    """In "three modes:" before as many items, and in "three modes (a, b, c)"."""
    number = rf"\b({'|'.join(_NUMBERS[2:-2])})\b(?: [a-z]+){{1,3}}"
    for path, match in _find(texts, rf"{number}(?::\n\n?((?:(?:[-*]|\d\.) .+\n(?: +.+\n)*)+)|\s\(([^()]+)\))"):
        count = len(re.findall(r"(?m)^\S", match[2])) if match[2] else match[3].count(",") + 1
        if count == _NUMBERS.index(match[1]):
            yield Defect(_put(path, match, _NUMBERS[count + random.choice((1, 2))], 1))


def stale_count_in_heading(texts: Texts, random: Random) -> Iterator[Defect]:
    for path, match in _find(texts, r"(?m)^#+ [A-Za-z ]+s()\n\n?((?:[-*] .+\n(?: +.+\n)*){3,})\n#"):
        if not re.match(rf"#{{{match[0].index(' ') + 1}}}", match.string[match.end() - 1 :]):
            count = len(re.findall(r"(?m)^\S", match[2]))
            wrong = count + random.choice((-1, 1, 2))
            yield Defect(_put(path, match, f" ({wrong})", 1), _put(path, match, f" ({count})", 1))


def table_without_rule(texts: Texts, random: Random) -> Iterator[Defect]:
    return (Defect(_put(path, match, "", 2)) for path, match in _find(texts, _TABLE))


def table_with_short_rule(texts: Texts, random: Random) -> Iterator[Defect]:
    for path, match in _find(texts, _TABLE):
        yield Defect(_put(path, match, re.sub(r"[^|]+\|\n", "\n", match[2]), 2))


def table_cut_in_two(texts: Texts, random: Random) -> Iterator[Defect]:
    return (Defect(_put(path, match, match[3].replace("\n", "\n\n", 1), 3)) for path, match in _find(texts, _TABLE))


def row_with_extra_cell(texts: Texts, random: Random) -> Iterator[Defect]:
    return (Defect(_put(path, match, match[3].replace("|\n", "| |\n", 1), 3)) for path, match in _find(texts, _TABLE))


def row_with_lost_cell(texts: Texts, random: Random) -> Iterator[Defect]:
    for path, match in _find(texts, _TABLE):
        yield Defect(_put(path, match, re.sub(r"[^|]+\|\n", "\n", match[3], count=1), 3))


def heading_without_space(texts: Texts, random: Random) -> Iterator[Defect]:
    return (Defect(_put(path, match, "", 1)) for path, match in _find(texts, r"(?m)^#{2,4}( )\w"))


def _citations(texts: Texts, pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Of an id that is written more than once, and neither opens its line nor follows "ID"."""
    whole = "\n".join(texts.values())
    for path, match in _find(texts, pattern):
        before = match.string[: match.start()].rpartition("\n")[2]
        if whole.count(match[0]) > 1 and not re.search(r"^[-*# ]*(?:\[.\] )?\**$|ID\W+$", before):
            yield path, match


def id_typo(texts: Texts, random: Random) -> Iterator[Defect]:
    for path, match in _citations(texts, _SLUG):
        start, _, end = match[0].partition("-")
        yield Defect(_put(path, match, f"{start}-{_typo(end, random)}"))


def id_undefined(texts: Texts, random: Random) -> Iterator[Defect]:
    for path, match in _citations(texts, _SERIAL):
        yield Defect(_put(path, match, f"{match[0][:-3]}{random.randrange(100, 999)}"))
    for path, match in _find(texts, r"Requirements: \d\.(\d)"):
        yield Defect(_put(path, match, str(random.randrange(20, 40)), 1))


def id_defined_twice(texts: Texts, random: Random) -> Iterator[Defect]:
    found = list(_find(texts, rf"(?m)^- (?:\[.\] )?\**({_SERIAL}|\d\.\d\b)"))
    for (before, first), (path, second) in pairwise(found):
        if before == path and first[1][:-1] == second[1][:-1] and int(first[1][-1]) + 1 == int(second[1][-1]):
            yield Defect(_put(path, second, first[1], 1))


def id_uncovered(texts: Texts, random: Random) -> Iterator[Defect]:
    """A row goes from a table that traces many ids, or the only citation of a criterion goes from the tasks."""
    for path, match in _find(texts, r"(?m)(?:^\| `[\w-]+` \|.+\n){8,}"):
        for row in match[0].splitlines(keepends=True):
            if re.search(_SLUG, row):
                yield Defect(_put(path, match, match[0].replace(row, "")))
    for path, match in _find(texts, r"Requirements: (\d\.\d, )"):
        if texts[path].count(match[1][:3]) <= 2:
            yield Defect({path: re.sub(rf"(Requirements: .*?){re.escape(match[1][:3])}(?:, )?", r"\1", texts[path])})


def _with_tests(texts: Texts, random: Random, spoil: Callable[[str], str]) -> Iterator[Defect]:
    """A contract and a test plan are planted for the routes that a document lists."""
    found = list(_find(texts, r"\b(GET|POST|PUT|DELETE) (/[a-z][\w/{}-]+)"))
    codes = {match[0]: {"POST": 201, "DELETE": 204}.get(match[1], 200) for _, match in found}
    for path, match in found:
        contract, plan = (posixpath.join(posixpath.dirname(path), name) for name in ("api-surface.md", "test-plan.md"))
        rows = "".join(f"| `{route}` | {code} |\n" for route, code in codes.items())
        tests = {route: f"- `{route}` returns {code}.\n" for route, code in codes.items()}
        planted = {
            contract: f"# API\n\n| Route | Code |\n|---|---|\n{rows}",
            plan: "# Tests\n\n" + "".join(tests.values()),
        }
        yield Defect({plan: planted[plan].replace(tests[match[0]], spoil(tests[match[0]]))}, planted)


def route_typo(texts: Texts, random: Random) -> Iterator[Defect]:
    return _with_tests(texts, random, lambda line: re.sub(r"/[\w-]+", lambda m: _typo(m[0], random), line, count=1))


def wrong_status_code(texts: Texts, random: Random) -> Iterator[Defect]:
    return _with_tests(texts, random, lambda line: re.sub(r"20\d\.", "202.", line))


def vague_criterion(texts: Texts, random: Random) -> Iterator[Defect]:
    for path, match in _find(texts, r"\b(?:MUST|SHALL) ()[a-z]"):
        yield Defect(_put(path, match, random.choice(("quickly ", "properly ", "appropriately ")), 1))


def denied_requirement(texts: Texts, random: Random) -> Iterator[Defect]:
    """A requirement is written again below itself, with NOT."""
    for path, match in _find(texts, r"(?m)^(?:-|\d+\.) .*\b(?:MUST|SHALL) (?!NOT).*\n(?: +.+\n)*"):
        denial = re.sub(r"\b(MUST|SHALL) ", r"\1 NOT ", re.sub(r"(?<=-)\d{3}", "099", match[0], count=1), count=1)
        yield Defect(_put(path, match, match[0] + denial))


def figure_that_disagrees(texts: Texts, random: Random) -> Iterator[Defect]:
    """A sentence with an amount is repeated in a README, with another amount."""
    for path, match in _find(texts, r"(?m)^(?:- |\d\. )?([^|#\n]{15,200}?\b)(\d+)( ?(?:ms|seconds|MB)\b.*)\n(?! )"):
        readme = posixpath.join(posixpath.dirname(path), "README.md")
        if readme not in texts:
            right, wrong = (
                f"# Summary\n\n{match[1].lstrip('- ')}{n}{match[3]}\n" for n in (match[2], int(match[2]) * 2)
            )
            yield Defect({readme: wrong}, {readme: right})


Mutator = Callable[[Texts, Random], Iterator[Defect]]
MECHANICAL: list[Mutator] = [
    *(link_typo, link_in_wrong_folder, anchor_typo, stale_count, stale_count_in_heading, heading_without_space),
    *(table_without_rule, table_with_short_rule, table_cut_in_two, row_with_extra_cell),
    *(id_typo, id_defined_twice, route_typo, wrong_status_code, figure_that_disagrees),
]
FOR_AN_AUTHOR: list[Mutator] = [
    *(link_to_nothing, row_with_lost_cell, id_undefined, id_uncovered, vague_criterion, denied_requirement),
]
