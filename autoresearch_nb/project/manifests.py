"""Runtime versions, dependencies and the test command, from the files that declare them."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.project.facts import Fact, cite
from autoresearch_nb.project.files import read_unredacted, role

CATALOGUE = load_data("autoresearch_nb.project", "manifests.yml")

# "flask[async] >=3; python_version < '4'", and the like in a Gemfile, go.mod, Gradle or XML.
_REQUIREMENT = re.compile(r"""\s*([A-Za-z][\w./:@-]*)(?:\[[^\]]*\])?["', ]*((?:[<>=!~^]|v\d)[^;#"'\\]*)?""")
_VERSION = re.compile(r"(?:[<>=^~]+ ?)?\d[\d.x*<>=^~|, ]*")
_TEST_COMMANDS = {"go.mod": "go test ./...", "Cargo.toml": "cargo test", "manage.py": "python manage.py test"}


def _formats(path: str) -> list[dict[str, Any]]:
    name = path.rpartition("/")[2].lower()
    return [entry for entry in CATALOGUE["files"] if any(fnmatch(name, glob) for glob in entry["names"].split())]


@lru_cache(maxsize=200_000)
def is_manifest(path: str) -> bool:
    is_near_the_top = path.count("/") <= 2 and not path.startswith(("docs/", "examples/"))
    return is_near_the_top and role(path) in ("config", "source") and bool(_formats(path))


def manifest_facts(path: str, source: str) -> Iterator[Fact]:
    lines = source.split("\n")
    for entry in _formats(path):
        for number, line in enumerate(lines, 1):
            at = cite(path, number, line)
            for marker, runtime in entry.get("runtimes", {}).items():
                if (rest := _after(marker, line)) is not None and (match := _VERSION.match(rest.lstrip("\"' =:v"))):
                    bound = match[0].strip(",< ")
                    bound = entry.get("implies", "==") + bound if bound[0].isdigit() else bound.replace(" ", "", 1)
                    sentence = f"{entry.get('says', 'The project requires')} {runtime} {_in_words(bound)}."
                    yield Fact(shape="runtime", sentence=sentence, at=at, name=runtime, value=bound)
        for number, name, version in _dependencies(entry, lines):
            sentence = f"The project depends on `{name}`{f' ({version})' if version else ''}."
            at = cite(path, number, lines[number - 1])
            yield Fact(shape="dependency", sentence=sentence, at=at, name=name, value=version)


def _after(marker: str, line: str) -> str | None:
    """What follows the marker in a line. A marker that opens with ^ must open the line."""
    _, found, rest = f"^{line.strip()}".partition(marker)
    return rest if found else None


def _dependencies(entry: dict[str, Any], lines: list[str]) -> Iterator[tuple[int, str, str]]:
    for marker in entry.get("lines", ()):
        for number, line in enumerate(lines, 1):
            match = _REQUIREMENT.match((_after(marker, line) or "").lstrip("\"'( ").partition("</")[0])
            if match and "// indirect" not in line and "://" not in line and (match[2] or not entry.get("versioned")):
                yield number, match[1], (match[2] or "").strip()
    for keys in entry.get("tables", ()):
        try:
            table = _LOADERS[entry["format"]]("\n".join(lines))
            for key in keys.split("."):
                table = table[key]
            listed = list(table)
            if isinstance(table, dict):
                implied = entry.get("implies", "==")
                listed = [f"{name} {implied * str(each)[:1].isdigit()}{each}" for name, each in table.items()]
        except (ValueError, KeyError, TypeError, SyntaxError, RecursionError, configparser.Error):
            continue  # the file is broken, or has no such list
        start = next((at for at, line in enumerate(lines) if keys.rpartition(".")[2] in line), 0)
        for requirement in map(str, listed):
            if (match := _REQUIREMENT.match(requirement.lstrip("@"))) and match[1] not in ("python", "php"):
                name = "@" * requirement.startswith("@") + match[1]
                row = next((at for at, line in enumerate(lines[start:], start) if name in line), start)
                yield row + 1, name, (match[2] or "").strip()


def _setup_cfg(source: str) -> dict[str, list[str]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(source)
    return {key: value.split("\n") for key, value in parser["options"].items()}


def _setup_py(source: str) -> dict[str | None, list[Any]]:
    keywords = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.keyword))
    return {each.arg: [c.value for c in ast.walk(each.value) if isinstance(c, ast.Constant)] for each in keywords}


_LOADERS: dict[str, Callable[[str], Any]] = {
    "toml": tomllib.loads,
    "json": json.loads,
    "cfg": _setup_cfg,
    "py": _setup_py,
}


def _in_words(bound: str) -> str:
    if match := re.fullmatch(r"(>=|==)\s*([\d.]+)", bound):
        return f"{match[2]} or later" if match[1] == ">=" else match[2]
    return f"`{bound}`"


def test_command(root: Path, paths: Collection[str]) -> str | None:
    """How the project's tests seem to be run. It is a suggestion to show, and is never run from here."""
    if "Makefile" in paths and re.search(r"(?m)^test:", read_unredacted(root, "Makefile")):
        return "make test"
    is_python = any(path in paths for path in ("pyproject.toml", "setup.py", "manage.py"))
    package = read_unredacted(root, "package.json") if "package.json" in paths else ""
    if not is_python and re.search(r'"test"\s*:\s*"(?!echo)', package):
        return "npm test"
    for marker, command in _TEST_COMMANDS.items():
        if marker in paths:
            return command
    configured = any(
        "pytest" in read_unredacted(root, path) for path in paths if is_manifest(path) or path == "tox.ini"
    )
    return "pytest -q" if configured or any(path.endswith(("conftest.py", "pytest.ini")) for path in paths) else None
