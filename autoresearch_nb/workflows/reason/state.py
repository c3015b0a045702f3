"""The rounds of a run of reason: who won each, the streak, and the score."""

from collections import Counter
from dataclasses import dataclass, field

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.events import Event, Reopened
from autoresearch_nb.engine.issues import Issue, Severity
from autoresearch_nb.engine.state import State
from autoresearch_nb.workflows._shared import voting
from autoresearch_nb.workflows.reason import events
from autoresearch_nb.workflows.reason.options import ReasonOptions

CHANGES, RECENT = 5, 8
"""So many changes of winner are oscillation: in a row, or within the recent rounds."""
_SEVERITIES: dict[str, Severity] = {"FATAL": "CRITICAL", "MAJOR": "MEDIUM", "MINOR": "LOW"}
_TIE_ORDER = ("A", "AB", "B", "C")


def words(text: str) -> int:
    return len(text.split())


@dataclass
class Round:
    number: int
    contest: events.Contested
    ballots: list[events.Ballot] = field(default_factory=list)
    streak: int = 0

    @property
    def decoded(self) -> list[list[str]]:
        return [[self.contest.labels[label] for label in ballot.ranking] for ballot in self.ballots]

    @property
    def winner(self) -> str:
        return voting.ranking(self.decoded, [name for name in _TIE_ORDER if name in self.contest.texts])[0]

    @property
    def tally(self) -> dict[str, int]:
        votes: Counter[str] = voting.votes_at(self.decoded)
        return {name: votes[name] for name in self.contest.texts}

    @property
    def margin(self) -> str:
        return "-".join(map(str, sorted(self.tally.values(), reverse=True)))

    @property
    def share(self) -> float:
        return self.tally[self.winner] / (len(self.ballots) or 1)

    @property
    def text(self) -> str:
        return self.contest.texts[self.winner]

    @property
    def is_change(self) -> bool:
        """The first round has no earlier winner to unseat."""
        return self.number > 1 and self.winner != "A"

    @property
    def backer(self) -> events.Ballot:
        """The first ballot for the winner."""
        pairs = zip(self.ballots, self.decoded, strict=True)
        return next((ballot for ballot, names in pairs if names[0] == self.winner), events.Ballot(ranking=[]))


class ReasonState(State[ReasonOptions]):
    def __init__(self, options: ReasonOptions) -> None:
        super().__init__(options)
        self.task = options.task
        self.waiting = list(options.candidates)
        self.rounds: list[Round] = []
        self.open_round: Round | None = None
        """Nothing of it is shown or written, so that its judges stay blind."""
        self.wants_to_finish = False
        self.earlier_rounds = 0
        """Those before the last reopening, which count towards no ending."""

    def apply(self, event: Event) -> None:
        match event:
            case events.Stated():
                self.task = event.task
            case events.Supplied():
                self.waiting += event.texts
                self.wants_to_finish = not event.texts
            case events.Contested():
                self.open_round = Round(len(self.rounds) + 1, event)
                self.waiting = [text for text in self.waiting if text not in event.texts.values()]
            case events.Voted() if current := self.open_round:
                current.ballots += event.ballots
                self.wants_to_finish = event.is_last
                is_unopposed = len(current.contest.texts) == 1
                if is_unopposed or len(current.ballots) >= self.options.judges or (event.is_last and current.ballots):
                    self._close(current)
            case Reopened():
                self.wants_to_finish, self.earlier_rounds = False, len(self.rounds)

    def _close(self, current: Round) -> None:
        current.streak = self.streak + 1 if current.winner == "A" else 1
        self.rounds.append(current)
        self.open_round = None
        wins = counted(current.streak, "win")
        self.log.append(f"Round {current.number}: {current.winner} won {current.margin}, and has {wins} in a row.")

    @property
    def name(self) -> str | None:
        return self.task

    @property
    def streak(self) -> int:
        return self.rounds[-1].streak if self.rounds else 0

    @property
    def has_converged(self) -> bool:
        """Not while a candidate of the user's is still to be judged."""
        is_challenged = bool(self.waiting or self.open_round)
        return self.options.mode != "creative" and self.streak >= self.options.convergence and not is_challenged

    @property
    def is_swinging(self) -> bool:
        return sum(each.is_change for each in self.rounds[self.earlier_rounds :][-CHANGES:]) == CHANGES

    @property
    def oscillates(self) -> bool:
        return sum(each.is_change for each in self.rounds[-RECENT:]) >= CHANGES

    @property
    def quality_delta(self) -> float:
        """Despite its name, only how much longer than the first draft the winner is."""
        return max(0.0, min(1.0, words(self.rounds[-1].text) / (words(self.rounds[0].contest.texts["A"]) or 1) - 1))

    @property
    def fatals_resolved(self) -> int:
        """Those of candidates that then lost, less those that the winner's own last critic has found."""
        fatal = [sum(each.grade == "FATAL" for each in one.contest.weaknesses) for one in self.rounds]
        beaten = sum(count for count, one in zip(fatal, self.rounds, strict=True) if one.winner != "A")
        return max(0, beaten - fatal[-1] * (self.rounds[-1].winner == "A"))

    @property
    def figures(self) -> dict[str, int | float]:
        if not self.rounds:
            return {}
        last = self.rounds[-1]
        score = 30 * self.quality_delta + 5 * self.streak + 20 * last.share + 15 * self.fatals_resolved
        return {
            "score": round(score + 10 * self.has_converged + 5 * (not self.oscillates), 1),
            "rounds": len(self.rounds),
            "consecutive_wins": self.streak,
            "vote_share": round(last.share, 2),
            "fatal_flaws_resolved": self.fatals_resolved,
            "words": words(last.text),
        }

    @property
    def issues(self) -> list[Issue]:
        """What the last critic holds against the answer. One that has only just won has had no critic."""
        standing = [each for one in self.rounds[-1:] if one.winner == "A" for each in one.contest.weaknesses]
        return [
            Issue(
                id=f"W-{number}",
                title=each.problem,
                severity=_SEVERITIES[each.grade],
                status="possible",
                description=f'The answer says: "{each.quote}"' * bool(each.quote),
            )
            for number, each in enumerate(standing, 1)
        ]

    @property
    def failed_gate(self) -> str:
        return self.options.gate(self.issues)

    @property
    def can_chain(self) -> bool:
        return bool(self.rounds)
