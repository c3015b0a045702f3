"""The four scores of research. The weakest is its quality."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch_nb.workflows.research.records import Answer, Doubt


@dataclass(frozen=True)
class SubScore:
    name: str
    met: int
    of: int
    what: str
    if_none: float = 100

    @property
    def percent(self) -> float:
        """Rounded down, so that only a full score shows as 100."""
        return math.floor(1000 * min(self.met, self.of) / self.of) / 10 if self.of else self.if_none

    def __str__(self) -> str:
        mark = "✓" if self.percent == 100 else "✗"
        return f"{mark} {self.name}: {self.percent:g}% ({min(self.met, self.of)}/{self.of} {self.what})"


@dataclass(frozen=True)
class Score:
    parts: tuple[SubScore, ...]

    @classmethod
    def of(cls, findings: Sequence[Answer], doubts: Sequence[Doubt], unknowns: Sequence[str]) -> "Score":
        """There is one finding for each question."""
        high = sum(finding.confidence == "HIGH" for finding in findings)
        categorised = sum(bool(doubt.category and doubt.impact) for doubt in doubts)
        answerable = [finding for finding in findings if finding.confidence != "UNKNOWN"]
        cited = sum(bool(finding.evidence) for finding in answerable)
        weak = sum(finding.confidence in ("LOW", "UNKNOWN") for finding in findings)
        parts = (
            SubScore("Coverage", high, len(findings), "questions with HIGH confidence"),
            SubScore("Ambiguity Resolution", categorised, len(doubts), "ambiguities categorized"),
            SubScore("Evidence Quality", cited, len(answerable), "findings have file references", if_none=0),
            SubScore("Unknown Detection", len(unknowns), weak, "unknowns explicitly flagged"),
        )
        return cls(parts)

    @property
    def overall(self) -> float:
        return min(part.percent for part in self.parts)

    @property
    def passes(self) -> bool:
        return self.overall == 100

    @property
    def headline(self) -> str:
        if self.passes:
            return "✓ Research Quality Score: 100% - All criteria met"
        return f"Research Quality Score: {self.overall:g}% - Below threshold"

    @property
    def breakdown(self) -> str:
        return "\n".join([*map(str, self.parts), "", f"Overall: {self.overall:g}% (minimum of all criteria)"])

    def __str__(self) -> str:
        return f"{self.headline}\n\nBreakdown:\n{self.breakdown}"
