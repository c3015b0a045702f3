import json
import re

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.blueprint import graph
from autoresearch_nb.workflows.blueprint.records import DimensionScore, Unit

SITE = {
    "site/settings.py": "MAIL_HOST = 'a'\nMAIL_PORT = 25\n",
    "site/mail/mailer.py": (
        "class Mailer:\n    def __init__(self):\n        self.outbox = []\n\n"
        "    def send(self, letter):\n        self.outbox.append(letter)\n\n"
        "    def bounce(self, letter):\n        return letter.bounced\n"
    ),
    "site/mail/signals.py": "letter_sent = object()\n",
    "site/mail/commands/flush.py": "def flush():\n    pass\n",
    "site/admin/main.py": "class OutboxPage:\n    def render(self):\n        return ''\n",
    "site/errors.py": "class Refused(Exception):\n    pass\n\n\nclass Receipt:\n    log = []\n",
    "tests/mail/test_mailer.py": "from site.mail.mailer import Mailer\n\n\ndef test_send():\n    Mailer()\n",
    "tests/admin/test_main.py": "from site.admin.main import OutboxPage\n\n\ndef test_page():\n    OutboxPage()\n",
    "docs/admin.md": "The admin lists letters.\n",
    "docs/mail.md": "The mailer sends a letter. Letters are queued.\n",
    "CHANGES.md": "Nothing.\n",
}
PLACES = {
    "A new setting `MAIL_DELAY` defaults to 0.": ("site/settings.py", "tests/mail/test_mailer.py"),
    "A bounce is not delayed.": ("site/mail/mailer.py:Mailer.bounce", "tests/mail/test_mailer.py"),
    "Each delay appears in `Receipt.log`.": ("site/mail/mailer.py:Mailer.send", "tests/mail/test_mailer.py"),
    "A negative delay raises `Refused`.": ("site/mail/mailer.py:Mailer.send", "tests/mail/test_mailer.py"),
    "The outbox page shows the delay.": ("site/admin/main.py:OutboxPage", "tests/admin/test_main.py"),
    "A `letter_delayed` signal is sent.": ("site/mail/signals.py", "tests/mail/test_signals.py"),
    "A command cancels letters.": ("site/mail/commands/cancel_letters.py", "tests/mail/test_cancel_letters.py"),
    "The admin docs show the delay.": ("docs/admin.md", "tests/mail/test_mailer.py"),
    "The changelog mentions it.": ("CHANGES.md", "tests/mail/test_mailer.py"),
}


@pytest.fixture
def elsewhere(plan, docs, tmp_path):
    """Plans a task in a project of the given files."""

    def start(files, task, criteria, **options):
        docs.root = tmp_path / "other"
        docs.root.mkdir()
        docs.write(files)
        return plan(task, repo=docs.root, criteria=criteria, constraints=None, problem=None, behaviour=None, **options)

    return start


def test_each_criterion_goes_to_its_own_code_and_that_codes_tests(elsewhere):
    run = elsewhere(SITE, "Let Mailer delay the letters that it sends", list(PLACES))
    criteria = [each for unit in run._driver.history.state.units for each in unit.criteria]
    found = {c.text: (f"{c.places[0].path}:{c.places[0].name}".rstrip(":"), c.test_file) for c in criteria}
    assert found == PLACES
    assert list(run.ledgers["units"].phase) == ["Foundation", *["Integration"] * 4, "Rollout"]


def test_a_number_in_a_criterion_leads_to_the_line_that_holds_it_today(plan, docs):
    plan(criteria=["A delivery is attempted 6 times.", "Each attempt times out after 5 seconds."])
    attempts, timeout = (path.read_text() for path in docs.tasks[1:])
    assert "`MAX_ATTEMPTS` is 3 (`shop/channels.py:7`)" in attempts
    assert ("`HttpChannel.post` (`shop/channels.py:18`)" in timeout, "MAX_ATTEMPTS" in timeout) == (True, False)


def test_a_decision_record_and_a_nominated_area_are_risks_even_in_a_fast_plan(plan, docs):
    plan()
    assert docs.fields()["tier"] == "fast"
    assert "(`docs/adr/0001-no-broker.md:9`). | High |" in docs.text
    assert "“webhook” in “Retry failed webhook deliveries with backoff”" in docs.text


