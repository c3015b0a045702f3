"""The loop never moves its branch off a commit that it did not make."""

import pytest

import autoresearch_nb as ar
from autoresearch_nb.experiment import branch

USERS_CHANGES = {
    "amend": [("commit", "-qa", "--amend", "--no-edit")],
    "reword": [("commit", "-q", "--amend", "-m", "Mine\n\nvalue: 9 -> 8 (attempt 2)")],
    "add": [("commit", "-qam", "Mine\n\nIt follows up (attempt 2)")],
    "rebase": [("rebase", "-q", "--autostash", "--onto", "main", "HEAD~1", "-X", "theirs")],
    "reset to a gain": [("reset", "-q", "--hard", "HEAD~1")],
    "reset to the start": [("reset", "-q", "--hard", "main")],
}


def branch_of(project):
    return project.git("branch", "--list", "--format=%(refname:short)", "autoresearch/*")


def edit_branch(project, *commands):
    name = branch_of(project)
    project.git("checkout", "-q", name)
    project.write({"notes.md": "the user's\n"})
    for command in commands:
        project.git(*command)
    project.git("checkout", "-qf", "main")
    return project.git("rev-parse", name)


def values_on(project, name):
    commits = project.git("rev-list", "--reverse", f"main..{name}").split()
    return [int(project.git("show", f"{commit}:value.txt")) for commit in commits]


@pytest.mark.parametrize("change", USERS_CHANGES)
def test_what_the_user_did_to_the_branch_survives_reopening(project, change):
    run = project.loop(9, 8, 7, 6, iterations=2)
    name, users = branch_of(project), edit_branch(project, *USERS_CHANGES[change])
    run.reopen()
    assert (run.status, project.git("rev-parse", name)) == ("ERROR", users)
    assert f"{name} is not where the loop left it" in run.reason
    project.git("branch", "-m", name, "mine")
    assert run.resume().status == "BOUNDED"
    assert (values_on(project, name), project.git("rev-parse", "mine")) == ([9, 8, 7, 6], users)


@pytest.fixture
def interrupted(project, monkeypatch):
    """A run that ended after its second gain was on the branch, and before that was recorded."""
    advance = branch.advance

    def dying(top, name, old, new):
        advance(top, name, old, new)
        if old:
            raise OSError("killed")

    with monkeypatch.context() as patch:
        patch.setattr(branch, "advance", dying)
        return project.loop(9, 8, 7, iterations=3)


def test_a_commit_that_was_not_recorded_is_taken_up(project, interrupted):
    name = branch_of(project)
    unrecorded = project.git("rev-parse", name)
    assert interrupted.resume().status == "BOUNDED"
    assert (values_on(project, name), project.git("rev-parse", f"{name}~1")) == ([9, 8, 7], unrecorded)


@pytest.mark.parametrize("change", ["amend", "add"])
def test_an_unrecorded_commit_that_the_user_has_changed_stays(project, interrupted, change):
    users = edit_branch(project, *USERS_CHANGES[change])
    assert (interrupted.resume().status, project.git("rev-parse", branch_of(project))) == ("ERROR", users)


def test_a_commit_that_arrives_while_the_hooks_run_stays(project):
    run = project.loop(9, 8, iterations=1)
    name = branch_of(project)
    users = project.git("commit-tree", "main^{tree}", "-p", name, "-m", "Mine")
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\ngit update-ref refs/heads/{name} {users}\n"})
    (project.path / ".git/hooks/pre-commit").chmod(0o755)
    assert (run.reopen().status, project.git("rev-parse", name)) == ("ERROR", users)


def test_a_branch_in_the_middle_of_a_rebase_is_not_moved(project):
    run = project.loop(9, 8, iterations=1)
    name = branch_of(project)
    project.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "main", name)
    assert "is checked out" in run.reopen().reason
    assert values_on(project, name) == [9]


def test_a_branch_under_the_loop_s_name_is_not_taken_for_it(project):
    project.git("branch", "gains/mine")
    with pytest.raises(ar.RunError, match="gains/mine is in the way of gains"):
        branch.tip(project.path, "gains")
