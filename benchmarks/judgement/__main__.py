"""Measures a model on five kinds of work. With "caller", an agent replies to the runs in WORK while this waits.

For `lists` it writes requests.json there, and waits for replies.json. Any other model runs by itself, and "none" gives
the figures with no key. CLONES holds gotify/server, spiral-project/ihatemoney and sissbruecker/linkding.

For `titles`, 30 Django titles are drawn at random. The model's list is research's `files`, and the other is
`relevant_files`.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.figures import CannotMeasureError
from benchmarks.judgement import changes, interviews, statements
from benchmarks.judgement.bench import Bench

_WORK = {
    "lists": statements.conflicts,
    "claims": statements.claims,
    "titles": changes.titles,
    "changes": changes.past_changes,
    "interviews": interviews.drawn_out,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.judgement", description=__doc__)
    parser.add_argument("kind", choices=_WORK)
    parser.add_argument("--model", required=True, help='as for a run, or "none"')
    parser.add_argument("--work", type=Path, required=True, help="a folder for this model's runs")
    parser.add_argument("--clones", type=Path, required=True, help="holds server/, ihatemoney/ and linkding/")
    parser.add_argument("--data", type=Path, required=True, help="see benchmarks/figures.py")
    given, code = parser.parse_args(), 0
    try:
        for figure in _WORK[given.kind](Bench(given.model, given.work.resolve(), given.clones, given.data)):
            print(figure, flush=True)
            code = max(code, int(not figure.is_met))
    except CannotMeasureError as error:
        parser.exit(2, f"{error}\n")
    return code


if __name__ == "__main__":
    sys.exit(main())
