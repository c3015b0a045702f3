"""Where a review stands, and all that is counted from its votes."""

from collections.abc import Iterable
from statistics import mean, median_high

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.issues import SEVERITIES, Issue, IssueStatus
from autoresearch_nb.workflows._shared.review import ReviewState
from autoresearch_nb.workflows._shared.voting import Tally, Vote, entropy
from autoresearch_nb.workflows.predict.events import Ballot, Claim, Debated, Mapped, Merged, Raised
from autoresearch_nb.workflows.predict.options import PredictOptions

_CONFIDENCE = {"HIGH": 1.0, "MEDIUM": 0.6, "LOW": 0.3}
_POINTS = {"confirmed": 15, "probable": 8, "minority": 3}
_HERD_FLIPS, _HERD_ENTROPY = 0.8, 0.3
_TOKENS_A_LINE = 12


class PredictState(ReviewState[PredictOptions]):
    def __init__(self, options: PredictOptions) -> None:
        super().__init__(options)
        self.is_mapped = self.is_merged = False
        self.raised: Raised | None = None
        self.claims: dict[str, Claim] = {}
        self.debates: list[Debated] = []
        self.numbered = 0

    def apply(self, event: Event) -> None:
        match event:
            case Mapped():
                self.code, self.is_mapped = event.code, True
                self.methods = ["model" if self.options.model else "person"]
            case Raised():
                self.raised = event
                self._take(event)
                self.log.append(f"Working alone, the reviewers raised {counted(len(event.claims), 'finding')}.")
            case Merged():
                self.is_merged = True
                for first, *others in event.groups:
                    for other in others:
                        self.claims[first] = self.claims[first].joined(self.claims.pop(other))
            case Debated():
                self.debates.append(event)
                self.is_merged = not event.claims
                self._take(event)
                self.log.append(f"Round {len(self.debates)}: {len(self.contested)} of {len(self.claims)} contested.")

    def _take(self, event: Raised | Debated) -> None:
        self.claims |= {claim.id: claim for claim in event.claims}
        self.numbered += len(event.claims)
        self.dropped += event.dropped

    def distinct(self, claims: Iterable[Claim]) -> list[Claim]:
        """Numbered, with copies made one. A copy of what is already before the panel is left to the vote."""
        known = {claim.wording for claim in self.claims.values()}
        found: dict[tuple[str, str], Claim] = {}
        for claim in (claim for claim in claims if claim.wording not in known):
            found[claim.wording] = found.get(claim.wording, claim).joined(claim)
        return [claim.model_copy(update={"id": f"F{n}"}) for n, claim in enumerate(found.values(), self.numbered + 1)]

    @property
    def room(self) -> int:
        """For new findings from each reviewer in the next round. After the last, nobody could vote on them."""
        options, is_last = self.options, len(self.debates) + 1 >= self.options.planned_rounds
        return 0 if is_last else max(0, options.max_findings - len(self.claims)) // len(options.panel)

    @property
    def estimated_tokens(self) -> int:
        """For every reviewer to read every file once."""
        return sum(file.lines for file in self.files) * _TOKENS_A_LINE * len(self.options.panel)

    def ballots(self, claim: Claim) -> list[Ballot]:
        return [ballot for debate in self.debates for ballot in debate.ballots if ballot.claim == claim.id]

    def positions(self, claim: Claim) -> dict[str, list[Vote]]:
        """Each reviewer's, in order. To raise a finding is to confirm it."""
        held: dict[str, list[Vote]] = {
            seat: ["confirm"] if seat in claim.authors else [] for seat in self.options.panel
        }
        for ballot in self.ballots(claim):
            held[ballot.persona].append(ballot.vote)
        return held

    def votes(self, claim: Claim) -> list[Vote]:
        return [held[-1] if held else "abstain" for held in self.positions(claim).values()]

    @property
    def contested(self) -> list[Claim]:
        """What the next round is about. A finding that all confirm, or none, is settled by its first vote."""
        claims = self.claims.values()
        return [each for each in claims if not self.ballots(each) or 0 < Tally.of(self.votes(each)).share < 1]

    @property
    def flip_rate(self) -> float:
        """The share of findings on which somebody changed their mind."""
        flips = [any(len(set(held)) > 1 for held in self.positions(claim).values()) for claim in self.claims.values()]
        return sum(flips) / (len(flips) or 1)

    @property
    def entropy(self) -> float:
        return mean([entropy(self.votes(claim), 3) for claim in self.claims.values()] or [0.0])

    @property
    def is_herd(self) -> bool:
        return self.flip_rate > _HERD_FLIPS and self.entropy < _HERD_ENTROPY

    @property
    def issues(self) -> list[Issue]:
        """By rank, with those of an earlier review whose files have not changed."""
        kept = {file.path for file in self.code.files} - {file.path for file in self.files}
        earlier = self.code.baseline.issues if self.code.baseline else []
        found = [self._issue(claim) for claim in self.claims.values()]
        found += (
            issue.model_copy(update={"tags": issue.tags | {"debated_as": "in an earlier run"}})
            for issue in earlier
            if issue.at and issue.at.path in kept
        )
        found.sort(key=lambda issue: (not issue.is_open, -float(issue.tags["priority"])))
        return [issue.model_copy(update={"id": f"H-{rank:02}"}) for rank, issue in enumerate(found, 1)]

    def _issue(self, claim: Claim) -> Issue:
        tally, last = Tally.of(self.votes(claim)), {ballot.persona: ballot for ballot in self.ballots(claim)}.values()
        grades = [ballot.severity or claim.severity for ballot in last if ballot.vote == "confirm"]
        grade = median_high(map(SEVERITIES.index, grades or [claim.severity]))
        priority = 0.4 * (4 - grade) + 0.2 * _CONFIDENCE[claim.confidence] + 0.4 * tally.share
        against = [*(b.reason for b in last if b.vote == "dispute"), *(b.objection for b in self.ballots(claim))]
        tags = {
            "votes": f"{tally.confirm}/{tally.total}",
            "confidence": claim.confidence,
            "priority": f"{priority:.2f}",
            "raised_by": ", ".join(claim.authors),
            "objection": next(filter(None, against), ""),
            "debated_as": claim.id,
        }
        texts = claim.model_dump(include={"title", "description", "recommendation"})
        awaits_vote = not last and len(self.debates) < self.options.planned_rounds
        status: IssueStatus = "possible" if awaits_vote else tally.verdict
        return Issue(**texts, severity=SEVERITIES[grade], status=status, at=claim.at, rule=claim.authors[0], tags=tags)

    @property
    def counts(self) -> dict[str, int]:
        statuses = [issue.status for issue in self.issues]
        return {status: sum(each == status for each in statuses) for status in _POINTS}

    @property
    def score(self) -> float:
        if self.raised is None or not (self.raised.active or self.issues):
            return 0
        found = sum(_POINTS[status] * count for status, count in self.counts.items())
        done = min(1, len(self.debates) / self.options.planned_rounds)
        return round(
            found + 20 * len(self.raised.active) / len(self.options.panel) + 10 * done + 5 * (not self.is_herd), 1
        )
