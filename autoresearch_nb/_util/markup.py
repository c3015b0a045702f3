"""Users' text as HTML and as Markdown. It stays text; only `backticks` keep their meaning, as code."""

import html
import re

_CODE = re.compile(r"(?<![`\\])`([^`\n]+)`(?!`)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HALF = re.compile(r"[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Without what no file can hold: half of an emoji, or a byte from a terminal with another encoding."""
    return text if text.isascii() else _HALF.sub("\ufffd", text)


def printable(text: str) -> str:
    """Without the control characters that could drive a terminal."""
    return _CONTROL.sub("", well_formed(text))


def to_html(text: str) -> str:
    parts = [html.escape(part) for part in _CODE.split(printable(text))]
    # A dollar sign in an element of its own cannot open a formula in a notebook.
    return "".join(
        f"<code>{part}</code>" if index % 2 else part.replace("$", "<span>$</span>") for index, part in enumerate(parts)
    )


def to_markdown(text: str) -> str:
    """One line of Markdown that shows `text` as it is."""
    parts = _CODE.split(" ".join(printable(text).split()))
    line = "".join(
        # Code with a tag in it is escaped like prose: not every Markdown viewer respects code spans.
        f"`{part}`" if index % 2 and not re.search(r"<[a-zA-Z/!]|\|", part) else _escape(part)
        for index, part in enumerate(parts)
    )
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", re.sub(r"^([#+=>-])", r"\\\1", line))


def to_prose(text: str) -> str:
    """As `to_markdown`, for text about code: a word such as src/** or _put is a code span, and not full of escapes."""
    return to_markdown(re.sub(r"(?:`[^`\n]+`|\S)+", _as_code, text))


def _as_code(match: re.Match[str]) -> str:
    word = match[0].rstrip(".,;:")
    if len(word) < 2 or not re.search(r"\*|(?<![^\W_])_|_(?![^\W_])", word) or re.search(r"[`<|\\]", word):
        return match[0]
    span = f"(`{word[1:-1]}`)" if re.fullmatch(r"\([^()]+\)", word) else f"`{word}`"
    return span + match[0][len(word) :]


def fenced(text: str, language: str = "text") -> str:
    """A block of Markdown that no text can close early."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def _escape(text: str) -> str:
    text = re.sub(r"([\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)
    # "< 200 ms" and ">=3.9" open no tag, and read better as they are.
    return re.sub(r"<(?!=?[\d.]* |=?\d[\d.]*$)", "&lt;", re.sub(r"&(?=#?\w+;)", "&amp;", text))
