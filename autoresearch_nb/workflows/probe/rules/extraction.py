"""Phase 7 without a model: from an answer to statements that stand alone, in the user's own words."""

import itertools
import re
from dataclasses import dataclass
from functools import partial

from autoresearch_nb.engine.forms import SKIP, Evidence
from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.claims import opposite_words
from autoresearch_nb.offline.commands import command_in
from autoresearch_nb.offline.quantities import find_quantities
from autoresearch_nb.offline.words import measures, stem_list, terms, word_list
from autoresearch_nb.workflows.probe.records import AnswerOutcome, Asked, AtomType
from autoresearch_nb.workflows.probe.rules.briefs import is_labelled, prose_sentences
from autoresearch_nb.workflows.probe.rules.classify import classify, hedge_in, is_demand, own_type, vague_word_in
from autoresearch_nb.workflows.probe.rules.config import direction_in

_NOT_APPLICABLE = re.compile(r"n/?a|not (?:applicable|relevant)|does(?:n't| not) apply|irrelevant")
_NOTHING = re.compile(
    r"(?:no|nope|none|nothing|nobody|no one|there (?:is|are) (?:none|no single number|no command yet))"
    r"(?:,? (?:else|more|new|further|changes|really|at all|to add|so far|yet|known|that (?:i|we) know of))*"
    r"|(?:(?:we|i) )?(?:don't|do not) have (?:one|any)(?: yet)?|there (?:isn't|aren't) (?:one|any)(?: yet)?"
    r"|(?:already (?:covered|answered|said)|(?:same )?as (?:above|before)|see above|that's (?:all|it))"
)
_YES = re.compile(r"y|yes|yep|yeah|ok|okay|sure|fine|right|correct|true|confirm(?:ed)?|agreed?")
# These confirm what a question showed, and are an ordinary answer to one that showed nothing.
_AS_IT_IS = re.compile(
    r"(?:keep|leave)(?: it| that)?(?: as (?:it )?is| alone)?|(?:stays? the )?same|unchanged|as (?:it )?is"
    r"|(?:same )?as (?:today|now)|no changes?|don't change(?: it)?"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:yes|yeah|yep|no|ok|okay|well|also|and|but|plus|actually|basically)[,:] +|^(?:also|and|but) +"
)
_FILLERS = frozenset(terms("about around roughly approximately exactly tops overall altogether say"))
_UNIVERSAL = re.compile(r"(?i)\b(?:must|shall|all|every|always|never|only)\b")
_SHORTHAND = [
    (re.compile(rf"`[^`]*`|(?<![\w/.-])({short})(?![\w/-]|\.\w)"), full)
    for short, full in {
        r"([Dd]o|[Dd]oes|[Dd]id|[Ii]s|[Aa]re|[Ww]as|[Ss]hould|[Cc]ould|[Ww]ould|[Cc]a|[Ww]o)nt": r"\2n't",
        "w/o": "without",
        "w/": "with",
        "b/c": "because",
        "ppl": "people",
        "msg(s?)": r"message\2",
        "deps": "dependencies",
    }.items()
]
_PAST = r"(?:was|were|had|did)\b"
_PAST_IN_AN_ASIDE = re.compile(rf"(?i)\b(?:that|which|who|if|when|unless|whether|than|as)(?: \S+){{0,3}}? {_PAST}")
_BACK_REFERENCE = re.compile(r"(?i)\b(?:it|them|they|those|these)\b|^(?:that|this)(?:'s| is| one)?\b")


@dataclass(frozen=True)
class DraftAtom:
    """The fields of an `Atom` that its words decide."""

    text: str
    type: AtomType
    said: str
    vague: str = ""
    is_hedge: bool = False
    restates: Evidence | None = None


def spelt_out(text: str) -> str:
    """The rules must see the negation in "dont", and the reader of a spec should not meet "w/"."""
    for pattern, full in _SHORTHAND:
        text = pattern.sub(partial(_expanded, full), text)
    return text


def _expanded(full: str, match: re.Match[str]) -> str:
    return match.expand(full) if match[1] else match[0]


