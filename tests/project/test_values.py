import pytest

from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.code_conflicts import CodeChecker
from autoresearch_nb.project.parsing import read, values_in
from autoresearch_nb.project.search import index_of


def quiet(progress):
    pass


def check(root, statement, models=None):
    return CodeChecker(index_of(root), [], models, quiet).check(statement)


# A file, a statement with a gap, what the code has in that gap, and something else.
LIMITS = [
    ("a.py", "def book(guests):\n    if len(guests) > 8:\n        raise Full", "At most {} guests can book.", "8", "12"),
    ("a.py", "voucher_expires = now() + timedelta(days=14)", "A voucher expires after {}.", "two weeks", "30 days"),
    ("a.py", 'class S:\n    RESERVATION_TIME = 48\n    """In hours."""', "A reservation lasts {}.", "2 days", "48 minutes"),
    ("a.py", "HOUR_S = 3600\nTICKET_TTL = 2 * HOUR_S", "A ticket expires after {}.", "2 hours", "1 hour"),
    ("a.py", "def fetch(url):\n    send(url, timeout=30)", "A fetch times out after {}.", "30 seconds", "5 seconds"),
    ("a.js", 'body("nickname").trim().isLength({min: 3, max: 20})', "A nickname is {} characters.", "3 to 20", "3 to 40"),
    ("a.js", 'const c = {couponExpiry: moment().add(5, "days")}', "A coupon expires after {}.", "5 days", "5 hours"),
    ("a.ts", "class U {\n  @Length(3, 32)\n  nickname: string;\n}", "A nickname has at least {} characters.", "3", "5"),
    ("a.go", 'package a\nvar o = map[string]O{"POLL_MINUTES": {Value: "60"}}', "We poll every {}.", "hour", "5 minutes"),
    ("a.go", 'package a\ntype C struct {\nReadTimeout D `env:"R,default=5s"`\n}', "Reads time out after {}.", "5 s", "9 s"),
    ("A.java", "class Pet {\n@Size(max = 30)\nprivate String nickname;\n}", "A nickname has up to {} characters.", "30", "50"),
    ("a.rs", "struct A {\n#[arg(default_value_t = 4)]\nworkers: u8 }", "There are {} workers.", "4", "16"),
    ("a.rs", "fn max_body() -> usize { 2 * 1024 * 1024 }", "A body can be up to {}.", "2 MB", "10 MB"),
    ("a.rb", "class Pet\n validates :bio, length: {in: 5..140}\nend", "A pet's bio has at most {} characters.", "140", "500"),
    ("A.cs", "class Pet {\n[MaxLength(64)]\npublic string Breed { get; set; }\n}", "A breed has up to {} characters.", "64", "99"),
    ("a.php", "<?php return ['nickname' => 'required|string|max:40'];", "A nickname has up to {} characters.", "40", "80"),
    ("a.php", "<?php $db->exec('CREATE TABLE pets (breed VARCHAR(50))');", "A breed has up to {} characters.", "50", "80"),
    ("migrations/2.sql", "ALTER TABLE pets ADD COLUMN breed varchar(50);", "A breed has up to {} characters.", "50", "80"),
    ("app.properties", "upload.max-size=10MB", "An upload can be up to {}.", "10 MB", "25 MB"),
    ("a.py", "ALLOW_SIGNUP = False", "Sign-up is {}.", "disabled", "open"),
    ("a.py", "DISABLE_COMMENTS = False", "Comments are {}.", "on", "off"),
    ("a.rb", "class Pet\n validates :breed, presence: true\nend", "A pet's breed is {}.", "required", "optional"),
    ("Gemfile", "gem 'pg'", "Orders are stored in {}.", "PostgreSQL", "MySQL"),
    ("Cargo.toml", '[dependencies]\naxum = "0.7"', "The server is built on {}.", "Axum", "Rocket"),
    ("a.csproj", "<TargetFramework>net8.0</TargetFramework>", "It runs on .NET {}.", "8", "6"),
    ("a.ts", "const keyRotation = env.KEY_ROTATION || 'month';", "Keys are rotated every {}.", "month", "day"),
    ("app.yml", 'backup:\n  schedule: "0 */6 * * *"', "The backup is scheduled every {}.", "6 hours", "day"),
    ("app.toml", 'digest_interval = "weekly"', "The digest is sent every {}.", "week", "day"),
    ("a.sql", "CREATE TABLE pets (\nchip TEXT,\nCONSTRAINT c UNIQUE(chip)\n);", "A pet's chip is {}.", "unique", "not unique"),
    ("a.sql", "ALTER TABLE shops ADD coupons_enabled BOOLEAN DEFAULT false;", "Coupons are {} for a shop.", "disabled", "enabled"),
    ("a.go", 'package a\nfunc f() {\nif form.Trusted {\nexpiry = 30 * time.Minute\n}\n}', "A trusted form expires after {}.", "30 minutes", "2 hours"),
    ("package.json", '{"dependencies": {\n"next": "16.2.6"}}', "It is built on version {} of Next.js.", "16", "14"),
    ("requirements.txt", "Django==5.1.4", "We stay on Django {}.", "5.1", "4.2"),
    ("Gemfile", "gem 'rails', '~> 7.1'", "We use Rails {}.", "7", "6"),
    ("a.php", "<?php define('PLUGIN_INSTALLER', false);", "The plugin installer is {}.", "off", "on"),
    ("a.php", "<?php new MinLength('nickname', t('Short'), 6);", "A nickname has at least {} characters.", "6", "9"),
    ("a.php", "<?php $schedule->command('backup:run')->daily();", "A backup is run every {}.", "day", "week"),
    ("a.go", "package a\nconst maxAudioSize = 25 * MebiByte", "Audio can be up to {}.", "25 MB", "10 MB"),
    ("a.py", "LOCKOUT_MINUTES = 15", "A lockout lasts {}.", "a quarter of an hour", "half an hour"),
    ("composer.json", '{"require": {\n"php": "^8.1 | ^8.2"}}', "It runs on PHP {}.", "8.2", "7.4"),
    ("a.sql", "CREATE TABLE pets (\nchip TEXT UNIQUE\n);", "{} have the same chip.", "No two pets", "Two pets may"),
    ("settings.py", 'DEFAULT_CURRENCY = "USD"', "The default currency is the {}.", "dollar", "euro"),
    ("app.yml", "log:\n  level: warn", "The log level is {} by default.", "warning", "debug"),
    ("config.php", "<?php define('DB_DRIVER', getenv('D') ?: 'sqlite');", "The default database driver is {}.", "SQLite", "MySQL"),
    ("config.py", 'SIZES = ["small", "large"]\nDEFAULT_CUP = "small"', "The default cup is {}.", "small", "large"),
    ("a.sql", "CREATE TABLE notes (\nvisibility TEXT DEFAULT 'PRIVATE'\n);", "A note's visibility is {} by default.", "private", "public"),
    ("a.sql", "CREATE TABLE pets (\nspecies TEXT CHECK (species IN ('cat', 'dog'))\n);", "A pet's species is {}.", "cat or dog", "cat, dog or fish"),
    ("A.java", "enum TicketStatus { OPEN, SOLVED }", "A ticket's status is {}.", "open or solved", "open, solved or parked"),
    ("a.ts", 'type TicketStatus = "open" | "held" | "solved";', "A ticket's status is {}.", "open, held or solved", "open, held or parked"),
    ("app.toml", 'cleanup = { enabled = true, interval = "1h" }', "The cleanup runs every {}.", "hour", "day"),
    ("a.rs", "const MAX_SEATS: u8 = 4;\n#[cfg(test)]\nmod t { const MAX_SEATS: u8 = 9; }", "At most {} seats.", "4", "9"),
    ("a.py", "def retry(raise_on_giveup: bool = True):\n    go()", "`raise_on_giveup` defaults to {}.", "True", "False"),
    ("a.rb", "puts 1", "The server is written in {}.", "Ruby", "Go"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "source", "statement", "same", "other"), LIMITS)
