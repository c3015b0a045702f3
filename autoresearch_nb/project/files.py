"""Which of a project's files are worth reading, what part each plays, and their text."""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from pathspec import GitIgnoreSpec

from autoresearch_nb._util import limits, notebooks
from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.project import git, own_output

MAX_FILE_BYTES = 1_000_000
MAX_NOTEBOOK_BYTES = 30_000_000  # most of a notebook is output, which is not read

Role = Literal["source", "config", "docs", "changelog", "test", "example", "migration"]
Stamp = tuple[int, int]

_ENVIRONMENT = "pyvenv.cfg"
_SKIPPED_FOLDERS = frozenset(
    (*(".git", ".hg", ".svn", ".venv", "venv", ".tox", ".nox", "site-packages", "__pycache__", ".ipynb_checkpoints"),
     *("node_modules", "bower_components", "vendor", "vendored", "_vendor", "third_party", "third-party", "Pods"),
     *("dist", "_build", ".next", ".nuxt", "htmlcov", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".idea"),
     *(".ssh", ".aws", ".gnupg", ".secrets", ".terraform"))
)  # fmt: skip
_SKIPPED_SUFFIXES = frozenset(
    "png jpg jpeg gif ico svg webp pdf zip gz tgz bz2 xz tar whl jar class so dll dylib exe o a pyc mo po pot woff "
    "woff2 ttf eot otf mp3 mp4 wav db sqlite sqlite3 parquet npy npz pkl pt onnx safetensors bin csv tsv jsonl log "
    "map lock sum snap pem key crt p12 pfx jks keystore tfstate tfvars env".split()
)
_SKIPPED_NAMES = re.compile(
    r"(?i)\.min\.(js|css)$|_pb2(_grpc)?\.pyi?$|\.pb\.go$|[._]generated\.|-lock\.(json|yaml)$|^pkg-info$"
    r"|^(licen[sc]e|copying|authors|notice)(\.(md|txt|rst))?$"
    r"|^\.env(?!\.(example|sample|template)$)(\.|rc$|$)|^id_(rsa|dsa|ecdsa|ed25519)|^\.(netrc|npmrc|pypirc|pgpass"
    r"|htpasswd)$"
    r"|^\.?(git-)?(secrets?|credentials?)(\.(json|ya?ml|toml|ini|txt))?$"
)
_GENERATED = re.compile(
    rb"(?i)@generated|generated\b.{0,80}do not (edit|modify)|do not (edit|modify).{0,80}\bgenerated"
)
# The first that a path matches is its role.
_ROLES: dict[Role, str] = {
    "test": r"(^|/)(tests?|__tests__|[\w.]+[._]tests|spec|testdata|e2e|fixtures|mocks?)/"
    r"|(^|/)(test_|conftest\.|tests\.)|[._](test|spec)\.\w+$",
    "changelog": r"(^|/)(changelog|changes|history|news|releases?)(/|(\.(md|rst|txt))?$)",
    "migration": r"(^|/)(migrations?|migrate|versions)/v?\d",
    "config": r"(^|/)(requirements[^/]*\.txt|dockerfile[^/]*|go\.mod|\.[^/.]+|\.env\.\w+)$"
    r"|\.(toml|ya?ml|ini|cfg|conf|json|xml|properties)$",
    "docs": r"(^|/)docs?/|\.(md|mdx|rst|txt|adoc|html|css|scss)$",
    "example": r"(^|/)(examples?|samples?|demos?|benchmarks?)/",
}
_ROLE_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _ROLES.items()}


@lru_cache(maxsize=200_000)
def role(path: str) -> Role:
    # `django/test/client.py` is the product; a folder named test only holds tests near the top, or beside sources.
    path = re.sub(r"^(?!src/)([^/]+)/test/(?=[^/]+\.py$)", r"\1/", path)
    return next((name for name, pattern in _ROLE_PATTERNS.items() if pattern.search(path)), "source")