def read_answer(asked: Asked, answer: str) -> tuple[AnswerOutcome, list[DraftAtom]]:
    if asked.fills in ("verify", "guard") and (command := command_in(answer)):
        return "answered", [DraftAtom(asked.say.replace("{}", f"`{command}`."), asked.type, answer)]
    answer = answer if asked.keeps and asked.keeps in answer else spelt_out(answer)
    bare = answer.replace("’", "'").strip().lower().rstrip(".!").strip()
    if bare in (SKIP, "pass") or not re.search(r"\w", bare):
        return "skipped", []
    if _NOT_APPLICABLE.fullmatch(bare):
        return "not applicable", []
    if _YES.fullmatch(bare) or (asked.keeps and _AS_IT_IS.fullmatch(bare)):
        if asked.keeps:
            return "answered", [_confirmation(asked)]
        return "vague", [_hedge(asked, answer.strip(), answer.strip())]
    if _NOTHING.fullmatch(bare):
        return "nothing", []
    if asked.fills == "metric" and not hedge_in(answer, asked.type):
        name, *rest = grammar.sentences(answer)
        text = name if re.search(r"(?i)\bmeasured?\b|\bmetric\b", name) else _completed(asked.say, name)
        return "answered", [DraftAtom(grammar.as_sentence(text), asked.type, name), *read_prose("\n".join(rest))]
    statements = []
    if asked.keeps and asked.keeps in answer:
        statements.append(_confirmation(asked))
        answer = answer.replace(asked.keeps, "")
    parts = [part for sentence in grammar.sentences(answer) for part in _parts(_LEAD_IN.sub("", sentence), asked)]
    # "Probably fine. Keep it for 30 days." commits itself after all.
    firm = [part for part in parts if not says_nothing(part)]
    if asked.say.endswith(" are {}") and sum(grammar.shape(part) == "fragment" for part in firm) > 1:
        # Each item of a list becomes a statement, and none of them is the whole answer.
        asked = asked.model_copy(update={"say": asked.say.removesuffix("are {}") + "include {}"})
    for place, part in enumerate(firm or parts[: not statements]):
        statements.append(_statement(asked, part, is_first=place == 0))
    return "answered" if any(statement.type.is_settled for statement in statements) else "vague", statements


def read_prose(text: str) -> list[DraftAtom]:
    """The statements of a brief."""
    found = []
    for sentence in prose_sentences(spelt_out(text)):
        is_whole = is_labelled(sentence) or direction_in(sentence)
        for part in [sentence] if is_whole else _both_sides(sentence) or grammar.clauses(sentence):
            is_history = re.search(rf"(?i)\b{_PAST}", _PAST_IN_AN_ASIDE.sub("", part))
            expected = AtomType.ASSUMPTION if is_history else AtomType.REQUIREMENT
            if len(part.split()) > 1:
                found.append(judge(grammar.as_sentence(part), part, expected))
    return found


def _both_sides(sentence: str) -> list[str]:
    """The halves of a sentence that contradicts itself, which are two statements though they share a subject."""
    sides = re.split(r"(?i) (?:and|but|yet) ", sentence, maxsplit=1)
    if len(sides) < 2 or re.search(r"(?i)\b(?:both|between|or)\b", sentence) or not opposite_words(*sides):
        return []
    is_bare = all(len(side.split()) <= 3 for side in sides)
    return sides if is_bare or re.match(r"(?i)(?:it|they) must", sentence) else []


def judge(text: str, said: str, expected: AtomType) -> DraftAtom:
    """A statement with its type, which its author's own words decide."""
    kind = classify(said, expected)
    if hedge := hedge_in(said, kind):
        return DraftAtom(text, AtomType.AMBIGUITY, said, hedge, is_hedge=True)
    if word := vague_word_in(said, kind):
        return DraftAtom(text, AtomType.AMBIGUITY, said, word)
    return DraftAtom(text, kind, said)


def says_nothing(part: str) -> bool:
    bare = part.lower().rstrip(".!")
    hedge = hedge_in(part, AtomType.RISK)
    return bool(hedge or _YES.fullmatch(bare) or _NOTHING.fullmatch(bare))


def _hedge(asked: Asked, said: str, phrase: str) -> DraftAtom:
    return DraftAtom(grammar.as_sentence(_labelled(asked.say, said)), AtomType.AMBIGUITY, said, phrase, is_hedge=True)


