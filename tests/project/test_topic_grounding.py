import pytest

from autoresearch_nb.project.code_conflicts import CodeChecker, places_stating
from autoresearch_nb.project.grounding import ground, open_todos
from autoresearch_nb.project.search import index_of

TOPIC = "Retry failed parcel bookings with backoff"
PROJECT = {
    "pyproject.toml": '[project]\nrequires-python = ">=3.10"\ndependencies = ["httpx", "redis"]',
    "post/base.py": """
        class Gateway:
            def send(self, body, timeout=None):
                raise NotImplementedError

        class Carrier(Gateway):
            def call(self, body):
                tries_left = 3
                try:
                    return httpx.post(self.url, json=body, timeout=30, auth=Key(token="s3cr3t-value"))
                except httpx.ConnectError:
                    return None
    """,
    "post/parcels.py": """
        class ParcelBooking(Carrier):
            def book(self, parcel):
                # A failed parcel booking is retried at once.
                return self.call(parcel)
    """,
    "post/letters.py": "class Letters(Carrier):\n    pass",
    "post/desk.py": "def serve(item):\n    ParcelBooking().book(item)",
    "post/main.py": "def main():\n    serve(1)\n\ndef unrelated():\n    http.serve()",
    "post/ledger.py": 'def note(db):\n    db.execute("INSERT INTO entries VALUES (1)")',
    "post/settings.py": "PAGER_RETRY_DELAY = 300\nMAX_LABELS = 20\nRESET_LINK_TIMEOUT = 3600",
    "post/schema.sql": "CREATE TABLE senders (\n  phone VARCHAR(15) NOT NULL\n);",
    "tests/test_parcels.py": "def test_retries():\n    assert ParcelBooking().tries == 3",
    "CHANGELOG.md": "- Failed parcel bookings show the carrier's logo.\n- Parcel bookings that failed are now retried.",
    "docs/adr/0001-inline.md": "## Decision\n\nParcel bookings are made synchronously.",
}


@pytest.fixture
def root(write_project):
    return write_project(PROJECT)


def look(root, topic=TOPIC, scope=()):
    return ground(root, topic, scope, lambda progress: None)


def sentences(grounding, shape):
    return [fact.sentence for fact in grounding.facts if fact.shape == shape]


def check(root, statement, topic=TOPIC):
    return CodeChecker(index_of(root), look(root, topic).core, None, lambda progress: None).check(statement)


def test_names_are_followed_to_bases_siblings_callers_and_tests(root):
    grounding = look(root)
    assert grounding.core == ["post/parcels.py", "post/base.py"]
    assert sentences(grounding, "link") == [
        "The closest code is `ParcelBooking`.",
        "`ParcelBooking` extends `Carrier`, as does `Letters`.",
        "`ParcelBooking` is used by `serve`, and through that by `main`.",
        "`Carrier.call` catches `ConnectError`.",
        "The tests include `test_retries`.",
        "The project defines `ParcelBooking`.",
    ]


def test_a_constant_is_followed_to_a_file_without_the_topics_words(write_project):
    root = write_project({"jobs.py": "def retry_job(job):\n    sleep(COOLDOWN)", "values.py": "COOLDOWN = 15"})
    assert sentences(look(root, "Retry jobs"), "setting") == ["`COOLDOWN` is 15 seconds."]


def test_words_that_no_file_has(root):
    assert look(root).absent == ["backoff"]


def test_lines_that_check_refuse_and_remove_are_quoted(write_project):
    source = """
        class Parcel:
            def cancel_parcel(self, user):
                if not user.is_admin:
                    raise Refused("only staff may cancel a parcel")
                return self.save()

        def delete_parcel(parcel):
            parcel.drop()
    """
    facts = look(write_project({"parcels.py": source}), "Cancel a parcel").facts
    lines = {fact.name: fact.at.quote for fact in facts if fact.shape == "link"}
    assert [lines[name] for name in ("access", "refusal", "entity", "removal")] == [
        "if not user.is_admin:",
        'raise Refused("only staff may cancel a parcel")',
        "class Parcel:",
        "def delete_parcel(parcel):",
    ]


def test_look_alikes_are_not_cited(root):
    grounding = look(root)
    assert sentences(grounding, "history") == ['The changelog says: "Parcel bookings that failed are now retried."']
    assert [fact.at.line for fact in grounding.facts if fact.shape == "setting"] == [7, 9]


def test_every_citation_is_a_real_line_without_secrets(root):
    grounding = look(root)
    assert "s3cr3t" not in grounding.model_dump_json()
    for fact in grounding.facts:
        line = (root / fact.at.path).read_text().split("\n")[fact.at.line - 1]
        assert fact.at.quote[:20] in " ".join(line.split())


def test_reverts_and_earlier_tries_come_from_git(root, write_project, commit_all):
    commit_all(root, "Start")
    for number, subject in enumerate(["Retry failed bookings", 'Revert "Retry bookings"', "Tidy imports"]):
        write_project({"post/parcels.py": (root / "post/parcels.py").read_text() + f"\n# {number}"})
        commit_all(root, subject)
    history = {fact.value: fact.name for fact in look(root).facts if fact.name in ("revert", "commit")}
    assert history == {'Revert "Retry bookings"': "revert", "Retry failed bookings": "commit"}


def test_a_reverted_commit_is_shown_only_as_its_revert(root, write_project, commit_all):
    commit_all(root, "Start")
    for number, subject in enumerate(["Retry failed bookings", 'Revert "Retry failed bookings"']):
        write_project({"post/parcels.py": (root / "post/parcels.py").read_text() + f"\n# {number}"})
        commit_all(root, subject)
    (sentence,) = [fact.sentence for fact in look(root).facts if fact.name in ("revert", "commit")]
    assert sentence.endswith(' reverted "Retry failed bookings".')


