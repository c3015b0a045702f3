"""Runtime versions, dependencies and the test command, from the files that declare them."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.facts import Fact, cite
from autoresearch_nb.project.files import read_unredacted, role

_MANIFEST = re.compile(
    r"(?i)(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|requirements[^/]*\.txt|package\.json|go\.mod|cargo\.toml|gemfile"
    r"|dockerfile[^/]*|(?:docker-)?compose[^/]*\.ya?ml|\.python-version|\.nvmrc)$"
)
# A file's name, a line in it that bounds a runtime, the runtime, and the comparison that a bare version implies.
_RUNTIMES = [
    (r"toml|setup\.", r"""(?:requires-python|python_requires|^python)\s*=\s*["']?([^"'\n]*\d)""", "Python", "=="),
    (r"package\.json", r'"node"\s*:\s*"([\s<>=^~v]*\d[^"]*)"', "Node", "=="),
    (r"go\.mod", r"^go (\d[\d.]*)", "Go", ">="),
    (r"(?i)cargo\.toml", r'rust-version\s*=\s*"([\d.]+)"', "Rust", ">="),
    (r"\.python-version", r"^(\d+\.\d+)", "Python", "=="),
    (r"\.nvmrc", r"^v?(\d+)", "Node", "=="),
]
_IMAGES = {name.lower(): name for name in ("Python", "Node", "Ruby", "Postgres", "MySQL", "Redis")} | {"golang": "Go"}
_IMAGE = re.compile(rf"""(?m)(?:^FROM|image:)\s+["']?(?:\S+/)?({"|".join(_IMAGES)}):(\d+(?:\.\d+)?)""")
# A file's name, its lists of runtime dependencies, and one entry of such a list.
_DEPENDENCIES = [
    (
        r"pyproject|setup\.py",
        r"(?ms)^[ \t]*(?:dependencies|install_requires|requires)\s*=\s*\[(?!\W*(?:setuptools|hatchling|flit|poetry"
        r"|wheel))(.*?)\]\s*,?\s*$",
        r"""["']([A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*([^"';]*)(?:;.*)?["']""",
    ),
    (r"setup\.cfg", r"(?ms)^install_requires\s*=(.*?)^\S", r"(?m)^[ \t]+([A-Za-z][\w.-]*)\s*([^;\n]*)"),
    (
        r"requirements(?![^/]*(?:dev|test|doc))",
        r"(?s)(.+)",
        r"(?m)^([A-Za-z][\w.-]*)(?:\[[^\]]*\])?[ ]*((?:[<>=!~][^;#\\\n]*)?)(?![+:\w])",
    ),
    (
        r"\.toml",
        r"(?ms)^\[(?:tool\.poetry\.)?dependencies\](.*?)(?:^\[|\Z)",
        r'(?m)^(?!python\b)([\w-]+)\s*=[^"\n]*"([^"]*)"',
    ),
    (r"package\.json", r'(?s)"dependencies"\s*:\s*\{(.*?)\}', r'"([^"]+)"\s*:\s*"([^"]*)"'),
    (r"go\.mod", r"(?s)(.+)", r"(?m)^(?:require)?[ \t]+(\S+) (v\S+)$"),
    (r"(?i)gemfile", r"(?s)(.+)", r"""(?m)^gem ["']([\w-]+)["'](?:, ["']([^"']*)["'])?"""),
]
_TEST_COMMANDS = {"go.mod": "go test ./...", "Cargo.toml": "cargo test", "manage.py": "python manage.py test"}


def is_manifest(path: str) -> bool:
    is_near_the_top = path.count("/") <= 2 and not path.startswith(("docs/", "examples/"))
    return bool(_MANIFEST.search(path)) and is_near_the_top and role(path) in ("config", "source")


def manifest_facts(path: str, source: str) -> Iterator[Fact]:
    lines = source.split("\n")

    def at(offset: int) -> Evidence:
        row = source.count("\n", 0, offset)
        return cite(path, row + 1, lines[row])

    for files, pattern, runtime, implied in _RUNTIMES:
        if re.search(files, path) and (match := re.search(pattern, source, re.MULTILINE)):
            bound = implied + match[1] if match[1][0].isdigit() else match[1].replace(" ", "", 1)
            sentence = f"The project requires {runtime} {_in_words(bound)}."
            yield Fact(shape="runtime", sentence=sentence, at=at(match.start()), name=runtime, value=bound)
    for match in _IMAGE.finditer(source):
        runtime = _IMAGES[match[1]]
        sentence = f"A container runs {runtime} {match[2]}."
        yield Fact(shape="runtime", sentence=sentence, at=at(match.start()), name=runtime, value=f"=={match[2]}")
    for files, listing, entry in _DEPENDENCIES:
        for block in re.finditer(listing, source) if re.search(files, path) else ():
            for match in re.finditer(entry, block[1]):
                name, version = match[1], (match[2] or "").strip()
                sentence = f"The project depends on `{name}`{f' ({version})' if version else ''}."
                where = at(block.start(1) + match.start(1))
                yield Fact(shape="dependency", sentence=sentence, at=where, name=name, value=version)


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
