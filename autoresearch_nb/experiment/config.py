"""A loop's config: its keys, and the files and folders that it can come from."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, Field, field_validator

from autoresearch_nb._util import limits, paths
from autoresearch_nb._util.disk import read_text, user_path
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import load_yaml, unpasted, yaml_errors
from autoresearch_nb.engine import journal
from autoresearch_nb.engine.context import CONFIG, ChainContext
from autoresearch_nb.engine.options import ANY_CASE, CommaList, Options, only_given
from autoresearch_nb.experiment import addresses, error_counts, requirements, tasks
from autoresearch_nb.experiment.curves import Curve, Pruner
from autoresearch_nb.experiment.tracing import Trace

Direction = Literal["higher", "lower"]

_NOT_FROM_A_FILE = ("chain", "known")
_WITH_DIRECTION = re.compile(r"(?i)(.*?)(?<!\s)\s*\((higher|lower)(?:[ _]is[ _]better)?\)")


class Measured(BaseModel):
    """Readings of the untouched project. They hold for as long as `of` is the same."""

    of: str
    readings: list[float]
    seconds: float
    proven: bool = False
    outputs: list[str] = []
    """What verify writes. An agent that runs it leaves the same, which is no change of its own."""
    metrics: dict[str, float] = {}
    """Every METRIC line."""
    series: str = ""
    """Where verify prints its metric as it goes, if it does."""
    curve: Curve = []
    trace: Trace | None = None


class Config(Options):
    """The options that plan and loop share. Each is a key of the config too."""

    goal: str | None = Field(None, max_length=2000, description="What to improve, in plain words.")
    scope: CommaList = Field([], description="Globs for the files that may change.")
    metric: str | None = Field(None, max_length=300, description="The name of the number.")
    direction: Direction | None = Field(None, description="Which way is better: higher or lower.")
    verify: str | None = Field(None, description="The command that prints the number, or a notebook that does.")
    guard: str | None = Field(None, description="A command that must pass for a change to be kept.")
    guard_direction: Direction | None = Field(
        None, description="If the guard prints a number: higher or lower is better."
    )
    guard_threshold: float = Field(0, ge=0, description="How many percent worse that number may get. Default: 0.")
    max_lines: int | None = Field(None, ge=1, description="The most lines that the scope may grow to.")
    require: list[str] = Field([], description="Limits on verify's METRIC lines, such as memory_mb <= 8000.")
    holdout: str | None = Field(None, description="A second measure, which the proposer never sees.")
    protect: CommaList = Field([], description="Globs for more files that must not change.")
    link: CommaList = Field([], description="Ignored inputs to link and not copy. Verify must only read them.")
    tune: dict[str, str] = Field({}, description="Constants to search besides the marked ones: NAME or NAME=1..10.")
    agent: str | None = Field(None, description="A command that makes each change: claude, codex, gemini or your own.")
    iterations: int | None = Field(None, ge=1, description="The most attempts, from 1.")
    hours: float | None = Field(None, gt=0, allow_inf_nan=False, description="No attempt starts after this many hours.")
    patience: int | None = Field(
        None, ge=1, description="Stop after this many attempts without a gain. Default: 15 if there is no other limit."
    )
    timeout: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="Seconds for one reading. Default: three times the baseline's, from 30.",
    )
    readings: int | None = Field(
        None, ge=1, description="The most readings for one candidate. Default: 13, or more if the metric is very noisy."
    )
    min_delta: float = Field(0, ge=0, description="A gain must be larger than this, in the metric's unit.")
    prune: Pruner | None = Field(
        None, description="End a losing reading early, by Optuna's median, percentile or halving pruner."
    )
    track: Annotated[Literal["mlflow"] | None, ANY_CASE] = Field(None, description="mlflow logs every attempt there.")
    notify: list[str] = Field(
        [], description="Apprise URLs, or $VARIABLES with them, to tell of each keep and the end."
    )
    approach: list[str] = Field([], description="Constraints and ideas to give the proposer.")
    accept: bool = Field(False, description="Run commands that the screen warns of without asking.")
    fix: bool = Field(False, description="Drive the errors of a checker to zero, without silencing any.")
    measured: Measured | None = None

    @field_validator("direction", "guard_direction", mode="before")
    @classmethod
    def _one_word(cls, value: Any) -> Any:
        return re.sub(r"[ _-]is[ _-]better$", "", value.strip().lower()) if isinstance(value, str) else value

    @field_validator("iterations", "patience", "guard", "holdout", "track", mode="before")
    @classmethod
    def _none(cls, value: Any) -> Any:
        return None if isinstance(value, str) and value.strip().lower() in ("none", "unlimited") else value

    @field_validator("approach", mode="before")
    @classmethod
    def _lines(cls, value: Any) -> Any:
        return value.splitlines() if isinstance(value, str) else value

    @field_validator("require", mode="before")
    @classmethod
    def _limits(cls, value: Any) -> list[str]:
        return [str(limit) for limit in requirements.parse(value)]

    @field_validator("prune", mode="before")
    @classmethod
    def _pruner(cls, value: Any) -> Any:
        word = str(value).strip().lower()
        return {"true": "median", "false": None, "none": None}.get(word, word)

    @field_validator("tune", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: ", ".join(map(str, s)) if isinstance(s, list) else s or "" for name, s in value.items()}
        items = [value] if isinstance(value, str) else map(str, value)
        parts = (part for item in items for part in re.split(r"[;\n]" if "=" in item else r"[;,\n]", item))
        pairs = (part.partition("=") for part in parts)
        return {name.strip(): space.strip() for name, _, space in pairs if name.strip()}

    def with_context(self, known: ChainContext) -> Self:
        """`approach` follows the earlier stages, and keeps what the user has put into it."""
        was, now = self.known.advice, known.advice
        gone = {*was, *self.known.config.get("approach", [])} - {*now, *known.config.get("approach", [])}
        approach = [text for text in self.approach if text not in gone] + [text for text in now if text not in was]
        return self.model_copy(update={"known": known, "approach": list(dict.fromkeys(approach))})

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        return {}  # `inherited` merges a config, which has rules of its own

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """The one place where a config is read: the one that is named, else what earlier stages drafted.

        Its values are stored with the options, so that a run does not change when a file does.
        """
        values = dict(given)
        source = cls.take_source(values) or cls.inherited(values)
        return cls.from_keys(
            (read_config(source, cls, values.get("repo")) if source else {}) | only_given(values), given
        )

    @classmethod
    def take_source(cls, values: dict[str, Any]) -> Any:
        """Takes out of `values` whatever names a config, and returns it."""

    @staticmethod
    def inherited(given: Mapping[str, Any]) -> dict[str, Any]:
        """The config that earlier stages have drafted, with their constraints for the proposer."""
        known = ChainContext.model_validate(given.get("known") or {})
        if not known.stages:
            return {}
        config = {"goal": known.topic} | known.config
        if given.get("fix") and known.fix_config:
            config = {name: config[name] for name in ("protect", "link", "agent") if name in config} | known.fix_config
        elif given.get("fix") not in (None, bool(config.get("fix"))):  # then the number is another one
            kept = {name: config[name] for name in ("scope", "guard", "protect", "link", "agent") if name in config}
            goal = f"Fix the errors in the way of: {known.topic}" if given["fix"] else known.topic
            config = kept | {"goal": goal[:2000]}
        approach = [*config.get("approach", []), *known.advice]
        targets = error_counts.reproductions_in(config.get("verify") or "")  # of which it has been told already
        found = (each for each in known.open_issues if each.status == "confirmed" and each.reproduction not in targets)
        approach += (f"Found earlier: {issue.sentence}" for issue in found)
        return config | {"approach": [text for text in dict.fromkeys(approach) if text not in known.disproved]}

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any], given: Iterable[str] = ()) -> Self:
        """Reads no file. A name in `given` that is no option is refused even if it has no value."""
        merged = only_given(keys)
        if match := _WITH_DIRECTION.fullmatch(str(merged.get("metric", ""))):
            merged = {"direction": match[2]} | merged | {"metric": match[1]}
        if str(merged.get("fix")).lower() == "true":
            merged = {"goal": "Fix the errors", "direction": "lower"} | merged
            if verify := merged.get("verify"):
                merged = {"metric": "errors"} | merged | {"verify": error_counts.counting(str(verify))}
        if "notify" in merged:
            merged["notify"] = addresses.put_away(merged["notify"])
        unknown = dict.fromkeys(name for name in given if name not in cls.model_fields)
        options = super().parse(merged | unknown)
        # Commands run at the project's root, so a notebook that stands for one is named from there.
        named = {name: getattr(options, name) or "" for name in ("verify", "guard", "holdout")}
        moved = {name: paths.from_root(path, options.repo) for name, path in named.items() if path.endswith(".ipynb")}
        return options.model_copy(update=moved)

    @property
    def sign(self) -> int:
        return -1 if self.direction == "lower" else 1

    def config_keys(self) -> dict[str, Any]:
        """The config, with the five keys that it needs first."""
        values = self.model_dump(mode="json", exclude_defaults=True)
        order = sorted(Config.model_fields, key=lambda name: (name == "measured", name in Options.model_fields))
        return {name: values[name] for name in order if name in values and name not in (*_NOT_FROM_A_FILE, "repo")}

    def as_yaml(self, *, measured: bool = True) -> str:
        keys = {name: value for name, value in self.config_keys().items() if measured or name != "measured"}
        return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=1000)


def read_config(source: Any, options: type[Config], repo: object = None) -> dict[str, Any]:
    """From a mapping, a YAML file, the folder of a run or of another tool's task, or a block of `Key: value` lines."""
    if isinstance(source, Mapping):
        return _known(source, options, "config")
    if isinstance(source, str) and "\n" in source:
        return _known(_parsed(source, "config"), options, "config")
    path = paths.find(getattr(source, "path", source), "config", repo)
    if not (path / CONFIG).is_file() and (task := tasks.config_of(path)):
        return task
    path = path / CONFIG if path.is_dir() else path
    values = _known(_parsed(read_text(path, "config"), str(path)), options, str(path))
    if "repo" in values:
        values["repo"] = path.parent / user_path(values["repo"], "repo")
    elif journal.is_run_folder(path.parent):
        its_own = journal.Journal.open(path.parent).header["options"]["repo"]
        values |= {"repo": its_own} if Path(its_own).is_dir() else {}
    return values


