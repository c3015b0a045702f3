"""Ship's options."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from autoresearch_nb._util import paths
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.options import ANY_CASE
from autoresearch_nb.experiment import command_safety, snapshot
from autoresearch_nb.project import git
from autoresearch_nb.project.files import check_repo
from autoresearch_nb.workflows._shared.issues import FailOn
from autoresearch_nb.workflows.ship.records import CODE_TYPES, ShipType

VERSION = re.compile(r"v?\d+\.\d[\w.+-]*")
_SUFFIXES: dict[ShipType, str] = {
    "content": ".md .mdx .rst .html .txt .docx",
    "marketing-email": ".eml .mjml",
    "sales": ".pptx .key .odp",
    "research": ".tex .bib .ipynb .pdf",
    "design": ".fig .sketch .psd .svg .png",
    "config": ".yml .yaml .ini .conf",
}


class ShipOptions(FailOn):
    """It ships a commit, and leaves your files alone. In a chain it stops after the dry run."""

    subject = "target"

    target: str | None = Field(
        None, max_length=300, description="A branch, a version, a file or a loop's run. Default: the current branch."
    )
    type: Annotated[ShipType | None, ANY_CASE] = Field(
        None,
        description="code-pr, code-release, package, deployment, content, docs, config, marketing-email, "
        "marketing-campaign, sales, research or design. Default: it is detected.",
    )
    checklist_only: bool = Field(False, description="Stop after the checklist.")
    dry_run: bool = Field(False, description="Stop after the dry run.")
    auto: bool = Field(False, description="Deliver without asking, if there is no blocker and no warning.")
    force: bool = Field(False, description="With `auto`, pass over warnings. Blockers still hold.")
    rollback: bool = Field(False, description="Take back the project's last delivery. It always asks first.")
    monitor: float = Field(0, ge=0, le=1440, description="Minutes for which to verify again, once a minute.")
    remote: str | None = Field(None, description="The git remote. Default: the branch's, or origin.")
    base: str | None = Field(None, description="The branch that a pull request is for. Default: the main one.")
    reviewer: str | None = Field(None, description="Who is to review the pull request.")
    guard: str | None = Field(None, description="The command that runs the project's tests. Default: it is detected.")
    checks: Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = Field(
        [], description="More commands that must pass."
    )
    rehearse: str | None = Field(None, description="The command for the dry run of your own `deliver`.")
    deliver: str | None = Field(None, description="The command that delivers, in place of the type's own.")
    verify: str | None = Field(None, description="A command that passes if the delivery is live and well.")
    undo: str | None = Field(None, description="The command that takes your own `deliver` back.")

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        return {"target": known.branch, "checks": known.config.get("guard") if "loop" in known.stages else None}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        target = given.get("target")
        return super().parse({**given, "target": str(target) if isinstance(target, Path) else target})

    @property
    def own_commands(self) -> dict[str, str]:
        named = {name: getattr(self, name) for name in ("guard", "rehearse", "deliver", "verify", "undo")}
        named |= {f"check {number}": command for number, command in enumerate(self.checks, 1)}
        named |= {f"reproduction {issue.key}": issue.reproduction for issue in self.known.open_issues}
        return {name: command for name, command in named.items() if command}

    def type_of_file(self) -> ShipType | None:
        """If the target is a document, and no branch."""
        path = paths.existing(self.target or "", self.repo)
        if path is None or git.commit_of(self.repo, self.target or ""):
            return None
        if {"docs", "doc"} & set(Path(self.target or "").parts[-3:]):
            return "docs"
        suffixes = {file.suffix.lower() for file in (path.glob("*.*") if path.is_dir() else [path])}
        return next((kind for kind, own in _SUFFIXES.items() if suffixes and suffixes <= set(own.split())), None)

    def check(self, *, attended: bool) -> None:
        check_repo(self.repo)
        for name, command in self.own_commands.items():
            command_safety.refuse_to_keep(name, command, self.repo)
        if self.rollback and self.checklist_only:
            raise InputError("checklist_only: a rollback has no checklist. Leave one of the two out.")
        if self.rollback or (self.type or self.type_of_file() or "code-pr") not in CODE_TYPES:
            return
        snapshot.locate(self.repo, "ship finds the code (for anything else, give its `type`)")
        if not git.head(self.repo):
            raise InputError(f"repo: {self.repo} has no commit, and ship delivers commits. Commit your work.")
        target, remotes = self.target or "HEAD", git.query(self.repo, "remote").split()
        # Several words describe the current branch. One word may be a slip, and must not ship something else.
        is_known = git.commit_of(self.repo, target) or VERSION.fullmatch(target) or paths.existing(target, self.repo)
        if not is_known and len(target.split()) == 1:
            branches = git.query(self.repo, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()
            raise InputError(f"target: {target!r} is no branch, version or file. {suggest(target, branches)}")
        if self.remote and self.remote not in remotes:
            raise InputError(f"remote: there is no {self.remote!r}. The project has {join(remotes) or 'none'}.")
        names = [self.base or "HEAD", *(f"{remote}/{self.base}" for remote in remotes)]
        if not any(git.commit_of(self.repo, name) for name in names):
            raise InputError(f"base: there is no branch {self.base!r}. Fetch it, or name another.")