def _confirmation(asked: Asked) -> DraftAtom:
    text = grammar.as_sentence(f"As today, {asked.keeps.partition(': ')[2]}")
    return DraftAtom(text, AtomType.CONSTRAINT, asked.keeps, restates=asked.shown[-1].at)


def _parts(sentence: str, asked: Asked) -> list[str]:
    """One statement each: the clauses of a sentence, the amounts of a list, the two sides of an either-or."""
    pieces = re.split(r", +(?:and +)?| +and +| +(?=(?:over|within|in) )", sentence)
    if len(pieces) > 1 and all(map(_is_only_an_amount, pieces)):
        # Two times are a start and a cap, or a range; the question has one statement for each dimension.
        dimensions = {find_quantities(piece)[0].dimension for piece in pieces}
        return pieces if len(dimensions) == len(pieces) else [sentence]
    if asked.say.endswith(": {}") and not is_demand(sentence):
        return [sentence]
    has_condition = bool(grammar.split_condition(sentence)[0])
    # In "features are fine, don't touch the split" the ban is a statement of its own.
    ban = re.search(r"(?i), (?:but |and )?(?=(?:don't|do not|never) \w+ (?!it\b|them\b)\w)", sentence)
    if ban and not has_condition:
        return [*_parts(sentence[: ban.start()], asked), sentence[ban.end() :]]
    if asked.type in (AtomType.ASSUMPTION, AtomType.RISK) and not is_demand(sentence):
        return [sentence]  # an account of what happens is one statement, however many steps it has
    clauses = grammar.clauses(sentence)
    first, joint, second = re.split(r"(, (?:and|but) |$)", sentence, maxsplit=1)
    may_split = len(clauses) == 1 and joint and not has_condition
    if may_split and (grammar.shape(first), grammar.shape(second)) == ("fragment", "clause"):
        clauses = [first, second]  # a short answer, and then an afterthought that is a sentence of its own
    if len(clauses) == 1 and (sides := _both_sides(sentence)):
        return sides
    return [_LEAD_IN.sub("", clause) for clause in clauses]


def _is_only_an_amount(text: str) -> bool:
    quantities = find_quantities(text)
    if len(quantities) != 1 or re.search(r"(?i)\bthen\b|\bx\d|\dx\b", text):
        return False
    return set(terms(text.replace(quantities[0].amount, " "))) <= _FILLERS | stem_list("light")


def _statement(asked: Asked, part: str, *, is_first: bool) -> DraftAtom:
    if hedge := hedge_in(part, classify(part, asked.type)):
        return _hedge(asked, part, hedge)
    if _is_only_an_amount(part):
        quantity = find_quantities(part)[0]
        template = asked.numbers.get(quantity.dimension, "")
        # "over 10 minutes" answers "over how long?", and is no lower bound.
        keeps_meaning = quantity.low <= 0 or quantity.high == quantity.low or quantity.text.lower().startswith("over")
        # "3 tries" answers "how many attempts?". "3 retries" are four attempts, and keep their own word.
        is_same_noun = quantity.noun in terms("try tries") and "attempts" in measures(template)
        if template and keeps_meaning and (is_same_noun or quantity.noun in ("", "tim", *terms(template))):
            amount = quantity.amount.split()[0] if quantity.noun and " " in quantity.amount else quantity.amount
            if amount.lower() != "twice":
                return DraftAtom(grammar.as_sentence(template.replace("{}", amount)), asked.type, part)
        if asked.numbers and "count" not in asked.numbers and quantity.dimension == "count" and not quantity.noun:
            text = grammar.as_sentence(_completed(asked.say, part))
            return DraftAtom(text, AtomType.AMBIGUITY, part, quantity.amount)
    text, stands_alone = _in_context(asked, part, is_first=is_first)
    expected = asked.type
    if stands_alone and expected is AtomType.OUT_OF_SCOPE and own_type(part) is None and not is_first:
        expected = AtomType.REQUIREMENT
    statement = judge(grammar.as_sentence(text), part, expected)
    opens_with_no = is_first and re.match(r"(?i)(?:no|not)\b", part)
    if opens_with_no and expected is AtomType.OUT_OF_SCOPE and statement.type is AtomType.CONSTRAINT:
        return DraftAtom(statement.text, AtomType.OUT_OF_SCOPE, part)
    return statement