def test_only_another_value_is_a_mismatch(write_project, path, source, statement, same, other):
    root = write_project({path: source})
    assert check(root, statement.format(same)) is None
    assert check(root, statement.format(other)).fact.at.path == path


@pytest.mark.parametrize("limit", [100, 20])
def test_another_limit_is_raised_whether_it_is_higher_or_lower(shop, limit):
    assert check(shop, f"An order holds at most {limit} items").fact.sentence == "`MAX_ITEMS` is 50."


def test_the_embedded_model_finds_a_value_under_another_word(write_project):
    root = write_project({"a.py": "MAX_VEHICLES = 3\nMAX_INVOICES = 9"})
    assert check(root, "At most 5 cars.") is None
    assert check(root, "At most 5 cars.", load_models(quiet)[0]).fact.name == "MAX_VEHICLES"


def test_a_secret_that_is_a_number_is_never_told(write_project):
    root = write_project({"a.py": 'DOOR_PASSWORD = "48151623"'})
    assert check(root, "The door password is 1234.") is None


@pytest.mark.parametrize(
    "statement", ["The next 10 orders are shown.", "We run Redis 7.", "Requests 30 seconds old fail."]
)
def test_a_number_beside_a_package_is_not_always_its_version(write_project, statement):
    root = write_project({"requirements.txt": "next==16.2\nredis==5.0.1\nrequests==2.32"})
    assert check(root, statement) is None


def test_a_setting_that_another_file_overrides_is_not_raised(write_project):
    assert check(write_project({"dev.ini": "[signup]\nenabled = true"}), "Signup is off by default.")
    assert not check(write_project({"app.ini": "[signup]\nenabled = false"}), "Signup is off by default.")


@pytest.mark.parametrize(
    ("source", "statement"),
    [
        ("READING_SPEED = 500", "The reading speed is 500 characters a minute."),
        ("SHORT_LINK_DAYS = 7\nLONG_LINK_DAYS = 30", "A link lasts 7 days or 30 days."),
        (
            "THEMES = {'dark_theme': ['css/dark.css', 'css/a.css'], 'b': ['css/light.css', 'css/dark.css']}",
            "The theme is light or dark.",
        ),
    ],
)
def test_a_value_that_the_statement_itself_gives_is_not_held_against_it(write_project, source, statement):
    assert check(write_project({"a.py": source}), statement) is None


