"""A request from a document: a ticket, a saved prompt, or an earlier plan."""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt

from autoresearch_nb.text.words import phrases
from autoresearch_nb.workflows.blueprint import rules, wording
from autoresearch_nb.workflows.blueprint.records import Request

_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---(?:\n|\Z)", re.DOTALL)
_LABEL = re.compile(r"([A-Za-z][A-Za-z &/-]{2,30}):\s*(.*)", re.DOTALL)
_OUR_NUMBER = re.compile(r"^(?:\[[ xX]\] )?(?:AC\d+[.:] )?")


def split_front_matter(text: str) -> tuple[str, str]:
    text = re.sub(r"\r\n?", "\n", text)
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


@cache
def _kinds() -> dict[str, str]:
    return {name: kind for kind, names in rules.data("headings").items() for name in phrases(names)}


def _kind(label: str) -> str | None:
    return _kinds().get(" ".join(re.findall(r"[a-z]+", label.lower())))


def plain(inline: Any) -> str:
    """A Markdown token's text, with only its code still marked."""
    marks = {"code_inline": "`{}`", "text": "{}", "html_inline": "{}", "softbreak": "\n", "hardbreak": "\n"}
    return "".join(marks.get(child.type, "").format(child.content) for child in inline.children or ())


def read_request(text: str) -> Request:
    """What stands under each known heading or `Label:`. Before the first of them, prose is the problem."""
    found: dict[str, list[str]] = defaultdict(list)
    title, section, kind, depth = "", "opening", "opening", 0
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(split_front_matter(text)[1])
    for before, token in pairwise(tokens):
        if token.type != "inline":
            continue
        if before.type == "heading_open":
            if before.tag == "h1" and not title and not _kind(plain(token)):
                title = " ".join(plain(token).split())
            else:
                section = kind = _kind(plain(token)) or ""
                depth = 0
        elif before.type == "paragraph_open":
            if before.level <= depth:  # a label inside a list governs only what is nested under it
                kind, depth = section, 0
            for at, line in enumerate(plain(token).split("\n")):
                label = _LABEL.fullmatch(line.strip())
                if named := _kind(label[1] if label else line):
                    kind, depth = named, before.level * (before.level > 1)
                    found[kind].append(label[2] if label else "")
                elif kind == "opening" and before.level > 1 and not at:
                    found["unlabelled"].append(_OUR_NUMBER.sub("", " ".join(plain(token).split())))
                    break
                elif at and found[kind] and not (line[:1].isupper() and kind not in ("problem", "behaviour")):
                    found[kind][-1] += f" {line}"
                else:
                    found[kind].append(_OUR_NUMBER.sub("", line))
    prose = {name: " ".join(" ".join(found[name]).split()) for name in ("opening", "problem", "behaviour")}
    kinds = [name for name in rules.data("headings") if name not in prose]
    for item in found["unlabelled"]:
        cues = rules.data("unlabelled").items()
        found[next((name for name, cue in cues if rules.pattern(cue).search(item)), "requirement")].append(item)
    return Request(
        task=title,
        problem=prose["problem"] or prose["opening"] or None,
        behaviour=prose["behaviour"] or None,
        statements=[statement for name in kinds for statement in wording.statements(name, found[name])],
    )
