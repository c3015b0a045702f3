import pytest

import autoresearch_nb as ar
from autoresearch_nb.offline import local_models
from autoresearch_nb.offline.conflicts import _worth_reading, find_conflicts, gist

# Two statements, and words of the reason.
CONFLICTS = [
    ("A page loads in under 200 ms.", "A page takes at least 2 s.", '"under 200 ms" and "at least 2 s" cannot both'),
    ("Receipts are kept for 2 years.", "Receipts are deleted after 90 days.", '"2 years" and "90 days"'),
    ("The minimum order is $20.", "Orders of $5 must be possible.", '"$5"'),
    ("A parcel weighs at most 20 kg.", "Parcels of 35 kg must be accepted.", '"at most 20 kg" and "35 kg"'),
    ("Backups run hourly.", "Backups run every 6 hours.", '"hourly" and "every 6 hours"'),
    ("Jobs are retried indefinitely.", "A job gets at most 5 attempts.", '"indefinitely" and "at most 5 attempts"'),
    ("The API allows 100 calls per minute.", "The API allows 1 call per second.", "cannot both hold"),
    ("MAX_PLAYERS = 4", "A match has 10 players.", '"4" and "10 players"'),
    ("MAX_ATTEMPTS = 2", "A job gets 6 attempts.", '"2" and "6 attempts"'),
    ("It beeps when the load exceeds 5 kg.", "It beeps when the load exceeds 8 kg.", '"exceeds 5 kg" and "exceeds 8'),
    ("The maximum upload is 10 MB", "The maximum upload is 25 MB", "are two values for one limit"),
    (
        "Guests can cancel within 24 hours",
        "Guests can cancel within 48 hours",
        '"within 24 hours" and "within 48 hours"',
    ),
    ("A page loads in under 200 ms.", "A page loads in under 1 s.", "are two values for one limit"),
    ("PayPal is out of scope", "PayPal refunds must be supported", "one denies what the other states"),
    ("Votes are secret.", "Votes are not secret.", "one denies what the other states"),
    ("Nobody can delete a vote.", "Clerks can delete votes.", "one denies what the other states"),
    ("Tickets are non-refundable.", "Tickets can be refunded.", "one denies what the other states"),
    ("Two-factor login is optional.", "Two-factor login is mandatory.", '"optional" and "mandatory" exclude'),
    (
        "The kiosk shall print a receipt for all card payments.",
        "The kiosk shall print a receipt for some card payments.",
        'two versions of one rule: "all" against "some"',
    ),
]
BY_MEANING = [
    ("The launch is in March.", "The launch is in May."),
    ("The backend is written in Go.", "The backend is written in Java."),
    ("The budget is $10k.", "It will cost $50k."),
    ("We only support Chrome.", "The site must work in Safari."),
    ("Only nurses can view charts.", "Porters can view charts."),
    ("POST requests are never retried.", "All requests are retried."),
    ("A failed test call is never retried.", "Test calls are retried."),
    ("Expenses need a receipt.", "Expenses can be submitted without a receipt."),
    ("Posts are immutable once published.", "Authors can edit a post after publishing it."),
]
COMPATIBLE = {
    "None is a value": ("`Pool.size` defaults to None.", "When a job gives no size, the pool's size is used."),
    "background": ("Background: a report takes 40 seconds.", "A report takes at most 2 seconds."),
    "a floor and a ceiling": ("A PIN has at least 4 digits.", "A PIN has at most 8 digits."),
    "retries and attempts": ("A job gets 4 attempts.", "A job is retried 3 times."),
    "a count and a time": ("A request gets at most 5 attempts.", "All attempts at a request fall within 2 min."),
    "overhead and timeout": ("No more than 50 ms added per request.", "Requests time out after 5 seconds."),
    "a count and a ban": ("A request gets at most 5 attempts.", "The limit on attempts for a request: never POST."),
    "wait and timeout": ("The wait between attempts is 1 s.", "A single attempt times out after 5 s."),
    "period and duration": ("Backups run every 6 hours.", "A backup takes 20 minutes."),
    "lifetime and latency": ("The link expires after 1 hour.", "The link is sent within 30 seconds."),
    "percentiles": ("p50 latency is 100 ms.", "p99 latency is 800 ms."),
    "today and the goal": ("The page loads in 4 s today.", "The page must load in under 1 s."),
    "baseline and goal": ("AUC must be at least 0.85.", "The baseline's AUC is 0.78."),
    "burst and quota": ("The API allows 10 calls per second.", "The API allows 10,000 calls per day."),
    "each and all": ("The API allows 60 calls per minute for each key.", "The API handles 900 calls per second."),
    "one and the total": ("Uploads are limited to 10 MB.", "A user can store 5 GB of uploads in total."),
    "amounts of two things": ("The model is under 100 MB.", "The model is trained on 40 GB of text."),
    "times of two things": ("A call is attempted 3 times.", "The calls that are safe to send twice are all of them."),
    "thresholds": ("Claims under $50 are approved automatically.", "Claims over $50 are approved manually."),
    "a trigger": ("Uptime is at least 99%.", "An alert fires when uptime drops below 98%."),
    "status codes": ("A 429 response is retried.", "A 404 response is not retried."),
    "an exception": ("Error responses are never cached.", "Responses are cached for 60 seconds."),
    "a conditional exception": ("When a file is corrupt, it is not stored.", "Files are stored in a bucket."),
    "their own": ("Managers cannot approve their own claims.", "Managers approve claims."),
    "two actions": ("Analysts cannot change labels.", "Analysts can view labels."),
    "two permissions": ("Nobody can delete an audit entry.", "Auditors can export audit entries."),
    "only for one action": ("Only managers can change rates.", "Clerks can view rates."),
    "two uses": ("The test set must not be used for training.", "The test set is used for the final evaluation."),
    "before and after": ("An order cannot be cancelled after it ships.", "An order can be cancelled before it ships."),
    "not without": ("Users cannot log in without a key.", "Users log in with a password and a key."),
    "two subjects": ("A guest can book a room.", "Staff must log in to see bookings."),
    "two objects": ("All prices include tax.", "Prices exclude breakfast."),
    "two verbs": ("Models are deployed manually.", "Models are evaluated automatically."),
    "an override": ("Rooms are assigned automatically.", "A clerk can override the assigned room manually."),
    "two parts": ("The server runs Linux only.", "The client runs on Windows."),
    "two conditions": ("When the tank is full, the pump stops.", "When the tank is empty, the pump does not stop."),
    "sibling formats": (
        "The kiosk shall export the sales report as PDF.",
        "The kiosk shall export the sales report as CSV.",
    ),
    "sibling cases": (
        "The kiosk shall log every successful login attempt with a timestamp.",
        "The kiosk shall log every failed login attempt with a timestamp.",
    ),
    "a negated condition": ("If the key is not valid, it is rejected.", "If the key is valid, it is accepted."),
    "under a maximum": ("MAX_PLAYERS = 4", "A match has 2 players."),
    "numbered things": ("Phase 1 takes 2 weeks.", "Phase 2 takes 6 weeks."),
    "lettered things": ("Plan A gets 10 seats.", "Plan B gets 50 seats."),
    "within a budget": ("The budget is $10k.", "Hosting costs $200."),
    "the same twice": ("Votes are not secret.", "Votes are not secret."),
}


