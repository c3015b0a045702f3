"""Tells a shell command from a sentence about one."""

import re
import shlex

_PROGRAMS = frozenset(
    "bash bun bundle cargo cat composer curl deno dotnet eslint go gradle grep hyperfine java jest jq make mix mvn "
    "mypy node nox npm npx papermill pnpm poetry pytest python python3 rake rg ruff sh tox tsc uv wc yarn".split()
)
_PROSE = frozenset("the a an sure and or is should must with to pass passes".split())


def command_in(text: str) -> str | None:
    """A command that is marked as one, or that can be nothing else. Prose never qualifies."""
    if quoted := re.findall(r"`([^`\n]+)`", text):
        return str(quoted[0]).strip() if len(quoted) == 1 else None
    try:
        words = shlex.split(text)
    except ValueError:
        return None
    is_program = bool(words) and (words[0] in _PROGRAMS or bool(re.match(r"\./|\S+/\S+\.sh$", words[0])))
    is_prose = text.rstrip().endswith(".") and not text.rstrip().endswith((" .", "..."))
    is_prose |= not _PROSE.isdisjoint(words)
    return text.strip() if is_program and not is_prose and "\n" not in text.strip() else None
