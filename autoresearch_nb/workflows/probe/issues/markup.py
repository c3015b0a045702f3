"""Jira's three ways to write a text, as Markdown. Only what bears on its statements is kept."""

import re
from html.parser import HTMLParser
from typing import Any

_WIKI: dict[str, Any] = {
    r"\r\n?": "\n",
    r"(?s)\{(code|noformat|quote)(?::[^}\n]*)?\}.*?\{\1\}": "\n\n",
    r"(?m)^bq\. ": "> ",
    r"\{(?:color|panel|anchor)(?::[^}\n]*)?\}|![^\s!][^!\n]*\.\w{3,4}(?:\|[^!\n]*)?!": "",
    r"\{\{(.+?)\}\}": r"`\1`",
    r"\[~(?:accountid:)?([^\]\n]+)\]": r"@\1",
    r"\[([^|\]\n]+)\|[^\]\n]+\]": r"\1",
    r"(?m)^[ \t]*([*#]+) ": lambda match: "  " * (len(match[1]) - 1) + "- ",
    r"(?m)^h([1-6])\.\s*": lambda match: "\n" + "#" * int(match[1]) + " ",
    r"(?<![\w*])\*(\w(?:[^*\n]*\S)?)\*(?![\w*])": r"**\1**",
    r"(?m)^\|\|(.+)\|\|[ \t]*$": lambda match: (
        f"\n|{match[1].replace('||', '|')}|\n{'|-' * (match[1].count('||') + 1)}|"
    ),
}


def from_wiki(text: str) -> str:
    for pattern, replacement in _WIKI.items():
        text = re.sub(pattern, replacement, text)
    return text


def from_document(node: dict[str, Any]) -> str:
    """The Atlassian Document Format."""
    kind, attributes = node.get("type"), node.get("attrs") or {}
    parts = [from_document(child) for child in node.get("content") or []]
    inner = "".join(parts)
    match kind:
        case "text":
            marks = {mark.get("type") for mark in node.get("marks") or []}
            mark = "`" if "code" in marks else "**" if "strong" in marks else ""
            return "" if "strike" in marks else f"{mark}{node.get('text', '')}{mark}"
        case "codeBlock" | "blockquote":
            return ""
        case "hardBreak":
            return "\n"
        case "heading":
            return f"{'#' * int(attributes.get('level', 2))} {inner}\n\n"
        case "listItem" | "taskItem" | "decisionItem":
            box = {"TODO": "[ ] ", "DONE": "[x] "}.get(attributes.get("state", ""), "")
            return f"- {box}" + inner.strip().replace("\n", "\n  ") + "\n"
        case "tableRow":
            is_head = all(cell.get("type") == "tableHeader" for cell in node["content"])
            return f"|{'|'.join(' '.join(part.split()) for part in parts)}|\n" + f"{'|-' * len(parts)}|\n" * is_head
        case "paragraph" | "bulletList" | "orderedList" | "taskList" | "table":
            return f"{inner}\n\n"
    return inner or str(attributes.get("text") or attributes.get("url") or "")


class _Html(HTMLParser):
    _OPENS = {
        "p": "\n\n",
        "br": "\n",
        "tr": "\n- ",
        "td": " ",
        "th": " ",
        "tt": "`",
        "code": "`",
        "b": "**",
        "strong": "**",
    }
    _UNREAD = ("pre", "blockquote", "del", "script", "style")

    def __init__(self) -> None:
        super().__init__()
        self.text, self._depth, self._unread = "", 0, 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._depth += tag in ("ul", "ol")
        self._unread += tag in self._UNREAD
        if tag == "li":
            self._put(f"\n{'  ' * (self._depth - 1)}- ")
        elif re.fullmatch("h[1-6]", tag):
            self._put(f"\n\n{'#' * int(tag[1])} ")
        elif not (tag == "p" and self._depth):
            self._put(self._OPENS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._depth -= tag in ("ul", "ol") and self._depth > 0
        if re.fullmatch("h[1-6]|p|ul|ol|table", tag) and not self._depth:
            self._put("\n\n")
        elif tag in ("tt", "code", "b", "strong"):
            self._put(self._OPENS[tag])
        self._unread -= tag in self._UNREAD and self._unread > 0

    def handle_data(self, data: str) -> None:
        data = re.sub(r"\s+", " ", data)
        self._put(data.lstrip() if self.text[-1:] in ("", "\n", " ") else data)

    def _put(self, text: str) -> None:
        self.text += "" if self._unread else text


def from_html(html: str) -> str:
    parser = _Html()
    parser.feed(html)
    parser.close()
    return parser.text.strip()