@pytest.fixture(params=["words alone", "embedded models"])
def models(request):
    return request.getfixturevalue("embedded_models") if request.param == "embedded models" else None


@pytest.mark.parametrize(("first", "second", "reason"), CONFLICTS)
def test_a_conflict_is_found_in_either_order_with_its_reason(models, first, second, reason):
    (found,) = find_conflicts([first, second], models)
    assert (found.a, found.b, found.tier) == (0, 1, "conflict")
    assert reason in found.reason
    assert [conflict.score for conflict in find_conflicts([second, first], models)] == [found.score]


@pytest.mark.parametrize("pair", BY_MEANING)
def test_a_conflict_in_other_words_is_at_least_worth_a_look(embedded_models, pair):
    assert len(find_conflicts(pair, embedded_models, unsure=True)) == 1


def test_at_most_a_tenth_of_the_hard_compatible_pairs_reach_the_first_tier(embedded_models):
    alarms = [name for name, pair in COMPATIBLE.items() if find_conflicts(pair, embedded_models)]
    assert len(alarms) <= len(COMPATIBLE) / 10, alarms


def test_the_second_tier_is_given_only_when_asked_for(monkeypatch):
    monkeypatch.setenv(local_models.RULES_ONLY, "1")
    statements = [
        "Votes are secret.",
        "Votes are not secret.",
        "POST requests are never retried.",
        "All requests are retried.",
    ]
    with pytest.warns(UserWarning, match=local_models.RULES_ONLY):
        sure, both = ar.find_conflicts(statements), ar.find_conflicts(statements, unsure=True)
    assert list(sure.columns) == ["a", "b", "reason", "score", "tier"]
    assert sure[["a", "b", "tier"]].to_numpy().tolist() == [[0, 1, "conflict"]]
    assert both[["a", "b", "tier"]].to_numpy().tolist() == [[0, 1, "conflict"], [2, 3, "worth a look"]]


