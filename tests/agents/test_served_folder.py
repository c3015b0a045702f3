import json

import pytest

import autoresearch_nb as ar

OUTSIDE = "leads outside"


@pytest.fixture
def outside(tmp_path, project):
    folder = tmp_path / "outside"
    files = {"a.md": "# A\n", "c.yml": "goal: x\n", "p.py": "", "log.tsv": "metric\tstatus\n1\tkeep\n"}
    project.write(files, root=folder)
    (project.path / "link").symlink_to(folder)
    project.write({"far.yml": f"repo: {folder}\n", "linked.yml": f"link: {folder}\n", "docs/a.md": "# A\n"})
    return folder


@pytest.mark.parametrize(
    ("workflow", "given"),
    [
        ("probe", {"topic": "Retry", "repo": ".."}),
        ("probe", {"topic": "Retry", "brief": "link/a.md"}),
        ("probe", {"topic": "Retry", "brief": "OUT/missing.md"}),
        ("probe", {"topic": "Retry", "out": "OUT/new"}),
        ("probe", {"topic": "Retry", "scope": ["../../*"]}),
        ("probe", {"topic": "OUT"}),
        ("converge", {"paths": ["link"]}),
        ("converge", {"paths": "docs,OUT/a.md"}),
        ("converge", {"paths": ["l*/a.md"]}),
        ("converge", {"paths": ["docs"], "review": "OUT/a.md"}),
        ("loop", {"config": "link/c.yml"}),
        ("loop", {"config": "far.yml", "repo": None}),
        ("loop", {"config": "linked.yml"}),
        ("loop", {"proposer": "OUT/p.py:f"}),
    ],
)
def test_no_option_leads_outside(agent, project, options, outside, workflow, given):
    given = json.loads(json.dumps(given).replace("OUT", str(outside)))
    if given.get("config") == "far.yml":
        given["config"] = str(project.path / "far.yml")
    usual = options() if workflow == "loop" else {"repo": str(project.path)}
    with pytest.raises(ar.InputError, match=OUTSIDE):
        agent.start(workflow=workflow, options=usual | given)
    assert (len(list(outside.iterdir())), (project.path / workflow).exists()) == (4, False)


def test_a_run_is_not_written_through_a_link(agent, project, options, outside):
    (project.path / "loop").symlink_to(outside)
    with pytest.raises(ar.InputError, match=OUTSIDE):
        agent.start(workflow="loop", options=options())
    assert len(list(outside.iterdir())) == 4


def test_no_argument_leads_outside(agent, project, outside, start):
    project.write(
        {
            "handoff.json": json.dumps(
                {
                    "version": "2.1.0",
                    "source": "loop",
                    "tool": "loop",
                    "config": {"metric": "m"},
                    "results_tsv": str(outside / "log.tsv"),
                }
            )
        }
    )
    theirs = start().path
    (project.path / "copy").mkdir()
    (project.path / "copy/journal.jsonl").symlink_to(theirs / "journal.jsonl")
    calls = [
        ("read_results", {"path": str(project.path / name)}) for name in ("link/log.tsv", "handoff.json", "l*/*.tsv")
    ]
    calls += [("runs", {"repo": str(outside)}), ("show", {"run": str(project.path / "copy")})]
    calls += [(tool, {"run": str(theirs)}) for tool in ("show", "read", "steer", "stop", "resume", "answer")]
    for tool, arguments in calls:
        with pytest.raises(ar.InputError, match=OUTSIDE if "*" not in str(arguments) else "Cannot read|" + OUTSIDE):
            agent.call(tool, **arguments)


def test_nothing_in_a_runs_folder_leads_outside(agent, served, project, options, outside):
    run = agent.start(workflow="loop", options=options(accept=True))["run"]
    (served / run / "attempts").symlink_to(outside)
    for name in ("attempts/a.md", "../../notes.md", str(outside / "a.md")):
        with pytest.raises(ar.InputError, match="no ledger, file or request"):
            agent.read(run=run, name=name)
    with pytest.raises(ar.InputError, match=OUTSIDE):
        agent.resume(run=run)


def test_text_that_only_looks_like_a_path_is_taken(agent, project):
    project.write({"lib/a.py": "X = 1\n"})
    given = {"topic": "/health is slow", "scope": ["/lib/**"], "repo": str(project.path), "model": "none"}
    assert agent.start(workflow="probe", options=given)["status"] == "NEEDS_ANSWERS"
