"""What git remembers of names and files that are gone, and what took their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from autoresearch_nb.project import git
from autoresearch_nb.project.files import role
from autoresearch_nb.project.manifests import is_manifest
from autoresearch_nb.workflows.learn.checks.code import defined_in, endings, is_product

_MOST_COMMITS = 2048
_LONGEST_LINE = 300
_DIFF = ("diff", "--relative", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "-M", "-l500")


@dataclass
class Past:
    commits: int = 0
    names: dict[str, str] = field(default_factory=dict)
    """The file that last defined each."""
    paths: dict[str, str] = field(default_factory=dict)
    """The whole path, by every way to name it."""
    successors: dict[str, str] = field(default_factory=dict)
    """Of a name or of a whole path."""


def recall(root: Path, wanted: set[str]) -> Past:
    """It compares the files with the last commit, and then commits that lie ever further apart."""
    commits = git.query(root, "rev-list", "--first-parent", f"-{_MOST_COMMITS}", "HEAD").split()
    ages = (
        sorted({0, len(commits) - 1, *(2**power for power in range(12) if 2**power < len(commits))}) if commits else []
    )
    past = Past(len(commits))
    for newer, older in pairwise([[], *([commits[age]] for age in ages)]):
        changes = git.query(root, *_DIFF, "--name-status", "--diff-filter=DR", *older, *newer)
        for _, path, *renamed in (line.split("\t") for line in changes.splitlines()):
            for ending in endings(path):
                past.paths.setdefault(ending, path)
            for successor in renamed:
                past.successors.setdefault(path, successor)
        diff = git.query(
            root, *_DIFF, "-U0", *older, *newer, "--", ".", ":!*.md", ":!*.rst", ":!*.min.*", ":!*[.-]lock*"
        )
        for path, line, added in _removed(diff):
            for name in wanted.intersection(re.findall(r"[\w-]+", line.replace("--", " "))):
                if name not in past.names and name in defined_in(line):
                    past.names[name] = path
                if name not in past.successors and (successor := _successor(name, line, added)):
                    past.successors[name] = successor
    return past


def _successor(name: str, line: str, added: list[str]) -> str:
    """The word in its place, if just one of the new lines differs from the old in nothing else."""
    shape = re.compile(r"([\w-]+)".join(map(re.escape, line.split(name, 3))))
    found = {same[1] for same in map(shape.fullmatch, added) if same} - {name}
    return found.pop() if len(found) == 1 else ""


def _removed(diff: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each line that was taken out of the product, with its file and the lines that were put in its place."""
    for change in diff.split("\ndiff --git "):
        head, *hunks = change.split("\n@@ ")
        path = old[1] if (old := re.search(r"(?m)^--- (.*?)\t?$", head)) else ""
        # The words of a manifest are its build tool's.
        is_own = is_product(path) and role(path) in ("source", "config") and not is_manifest(path)
        for hunk in hunks if is_own else ():
            lines = [line for line in hunk.split("\n")[1:] if len(line) <= _LONGEST_LINE]
            added = [line[1:] for line in lines if line.startswith("+")]
            yield from ((path, line[1:], added) for line in lines if re.match(r"-(?!\s*(?:#|//) )", line))
