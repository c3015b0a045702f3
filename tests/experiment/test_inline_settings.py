"""Keyword arguments and variables as things to search."""

import json

import pytest

from autoresearch_nb import InputError
from autoresearch_nb.experiment.constants import find_constants, select, write_values
from autoresearch_nb.workflows.loop.optuna_proposer import next_values
from autoresearch_nb.workflows.loop.records import Trial

CELLS = [
    "%matplotlib inline\n!echo hi\nimport matplotlib.pyplot as plt\nfrom sklearn.model_selection import KFold as K",
    "depth = 3\nparts = 5\nlots = 42\nbins = 20\ntotal = 1\ntotal += 1\nparams = {'subsample': 1.0, 'verbose': 1}",
    "# größe\r\n%time model = SVC(C=1,\r\n    gamma=0.2, random_state=lots, max_iter=-1)\r\nfinal = SVC(C=1, gamma=0.7)",
    "%%time\nscore(Boost(max_depth=depth, **params), cv=K(parts), test_size=0.2, n_jobs=2, kernel='rbf')",
    "plt.figure(dpi=80)\nax.hist(x, bins=bins, alpha=0.5)\nplot_curve(width=2, box=dict(pad=0.3))\nRidge(alpha=2.0)",
    "%%bash\nrun(size=3)",
]


@pytest.fixture
def notebook(tmp_path):
    cells = [{"cell_type": "code", "metadata": {}, "source": source} for source in CELLS]
    (tmp_path / "n.ipynb").write_bytes(json.dumps({"cells": cells}, indent=1).replace("\n", "\r\n").encode())
    return tmp_path / "n.ipynb"


@pytest.fixture
def marked(tmp_path):
    def find(code, notes=None):
        (tmp_path / "a.py").write_text(code)
        found = find_constants(tmp_path, ["a.py"], note=(notes if notes is not None else []).append)
        return {constant.name: constant.space for constant in select(found, {})}

    return find


def test_a_models_settings_are_offered_and_the_scoring_is_held_back(notebook):
    found = find_constants(notebook.parent, ["n.ipynb"])
    assert {each.name: each.space for each in found if each.purpose == "model"} == {
        "depth": "1..12 log",
        "params.subsample": "0.25..1.0 log",
        "SVC.C": "0.01..100.0 log",
        "SVC.gamma": "0.002..20.0 log",
        "SVC.gamma#2": "0.007..70.0 log",
        "Ridge.alpha": "0.02..200.0 log",
    }
    assert {each.name: each.purpose for each in found if each.purpose != "model"} == {
        "parts": "evaluation",
        "score.test_size": "evaluation",
    }


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ({"alpha": ""}, ["Ridge.alpha"]),
        ({"gamma": "0.1..1"}, ["SVC.gamma", "SVC.gamma#2"]),
        ({"n.ipynb:score.test_size": ""}, ["score.test_size"]),
        ({"kernel": "rbf, linear", "dpi": ""}, ["score.kernel", "figure.dpi"]),
    ],
)
def test_anything_can_be_searched_by_name(notebook, wanted, names):
    assert [each.name for each in select(find_constants(notebook.parent, ["n.ipynb"], wanted), wanted)] == names


def test_a_seed_is_known_by_its_use(notebook):
    with pytest.raises(InputError, match="lots is a seed"):
        select(find_constants(notebook.parent, ["n.ipynb"], ["lots"]), {"lots": ""})


def test_the_same_setting_changes_everywhere_and_no_other_byte_does(notebook):
    before = notebook.read_bytes()
    (constant,) = select(find_constants(notebook.parent, ["n.ipynb"]), {"C": ""})
    for gamma in ("0.7", "0.0125"):  # its name holds even while it equals the other one
        write_values(notebook.parent, dict.fromkeys(constant.keys, "12.5") | {"n.ipynb:SVC.gamma": gamma})
    assert notebook.read_bytes() == before.replace(b"C=1,", b"C=12.5,").replace(b"gamma=0.2", b"gamma=0.0125")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("steps = [\n    PCA(n_components=8),  # tune: 2..24\n]", {"PCA.n_components": "2..24"}),
        ("('pca', PCA(8, random_state=0))  # tune: 2..24", {"PCA.1": "2..24"}),
        ("SVC(kernel='rbf', C=1)  # tune: rbf, linear", {"SVC.kernel": "'rbf', 'linear'"}),
        ("SVC(C=1.0, degree=3)  # tune: C=0.1..9 log; degree=2, 3", {"SVC.C": "0.1..9.0 log", "SVC.degree": "2, 3"}),
        ("f(\n    k=1,  # tune: 1..3\n)\ng(\n    k=2,  # tune: 1..4\n)", {"k": "1..3", "g.k": "1..4"}),
        ("def fit(rate=0.1):  # noqa  # tune: 0.1..0.5", {"fit.rate": "0.1..0.5"}),
        ("# Tune\n# old = 3  # tune: 1..4\ntext = '''\nx(1) # tune: 1..2\n'''", {}),
    ],
)
def test_a_mark_is_searched(marked, code, expected):
    assert marked(code) == expected


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("SVC(C=1, gamma=0.1)  # tune: 0.1..9", r"could mean C or gamma. Name it, as in `# tune: C=0.1..9`"),
        ("SVC(C=1)  # tune: gamma=0.1..9", "its line has no gamma"),
        ("depth = best_depth()  # tune: 1..9", "no plain value"),
        ("# tune: 1..9\ndepth = 3", "no plain value"),
        ("rate = 2**-5  # tune: 0.1..9", "several values"),
    ],
)
def test_or_it_is_refused_with_the_reason(marked, code, reason):
    with pytest.raises(InputError, match=reason):
        marked(code)


def test_a_mark_on_a_seed_or_on_protected_code_is_told_of(marked):
    notes = []
    assert marked("SEED = 1  # tune\n# autoresearch: protect\nN = 2  # tune\n", notes) == {}
    assert [note.partition("searched: ")[2] for note in notes] == [
        "it is a seed, and a better seed is only luck.",
        "it is protected.",
    ]


def test_none_can_be_searched_from(marked, tmp_path):
    assert marked("Tree(\n    max_depth=None,  # tune: 2..3\n)") == {"max_depth": "2..3"}
    baseline = Trial.model_construct(iteration=0, values={}, metric=1.0, guard="", status="baseline")
    values = next_values(find_constants(tmp_path, ["a.py"]), [baseline], 1, seed=1)
    write_values(tmp_path, values)
    write_values(tmp_path, values)
    assert f"max_depth={values['a.py:max_depth']}," in (tmp_path / "a.py").read_text()
    assert values["a.py:max_depth"] in ("2", "3")


def test_a_variable_that_cuts_the_data_to_size_is_not_offered(tmp_path):
    (tmp_path / "a.py").write_text(
        "AA = 40\nBB = 30\nCC = 20\nBATCH = 8\nKK = 5\nWIDTH = 3\n"
        "hidden[AA:] = -1\nrows = rng.choice(len(X), size=BB)\n"
        "def split():\n    return X[:CC], y[:CC]\n"
        "def nearest(x):\n    return order(x)[:KK]\n"
        "for at in starts:\n    step(X[at:at + BATCH], y[at:at + BATCH])\nnarrow = X[:, :WIDTH]\n"
    )
    found = find_constants(tmp_path, ["a.py"])
    assert {each.name for each in found if each.purpose == "evaluation"} == {"AA", "BB", "CC"}
    assert {each.name for each in found if each.purpose == "model"} == {"BATCH", "KK", "WIDTH"}