def test_a_setting_named_after_the_topic_counts_wherever_it_stands(write_project):
    files = {
        "site/forms.py": "class PinResetForm:\n    def send(self):\n        return reset_pin_by_email(link)",
        "site/defaults.py": "PIN_RESET_TIMEOUT = 3600",
        "site/templates/mail.html": "This is only a PIN reset link by email for {{ name }}.\n\nA PIN reset link works once.",
    }
    grounding = look(write_project(files), "User resets PIN via email link")
    assert sentences(grounding, "setting") == ["`PIN_RESET_TIMEOUT` is 1 hour."]
    assert sentences(grounding, "note") == ['The project tells its users: "A PIN reset link works once."']


def test_another_constant_with_the_same_value_is_no_copy_of_it(write_project):
    root = write_project(
        {"limits.py": "UPLOAD_SIZE = 4096\nFORM_SIZE = 4096  # 4 KB\n", "README.md": "The upload size is 4 KB."}
    )
    fact = next(fact for fact in look(root, "Limit upload size").facts if fact.name == "UPLOAD_SIZE")
    assert [str(at) for at in places_stating(index_of(root), fact, "Limit upload size")] == ["README.md:1"]


def test_scope_limits_the_code_that_would_change(root):
    assert look(root, scope=["post/parcels.py"]).core == ["post/parcels.py"]


def test_an_empty_project_grounds_nothing(write_project):
    grounding = look(write_project({}))
    assert (grounding.files, grounding.facts, grounding.absent) == ({}, [], [])


def test_open_todos_are_offered_as_topics(write_project):
    root = write_project({"a.py": "# TODO: Cache the price list.\nx = y\n# TODO: see #12 and x.y()"})
    assert open_todos(root) == ["Cache the price list"]


@pytest.mark.parametrize(
    ("statement", "place"),
    [
        ("Requests time out after 5 seconds.", "post/base.py:9"),
        ("It must run on Python 3.8.", "pyproject.toml:2"),
        ("A booking gets 6 attempts.", "post/base.py:7"),
        ("Do not use Redis.", "pyproject.toml:3"),
        ("Reset links expire after 1 day.", "post/settings.py:3"),
        ("A parcel can have up to 50 labels.", "post/settings.py:2"),
        ("The sender's phone is optional.", "post/schema.sql:2"),
        ("A phone can be 30 characters long.", "post/schema.sql:2"),
        ("Parcel bookings are made asynchronously.", "docs/adr/0001-inline.md:3"),
    ],
)
def test_a_statement_that_the_project_contradicts(root, statement, place):
    assert str(check(root, statement).fact.at) == place


@pytest.mark.parametrize(
    "statement",
    [
        "Requests time out after 30 seconds.",
        "It must run on Python 3.12.",
        "We drop Python 3.8.",
        "A booking gets 3 attempts.",
        "A booking is retried twice.",
        "No more than 50 ms added per request.",
        "Do not use Celery.",
        "Reset links expire after 60 minutes.",
        "A parcel can have at least 10 labels.",
        "The sender's phone is required.",
        "Parcel bookings are made synchronously.",
        "Reads go directly to the database.",
    ],
)
def test_a_statement_that_agrees_or_is_about_something_else_raises_nothing(root, statement):
    assert check(root, statement) is None


def test_an_answer_is_checked_against_files_that_the_topic_never_reached(root):
    assert "post/base.py" not in look(root, "Rename the ledger").files
    assert str(check(root, "Requests time out after 5 seconds.", "Rename the ledger").fact.at) == "post/base.py:9"


@pytest.mark.parametrize(
    ("path", "source", "statement"),
    [
        ("status.go", "package a\nconst StatusRequestTimeout = 408", "Requests time out after 5 seconds."),
        ("keys.py", "def drop(key):\n    set_cookie(key, max_age=0)", "Keys expire after 30 days."),
        ("cache.py", "def page(cache_timeout=None):\n    go()", "A cached answer expires after 60 seconds."),
    ],
)
def test_a_setting_of_something_else_is_no_mismatch(write_project, path, source, statement):
    assert check(write_project({path: source}), statement) is None


@pytest.mark.parametrize(
    ("bound", "version", "is_refused"),
    [(">=18", 16, True), (">=18", 20, False), ("^18 || ^20", 19, True), ("^18 || ^20", 20, False), ("18.x", 18, False)],
)
def test_node_ranges(write_project, bound, version, is_refused):
    root = write_project({"package.json": f'{{"engines": {{"node": "{bound}"}}}}'})
    assert (check(root, f"It must run on Node {version}.") is not None) == is_refused


def test_other_places_that_state_a_changed_value(root):
    tries = next(fact for fact in look(root).facts if fact.name == "tries_left")
    assert [str(at) for at in places_stating(index_of(root), tries, TOPIC)] == ["tests/test_parcels.py:2"]


def test_a_word_that_is_only_in_a_files_name_finds_its_code(write_project):
    code = "def sign(body):\n    return hash(body)\n\ndef deliver(url, body):\n    return post(url, sign(body))"
    root = write_project({"app/webhooks.py": code, "app/users.py": "def add(name):\n    return name"})
    found = ground(root, "Retry failed webhook deliveries", (), lambda progress: None)
    assert found.core == ["app/webhooks.py"]
    assert "The closest code is `deliver`." in [fact.sentence for fact in found.facts]
    assert "webhook" not in found.absent
