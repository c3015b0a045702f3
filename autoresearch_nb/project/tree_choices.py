"""Finds the choices that a program keeps as text: one word that is set, or a closed list of them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from autoresearch_nb.project.trees import kind_of, part, text
from autoresearch_nb.project.values import CHOICE

_TEXT = re.compile(
    rf"""(?:[=:>|?,\[{{]\s*+\(?|\bor|(?:efault|\bt|\.of)\()\s*+["']({CHOICE})["']"""
    r"|\b(enum|Enum|StrEnum|TextChoices)\b|(%[wi]\[)|\[(:[a-z])".encode()
)
_KEY = re.compile(rb"\s*(?::|=>|\])")
_QUOTED = re.compile(r"""(?:["']|^:)([^"']*)["']?""")
_WORD = re.compile(r"[A-Za-z]\w*")
_ONE_OF = re.compile(rb"(?:oneof=|[|\"']in:)([\w ,]+)")


def choices_in(root: Node, data: bytes) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Where to climb from for the names, and the members."""
    done = 0
    for match in _TEXT.finditer(data):
        at = match.start(match.lastindex or 0)
        node = root.named_descendant_for_byte_range(at, at + 1) if at >= done else None
        if node and match[2]:
            head = node if kind_of(node) else node.parent and node.parent.parent
            if head and kind_of(head) in ("class", "scope") and (body := part(head, "body")):
                cases = (each for each in body.named_children if kind_of(each) not in ("comment", "function"))
                names = (_WORD.match(text(each, "name") or text(each)) for each in cases)
                yield body, tuple(name[0] for name in names if name)
        elif node and (node := node if match[3] or kind_of(node) == "string" else node.parent):
            if whole := _list_around(node):
                done = whole.end_byte
                firsts = (_QUOTED.search(text(each)) for each in whole.named_children if kind_of(each) != "comment")
                members = text(whole)[3:-1].split() if match[3] else [each[1] if each else "" for each in firsts]
                yield whole, tuple(_QUOTED.findall(text(whole)) if whole.type == "union_type" else members)
            elif match[1] and kind_of(node) == "string" and not _KEY.match(data, match.end()):
                yield node, (match[1].decode(),)
    for match in _ONE_OF.finditer(data):  # among a field's rules
        if node := root.named_descendant_for_byte_range(*match.span(1)):
            yield node, tuple(match[1].decode().replace(",", " ").split())


def _list_around(node: Node) -> Node | None:
    """The outermost list that a text is a member of, alone or as the first of a pair. A table of settings is none."""
    found, above = None, node
    for _ in range(6):
        is_built = above.type == "argument_list" and text(above.parent, "name") == "of"  # List.of("a", "b")
        if (kind_of(above) in ("list", "members") or is_built) and above.named_child_count > 1:
            cells = [each for each in above.named_children[:4] if kind_of(each) != "comment"]
            keys = [each for each in cells if kind_of(each) == "entry" and each.named_child_count > 1]
            if any(text(each)[0] in "\"'" and not text(each).endswith("true") for each in keys) or (
                keys and text(keys[0])[0].isalpha() and "::" not in text(keys[0])
            ):
                break
            found = above
        if above.parent is None or kind_of(above) in ("assignment", "block") or (found and kind_of(above) == "call"):
            break
        above = above.parent
    return found
