"""A topic taken apart: who does what to what, and the phrases that let a question speak of it."""

import re
from functools import cache, lru_cache
from itertools import takewhile

from pydantic import BaseModel

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb._util.text import shorten
from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.words import measure_words, stem, terms, word_list

# These say that something changes, and leave it to their object to say what.
_GENERIC = frozenset(
    "add allow build create cut design develop enable ensure fix get implement improve increase introduce let lower "
    "make optimise optimize provide raise reduce set speed support update use write".split()
)
_HINTS = re.compile(
    r"(?i)\b(?:real-?time|multi-\w+|on-prem\w*|async\w*|idempotent|offline|event-driven|distributed|serverless|gdpr|"
    r"hipaa|soc ?2|pci|production|backward[s -]+compatible|encrypted|zero-downtime)\b"
)
_FRAME = re.compile(
    r"(?i)^(?:(?:we|i) (?:need|want|have|plan|would like) to|let'?s|please|how to|(?:how )?(?:should|can|do) (?:we|i)) "
)
# The thing that these make is a better name for the work than the making of it.
_MAKING = frozenset("add build create design develop draft implement introduce launch publish write".split())
_DOCUMENT = re.compile(
    r"(?i)\b(?:article|post|guide|documentation|docs|paper|essay|tutorial|book|handbook|readme|review|announcement)s?$"
)
# Databases, HTTP clients and workshops have sessions too.
_OF_A_LOGIN = re.compile(r"(?i)\b(?:user|account|admin|idle|inactiv|expir|cookie|token|revo[kc]|hijack|log ?out|sign)")
_CHOICE = re.compile(r"(?i)^(?:should (?:we|i)|(?:decide|choose|evaluate|compare)\b)|\b(?:vs\.?|versus) ")
_MOVE = re.compile(r"(?i)\b(?:mov|switch|port)(?:e|ing)?\b.* from .+ to ")
_COMPARATIVE = re.compile(
    r"(?i)\b(?:better|nicer|cleaner|simpler|easier|safer|more (?:robust|reliable|secure|modern))\b"
)
_CREDENTIAL = re.compile(r"(?i)\b(link|token|session|api key|code(?= (?:by|via)\b))s?\b")
_MODIFIER = re.compile(
    r"(?i)\b(?:with|without|via|using|under|within) (.+?)(?= (?:with|without|via|using|to|for|in)\b|$)"
)
_LONGEST_PHRASE = 7


class Topic(BaseModel):
    text: str
    actor: str = ""
    action: str = ""
    object: str = ""
    hints: list[str] = []
    lead: list[str] = []
    """The stems that tell this topic from others about the same object."""
    slots: dict[str, str] = {}
    themes: list[str] = []
    domains: list[str] = []
    vague: str = ""
    """A word that promises a change without saying which."""

    @property
    def is_clear(self) -> bool:
        """An order has its actor built in, so a verb and its object are enough."""
        return bool(self.action and self.object) and self.object.split()[0].lower() not in ("it", "things", "stuff")


@cache
def _cues(kind: str) -> dict[str, frozenset[str]]:
    listed = load_data(__package__, "bank/themes.yml")[kind]
    return {name: frozenset(_words(words, cue=True)) for name, words in listed.items()}


def _words(text: str, *, cue: bool = False) -> set[str]:
    """Stems, except that a cue such as "pricing" names an activity, which "prices" does not call up."""
    activities = set(re.findall(r"\b[a-z]+ing\b", text.lower()))
    return activities | set(terms(re.sub(r"\b[a-z]+ing\b", "", text) if cue else text))


@lru_cache(maxsize=5000)
def themes_in(text: str) -> tuple[str, ...]:
    if re.search(r"(?i)\bsessions?\b", text) and _OF_A_LOGIN.search(text):
        text += " login"
    found = _words(re.sub(r"(?i)rate[ -]limit\w*", "ratelimit", re.sub(r"(?i)\b(log|sign)[ -]in\b", "login", text)))
    return tuple(name for name, cues in _cues("themes").items() if cues & found)


def _domains(text: str, subjects: list[str]) -> list[str]:
    hits = {name: len(cues & _words(text)) for name, cues in _cues("domains").items()}
    hits["product"] += "user" in terms(" ".join(subjects))  # nearly any topic can mention users in passing
    found = [name for name, count in hits.items() if count and 2 * count >= max(hits.values())]
    # Products and security are built in software too; a process or a paper need not be.
    return found if {"business", "content", "software"} & set(found) else [*found, "software"]