def is_borrowed(root: Path, path: str) -> bool:
    """Whether a file is in a folder of libraries that came with a licence of their own."""
    match = re.match(r"((?:.*?/)??(?:libs/|(?:lib|deps|external|extern)/[^/]+/))", path)
    return bool(match and any((root / match[1]).glob("*/" * match[1].endswith("libs/") + "LICEN[CS]E*")))


def check_repo(root: Path) -> None:
    if not root.is_dir():
        problem = "is a file" if root.exists() else "does not exist"
        raise InputError(f"repo: {root} {problem}. Give the folder of the project.")


def list_files(root: Path, scope: Sequence[str] = ()) -> dict[str, Stamp]:
    """Every readable file's modification time and size, by its path from `root` with forward slashes."""
    own, named = own_and_named(root, scope)
    return own | named


def own_and_named(root: Path, scope: Sequence[str]) -> tuple[dict[str, Stamp], dict[str, Stamp]]:
    """The project's own files, and those of our output that the scope names."""
    stamps = _readable(root)
    output = own_output.among(root, stamps)
    own = {path: stamp for path, stamp in stamps.items() if path not in output}
    naming = [glob for glob in scope if output and _names_output(root, glob, own)]
    return own, {path: stamps[path] for path in in_scope(root, sorted(output), naming) if naming}


def _names_output(root: Path, glob: str, own: Iterable[str]) -> bool:
    """`docs/plans/**` does. `docs/**` and `*.md` do only if they can mean nothing else."""
    words = set(re.findall(r"\w+", glob.removeprefix(root.as_posix())))
    if not words or glob.startswith("!"):
        return False
    return bool(words & own_output.FOLDERS) or not in_scope(root, own, [glob])


def _readable(root: Path) -> dict[str, Stamp]:
    listed = git.unignored_files(root)
    paths: Iterable[str] = _without_skipped_folders(listed) if listed else _walk(str(root), "", ())
    found, top = {}, root.resolve()
    # git still lists the files of a folder that has been replaced by a link.
    is_real = cache(lambda folder: os.path.realpath(top / folder) == str(top / folder))
    for path in sorted(paths):
        folder, _, name = path.rpartition("/")
        if not (_is_wanted(name) and is_real(folder)):
            continue
        try:
            info = os.lstat(f"{root}/{path}")  # a link may lead out of the project, so it is not followed
        except OSError:
            continue
        limit = MAX_NOTEBOOK_BYTES if path.endswith(".ipynb") else MAX_FILE_BYTES
        if stat.S_ISREG(info.st_mode) and 0 < info.st_size <= limit:
            found[path] = info.st_mtime_ns, info.st_size
    return found


@lru_cache(maxsize=200_000)
def _is_wanted(name: str) -> bool:
    suffix = name.rpartition(".")[2].lower()
    return name.isprintable() and suffix not in _SKIPPED_SUFFIXES and not _SKIPPED_NAMES.search(name)


def _is_skipped_folder(name: str) -> bool:
    return name in _SKIPPED_FOLDERS or name.endswith(".egg-info") or not name.isprintable()


def _without_skipped_folders(paths: list[str]) -> list[str]:
    folders = {path.rpartition("/")[0] for path in paths}
    foreign = tuple(path.removesuffix(_ENVIRONMENT) for path in paths if path.endswith(f"/{_ENVIRONMENT}"))
    skipped = {folder for folder in folders if any(map(_is_skipped_folder, folder.split("/")))}
    return [path for path in paths if path.rpartition("/")[0] not in skipped and not path.startswith(foreign)]


def _walk(root: str, folder: str, ignores: tuple[tuple[str, str], ...]) -> Iterator[str]:
    try:
        with os.scandir(f"{root}/{folder}") as scan:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
        if ".gitignore" in entries:
            ignores = ((folder, text_of(Path(root, folder, ".gitignore"))), *ignores)
    except OSError:
        return
    if folder and _ENVIRONMENT in entries:
        return
    for name, is_folder in entries.items():
        path = f"{folder}{name}/" if is_folder else folder + name
        is_skipped = _is_skipped_folder(name) if is_folder else not _is_wanted(name)
        if is_skipped or (ignores and _is_ignored(path, ignores)):
            continue
        if not is_folder:
            yield path
        elif path.count("/") <= limits.DEPTH:
            yield from _walk(root, path, ignores)


