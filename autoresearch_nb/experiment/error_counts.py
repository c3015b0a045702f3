"""For a loop that fixes errors: how they are counted, and the ways to lower the count that fix nothing."""

import ast
import re
import shlex
from collections.abc import Iterable

from autoresearch_nb.experiment.shell import parse

METRICS = ("build errors", "failing tests", "type errors", "lint errors")
"""In the order in which they are worth fixing."""
REPRODUCTIONS = "failing reproductions"

# Failed tests, or else lines that name a place. A checker that fails and names none has crashed. Exit code 2 means
# that pytest or mypy gave up, and the one error that they then report must not pass for progress.
_COUNT = (
    '/^exit code / {code = $3; next} {print > "/dev/stderr"; lines++; last = $0} '
    "/^(FAILED|ERROR|FAIL:|ERROR:|--- FAIL:|not ok) / || /^test .* FAILED$/ {tests++} "
    "/^ *(--> )?[^ ]+[.][A-Za-z]+(:[0-9]+[: ]|[(][0-9]+,)|^ +[0-9]+:[0-9]+ +(error|warning)/ && !/: note:/ {places++} "
    "END {n = tests ? tests : places; if (!code) print (lines == 1 && last ~ /^[0-9]+$/) ? last : 0; "
    "else if (n && (code == 1 || !strict)) print n; else exit 1}"
)
_SUPPRESSIONS = {
    "a comment that silences a checker": (
        r"(?i)#\s*(?:(?:ruff|flake8):\s*)?noqa|#\s*(?:type|pyright|ty):\s*ignore|#\s*mypy:|#\s*pylint:\s*(?:disable|skip)"
        r"|#\s*nosec|eslint-disable|biome-ignore|@ts-(?:ignore|nocheck|expect-error)|//\s*(?:nolint|lint:ignore)"
        r"|#!?\[(?:allow|expect)\(|@SuppressWarnings|rubocop:disable|shellcheck disable|@(?:typing\.)?no_type_check"
    ),
    "a skipped test": (
        r"\b(?:pytest|mark|unittest)\.(?:skip\w*|xfail|importorskip|expectedFailure)\b|@skip|\.skipTest\("
        r"|\b(?:it|test|describe)\.(?:skip|todo|only)\b|\bx(?:it|describe)\(|\bt\.Skip\w*\(|#\[ignore\b|@Disabled"
    ),
    "an any type": r"(?m)(?::|->|\bas|cast\(|[<\[,|])\s*(?:typing\.|t\.)?[aA]ny\s*(?=[\]>,;)=|:{\[]|$)",
}
_TESTS = {
    "a test": r"(?m)^[ \t]*(?:async )?def test|\b(?:it|test)\(\s*[\"'`]|^func Test|#\[(?:\w+::)?test\]|@Test\b",
    "an assertion": r"(?m)^[ \t]*(?:self\.)?assert|\bexpect\(|\.raises\(|\bt\.(?:Error|Fatal)",
}
_CHECKERS = ("ruff", "flake8", "pylint", "pyflakes", "mypy", "pyright", "eslint", "tsc", "vet", "clippy")
_SETTINGS = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|tox\.ini|\.?(?:mypy|pytest)\.ini|\.?ruff\.toml|\.flake8|\.pylintrc"
    r"|conftest\.py|\.\w*ignore|\.eslintrc\S*|(?:eslint|jest|vitest)\.config\.\w+|tsconfig\S*\.json|\.golangci\.\w+)$"
)


def counting(command: str) -> str:
    """A checker as a command that prints the number of its errors. A pipeline is taken to count by itself."""
    if "|" in command or command.startswith("papermill "):
        return command
    strict = int(bool(re.search(r"\b(?:pytest|mypy|ruff)\b", command)))
    ending = "\n" if "#" in command else ""
    counter = f"awk -v strict={strict} {shlex.quote(_COUNT)}"
    return f'{{ ({command}{ending}) 2>&1; printf "\\nexit code $?\\n"; }} | grep . | {counter}'


def counting_failures(commands: Iterable[str]) -> str:
    """A command that prints how many of these fail, and on stderr what each of those says."""
    failed = '{ n=$((n + 1)); printf "%s\\n" "$said" >&2; }'
    tries = (f"run() (\n{command}\n)\nsaid=$(run 2>&1) || {failed}" for command in commands)
    return "\n".join(["n=0", *tries, "echo $n"])


def reproductions_in(verify: str) -> list[str]:
    """The commands inside one that `counting_failures` has made."""
    return re.findall(r"(?ms)^run\(\) \(\n(.*?)\n\)\nsaid=\$\(run ", verify)


def as_given(verify: str) -> str:
    """The checker inside a command that `counting` has made."""
    match = re.fullmatch(r'(?s)\{ \((.*?)\n?\) 2>&1; printf "\\nexit code .*', verify)
    return match[1] if match else verify


def runs_tests(command: str | None) -> bool:
    """Unless it is plainly a linter or a type checker, it may."""
    words = {word.rpartition("/")[2] for call in parse(as_given(command or "")).calls for word in call.words[:3]}
    return words.isdisjoint(_CHECKERS) or any("test" in word and word != "tests" for word in words)


def evasion(changes: Iterable[tuple[str, str, str]]) -> str:
    """Why a change, as each file's path, old text and new text, is no fix. Empty if it may be one."""
    files = list(changes)

    def growth(pattern: str) -> int:  # over all files, since code may move from one to another
        return sum(len(re.findall(pattern, new)) - len(re.findall(pattern, old)) for _, old, new in files)

    for what, pattern in _TESTS.items():
        if growth(pattern) < 0:
            return f"it deletes {what}"
    for what, pattern in _SUPPRESSIONS.items():
        if growth(pattern) > 0:
            return f"it adds {what}"
    for path, old, new in files:
        if _SETTINGS.search(path):
            return f"it changes {path}, which says what is checked"
        if old.strip() and not new.strip():
            return f"it empties or deletes {path}"
        if path.endswith(".py") and _parses(old) and not _parses(new):
            return f"{path} no longer parses, which hides its errors"
    return ""


def _parses(source: str) -> bool:
    try:
        ast.parse(source.encode(errors="surrogateescape"))
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True
