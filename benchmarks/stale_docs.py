"""How many stale references `learn` finds with no model, once they are planted in a real project's documents.

    python -m benchmarks.stale_docs [--seed N] [--no-git] [--alarms] PROJECT ...

The references to break are chosen by plain patterns of this file's own, and not by the checker's. Half of the paths,
symbols and config keys are changed in a document, and half are renamed in the code.

The rules were tuned on huey, linkding, ihatemoney, ntfy, MkDocs and Pelican. The manual's figures are for seeds 1, 2
and 3.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import autoresearch_nb as ar
from benchmarks.figures import Figure
from benchmarks.scenarios import git

_WORDS = "legacy batch shared default local extra main base full quick".split()
_PATTERNS = {
    "link": r"\]\((?!\w+:|/)([\w./-]+\.md)[#)]|:doc:`(?:[^`<]*<)?([\w/-]+)>?`",
    "anchor": r"\]\((?!\w+:|/)[\w./-]*#([\w-]+)\)|:ref:`(?:[^`<]*<)?([\w-]+)>?`",
    "path": r"`((?:[\w-]+/)*[\w-]+\.\w+)`",
    "symbol": r"`(?:[\w.]+\.)?([a-z]+_\w+|[A-Z][a-z]+[A-Z]\w+)(?:\(\))?`",
    "config key": r"`([A-Z]+_[A-Z_]+|[a-z]+[_-][a-z_-]+)`",
}
_PLANTS = [("link", False), ("anchor", False), ("link", False), ("anchor", False)]
_PLANTS += [(kind, in_code) for kind in ("path", "symbol", "config key") for in_code in (False, True)]


@dataclass(frozen=True)
class Plant:
    kind: str
    in_code: bool
    document: str
    stale: str
    """The text in the document that is now wrong."""


class Project:
    def __init__(self, root: Path, chance: random.Random) -> None:
        self.root, self.chance = root, chance
        paths = sorted(path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
        self.code = [path for path in paths if path.suffix not in (".md", ".rst") and b"\0" not in path.read_bytes()]
        self.files = [path.relative_to(root).as_posix() for path in paths]
        past = re.compile(r"(?i)change|release|history|news|deprecat|upgrad|tests?/|site-packages")
        self.documents = [name for name in self.files if name.endswith((".md", ".rst")) and not past.search(name)]
        self.source = "\n".join(_read(path) for path in self.code if "test" not in path.relative_to(root).as_posix())

    def is_real(self, kind: str, name: str) -> bool:
        is_declared = bool(re.search(rf"\b(?:def|class|func|type) {re.escape(name)}\b", self.source))
        if kind == "config key":
            return not is_declared and bool(re.search(rf"""(?m)["']{name}["']|^\s*{name} ?[:=]""", self.source))
        if kind == "path":
            return len(self._named(name)) == 1 and not name.endswith((".md", ".rst"))
        return is_declared or kind != "symbol"

    def _named(self, name: str) -> list[str]:
        return [path for path in self.files if f"/{path}".endswith(f"/{name}")]

    def renamed(self, name: str) -> str:
        """With one word of its last part exchanged for another."""
        start, stem, suffix = re.fullmatch(r"(.*/)?([^.]+)(\..*)?", name).groups("")  # type: ignore[union-attr]
        word = self.chance.choice(list(re.finditer(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+", stem)))
        new = self.chance.choice([each for each in _WORDS if each != word[0].lower()])
        new = new.upper() if word[0].isupper() else new.capitalize() if word[0][0].isupper() else new
        return start + stem[: word.start()] + new + stem[word.end() :] + suffix

    def plant(self, kind: str, in_code: bool, used: set[str]) -> Plant | None:
        found = [
            (document, match)
            for document in self.documents
            for match in re.finditer(_PATTERNS[kind], _without_examples(_read(self.root / document)))
        ]
        self.chance.shuffle(found)
        for document, match in found:
            group = match.lastindex or 1
            if (old := match[group]) in used or not self.is_real(kind, old):
                continue
            new = self.renamed(old)
            used |= {old, new}
            if not in_code:
                text = _read(self.root / document)
                _write(self.root / document, text[: match.start(group)] + new + text[match.end(group) :])
                return Plant(kind, in_code, document, new)
            if kind == "path":
                moved = self.root / self._named(old)[0]
                target = moved.rename(moved.with_name(Path(new).name))
                self.code = [target if path == moved else path for path in self.code]
            pattern = re.compile(rf"(?<![\w-]){re.escape(Path(old).name)}(?![\w-])|(?<=--){re.escape(old)}\b")
            for path in self.code:
                if pattern.search(text := _read(path)):
                    _write(path, pattern.sub(Path(new).name, text))
            return Plant(kind, in_code, document, old)
        return None


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def _write(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="surrogateescape"))


def _without_examples(text: str) -> str:
    """What is shown in a fence is no reference."""
    return re.sub(r"(?ms)^[ >]*```.*?^[ >]*```", lambda fence: " " * len(fence[0]), text)


def _findings(root: Path, out: Path) -> list[dict[str, str]]:
    rows = ar.learn("check", repo=root, model="none", out=out).ledgers["findings"].to_dict("records")
    return [{str(name): str(value) for name, value in row.items()} for row in rows]


def _commit(root: Path) -> None:
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(
        root, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@localhost", "commit", "-qm", ".", "--allow-empty"
    )


def measure(source: Path, seed: int = 1, *, with_git: bool = True, list_alarms: bool = False) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        shutil.copytree(source, root, symlinks=True, ignore=None if with_git else shutil.ignore_patterns(".git"))
        if with_git:
            _commit(root)
        alarms = _findings(root, Path(folder, "before"))
        project, used = Project(root, random.Random(seed)), set[str]()
        # A project may have no reference of some kind, and then gets another symbol or key.
        spare = (project.plant(kind, in_code, used) for kind, in_code in _PLANTS[::-1] * 3)
        plants = [plant for each in _PLANTS if (plant := project.plant(*each, used) or next(filter(None, spare), None))]
        if with_git:
            _commit(root)
        known = {row["id"] for row in alarms}
        new = [row for row in _findings(root, Path(folder, "after")) if row["id"] not in known]
    missed = [
        f"{plant.kind} {plant.stale} ({'code' if plant.in_code else plant.document})"
        for plant in plants
        if not any(row["location"].startswith(f"{plant.document}:") and plant.stale in row["title"] for row in new)
    ]
    detail = f"of {len(plants)}" + f"; missed: {', '.join(missed)}" * bool(missed)
    yield Figure(f"{source.name}: stale references found", len(plants) - len(missed), at_least=9, detail=detail)
    for status in ("confirmed", "possible"):
        own = [row for row in alarms if row["status"] == status]
        listed = "".join(f"\n  {row['location']}: {row['title']}\n      {row['quote']}" for row in own) * list_alarms
        yield Figure(f"{source.name}: {status} in the untouched docs", len(own), detail=listed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path, help="folders, which are copied and left as they are")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-git", action="store_true", help="leave the checker no history to go by")
    parser.add_argument("--alarms", action="store_true", help="list the findings in the untouched documents")
    given = parser.parse_args()
    for path in given.projects:
        for figure in measure(path.resolve(), given.seed, with_git=not given.no_git, list_alarms=given.alarms):
            print(figure, flush=True)
