"""What a review of code starts from: its options, a map of its scope, and the last such review."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, Field, ValidationError

from autoresearch_nb._util import paths
from autoresearch_nb._util.disk import digest, read_bytes
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.engine.options import CommaList
from autoresearch_nb.project import git
from autoresearch_nb.project.files import in_scope, list_files, read_unredacted, role
from autoresearch_nb.project.trees import GRAMMARS, suffix_of
from autoresearch_nb.workflows._shared.inputs import check_project
from autoresearch_nb.workflows._shared.issues import FailOn

_IMPORT = re.compile(
    r"""(?m)^[ \t]*from +([\w.]+) +import +(\([^)]*|.*)|^[ \t]*(?:import|use) +([\w.:]+)[ \t]*(?:;|$|as )"""
    r"""|(?:\bfrom |\bimport |\brequire(?:_relative)?\(? ?|#include )["']([^"'\n]+)"""
)


class ReviewOptions(FailOn):
    workflow: ClassVar[str]

    scope: CommaList = Field([], description="Globs for the files to review. Default: all code but tests and examples.")
    since: Path | None = Field(
        None, description="An earlier run, or its handoff.json, to compare with. Default: the project's last one."
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """A path or a glob in place of the subject is the scope."""
        values, repo = dict(given), given.get("repo")
        if isinstance(subject := values.get(cls.subject), str | Path):
            subject = values[cls.subject] = str(subject).strip()
            if not values.get("scope") and (paths.existing(subject, repo) or re.fullmatch(r"\S*\*\S*", subject)):
                values["scope"] = values.pop(cls.subject)
        if values.get("since"):
            values["since"] = paths.find(getattr(values["since"], "path", values["since"]), "since", repo).resolve()
        return super().parse(values)

    def check(self, *, attended: bool) -> None:
        check_project(self.repo, self.scope)
        listed = in_scope(self.repo, list_files(self.repo, self.scope), self.scope)
        if not any(read_unredacted(self.repo, path) for path in listed):
            where = " in that scope" * bool(self.scope)
            raise InputError(
                f"repo: {self.repo} has no file to review{where}. Binary and generated files do not count."
            )
        if self.since:
            baseline_of(self)


class SourceFile(BaseModel):
    path: str
    lines: int
    commits: int
    """Among the project's last thousand."""
    digest: str
    imports: list[str] = []
    """Other files of the scope."""

    def __str__(self) -> str:
        return f"{self.path} ({counted(self.lines, 'line')}, {counted(self.commits, 'commit')})"


class Baseline(BaseModel):
    """What a review leaves in its handoff.json, for the next one to compare with."""

    digests: dict[str, str]
    """Of the files that it covered."""
    methods: list[str]
    """Who looked: a model, a person, a scanner."""
    issues: list[Issue]


class CodeMap(BaseModel):
    scope: list[str]
    files: list[SourceFile]
    """Large files that change often come first."""
    baseline: Baseline | None = None
    unread: list[str] = []
    """Code in the scope that is binary, generated or minified."""

    def changed(self, methods: Sequence[str]) -> list[SourceFile]:
        """Those to look at. An earlier review stands for a file only if it looked in all of these ways."""
        known = self.baseline.digests if self.baseline and set(methods) <= set(self.baseline.methods) else {}
        return [file for file in self.files if known.get(file.path) != file.digest]


class _Handoff(BaseModel):
    source: str
    timestamp: str
    baseline_review: Baseline


def map_code(options: ReviewOptions, *, compare: bool) -> CodeMap:
    """It reads the project, so it belongs inside `work`."""
    root, known = options.repo, options.known
    listed = list_files(root, options.scope)
    inherited = known.config.get("scope") or [f"/{path}" for path in known.files]
    scope = options.scope or (inherited if inherited and in_scope(root, listed, inherited) else [])
    found = in_scope(root, listed, scope)
    wanted = set(filter(_is_code, found))
    for matches in (in_scope(root, found, [glob]) for glob in scope or ["."]):
        if not any(map(_is_code, matches)):  # then it can only mean tests or documents
            wanted.update(matches)
    texts = {path: text for path in sorted(wanted) if (text := read_unredacted(root, path))}
    log = git.query(root, "log", "-1000", "--no-merges", "--relative", "--name-only", "-z", "--format=")
    commits, modules = Counter(log.split("\0")), _modules(list(texts))
    files = [
        SourceFile(
            path=path,
            lines=len(text.rstrip("\n").split("\n")),
            commits=commits[path],
            digest=digest((root / path).read_bytes()),
            imports=sorted(set(_imports(path, text, modules)) - {path}),
        )
        for path, text in texts.items()
    ]
    files.sort(key=lambda file: (role(file.path) != "source", -file.lines * max(file.commits, 1)))
    unread = sorted(path for path in wanted - texts.keys() if suffix_of(path) in GRAMMARS)
    baseline = baseline_of(options) if compare or options.since else None
    return CodeMap(scope=scope, files=files, baseline=baseline, unread=unread)


def _is_code(path: str) -> bool:
    """To a search, `news/views.py` is a changelog and a page's template is documentation. Here both are code."""
    if role(path) in ("docs", "changelog"):
        return not path.startswith(("doc/", "docs/")) and suffix_of(path) in (*GRAMMARS, "html")
    return role(path) not in ("test", "example")


def baseline_of(options: ReviewOptions) -> Baseline | None:
    since, workflow = options.since, options.workflow
    named = [since / "handoff.json" if since.is_dir() else since] if since else []
    found = []
    for path in named or (options.repo / workflow).glob("*/handoff.json"):
        try:
            handoff = _Handoff.model_validate_json(read_bytes(path, "handoff").removeprefix(b"\xef\xbb\xbf"))
        except (InputError, ValidationError):
            continue  # a run that has not finished, or another tool's
        if handoff.source == workflow:
            found.append((handoff.timestamp, path.stat().st_mtime_ns, handoff.baseline_review))
    if since and not found:
        raise InputError(f"since: {since} is no finished {workflow} run. Name its folder, or its handoff.json.")
    return max(found, key=lambda each: each[:2])[2] if found else None


def _module(path: str) -> str:
    return re.sub(r"/(__init__|index|mod)$", "", os.path.splitext(path)[0])  # noqa: PTH122 - it is no path on disk


def _modules(files: list[str]) -> dict[str, list[str]]:
    """By each name that could import them: `/src/shop/api`, `src/shop/api` and `shop/api`."""
    found = defaultdict(list)
    for path in files:
        parts = _module(path).split("/")
        for name in ["/" + "/".join(parts), *("/".join(parts[at:]) for at in range(max(1, len(parts) - 1)))]:
            found[name].append(path)
    return dict(found)


def _imports(path: str, text: str, modules: dict[str, list[str]]) -> Iterator[str]:
    folder = posixpath.dirname(path)
    for package, names, plain, quoted in _IMPORT.findall(text):
        dots = len(package) - len(package.lstrip("."))
        name = _module(quoted) if quoted else re.sub(r"\.|::", "/", (package or plain).lstrip("."))
        if dots or quoted:
            name = posixpath.normpath(posixpath.join("/", folder, "../" * (dots - 1), name))
        for wanted in [name, *(f"{name}/{inner}" for inner in re.findall(r"\w+", names))]:
            if len(matches := modules.get(wanted, [])) == 1:
                yield matches[0]
