"""The probe's options, also as they can be written inside the topic."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from autoresearch_nb._util import limits, paths
from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.options import ANY_CASE, CommaList, Options
from autoresearch_nb.project.files import check_repo, check_scope
from autoresearch_nb.workflows._shared.inputs import brief_text, check_subject
from autoresearch_nb.workflows.probe.issues.fetching import is_issue, read_issue
from autoresearch_nb.workflows.probe.issues.thread import Thread
from autoresearch_nb.workflows.probe.personas import Domain
from autoresearch_nb.workflows.probe.records import Mode

ROUNDS = {"shallow": 5, "standard": 15, "deep": 30}

_INLINE = "topic|iterations|mode|depth|personas|chain|scope|domain|saturation[-_ ]threshold"
_FLAG = re.compile(rf"""(?<!\S)--(?:(adversarial)(?!\S)|({_INLINE})[= ]+("[^"]*"|'[^']*'|(?:[^\s,]+,\s*)*[^\s,]+))""")
# Any case at the start of a line; inside one only with a capital, so that "dark mode: on" stays in the topic.
_KEY = re.compile(rf"(?m)(?:^[ \t]*|(?<=\s)(?=[A-Z]))((?i:{_INLINE})):[ \t]*")


class ProbeOptions(Options):
    """The topic may hold options too, as `Depth: deep` lines or `--depth deep`."""

    subject = "topic"
    incidental = Options.incidental | {"thread"}  # a new comment does not make it another probe

    topic: str | None = Field(None, max_length=2000, description="What to probe: a goal, design, feature or question.")
    brief: str | None = Field(None, description="What is already known: a text file, or the text.")
    issue: str | None = Field(
        None,
        description="An issue to start from: its address or number on GitHub or GitLab, or a file that they or Jira "
        "exported. Its title is the default topic.",
    )
    thread: Thread | None = None
    """The issue as it was read."""
    mode: Annotated[Mode, ANY_CASE] = Field(
        "interactive", description="interactive asks you; autonomous answers from the code and brief."
    )
    depth: Annotated[Literal["shallow", "standard", "deep"], ANY_CASE] = Field(
        "standard", description="At most 5 (shallow), 15 (standard) or 30 (deep) rounds."
    )
    iterations: int | None = Field(None, ge=1, description="The most rounds to run, from 1. Overrides depth.")
    personas: int = Field(6, ge=3, le=8, description="How many personas ask, from 3 to 8. Default: 6.")
    adversarial: bool = Field(False, description="Put the Skeptic, Contradiction Finder and Edge-Case Hunter first.")
    domain: Annotated[Domain | None, ANY_CASE] = Field(
        None, description="Put a domain's four personas first: software, product, security, business or content."
    )
    saturation_threshold: int = Field(
        2,
        ge=1,
        description="Three rounds in a row with fewer new statements than this end the probe. Default: 2.",
    )
    scope: CommaList = Field([], description="Globs for the files to read, such as src/**. Default: the whole project.")

    @classmethod
    def following(cls, known: ChainContext) -> dict[str, Any]:
        """What is settled becomes the brief, so it is not asked again."""
        config = known.config
        labelled = [f"{kind.title()}: {text}" for kind in ("assumption", "risk") for text in known.texts(kind)]
        lines = [known.motivation, known.behaviour, *known.limits, *known.texts("success"), *labelled]
        lines += (f"{key.title()}: {config[key]}" for key in ("metric", "direction") if config.get(key))
        lines += (f"{key.title()}: `{config[key]}`" for key in ("verify", "guard") if config.get(key))
        return {"topic": known.topic, "brief": "".join(f"{line}\n\n" for line in dict.fromkeys(lines) if line)}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        given = {name: value for name, value in given.items() if value is not None or name not in cls.model_fields}
        limits.check_length(str(given.get("topic")), limits.BRIEF_CHARACTERS, "topic: it", "Give long text as a brief.")
        if (
            isinstance(given.get("topic"), str)
            and not given.get("issue")
            and is_issue(given["topic"], given.get("repo"))
        ):
            given["issue"] = given.pop("topic")
        inline = _inline_options(given.pop("topic")) if isinstance(given.get("topic"), str) else {}
        if given.get("brief"):
            given["brief"] = brief_text(given["brief"], given.get("repo"))
        keywords = {name: value for name, value in given.items() if value != "" or name not in inline}
        values = inline | keywords
        if values.get("issue") and not values.get("thread"):
            repo = paths.locate(values.get("repo") or paths.default_repo(), "repo").resolve()
            check_repo(repo)
            values["issue"] = str(values["issue"]).strip()
            values["thread"] = thread = read_issue(values["issue"], repo)
            values["topic"] = values.get("topic") or shorten(thread.title, 1990)
        return super().parse(values)

    @property
    def background(self) -> str:
        """All that was written before the probe began."""
        posts = self.thread.named_posts().items() if self.thread else ()
        signed = (f"The {name}, by {post.by or 'somebody'}:\n{post.text}" for name, post in posts)
        return "\n\n".join(filter(None, [self.brief, *signed]))

    @property
    def notices(self) -> list[str]:
        if self.thread is None:
            return []
        comments, lines = counted(len(self.thread.posts) - 1, "comment"), counted(len(self.thread.left_out), "line")
        left_out = f" Left out as a template's: {lines}, listed in summary.md." * bool(self.thread.left_out)
        return [f"Read the issue “{shorten(self.thread.title, 80)}” and {comments}.{left_out}"]

    @property
    def max_rounds(self) -> int:
        return self.iterations or ROUNDS[self.depth]

    def check(self, *, attended: bool) -> None:
        check_repo(self.repo)
        check_scope(self.repo, self.scope)
        check_subject("topic", self.topic, "Retry failed webhook deliveries", attended=attended)


def _inline_options(text: str) -> dict[str, Any]:
    """Flags, then `Key: value` lines, then whatever is left as the topic."""
    flags: dict[str, Any] = {}

    def take(match: re.Match[str]) -> str:
        flags[match[1] or match[2]] = True if match[1] else match[3].strip("\"'")
        return ""

    rest, *block = _KEY.split(_FLAG.sub(take, re.sub(r"^\s*[$/]autoresearch[ :]probe\b", "", text)))
    keys = {}
    for key, value in zip(block[::2], block[1::2], strict=True):
        first, _, more = value.partition("\n")
        keys[key.lower()], rest = (value, rest) if key.lower() == "topic" else (first.strip(), f"{rest} {more}")
    found = {re.sub("[- ]", "_", name): value for name, value in (keys | flags).items()}
    topic = f"{found['topic']} {rest}" if "topic" in flags else found.get("topic") or rest
    return found | {"topic": " ".join(topic.split())}