def parse_topic(text: str) -> Topic:
    first, framed = _FRAME.subn("", grammar.sentences(text)[0])
    first = first.rstrip("?") if framed else first
    first = re.sub(r"(?i)^(rate|fine) (limit|tune)\b(?! [a-z]+$)", r"\1-\2", first).rstrip(".!")
    words = first.split()
    actor, action, rest = _roles(words) if not first.endswith("?") else ([], "", words)
    end = next((at for at, word in enumerate(rest) if at and word.lower() in word_list("prepositions")), len(rest))
    target, tail = rest[:end], " ".join(rest[end:])
    is_generic = not action or action in _GENERIC
    work = _work(words, actor, action, target, is_generic)
    is_gerund = not work.startswith(("the ", "this "))
    slots = {"work": work, "effort": "this work" if is_gerund else work}
    if is_gerund and len(work.split()) <= 3:
        slots["effort"] = f"the work on {work}"
    if credential := _CREDENTIAL.search(text):
        slots["credential"] = grammar.mid_sentence(credential[1])
    themes, domains = list(themes_in(text)), _domains(text, actor + target)
    themes += [theme for theme, form in (("choice", _CHOICE), ("migration", _MOVE)) if form.search(text)]
    if action in ("write", "draft", "publish", "rewrite", "update") and _DOCUMENT.search(" ".join(target)):
        # A guide to a migration is no migration.
        themes, domains = ["writing", *(theme for theme in themes if theme == "study")], ["content"]
    vague = _COMPARATIVE.search(text)
    if actor and len(actor) <= 2:
        nouns = [word for word in actor if word.lower() not in word_list("determiners")]
        name = " ".join(word.lower() if word.istitle() else word for word in nouns)
        if name and name not in word_list("stop"):
            slots["actors"] = name if grammar.singular(name.split()[-1]) else f"{name}s"
    # In "Add retries to webhook deliveries" the things that questions are about come last.
    things = _plural(rest[end + 1 :]) if action and is_generic else _plural(target)
    if things:
        thing = " ".join([*things[:-1], grammar.singular(things[-1]) or ""])
        slots |= {"things": " ".join(things), "thing": thing, "a_thing": grammar.with_article(thing)}
    head = [term for term in terms(" ".join(target)) if term not in map(stem, word_list("heads"))][-2:]
    return Topic(
        text=text,
        actor=" ".join(actor),
        action=action,
        object=" ".join(target) if action else "",
        hints=list(dict.fromkeys([*_HINTS.findall(text), *_MODIFIER.findall(tail)])),
        lead=head if is_generic else terms(action) + (head[-1:] if "retry" not in themes_in(action) else []),
        slots=slots,
        themes=list(dict.fromkeys(themes)),
        domains=domains,
        vague=vague[0] if vague and not re.search(r"\d", text) else "",
    )


def _roles(words: list[str]) -> tuple[list[str], str, list[str]]:
    """The actor's words, the verb in its base form, and what follows it."""
    lower = [word.lower().strip(",:") for word in words]
    if len(words) < 2:
        return [], "", words
    verb = grammar.finite_verb(words)
    parts = set(grammar.lemmas(lower[0]))
    names_a_thing = lower[-1] in word_list("heads") or (lower[1].endswith("ing") and len(words) == 2)
    has_determiner = lower[1] in word_list("determiners")
    if grammar.is_base_verb(lower[0]) and lower[0] not in word_list("auxiliaries"):
        is_command = lower[0] in word_list("commands") | _GENERIC and (lower[0] in _GENERIC or not names_a_thing)
        if has_determiner or parts == {"VERB"} or (is_command and (verb is None or lower[0] in _GENERIC or verb > 2)):
            return [], lower[0], words[1:]
    is_gerund = lower[0].endswith("ing") and parts == {"VERB"} and not names_a_thing
    if is_gerund and (has_determiner or _plural(words[1:2]) or len(words) > 2):
        return [], grammar.lemmas(lower[0])["VERB"][0], words[1:]
    if verb is None and len(words) > 2 and grammar.singular(lower[1]) and "VERB" in grammar.lemmas(lower[1]):
        verb = 1 if lower[2] not in word_list("prepositions") | word_list("stop") else None  # "User resets password"
    if verb is None:
        return [], "", words
    actor = words[:verb]
    while verb < len(words) - 1 and lower[verb] in word_list("auxiliaries") | {"not", "be", "able", "to"}:
        verb += 1
    return actor, grammar.lemmas(lower[verb]).get("VERB", (lower[verb],))[0], words[verb + 1 :]


def _plural(words: list[str]) -> list[str]:
    """The last words of a plural noun phrase: "webhook deliveries" from "all failed webhook deliveries"."""
    words = list(takewhile(lambda word: word.lower() not in word_list("prepositions"), words))
    if not words or not all(re.fullmatch(r"[\w-]+", word) for word in words) or "and" in words:
        return []
    if not grammar.singular(words[-1]) or stem(words[-1].lower()) in measure_words() | {"limit"}:
        return []
    before = words[-2].lower() if len(words) > 1 else "the"
    known = grammar.lemmas(before)
    keep = 2 if before not in word_list("stop") and (not known or "NOUN" in known) and "ADJ" not in known else 1
    return [grammar.mid_sentence(word) for word in words[-keep:]]


def _work(words: list[str], actor: list[str], action: str, target: list[str], is_generic: bool) -> str:
    """A singular noun phrase that fits wherever "this work" would."""
    if action and not actor:
        if action in _MAKING and 1 < len(target) <= 5 and target[0].lower() in ("a", "an", "the"):
            name = " ".join(target[1:])
            if re.fullmatch(r"[\w /-]+", name) and not _plural(target) and "and" not in target:
                return f"the {name}"
        rest = words[1:] if is_generic or len(words) <= 3 or not _plural(target) else target
        if len(rest) > _LONGEST_PHRASE:
            rest = target
        if len(rest) <= _LONGEST_PHRASE and not re.search(r"[,:;]", " ".join(rest)):
            return " ".join([grammar.inflect(action, "VBG"), *rest])
    text = " ".join(words)
    asks = {word.lower() for word in words} & (word_list("auxiliaries") | {"how", "why", "what"})
    if not action and not asks and len(words) <= _LONGEST_PHRASE and re.fullmatch(r"[A-Za-z0-9_ /'-]+", text):
        return f"the work on {grammar.mid_sentence(text)}"
    return f'the work on "{shorten(text, 60)}"' if len(words) <= 4 else "this work"
