"""A request from a document: a ticket, a saved prompt, or an earlier plan."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt

from autoresearch_nb.offline.words import phrases
from autoresearch_nb.workflows.blueprint import thresholds
from autoresearch_nb.workflows.blueprint.records import Request
from autoresearch_nb.workflows.blueprint.rules import criterion_text

_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---(?:\n|\Z)", re.DOTALL)
_LABEL = re.compile(r"([A-Za-z][A-Za-z &/-]{2,30}):\s*(.*)", re.DOTALL)
_SCENARIO = re.compile(
    r"(?m)^(?:[ \t]*+Scenario[^:\n]{,9}:.*\n)?((?:[ \t]*+Given .+\n)(?>(?:[ \t]*+(?:When|And|But) .+\n)*)"
    r"[ \t]*+Then .+\n?(?>(?:[ \t]*+(?:And|But) .+\n?)*))"
)
_IN_A_LIST = 2
_OUR_NUMBER = re.compile(r"^(?:\[[ xX]\] )?(?:AC\d+[.:] )?")


def split_front_matter(text: str) -> tuple[str, str]:
    text = re.sub(r"\r\n?", "\n", text)
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


@cache
def _kinds() -> dict[str, str]:
    return {name: kind for kind, names in thresholds.data("headings").items() for name in phrases(names)}


def _kind(label: str) -> str | None:
    return _kinds().get(" ".join(re.findall(r"[a-z]+", label.lower())))


def plain(inline: Any) -> str:
    """A Markdown token's text, with only its code still marked."""
    marks = {"code_inline": "`{}`", "text": "{}", "html_inline": "{}", "softbreak": "\n", "hardbreak": "\n"}
    return "".join(marks.get(child.type, "").format(child.content) for child in inline.children or ())


def _as_markdown(text: str) -> str:
    """With what tickets write in place of headings and items made into them."""

    def scenario(match: re.Match[str]) -> str:
        steps = (line.strip() for line in match[1].splitlines())
        return f"\n- {', '.join(step[0].lower() + step[1:] for step in steps)}\n\n"

    text = re.sub(r"\x1b\[[\d;]*m", "", text).replace("\xa0", " ")  # as pasted from a terminal or a web page
    text = re.sub(r"(?ms)^```(?:gherkin|feature|cucumber)\n(.*?)^```", lambda match: textwrap.dedent(match[1]), text)
    text = _SCENARIO.sub(scenario, re.sub(r"(?m)^[ \t]*+Feature: .*\n(?=\s*+Scenario)", "", text))
    text = re.sub(r"(?m)^(?:\*\*|__)([^*_\n.]{3,40}?):?(?:\*\*|__):?[ \t]*+$", r"\n###### \1\n", text)
    text = re.sub(r"(?m)^h([1-6])\. ", lambda match: "#" * int(match[1]) + " ", text)  # Jira's
    return re.sub(r"(?i)\A\s*+(?:\*\*)?(?:title|task|summary)(?::\*\*|\*\*:|:) *(.+)", r"# \1\n", text)


def _paragraphs(text: str) -> Iterator[tuple[str, int, str]]:
    """The tag, the depth and the text of each heading and paragraph. A table's row is an item: its longest cell."""
    cells: list[str] = []
    for before, token in pairwise(MarkdownIt("commonmark", {"html": False}).enable("table").parse(text)):
        if token.type == "tr_close" and cells:
            yield "p", _IN_A_LIST, max(cells, key=len)
            cells = []
        elif token.type == "inline" and before.tag == "td":
            cells.append(plain(token))
        elif token.type == "inline" and before.tag != "th":
            yield before.tag, before.level, plain(token)


def read_request(text: str) -> Request:
    """What stands under each known heading or `Label:`. Before the first of them, prose is the problem."""
    found: dict[str, list[str]] = defaultdict(list)
    title, section, kind, depth = "", "opening", "opening", 0
    for number, (tag, level, words) in enumerate(_paragraphs(_as_markdown(split_front_matter(text)[1]))):
        is_headline = not number and not level and (tag != "p" or re.fullmatch(r"[^\n:]{8,100}(?<![.!?])", words))
        if (tag == "h1" or is_headline) and not title and not _kind(words):
            title = " ".join(words.split())
        elif tag != "p":
            section = kind = _kind(words) or ""
            depth = 0
        else:
            if level <= depth:  # a label inside a list governs only what is nested under it
                kind, depth = section, 0
            for at, line in enumerate(words.split("\n")):
                label = _LABEL.fullmatch(line.strip())
                if named := _kind(label[1] if label else line):
                    kind, depth = named, level * (level > 1)
                    found[kind].append(label[2] if label else "")
                elif kind == "opening" and level > 1 and not at:
                    found["unlabelled"].append(_OUR_NUMBER.sub("", " ".join(words.split())))
                    break
                elif at and found[kind] and not (line[:1].isupper() and kind not in ("problem", "behaviour")):
                    found[kind][-1] += f" {line}"
                else:
                    found[kind].append(_OUR_NUMBER.sub("", line))
    prose = {name: " ".join(" ".join(found[name]).split()) for name in ("opening", "problem", "behaviour")}
    kinds = [name for name in thresholds.data("headings") if name not in prose]
    for item in found["unlabelled"]:
        cues = thresholds.data("unlabelled").items()
        found[next((name for name, cue in cues if thresholds.pattern(cue).search(item)), "requirement")].append(item)
    return Request(
        task=title,
        problem=prose["problem"] or prose["opening"] or None,
        behaviour=prose["behaviour"] or None,
        statements=[statement for name in kinds for statement in criterion_text.statements(name, found[name])],
    )
