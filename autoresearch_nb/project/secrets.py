"""Takes credentials out of text before it is quoted anywhere, and keeps the placeholder out of the user's files."""

import re
from typing import Annotated, Any

from pydantic import BaseModel

PLACEHOLDER = "[redacted]"

_UNALTERED = object()
Verbatim = Annotated[str, _UNALTERED]
"""A field of a model's reply that is matched against one of the user's files, or written into it."""

_WORD = r"(?:password|passwd|pwd|secret|token|(?:api|access|private)[_-]?key|credential)s?(?:[_-]?key)?"
_NAME = rf"[\w.-]*{_WORD}"  # only after an anchor: tried at every position, it would be quadratic in a long word
_QUOTED = r"""[^"'\s]{4,}(?=["'])"""
_TYPES = r"\w*(?:str|string|bytes|bool|boolean|null|none|true|false)"
_AFTER_A_NAME = [
    re.compile(pattern)
    for pattern in (
        rf"""(?i)({_WORD}["']?\s*(?::\s*\w+\s*=|:=|=>|[:=])\s*b?["']){_QUOTED}""",
        # After a comma it is a value in getenv("TOKEN", "…") and ["--token", "…"], but not in a list of names.
        rf"""(?i)((?:\w\(\s*["']|["']--){_NAME}["']\s*,\s*b?["']){_QUOTED}""",
        rf"""(?i)({_WORD}["']?[ \t]*,[ \t]*b?["'])(?=[^"'\s]*\d)(?!utf-?\d){_QUOTED}""",
        r"""(?i)((?:password|passphrase|secret)\s*=\s*["'])\w[^"'\n]{3,}(?=["'])""",
        # Without quotes, a value with a digit in it is no variable, unless it is an argument or is indexed.
        rf"(?im)^([ \t]*(?:(?:export |- )?{_NAME}[ \t]*[:=]|(?:ENV|ARG) {_NAME}[ =])[ \t]*)"
        r"(?=[^\s(]*\d)(?![\w.]+(?:,|\[\S*\],?)[ \t\r]*$)[^\s\"'(]{6,}(?=[ \t\r]*$)",
        # Nor is a word in the forms of an environment file or of YAML, unless it names a type.
        rf"(?m)^([ \t]*(?:export |ENV |- )?(?=[A-Z_\d]+=)(?i:{_NAME})(?<!TOKENS)=)[A-Za-z_-]{{4,}}(?=[ \t\r]*$)",
        rf"(?im)^([ \t]*[\w.-]*(?:password|secret): +)(?!{_TYPES}\r?$)[a-z_-]{{4,}}(?=\r?$)",
        rf"(?i)({_WORD}=)(?=(?:[a-z]*\d){{4}})[a-z\d]{{12,}}\b",  # inside a sentence or a URL
    )
]
# Those are slow, and none can match unless the case-folded text has this. It has no "i", which has several cases.
_HAS_A_NAME = re.compile(r"passw|passph|pwd|secret|token|credent|(?:ap..?|access|vate)[_-]?key")
_BY_SHAPE = [
    re.compile(pattern)
    for pattern in (
        r"(://[^/\s:@]+:)[^/\s@]+(?=@)",
        r"(?i)(\b(?:bearer|basic) )(?=\S*\d)[\w.~+/=-]{16,}",
        r"()(?<![\w-])(?:sk|pk|rk)[-_](?=[\w-]*\d)(?=[\w-]*?[A-Za-z\d]{10})[\w-]{16,}",  # not sk_learn_model_v2
        r"()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|AKIA|ASIA)[\w-]{16,}",
        r"()\bhf_(?:[a-z]+_)?[A-Za-z\d]{20,}[\w-]*",  # not hf_raise_for_status
        r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*?(?=-----END|\Z)",
    )
]


_TOKEN_NAME = re.compile(r"""(?i)([\w-]*?)[_-]?(tokens?)["']?\s*(?::\s*\w+\s*=|:=|=>|[:=,])?\s*b?["']?$""")
_OF_A_SERVICE = re.compile(r"(?i)auth|api|access|refresh|secret|session|bearer")
_OF_A_TOKENIZER = re.compile(r"(?i)(?<![a-z])(?:bos|eos|eot|pad|unk|oov|sep|cls|mask|start|stop|end)$")
_MARKER = re.compile(r"▁?(?:<[^<>]*>)+|\[\w+\]|\|\w+\|")


def is_model_token(before: str, value: str) -> bool:
    """Whether the value after this text is a tokenizer's token or a count of tokens, and so no credential."""
    name = _TOKEN_NAME.search(before[-80:])
    if name is None or (_OF_A_SERVICE.search(name[1]) and not (value.isdigit() and name[2].lower() == "tokens")):
        return False
    if _MARKER.fullmatch(value) or re.fullmatch(r"[\d_]{1,9}", value):
        return True
    return bool(_OF_A_TOKENIZER.search(name[1])) and not (len(value) >= 12 and re.search(r"\d", value))


def _hidden(match: re.Match[str]) -> str:
    start, value = match.end(1), match[0][len(match[1]) :]
    if match[1] and is_model_token(match.string[max(0, start - 80) : start], value):
        return match[0]
    return match[1] + PLACEHOLDER + "\n" * value.count("\n")  # line ends stay, so that line numbers still hold


def redact(text: str) -> str:
    for pattern in _AFTER_A_NAME + _BY_SHAPE if _HAS_A_NAME.search(text.casefold()) else _BY_SHAPE:
        text = pattern.sub(_hidden, text)
    return text


def redact_diff(diff: str) -> str:
    """Some patterns hold only from the start of a line, which in a diff is its sign."""
    lines = diff.split("\n")
    signs = [line[:1] if line.startswith(("+", "-")) else "" for line in lines]
    bare = redact("\n".join(map(str.removeprefix, lines, signs)))
    return "\n".join(map(str.__add__, signs, bare.split("\n")))


def redact_reply(value: Any) -> Any:
    """A model's reply as plain data, redacted but for its `Verbatim` fields."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return {name: item if _UNALTERED in fields[name].metadata else redact_reply(item) for name, item in value}
    if isinstance(value, dict):
        return {key: redact_reply(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_reply(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def adds_placeholder(old: str, new: str) -> bool:
    """Whether a change would write back what was shown in place of a secret."""
    return new.count(PLACEHOLDER) > old.count(PLACEHOLDER)
