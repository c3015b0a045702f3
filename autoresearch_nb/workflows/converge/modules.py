"""From the paths that the user gave to modules, each with the profile that its documents follow."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import user_path
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.engine.journal import is_run_folder
from autoresearch_nb.project import git
from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.files import Files, name_of
from autoresearch_nb.workflows._shared.docs.inline import words
from autoresearch_nb.workflows._shared.docs.links import MARKDOWN
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows.converge.vocabulary import VOCABULARY

FORMS = {"prd": "docs/prd", "design": "docs/designs"}
_SKIPPED = ("node_modules", "site-packages", "__pycache__", "vendor", "third_party", "dist", "_build", "target")
_HIDDEN_BUT_READ = (".kiro", ".specify", ".github", ".scope", ".research", ".design")
_MOST_SIBLINGS = 200
_KINDS = {"requirements", "design", "specification", "spec", "document", "implementation", "plan", "prd", "tasks"}
"""The words of a template's title, which names no subject."""


def _walk(folder: Path) -> Iterator[Path]:
    for here, folders, names in os.walk(folder):
        is_too_deep = here.count(os.sep, len(str(folder))) > limits.DEPTH
        if here != str(folder) and (is_too_deep or "pyvenv.cfg" in names or is_run_folder(Path(here))):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name not in _SKIPPED and (name[0] != "." or name in _HIDDEN_BUT_READ)]
        paths = (Path(here, name) for name in names if name.lower().endswith(MARKDOWN) and name.isprintable())
        yield from (path for path in paths if path.is_file() and not path.is_symlink() and path.name[0] != ".")


def markdown_in(folder: Path) -> list[Path]:
    """Without other people's packages, runs, and what git ignores, unless it ignores them all."""
    found = list(islice(_walk(folder), limits.DOCUMENTS + 1))
    if len(found) > limits.DOCUMENTS:
        raise InputError(f"paths: {folder} holds over {limits.DOCUMENTS:,} documents. Name a smaller folder.")
    kept = {folder / name for name in git.unignored_files(folder)}
    return sorted([path for path in found if path in kept] or found)


def _profile_of(here: Sequence[Path], files: Files) -> str:
    """A convention is taken to be followed only on several signs of it, since its checklist would fail any other."""
    for name in ("design", "prd", "spec-kit", "kiro"):
        if any(_follows(path, name, files) for path in here):
            return name
    records = sum(authority.is_record(path.as_posix()) or _follows(path, "adr", files) for path in here)
    return "adr" if records and records >= max(len(here) - 2, len(here) / 2) else "general"


def _follows(path: Path, name: str, files: Files) -> bool:
    convention = VOCABULARY["conventions"][name]
    if not fnmatchcase(path.name.lower(), convention["file"]):
        return False
    try:
        prose = "\n".join(files.document(name_of(files.root, path)).prose)
    except InputError:  # it only lies beside what was asked for
        return False
    return sum(bool(re.search(sign, prose, re.M)) for sign in convention["signs"]) >= int(convention["needs"])


def _module(root: Path, folder: Path, profile: str, documents: Sequence[Path], around: Sequence[Path]) -> Module:
    context = [*around]
    if profile == "design":
        sources = folder.parents[1] / "prd" / folder.name if len(folder.parents) > 1 else folder
        context += markdown_in(sources) if sources.is_dir() else []
    if profile in FORMS and len(folder.parents) > 1 and (shared := folder.parents[1] / "use-cases").is_dir():
        context += markdown_in(shared)
    own, name = set(documents), name_of(root, folder)
    return Module(
        name=root.name if name == "." else name,
        folder=name,
        profile=profile,
        documents=[name_of(root, path) for path in documents],
        context=[name_of(root, path) for path in dict.fromkeys(context) if path not in own],
    )


def _by_form(root: Path, kind: str, name: str) -> list[Path]:
    home = root / FORMS[kind]
    present = {folder.name: folder for folder in sorted(home.glob("*/")) if any(_walk(folder))}
    if not present:
        raise InputError(f"paths: there are no modules in {home}. Give the path of the documents instead.")
    if name != "all" and name not in present:
        raise InputError(f"paths: {home} has no module {name!r}. {suggest(name, [*present, 'all'])}")
    return list(present.values()) if name == "all" else [present[name]]