@pytest.mark.parametrize(("place", "is_open"), [(None, True), ("shop/orders.py", False)])
def test_a_place_that_was_only_found_is_marked_as_open(plan, docs, place, is_open):
    plan("Refuse an order with too many items", criteria="A cart of 51 items is refused.", place=place)
    assert "Build it into `place_order`" in docs.text
    assert ("Is `place_order` the right place?" in docs.text) == is_open


def test_a_method_that_only_shares_words_is_marked_as_a_guess_and_a_named_one_is_not(elsewhere, docs):
    elsewhere(SITE, "Let Mailer delay the letters that it sends", ["A bounce is not delayed.", "`send` waits."])
    assert "at `Mailer.send` (line 5), and probably at `Mailer.bounce` (line 8)\n" in docs.text
    assert [", a guess)" in path.read_text() for path in docs.tasks] == [True, False]


def test_code_that_a_criterion_names_decides_the_place(elsewhere, docs):
    files = {
        "lib/reply.js": "res.cookie = function (name) {\n  return name\n}\nres.clearCookie = function () {}\n",
        "lib/errors.js": "class Gone extends Error {}\n",
        "lib/attributes.js": "function attribute(setting) {\n  return setting\n}\n",
        "types/reply.d.ts": "export function cookie(name: string): string\n",
    }
    criteria = [
        "With `partitioned: true`, `res.cookie` adds it.",
        "An insecure one throws a `NotSecureError`.",
        "`res.clearCookie` passes it on.",
        "The TypeScript types have it.",
    ]
    run = elsewhere(files, "Support partitioned cookies", criteria)
    assert list(run.ledgers["units"].modify) == ["lib/reply.js, lib/errors.js", "types/reply.d.ts"]
    assert "at `cookie` (line 1) and `clearCookie` (line 4)" in docs.text
    assert "with `partitioned: true` → `res.cookie` adds it" in docs.text
    assert "right place" not in docs.text


def test_the_users_order_stands_and_the_limits_are_checked_last(plan):
    criteria = ["An invalid address is refused.", "A 503 is retried.", "Other statuses are not retried."]
    tasks = plan(criteria=criteria, constraints="No new dependencies.").ledgers["tasks"]
    assert list(tasks.criterion) == [*criteria, "No new dependencies."]
    assert tasks.after[3] == "T01, T02, T03"


def test_a_weak_match_is_named_as_a_question_and_is_not_changed(plan, docs):
    plan("Reject carts with too many items", criteria="A cart of 51 items is refused.", problem=None, behaviour=None)
    assert ("The nearest: `place_order`" in docs.text, "Modify:" in docs.text) == (True, False)


def test_a_feature_that_the_project_lacks_gets_a_new_module_and_no_borrowed_home(plan, docs):
    plan("Translate greetings into Welsh", criteria="A greeting for Cardiff is in Welsh.", problem=None, behaviour=None)
    assert "Where it is called from is open." in docs.text
    assert "Create: `shop/translate_greetings.py`" in docs.text
    assert "Modify:" not in docs.text


def test_a_task_about_something_foreign_is_not_placed_by_its_other_words(elsewhere, docs):
    files = {"lib/reply.py": "def send(stream):\n    stream.open()\n    return stream.trace\n"}
    elsewhere(files, "Add OpenTelemetry tracing", "A request makes one span.")
    assert "Modify:" not in docs.text


def test_an_empty_project_gets_a_plan_that_says_what_is_open(elsewhere, docs):
    assert elsewhere({}, "Build a command that counts words", "An empty file has 0 words.").status == "COMPLETE"
    assert "No approach has been chosen" in docs.text
    assert "Which files does U1 touch?" in docs.text


@pytest.mark.parametrize(
    ("files", "stack", "test"),
    [
        ({"go.mod": "module a\ngo 1.22\n", "cart/cart.go": "package cart\nfunc Total() int { return 0 }\n"}, "Go", ("cart/cart_test.go", "TestEmptyCartCosts0")),
        ({"package.json": "{}", "src/cart.ts": "export function total() { return 0 }\n", "src/a.spec.ts": "it()\n"}, "Node", ("src/cart.spec.ts", "an empty cart costs 0")),
        ({"Cargo.toml": "[package]\n", "src/cart.rs": "fn total() -> u8 { 0 }\n"}, "Rust", ("tests/cart.rs", "test_empty_cart_costs_0")),
    ],
)  # fmt: skip
def test_tests_follow_the_stack(elsewhere, files, stack, test):
    run = elsewhere(files, "Round the cart total", "An empty cart costs 0.")
    assert tuple(run.ledgers["tasks"].loc[0, ["test_file", "test"]]) == test
    assert f"## Tech Stack\n\n- {stack}" in (run.path / "research.md").read_text()


