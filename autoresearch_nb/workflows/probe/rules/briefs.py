"""A brief as sentences that keep their meaning without the heading or the table that they stood in."""

import re
from collections.abc import Iterator
from itertools import takewhile

from autoresearch_nb._util.sections import Block, read_sections
from autoresearch_nb.offline import grammar
from autoresearch_nb.workflows.probe.records import AtomType
from autoresearch_nb.workflows.probe.rules.classify import is_demand, own_type

BACKGROUND = "Background"

_WISH = re.compile(r"(?i)\b(?:wants?|would like|needs?|will|goal|aim|success|metric)\b|^\w+: ")
_ORDER = re.compile(r"(?i)\b(?:must|shall|should)\b")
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
    found = []
    for heading, blocks in _under_headings("\n".join(text.splitlines()).replace("’", "'")):
        title = re.sub(r"^[\W\d]+|\W+$", "", heading).lower()
        label = next((label for pattern, label in _LABELS.items() if re.fullmatch(pattern, title)), "")
        for sentence in grammar.sentences("\n\n".join(map(_prose, blocks)).replace("**", "")):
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


def _under_headings(text: str) -> Iterator[tuple[str, list[Block]]]:
    """Runs of blocks, each with the heading or label that speaks for it."""
    runs: list[tuple[Block, list[Block]]] = []
    for section in read_sections(text, split_labels=True):
        runs.append((section.heading, []))
        for block in section.blocks:
            runs.append((block, [])) if block.kind == "label" else runs[-1][1].append(block)
        # A ticket opens with the trouble, and then lists what it wants.
        blocks, is_first = runs[-1][1], len(runs) == 1 or (len(runs) == 2 and section.level == 1 and not runs[0][1])
        opens = [block.kind for block in blocks[:3]] == ["paragraph", "item", "item"]
        if is_first and opens and not blocks[0].source.endswith(":"):
            yield BACKGROUND, [blocks.pop(0)]
            runs[-1] = Block("paragraph"), blocks
    for heading, blocks in runs:
        # A heading over a list speaks for the list alone, and a label for one paragraph or table.
        is_label = heading.kind == "label"
        listed = sum(takewhile(bool, (bool(block.depth and (is_label or not block.cells)) for block in blocks)))
        reach = listed or (1 if is_label else len(blocks))
        yield heading.source, blocks[:reach]
        yield "", blocks[reach:]


def _prose(block: Block) -> str:
    """A table's row is a sentence: its first cell, then the others, named where there are several."""
    if not block.cells:
        return f"- {block.source}" if block.kind == "item" else block.source
    (_, first), *others = block.cells
    rest = (f"{name.lower()} {cell}" if len(others) > 1 else cell for name, cell in others if cell)
    return grammar.as_sentence(f"{first}: {', '.join(rest)}")
