"""Links lead to files that exist, and to anchors in them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote

from autoresearch_nb._util.text import counted
from autoresearch_nb.workflows._shared.docs import authority, inline
from autoresearch_nb.workflows._shared.docs.anchors import Anchors
from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix, swap
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.files import name_of
from autoresearch_nb.workflows._shared.docs.typos import closest, is_same_name, letters, typo_matches
from autoresearch_nb.workflows._shared.findings import Fix, Severity

MARKDOWN = (".md", ".markdown", ".mdx")
_NOT_A_FILE = re.compile(r"(?i)^(?:[a-z][\w+.-]*:|//|www\.|[@~'\"])|[{}$*<>%]{2}|[{}$*\x1a\x00]|\.\.\.|…|@\w+\.\w")
_SITE = ("mkdocs.", "zensical.", "docusaurus.", "astro.config", "hugo.", "_config.yml", ".vitepress")
_NUMBERED = re.compile(r"(?i)(?:[a-z]+-)?\d{3,}(?=[-_.])(?!-\d\d-)")
_exists = os.path.exists  # Path.exists raises for a name that is too long


@dataclass(frozen=True)
class _Link:
    document: Document
    line: int
    column: int
    file: str
    anchor: str
    text: str


def check(ctx: CheckContext) -> None:
    for document in ctx.documents:
        ctx.check_stop()
        broken: dict[str, list[_Link]] = defaultdict(list)
        for link in _links(document):
            if not (_has_double_brackets(ctx, link) or _follow(ctx, link)):
                broken[link.file].append(link)
        absent: dict[Path, list[list[_Link]]] = defaultdict(list)
        for links in broken.values():
            if folder := _missing(ctx, links):
                absent[folder].append(links)
        for folder, targets in absent.items():
            _report_absent(ctx, folder, targets)
        _labels(ctx, document)


def _links(document: Document) -> Iterator[_Link]:
    for line, bare in enumerate(document.bare):
        for column, target, start, end in inline.links(bare) if "]" in bare or "href" in bare else ():
            if not _NOT_A_FILE.search(target):
                file, _, anchor = target.partition("#")
                yield _Link(document, line, column, file, anchor, document.prose[line][start:end])


def linked_from(ctx: CheckContext, document: Document, line: int) -> list[Document]:
    """The other documents that a line links to or names by their path. A folder stands for those in it."""
    defining = (at for label, at in document.labels.items() if f"[{label.lower()}]" in document.bare[line].lower())
    ways = [way for at in (line, *defining) for _, way, _, _ in inline.links(document.bare[at])]
    ways += re.findall(r"[\w./-]{1,200}\.md\b", document.prose[line])
    paths: list[Path] = []
    for file in filter(None, (way.partition("#")[0] for way in ways if not _NOT_A_FILE.search(way))):
        for target in (_target(ctx, _Link(document, line, 0, start + file, "", "")) for start in ("", "/")):
            paths += [target, *(target / name for name in ctx.once(_listing, target))]
    loaded = (ctx.load(path) for path in dict.fromkeys(paths) if path.suffix.lower() in MARKDOWN)
    return [other for other in loaded if other and other is not document]


def _has_double_brackets(ctx: CheckContext, link: _Link) -> bool:
    """Reports `[text]((target))`. What the brackets hold is checked once they are gone."""
    whole = f"{link.file}#{link.anchor}" if link.anchor else link.file
    if whole[:1] + whole[-1:] != "()" or _exists(_target(ctx, link)):
        return False
    document, inner = link.document, whole[1:-1]
    is_target = "://" in inner or _exists(_target(ctx, replace(link, file=inner.partition("#")[0])))
    if not is_target and not inner.partition("#")[0].lower().endswith(MARKDOWN):
        return False
    severity: Severity = "WARN" if document.role == "history" else "FAIL"
    message = f"The link to `{inner}` has two pairs of brackets, so it leads nowhere."
    finding = ctx.report("link", document, link.line, message, key=whole, severity=severity)
    finding.offer([swap(document, link.line, link.column, whole, inner)], sure=True)
    return True


def _labels(ctx: CheckContext, document: Document) -> None:
    """Brackets have other uses, so a label is a FAIL only beside the one that it was meant to be."""
    defined = {label.lower(): label for label in document.labels}
    for line, bare in enumerate(document.bare):
        for column, label, text in inline.labels_used(bare) if "][" in bare else ():
            message = f"The link's label `{label}` is not defined."
            is_a_name = text[0].isalnum() and all(char.isalnum() or char in " _-" for char in label)
            if " ".join(label.lower().split()) in defined:
                ctx.passed("link", document, line)
            elif defined and ctx.may_suggest() and (meant := typo_matches(label, defined.values())):
                fixes = [swap(document, line, column, label, name) for name in meant[:3]]
                finding, is_likely = ctx.report("link", document, line, message, key=label), len(meant) == 1
                finding.offer(fixes, sure=is_likely and is_same_name(label, meant[0]), recommended=is_likely)
            elif " " in text and is_a_name and not ctx.once(_is_site, ctx):
                ctx.report("link", document, line, message, key=label, severity="WARN")


def _target(ctx: CheckContext, link: _Link) -> Path:
    name = re.sub(r":\d+(?:-\d+)?$", "", unquote(link.file.partition("?")[0])).replace("\\_", "_").replace("\0", "")
    here = ctx.root / link.document.path
    return Path(os.path.normpath(ctx.root / name[1:] if name[:1] == "/" else here.parent / name)) if name else here


def _listing(folder: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in os.scandir(folder))
    except OSError:
        return []


def _follow(ctx: CheckContext, link: _Link) -> bool:
    """Whether its file is there. Its anchor is checked on the way."""
    target = _target(ctx, link)
    # Site builders let a link leave out the suffix, or name the page that the file becomes.
    pages = (Path(f"{str(target).removesuffix('.html')}{suffix}") for suffix in (*MARKDOWN, ".rst", "/index.md"))
    is_there = _exists(target) or name_of(ctx.root, target) in ctx.files.new
    found = target if is_there else next(filter(_exists, pages), None)
    if found is None:
        return _is_for_a_site(ctx, link, target)
    if link.file:
        ctx.passed("link", link.document, link.line)
    if link.anchor and (found.suffix.lower() in MARKDOWN or not link.file) and (other := ctx.load(found)):
        _anchor(ctx, link, other)
    return True


def _site_labels(ctx: CheckContext) -> set[str]:
    """Those of MyST, and the ids and slugs of pages."""
    pattern = re.compile(r"(?m)^\((\S{1,200})\)=|^(?:id|slug): *[\"']?([^\s\"']{1,200})")
    return {"".join(label).strip("/") for document in ctx.everything for label in pattern.findall(document.text)}


def _is_for_a_site(ctx: CheckContext, link: _Link, target: Path) -> bool:
    """Whether it may well work in the site that is built from the documents."""
    if link.file.startswith("/"):  # where a site's root lies is not known
        return True
    if target.suffix.lower() in MARKDOWN:
        return False
    if link.file.startswith("../"):  # a page is served as a folder, one level below its file
        lower = _target(ctx, replace(link, file=link.file[3:]))
        if any(_exists(Path(f"{lower}{suffix}")) for suffix in ("", *MARKDOWN)) and ctx.once(_is_site, ctx):
            return True
    return not target.suffix and bool({link.file, target.name} & ctx.once(_site_labels, ctx))


def _is_site(ctx: CheckContext) -> bool:
    names = (name for folder in (ctx.folder, *ctx.folder.parents[:3]) for name in ctx.once(_listing, folder))
    return any(name.startswith(_SITE) for name in names)


def _first_missing(target: Path) -> Path:
    """The first part of the way that is not there."""
    return next((path for path in reversed(target.parents) if not _exists(path)), target)


def _respelled(ctx: CheckContext, target: Path) -> list[Path]:
    """The paths that exist and differ from it by a slip in one part."""
    gap = _first_missing(target)
    names = ctx.once(_listing, gap.parent)
    meant = typo_matches(gap.name, names)
    if not meant and gap.suffix.lower() in MARKDOWN:
        meant = [name for name in names if name.lower().endswith(MARKDOWN) and Path(name).stem == gap.stem]
    if not meant and (number := _NUMBERED.match(gap.name)):  # a numbered file keeps its number when it is retitled
        alike = [name for name in names if (own := _NUMBERED.match(name)) and own[0] == number[0]]
        meant = closest(gap.name, [name for name in alike if Path(name).suffix == gap.suffix], 0.6)
    return [path for name in meant if _exists(path := gap.parent / name / target.relative_to(gap))]


def _by_name(ctx: CheckContext) -> dict[str, list[Path]]:
    named = defaultdict(list)
    for path in (*ctx.module.documents, *ctx.module.context):
        named[path.rpartition("/")[2]].append(ctx.root / path)
    return named


def _candidates(ctx: CheckContext, link: _Link, target: Path) -> tuple[list[Path], bool]:
    """The files that it may have meant, and whether the first is by far the likeliest."""
    here = ctx.root / link.document.path
    if "\\" in link.file and _exists(slashed := _target(ctx, replace(link, file=link.file.replace("\\", "/")))):
        return [slashed], True
    if meant := [path for path in _respelled(ctx, target) if path != here]:
        return meant, len(meant) == 1
    # Many folders have a README, so that name does not tell which file was meant.
    is_telling = authority.role(target.name) not in ("readme", "history")
    if is_telling and (target.is_relative_to(ctx.folder) or _exists(target.parent)):
        meant = [path for path in ctx.once(_by_name, ctx).get(target.name, []) if path != here]
        meant = [path for path in meant if path.parent == target.parent.parent] or meant
    rooted = ctx.root / unquote(link.file).lstrip("./")
    if not meant and "/" in link.file.lstrip("./") and _exists(rooted):
        return [rooted], False
    return meant[:3], len(meant) == 1


def _missing(ctx: CheckContext, links: list[_Link]) -> Path | None:
    """Reports the links to one file, unless its whole folder is absent, which it then returns."""
    link, document = links[0], links[0].document
    target, here, may_suggest = _target(ctx, link), ctx.root / document.path, ctx.may_suggest()
    meant, is_likely = _candidates(ctx, link, target) if may_suggest else ([], False)
    neighbours = ctx.once(_listing, target.parent) if target.is_relative_to(ctx.root) else []
    is_ours = target.is_relative_to(ctx.folder) or any(name.endswith(MARKDOWN) for name in neighbours)
    if not meant and (not is_ours or _first_missing(target) != target):
        return _first_missing(target)
    if not meant and may_suggest:
        names = closest(target.name, ctx.once(_listing, target.parent))
        meant = [target.parent / name for name in names if target.parent / name != here]
    fixes = []
    for way in (_relative_link(ctx, link, path) for path in meant):
        edits = [document.edit(each.line, each.column, each.file, way) for each in links]
        fixes.append(fix(f"change `{link.file}` to `{way}`", *edits))
    written = _target(ctx, replace(link, file=link.file.replace("\\", "/")))
    is_respelling = is_likely and is_same_name(written.as_posix(), meant[0].as_posix())
    _report_broken(ctx, link, fixes, is_likely=is_likely, sure=is_respelling)
    return None


def _report_broken(ctx: CheckContext, link: _Link, fixes: list[Fix], *, is_likely: bool, sure: bool) -> None:
    suffix = _target(ctx, link).suffix
    is_page = suffix in ("", ".html") and not (is_likely and suffix)
    severity: Severity = "WARN" if is_page or link.document.role == "history" else "FAIL"
    message = f"The link leads to `{link.file}`, which does not exist."
    finding = ctx.report("link", link.document, link.line, message, key=link.file, severity=severity)
    finding.offer(fixes, sure=sure, recommended=is_likely)


def _report_absent(ctx: CheckContext, folder: Path, targets: list[list[_Link]]) -> None:
    """A folder may be generated, or left out of this copy. One stray link to a document is a slip, though."""
    link = targets[0][0]
    if len(targets) == 1 and folder.is_relative_to(ctx.folder) and link.file.lower().endswith(MARKDOWN):
        _report_broken(ctx, link, [], is_likely=False, sure=False)
        return
    name = os.path.relpath(folder, (ctx.root / link.document.path).parent)
    message = f"`{name}` is not here, so {counted(sum(map(len, targets)), 'link')} could not be followed."
    ctx.report("link", link.document, link.line, message, key=name, severity="WARN")


def _relative_link(ctx: CheckContext, link: _Link, path: Path) -> str:
    """The way from one file to another, in the style of the link that it replaces."""
    way = Path(os.path.relpath(path, (ctx.root / link.document.path).parent)).as_posix()
    way = quote(way) if "%" in link.file or set(way) & set(" ()#") else way
    is_dotted = link.file.startswith("./") or (link.file.startswith("..") and "](./" in link.document.text)
    return ("./" if is_dotted and not way.startswith("..") else "") + way + ("/" if link.file.endswith("/") else "")


def _unnumbered(text: str) -> str:
    return letters(text).lstrip("0123456789")


def _titled(titles: dict[str, str], text: str) -> list[str]:
    """The anchors of the headings that have these words, whatever their numbers."""
    words = _unnumbered(text)
    return [name for name, title in titles.items() if words and _unnumbered(title) == words]


def _anchors_everywhere(ctx: CheckContext) -> dict[str, list[Document]]:
    homes = defaultdict(list)
    for document in ctx.documents:
        for name in ctx.once(Anchors, document).titles:
            homes[name].append(document)
    return homes


def _anchor(ctx: CheckContext, link: _Link, other: Document) -> None:
    anchors, wanted = ctx.once(Anchors, other), unquote(link.anchor)
    if wanted in anchors:
        ctx.passed("anchor", link.document, link.line)
        return
    titles = anchors.titles if ctx.may_suggest() else {}
    meant = typo_matches(wanted, titles) or _titled(titles, wanted)
    # A link's text often names the page, which says nothing about the section that was meant.
    sections = dict(list(titles.items())[1:]) if other.headings and other.headings[0].level == 1 else titles
    meant = meant or _titled(sections, inline.plain(link.text))
    sure = len(meant) == 1 and is_same_name(wanted, meant[0])
    document, column = link.document, link.column + len(link.file) + 1
    longer = (name for name in titles if f"-{wanted.lower()}-" in f"-{name}-")
    offered = list(dict.fromkeys([*meant, *closest(wanted, titles), *longer]))
    fixes = [swap(document, link.line, column, link.anchor, name) for name in offered[:3]]
    homes = ctx.once(_anchors_everywhere, ctx).get(wanted.lower(), []) if titles and not sure else []
    if len(homes) == 1:  # the section may have moved
        way = "" if homes[0] is document else _relative_link(ctx, link, ctx.root / homes[0].path)
        edit = document.edit(link.line, link.column, link.file, way)
        fixes.insert(len(fixes) if meant else 0, fix(f"link to that heading in {homes[0].name}", edit))
    message = f"{other.name} has no heading for `#{link.anchor}`."
    severity: Severity = "WARN" if anchors.are_generated or document.role == "history" else "FAIL"
    finding = ctx.report("anchor", document, link.line, message, key=f"{link.file}#{link.anchor}", severity=severity)
    finding.offer(fixes, sure=sure, recommended=bool(meant or len(homes) == 1 or closest(wanted, titles, 0.85)))
