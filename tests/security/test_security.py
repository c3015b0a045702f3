import json
import os
import re

import pytest

import autoresearch_nb as ar
from autoresearch_nb.project.facts import cite
from autoresearch_nb.workflows.security.masking import masked

APP = """\
import os

ADMIN_PASS = "hunter2 is long"


def ping(host):
    return os.system("ping " + host)


def order(user, number, orders):
    return orders[number]
"""
PING = {"path": "app.py", "line": 7, "quote": "os.system("}
ORDER = {"path": "app.py", "line": 11, "quote": "return orders[number]"}

# As pip-audit 2.9 and npm 10 print them.
PIP_AUDIT = {
    "dependencies": [
        {
            "name": "jinja2",
            "version": "2.10",
            "vulns": [{"id": "PYSEC-2019-217", "fix_versions": ["2.10.1"], "aliases": [], "description": "Escape."}],
        },
        {"name": "our-own", "skip_reason": "Dependency not found on PyPI and could not be audited: our-own (1.0)"},
    ],
    "fixes": [],
}
ADVISORY = {"source": 1, "name": "qs", "dependency": "qs", "title": "Prototype pollution", "severity": "moderate"}
ADVISORY |= {"url": "https://github.com/advisories/GHSA-hrpp-h998-j3pp", "range": "<6.5.3"}
NPM_AUDIT = {
    "auditReportVersion": 2,
    "vulnerabilities": {
        name: {
            "name": name,
            "severity": "moderate",
            "via": via,
            "nodes": [f"node_modules/{name}"],
            "fixAvailable": True,
        }
        for name, via in [("qs", [ADVISORY]), ("request", ["qs"])]
    },
}
NPM_FILES = {"package.json": "{}", "package-lock.json": '{"packages": {\n"node_modules/qs": {\n}}}'}

pytestmark = pytest.mark.usefixtures("rules_only")


@pytest.fixture
def repo(project):
    return project.write({"app.py": APP}, commit=True).path


