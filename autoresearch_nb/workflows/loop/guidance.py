"""What steering has told a loop so far."""

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.events import Steered


class Guidance:
    def __init__(self, iterations: int | None, hours: float | None) -> None:
        self.iterations, self.hours = iterations, hours
        """The limits, with what has been added."""
        self.hints: list[str] = []
        self.idea = ""
        """For the attempt in hand, or with jobs for the next to begin."""
        self._ideas: list[str] = []

    def take(self, event: Steered) -> list[str]:
        """Gives lines for the log."""
        self.hints += [event.hint] if event.hint else []  # in place, so that jobs that have not asked yet see it
        self._ideas += [event.idea] if event.idea else []
        self.iterations = self.iterations and self.iterations + event.iterations
        self.hours = self.hours and self.hours + event.hours
        more = [counted(event.iterations, "attempt") * bool(event.iterations), f"{event.hours:g} h" * bool(event.hours)]
        said = {"Hint": event.hint, "Idea": event.idea, "More": ", ".join(filter(None, [*more, event.budget]))}
        return [f"{what}: {shorten(text, 200)}" for what, text in said.items() if text]

    def next_idea(self, *, is_used: bool) -> None:
        if is_used or not self.idea:
            self.idea = self._ideas.pop(0) if self._ideas else ""
