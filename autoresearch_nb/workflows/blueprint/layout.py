"""Where a project keeps the tests of a file, and what it would call a new test."""

import math
import os
import re
from collections import Counter
from functools import lru_cache
from pathlib import PurePosixPath

from autoresearch_nb.repo.files import role
from autoresearch_nb.repo.reading import read
from autoresearch_nb.repo.search import Index
from autoresearch_nb.text.words import terms
from autoresearch_nb.workflows.blueprint import wording
from autoresearch_nb.workflows.blueprint.records import Place

_TEST_NAME = re.compile(r"(test_)(.+)()|()(.+?)([._-](?:test|spec)s?|Tests?)|(tests?)()()")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")
_USUAL = {
    ".go": "{folder}/{name}_test.go",
    ".rs": "tests/{name}.rs",
    ".rb": "test/{name}_test.rb",
    ".py": "tests/test_{name}.py",
    **{suffix: f"{{folder}}/{{name}}.test{suffix}" for suffix in _SCRIPTS},
}


def is_test(path: str) -> bool:
    return role(path) == "test" or bool(_TEST_NAME.fullmatch(PurePosixPath(path).stem))


@lru_cache(maxsize=100_000)
def _subject(path: str) -> str:
    """What a file is about: `sessions` for test_sessions.py, and for sessions/tests.py or sessions/__init__.py."""
    file = PurePosixPath(path)
    match = _TEST_NAME.fullmatch(file.stem)
    name = (match[2] or match[5] or "") if match else file.stem
    return file.parent.name if name in ("", "__init__", "index", "mod", "base") else name


def tests_for(index: Index, place: Place, lead: list[str]) -> str:
    """The file that tests this code most, or else a new one where the project's layout would put it."""
    source = PurePosixPath(place.path)
    suffixes = _SCRIPTS if source.suffix in _SCRIPTS else (".py",) if source.suffix == ".ipynb" else (source.suffix,)
    tests = [path for path in index.paths if path.endswith(suffixes) and role(path) == "test"]
    tests = [path for path in tests if _TEST_NAME.fullmatch(PurePosixPath(path).stem)] or [
        path for path in tests if not re.search(r"conftest|__init__|helper|util|fixture", path)
    ]
    if not place.is_new and (best := _existing(index, place, tests, lead)):
        return best
    name = _subject(place.path) or source.stem
    if not tests:
        usual = _USUAL.get(suffixes[0] if source.suffix == ".ipynb" else source.suffix, "tests/test_{name}{suffix}")
        return usual.format(folder=source.parent, name=name, suffix=source.suffix).removeprefix("./")
    # The nearest tests set the example, and of those the commonest form.
    nearest = max(len(os.path.commonpath([path, place.path])) for path in tests)
    forms: Counter[tuple[PurePosixPath, str, str]] = Counter()
    for path in (PurePosixPath(path) for path in tests if len(os.path.commonpath([path, place.path])) == nearest):
        match = _TEST_NAME.fullmatch(path.stem)
        prefix, ending = (match[1] or ("test_" if match[7] else ""), match[6] or "") if match else ("", "")
        is_beside = role(f"{path.parent}/a.c") == "source"
        forms[source.parent if is_beside else path.parent, prefix, ending + path.suffix] += 1
    folder, prefix, ending = forms.most_common(1)[0][0]
    return str(folder / f"{prefix}{name}{ending}")


def _existing(index: Index, place: Place, tests: list[str], lead: list[str]) -> str:
    subject, folders = set(terms(_subject(place.path))), set(terms(str(PurePosixPath(place.path).parent)))
    users = set(index.holders(place.name.partition(".")[0], exact=True)[:30]) if place.name else set()
    about = {path for term in subject for path in index.holders(term)[:30]}
    scores = {}
    for path in tests:
        own = set(terms(_subject(path)))
        if not (path in users or path in about or (own and own == subject)):
            continue
        names = [set(terms(each.name)) for each in read(index.root, path).definitions if "test" in each.name.lower()]
        score = 5.0 * (own == subject) + 1.0 * bool(own & subject) + 2 * (path in users)
        score += math.log1p(sum(bool(subject) and subject <= name for name in names))
        score += 1.5 * (score >= 2 and any(bool(lead) and set(lead) <= name for name in names))
        scores[path] = score + 0.7 * len(folders & set(terms(path))) * (score >= 2)
    best = max(scores, key=scores.__getitem__, default="")
    return best if best and scores[best] >= 2 else ""


def name_of_test(path: str, criterion: str, taken: set[tuple[str, str]]) -> str:
    """In the manner of the file's language, and unlike every name in `taken`, to which it is added."""
    suffix = PurePosixPath(path).suffix
    longer = (wording.name_words(criterion, limit) for limit in (8, 12, 20))
    for words in [*longer, [*wording.name_words(criterion, 8), str(len(taken))]]:
        if suffix in (*_SCRIPTS, ".rb"):
            name = " ".join(words)
        elif suffix in (".go", ".java", ".kt", ".cs", ".php"):
            name = ("Test" if suffix in (".go", ".cs") else "test") + "".join(map(str.title, words))
        else:
            name = "_".join(["test", *words])
        if (path, name) not in taken:
            break
    taken.add((path, name))
    return name
