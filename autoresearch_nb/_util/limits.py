"""How much of anything is taken. Each limit is far above real use, and docs/limits.md lists them all."""

import contextlib
from collections.abc import Iterator

from autoresearch_nb._util.errors import InputError

MB = 1_000_000

FILE_BYTES = 20 * MB
"""A file that the user names, unless its kind has a limit below."""
DOCUMENT_BYTES = 5 * MB
LOG_BYTES = 500 * MB
NOTEBOOK_BYTES = 200 * MB
"""As a file, and as the output that a batch collects from one row."""
OUTPUT_BYTES = 1000 * MB
"""What a command or a kernel may print before it is ended."""
CHANGE_BYTES = 100 * MB
"""The files that one attempt of a loop changes or adds."""

ANSWER_CHARACTERS = 100_000
SENTENCE_CHARACTERS = 1_000
"""A longer one is read in parts."""
BRIEF_CHARACTERS = 100_000
"""And of any other option."""
STATEMENT_CHARACTERS = 10_000
"""Of one that is given to `find_conflicts`, which does not split it."""
COMMAND_CHARACTERS = 20_000
COMMAND_PROGRAMS = 200

DOCUMENTS = 5_000
ALL_DOCUMENTS_BYTES = 50 * MB
"""Both are of one convergence."""
DOCUMENT_LINES = 100_000
MARKDOWN_DEPTH = 40
"""Lists and quotes inside each other."""
CHECKLIST_RULES = 1_000
SKILL_CHARACTERS = 200_000

YAML_CHARACTERS = 5_000_000
YAML_VALUES = 500_000
"""Both count an alias as all that it stands for."""
DEPTH = 100
"""Lists and mappings inside each other, in YAML and JSON. Folders below this depth are not searched."""
COLUMNS = 2_000
CELLS = 100_000_000
"""Of a log: rows times columns, empty cells included."""
TABLE_ROWS = 100_000
TABLE_CELLS = 5_000_000
"""Of any other table, whose cells are read one by one."""


class TableTooLargeError(InputError):
    """The parser does not know which file it reads, so its caller adds the name with `naming`."""


@contextlib.contextmanager
def naming(source: object) -> Iterator[None]:
    try:
        yield
    except TableTooLargeError as error:
        raise InputError(f"{source}: {error}") from None


def megabytes(size: int) -> str:
    return f"{size // MB:,} MB"


def check_table(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise TableTooLargeError(f"it has more than {COLUMNS:,} columns. Keep those that are needed.")
    if rows * columns > CELLS:
        raise TableTooLargeError(f"it has more than {CELLS:,} cells. Split it.")


def check_length(text: str, limit: int, what: str, mend: str) -> None:
    if len(text) > limit:
        raise InputError(f"{what} has {len(text):,} characters, and the limit is {limit:,}. {mend}")
