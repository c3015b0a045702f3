"""Takes out of an issue what its author did not write. Only structure and the project's own templates decide that."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml

from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import load_yaml
from autoresearch_nb._util.sections import split_front_matter
from autoresearch_nb.workflows.probe.issues.thread import Post, Thread
from autoresearch_nb.workflows.probe.rules.briefs import meaning_of

_PLACES = [f"{folder}{name}" for folder in ("", ".github/", ".gitlab/", ".gitea/", "docs/") for name in ("", "*/")]
_NO_WORDS = {
    r"(?s)(`[^`\n]*+`)|<!--.*?-->": r"\1",
    r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1[^\n]*": "",
    r"(?is)<summary>.*?</summary>|</?(?:details|img|br|p|div|su[bp]|video)\b[^>]*>": "",
    r"!\[[^\]\n]*\]\([^)\n]*\)|~~[^~\n]+~~": "",
    r"\[([^\]\n]+)\]\([^)\n]*\)": r"\1",
    # What a form writes for an empty field, and GitLab's quick actions.
    r"(?m)^[ \t]*(?:_No response_|/[a-z_]+(?: +[~@%#\"].*)?)[ \t]*$": "",
    r"(?m)^[ \t]*(?:\*\*|__)([^*\n]+?)(?:\*\*|__):?[ \t]*$": r"### \1",
}
_QUOTE = re.compile(r"(?m)(?:^.*:\n+)?^ {0,3}>.*")
_HEADING = re.compile(r" {0,3}#{1,6} +(.*?)[ #]*")
_BOX = re.compile(r"\s*(?:[-*+]|\d+[.)]) +\[([ xX]?)\] *(.*)")
_FILLED_FIELD = re.compile(r"[\s*-]*([^:\n]{1,40}):")


def _key(line: str) -> str:
    """The same for a line and its copy, ticked or not."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\[[ xX]\]", "", line).casefold()))


def _plain(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text)
    for pattern, replacement in _NO_WORDS.items():
        text = re.sub(pattern, replacement, text)
    return text


@dataclass
class Templates:
    lines: set[str] = field(default_factory=set)
    facts: set[str] = field(default_factory=set)
    """The labels of fields that ask about the reporter's set-up: a version, a platform, a box to tick."""

    @classmethod
    def of(cls, repo: Path) -> Self:
        found = cls()
        for path in (path for place in _PLACES for path in repo.glob(f"{place}*.*")):
            is_template = re.match(r"(?i)issue[_-]template", path.name) or re.match(
                r"(?i)issue[_-]template", path.parent.name
            )
            if is_template and path.suffix.lower() in (".md", ".txt", ".yml", ".yaml"):
                # A template that cannot be read only leaves more in the issue.
                with contextlib.suppress(InputError, yaml.YAMLError, AttributeError, TypeError):
                    text = read_text(path, "template")
                    found._take_form(load_yaml(text, str(path))) if path.suffix[1] in "yY" else found._take(text)
        return found

    def _take(self, text: str) -> None:
        lines = _plain(split_front_matter(text)[1]).splitlines()
        self.lines |= set(map(_key, lines)) - {""}
        # " - OS: [e.g. iOS]" is filled in on its own line.
        fields = (
            _FILLED_FIELD.match(line) for line in lines if re.fullmatch(r"\s*[-*] [^:]+:[\s*]*(\[.*\])?\s*", line)
        )
        self.facts |= {_key(each[1]) for each in fields if each}

    def _take_form(self, form: Any) -> None:
        for part in form.get("body") or []:
            attributes = part.get("attributes") or {}
            options = (each.get("label", "") for each in attributes.get("options") or [] if isinstance(each, dict))
            self._take("\n".join([attributes.get("label", ""), attributes.get("value", ""), *options]))
            if part.get("type") in ("checkboxes", "dropdown") or (
                part.get("type") == "input" and "version" in part.get("id", "")
            ):
                self.facts.add(_key(attributes.get("label", "")))


def without(thread: Thread, templates: Templates) -> Thread:
    posts, left_out = [], list[str]()
    for at, post in enumerate(thread.posts):
        text = _plain(post.text)
        # In a comment, a quotation is somebody else's words.
        lines = list(_judged(_QUOTE.sub("", text) if at else text, templates))
        left_out += (" ".join(line.split()) for line, is_own in lines if not is_own and line.strip())
        kept = "\n".join(line if is_own else "" for line, is_own in lines)
        kept = re.sub(r"(?m)(?:^###+ .*\n\s*)+(?=^#{1,3} |\Z)", "", kept + "\n")  # the headings of empty fields
        posts.append(Post(by=post.by, text=re.sub(r"\n{3,}", "\n\n", kept).strip()))
    return thread.model_copy(update={"title": " ".join(thread.title.split()), "posts": posts, "left_out": left_out})


def _judged(text: str, templates: Templates) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is the author's own. A heading stays, since it says what its lines are."""
    heading = ""
    for line in text.split("\n"):
        if title := _HEADING.fullmatch(line):
            heading = title[1]
            yield line, True
        elif _key(line) in templates.lines or (heading and _key(heading) in templates.facts):
            yield line, False
        elif box := _BOX.fullmatch(line):
            # A checklist is the template's, unless its heading calls it criteria or the templates lack it.
            is_own = meaning_of(heading) is not None or (bool(templates.lines) and not box[1].strip())
            yield (f"- {box[2]}", True) if is_own else (line, False)
        else:
            heading = line if line.rstrip().endswith(":") and meaning_of(line) else heading
            label = _FILLED_FIELD.match(line)
            yield line, not (label and _key(label[1]) in templates.facts)