def is_block(text: str) -> bool:
    """Whether the text is a pasted `$autoresearch` block or its `Key: value` lines, and not a goal."""
    return "\n" in text.strip() and bool(re.search(r"(?m)^[^\S\n]*(?:[$/]autoresearch\b|Goal: )", text))


def _parsed(text: str, where: str) -> Mapping[str, Any]:
    limits.check_length(text, limits.YAML_CHARACTERS, where, "Check the path.")
    text = unpasted(text).replace("\xa0", " ")  # which no command wants either
    lines = [line for line in text.splitlines() if line.strip() and not re.match(r"\s*(?:[$/]autoresearch\b|#)", line)]
    # A pasted block, whose commands are not quoted.
    if lines and all(re.match(r"[A-Z][\w-]*:(?: .*\S| *$)", line) for line in lines):
        return {key: _unquoted(value.strip()) for key, _, value in (line.partition(":") for line in lines)}
    with yaml_errors(where, "Put quotes around a value with ': ' in it or * in front."):
        # Every value stays text, so that a command such as `true` or a glob such as 010 is not converted.
        values = load_yaml(text, where)
    if not isinstance(values, dict):
        raise InputError(f"{where} is not a config. It needs the keys goal, scope, metric, direction and verify.")
    return values


def _unquoted(value: str) -> str:
    """Quotes around a whole value are YAML's, and no part of a command or a glob."""
    if re.fullmatch(r"""'[^']*'|"(?:[^"\\]|\\["\\nt])*\"""", value):
        return str(yaml.load(value, Loader=yaml.BaseLoader))
    return value


def _known(values: Mapping[str, Any], options: type[Config], where: str) -> dict[str, Any]:
    """Other tools' keys are passed over, but a slip must not drop a guard or a limit in silence."""
    found: dict[str, Any] = {}
    for key, value in values.items():
        name = re.sub(r"[ -]", "_", str(key).strip().lower()).replace("plateau_patience", "patience")
        if name in options.model_fields and name not in _NOT_FROM_A_FILE:
            found |= {name: value} if value not in (None, "", "null", "~") else {}
        elif name not in _NOT_FROM_A_FILE and (near := get_close_matches(name, options.model_fields, 1, 0.8)):
            raise InputError(f"{where}: there is no key {key!r}. Did you mean {near[0]}?")
    return found
