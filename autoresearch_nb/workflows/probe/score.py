"""The probe's score."""

from dataclasses import dataclass

from autoresearch_nb.workflows.probe.records import AtomType


@dataclass(frozen=True)
class Tally:
    constraints: int
    contradictions_resolved: int
    hidden_assumptions: int
    ambiguities_clarified: int
    types: frozenset[AtomType]
    saturated: bool
    config_complete: bool

    @property
    def parts(self) -> list[tuple[str, str, int, float]]:
        """Each term's name, its count as shown, its weight, and its points."""
        counts = [
            ("Constraints extracted", self.constraints, 10),
            ("Contradictions resolved", self.contradictions_resolved, 25),
            ("Hidden assumptions surfaced", self.hidden_assumptions, 20),
            ("Ambiguities clarified", self.ambiguities_clarified, 15),
        ]
        goals = [("Saturation reached", self.saturated, 100), ("Config complete", self.config_complete, 50)]
        covered, possible = len(self.types), len(AtomType)
        return [
            *((name, str(count), weight, count * weight) for name, count, weight in counts),
            ("Dimensions covered", f"{covered} of {possible}", 30, round(30 * covered / possible, 1)),
            *((name, "yes" if reached else "no", weight, reached * weight) for name, reached, weight in goals),
        ]

    @property
    def score(self) -> float:
        return round(sum(points for *_, points in self.parts), 1)
