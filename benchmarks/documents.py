"""Converge on real documents: how many seeded defects it finds and mends, and how its time grows.

`python -m benchmarks.documents FOLDER [SEED]` seeds the document sets in any folder.

Up to three defects of each kind are seeded, with no model. One is found if it is a FAIL or a WARN, and restored if that
happens unasked or by the first fix that its decision offers. Time is that of 30 copies of the sets against 3, as the
median of three pairs.

Behind the manual's three rows are 21, 16 and 14 kinds of defect. Six of the first row's eight misses are vague words,
which need a model. Six of the second's ten are figures that differ between a manual and its README. Five defects in the
second row and six in the third are tables whose `---` rule does not come back byte for byte. The rule that was changed
after the third row's count is for a heading's space in scripts other than Latin.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import autoresearch_nb as ar
from benchmarks.defects import FOR_AN_AUTHOR, MECHANICAL, Defect, Texts
from benchmarks.figures import CannotMeasureError, Figure

_EACH = 3
"""Defects of one kind in one set."""
_TIMED = """
import sys, time, pandas, autoresearch_nb as ar
ar.converge("warm", repo=sys.argv[1]).ledgers
start = time.process_time()
ar.converge("sets", repo=sys.argv[1]).ledgers
print(time.process_time() - start)
"""


def _sets(folder: Path) -> list[Path]:
    found = sorted(each for each in folder.glob("*/") if any(each.rglob("*.md")))
    if not found:
        raise CannotMeasureError(f"{folder} holds no folders of Markdown. docs/benchmarks.md credits those used.")
    return found


def _read(folder: Path) -> Texts:
    paths = (path for path in sorted(folder.rglob("*.md")) if "node_modules" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode(errors="surrogateescape") for path in paths}


def _write(folder: Path, texts: Texts) -> None:
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))


def _converge(folder: Path, max_rounds: int = 5, known: set[str] | None = None) -> set[str]:
    """The ids of the FAILs and WARNs that are left. With `known`, any other decision gets its first fix."""
    with tempfile.TemporaryDirectory() as runs:
        run = ar.converge(folder, repo=folder, max_rounds=max_rounds, model="none", out=Path(runs, "run"))
        asked = [] if known is None else [each.id for each in run.questions if each.diffs and each.id not in known]
        if asked:
            run.answer({each.id: next(iter(each.diffs)) for each in run.questions if each.id in asked})
        findings = run.ledgers["findings"]
        return set(findings[findings["severity"] != "PASS"]["id"])


def _try(folder: Path, clean: Texts, known: set[str], defect: Defect) -> tuple[bool, bool, bool, bool]:
    """Whether it is found; is mended unasked; is changed to other text unasked; and is mended in the end."""
    right = clean | defect.planted
    if defect.planted:
        _write(folder, defect.planted)
        known = _converge(folder, 0)
    _write(folder, defect.spoiled)
    is_found = bool(_converge(folder, 0) - known)
    _converge(folder)
    after = unasked = _read(folder)
    if unasked != right:
        _converge(folder, known=known)
        after = _read(folder)
    for name in after.keys() - clean.keys():
        (folder / name).unlink()
    _write(folder, {name: text for name, text in clean.items() if after[name] != text})
    return is_found, unasked == right, unasked not in (right, right | defect.spoiled), after == right


def seeded(sets: Path, seed: int = 0) -> Iterator[Figure]:
    """One defect at a time, in a copy of the set that has converged."""
    random, tried = Random(seed), Counter[str]()
    missed, unmended, unasked, otherwise = (Counter[str]() for _ in range(4))
    for source in _sets(sets):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(source, Path(scratch, source.name), copy_function=shutil.copyfile))
            known, clean = _converge(folder), _read(folder)
            for mutator in (*MECHANICAL, *FOR_AN_AUTHOR):
                places, kind = list(mutator(clean, random)), mutator.__name__
                for defect in random.sample(places, min(_EACH, len(places))):
                    is_found, is_unasked, is_other, is_restored = _try(folder, clean, known, defect)
                    tried[kind] += 1
                    missed[kind] += not is_found
                    unmended[kind] += mutator in MECHANICAL and not is_restored
                    unasked[kind] += is_unasked
                    otherwise[kind] += is_other
    mechanical = sum(tried[mutator.__name__] for mutator in MECHANICAL)
    yield Figure("seeded defects", tried.total(), at_least=40)
    yield Figure("kinds of defect", len(tried), at_least=8)
    yield _share("defects found", tried.total(), missed)
    yield _share("restored, unasked or by the first fix offered", mechanical, unmended)
    yield Figure("restored unasked", unasked.total(), detail=_listed(unasked))
    yield Figure("changed to other text unasked", otherwise.total(), detail=_listed(otherwise))


def _listed(kinds: Counter[str]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in (+kinds).items())


def _share(name: str, count: int, failures: Counter[str]) -> Figure:
    good = count - failures.total()
    return Figure(
        name, good / count, at_least=0.9, detail=f"{good} of {count}" + f"; not {_listed(failures)}" * (good < count)
    )


def _seconds(sets: Path, copies: int) -> float:
    """In a new process, after a small run that pays for the imports."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).parents[1] / "examples/docs", Path(folder, "warm"))
        for number in range(copies):
            for source in _sets(sets):
                copy = Path(shutil.copytree(source, Path(folder, "sets", f"{source.name}-{number}")))
                # No copy may profit from what was worked out for another's sentences.
                _write(
                    copy,
                    {
                        name: text.replace(" the ", f" the {'abcdefghij'[number % 10]}{'xyz'[number // 10]} ")
                        for name, text in _read(copy).items()
                    },
                )
        environment = os.environ | {"AUTORESEARCH_MODEL": "none"}
        done = subprocess.run([sys.executable, "-c", _TIMED, folder], capture_output=True, check=True, env=environment)
        return float(done.stdout)


def scaling(sets: Path) -> Iterator[Figure]:
    times = [(_seconds(sets, 3), _seconds(sets, 30)) for _ in range(3)]
    detail = f"{min(few for few, _ in times):.1f} s and {min(many for _, many in times):.1f} s of processor time"
    yield Figure("ten times the documents", statistics.median(b / a for a, b in times), at_most=12, detail=detail)


if __name__ == "__main__":
    for figure in seeded(Path(sys.argv[1]), *map(int, sys.argv[2:])):
        print(figure)
