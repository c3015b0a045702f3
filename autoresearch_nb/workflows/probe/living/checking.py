"""Holds a probe's statements against the code as it is now.

What the probe knew to differ is work to do, and fails nothing. What agreed, at the probe or at any time since, must
go on agreeing.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from autoresearch_nb._util.disk import digest, read_text, write_atomically
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.project import git
from autoresearch_nb.project.code_conflicts import CodeChecker
from autoresearch_nb.project.code_support import agrees, supporting
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.search import index_of
from autoresearch_nb.project.tracking import Tracker, known_commit
from autoresearch_nb.workflows.probe.living.claims import Claim, Claims, Relation, Support
from autoresearch_nb.workflows.probe.living.verdicts import Finding, Outcome, Verdict
from autoresearch_nb.workflows.probe.records import AtomType

ACCEPTED = "accepted.json"


class Acceptance(BaseModel):
    """The lines that a statement rests on from now on. A statement that is reworded starts afresh."""

    commit: str | None = None
    supports: list[Support] = []


_ACCEPTANCES = TypeAdapter(dict[str, Acceptance])


def read_accepted(folder: Path) -> dict[str, Acceptance]:
    path = folder / ACCEPTED
    try:
        return _ACCEPTANCES.validate_json(read_text(path, "accepted changes")) if path.exists() else {}
    except ValidationError:
        raise InputError(f"{path} is damaged, perhaps by a merge. Restore it, or delete it and accept again.") from None


def accept(folder: Path, root: Path, verdicts: Sequence[Verdict]) -> None:
    head = git.head(root)
    new = {each.claim.in_context: Acceptance(commit=head, supports=each.supports) for each in verdicts}
    data = _ACCEPTANCES.dump_json(read_accepted(folder) | new, indent=2, exclude_defaults=True)
    try:
        write_atomically(folder / ACCEPTED, data + b"\n")
    except OSError as error:
        raise InputError(f"Cannot write {folder / ACCEPTED}: {error.strerror}. Mend that.") from None


class Checker:
    def __init__(self, claims: Claims, folder: Path, root: Path, models: Models | None) -> None:
        self._claims, self._folder, self._root, self._models = claims, folder, root, models
        self._index = index_of(root)
        self._rules = CodeChecker(self._index, claims.core, models, lambda progress: None)
        self._accepted = read_accepted(folder)
        self._trackers: dict[str | None, Tracker] = {}
        self.statements = [
            each.model_copy(update={"supports": self._accepted[each.in_context].supports})
            if each.in_context in self._accepted
            else each
            for each in claims.statements
        ]

    def verdict(self, claim: Claim, judged: Support | None = None, *, by_model: bool = False) -> Verdict:
        """`judged` is what a model says of the statement. With one, the rules only follow the lines."""
        accepted = self._accepted.get(claim.in_context)
        commit = accepted.commit if accepted else self._claims.commit
        tracker = self._trackers.get(commit) or self._trackers.setdefault(commit, Tracker(self._index, commit))
        followed = [self._follow(claim, each, tracker, judged) for each in claim.supports]
        findings = [finding for finding, _ in followed if finding]
        supports = [support for _, support in followed if support]
        for seen in filter(None, [judged]) if by_model else self._by_rule(claim):
            if finding := self._news(claim, seen, supports, tracker, is_sure=by_model):
                findings.append(finding)
                supports = [*(each for each in supports if not _is_same_line(each.fact, seen.fact)), seen]
        original = next(each for each in self._claims.statements if each.id == claim.id)
        if accepted and not original.facts("differs"):
            findings = [
                replace(each, outcome=Outcome.ACCEPTED) if each.outcome is Outcome.TO_DO else each for each in findings
            ]
        return Verdict(claim, findings, supports)

    def _by_rule(self, claim: Claim) -> list[Support]:
        if claim.type in (AtomType.RISK, AtomType.OUT_OF_SCOPE):
            return []
        if mismatch := self._rules.check(claim.text):
            return [Support(relation="differs", fact=mismatch.fact)]
        facts = supporting(self._rules, self._index, claim.text, with_models=bool(self._models))
        return [Support(relation="agrees", fact=fact) for fact in facts]

    def _follow(
        self, claim: Claim, support: Support, tracker: Tracker, judged: Support | None
    ) -> tuple[Finding | None, Support | None]:
        """What has become of one line, and what stands for it now."""
        fact, relation = support.fact, support.relation
        fate = tracker.follow(fact)
        now = fate.now

        def kept(relation: Relation) -> Support | None:
            return Support(relation=relation, fact=now) if now else None

        if relation == "unrelated":
            return None, kept(relation)
        if relation == "named" and not fate.is_same and self._is_only_a_name(claim, fact, now):
            return None, kept(relation)
        if fate.is_same and now:
            if relation != "differs":
                return Finding(Outcome.HOLDS, now=now.at) if relation == "agrees" else None, kept(relation)
            if judged and judged.relation == "agrees":  # the work was done around the line
                return Finding(Outcome.DONE, judged.fact.sentence, now=judged.fact.at), None
            for commit, then in tracker.interludes(now, since) if (since := self._since(tracker)) else ():
                if self._agrees(claim, then):
                    reason = f"The code agreed in commit {commit}, and has gone back."
                    return Finding(Outcome.CONTRADICTED, reason, then.at, now.at), kept(relation)
            return Finding(Outcome.TO_DO, fact.sentence or "The code differs.", now=now.at), kept(relation)
        fits = judged.relation == "agrees" if judged else self._agrees(claim, now) if now else None
        said, at = judged.fact.sentence if judged else now.sentence if now else "", now.at if now else None
        if fits is False:
            return Finding(Outcome.CONTRADICTED, said, fact.at, at), kept("differs")
        if fits and relation == "differs":
            return Finding(Outcome.DONE, said, fact.at, at), kept("agrees")
        reason = "The line has changed." if now else "The line is gone."
        reason += " The statement still seems to hold." * bool(fits)
        return Finding(Outcome.CHANGED, reason, fact.at, at), kept("named" if relation == "named" else "agrees")

    def _news(
        self, claim: Claim, seen: Support, supports: Sequence[Support], tracker: Tracker, *, is_sure: bool
    ) -> Finding | None:
        """What a fresh look at the code adds to the lines that were followed."""
        fact = seen.fact
        followed = {each.relation for each in supports if _is_same_line(each.fact, fact)} - {"named"}
        if seen.relation == "agrees":
            return None if followed else Finding(Outcome.HOLDS, now=fact.at)
        once_agreed = bool(claim.facts("agrees")) and not claim.facts("differs")
        if followed and not (is_sure and once_agreed and followed == {"agrees"}):
            return None
        is_old = self._is_old(fact, tracker, with_its_file=is_sure)
        if once_agreed and is_old and not is_sure:
            return None  # the probe saw this line too, and found that the code agreed
        # A model may show the same unfinished work by any line.
        is_unfinished = is_sure and any(each.relation == "differs" for each in supports) and not once_agreed
        if is_unfinished or (is_old and not once_agreed):
            return Finding(Outcome.TO_DO, fact.sentence, now=fact.at)
        return Finding(Outcome.CONTRADICTED, fact.sentence, now=fact.at)

    def _is_old(self, fact: Fact, tracker: Tracker, *, with_its_file: bool) -> bool:
        """Whether the line was there at the probe, so that only the judge is another.

        A model may cite an old line for what a new one beside it has broken, so for it the whole file must be old.
        """
        at = fact.at
        known = (each.at for claim in self._claims.statements for each in claim.facts("differs"))
        if any((each.path, each.quote) == (at.path, at.quote) for each in known) and not with_its_file:
            return True
        if tracker.is_untouched(at.path) if with_its_file else tracker.was_there(at):
            return True
        return self._claims.files.get(at.path) == digest((self._root / at.path).read_bytes())

    def _is_only_a_name(self, claim: Claim, fact: Fact, now: Fact | None) -> bool:
        """A statement that names a function says nothing of its first line, and is upset only if it goes."""
        is_setting = bool(now and now.value and now.name == fact.name)
        is_there = bool(self._index.files_with(fact.name) or self._index.files_with(fact.name, "config"))
        return bool(claim.facts("differs")) or (is_there and not is_setting)

    def _agrees(self, claim: Claim, fact: Fact) -> bool | None:
        """The rules know switches, and that three retries are four attempts, but only of values that they match."""
        candidates = (each for _, found in self._rules.claims(claim.text) for each in found)
        same = [s for v, s in candidates if v.path == fact.at.path and v.line == fact.at.line and v.name == fact.name]
        is_current = fact.at.quote in (line.strip() for line in read(self._root, fact.at.path).lines)
        by_number = agrees(claim.text, fact)
        return any(signs["agrees"] for signs in same) if same and is_current and not by_number else by_number

    def _since(self, tracker: Tracker) -> str:
        """After a squash or a rebase the commit is gone, and the one that brought the record in stands for it."""
        names = [str(self._folder / name) for name in (ACCEPTED, "handoff.json")]
        return tracker.commit or known_commit(
            self._root, git.query(self._root, "log", "-1", "--format=%H", "--", *names)
        )


def _is_same_line(first: Fact, second: Fact) -> bool:
    return (first.at.path, first.at.line) == (second.at.path, second.at.line)
