"""A brief as sentences that keep their meaning without the heading or the table that they stood in."""

import re
from collections.abc import Iterator

from autoresearch_nb.text import grammar

_CODE = re.compile(r"(?ms)^[ \t]*```.*?```|<!--(?:(?!<!--).)*?-->|\A---\n.*?\n---$")
_HEADING = re.compile(
    r"(?m)^(?:#+ +([^\n]*)|([^\n|]+)\n[=-]{3,}|\*\*([^\n*]{1,40})\*\*:?|([A-Za-z][^\n.:]{0,40}):)[ \t]*$"
)
_LIST = re.compile(r"(?:\s*\n[ \t]*(?:[-*•]|\d+[.)]) .*|\n[ \t]+\S.*)+")
_PARAGRAPH = re.compile(r"\n*(?:.+\n?)*")
_TABLE = re.compile(r"(?m)^(?=.*\|)(.*+)\n(?=.*\|)[ \t|:]*-[ \t|:-]*\n((?:(?=.*\|).*+(?:\n|\Z))*)")
# The words of each label give a statement its type, whether rules or a model read it.
_LABELS = {
    r"out[ -]of[ -]scope|non[ -]?goals?|not (?:in scope|included|doing)|exclu(?:ded|sions)|won't (?:do|have)": (
        "Out of scope"
    ),
    r"(?:known |main )?risks?": "Risk",
    r"assumptions?": "Assumption",
    r"open (?:questions|points|issues)|unknowns": "To be decided",
}


def prose_sentences(text: str) -> list[str]:
    """Headings, code blocks and questions are not statements."""
    body = _CODE.sub("", "\n".join(text.splitlines()).replace("\xa0", " ").replace("’", "'"))
    found = []
    for heading, section in _sections(_TABLE.sub(_rows, body)):
        title = re.sub(r"^[\W\d]+|\W+$", "", heading).lower()
        label = next((label for pattern, label in _LABELS.items() if re.fullmatch(pattern, title)), "")
        for sentence in grammar.sentences(section.replace("**", "")):
            if not sentence.endswith(("?", ":")):
                found.append(f"{label}: {grammar.mid_sentence(sentence)}" if label else sentence)
    return found


def is_labelled(sentence: str) -> bool:
    return sentence.partition(": ")[0] in _LABELS.values()


def _sections(text: str) -> Iterator[tuple[str, str]]:
    headings = list(_HEADING.finditer(text))
    ends = [*(match.start() for match in headings), len(text)]
    yield "", text[: ends[0]]
    for match, end in zip(headings, ends[1:], strict=True):
        section = text[match.end() : end]
        # A heading over a list speaks for the list alone, and a line that ends in a colon for one paragraph.
        reach = _LIST.match(section) or (_PARAGRAPH.match(section) if match[4] else None)
        cut = reach.end() if reach else len(section)
        yield next(filter(None, match.groups()), ""), section[:cut]
        yield "", section[cut:]


def _rows(table: re.Match[str]) -> str:
    """A sentence for each row: its first cell, then the others, named where there are several."""
    names, *rows = (
        [cell.strip() for cell in row.strip().strip("|").split("|")] for row in table.expand(r"\1\n\2").splitlines()
    )
    lines = []
    for first, *cells in rows:
        named = [f"{name.lower()} {cell}" for name, cell in zip(names[1:], cells, strict=False) if cell]
        rest = ", ".join(named if len(cells) > 1 else cells)
        lines.append(grammar.as_sentence(f"{first}: {rest}") + "\n")
    return "".join(lines)