def test_a_statement_is_not_answered_with_a_guessed_unit(write_project):
    root = write_project({"a.py": "EMPTY_TRASH_DELAY = 30"})
    assert check(root, "The trash is emptied after a delay of 90 days.").fact.sentence == "`EMPTY_TRASH_DELAY` is 30."


def test_a_value_needs_better_odds_in_a_project_that_has_many(write_project):
    few = CodeChecker(index_of(write_project({"a.py": "MAX_SEATS = 6"})), [], None, quiet).bar
    many = write_project({"b.py": "".join(f"LIMIT_{at} = {at + 2}\n" for at in range(299))})
    assert CodeChecker(index_of(many), [], None, quiet).bar == pytest.approx(few + 1)


def test_a_changed_file_is_read_again(write_project):
    assert check(write_project({"a.py": "MAX_SEATS = 4"}), "At most 10 seats.")
    assert not check(write_project({"a.py": "MAX_SEATS = 10"}), "At most 10 seats.")


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), ("\n", "\r\n"), (" ", "\xa0"), (" ", "\u202f"), (" ", "\t")])
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_schema_gives_its_columns_however_it_was_saved(write_project, old, new, end):
    schema = "CREATE TABLE pets (\n  -- as on its tag\n  name VARCHAR(20),\n  breed TEXT NOT NULL\n);"
    facts = read(write_project({"a.sql": (schema.replace(old, new) + end).encode()}), "a.sql").facts
    assert [fact.sentence for fact in facts] == [
        "`pets.name` holds at most 20 characters.",
        "`pets.breed` is required.",
    ]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("A.java", "class Cat extends Pet { void feed() {} }"),
        ("A.cs", "class Cat : Pet { void feed() {} }"),
        ("a.rb", "class Cat < Pet\n def feed\n end\nend"),
        ("a.php", "<?php class Cat extends Pet { function feed() {} }"),
    ],
)
def test_classes_and_methods_are_known_in_each_language(write_project, path, source):
    definitions = read(write_project({path: source}), path).definitions
    assert [(each.full_name, each.bases) for each in definitions] == [("Cat", ("Pet",)), ("Cat.feed", ())]


def test_a_value_that_agrees_and_fits_as_well_keeps_a_statement_from_being_raised(write_project):
    statement = "A guest can book at most 4 seats."
    assert check(write_project({"a.py": "MAX_GUEST_SEATS = 6"}), statement)
    assert not check(write_project({"b.py": "GUEST_SEAT_LIMIT = 4"}), statement)


@pytest.mark.parametrize(
    ("source", "statement"),
    [
        ("expiry = now() + timedelta(hours=2)", "A parcel stays in the locker for two days."),
        ("TITLE_MAX = 150", "A title can be changed for two hours."),
        ("REPORT_DAY_OF_WEEK = 5", "A report is kept for 30 days."),
    ],
)
def test_a_weak_match_is_not_raised(write_project, source, statement):
    assert check(write_project({"a.py": source}), statement) is None


def test_a_denial_counts_only_in_its_own_clause(write_project):
    root = write_project({"a.py": "ENABLE_GUEST_CHECKOUT = True"})
    assert check(root, "If nobody objects, guest checkout is enabled.") is None
    assert check(root, "If nobody objects, guest checkout is disabled.")


@pytest.mark.parametrize(
    "statement",
    ["Public notes appear in the feed.", "By default a note's visibility is not public.", "Notes can be printed."],
)
def test_to_mention_another_option_is_no_mismatch(write_project, statement):
    root = write_project({"a.sql": "CREATE TABLE notes (\nvisibility TEXT DEFAULT 'private'\n);"})
    assert check(root, statement) is None


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("settings.py", 'DEFAULT_THEME_PASS = "dark-horse"'),
        ("settings.py", 'THEME_KEYS = ["dark-horse", "light-horse"]'),
        ("app.yml", "theme:\n  salt: dark-horse"),
        ("a.rs", 'struct A {\n#[clap(env = "ADMIN_PASSWORD", default_value = "dark-horse")]\ntheme: S }'),
    ],
)
def test_a_text_that_may_be_a_secret_is_not_read(path, source):
    assert "horse" not in str([each.setting for each in values_in(path, source, with_choices=True)])
    harmless = source.replace("PASS", "").replace("KEYS", "NAMES").replace("salt", "name")
    assert "horse" in str([each.setting for each in values_in(path, harmless, with_choices=True)])


def test_a_copied_library_and_the_numbers_of_a_protocol_are_not_the_project_s(write_project):
    files = {"libs/seats/a.py": "MAX_SEATS = 4", "api.proto": "int32 max_seats = 7;"}
    assert check(write_project(files), "At most 10 seats.").fact.at.path == "libs/seats/a.py"
    assert not check(write_project({"libs/seats/LICENSE": "MIT"}), "At most 10 seats.")
