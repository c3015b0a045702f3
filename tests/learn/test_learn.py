import json

import pytest

import autoresearch_nb as ar

CODE = {
    "app/__init__.py": "",
    "app/store.py": "APP_MAX_SIZE = 5\n\nclass Store:\n    def load_all(self, page_size=1):\n        return 'cache-dir'\n",
    "app/mail.py": "def send_mail():\n    pass\n",
    ".gitignore": "app/built.py\n",
}
GUIDE = """# Guide

## Set up

Call `Store.load_all()` in `app/store.py`, and set `APP_MAX_SIZE`, `cache-dir` or `--page-size`.
[Back](../README.md#app) to `app/mail.py`. None of these is ours: `os.path.join`, `app/built.py`, `text/html`,
`ValueError`, `my_handler`, `on_done` and [`other_lib`](https://example.org).

```python
from app.mail import send_mail

def on_done(): ...
```
"""


@pytest.fixture
def app(project):
    docs = {"README.md": "# App\n\n[Guide](docs/guide.md#set-up)\n", "docs/guide.md": GUIDE.replace("\n", "\r\n")}
    return project.write(
        CODE | docs | {"CHANGELOG.md": "# Changes\n\nWe had `send_mail` and `old_name`.\n"}, commit=True
    )


def found(run):
    rows = run.ledgers["findings"]
    return sorted((row.status, row.kind, row.location, row.title.split("`")[1]) for row in rows.itertuples())


def rename(app, *, commit=False):
    app.git("mv", "app/mail.py", "app/post.py")
    store = CODE["app/store.py"].replace("load_all", "read_all").replace("MAX", "TOP").replace("cache-dir", "tmp-dir")
    app.write({"app/store.py": f"# It was load_all.\n{store}"}, commit=commit)


def contents(app):
    return {path: path.read_bytes() for path in app.path.rglob("*.md") if "learn" not in path.parts}


def test_true_documents_raise_no_alarm(app):
    app.write({"docs/size.md": "# Gro\u0308ße\n\n[Here](#größe)\n", "docs/binary.md": "a\0b\0\0\1"})
    run = ar.learn(repo=app.path)
    assert "docs/binary.md is not text" in repr(run)
    assert (run.status, found(run), run.figures["score"]) == ("COMPLETE", [], 50 + 0.3 * 20 + 20)


@pytest.mark.parametrize("commit", [False, True])
def test_what_is_renamed_in_the_code_is_found_and_mended_and_undone(app, commit, command):
    rename(app, commit=commit)
    code, printed, _ = command("learn", "check", "--repo", app.path, "--fail-on", "medium")
    assert (code, "5 stale references and 0 possible" in printed) == (5, True)
    before, run = contents(app), ar.learn("update", repo=app.path)
    run.answer({asked.id: asked.default for asked in run.questions})
    text = (app.path / "docs/guide.md").read_bytes().decode()
    assert "`Store.read_all()` in `app/store.py`, and set `APP_TOP_SIZE`, `tmp-dir` or `--page-size`.\r\n" in text
    assert "`app/post.py`" in text
    assert (run.status, run.figures["fixed"], run.figures["stale"]) == ("BOUNDED", 4, 1)
    assert "+Call `Store.read_all()`" in (run.path / "changes.diff").read_text()
    assert (contents(app) != before, run.undo().figures["stale"], contents(app)) == (True, 5, before)
    assert run.reproduce().identical


def test_what_never_was_is_found_without_git(tmp_path, project):
    page = "# A\n\n[a](gone.md) [b](#gone) `app/legacy.py` `Store.save` `load_some()` `APP_MIN_SIZE` `AWS_KEY`\n"
    rst = ".. _top:\n\n:ref:`top` :ref:`a\nb <low>` :doc:`lost` ``fetch_all``\n\n.. autoclass:: app.store.Shop\n"
    project.write(CODE | {"docs/a.md": page, "docs/b.rst": rst}, root=tmp_path / "plain")
    run = ar.learn("check", repo=tmp_path / "plain", ignore="AWS_*")
    assert [(status, kind, name) for status, kind, _, name in found(run)] == [
        *[("confirmed", "anchor", "#gone"), ("confirmed", "anchor", "low")],
        *[("confirmed", "link", "gone.md"), ("confirmed", "link", "lost")],
        *[("confirmed", "symbol", "Store"), ("confirmed", "symbol", "app.store")],
        *[("possible", "config-key", "APP_MIN_SIZE"), ("possible", "path", "app/legacy.py")],
        *[("possible", "symbol", "load_some"), ("possible", "symbol", "fetch_all")],
    ]
    assert len(json.loads((run.path / "findings.sarif").read_text())["runs"][0]["results"]) == 10
    assert len(run.plot().axes) == 2


