"""A brief as sentences that keep their meaning without the heading or the table that they stood in."""

import re
from collections.abc import Iterator

from autoresearch_nb.offline import grammar
from autoresearch_nb.workflows.probe.records import AtomType
from autoresearch_nb.workflows.probe.rules.classify import is_demand, own_type

BACKGROUND = "Background"

_CODE = re.compile(r"(?ms)^[ \t]*```.*?```|<!--(?:(?!<!--).)*?-->|\A---\n.*?\n---$")
_HEADING = re.compile(
    r"(?m)^(?:#+ +([^\n]*)|([^\n|]+)\n[=-]{3,}|\*\*([^\n*]{1,40})\*\*:?|([A-Za-z][^\n.:]{0,40}):)[ \t]*$"
)
_LIST = re.compile(r"(?:\s*\n[ \t]*(?:[-*•]|\d+[.)]) .*|\n[ \t]+\S.*)+")
_PARAGRAPH = re.compile(r"\n*(?:.+\n?)*")
_OPENING = re.compile(r"\s*(?:(?![-*•]|\d+[.)] )\S.*\n)+(?<!:\n)(?=(?:\s*^(?:[-*•]|\d+[.)]) .*){2})", re.MULTILINE)
_WISH = re.compile(r"(?i)\b(?:wants?|would like|needs?|will|goal|aim|success|metric)\b|^\w+: ")
_ORDER = re.compile(r"(?i)\b(?:must|shall|should)\b")
_TABLE = re.compile(r"(?m)^(?=.*\|)(.*+)\n(?=.*\|)[ \t|:]*-[ \t|:-]*\n((?:(?=.*\|).*+(?:\n|\Z))*)")
# The words of each label give a statement its type, whether rules or a model read it.
_LABELS = {
    r"out[ -]of[ -]scope|non[ -]?goals?|not (?:in scope|included|doing)|exclu(?:ded|sions)|won't (?:do|have)": (
        "Out of scope"
    ),
    r"(?:known |main )?risks?": "Risk",
    r"assumptions?": "Assumption",
    r"open (?:questions|points|issues)|unknowns": "To be decided",
    r"(?:the )?problem(?: statement)?|background|motivation|context|why|today|current (?:behaviou?r|state)": BACKGROUND,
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
                is_plain = not label or (label == BACKGROUND and not _tells_how_it_is(sentence, title))
                found.append(sentence if is_plain else f"{label}: {grammar.mid_sentence(sentence)}")
    return found


def _tells_how_it_is(sentence: str, heading: str) -> bool:
    """Under "Why", what somebody wants or needs is the reason for the work."""
    is_reason = heading in ("why", "motivation")
    asks = _ORDER.search(sentence) if is_reason else is_demand(sentence) or _WISH.search(sentence)
    is_typed = own_type(sentence) in (AtomType.RISK, AtomType.OUT_OF_SCOPE) or "assum" in sentence.lower()
    return not asks and not is_typed and grammar.shape(sentence) != "imperative"


def is_labelled(sentence: str) -> bool:
    return sentence.partition(": ")[0] in _LABELS.values()


def unlabelled(sentence: str) -> str:
    """For where its type is said in another way."""
    return grammar.as_sentence(re.sub(rf"^(?:Risk|Assumption|{BACKGROUND}): ", "", sentence))


def _sections(text: str) -> Iterator[tuple[str, str]]:
    # A ticket opens with the trouble, and then lists what it wants.
    title = re.match(r"\s*# .*\n(?=\n)", text)
    opening = _OPENING.match(text, title.end() if title else 0)
    if opening and not _HEADING.search(opening[0]):
        yield BACKGROUND, opening[0]
        text = text[opening.end() :]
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
