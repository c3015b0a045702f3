"""What a project is built with, and the scopes and metrics that follow from that and a goal."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from pydantic import BaseModel

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb._util.text import counted
from autoresearch_nb.experiment import protection
from autoresearch_nb.experiment.config import Direction
from autoresearch_nb.experiment.layout import scope_warnings
from autoresearch_nb.experiment.notebook_runs import papermill_command
from autoresearch_nb.offline.words import terms
from autoresearch_nb.project.files import read_unredacted, role
from autoresearch_nb.project.manifests import test_command
from autoresearch_nb.project.own_output import without_output
from autoresearch_nb.project.search import index_of

_MARKERS = {
    "Python": r"\.(py|ipynb)$",
    "Node": r"^package\.json$",
    "TypeScript": r"^tsconfig\.json$",
    "Go": r"^go\.mod$",
    "Rust": r"^Cargo\.toml$",
    "Make": r"^Makefile$",
    "ML": r"(^|/)(train|fit)\w*\.(py|ipynb)$",
    "prose": r"\.(md|rst|txt)$",
}
_RUNNERS = {"py": "python", "js": "node", "mjs": "node", "sh": "bash", "R": "Rscript"}
_MEASURES = r"(?:train|fit|bench|eval|score|measure|verify|readability)"
_CODE = re.compile(r"\.(py|ipynb|[cm]?[jt]sx?|go|rs|rb|java|kt|c|cc|cpp|h|R|jl|sql|css|sh)$")


class Tooling(BaseModel):
    tools: list[str]
    tests: str | None
    scopes: dict[str, list[str]]
    """Globs, by the words in which they are offered."""


class MetricIdea(BaseModel):
    """A metric that may work here. With no `name`, it is a script whose output will show what it measures."""

    command: str
    name: str = ""
    direction: Direction | None = None
    cues: str = ""
    needs: list[str] = []


@cache
def _ideas() -> list[MetricIdea]:
    return [MetricIdea(**entry) for entry in load_data("autoresearch_nb.workflows.plan", "metrics.yml")]


def survey(root: Path, paths: Sequence[str], goal: str) -> Tooling:
    tools = [name for name, marker in _MARKERS.items() if any(re.search(marker, path) for path in paths)]
    tests = test_command(root, paths)
    tests = f"python -m {tests}" if tests and tests.startswith("pytest") else tests  # which puts the copy on the path
    if tests and "pytest" in tests:
        tools.append("pytest")
    return Tooling(tools=tools, tests=tests, scopes=dict(_scopes(root, without_output(root, paths, goal), goal)))


def _scopes(root: Path, paths: Sequence[str], goal: str) -> Iterator[tuple[str, list[str]]]:
    words = set(terms(goal))
    is_prose = bool(words & set(terms("readability readable word prose documentation docs article seo content")))
    part = "test" if words & set(terms("coverage")) else "docs" if is_prose else "source"
    wanted = [path for path in paths if role(path) == part and (part != "source" or _CODE.search(path))] or list(paths)
    wanted = [path for path in wanted if not _is_driver(root, path)]
    marked = [path for path in wanted[:2000] if protection.TUNE_MARK.search(read_unredacted(root, path))]
    hits = [hit.path for hit in index_of(root).rank(goal, 30)]
    ranked = [path for path in hits if path in wanted and not re.search("bench|eval", path)]
    named = [path for path in wanted if _is_named(path, goal)]
    trainers = [path for path in wanted if re.search(_MARKERS["ML"], path)]
    notebooks = [path for path in dict.fromkeys([*hits, *wanted]) if path in wanted and path.endswith(".ipynb")]
    folders = sorted(
        {path.partition("/")[0] for path in wanted if "/" in path},
        key=lambda top: -sum(p.startswith(f"{top}/") for p in wanted),
    )
    suffixes = sorted({f"*{posixpath.splitext(path)[1]}" for path in wanted if posixpath.splitext(path)[1]})
    offers = [
        (named[:3], "named in the goal"),
        (marked[:5], "has constants marked for tuning"),
        (trainers[:1], "the training script"),
        ([] if named else ranked[:1], "closest to the goal"),
        (wanted if len(wanted) == 1 else [], "the only one of its kind"),
        *(([path], "a notebook") for path in notebooks[:3]),
        *(([f"{folder}/**"], f"a folder of {part if part != 'test' else 'tests'}") for folder in folders[:2]),
        (suffixes, "the entire project; use with caution"),
    ]
    seen = []
    for globs, why in offers:
        if globs and (within := protection.matching(paths, globs)) not in seen:
            seen.append(within)
            warnings = "".join(f"; {warning}" for warning in scope_warnings(within))
            yield f"{', '.join(globs)} ({counted(len(within), 'file')}: {why}{warnings})", globs


def _is_driver(root: Path, path: str) -> bool:
    """A notebook from which the user runs this package. Running it would start another plan."""
    return path.endswith(".ipynb") and bool(re.search(r"(?:from|import) autoresearch_nb", read_unredacted(root, path)))


def _is_named(path: str, goal: str) -> bool:
    """As `sessions.py` or as "the sessions module"."""
    name = posixpath.basename(path)
    stem = re.escape(name.partition(".")[0] or name)
    return bool(re.search(rf"(?i)(?<![\w.])(?:{re.escape(name)}|{stem} (?:module|file|script|notebook|page))\b", goal))


def _build(root: Path, package: str, tools: Sequence[str]) -> str | None:
    if '"build"' in package:
        return "npm run build"
    if "Go" in tools or "Rust" in tools:
        return "go build ./..." if "Go" in tools else "cargo build"
    return (
        "make -B" if re.search(r"\$\(C(?:C|XX)\)|\t(?:g?cc|g\+\+|clang)", read_unredacted(root, "Makefile")) else None
    )


def ideas(root: Path, paths: Sequence[str], goal: str, scope: Sequence[str], tooling: Tooling) -> list[MetricIdea]:
    """The likeliest first. None has been run yet."""
    within = protection.matching(paths, scope)
    globs = [f":{glob}" if glob.startswith("!") else glob for glob in scope]
    pathspecs = [f":(glob){glob}" if "**" in glob else glob for glob in globs]
    package = read_unredacted(root, "package.json")
    quoted = re.search(r"[`\"']([^`\"']+)[`\"']", goal)
    url = re.search(r"https?://\S+", goal)
    # A script at the top that is the whole scope is a program, and not a part of one.
    runner = _RUNNERS.get(within[0].rpartition(".")[2]) if len(within) == 1 and "/" not in within[0] else None
    script = shlex.join([runner, within[0]]) if runner else None
    is_notebook = len(within) == 1 and within[0].endswith(".ipynb")
    slots = {
        "files": f"git ls-files -z -- {shlex.join(pathspecs)} | xargs -0",
        "tests": tooling.tests,
        "script": papermill_command(within[0]) if is_notebook else script,
        "nodetest": "node --test" if "node --test" in package else None,
        "pattern": shlex.quote(quoted[1]) if quoted else "TODO",
        "url": shlex.quote(url[0]) if url and (root / "node_modules/.bin/lighthouse").exists() else None,
        "build": _build(root, package, tooling.tools),
    }
    kinds = {*tooling.tools, "code" if any(map(_CODE.search, within)) else "text"}
    fitting = []
    for idea in (idea for idea in _ideas() if set(idea.needs) <= kinds):
        if all(slots[name] for name in re.findall(r"<(\w+)>", idea.command)):
            command = re.sub(r"<(\w+)>", lambda match: slots[match[1]] or "", idea.command)
            name = idea.name.replace("<pattern>", quoted[1] if quoted else "TODO")
            fitting.append(idea.model_copy(update={"command": command, "name": name}))
    words = set(terms(goal))
    cued = sorted(
        (idea for idea in fitting if words & set(terms(idea.cues))),
        key=lambda idea: -len(words & set(terms(f"{idea.cues} {idea.name}"))),
    )
    scripts = list(_scripts(root, paths, within, package))
    # A project's own benchmark says more than a general measure, unless the goal names that measure.
    is_named = bool(cued) and bool(words & set(terms(cued[0].name)) - set(terms("time test error")))
    general = [idea for idea in fitting if idea.name in ("lines", "words", "failing tests") and idea not in cued]
    if timing := [idea for idea in cued if idea.name == "run seconds" and is_notebook]:
        # The performance of a model is no time.
        return scripts[:1] + timing if words & set(terms("performance")) else timing + scripts[:1]
    if scripts:  # it may be the same script, and a training run is too long to try twice
        cued = [idea for idea in cued if idea.name != "run seconds"]
    return cued if is_named and cued else (scripts[:2] + cued) or general


def _scripts(root: Path, paths: Sequence[str], within: Sequence[str], package: str) -> Iterator[MetricIdea]:
    notebooks = within if len(within) == 1 and within[0].endswith(".ipynb") else []
    likely = sorted(paths, key=lambda path: (not re.search("bench|eval", path), path not in within, len(path)))
    for path in dict.fromkeys([*notebooks, *likely]):
        suffix = path.rpartition(".")[2]
        if suffix == "ipynb":
            imports = re.findall(r"(?m)^\s*(?:from|import) +(\w+)", read_unredacted(root, path))
            modules = {PurePosixPath(part).stem for name in within if name.endswith(".py") for part in name.split("/")}
            if (path in within or modules & set(imports)) and not _is_driver(root, path):
                yield MetricIdea(command=papermill_command(path))
        elif suffix in _RUNNERS and path.count("/") <= 1 and role(path) != "test":
            text = read_unredacted(root, path)
            is_a_measure = re.search(rf"(?:^|[/_-]){_MEASURES}", path)
            if (is_a_measure and re.search(r"print|console\.log|echo|log", text)) or "METRIC " in text:
                yield MetricIdea(command=shlex.join([_RUNNERS[suffix], path]))
    if "Cargo.toml" in paths and any(path.startswith("benches/") for path in paths):
        yield MetricIdea(command="cargo bench -q")
    for name in re.findall(rf"(?m)^({_MEASURES}\w*):", read_unredacted(root, "Makefile")):
        yield MetricIdea(command=f"make -s {name}")
    for name in re.findall(rf'"({_MEASURES}[\w:-]*)"\s*:\s*"[a-z]', package):
        yield MetricIdea(command=f"npm run -s {name}")
