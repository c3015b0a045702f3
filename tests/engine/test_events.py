"""Stored tags, and what is said when a journal and the code do not fit each other."""

import json
import types

import pytest

import autoresearch_nb as ar
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.journal import own_version
from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.registry import WORKFLOWS
from autoresearch_nb.workflows import workflow_named
from autoresearch_nb.workflows.probe import events, steps
from autoresearch_nb.workflows.probe.state import ProbeState

ANSWERS = {"r1q3": "Payloads are at most 1 MB"}
# What release 0.1.0 stores, besides the engine's own Refused, ModelChosen and ChainChosen.
RELEASED = {
    "probe": "Configured Grounded RoundDrafted AnswersCaptured AtomsExtracted AtomsReviewed RoundCompleted SpecWorded Finished Reopened",
    "plan": "Decided Surveyed Suggested Checked GuardsChecked Rejected Revised Finished",
    "loop": "Opened Started Attempted Revised Finished Reopened",
    "converge": "Located Opened Reviewed Fixed Reverted Decided Finished Reopened UndoAsked Undone",
    "research": "Intake Planned Researched Categorised Decided Closed",
    "blueprint": "Requested ModeChosen Opened FateChosen Scoped Surveyed Researched Proposed ApproachChosen Decomposed Designed Planned Gated Confirmed EditWanted Edited Saved TasksDecided TasksSaved Aborted Resumed",
}


def edit(run, old, new):
    journal = run.path / "journal.jsonl"
    text = journal.read_text()
    assert old in text
    journal.write_text(text.replace(old, new, 1))


def made_by(run, version):
    edit(run, f'"version": "{own_version()}"', f'"version": "{version}"')


@pytest.fixture
def broken_apply(monkeypatch):
    apply = ProbeState.apply

    def broken(state, event):
        apply(state, event)
        if isinstance(event, events.RoundCompleted) and state.round_number:
            raise KeyError("slip")

    return lambda patch: patch.setattr(ProbeState, "apply", broken)


@pytest.mark.parametrize("name", RELEASED)
def test_every_released_tag_is_still_read(name):
    assert set(workflow_named(name).event_types()) >= {*RELEASED[name].split(), "Refused", "ModelChosen", "ChainChosen"}


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_workflow_has_the_name_of_its_line_and_its_function_has_its_options(name):
    workflow, function = workflow_named(name), getattr(ar, name)
    assert (workflow.name, function.__name__) == (name, name)
    assert all(f"\n    {option}: " in function.__doc__ for option in workflow.options.descriptions())
    with pytest.raises(TypeError, match=f"takes its {workflow.options.subject} once"):
        function("one", **{workflow.options.subject: "two"})


def test_an_event_needs_a_tag_of_its_own():
    with pytest.raises(TypeError, match="tag"):
        type("Untagged", (Event,), {})

    class Done(Event, tag="Finished"): ...

    clashing = types.SimpleNamespace(events=types.SimpleNamespace(Done=Done))
    with pytest.raises(TypeError, match="Done has the tag of Finished"):
        Workflow.event_types(clashing)


def test_a_fault_in_apply_is_not_called_damage(start, broken_apply, monkeypatch):
    run = start().answer(ANSWERS)
    with monkeypatch.context() as patch:
        broken_apply(patch)
        with pytest.raises(
            ar.RunError, match=r"A fault in autoresearch-nb.*RoundCompleted \(KeyError: 'slip'\)"
        ) as raised:
            ar.load(run.path)
    assert "damaged" not in str(raised.value)
    assert "delete" not in str(raised.value)
    assert isinstance(raised.value.__cause__, KeyError)


def test_an_event_that_cannot_be_applied_is_not_stored_and_no_answer_is_lost(start, broken_apply, monkeypatch):
    run, whole = start(), start().answer(ANSWERS)
    with monkeypatch.context() as patch:
        broken_apply(patch)
        run.answer(ANSWERS)
        assert (run.status, ar.load(run.path).status) == ("ERROR", "ERROR")
        assert "KeyError: 'slip'" in run.reason
    assert run.resume().ledgers["constraints"].equals(whole.ledgers["constraints"])
    assert ar.load(run.path).reproduce().identical


@pytest.mark.parametrize(("version", "words"), [("99.0", "version 99.0, which is newer"), ("0.1.0", "damaged at line")])
@pytest.mark.parametrize(("old", "new"), [('"name": "Grounded"', '"name": "Mapped"'), ('"topic":', '"theme":')])
def test_what_only_a_newer_version_knows_asks_for_an_upgrade(start, version, words, old, new):
    run = start()
    made_by(run, version)
    edit(run, old, new)
    with pytest.raises(ar.InputError, match=words):
        ar.load(run.path)


@pytest.mark.parametrize("later", [lambda state, drafts: 1 / 0, lambda state, drafts: events.RoundDrafted(number=1)])
def test_reproduce_names_another_version_when_the_rules_have_changed(start, later, command, monkeypatch):
    run = start().answer(ANSWERS)
    made_by(run, "0.1.0")
    assert ar.load(run.path).reproduce().identical
    monkeypatch.setattr(steps, "synthesise", later)
    result = json.loads(command("reproduce", run.path, "--json")[1])
    assert result["difference"].startswith(f"This run was made by another version (0.1.0; this is {own_version()})")
    assert "damaged" not in result["difference"]
    made_by_this = (run.path / "journal.jsonl").read_text().replace('"0.1.0"', f'"{own_version()}"', 1)
    (run.path / "journal.jsonl").write_text(made_by_this)
    assert "another version" not in ar.load(run.path).reproduce().difference
