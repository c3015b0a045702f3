"""The anchors that a document offers, under the rules of the common renderers."""

import re
import unicodedata
from collections import Counter

from autoresearch_nb.workflows._shared.docs import inline
from autoresearch_nb.workflows._shared.docs.document import Document

_NAMED = re.compile(
    r"""(?i)\b(?:id|name)=["']?([^\s"'<>]{1,200})|\{(?::|/\*)? ?#([^\s{}]{1,200})|^\(([^\s()]{1,200})\)=""", re.M
)
_INCLUDE = re.compile(r"::: ?\w+\.|::: \w+$|-+8<-+|\{[%!{]|import .{1,200} from |<!--+ *@?include")
_DIRECTIVES = ("{eval-rst", "{include", "{auto")
_ALWAYS = ("", "top", "readme")


def slug(heading: str) -> str:
    """As GitHub makes it."""
    kept = (char for char in heading.lower() if char in " -_" or unicodedata.category(char)[0] in "LNM")
    return "".join(kept).replace(" ", "-")


def _other_slugs(heading: str) -> set[str]:
    folded = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
    tight = ("-".join(slug(text).replace("-", " ").split()) for text in (heading, folded))
    dashed = "-".join(inline.words(heading))
    return {*tight, dashed, f"_{dashed}", slug(heading).replace("\ufe0f", ""), slug(heading.strip())}


class Anchors:
    def __init__(self, document: Document) -> None:
        self.titles: dict[str, str] = {}
        """Each heading's text, by GitHub's anchor for it."""
        self._accepted = set(_ALWAYS)
        seen: Counter[str] = Counter()
        for heading in document.headings:
            name = slug(heading.text)
            self.titles[f"{name}-{seen[name]}" if seen[name] else name] = heading.text
            self._accepted |= {*_other_slugs(heading.text), f"{name}_{seen[name]}"}
            seen[name] += 1
        self._accepted |= {"".join(groups).lower().replace("\\", "") for groups in _NAMED.findall(document.text)}
        self._accepted |= set(self.titles)
        self._accepted |= {slug(text) for text in re.findall(r"(?i)<h[1-6][^<>]{0,200}>([^<>]{1,200})<", document.text)}
        self._accepted = {unicodedata.normalize("NFC", name) for name in self._accepted}
        has_directive = any(fence.text.startswith(_DIRECTIVES) for fence in document.fences)
        self.are_generated = has_directive or any(map(_INCLUDE.match, document.prose))
        """Whether a site builder adds parts that the file does not show."""

    def __contains__(self, anchor: str) -> bool:
        name = unicodedata.normalize("NFC", anchor).lower().removeprefix("user-content-")
        return name in self._accepted or bool(re.match(r"l\d+(?:$|[-c])|fn[:-]|fnref|[/!]|:~:", name))
