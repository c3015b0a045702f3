"""Links lead to files that exist, and to anchors in them."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from autoresearch_nb.workflows.converge import authority
from autoresearch_nb.workflows.converge.checks.likeness import closest, letters, slips
from autoresearch_nb.workflows.converge.checks.scope import Scope, swap
from autoresearch_nb.workflows.converge.markdown import inline
from autoresearch_nb.workflows.converge.markdown.anchors import Anchors
from autoresearch_nb.workflows.converge.markdown.document import Document
from autoresearch_nb.workflows.converge.records import Severity

MARKDOWN = (".md", ".markdown", ".mdx")
_NOT_A_FILE = re.compile(r"(?i)^(?:[a-z][\w+.-]*:|//|www\.|[@~'\"])|[{}$*<>%]{2}|[{}$*\x1a\x00]|\.\.\.|…|@\w+\.\w")
_NUMBERED = re.compile(r"(?i)(?:[a-z]+-)?\d{3,}(?=[-_.])(?!-\d\d-)")


@dataclass(frozen=True)
class _Link:
    document: Document
    line: int
    column: int
    file: str
    anchor: str
    text: str


def check(scope: Scope) -> None:
    for document in scope.documents:
        scope.pulse()
        absent: dict[Path, list[_Link]] = defaultdict(list)
        for line, bare in enumerate(document.bare):
            for column, target, text in inline.links(bare) if "]" in bare else ():
                if not _NOT_A_FILE.search(target):
                    file, _, anchor = target.partition("#")
                    _follow(scope, _Link(document, line, column, file, anchor, text), absent)
        for folder, links in absent.items():
            name = os.path.relpath(folder, (scope.root / document.path).parent)
            message = f"`{name}` lies outside these documents and is not here. Links into it: {len(links)}."
            scope.report("link", document, links[0].line, message, key=name, severity="WARN")


def _target(scope: Scope, link: _Link) -> Path:
    name = re.sub(r":\d+(?:-\d+)?$", "", unquote(link.file.partition("?")[0])).replace("\\_", "_").replace("\0", "")
    here = scope.root / link.document.path
    return Path(os.path.normpath(scope.root / name[1:] if name[:1] == "/" else here.parent / name)) if name else here


def _listing(folder: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in os.scandir(folder))
    except OSError:
        return []


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - Path.exists raises for a name that is too long


def _follow(scope: Scope, link: _Link, absent: dict[Path, list[_Link]]) -> None:
    target = _target(scope, link)
    # Site builders let a link leave out the suffix, or name the page that the file becomes.
    pages = (Path(f"{str(target).removesuffix('.html')}{suffix}") for suffix in (*MARKDOWN, ".rst", "/index.md"))
    found = target if _exists(target) else next(filter(_exists, pages), None)
    if found is None:
        if not link.file.startswith("/"):  # where a site's root lies is not known
            _missing(scope, link, target, absent)
        return
    if link.file:
        scope.passed("link", link.document, link.line)
    if link.anchor and (found.suffix.lower() in MARKDOWN or not link.file) and (other := scope.load(found)):
        _anchor(scope, link, other)


def _respelled(scope: Scope, target: Path) -> list[Path]:
    """The paths that exist and differ from it by a slip in one part."""
    gap = next(path for path in [*reversed(target.parents), target] if not _exists(path))
    names = scope.once(_listing, gap.parent)
    meant = slips(gap.name, names)
    if not meant and (number := _NUMBERED.match(gap.name)):  # a numbered file keeps its number when it is retitled
        alike = [name for name in names if (own := _NUMBERED.match(name)) and own[0] == number[0]]
        meant = closest(gap.name, [name for name in alike if Path(name).suffix == gap.suffix], 0.6)
    return [path for name in meant if _exists(path := gap.parent / name / target.relative_to(gap))]


def _by_name(scope: Scope) -> dict[str, list[Path]]:
    named = defaultdict(list)
    for path in (*scope.module.documents, *scope.module.context):
        named[path.rpartition("/")[2]].append(scope.root / path)
    return named


def _missing(scope: Scope, link: _Link, target: Path, absent: dict[Path, list[_Link]]) -> None:
    document, here = link.document, scope.root / link.document.path
    guesses = scope.may_guess()
    meant = [path for path in _respelled(scope, target) if path != here] if guesses else []
    sure = len(meant) == 1
    is_inside = target.is_relative_to(scope.folder)
    if not meant and (is_inside or _exists(target.parent)):
        meant = [path for path in scope.once(_by_name, scope).get(target.name, []) if path != here][:3]
        # Many folders have a README or a plan, so such a name does not tell which file was meant.
        is_common = authority.role(target.name) != "" and not _exists(target.parent)
        sure = len(meant) == 1 and not is_common and authority.role(target.name) != "readme"
    if not meant and _exists(rooted := scope.root / unquote(link.file).lstrip("./")) and rooted != scope.root:
        meant = [rooted] if "/" in link.file.lstrip("./") else []
    if not meant and not is_inside and not (target.is_relative_to(scope.root) and _has_documents(scope, target.parent)):
        absent[next(path for path in [*reversed(target.parents), target] if not _exists(path))].append(link)
        return
    if not meant and guesses:
        meant = [target.parent / name for name in closest(target.name, scope.once(_listing, target.parent))]
    is_page = target.suffix in ("", ".html") or authority.role(document.path) == "history"
    severity: Severity = "WARN" if is_page and not (sure and target.suffix) else "FAIL"
    fixes = [swap(document, link.line, link.column, link.file, _written(link, here, path)) for path in meant]
    message = f"The link leads to `{link.file}`, which does not exist."
    scope.report("link", document, link.line, message, key=link.file, severity=severity, fixes=fixes, sure=sure)


def _has_documents(scope: Scope, folder: Path) -> bool:
    return any(name.endswith(MARKDOWN) for name in scope.once(_listing, folder))


def _written(link: _Link, here: Path, path: Path) -> str:
    """The way from one file to another, in the style of the link that it replaces."""
    way = Path(os.path.relpath(path, here.parent)).as_posix()
    way = quote(way) if "%" in link.file or re.search(r"[\s()#]", way) else way
    return "./" * (link.file.startswith("./") and not way.startswith("..")) + way + "/" * link.file.endswith("/")


def _unnumbered(text: str) -> str:
    return letters(text).lstrip("0123456789")


def _anchor(scope: Scope, link: _Link, other: Document) -> None:
    anchors, wanted = scope.once(Anchors, other), unquote(link.anchor)
    if wanted in anchors:
        scope.passed("anchor", link.document, link.line)
        return
    titles = anchors.titles if scope.may_guess() else {}
    meant = slips(wanted, titles)
    for clue in filter(None, (_unnumbered(wanted), _unnumbered(link.text))):
        meant = meant or [name for name, title in titles.items() if _unnumbered(title) == clue]
    sure = len(meant) == 1
    column = link.column + len(link.file) + 1
    fixes = [swap(link.document, link.line, column, link.anchor, name) for name in meant[:3] or closest(wanted, titles)]
    is_doubtful = anchors.are_generated or authority.role(link.document.path) == "history"
    scope.report(
        "anchor",
        link.document,
        link.line,
        f"{other.name} has no heading for `#{link.anchor}`.",
        key=f"{link.file}#{link.anchor}",
        severity="WARN" if is_doubtful else "FAIL",
        fixes=fixes,
        sure=sure,
        recommended=len(fixes) == 1,
    )
