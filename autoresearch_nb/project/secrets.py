"""Takes credentials out of lines of code before they are quoted anywhere."""

import re

_MARK = "[redacted]"
_WORD = r"(?:password|passwd|pwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credential)s?(?:[_-]?key)?"
_NAME = rf"[\w.-]*{_WORD}"  # only after an anchor: tried at every position, it would be quadratic in a long word
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"""(?i)({_WORD}["']?\s*(?::\s*\w+\s*=|:=|=>|[:=,])\s*b?["'])[^"'\s]{{4,}}(?=["'])""",
        r"""(?i)((?:password|passphrase|secret)\s*=\s*["'])\w[^"'\n]{3,}(?=["'])""",
        # Without quotes, a value with a digit in it is no variable. MAX_TOKENS = 100000 is a limit.
        rf"(?im)^([ \t]*(?:(?:export |- )?{_NAME}[ \t]*[:=]|(?:ENV|ARG) {_NAME}[ =])[ \t]*)"
        r"(?=[^\s(]*\d)(?!(?<=tokens = )|(?<=tokens[:=] )|(?<=tokens=))[^\s\"'(]{6,}(?=[ \t]*$)",
        # Nor is a word in the forms of an environment file or of YAML, unless it names a type.
        rf"(?m)^([ \t]*(?:export |ENV |- )?(?=[A-Z_\d]+=)(?i:{_NAME})(?<!TOKENS)=)[A-Za-z_-]{{4,}}(?=[ \t]*$)",
        r"(?im)^([ \t]*[\w.-]*(?:password|secret): +)(?!\w*(?:str|string|bytes|null|none|true|false)$)[a-z_-]{4,}$",
        r"(://[^/\s:@]+:)[^/\s@]+(?=@)",
        r"(?i)(\b(?:bearer|basic) )(?=\S*\d)[\w.~+/=-]{16,}",
        r"()(?<![\w-])(?:sk|pk|rk)[-_](?=[\w-]*\d)[\w-]{16,}",
        r"()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|AIza|AKIA|ASIA)[\w-]{16,}",
        r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*?(?=-----END|\Z)",
    )
]


def redact(text: str) -> str:
    for pattern in _PATTERNS:
        # Line ends stay, so that line numbers still hold.
        text = pattern.sub(lambda match: match[1] + _MARK + "\n" * match[0][len(match[1]) :].count("\n"), text)
    return text
