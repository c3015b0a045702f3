"""Takes stock: the documents and their health, the code's folders, and what is to be written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.project import git
from autoresearch_nb.project.files import in_scope, list_files, read_unredacted, role
from autoresearch_nb.project.manifests import is_manifest
from autoresearch_nb.project.search import index_of
from autoresearch_nb.project.stack import detect_stack
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.lookup import is_code, outline
from autoresearch_nb.workflows.learn import checks
from autoresearch_nb.workflows.learn.checks.code import DOCUMENTS
from autoresearch_nb.workflows.learn.events import Folder, Health, Page, Surveyed, Task
from autoresearch_nb.workflows.learn.options import LearnOptions, Mode

SUMMARY, WIKI_INDEX, WIKI_MARK = "docs/codebase-summary", "wiki/index.md", "generated_by: autoresearch"
CORE = {
    "README": "what the project is, and how to install, run and test it",
    "docs/project-overview-pdr": "the project's purpose, its users, and its requirements as the code shows them",
    SUMMARY: "what each folder and main file is for, and the main dependencies",
    "docs/code-standards": "the conventions that the code really follows, each with an example from it",
    "docs/system-architecture": "the components, and how data flows between them, with a diagram",
}
_WHERE_THERE_IS = {  # a pattern for the files that call for it
    "docs/testing-guide": ("how the tests are laid out, run and added to", r"(^|/)(tests?|spec)/|_test\."),
    "docs/deployment-guide": ("how it is built and deployed", r"Dockerfile|compose\.ya?ml$|Procfile"),
    "docs/configuration-guide": ("each setting, its default and its effect", r"(^|/)(\.env\.|config[./]|settings[./])"),
}
_WIKI = {
    "wiki/architecture.md": CORE["docs/system-architecture"],
    "wiki/glossary.md": "the project's own terms, each with the place where the code defines it",
    "wiki/onboarding.md": "what to read first, how to set up, a first change step by step, and the traps",
}
_MOST_MODULES, _MOST_FOLDERS, _DAY = 10, 30, 86_400


def health(options: LearnOptions, files: Files, tick: Tick) -> Health:
    root, listed = options.repo, list_files(options.repo)
    every, unread = [], []
    for path in sorted({*listed, *files.new, *filter(None, [options.file])}):
        if path.lower().endswith(DOCUMENTS) and (role(path) != "test" or path == options.file):
            try:
                every += [path] * bool(files.document(path).text)
            except InputError as error:
                unread += [str(error)] * (path in listed)  # any other is still to be written
    named = [options.file] if options.file else in_scope(root, every, options.scope) or every
    chosen = [path for path in every if path in named or path in files.new]
    code = [path for path in in_scope(root, listed, options.scope) if is_code(path)] or list(filter(is_code, listed))
    times = _last_changes(root, {path: stamp[0] / 1e9 for path, stamp in listed.items()})
    latest = max((times[path] for path in code), default=0)
    pages = []
    for document in map(files.document, chosen):
        source, behind = files.source(document.path), latest - times.get(document.path, latest)
        is_behind = behind > 0 and not checks.is_of_the_past(document.path) and not files.has_patched(document.path)
        days = int(behind // _DAY) if is_behind else None
        pages.append(Page(path=document.path, lines=document.end - 1, digest=source.digest, days_behind=days))
    findings = checks.check(files, chosen, every, options.ignore, lambda: tick(Progress("")))
    stems = {path.rpartition(".")[0].lower() for path in every}
    return Health(
        pages=pages, findings=findings, unread=unread, missing=[name for name in CORE if name.lower() not in stems]
    )


def _last_changes(root: Path, modified: dict[str, float]) -> dict[str, float]:
    """By each file's last commit, since a checkout resets its own time. That counts if it is not committed."""
    log = git.query(root, "log", "-3000", "--relative", "--name-only", "-z", "--no-show-signature", "--format=\x01%ct")
    commits = [re.split(r"\0\n?", commit) for commit in log.split("\x01")[1:]]
    committed = {path: float(time) for time, *paths in reversed(commits) for path in paths}
    oldest = min(committed.values(), default=0)
    tracked = set(git.query(root, "ls-files", "-z").split("\0")) if commits else set()
    tracked -= set(git.query(root, "diff", "--relative", "--name-only", "-z", "HEAD").split("\0"))
    return {path: committed.get(path, oldest) if path in tracked else time for path, time in modified.items()}


