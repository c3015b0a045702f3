"""Scores a finished predict or security run against the faults that were planted in its project.

    python -m benchmarks.planted RUN

data/planted-WORKFLOW.tsv names the project, its commit and the scope, and the patch beside it plants the faults.
A fault counts as found if an open finding cites one of its lines. That can be luck, and a true finding can cite
another line, so the titles are printed to be read.
"""

import csv
import json
import sys
from pathlib import Path

import autoresearch_nb as ar
from autoresearch_nb._util.disk import text_of
from autoresearch_nb.engine import journal
from autoresearch_nb.project.secrets import PLACEHOLDER


def is_true(repo: Path, location: str, quote: str) -> bool:
    """Read from the file anew, and not by the code that is being scored. A quote may be cut short or masked."""
    path, _, number = location.partition(":")
    if not number:
        return (repo / path).is_file()
    line = "".join("".join(text_of(repo / path).split("\n")[int(number) - 1 : int(number)]).split())
    return bool(quote) and all(part in line for part in "".join(quote.rstrip("…`").split()).split(PLACEHOLDER))


def is_within(location: str, places: str) -> bool:
    path, _, line = location.partition(":")
    spans = (span.partition(":") for span in places.split())
    bounds = (lines.split("-") for file, _, lines in spans if file == path)
    return any(int(first) <= int(line or 0) <= int(last) for first, last in bounds)


def main(folder: str) -> int:
    run = ar.load(folder)
    if not (run.path and run.status.finished):
        sys.exit(f"The run is {run.status}. Finish it first.")
    repo = Path(journal.read_header(run.path)["options"]["repo"])
    key = (Path(__file__).with_name("data") / f"planted-{run.workflow}.tsv").read_text(encoding="utf-8")
    faults = list(csv.DictReader(key.splitlines()[1:], delimiter="\t"))
    findings = list(run.ledgers["findings"].itertuples())
    still_open = [each for each in findings if each.status not in ("disproven", "fixed")]
    found = 0
    for fault in faults:
        hits = [each for each in still_open if is_within(str(each.location), fault["places"])]
        found += bool(hits)
        print(f"{'found ' if hits else 'MISSED'} {fault['fault']}")
        print(*(f"         {hit.id} {hit.severity} {hit.status}: {hit.title}\n" for hit in hits), sep="", end="")
    false = [each.id for each in findings if not is_true(repo, str(each.location), str(each.quote))]
    print(json.dumps({"found": found, "planted": len(faults), "findings": len(still_open), "false_citations": false}))
    return int(found < 0.8 * len(faults) or bool(false))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
