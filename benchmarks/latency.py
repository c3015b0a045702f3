"""How the cost of finding conflicts grows, and how long a user waits for the next round.

Growth is measured once, on generated statements that are all much alike. Entailment is the main cost. The wait is the
median of 3 rounds. It can double on a busy machine, and a first round that is answered before the models have loaded
takes several seconds.
"""

import multiprocessing
import random
import statistics
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import autoresearch_nb as ar
from benchmarks.conflicts import models
from benchmarks.figures import CannotMeasureError, Figure, seconds

_THINGS = (
    "invoice ticket parcel report photo contract booking message voucher playlist recipe survey licence payslip "
    "timesheet quote complaint shipment prescription transcript"
).split()
_KINDS = "draft archived shared urgent overdue signed imported scanned recurring foreign".split()
_ACTORS = "managers auditors couriers editors tenants trainees".split()
_RULES = (
    "{things} are kept for {number} days.",
    "{things} are limited to {number} MB.",
    "Only {actors} can approve {things}.",
    "{actors} must not delete {things}.",
    "{actors} can export {things} as PDF.",
    "{things} are encrypted at rest.",
    "A search for {things} returns in under {number} ms.",
    "Every change to {things} is logged.",
    "{things} are reviewed manually by {actors}.",
    "{actors} receive a weekly digest of {things}.",
)


def statements(count: int) -> list[str]:
    """Distinct statements about as many things as a spec of that length would have: ten to a thing."""
    pick = random.Random(count)
    things = pick.sample([f"{kind} {thing}s" for kind in _KINDS for thing in _THINGS], count // len(_RULES))
    made = [
        rule.format(things=thing, actors=pick.choice(_ACTORS), number=pick.randint(2, 90))
        for thing in things
        for rule in _RULES
    ]
    return [text[0].upper() + text[1:] for text in pick.sample(made, len(made))]


def _time_conflicts(count: int) -> float:
    models()
    ar.find_conflicts(["Guests can pay by card.", "Guests cannot pay by card.", "We keep 3 copies."])
    return seconds(partial(ar.find_conflicts, statements(count)))


def _in_new_process(count: int) -> float:
    """Statements are cached once read, so each timing has its own process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_time_conflicts, count).result()


def conflict_scaling() -> Iterator[Figure]:
    models()
    runs = [(_in_new_process(100), _in_new_process(1000)) for _ in range(3)]
    few, many = (statistics.median(side) for side in zip(*runs, strict=True))
    yield Figure("1,000 / 100 statements: time", many / few, at_most=15, detail=f"{many:.2f} s / {few:.2f} s")


def turnaround(django: Path) -> Iterator[Figure]:
    """From submitting five answers to having the next questions, in a probe of Django that holds 100 atoms."""
    models()
    fresh = iter(statements(200))
    with tempfile.TemporaryDirectory() as folder:
        brief = Path(folder, "brief.md")
        brief.write_text("".join(f"- {next(fresh)}\n" for _ in range(110)), encoding="utf-8")
        run = ar.probe("Expire idle sessions after a timeout", repo=django, brief=brief, out=Path(folder, "run"))
        held = len(run.ledgers["constraints"])
        if held < 100 or not run.questions:
            raise CannotMeasureError(f"The probe holds {held} atoms and is {run.status}, so no round can be timed.")
        waits: list[float] = []
        while run.questions and len(waits) < 3:
            answers = {
                question.id: question.options[0] if question.kind == "choice" else next(fresh)
                for question in run.questions
            }
            waits.append(seconds(partial(run.answer, answers)))
    detail = f"{held} atoms; rounds of {', '.join(f'{wait:.2f}' for wait in waits)} s"
    yield Figure("a round's turnaround in seconds", statistics.median(waits), at_most=1, detail=detail)