def survey(options: LearnOptions, files: Files, tick: Tick) -> Surveyed:
    found, listed = health(options, files, tick), in_scope(options.repo, list_files(options.repo), options.scope)
    has_docs = options.file or any(not page.path.lower().startswith("readme.") for page in found.pages)
    mode: Mode = options.mode or ("check" if not options.model else "update" if has_docs else "init")
    folders = _folders(options.repo, list(filter(is_code, listed)))
    stack = "; ".join(map(str, detect_stack(options.repo)))
    surveyed = Surveyed(mode=mode, health=found, stack=stack, folders=folders[:_MOST_FOLDERS], tasks=[])
    if mode == "wiki":
        planned = _wiki(options, listed, folders)
        surveyed.wiki = [task.path for task in planned] + [WIKI_INDEX]
        surveyed.tasks = [task for task in planned if may_generate(options, task.path)]
    elif mode != "check":
        tasks = list(
            _updates(options, found) if mode == "update" or options.file else _new(options, mode, found, listed)
        )
        surveyed.tasks, surveyed.deferred = tasks[: options.iterations], max(0, len(tasks) - options.iterations)
    return surveyed


def may_generate(options: LearnOptions, path: str) -> bool:
    """A wiki's page that a person wrote is never replaced."""
    text = text_of(options.repo / path)
    return not text or ((options.force or path == WIKI_INDEX) and WIKI_MARK in text[:200])


def _folders(root: Path, code: Sequence[str]) -> list[Folder]:
    index, folders = index_of(root), []
    sizes: dict[str, dict[str, int]] = defaultdict(dict)
    for path in code:
        sizes[str(PurePosixPath(path).parent)][path] = read_unredacted(root, path).count("\n")
    for rank, (folder, own) in enumerate(sorted(sizes.items(), key=lambda pair: -sum(pair[1].values()))):
        largest = sorted(own, key=lambda path: -own[path])[:3] if rank < _MOST_MODULES else []
        names = dict.fromkeys(each.name for path in largest for each in outline(index, path) if not each.owner)
        public = sorted((name for name in names if name[0] != "_"), key=str.isupper)  # constants say least
        folders.append(Folder(path=folder, files=len(own), lines=sum(own.values()), names=public[:10]))
    return folders


def _updates(options: LearnOptions, found: Health) -> Iterator[Task]:
    """First those with the surest faults, then those that bear on what was asked, then the furthest behind."""
    if options.file:
        is_new = not found.pages
        yield Task(path=options.file, purpose="what its name promises" * is_new)
        return
    asked = " ".join([*options.topics, options.known.topic]).strip()
    paths = {page.path for page in found.pages if not checks.is_of_the_past(page.path)}
    hits = [hit.path for hit in index_of(options.repo).rank(asked, 200) if hit.path in paths][:3] if asked else []
    needs = {}
    for page in found.pages:
        own = [finding.severity for finding in found.findings if finding.path == page.path]
        needs[page.path] = (
            own.count("FAIL"),
            page.path in hits,
            len(own),
            -1 if page.days_behind is None else page.days_behind,
        )
    for path in sorted(needs, key=needs.__getitem__, reverse=True):
        yield from [Task(path=path)] * (needs[path] > (0, False, 0, -1))


def _new(options: LearnOptions, mode: Mode, found: Health, listed: Sequence[str]) -> Iterator[Task]:
    suffix = ".rst" if options.format == "rst" else ".md"
    if mode == "summarize":
        sources = [] if options.scan or len(found.pages) < 2 else [f"*{each}" for each in DOCUMENTS]
        path = next((page.path for page in found.pages if page.path.rpartition(".")[0] == SUMMARY), "")
        yield Task(path=path or SUMMARY + suffix, purpose=CORE[SUMMARY] * (not path), scope=sources)
        return
    wanted = {name: CORE[name] for name in found.missing}
    for name, (purpose, sign) in _WHERE_THERE_IS.items():
        wanted |= {name: purpose} if options.depth != "quick" and any(re.search(sign, path) for path in listed) else {}
    wanted |= (
        {"docs/api-reference": "each public function, class, command and route"} if options.depth == "deep" else {}
    )
    for name, purpose in wanted.items():
        is_there = any(text_of(options.repo / f"{name}{each}") for each in DOCUMENTS)
        yield from [Task(path=name + suffix, purpose=purpose)] * (not is_there)


def _wiki(options: LearnOptions, listed: Sequence[str], folders: Sequence[Folder]) -> list[Task]:
    """A module is a folder that the user names, or one with a manifest of its own, or a large one."""
    homes = dict.fromkeys(path.rpartition("/")[0] for path in listed if is_manifest(path) and "/" in path)
    packages = [home for home in homes if any(f"{each.path}/".startswith(f"{home}/") for each in folders)]
    large = [each.path for each in folders if each.files >= 3 and each.path != "."]
    modules = (options.modules or (packages if len(packages) > 1 else large))[:_MOST_MODULES]
    about = "the folder {}: an overview, its key files, and how the rest of the project uses it"
    own = {f"wiki/modules/{re.sub(r'[^A-Za-z0-9_]+', '-', name).strip('-')}.md": about.format(name) for name in modules}
    return [Task(path=path, purpose=purpose) for path, purpose in (_WIKI | own).items()]
