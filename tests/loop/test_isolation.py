import venv

import pytest

import autoresearch_nb as ar


def statuses(run):
    return list(run.ledgers["results"].status[1:])


def users_side(project):
    paths = [
        path
        for path in project.path.rglob("*")
        if path.is_file() and not {".git", "loop"} & set(path.parts[len(project.path.parts) :])
    ]
    return {
        path: path.read_bytes() for path in [*paths, project.path / ".git/index", project.path / ".git/HEAD"]
    }, project.git("stash", "list")


def test_uncommitted_work_is_measured_and_never_touched(project):
    project.write({"notes.md": "stashed"}).git("stash", "-q")
    project.write({"value.txt": "30\n"}).git("add", "value.txt")
    project.write({"value.txt": "20\n", "notes.md": "edited\r\n", "todo.txt": "new", ".env": "KEY=1"})
    before = users_side(project)
    run = project.loop(25, 15, verify="test -e todo.txt -a -e .env && cat value.txt")
    assert (run.figures["baseline"], statuses(run)) == (20, ["discard", "keep"])
    assert users_side(project) == before
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert project.git("ls-tree", "--name-only", project.git("branch", "--list", "autoresearch/*")).split() == [
        "notes.md",
        "todo.txt",
        "value.txt",
    ]


@pytest.mark.parametrize("trouble", ["detached", "locked", "unborn", "subfolder", "branch"])
def test_unusual_repositories(project, trouble):
    keys = {}
    if trouble == "detached":
        project.git("checkout", "-q", "--detach")
    elif trouble == "locked":
        (project.path / ".git/index.lock").touch()
    elif trouble == "unborn":
        project.git("checkout", "-q", "--orphan", "new")
    elif trouble == "branch":
        project.git("branch", "autoresearch")
    else:
        keys = {"repo": project.write({"part/value.txt": "10"}).path / "part"}
    assert statuses(project.loop({"value.txt": "1", "other.txt": ""}, 5, **keys)) == ["rejected", "keep"]


def test_a_hook_that_refuses_is_heard_before_the_start_and_at_each_gain(project):
    project.write({".git/hooks/pre-commit": "#!/bin/sh\necho not today; exit 1\n"})
    (project.path / ".git/hooks/pre-commit").chmod(0o755)
    run = project.loop(5)
    assert (statuses(run), run.figures["best"]) == (["hook-blocked"], 10)
    assert "The pre-commit hook fails on the untouched project" in run._repr_html_()


def test_inputs_are_reachable_and_outputs_belong_to_one_reading(project):
    project.write({".gitignore": "data/\nout/\n*.ckpt\nnode_modules/\n"}, commit=True)
    project.write(
        {"data/x.csv": "1\n", "model.ckpt": "mine", "node_modules/left/index.js": "", "node_modules/.cache/a": "mine"}
    )
    (project.path / "out").mkdir()
    before = users_side(project)
    checks = 'test "$(cat model.ckpt data/x.csv)" = mine1 -a -e node_modules/left/index.js -a ! -e out/run -a ! -e data/cache'
    writes = "echo new > model.ckpt && touch out/run data/cache && echo 2 >> data/x.csv && mkdir -p node_modules/.cache && echo > node_modules/.cache/a && echo x >> notes.md"
    run = project.loop(9, {"value.txt": "8", "data/x.csv": "rigged"}, verify=f"{checks} && {writes} && cat value.txt")
    assert statuses(run) == ["keep", "keep"]
    assert users_side(project) == before


def test_an_agent_that_commits_or_switches_branches_moves_nothing_of_the_users(project):
    project.git("branch", "other")
    agent = "git checkout -q other; git checkout -q --detach; echo 3 > value.txt; git -c user.name=a -c user.email=a@b commit -qam x; git checkout -q -b mine$$; echo done"
    run = project.loop(proposer=None, agent=agent, iterations=1)
    assert statuses(run) == ["keep"]
    assert project.git("rev-parse", "other") == project.git("rev-parse", "main")


