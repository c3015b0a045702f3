"""What other tools have written, as the input to a plan."""

import json

import pytest

import autoresearch_nb as ar
from autoresearch_nb.chain import handoff_reader
from autoresearch_nb.engine.context import ChainContext, Statement
from autoresearch_nb.experiment.assumptions import disproved

CONSTRAINTS = """\
# Probe Constraints — Queue rework

## Glossary

- Job: one unit of work.

## Topic

Shorten the queue
of pending jobs.

Mode: interactive

## Category A

- **A1 (HIGH)** Keep the **public** interface
  as it is.
  _Evidence: user — "do not break it"_
- A note that is no rule.

| ID | Description | Type |
|---|---|---|
| B-2 | Workers never restart. | Assumption |

## Open questions

- **Q1** Who owns the queue?
"""


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return handoff_reader.read([tmp_path / name])


@pytest.mark.parametrize("saved", [CONSTRAINTS.encode(), CONSTRAINTS.replace("\n", "\r\n").encode("utf-16")])
def test_constraints_in_markdown(tmp_path, saved):
    known = read(tmp_path, "constraints.md", saved)
    assert known.topic == "Shorten the queue of pending jobs."
    assert [(statement.kind, statement.text) for statement in known.statements] == [
        ("constraint", "Keep the public interface as it is."),
        ("assumption", "Workers never restart."),
    ]
    assert known.open_questions == ["Who owns the queue?"]


def test_prose_in_a_handoff_is_never_taken_for_a_value(tmp_path):
    config = {
        "goal": "Tidy the queue",
        "scope": "lib/**/*.ex, test/*.exs (but, for now, not the helpers)",
        "metric": "All tests pass; the interface is unchanged",
        "direction": "minimize_complexity_keep_behaviour",
        "verify": ["mix test", "mix credo"],
        "guard": "make sure that nothing breaks",
    }
    findings = {"rounds": 4, "categories": ["style"], "open_points": ["Who pays?"], "top_constraints": ["No macros"]}
    known = read(tmp_path, "handoff.json", {"source": "probe", "config": config, "findings": findings})
    assert known.config == {
        "goal": "Tidy the queue",
        "scope": ["lib/**/*.ex", "test/*.exs"],
        "guard": "mix test && mix credo",
    }
    assert (known.limits, known.open_questions) == (["No macros"], ["Who pays?"])
    assert known.texts("success") == ["All tests pass", "the interface is unchanged"]


def test_a_plan_starts_from_a_folder_of_another_tool(project, tmp_path):
    config = {
        "goal": "Lower it",
        "scope": ["value.txt"],
        "metric": "jobs",
        "direction": "lower_is_better",
        "verify": "cat value.txt",
    }
    read(tmp_path, "handoff.json", {"source": "loop", "config": config, "findings": [{"title": "Sorting is slow"}]})
    read(tmp_path, "constraints.md", CONSTRAINTS.encode())
    plan = ar.plan(tmp_path, repo=project.path, guard="none", launch=False)
    written = json.loads((plan.path / "handoff.json").read_text())["config"]
    assert (plan.figures["baseline"], written["direction"]) == (10, "lower")
    assert written["approach"] == ["Sorting is slow", "Keep the public interface as it is.", "Workers never restart."]


def test_a_plan_starts_from_a_pasted_block(project, command):
    block = "```\n$autoresearch\nGoal: Lower it\nScope: value.txt\nMetric: jobs (lower is better)\nVerify: cat value.txt\nGuard: none\n```"
    code, out, _ = command("plan", block, "--repo", project.path, "--json")
    assert (code, json.loads(out)["baseline"], json.loads(out)["questions"][0]["id"]) == (3, 10, "launch")


@pytest.mark.parametrize(
    ("content", "problem"),
    [(b'{"source":\n', "line 1: not a valid handoff"), (b"[1]", "no JSON object"), (b"{}", "holds no topic")],
)
def test_a_bad_handoff_is_refused(tmp_path, content, problem):
    with pytest.raises(ar.InputError, match=problem):
        read(tmp_path, "handoff.json", content)


@pytest.mark.parametrize(
    ("assumed", "metric", "baseline", "best", "is_revised"),
    [
        ("Latency is about 200 ms today.", "latency ms", 480, 400, True),
        ("Latency is about 200 ms today.", "latency ms", 215, 100, False),
        ("Latency is under 1 s.", "latency ms", 480, 400, False),
        ("Latency is under 1 s.", "latency", 480, 400, False),
        ("The build takes under a minute.", "build seconds", 95, 80, True),
        ("The deploy takes under a minute.", "build seconds", 95, 80, False),
        ("Coverage is above 80%.", "coverage", 61.5, 85, True),
        ("Accuracy is above 80%.", "accuracy", 0.9, 0.95, False),
        ("There are no lint errors.", "lint errors", 12, 0, True),
        ("The loss can go below 0.1.", "loss", 0.9, 0.5, False),
        ("The loss cannot go below 0.6.", "loss", 0.9, 0.5, True),
    ],
)
def test_only_a_measurement_of_the_same_thing_revises_an_assumption(assumed, metric, baseline, best, is_revised):
    known = ChainContext(statements=[Statement(kind="assumption", text=assumed)])
    assert len(list(disproved(known, metric, "loop", 0, baseline, best))) == is_revised


def test_a_probes_background_is_passed_on_as_the_motivation(start):
    brief = "Partners miss events.\n\n- Each attempt is logged.\n- No new dependencies."
    run = start(brief=brief).finish()
    known = json.loads((run.path / "handoff.json").read_text())["known"]
    assert known["motivation"] == "Partners miss events."
    assert [statement["text"] for statement in known["statements"]] == [
        "Each attempt is logged.",
        "No new dependencies.",
    ]


def test_a_table_of_constraints_by_itself_reaches_the_plan(project, tmp_path):
    table = tmp_path / "260412-0930-lower-the-value" / "constraints.tsv"
    table.parent.mkdir()
    table.write_text("atom\ttype\nNo new dependencies.\tConstraint\n")
    config = {name: value for name, value in project.config(guard="none", launch=False).items() if name != "goal"}
    run = ar.plan(table, **config)
    written = (run.path / "autoresearch-config.yml").read_text()
    assert "lower the value" in written
    assert "No new dependencies." in written