@pytest.mark.parametrize(
    "pair",
    [("Votes are secret.", "Votes are not secret."), ("An upload is at most 10 MB.", "An upload is at most 25 MB.")],
)
def test_a_long_list_that_is_full_of_a_pairs_words_does_not_hide_it(pair):
    rooms = [f"{letter}{other}" for letter in "BCDFGHJKLMNPQRSTVWXZ" for other in "bcdfghjklmnpqrs"]
    filler = [f"Room {room} shows each secret vote and each upload in MB." for room in rooms]
    (alone,) = find_conflicts(pair, None)
    found = {(each.a, each.b): each.score for each in find_conflicts([pair[0], *filler, pair[1]], None)}
    assert found[0, 301] == alone.score


def test_entailment_reads_only_a_few_unlikely_pairs_for_each_new_statement():
    unlikely = [(0.1 - old / 1000, old, 20, {}) for old in range(10)]
    likely = [(0.5, old, 20, {}) for old in range(10, 15)]
    assert [a for a, _, _ in _worth_reading(unlikely + likely, first_new=20)] == [10, 11, 12, 13, 14, 0, 1]
    assert len(list(_worth_reading(unlikely + likely, first_new=0))) == 15


def test_repeats_of_a_statement_do_not_crowd_out_its_conflict(models):
    found = find_conflicts([*["Votes are secret."] * 12, *["Votes are not secret."] * 12], models)
    assert {place for each in found for place in (each.a, each.b)} == set(range(24))
    assert all(each.a < 12 <= each.b for each in found)


def test_conflicts_among_old_statements_are_not_raised_again():
    statements = ["Votes are secret.", "Votes are not secret.", "A PIN has 4 digits.", "A PIN has 6 digits."]
    assert [(conflict.a, conflict.b) for conflict in find_conflicts(statements, None, first_new=3)] == [(2, 3)]


@pytest.mark.parametrize("statements", [[], [""], ["", " ", "?", "42", "投票は秘密です", "word " * 500, "only", "not"]])
def test_odd_input_has_no_conflicts(embedded_models, statements):
    assert find_conflicts(statements, embedded_models) == []


def test_a_duplicate_has_the_same_words_numbers_and_logic():
    old = ["Votes are kept for 5 days.", "Who approves a refund?"]
    new = ["A vote is kept for 5 days", "Votes are kept for 6 days.", "Votes are not kept for 5 days."]
    repeats = [gist(text) in map(gist, old) for text in [*new, "When is a refund approved?"]]
    assert repeats == [True, False, False, False]


def test_entailment_tells_its_three_verdicts_apart_whatever_the_batch(embedded_models):
    premise = "A dog runs in the park."
    pairs = [(premise, "The dog is asleep."), (premise, "An animal is outdoors."), (premise, "The dog is a poodle.")]
    together = embedded_models.entail(pairs)
    assert together.argmax(axis=1).tolist() == [0, 1, 2]
    assert embedded_models.entail(pairs[:1])[0] == pytest.approx(together[0], abs=1e-4)


def test_models_that_cannot_be_fetched_leave_the_rules_and_a_reason(monkeypatch):
    def fail(loader):
        raise ConnectionError

    monkeypatch.delenv(local_models.RULES_ONLY, raising=False)
    monkeypatch.setattr(local_models, "_loader", None)
    monkeypatch.setattr(local_models._Loader, "_fetch", fail)
    models, problem = local_models.load_models(lambda progress: None)
    assert models is None
    assert "ConnectionError" in problem