@pytest.fixture
def installed(project):
    """The project has an environment of its own, with its package installed as editable."""
    project.write(
        {"src/pkg/__init__.py": "N = 10\n", "run.py": "import pkg; print(pkg.N)\n", ".gitignore": ".venv/\n"},
        commit=True,
    )
    venv.create(project.path / ".venv", symlinks=True)
    (next(project.path.glob(".venv/lib/*/site-packages")) / "pkg.pth").write_text(str(project.path / "src"))
    return project


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_editable_install_leads_verify_and_the_guard_to_the_copy(installed, kind):
    if kind == "finder":
        (link,) = installed.path.glob(".venv/lib/*/site-packages/pkg.pth")
        link.with_name("__editable___pkg_finder.py").write_text(f"MAPPING = {{'pkg': '{link.read_text()}/pkg'}}")
        link.unlink()
    changes = [{"src/pkg/__init__.py": f"N = {number}\n"} for number in (0, 0, 1)]
    run = installed.loop(*changes, scope="src/**", verify="python run.py", guard="python -c 'import pkg; 1 / pkg.N'")
    assert (statuses(run), run.figures["best"]) == (["discard", "keep"], 1)


def test_an_installed_copy_is_caught_and_the_mend_works(installed):
    (link,) = installed.path.glob(".venv/lib/*/site-packages/pkg.pth")
    link.unlink()
    installed.write({"pkg/__init__.py": "N = 10\n"}, root=link.parent)
    keys = {"scope": ["src/**", "run.py"], "verify": "python run.py"}
    run = installed.loop(**keys)
    assert run.status == "ERROR"
    mend = run.reason.split("`")[1]
    assert statuses(
        installed.loop({"src/pkg/__init__.py": "N = 1\n"}, **keys | {"verify": f"{mend} python run.py"})
    ) == ["keep"]


def test_verify_runs_in_the_projects_environment(installed, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    assert statuses(
        installed.loop(1, verify='! python -c "import pandas" && test -z "$MPLBACKEND" && cat value.txt')
    ) == ["keep"]


def test_a_stale_result_file_is_caught_and_resume_checks_again(project):
    project.write({".gitignore": "result\n", "result": "10", "go.sh": "cat result"})
    run = project.loop(3, verify="sh go.sh")
    assert (run.status, "stale result file" in run.reason) == ("ERROR", True)
    project.write({"go.sh": "cat value.txt"})
    assert statuses(run.resume()) == ["keep"]


def test_a_branch_that_the_user_has_checked_out_is_not_moved(project):
    def look(attempt):
        project.git("checkout", "-q", project.git("branch", "--list", "autoresearch/*"))
        (attempt / "value.txt").write_text("1")

    run = project.loop(5, look)
    assert (run.status, project.git("status", "--porcelain", "-uno")) == ("ERROR", "")
    project.git("checkout", "-q", "main")
    assert statuses(run.resume()) == ["keep", "keep"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"direction": None}, "has no direction"),
        ({"direction": "up"}, "'higher' or 'lower'"),
        ({"scope": "lib/**"}, "matches no file"),
        ({"protect": "*.txt"}, "nothing in it may change"),
        ({"iterations": 0}, "from 1"),
        ({"gaurd": "true"}, "Did you mean guard"),
        ({"verify": "TOKEN=abcd1234efgh cat value.txt"}, "credential"),
        ({"proposer": "nowhere:propose"}, "cannot be loaded"),
    ],
)
def test_bad_input_leaves_no_folder(project, keys, message):
    with pytest.raises(ar.InputError, match=message):
        project.loop(**keys)
    assert not (project.path / "loop").exists()


def test_outside_git_it_says_what_to_do(project):
    (project.path / ".git").rename(project.path.parent / "gone")
    with pytest.raises(ar.InputError, match="Run `git init`"):
        project.loop()


def test_a_warning_needs_a_yes(project):
    run = project.loop(9, verify="chmod 777 notes.md; cat value.txt")
    assert (run.status, list(run.path.glob("checks/*"))) == ("NEEDS_ANSWERS", [])
    assert statuses(run.answer({"accept": "run"})) == ["keep"]