def test_each_tier_has_its_sections(plan, docs):
    found = {}
    for tier in ("fast", "standard", "deep"):
        plan(tier=tier)
        found[tier] = set(re.findall(r"(?m)^##+ (.+)|^- \*\*([^:]+):\*\*", docs.text))
        found[tier] = {heading or note for heading, note in found[tier]}
    assert found["fast"] >= {
        "Overview",
        "High-Level Technical Design",
        "Risk Analysis & Mitigation",
        "Related Learnings",
    }
    assert found["standard"] - found["fast"] >= {
        "Alternative Approaches Considered",
        "Operational / Rollout Notes",
        "Phase 2: Integration",
    }
    assert found["deep"] - found["standard"] == {
        "Integration Map",
        "Feature flags",
        "Monitoring",
        "Data migration",
        "Performance baseline",
    }
    assert docs.text.count("**Rejected because:**") == 2


def test_complexity_is_the_sum_of_five_scores_with_evidence(plan):
    run = plan(criteria=["A new column holds each delivery's attempts.", "Each failure is sent to Sentry."])
    scores = run.ledgers["complexity"].set_index("dimension")
    assert scores.score.to_dict() | {"novelty": 0} == {
        "scope_breadth": 1, "integration_surface": 2, "risk_level": 1, "novelty": 0, "data_migration": 2
    }  # fmt: skip
    assert (run.figures["complexity"], scores.evidence["integration_surface"]) == (
        scores.score.sum(),
        "External: sentry.",
    )
    assert "shop/schema.sql" in list(run.ledgers["units"].modify)


def test_a_users_text_stays_text(plan, docs):
    hostile = "A <script>alert(1)</script> | [x](y) is kept as {where}."
    run = plan(
        "Retry | <b>webhook</b> {deliveries}: now", criteria=hostile, problem="## Approach\nkey sk-" + "a1B2" * 10
    )
    assert run.status == "COMPLETE"
    for path in [*docs.plans, *docs.tasks, docs.index]:
        assert not re.search(r"<script|<b>|[^\\]\[x\]\(y|a1B2", path.read_text().rpartition("---\n\n")[2])
    assert docs.fields()["title"] == "Retry | <b>webhook</b> {deliveries}: now"


KNOWN = {
    "stages": ["probe", "research"],
    "topic": "Retry failed webhook deliveries with backoff",
    "motivation": "Merchants lost 40 orders.",
    "behaviour": "A delivery is attempted 6 times.",
    "statements": [
        {"kind": kind, "text": text, "evidence": evidence, "stage": "probe"}
        for kind, text, evidence in [
            ("requirement", "Merchants lost 40 orders.", ""),
            ("constraint", "A delivery is attempted 6 times.", ""),
            ("success", "No order is lost in a restart of 2 minutes.", ""),
            ("constraint", "As today, the project requires Python 3.11 or later.", "pyproject.toml:4"),
            ("constraint", "A test delivery is tried once.", "shop/webhooks.py:12"),
            ("change", "A delivery is attempted 6 times. Today: `MAX_ATTEMPTS` is 3.", "shop/channels.py:7"),
            ("risk", "Retries could flood a merchant.", ""),
            ("out-of-scope", "Out of scope: pager alerts.", ""),
        ]
    ],
    "open_questions": [*(f"Who owns part {number}?" for number in range(6)), "Is `Flask` it?", "May `Webhook` block?", "Where in `Webhook`?", 'Why "A delivery is attempted 6 times"?'],
    "findings": [
        {"question": "What sends it?", "answer": "In `Webhook`. A delivery is sent by `deliver`. `Webhook` is a class.", "confidence": "HIGH", "evidence": ["shop/webhooks.py:10"]},
        {"question": "What is a period?", "answer": "A word.", "confidence": "LOW", "evidence": ["README.md:1"]},
        {"question": "Is there a queue?", "answer": "Nothing found.", "confidence": "UNKNOWN"},
    ],
}  # fmt: skip