def revision(*pairs, not_stale=()):
    edits = [{"old": old, "new": new} for old, new in pairs]
    return {"edits": edits, "not_stale": [{"id": name, "reason": "theirs"} for name in not_stale], "summary": "done"}


def test_a_models_edits_are_checked_and_a_repair_that_harms_is_taken_back(app):
    rename(app)
    run = ar.learn(repo=app.path, model="caller", file="docs/guide.md")
    (request,) = run.requests
    with pytest.raises(ar.InputError, match="must occur once"):
        run.reply({request.id: revision(("app", "x"))})
    key = run.ledgers["findings"].query("title.str.contains('cache-dir')").id.item()
    run.reply({request.id: revision(("up\n\nCall `Store.load_all", "up\n\nCall `Store.read_all"), not_stale=[key])})
    mended = contents(app)
    assert "Mend the findings" in run.requests[0].prompt
    run.reply({run.requests[0].id: revision(("# Guide", "# Guide\n\n[a](a.md)"))})
    assert (run.status, contents(app)) == ("BOUNDED", mended)
    assert sorted(run.ledgers["findings"].status) == ["confirmed"] * 3 + ["disproven", "fixed"]
    assert run.reproduce().identical


def write_all(run, text):
    return run.reply({request.id: {"text": text, "summary": "new"} for request in run.requests})


def test_a_dry_run_checks_new_pages_in_memory_and_undo_spares_what_was_edited(app):
    before, run = contents(app), ar.learn("init", repo=app.path, model="caller", dry_run=True)
    write_all(run, "# Page\n\n[Standards](code-standards.md#page)")
    assert (run.status, run.figures["score"], run.figures["generated"], contents(app)) == ("COMPLETE", 100, 4, before)
    assert len(run.apply().ledgers["documents"]) == len(contents(app)) == len(before) + 4
    app.write({"docs/code-standards.md": "Mine now.\n"})
    assert "docs/code-standards.md was left alone, since it was edited meanwhile" in run.undo().reason
    assert contents(app) == before | {app.path / "docs/code-standards.md": b"Mine now.\n"}


def test_a_wiki_never_replaces_a_persons_page(app):
    app.write({"wiki/glossary.md": "# Mine\n"})
    run = write_all(ar.learn("wiki", repo=app.path, model="caller", modules="app/"), "# First")
    assert (run.status, run.figures["pages_percent"], run.figures["generated"]) == ("COMPLETE", 100, 4)
    assert not ar.learn("wiki", repo=app.path, model="caller", modules="app").requests
    again = write_all(ar.learn("wiki", repo=app.path, model="caller", modules="app", force=True), "# Second")
    assert [(app.path / f"wiki/{name}.md").read_text().split()[-1] for name in ("glossary", "modules/app")] == [
        "Mine",
        "Second",
    ]
    again.undo()
    run.undo()
    assert [path.name for path in (app.path / "wiki").iterdir()] == ["glossary.md"]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"mode": "init"}, "needs a model"),
        ({"file": "app/store.py"}, "not Markdown"),
        ({"file": "../x.md", "model": "caller"}, "not a path inside"),
        ({"modules": ".."}, "not a folder"),
        ({"modules": "./"}, "not a folder"),
        ({"scope": "!app/**"}, "leaves no file"),
    ],
)
def test_bad_options(app, options, error):
    with pytest.raises(ar.InputError, match=error):
        ar.learn(repo=app.path, **options)