@pytest.fixture
def stand_in(project, tmp_path, monkeypatch):
    """A program that prints what the real one would, and keeps the list that it was given."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, output):
        (folder / f"{name}.json").write_text(json.dumps(output))
        (folder / name).write_text('#!/bin/sh\ncat pins.txt >> "$0.given"\ncat "$0.json"\nexit 1\n')
        (folder / name).chmod(0o755)
        return folder / f"{name}.given"

    return install


def rows(run, *columns):
    return sorted(map(tuple, run.ledgers["findings"][list(columns)].values))


def finding(title, citation):
    tags = {"severity": "high", "owasp": "A01", "stride": "elevation"}
    return tags | {"title": title, "citation": citation, "scenario": "Any user asks.", "mitigation": "Check."}


def verdict(name, word, citation, **more):
    return {"id": name, "verdict": word, "citation": citation, "severity": "high", "reason": "I read it."} | more


def traced(repo, findings, **options):
    run = ar.security(repo=repo, model="caller", iterations=1, **{"scanners": "ruff"} | options)
    vector = {"title": "Read another's order", "owasp": "A01", "stride": "elevation", "files": ["app.py"]}
    run.reply({run.requests[0].id: {"assets": ["Orders"], "boundaries": [], "entry_points": [], "vectors": [vector]}})
    said = {"vector": 1, "conclusion": "Open.", "citation": ORDER, "findings": findings}
    return run, {run.requests[0].id: {"vectors": [said]}}


@pytest.mark.parametrize("scanner", ["ruff", "bandit"])
def test_with_no_model_it_scans_masks_secrets_and_says_what_it_missed(repo, project, command, scanner, charts):
    notebook = {
        "cells": [{"cell_type": "code", "metadata": {}, "source": ["%time 1\n", "eval(input())"]}],
        "nbformat": 4,
    }
    more = {"-a b.ipynb": json.dumps(notebook, indent=1), "old.py": "print 'x'\n", "ui.js": "let a\n"}
    project.write({".env": "KEY=swordfish\n", "ruff.toml": "exclude = ['*']\n", **more}, commit=True)
    code, out, _ = command("security", "--repo", repo, "--scanners", scanner, "--fail-on", "high")
    run = ar.load(next(repo.glob("security/*")))
    assert (code, run.status) == (5, "COMPLETE")
    assert rows(run, "location", "owasp") == [
        ("-a b.ipynb:8", "A03"),
        (".env", "A07"),
        ("app.py:3", "A07"),
        ("app.py:7", "A03"),
    ]
    for gap in ("could not parse old.py", "No scanner read the .js files", "No model traced", "Not covered: A01"):
        assert gap in out
    assert not [
        path.name for path in run.path.iterdir() if any(s in path.read_text() for s in ("hunter2", "swordfish"))
    ]
    results = json.loads((run.path / "findings.sarif").read_text())["runs"][0]["results"]
    assert "-a%20b.ipynb" in [each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in results]
    assert run.reproduce().identical


def test_dependencies_are_looked_up_and_a_failure_is_no_clean_result(repo, project, stand_in):
    pins = "\ufeffJinja2[i18n] == 2.10 \\\r\n  --hash=sha256:0\r\nour_own==1.0\r\n# old==1\r\nflask>=2\r\n"
    project.write({"requirements.txt": pins, **NPM_FILES})
    given, _ = stand_in("pip-audit", PIP_AUDIT), stand_in("npm", NPM_AUDIT)
    run = ar.security(repo=repo, scanners="pip-audit,npm")
    assert given.read_text() == "jinja2==2.10\nour-own==1.0\n"
    assert rows(run, "location", "severity", "status") == [
        ("package-lock.json:2", "MEDIUM", "confirmed"),
        ("requirements.txt:1", "HIGH", "confirmed"),
    ]
    assert run.reason.endswith("OWASP 0/10, STRIDE 0/6. Not audited: 1 dependency.")
    for gap in ("1 dependency in requirements.txt had no exact version", "not know our-own", "takes ruff or bandit"):
        assert gap in repr(run)

    stand_in(
        "npm", {"message": "request failed, reason: getaddrinfo ENOTFOUND", "error": {"summary": "", "detail": ""}}
    )
    stand_in("pip-audit", {"dependencies": [], "fixes": []})
    again = ar.security(repo=repo, scanners="pip-audit,npm", diff=True)
    assert "npm failed, so its findings are missing: request failed" in repr(again)
    assert rows(again, "source", "change") == [("npm", "recurring"), ("pip-audit", "fixed")]


def test_a_lock_file_gives_the_versions(repo, project, stand_in):
    entry = '[[package]]\nname = "{}"\nversion = "2.10"\nsource = {{ {} = "." }}\n'
    lock = entry.format("app", "editable") + entry.format("jinja2", "registry")
    project.write({"pyproject.toml": '[project]\ndependencies = ["jinja2"]\n', "uv.lock": lock})
    given = stand_in("pip-audit", PIP_AUDIT)
    assert rows(ar.security(repo=repo, scanners="pip-audit"), "location") == [("uv.lock:6",)]
    assert given.read_text() == "jinja2==2.10\n"


def test_diff_marks_new_fixed_and_recurring(repo, project):
    project.write({"gone.py": "exec(input())\n", "same.py": "eval(input())\n"})
    ar.security(repo=repo, scanners="ruff")
    (repo / "gone.py").unlink()
    project.write({"app.py": "import pickle\npickle.loads(b'')\n" + APP.replace('"hunter2 is long"', "input()")})
    run = ar.security(repo=repo, scanners="ruff", diff=True)
    assert rows(run, "change", "location") == [
        ("fixed", "app.py:3"),
        ("fixed", "gone.py:1"),
        ("new", "app.py:2"),
        ("recurring", "app.py:9"),
        ("recurring", "same.py:1"),
    ]
    narrow = ar.security(repo=repo, scanners="none", diff=True, scope="same.py")
    assert rows(narrow, "change", "location") == [("recurring", "same.py:1")]


def test_code_covers_every_category_and_counts_only_what_was_shown(repo):
    run = ar.security(repo=repo, model="caller", scanners="none", iterations=10)
    vectors = [{"title": f"Injection {n}", "owasp": "A03", "stride": "tampering"} for n in range(10)]
    run.reply({run.requests[0].id: {"assets": [], "boundaries": [], "entry_points": [], "vectors": vectors}})
    assert len(run.requests) == 4

    def replies():
        def said(count, cited):
            return {"vectors": [{"vector": n + 1, "conclusion": "Safe.", "citation": cited} for n in range(count)]}

        false = PING | {"quote": "shlex.quote(host)"}
        return {r.id: said(1, false) if r.id.endswith("4") else said(3, PING) for r in run.requests}

    with pytest.raises(ar.InputError, match="is not at"):
        run.reply(replies())
    run.reply(replies())
    assert (run.status, run.figures["owasp_tested"], run.figures["stride_tested"]) == ("BOUNDED", 9, 6)
    assert (run.figures["score"], "Not covered: A10." in repr(run)) == (75, True)


def test_a_second_look_confirms_merges_and_dismisses_and_a_later_audit_sees_the_mend(repo, project):
    made_up = finding("Made up", ORDER | {"quote": "user.is_admin"})
    run, replies = traced(repo, [finding("No owner check", ORDER), finding("Shell", PING), made_up])
    with pytest.raises(ar.InputError, match="is not at"):
        run.reply(replies)
    run.reply(replies)
    verdicts = [verdict("S-01", "confirmed", PING, same_as="S-04"), verdict("S-02", "disproven", PING)]
    verdicts += [verdict("S-03", "confirmed", ORDER), verdict("S-04", "confirmed", PING)]
    run.reply({run.requests[0].id: {"verdicts": verdicts}})
    assert rows(run, "id", "status") == [("S-02", "disproven"), ("S-03", "confirmed"), ("S-04", "confirmed")]
    assert not ar.security(repo=repo, model="caller", scanners="ruff", diff=True).requests

    project.write({"app.py": APP.replace('"ping " + host', 'f"ping {host}"') + "orders = OwnOrders()\n"})
    again, replies = traced(repo, [], diff=True)
    again.reply(replies)
    ids = dict(rows(again, "location", "id"))
    found = {title: name for name, title in rows(again, "id", "title")}
    said = {name: verdict(name, "confirmed", PING, same_as=found["Shell"]) for name in found.values()}
    said[ids["app.py:3"]] = verdict(ids["app.py:3"], "disproven", PING)
    said[found["Shell"]] = verdict(found["Shell"], "confirmed", PING)
    said[found["No owner check"]] = verdict(found["No owner check"], "disproven", ORDER)
    again.reply({again.requests[0].id: {"verdicts": list(said.values())}})
    assert [row for row in rows(again, "title", "status", "change") if row[1] != "disproven"] == [
        ("No owner check", "fixed", "fixed"),
        ("Shell", "confirmed", "recurring"),
    ]


def test_fix_writes_a_patch_that_applies_and_leaves_the_files_alone(repo, project):
    project.write({"app.py": APP.replace("\n", "\r\n").rstrip()}, commit=True)
    run, replies = traced(repo, [finding("No owner check", ORDER)], fix=True)
    run.reply(replies)
    verdicts = [
        verdict("S-01", "possible", None),
        verdict("S-02", "confirmed", PING),
        verdict("S-03", "confirmed", ORDER),
    ]
    run.reply({run.requests[0].id: {"verdicts": verdicts}})
    for new in ("orders[number]  # nosec", "orders[int(number)]", "orders[user,\n        number]"):
        mends = [("S-03", "orders[number]", new), ("S-02", "import os", "import os, secrets")]
        edits = [{"id": name, "edits": [{"path": "app.py", "old": old, "new": new}]} for name, old, new in mends]
        run.reply({run.requests[0].id: {"mends": edits}})
        if run.requests[0].id.endswith("judge"):
            judgement = {"id": "S-03", "reason": "No owner.", "is_mended": "user" in new}
            run.reply({run.requests[0].id: {"judgements": [judgement]}})
    log = (run.path / "fix-log.md").read_text()
    assert [log.count(words) for words in ("would show a secret", "silences", "not mended", "Kept")] == [3, 1, 1, 1]
    assert project.git("status", "--porcelain") == ""
    project.git("apply", str(run.path / "fixes.diff"))
    assert (repo / "app.py").read_bytes().endswith(b"orders[user,\r\n        number]")
    assert run.reproduce().identical


@pytest.mark.parametrize(
    ("options", "problem"),
    [({"fix": True}, "takes a model"), ({"scanners": "rough"}, "not a scanner"), ({"scope": "lib/**"}, "matches no")],
)
def test_bad_options_are_refused(repo, options, problem):
    with pytest.raises(ar.InputError, match=problem):
        ar.security(repo=repo, **options)


@pytest.mark.slow
def test_an_agent_can_be_the_model_but_scanners_wait_for_consent(repo, connect):
    with connect(repo) as agent:
        waiting = agent.start(workflow="security", options={})
        assert [question.id for question in ar.load(repo / waiting["run"]).questions] == ["consent"]
        for workflow, options in [("security", {"scanners": "none", "iterations": 1}), ("predict", {"personas": 3})]:
            state = agent.reply_to_all(agent.start(workflow=workflow, options=options)["run"])
            assert ar.load(repo / state["run"]).status.finished


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("SECRET_KEY = ''  # was hunter2", "SECRET_KEY = ''"),
        ('connect(user="", password="hunter2")', 'connect(user="", password="[redacted]")'),
        ('USER="" PASS=hunter2', "USER=[redacted]"),
        (r'key = "a\"hunter2', 'key = "[redacted]"'),
    ],
)
def test_masking_shows_only_that_a_value_is_empty(line, shown):
    assert masked(cite("app.py", 1, line)).quote == shown


def test_a_model_is_shown_the_code_around_a_match_but_no_text_in_it(repo, project):
    project.write({"keys.py": 'SALT = """one\nswordfish"""  # or marlin\nSECRET_KEY = ""\n'})
    run, replies = traced(repo, [], scanners="bandit")
    run.reply(replies)
    prompt = run.requests[0].prompt
    assert 'rule B105) A password or key is empty\nAt keys.py:3: SECRET_KEY = ""' in prompt
    assert '6: def ping(host):\n7:     return os.system("…" + host)' in prompt
    assert not re.search("swordfish|marlin|hunter2", (run.path / "journal.jsonl").read_text())


def test_a_dependency_with_no_exact_version_anywhere_leaves_its_category_uncovered(repo, project, stand_in):
    project.write({"pyproject.toml": '[project]\ndependencies = [\n  "Jinja2>=2",\n]\n'})
    run = ar.security(repo=repo, model="caller", scanners="none", iterations=1)
    vector = {"title": "Old parts", "owasp": "A06", "stride": "tampering"}
    run.reply({run.requests[0].id: {"assets": [], "boundaries": [], "entry_points": [], "vectors": [vector]}})
    run.reply({run.requests[0].id: {"vectors": [{"vector": 1, "conclusion": "Fine.", "citation": PING}]}})
    assert "OWASP 0/10, STRIDE 1/6. Not audited: 1 dependency." in run.reason

    project.write({"requirements.txt": "jinja2==2.10\n"})
    stand_in("pip-audit", PIP_AUDIT)
    assert ar.security(repo=repo, scanners="pip-audit").reason.endswith("OWASP 1/10, STRIDE 0/6.")


def test_code_that_cannot_be_read_is_no_clean_result(repo):
    (repo / "blob.py").write_bytes(bytes(range(256)))
    assert "1 file, such as blob.py" in repr(ar.security(repo=repo, scanners="none"))
    with pytest.raises(ar.InputError, match="no file to review"):
        ar.security("blob.py", repo=repo, scanners="none")
