"""A file in the scope as the pieces of code that can be changed: its whole text, or a notebook's code cells."""

from pathlib import Path

from autoresearch_nb._util import notebooks
from autoresearch_nb._util.encoding import TextFile


class SourceFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        # A binary file has no code in it to find.
        self._file = TextFile.of(path.read_bytes()) or TextFile("", b"", "utf-8")
        self._notebook = notebooks.load(self._file.text) if path.suffix.lower() == ".ipynb" else None
        self._cells = notebooks.code_cells(self._notebook) if self._notebook else []
        self._cells = [cell for cell in self._cells if notebooks.INJECTED not in notebooks.tags(cell)]  # never run
        self.pieces = [*map(notebooks.source, self._cells)] if self._notebook else [self._file.text]
        self.is_config = path.suffix in (".yml", ".yaml", ".toml")
        self.is_notebook = self._notebook is not None
        self.is_python = (
            notebooks.language(self._notebook) == "python" if self._notebook else path.suffix.lower() == ".py"
        )
        self.tags = [*map(notebooks.tags, self._cells)] if self._notebook else [[]]

    def counts(self, text: str) -> list[int]:
        """How often it stands in each piece."""
        return [code.count(_like(code, text)) if text else 0 for code in self.pieces]

    def write(self, piece: int, code: str) -> None:
        """No other byte changes. Raises `UnicodeEncodeError` for a letter that the file's encoding lacks."""
        if self._notebook:
            notebooks.set_source(self._cells[piece], code)
            code = notebooks.dump(self._notebook, self._file.text)
        self._path.write_bytes(self._file.encode(code))


class EditError(Exception):
    """The edit does not fit the file."""


def replace_text(root: Path, name: str, old: str, new: str) -> None:
    """`old` must stand in the file exactly once, or be empty for a new file."""
    path = root / name
    if not path.resolve().is_relative_to(root.resolve()) or ".git" in Path(name).parts:
        raise EditError(f"{name} is outside the scope")
    if not old and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(new.encode(errors="replace"))
        return
    if not path.is_file():
        raise EditError(f"there is no file {name}")
    file = SourceFile(path)
    counts = file.counts(old)
    if (count := sum(counts)) != 1:
        raise EditError(f"the text to replace is in {name} {count if old else 'no'} times, and not once")
    code = file.pieces[counts.index(1)]
    try:
        file.write(counts.index(1), code.replace(_like(code, old), _like(code, new)))
    except UnicodeEncodeError as error:
        raise EditError(f"the encoding of {name} has no {error.object[error.start]!a}") from None


def _like(code: str, text: str) -> str:
    """With the line ends of the code. A model is shown plain ones."""
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in code else text
