"""Where a project keeps the tests of a file, and a name for a new test."""

import re
from pathlib import PurePosixPath

from autoresearch_nb.project.files import role
from autoresearch_nb.project.search import Index
from autoresearch_nb.workflows._shared.lookup import is_code, outline
from autoresearch_nb.workflows.blueprint import naming
from autoresearch_nb.workflows.blueprint.records import Place, Unit

_TEST_NAME = re.compile(r"(?:test_(.+)|(.+?)(?:[._-](?:test|spec)s?|Tests?)|tests?)")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")


def is_test(path: str) -> bool:
    return role(path) == "test" or holds_tests(path)


def holds_tests(path: str) -> bool:
    """Unlike the fixtures and helpers beside them."""
    return bool(_TEST_NAME.fullmatch(PurePosixPath(path).stem))


def _subject(path: str) -> str:
    """What a file is about: `sessions` for test_sessions.py, and for sessions/tests.py or sessions/__init__.py."""
    file = PurePosixPath(path)
    match = _TEST_NAME.fullmatch(file.stem)
    name = (match[1] or match[2] or "") if match else file.stem
    return file.parent.name or file.stem if name in ("", "__init__", "index", "mod") else name.lstrip("_")


def with_tests(index: Index, units: list[Unit], anchor: Place | None) -> list[Unit]:
    """Gives every criterion a test of its own, in the project's layout."""
    taken = set[tuple[str, str]]()
    for unit in units:
        code = [*unit.places, *(Place(path=path) for path in unit.create + unit.modify), *filter(None, [anchor])]
        usual = next(iter(unit.own_tests), "") or next((_tests_for(index, p) for p in code if is_code(p.path)), "")
        for each in unit.criteria:
            if each.is_by_model and bool(each.test_file) == bool(each.test_name):
                continue  # the model's test stands, unless the user has taken its file away
            each.test_file = each.test_file or usual
            each.test_name = _test_name(index, each.test_file, each.text, taken) if each.test_file else ""
        unit.new_tests = [path for path in unit.tests if not (index.root / path).exists()]
    return units


def _tests_for(index: Index, place: Place) -> str:
    """The file that is named after it, the one that has its name most, or else a new one."""
    source, subject = PurePosixPath(place.path), _subject(place.path)
    suffix = ".py" if source.suffix == ".ipynb" else source.suffix
    if suffix == ".rs":  # Rust keeps them in the file itself
        return place.path
    tests = [path for path in index.paths if path.endswith(_SCRIPTS if suffix in _SCRIPTS else suffix)]
    tests = [path for path in tests if is_test(path) and (holds_tests(path) or suffix in _SCRIPTS)]
    named = [path for path in tests if _subject(path) == subject]
    named.sort(key=lambda path: -len(set(PurePosixPath(path).parts) & set(source.parts)))
    users = [path for path in index.holders(place.name.rpartition(".")[2], exact=True) if path in tests]
    if found := [path for path in named if path in users] or named or users:
        return found[0]
    usual = (
        f"x_test{suffix}" if suffix == ".go" else f"x.test{suffix}" if suffix in _SCRIPTS else f"tests/test_x{suffix}"
    )
    like = PurePosixPath(next((path for path in tests if _subject(path) in PurePosixPath(path).stem), usual))
    stem = f"test_{subject}" if like.stem.startswith("test_") else like.stem.replace(_subject(str(like)), subject, 1)
    folder = source.parent if role(f"{like.parent}/a.c") == "source" else like.parent
    return str(folder / f"{stem}{like.suffix}")


def _test_name(index: Index, path: str, criterion: str, taken: set[tuple[str, str]]) -> str:
    """In the manner of the file's language, and unlike its tests and those in `taken`, to which it is added."""
    suffix, words = PurePosixPath(path).suffix, naming.file_stem(naming.telling(criterion)).split("-")
    present = {each.name for each in outline(index, path)}
    for parts in (words, [*words, str(len(taken) + 1)]):
        if suffix in (*_SCRIPTS, ".rb"):
            name = " ".join(parts)
        elif suffix in (".go", ".java", ".kt", ".cs", ".php"):
            name = ("Test" if suffix in (".go", ".cs") else "test") + "".join(map(str.title, parts))
        else:
            name = "_".join(["test", *parts])
        if (path, name) not in taken and name not in present:
            break
    taken.add((path, name))
    return name
