import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.probe.forms import setup_names
from autoresearch_nb.workflows.probe.options import ProbeOptions


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"topic": "--depth deep Topic: billing"}, {"topic": "billing", "depth": "deep"}),
        ({"topic": "Topic: billing --depth deep"}, {"topic": "billing", "depth": "deep"}),
        (
            {"topic": "Topic: Pay bills\nIterations: 4\nChain: plan, loop"},
            {"topic": "Pay bills", "iterations": 4, "chain": ["plan", "loop"]},
        ),
        (
            {"topic": "Pay bills --personas 8 --adversarial\nPersonas: 3"},
            {"topic": "Pay bills", "personas": 8, "adversarial": True},
        ),
        ({"topic": "Pay bills\nDepth: deep", "depth": "Shallow"}, {"topic": "Pay bills", "depth": "shallow"}),
        ({"topic": "Add dark mode: on by default"}, {"topic": "Add dark mode: on by default"}),
        (
            {"topic": "Pay", "adversarial": "false", "personas": "4", "scope": ""},
            {"topic": "Pay", "adversarial": False, "personas": 4},
        ),
    ],
)
def test_options_inside_the_topic_and_as_text(given, expected):
    assert ProbeOptions.parse(given).model_dump(exclude_unset=True, exclude={"repo"}) == expected


@pytest.mark.parametrize(
    ("given", "count"),
    [
        ({}, 7),
        ({"topic": "billing"}, 6),
        ({"topic": "billing", "mode": "interactive", "depth": "deep"}, 3),
        ({"topic": "billing", "mode": "interactive", "depth": "deep", "scope": "*"}, 0),
        ({"topic": "User resets password via email link"}, 0),
    ],
)
def test_setup_asks_less_the_more_is_given(given, count):
    assert len(setup_names(ProbeOptions.parse(given))) == count


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--repo", "nowhere"], "does not exist"),
        (["--scope", "lib/**"], "'lib/**' matches no file"),
        (["--personas", "9"], "from 3 to 8"),
        (["--depth", "bottomless"], "'shallow'"),
        (["--chain", "plann"], "Did you mean plan?"),
        (["--persons", "4"], "--persons"),
        (["--brief", "gone.md"], "Cannot read the brief"),
        (["--answers", "gone.yml"], "Cannot read the answers file"),
        (["--budget", "plenty"], "200k"),
        (["--model", "no-such-program"], "not a command that is installed"),
        (["--out", "README.md"], "is a file"),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_folder(command, shop, monkeypatch, arguments, message):
    monkeypatch.chdir(shop)
    code, out, err = command("probe", "Retry failed deliveries", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not (shop / "probe").exists()


def test_an_unknown_keyword_names_the_nearest(start):
    with pytest.raises(ar.InputError, match=r"no option 'persona'\. Did you mean personas\?"):
        start(persona=4)


def test_without_a_topic_and_a_person_it_says_so(start):
    with pytest.raises(ar.InputError, match="nobody to ask"):
        start(None)


def test_the_scope_confines_what_is_read(start):
    def folders(**options):
        return {place.partition("/")[0] for place in start(**options).ledgers["prior-art"].location if "/" in place}

    assert {"docs", "shop"} <= folders()
    assert folders(scope="docs/**") == {"docs"}
