"""What the `review` option names, its fingerprint, and one review of some modules.

The fingerprint covers the profiles, a checklist, a skill with the files that it names, or the program and files that a
command names. It does not cover what those import.
"""

import contextlib
import os
import re
import shlex
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import digest, read_text
from autoresearch_nb._util.errors import Cancelled, InputError, suggest
from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb._util.text import shorten
from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.context import CheckContext
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows._shared.findings import Finding, with_ids
from autoresearch_nb.workflows.converge.checks import checklist_rules, deviations
from autoresearch_nb.workflows.converge.records import Review
from autoresearch_nb.workflows.converge.reviews import checklist, command

_AT_ONCE = 8


class PartialReview(BaseModel):
    """A module's review so far, and what a model is to hold it to."""

    review: Review
    instructions: str = ""


@dataclass(frozen=True)
class Reviewer:
    root: Path
    name: str = ""
    """Empty for the profile that the documents follow."""
    depth: str = "standard"
    timeout: float = 600
    has_model: bool = False

    @property
    def kind(self) -> Literal["profile", "checklist", "skill", "command"]:
        """From the name alone. A file's name was made absolute when the options were read."""
        if not self.name or self.name in checklist.PROFILES:
            return "profile"
        is_file = Path(self.name).is_absolute() and not command.PLACE.search(self.name)
        if is_file and self.name.lower().endswith((".yml", ".yaml")):
            return "checklist"
        return "skill" if is_file and self.name.lower().endswith(".md") else "command"

    def check(self) -> None:
        if self.kind == "checklist":
            checklist.read(Path(self.name))
        elif self.kind == "skill":
            self._skill()
            if not self.has_model:
                raise InputError(f"review: {self.name} is for a model to apply. Name one with `model`.")
        elif self.kind == "command" and re.fullmatch(r"[\w.-]+", self.name) and not shutil.which(self.name):
            hint = suggest(self.name, checklist.PROFILES)
            raise InputError(f"review: {self.name!r} is no profile, file or command. {hint}")

    def _skill_files(self) -> list[Path]:
        """The skill, and the Markdown beside or under it that it names."""
        path = Path(self.name)
        names = re.findall(r"(?<![\w./-])[\w-][\w./-]{0,200}\.md\b", read_text(path, "review"))
        named = ((path.parent / name).resolve() for name in names if path.name == "SKILL.md")
        inside = (each for each in named if each.is_file() and each.is_relative_to(path.parent))
        return list(dict.fromkeys([path, *inside]))

    def _skill(self, documents: Sequence[Path] = ()) -> str:
        text = "\n\n".join(read_text(path, "review").strip() for path in self._skill_files() if path not in documents)
        if not text:
            raise InputError(f"review: {self.name} is empty. Write in it what a document is held to.")
        limits.check_length(text, limits.SKILL_CHARACTERS, f"review: {self.name}", "Shorten it.")
        return text

    def _files(self, modules: Iterable[Module]) -> list[Path]:
        """The user's files that decide what it finds."""
        documents = {self.root / path for module in modules for path in module.documents}
        if self.kind == "command":
            words = self.name.split()
            with contextlib.suppress(ValueError):
                words = shlex.split(self.name)
            names = {part for word in words for part in (word.rpartition("=")[2], f"{word.replace('.', '/')}.py")}
            named = [self.root / name for name in sorted(names) if os.path.isfile(self.root / name)]  # noqa: PTH113 - a word may be too long for a Path
            named += [Path(program)] if (program := shutil.which(words[0])) else []
        elif self.kind == "skill":
            named = self._skill_files()
        else:
            named = [Path(self.name)] if self.kind == "checklist" else []
        return [path for path in named if path not in documents]

    def fingerprint(self, modules: Iterable[Module], first_name: str = "") -> str:
        """`first_name` is its name when the run began, which differs if the project has moved."""
        try:
            parts = [digest(path.read_bytes()) for path in self._files(modules)]
        except (OSError, InputError):
            return "unreadable"
        if self.kind != "command":
            built_in = load_data(__package__, "built-in.yml")
            parts = [*parts, built_in["prompt"]] if self.kind == "skill" else [built_in["checks"], *parts]
        return digest(" ".join([first_name or self.name, *parts]).encode())

    def review(
        self, modules: Sequence[Module], files: Files, tick: Callable[[], None] = lambda: None
    ) -> dict[str, PartialReview]:
        """All the modules at once. Only this thread hears of a stop, and passes it on."""
        stopped = threading.Event()

        def check_stop() -> None:
            if stopped.is_set():
                raise Cancelled

        def review_one(module: Module) -> PartialReview:
            check_stop()
            return self._review(CheckContext(module, files, check_stop))

        with ThreadPoolExecutor(_AT_ONCE, "autoresearch-review") as pool:
            futures = {module.name: pool.submit(review_one, module) for module in modules}
            try:
                while True:
                    done, waiting = wait(futures.values(), 0.1, FIRST_EXCEPTION)
                    for future in done:
                        future.result()
                    if not waiting:
                        return {name: future.result() for name, future in futures.items()}
                    tick()
            finally:
                stopped.set()

    def _review(self, ctx: CheckContext) -> PartialReview:
        instructions, coverage, unchecked, unjudged = "", None, 0, []
        if self.kind == "command":
            coverage = command.run(ctx, self.name, self.depth, self.timeout)
        elif self.kind == "skill":
            instructions = self._skill([ctx.root / path for path in ctx.own])
        else:
            own = checklist.read(Path(self.name)) if self.kind == "checklist" else None
            listed = (own or checklist.profile(ctx.module.profile).adapted_to(ctx)).rules_at(self.depth)
            checklist.run(ctx, listed)
            asks = [rule for rule in listed if rule.ask]
            if self.has_model:
                instructions = "\n".join(filter(None, (_instruction(ctx, rule) for rule in asks)))
            else:
                unjudged = [rule.id or shorten(rule.ask, 60) for rule in asks]
                # A profile's questions are only named, but the user's own must be answered.
                theirs = {each.check or each.ask for each in own.rules} if own else set()
                unchecked = sum((rule.check or rule.ask) in theirs for rule in asks)
        findings = []
        for finding in with_ids(ctx.findings):
            if finding.severity == "FAIL" and (document := ctx.own.get(finding.path)):
                finding = deviations.reconsidered(finding, document, ctx.once(deviations.justifications, document))
            findings.append(within_authority(finding, ctx.module))
        count = sum(finding.count for finding in findings)
        checked, total = coverage or (count, count + unchecked)
        read = {path: ctx.files.source(path).digest for path in (*ctx.own, *ctx.waves)}
        review = Review(findings=findings, checked=checked, total=total, read=read, waves=ctx.waves, unjudged=unjudged)
        return PartialReview(review=review, instructions=instructions)


def _instruction(ctx: CheckContext, rule: checklist_rules.Rule) -> str:
    """Empty if the rule is for none of the documents."""
    paths = [document.path for document in checklist_rules.chosen_by(ctx, rule)]
    name = f"[{rule.id}] " if rule.id else ""
    severity = f" A breach is a {rule.severity}." if rule.severity else ""
    only = f" (Only for {', '.join(paths)}.)" if len(paths) < len(ctx.documents) else ""
    return f"- {name}{rule.ask}{severity}{only}" if paths else ""


def within_authority(finding: Finding, module: Module) -> Finding:
    """Whatever a review says, only a FAIL is fixed, and a decision record is never fixed unasked."""
    if finding.severity == "FAIL" and authority.role(finding.path) == "record" and module.profile != "adr":
        finding = finding.model_copy(update={"severity": "WARN"})
    if finding.severity != "FAIL":
        kind = finding.kind if finding.kind == "JUSTIFIED_DEVIATION" else ""
        return finding.model_copy(update={"fixes": [], "kind": kind})
    if authority.is_record(finding.path) or (module.profile == "adr" and authority.role(finding.path) != "readme"):
        return finding.model_copy(update={"kind": "DECISION"})
    return finding