def test_what_earlier_stages_established_is_used_and_not_asked_again(shop, rules_only, docs, asked):
    run = ar.blueprint(repo=shop, known=KNOWN, mode="autopilot", tasks=True)
    assert asked(run) == []
    assert list(run.ledgers["tasks"].criterion) == [
        "A test delivery is tried once.",
        "A delivery is attempted 6 times.",
        "No order is lost in a restart of 2 minutes.",
    ]
    for wanted in (
        "### Problem\n\nMerchants lost 40 orders.",
        "- The project requires Python 3.11 or later.",
        "Must change: `MAX_ATTEMPTS` is 3 (`shop/channels.py:7`).",
        "| Retries could flood a merchant. | Not rated | Open",
        "- Pager alerts.",
        "- A delivery is sent by `deliver`. (HIGH",
        "## Open Questions\n\n- May `Webhook` block?\n\n[The scope]",
    ):
        assert wanted in docs.text
    assert ("a period" in docs.text, docs.text.count("`MAX_ATTEMPTS` is 3")) == (False, 1)
    assert "What is a period?" in (run.path / "research.md").read_text()
    assert "- Is there a queue?" in (run.path / "scope.md").read_text()
    assert json.loads((run.path / "handoff.json").read_text())["known"]["documents"] == list(
        map(str, docs.plans + docs.tasks)
    )


def test_a_probe_leads_to_a_plan_that_converge_then_reviews(start, docs):
    brief = "- A delivery is attempted 6 times.\n- No new dependencies.\n"
    run = start(brief=brief, mode="autonomous", chain="blueprint,converge").next
    assert [question.id for question in run.questions] == ["tasks"]
    assert {"A delivery is attempted 6 times.", "No new dependencies."} <= set(run.ledgers["tasks"].criterion)
    review = run.answer({"tasks": "yes"}).next
    assert review.workflow == "converge"
    assert {str(path) for path in docs.plans + docs.tasks} <= set(review._driver.history.state.inputs)


@pytest.mark.parametrize("needs", [lambda n: n - 1, lambda n: 1, lambda n: n // 2], ids=["chain", "fan", "tree"])
def test_the_graph_of_25_units_has_every_arrow_and_every_label_inside_its_box(needs):
    fields = {"name": "Main behaviour in SecureCookieSessionInterface", "goal": "", "stage": "Rollout", "criteria": []}
    units = [Unit(number=n, after=[needs(n)] if n > 1 else [], **fields) for n in range(1, 26)]
    figure = graph.draw(units, [DimensionScore(dimension="novelty", score=1, evidence="")])
    ax = figure.axes[0]
    figure.draw_without_rendering()
    boxes = [patch.get_window_extent() for patch in ax.patches if patch.get_gid()]
    assert (len(boxes), len(ax.patches)) == (25, 25 + 24)
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    for box, text in zip(boxes, ax.texts, strict=True):
        assert "Main" in text.get_text()
        assert box.count_contains(text.get_window_extent().corners()) == 4


CLIENTS = {
    "web/_client.py": (
        "class Client:\n    def get(self, url):\n        return self.send(url)\n\n"
        "    def send(self, url):\n        return url\n\n\n"
        "class AsyncClient:\n    async def get(self, url):\n        return await self.send(url)\n\n"
        "    async def send(self, url):\n        return url\n"
    ),
    "web/_wire.py": "class Wire:\n    def send(self, data):\n        return data\n",
    "web/_application.py": "class Application:\n    def run(self):\n        return 0\n",
}


def test_code_that_only_a_criterion_names_is_where_the_work_starts(elsewhere, docs):
    criteria = ["`AsyncClient` waits as well.", "`Client.send` waits for the quota.", "`app.patience` defaults to 60."]
    decoy = {"web/_errors.py": "def explain(error):\n" + "    print('Retry the header', error.answers)\n" * 20}
    elsewhere(CLIENTS | decoy, "Honour the Retry-After header of throttled answers", criteria, tier="standard")
    assert "Build it into `Client.send`" in docs.text
    assert "probably at `AsyncClient.send`" in docs.text
    assert "`web/_application.py`, probably at `Application`" in docs.text
    assert "`Client.send` is used by `Client.get` (" in docs.text
    assert "**Add `web/_honour_header.py`**" in docs.text
    assert "`tests/test_client.py` (new)" in docs.text


def test_names_keep_a_limit_and_the_parts_of_a_name(elsewhere, docs):
    criteria = ["At most 3 retries are made, then the 429 response is returned.", "`max_retry_after` defaults to 60."]
    elsewhere(CLIENTS, "Honour Retry-After in Client", criteria)
    assert "`test_at_most_3_retries_made`: at most 3 retries → are made" in docs.text
    assert docs.plans[0].name.endswith("-honour-retry-after-client.md")
    assert [path.name[9:26] for path in docs.tasks] == ["max-retry-after-d", "at-most-3-retries"]
