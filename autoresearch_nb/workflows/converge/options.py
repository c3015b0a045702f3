"""The options of a convergence."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.options import Options
from autoresearch_nb.experiment.command_safety import has_credential, refuse_if_dangerous
from autoresearch_nb.project.files import check_repo
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows.converge import modules
from autoresearch_nb.workflows.converge.checks.checklist_rules import Depth
from autoresearch_nb.workflows.converge.reviews.checklist import PROFILES
from autoresearch_nb.workflows.converge.reviews.command import PLACE
from autoresearch_nb.workflows.converge.reviews.reviewer import Reviewer


class ConvergeOptions(Options):
    """The paths may also be a run that wrote documents. `run.undo()` takes back all that the run wrote."""

    subject = "paths"

    paths: list[str] = Field([], description="Markdown files or folders; or prd MODULE, design MODULE or design all.")
    review: str | None = Field(
        None,
        description=f"{', '.join(PROFILES)}; a YAML checklist; a SKILL.md; or a command that prints JSON. "
        "Default: the profile that the documents follow.",
    )
    depth: Depth = Field("standard", description="brief, standard (the default) or comprehensive.")
    max_rounds: int = Field(5, ge=0, le=1000, description="The most rounds of fixes; 0 only reviews. Default: 5.")
    dry_run: bool = Field(False, description="Show the diff, and write nothing to the documents.")
    timeout: float = Field(600, gt=0, le=1e6, description="Seconds for one run of a review command. Default: 600.")

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        return {"paths": known.documents}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Paths are made absolute, so that the run can be resumed from any folder."""
        options = super().parse({name: value for name, value in given.items() if name not in ("paths", "review")})
        found: dict[str, Any] = {}
        if paths := locate(given.get("paths"), options.repo):
            found["paths"] = paths
        if review := str(given.get("review") or "").strip():
            found["review"] = _review(review, options.repo)
        return options.model_copy(update=found)

    @property
    def reviewer(self) -> Reviewer:
        return Reviewer(self.repo, self.review or "", self.depth, self.timeout, has_model=bool(self.model))

    def modules(self, paths: list[str]) -> list[Module]:
        return modules.find(self.repo, paths, self.review if self.review in PROFILES else "")

    def check(self, *, attended: bool) -> None:
        check_repo(self.repo)
        if not self.paths and not attended:
            raise InputError("paths: there are none, and nobody to ask. Give Markdown files or a folder, such as docs.")
        reviewer = self.reviewer
        if reviewer.kind == "command":
            refuse_if_dangerous("review", reviewer.name, self.repo)
        if reviewer.kind == "command" and has_credential(reviewer.name):
            raise InputError("review: the command holds a credential, which would be stored. Use a variable for it.")
        reviewer.check()
        if self.paths:
            self.modules(self.paths)


def _place(word: str, repo: Path) -> Path | None:
    """A kernel's own folder is that of its notebook, so the project's is tried too."""
    places = (base / os.path.expanduser(word) for base in (repo, Path.cwd()))  # noqa: PTH111 - that raises for ~nobody
    return next((place.resolve() for place in places if os.path.exists(place)), None)  # noqa: PTH110 - it may be too long


def locate(given: Any, repo: Path) -> list[str]:
    words = [str(word) for word in given] if isinstance(given, list | tuple) else [str(given or "")]
    if len(words) == 1 and not _place(words[0], repo):
        words = words[0].split("\n") if "\n" in words[0] else words[0].replace(",", " ").split() or words
        if not modules.is_form(words) and not any(_place(word, repo) for word in words):
            words = [" ".join(words)]
    words = [word.strip() for word in words if word.strip()]
    if modules.is_form(words) and ((repo / modules.FORMS[words[0]]).is_dir() or not _place(words[0], repo)):
        return words
    found: list[Path] = []
    for word in words:
        is_glob = "*" in word and not Path(word).is_absolute()
        found += [place] if (place := _place(word, repo)) else (is_glob and sorted(repo.glob(word))) or [repo / word]
    return [str(path) for path in dict.fromkeys(found)]


def _review(review: str, repo: Path) -> str:
    if review.lower() in PROFILES:
        return review.lower()
    place = _place(review, repo)
    if place and (place / "SKILL.md").is_file():
        place /= "SKILL.md"
    is_read = str(place or review).lower().endswith((".yml", ".yaml", ".md"))
    if place and place.is_file():
        return str(place) if is_read else shlex.quote(str(place))
    if is_read and " " not in review:
        return str(repo / review)
    # With the place of the paths spelled out, a command cannot be taken for a file's name.
    return f"{review} {{}}" if is_read and not PLACE.search(review) else review