@lru_cache(maxsize=200_000)
def _is_ignored(path: str, ignores: tuple[tuple[str, str], ...]) -> bool:
    verdicts = (_spec(rules).check_file(path.removeprefix(folder)).include for folder, rules in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)  # the nearest file decides


@lru_cache(maxsize=1000)
def _spec(rules: str) -> GitIgnoreSpec:
    usable = []
    for line in rules.splitlines():
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            continue  # as git does with a pattern that it cannot read
        usable.append(line)
    return GitIgnoreSpec.from_lines(usable)


def in_scope(root: Path, paths: Iterable[str], scope: Sequence[str]) -> list[str]:
    """The paths that the globs match, read as in .gitignore. No globs means all of them."""
    if not scope:
        return list(paths)
    globs = [glob.replace("\\", "/").removeprefix(f"{root.as_posix()}/").removeprefix("./") for glob in scope]
    return list(_spec("\n".join("**" if glob in ("", ".") else glob for glob in globs)).match_files(paths))


def check_scope(root: Path, scope: Sequence[str]) -> None:
    paths = list_files(root, scope) if scope else {}
    for glob in scope:
        if not glob.startswith("!") and not in_scope(root, paths, [glob]):
            example = next(iter(top_folders(paths)), "*.py")
            problem = f"scope: {glob!r} matches no file in {root}"
            raise InputError(f"{problem}. Use a glob from that folder, such as {example}")


def top_folders(paths: Iterable[str]) -> list[str]:
    """Globs for the three top-level folders with the most source in them."""
    weights: dict[str, float] = defaultdict(float)
    for path in paths:
        if "/" in path and not path.startswith("."):
            weights[f"{path.partition('/')[0]}/**"] += 1 if role(path) == "source" else 0.01
    return sorted(weights, key=lambda glob: -weights[glob])[:3]


def read_unredacted(root: Path, path: str) -> str:
    """A file's text in plain whitespace; empty if binary, generated or gone. To quote, use `parsing.read`."""
    try:
        with open(f"{root}/{path}", "rb") as file:  # noqa: PTH123 - a Path for each of 100,000 files is measurable
            data = file.read()
    except OSError:
        return ""
    if _GENERATED.search(data, 0, 400):
        return ""
    text = (decode(data) or "").replace("\r\n", "\n")
    if path.endswith(".ipynb"):
        return _cells(text).replace("\xa0", " ")
    # Among other line ends, a stray CR is no line to git or grep.
    text = text.replace("\r", "\n") if text.count("\r") > text.count("\n") else text
    text = text.replace("\xa0", " ").replace("\u202f", " ")
    text = own_output.without_entries(text) if path.lower().endswith(".md") else text
    return "" if len(text) > 5000 and text.count("\n") * 1000 < len(text) else text  # minified, or data


def _cells(notebook: str) -> str:
    """The cells as a script, each line where it stands in the file, so that `file:line` can be followed."""
    parsed = notebooks.load(notebook)
    if parsed is None or "autoresearch_nb" in parsed.get("metadata", {}):
        return ""  # the example topic in a copy of one of ours is not the project's code
    cells = [(cell["cell_type"], notebooks.source(cell)) for cell in parsed["cells"]]
    starts = [match.end() for match in re.finditer(r'(?m)^ {3}"source": ', notebook)]
    lines: list[str] = []
    line = position = 0
    for index, (kind, source) in enumerate(cells):
        if len(starts) == len(cells):
            line += notebook.count("\n", position, starts[index])
            position = starts[index]
            lines += [""] * (line + notebook.startswith("[", position) - len(lines))
        is_code = kind == "code"
        lines += [text if is_code and not text.startswith(("%", "!")) else f"# {text}" for text in source.split("\n")]
    return "\n".join(lines)
