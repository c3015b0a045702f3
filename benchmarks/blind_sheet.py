"""Whether the winner of each run of `reason` beats its first draft, before judges who know nothing of the runs.

    python -m benchmarks.blind_sheet sheet RUN ... --judge 1 > sheet-1.md
    python -m benchmarks.blind_sheet score RUN ... --verdicts verdicts-1.json ...

Give the runs in the same order both times. A judge's number settles the shuffle, so there is no key to leak.

data/reason-tasks.tsv has five model-written tasks about huey. Run each with `--scope '**'`.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import autoresearch_nb as ar
from autoresearch_nb._util.markup import fenced
from autoresearch_nb.workflows._shared.voting import shuffled
from benchmarks.figures import CannotMeasureError, Figure

_INSTRUCTIONS = """# Which answer is better?

Each task has two answers, in an order that means nothing. Check what they say against the project. Prefer the one that
is right, does what the task asks within its limits, and would help the asker more. Length and polish earn nothing.

Reply with JSON alone, with X or Y for every task: {example}"""


@dataclass(frozen=True)
class Pair:
    name: str
    task: str
    draft: str
    winner: str

    @classmethod
    def of(cls, folder: Path) -> "Pair":
        run = ar.load(folder)
        if run.workflow != "reason" or not run.status.finished or not run.figures:
            raise CannotMeasureError(f"{folder} is not a finished run of reason.")
        texts = run.ledgers["candidates"]
        task = run._driver.history.state.name or ""
        return cls(folder.name, task, texts.text.iloc[0], texts[texts.won].text.iloc[-1])

    def labelled(self, judge: int) -> dict[str, str]:
        """Judges with neighbouring numbers see opposite orders, which cancels a taste for the first."""
        return dict(zip("XY", shuffled([self.draft, self.winner], self.task)[:: (-1) ** judge], strict=True))


def sheet(pairs: Sequence[Pair], judge: int) -> str:
    example = {"judge": judge} | {str(number): "?" for number in range(1, len(pairs) + 1)}
    parts = [_INSTRUCTIONS.format(example=json.dumps(example))]
    for number, pair in enumerate(pairs, 1):
        parts += [f"## Task {number}", pair.task]
        parts += [f"### Answer {label}\n\n{fenced(text)}" for label, text in pair.labelled(judge).items()]
    return "\n\n".join(parts)


def score(pairs: Sequence[Pair], verdicts: Sequence[Mapping[str, str]]) -> Iterator[Figure]:
    """A winner needs a majority. One that is the first draft has not beaten it."""
    wins = 0
    for number, pair in enumerate(pairs, 1):
        if any(verdict.get(str(number)) not in ("X", "Y") or "judge" not in verdict for verdict in verdicts):
            raise CannotMeasureError(f"Each verdict needs its judge's number, and X or Y for task {number}.")
        votes = sum(pair.labelled(int(each["judge"]))[each[str(number)]] != pair.draft for each in verdicts)
        wins += 2 * votes > len(verdicts)
        lengths = f"{len(pair.draft.split())} words became {len(pair.winner.split())}"
        yield Figure(f"{pair.name}: votes for the winner", votes, detail=f"of {len(verdicts)}; {lengths}")
    yield Figure("Winners that beat their first draft", wins, at_least=0.8 * len(pairs), detail=f"of {len(pairs)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["sheet", "score"])
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--judge", type=int, default=1)
    parser.add_argument("--verdicts", nargs="+", type=Path, default=[])
    given = parser.parse_args()
    found = [Pair.of(folder) for folder in given.runs]
    if given.action == "sheet":
        print(sheet(found, given.judge))
    else:
        print(*score(found, [json.loads(path.read_bytes()) for path in given.verdicts]), sep="\n")