def _in_context(asked: Asked, part: str, *, is_first: bool) -> tuple[str, bool]:
    """The part with as much of its question as it needs, and whether it needed none."""
    words = grammar.tokens(part)
    # GET and DELETE are names here, and no orders.
    shape = "fragment" if re.match(r"[A-Z]{2,}(?:,| and | or |\W*$)", part) else grammar.shape(part)
    leans_back = bool(_BACK_REFERENCE.search(" ".join(words[: 1 if shape == "clause" else 3])))
    if grammar.split_condition(part)[0] and shape != "fragment":
        return part, True
    if asked.type is AtomType.ASSUMPTION and len(words) > 3 and re.search(r"(?i)\b(?:must|shall)\b(?! have)", part):
        return part, True  # a demand is no account of how things are, whatever was asked
    if shape == "fragment":
        is_ban = len(words) > 2 and words[0].lower() == "no" and "than" not in words[:3]
        is_rule = is_ban or own_type(part) is AtomType.OUT_OF_SCOPE
        return (part, True) if is_rule else (_completed(asked.say, part), False)
    if asked.say.endswith(", {}") and (leans_back or (is_first and not _UNIVERSAL.search(part)) or len(words) < 3):
        return asked.say[:-2] + grammar.mid_sentence(part), False
    content = [word for word in words if word.lower() not in word_list("stop") and word[0].isalpha()]
    is_thin = len(content) < 2 or (is_first and _lacks_a_subject(part, words))
    needs_label = asked.type is AtomType.OUT_OF_SCOPE and is_first and own_type(part) is None
    needs_label |= asked.say.endswith(": {}") and is_first and own_type(part) in (None, asked.type)
    return (_labelled(asked.say, part), False) if leans_back or is_thin or needs_label else (part, True)


def _lacks_a_subject(part: str, words: list[str]) -> bool:
    """ "2x is fine", "nothing, must be opt-in" and "nobody buys it" mean something only beside their question."""
    opens_with_a_reply = re.match(r"(?i)(?:nothing|none|nobody|all|both|any|some|lots)\b[^,]{0,12},", part)
    is_about_it = len(words) <= 8 and words[-1].lower() in ("it", "them")
    verb = grammar.finite_verb(words)
    drops_it = verb and words[verb - 1] == "," and words.count(",") == 1  # "donations, didn't work"
    return bool(opens_with_a_reply or is_about_it or drops_it or re.match(r"[~<>]?\d\S* (?:is|are|would)\b", part))


def _is_a_verb(word: str) -> bool:
    known = grammar.lemmas(word)
    is_past = not word.endswith("s") and any(base != word for base in known.get("VERB", ()))
    return (set(known) == {"VERB"} or is_past) and not word.endswith("ing")


def _has_a_verb(fragment: str) -> bool:
    """Terse clauses such as "redis fell over" pass for fragments, and must not follow "is"."""
    words = [word.lower() for word in grammar.tokens(fragment)]
    if len(words) < 4 or {"that", "which", "who", "whose"} & set(words):
        return False
    return any(
        _is_a_verb(word) and before not in ("and", "or", ",", "to")
        for before, word in itertools.pairwise(words)
        if before not in word_list("determiners")
    )


def _completed(say: str, fragment: str) -> str:
    """The question's own sentence, finished by a short phrase. A long or ill-fitting one follows a colon."""
    lead = say.removesuffix("{}").rstrip()
    first = grammar.tokens(fragment)[0].lower() if grammar.tokens(fragment) else ""
    last = lead.rpartition(" ")[2]
    if first == last:
        lead = lead.rpartition(" ")[0]  # "kept in" and "in a table"
    elif first in word_list("prepositions") and last in word_list("prepositions"):
        return _labelled(say, fragment)
    is_unwieldy = len(fragment.split()) > 12 or ":" in fragment or first in ("no", "not", "never", "because")
    if is_unwieldy or lead.endswith((",", ":")) or (last in ("is", "are", "was") and _has_a_verb(fragment)):
        return _labelled(say, fragment)
    return f"{lead} {grammar.mid_sentence(fragment)}" if lead else fragment


def _labelled(say: str, text: str) -> str:
    label = re.sub(r"(?: is| are| was|[,:])?\s*\{\}$", "", say)
    return f"{label}: {grammar.mid_sentence(text)}" if label else text