def is_form(paths: Sequence[str]) -> bool:
    return len(paths) == 2 and paths[0] in FORMS


def find(root: Path, paths: Sequence[str], profile: str = "") -> list[Module]:
    """A folder that follows a convention is a module of its own. The rest of each path that was given is another."""
    files = Files(root)
    given = _by_form(root, *paths) if is_form(paths) else [user_path(path, "path") for path in paths]
    for path in given:
        if not (path.is_dir() or path.is_file()):
            raise InputError(f"paths: {path} does not exist. Give Markdown files or folders, or `design MODULE`.")
        if path.is_file() and not path.name.lower().endswith((*MARKDOWN, ".txt")):
            raise InputError(f"paths: {path} is not Markdown. Give files that end in .md, or their folder.")
    folders = {path: markdown_in(path) for path in sorted(given, key=lambda path: len(path.parts)) if path.is_dir()}
    loose = [path for path in given if path.is_file()]
    wanted = _within_limits({*loose, *(path for found in folders.values() for path in found)}, given, files)
    if is_form(paths):
        return [_module(root, folder, profile or paths[0], found, []) for folder, found in folders.items()]
    modules = []
    siblings = {folder: sorted(folder.glob("*.md"))[:_MOST_SIBLINGS] for folder in {path.parent for path in wanted}}
    for folder in sorted(siblings, key=lambda folder: (len(folder.parts), folder)):
        detected = _profile_of(siblings[folder], files)
        # Records that lie within a larger set are cited by it, so they stay with it.
        is_within = any(folder != top and folder.is_relative_to(top) for top in folders)
        is_within &= detected == "adr" and any(authority.is_record(path.as_posix()) for path in siblings[folder])
        if detected != "general" and not is_within:
            whole = markdown_in(folder)
            if own := sorted(wanted & {*whole, *siblings[folder]}):
                modules.append(_module(root, folder, profile or detected, own, whole))
                wanted -= set(own)
    for folder, found in folders.items():
        if own := [path for path in found if path in wanted]:
            modules.append(_module(root, folder, profile or "general", own, found))
            wanted -= set(own)
    if wanted:
        folder = Path(os.path.commonpath([path.parent for path in wanted]))
        around = [path for parent in sorted({path.parent for path in wanted}) for path in siblings[parent]]
        modules.append(_module(root, folder, profile or "general", sorted(wanted), around))
    return _with_unique_names(modules)


def _within_limits(wanted: set[Path], given: Sequence[Path], files: Files) -> set[Path]:
    if not wanted:
        raise InputError(f"paths: there is no Markdown in {', '.join(map(str, given))}. Check the path.")
    if len(wanted) > limits.DOCUMENTS or sum(path.stat().st_size for path in wanted) > limits.ALL_DOCUMENTS_BYTES:
        limit = f"{limits.DOCUMENTS:,} documents or {limits.megabytes(limits.ALL_DOCUMENTS_BYTES)}"
        raise InputError(f"paths: that is over {limit}. Name fewer at once.")
    for path in sorted(wanted):
        files.document(name_of(files.root, path))
    return wanted


def _with_unique_names(modules: list[Module]) -> list[Module]:
    seen: Counter[str] = Counter()
    for module in modules:
        seen[module.name] += 1
        module.name += f" ({seen[module.name]})" if seen[module.name] > 1 else ""
    return modules


def title(module: Module, files: Files) -> str:
    """The title of its highest document that has one of its own, without a label such as "PRD:"."""
    current = (path for path in module.documents if not authority.is_record(path))
    for path in sorted(current, key=lambda path: authority.rank(authority.role(path)))[:20]:
        for heading in files.document(path).headings[:1]:
            label, _, subject = heading.text.partition(": ")
            if subject or not set(words(label)) <= _KINDS:
                return subject or label
    return module.name.rpartition("/")[2].lstrip("0123456789_-").replace("-", " ") or module.name


def suggestions(root: Path) -> list[str]:
    """For somebody who named nothing: the forms that fit the project, and its folders with the most Markdown."""
    counts = Counter(path.relative_to(root).parts[0] for path in islice(_walk(root), limits.DOCUMENTS))
    forms = [f"{kind} all" for kind, home in FORMS.items() if (root / home).is_dir()]
    return [*forms, *sorted(counts, key=lambda name: (-counts[name], name))][:6]
