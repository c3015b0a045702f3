"""What a candidate may not change: anything outside the scope, the evaluator, the guard, tests, and marked regions."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util import notebooks
from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.experiment.shell import executed_file, parse
from autoresearch_nb.project.files import in_scope, role

TUNE_MARK = re.compile(r"(?:#|//) *tune\b")
_OPENS = re.compile(r"(?i)(?:#|//|--|<!--)\s*autoresearch:\s*protect\b")
_CLOSES = re.compile(r"(?i)(?:#|//|--|<!--)\s*autoresearch:\s*end\b")
_BLOCK = re.compile(r"(?m)^[^\w\n\"'`]*EVOLVE-BLOCK-(START|END)\b")
METRIC_WORD = re.compile(r"\bMETRIC\b")
_EVALUATOR = re.compile(
    r"(?i)(?:^|[/_.-])(?:bench\w*|eval\w*|score\w*|metrics?|measure|verify|check|guard|holdout)[_.-]"
)
_SETTINGS = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    **dict.fromkeys(("npm", "yarn", "pnpm"), ("package.json",)),
    "pytest": ("pytest.ini", "tox.ini", ".coveragerc"),
    "ruff": ("ruff.toml", ".ruff.toml"),
    "mypy": ("mypy.ini",),
}


class Rules(BaseModel):
    scope: list[str]
    globs: list[str] = []
    """Those that the user protects."""
    files: dict[str, str] = {}
    """Protected paths, each with the part that it plays."""
    allows_tests: bool = False

    def objection(self, path: str) -> str:
        """Why the file may not change; empty if it may."""
        path = path.replace("\\", "/")
        if path in self.files:
            return f"{path} is {self.files[path]}"
        if self.globs and _matches(path, self.globs):
            return f"{path} is protected"
        if path.startswith("../") or not _matches(path, self.scope):
            return f"{path} is outside the scope"
        return f"{path} is a test" if role(path) == "test" and not self.allows_tests else ""


def _matches(path: str, globs: Sequence[str]) -> bool:
    # `train.py` means that file, and not every file of that name as it would in .gitignore.
    anchored = [glob if re.search(r"[*?/\\]|^[!.]$|^!", glob) else f"/{glob}" for glob in globs]
    return bool(in_scope(Path("/nowhere"), [path], anchored))


def matching(paths: Iterable[str], globs: Sequence[str]) -> list[str]:
    return [path for path in paths if _matches(path, globs)]


def files_run_by(command: str | None, paths: Sequence[str], *, also_read: bool = False) -> set[str]:
    """The project's files that a command runs, or that configure the tool that it runs."""
    found: set[str] = set()
    folder = ""
    for call in parse(command or "").calls:
        if call.program == "cd" and call.words[1:]:
            folder = posixpath.join(folder, call.words[1])
        named = [executed_file(call) or "", *(name for word in call.words[:3] for name in _SETTINGS.get(word, ()))]
        if named[0].startswith("$AUTORESEARCH_TOOLS/"):  # which runs the evaluator that it is given
            named += call.words[2:3]
        if call.words[:2] == ("cargo", "bench"):
            named += [path for path in paths if path.startswith("benches/")]
        named += [word.rpartition("=")[2] for word in call.words] if also_read else []
        for name in filter(None, named):
            path = posixpath.normpath(posixpath.join(folder, name))
            found |= {path, f"{path.removesuffix('.py')}/__main__.py", f"src/{path}"}
    return found & set(paths)


def rules_for(root: Path, paths: Sequence[str], scope: list[str], globs: list[str], commands: dict[str, str]) -> Rules:
    """`commands` holds verify, guard and holdout. A script that is both the work and its evaluator stays open."""
    within = matching(paths, scope)
    rules = Rules(scope=scope, globs=globs, allows_tests=all(role(path) == "test" for path in within))
    for part, command in commands.items():
        for path in files_run_by(command, paths, also_read=part == "holdout"):
            is_the_work = within == [path] or (part == "verify" and is_meant_to_change(root, path, scope))
            if not is_the_work and not (part == "holdout" and path in files_run_by(commands["verify"], paths)):
                role_played = "the evaluator" if part == "verify" else f"part of the {part}"
                for name in (path, *_evaluators_named_in(root, path, within, scope)):
                    rules.files.setdefault(name, role_played)
    return rules


def _evaluators_named_in(root: Path, path: str, within: Sequence[str], scope: Sequence[str]) -> list[str]:
    """`make bench`, `npm run bench` and `sh run.sh` only lead to the script that measures."""
    words = {posixpath.basename(word) for word in re.findall(r"[\w./-]+", text_of(root / path))}
    # A Makefile names every source, and eval.c is more likely the work than its measure.
    scripts = (name for name in within if re.search(r"bench|\.(?:py|[cm]?[jt]s|sh|R|rb)$", name))
    named = (name for name in scripts if posixpath.basename(name) in words and _EVALUATOR.search(name))
    return [name for name in named if within != [name] and not is_meant_to_change(root, name, scope)]


def is_meant_to_change(root: Path, path: str, scope: Sequence[str]) -> bool:
    text = text_of(root / path)
    is_named = path in (glob.removeprefix("./") for glob in scope) and not _EVALUATOR.search(path)
    return is_named or bool(regions(path, text) or TUNE_MARK.search(text))


def _by_line(text: str) -> Iterator[tuple[int, str, bool]]:
    """OpenEvolve's markers work the other way round: all but what is between them is protected."""
    inside, has_blocks = False, "EVOLVE-BLOCK" in text and bool(_BLOCK.search(text))
    is_fixed = has_blocks
    for at, line in enumerate(text.split("\n")):
        marker = _BLOCK.match(line) if has_blocks else None
        inside |= bool(_OPENS.search(line))
        # An editor may add or drop a file's last line end.
        yield at, line, inside or bool(marker) or (is_fixed and bool(line.strip()))
        inside &= not _CLOSES.search(line)
        is_fixed = marker[1] == "END" if marker else is_fixed


def check_blocks(path: str, text: str) -> None:
    if (markers := _BLOCK.findall(text)) != ["START", "END"] * (len(markers) // 2):
        raise InputError(f"scope: in {path}, each EVOLVE-BLOCK-START needs an EVOLVE-BLOCK-END after it. Pair them.")


def open_lines(text: str) -> Iterator[tuple[int, str]]:
    return ((at, line) for at, line, is_protected in _by_line(text) if not is_protected)


def regions(path: str, text: str) -> list[str]:
    """The protected lines of a file. In a notebook a region ends with its cell, and a tag protects a whole cell."""
    notebook = notebooks.load(text) if path.endswith(".ipynb") else None
    if notebook is None:
        return [line for _, line, is_protected in _by_line(text) if is_protected]
    cells = ((notebooks.source(cell), "protected" in notebooks.tags(cell)) for cell in notebooks.code_cells(notebook))
    return [line for source, is_tagged in cells for line in ([source] if is_tagged else regions("", source))]


def marked_pieces(path: str, text: str) -> Iterator[tuple[str, set[int]]]:
    """A file's text, or each code cell of a notebook, with the numbers of its protected lines."""
    notebook = notebooks.load(text) if path.endswith(".ipynb") else None
    for cell in notebooks.code_cells(notebook) if notebook else [{"source": text}]:
        code, is_tagged = notebooks.source(cell), "protected" in notebooks.tags(cell)
        yield code, {at + 1 for at, _, is_protected in _by_line(code) if is_protected or is_tagged}
