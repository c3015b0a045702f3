import pytest

from autoresearch_nb import InputError
from autoresearch_nb.experiment.constants import find_constants, select, write_values
from autoresearch_nb.experiment.protection import Rules

SOURCE = (
    "RATE = 1e-3  # tune: 1e-5..0.1 log\r\nDEPTH: int = 4\r\nSEED = 7  # tune\r\nkind = 'a'  # tune: a, b\r\nFAST = "
    "True # tune\r\n"
    "def f():\r\n    size = 8  # tune: 1..64\r\n    i = 0\r\n# autoresearch: protect\r\nTEST_SIZE = 100  # tune\r\n# "
    "autoresearch: end\r\n"
)


@pytest.fixture
def constants(tmp_path):
    (tmp_path / "a.py").write_bytes(SOURCE.encode())
    (tmp_path / "b.js").write_text("export const LIMIT = 20; // tune: 10, 20, 40\n")
    return find_constants(tmp_path, ["a.py", "b.js"])


def test_marks_ranges_and_offers_but_no_seed_and_nothing_protected(constants):
    assert {constant.name: (constant.space, constant.is_marked) for constant in constants} == {
        "RATE": ("1e-05..0.1 log", True),
        "kind": ("'a', 'b'", True),
        "FAST": ("True, False", True),
        "size": ("1..64", True),
        "LIMIT": ("10, 20, 40", True),
        "DEPTH": ("1..16 log", False),
    }


def test_only_the_value_changes(constants, tmp_path):
    write_values(tmp_path, {"a.py:RATE": "0.02", "a.py:size": "16"})
    assert (tmp_path / "a.py").read_bytes().decode() == SOURCE.replace("= 1e-3", "= 0.02").replace("= 8", "= 16")


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"SEED": ""}, "is a seed"),
        ({"DEPHT": ""}, "Did you mean DEPTH"),
        ({"DEPTH": "9..1"}, "must rise"),
        ({"DEPTH": "os.getpid(), 2"}, "cannot be searched"),
    ],
)
def test_bad_searches(constants, wanted, message):
    with pytest.raises(InputError, match=message):
        select(constants, wanted)


def test_a_windows_path_is_protected_too():
    assert Rules(scope=["**"], globs=["checks/**"]).objection("checks\\a.py") == "checks/a.py is protected"


def test_a_macro_is_a_constant(tmp_path):
    (tmp_path / "a.c").write_text("#define BLOCK 16 // tune: 8, 32\n# OLD = 3\n")
    assert [(c.name, c.space) for c in find_constants(tmp_path, ["a.c"])] == [("BLOCK", "8, 32")]
    write_values(tmp_path, {"a.c:BLOCK": "32"})
    assert (tmp_path / "a.c").read_text().startswith("#define BLOCK 32 //")
