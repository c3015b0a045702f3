"""Phase 7 without a model: from an answer to statements that stand alone, in the user's own words."""

import re
from dataclasses import dataclass

from autoresearch_nb.core.questions import SKIP
from autoresearch_nb.text import grammar
from autoresearch_nb.text.claims import opposite_words
from autoresearch_nb.text.quantities import find_quantities
from autoresearch_nb.text.words import stem_list, terms, word_list
from autoresearch_nb.workflows.probe.classify import classify, hedge_in, is_demand, own_type, vague_word_in
from autoresearch_nb.workflows.probe.records import Asked, AtomType, Outcome

_NOT_APPLICABLE = re.compile(r"n/?a|not (?:applicable|relevant)|does(?:n't| not) apply|irrelevant")
_NOTHING = re.compile(
    r"(?:no|nope|none|nothing|nobody|no one|there (?:is|are) (?:none|no single number|no command yet))"
    r"(?:,? (?:else|more|new|further|changes|really|at all|to add|so far|yet|known|that (?:i|we) know of))*"
    r"|(?:already (?:covered|answered|said)|(?:same )?as (?:above|before)|see above|that's (?:all|it))"
)
_YES = re.compile(
    r"y|yes|yep|yeah|ok|okay|sure|fine|right|correct|true|confirm(?:ed)?|agreed?|keep(?: it)?(?: as (?:it )?is)?|same"
    r"|unchanged"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:yes|yeah|yep|no|ok|okay|well|also|and|but|plus|actually|basically)[,:] +|^(?:also|and|but) +"
)
_FILLERS = frozenset(terms("about around roughly approximately exactly tops overall altogether say"))
_UNIVERSAL = re.compile(r"(?i)\b(?:must|shall|all|every|always|never|only)\b")
_BACK_REFERENCE = re.compile(r"(?i)\b(?:it|them|they|those|these)\b|^(?:that|this)(?:'s| is| one)?\b")


@dataclass(frozen=True)
class Statement:
    text: str
    type: AtomType
    said: str
    vague: str = ""
    is_hedge: bool = False
    restates: bool = False


def read_answer(asked: Asked, answer: str) -> tuple[Outcome, list[Statement]]:
    bare = answer.replace("’", "'").strip().lower().rstrip(".!").strip()
    if bare in (SKIP, "pass") or not re.search(r"\w", bare):
        return "skipped", []
    if _NOT_APPLICABLE.fullmatch(bare):
        return "not applicable", []
    if _YES.fullmatch(bare):
        if asked.keeps:
            return "answered", [_confirmation(asked)]
        return "vague", [_hedge(asked, answer.strip(), answer.strip())]
    if _NOTHING.fullmatch(bare):
        return "nothing", []
    if asked.fills == "metric" and not hedge_in(answer, asked.type):
        name, *rest = grammar.sentences(answer)
        text = name if re.search(r"(?i)\bmeasured?\b|\bmetric\b", name) else _completed(asked.say, name)
        return "answered", [Statement(grammar.as_sentence(text), asked.type, name), *read_prose("\n".join(rest))]
    statements = []
    if asked.keeps and asked.keeps in answer:
        statements.append(_confirmation(asked))
        answer = answer.replace(asked.keeps, "")
    parts = [part for sentence in grammar.sentences(answer) for part in _parts(_LEAD_IN.sub("", sentence), asked)]
    # "Probably fine. Keep it for 30 days." commits itself after all.
    firm = [part for part in parts if not says_nothing(part)]
    for place, part in enumerate(firm or parts[: not statements]):
        statements.append(_statement(asked, part, is_first=place == 0))
    return "answered" if any(statement.type.is_settled for statement in statements) else "vague", statements


def prose_sentences(text: str) -> list[str]:
    """Headings, code blocks and questions are not statements."""
    body = re.sub(r"(?ms)^\s*```.*?```|^#+ [^\n]*|^[^\n]+\n[=-]{3,}$|\*\*", "", text)
    return [sentence for sentence in grammar.sentences(body) if not sentence.endswith(("?", ":"))]


def read_prose(text: str) -> list[Statement]:
    """The statements of a brief."""
    found = []
    for part in (
        part for sentence in prose_sentences(text) for part in grammar.clauses(sentence) if len(part.split()) > 1
    ):
        is_history = re.search(r"(?i)\b(?:was|were|had|did)\b", part)
        found.append(
            judge(grammar.as_sentence(part), part, AtomType.ASSUMPTION if is_history else AtomType.REQUIREMENT)
        )
    return found


def judge(text: str, said: str, expected: AtomType) -> Statement:
    """A statement with its type, which its author's own words decide."""
    kind = classify(said, expected)
    if hedge := hedge_in(said, kind):
        return Statement(text, AtomType.AMBIGUITY, said, hedge, is_hedge=True)
    if word := vague_word_in(said, kind):
        return Statement(text, AtomType.AMBIGUITY, said, word)
    return Statement(text, kind, said)


def says_nothing(part: str) -> bool:
    bare = part.lower().rstrip(".!")
    hedge = hedge_in(part, AtomType.RISK)
    return bool(hedge or _YES.fullmatch(bare) or _NOTHING.fullmatch(bare))


def _hedge(asked: Asked, said: str, phrase: str) -> Statement:
    return Statement(grammar.as_sentence(_labelled(asked.say, said)), AtomType.AMBIGUITY, said, phrase, is_hedge=True)


def _confirmation(asked: Asked) -> Statement:
    text = grammar.as_sentence(f"As today, {asked.keeps.partition(': ')[2]}")
    return Statement(text, AtomType.CONSTRAINT, asked.keeps, restates=True)


def _parts(sentence: str, asked: Asked) -> list[str]:
    """One statement each: the clauses of a sentence, the amounts of a list, the two sides of an either-or."""
    pieces = re.split(r", +(?:and +)?| +and +| +(?=(?:over|within|in) )", sentence)
    if len(pieces) > 1 and all(map(_is_only_an_amount, pieces)):
        return pieces
    if asked.type in (AtomType.ASSUMPTION, AtomType.RISK) and not is_demand(sentence):
        return [sentence]  # an account of what happens is one statement, however many steps it has
    clauses = grammar.clauses(sentence)
    first, joint, second = re.split(r"(, (?:and|but) |$)", sentence, maxsplit=1)
    if len(clauses) == 1 and joint and not grammar.split_condition(sentence)[0]:
        # A short answer, and then an afterthought that is a sentence of its own.
        clauses = (
            [first, second] if (grammar.shape(first), grammar.shape(second)) == ("fragment", "clause") else clauses
        )
    sides = re.split(r"(?i) (?:and|but|yet) ", sentence, maxsplit=1)
    if (
        len(clauses) == 1
        and len(sides) == 2
        and opposite_words(*sides)
        and not re.search(r"(?i)\b(?:both|between|or)\b", sentence)
    ):
        is_bare = all(len(side.split()) <= 3 for side in sides)
        return sides if is_bare or re.match(r"(?i)(?:it|they) must", sentence) else clauses
    return [_LEAD_IN.sub("", clause) for clause in clauses]


def _is_only_an_amount(text: str) -> bool:
    quantities = find_quantities(text)
    if len(quantities) != 1:
        return False
    rest = set(terms(text.replace(quantities[0].amount, " ")))
    return not rest - _FILLERS - stem_list("light")


def _statement(asked: Asked, part: str, *, is_first: bool) -> Statement:
    if hedge := hedge_in(part, classify(part, asked.type)):
        return _hedge(asked, part, hedge)
    if _is_only_an_amount(part):
        quantity = find_quantities(part)[0]
        template = asked.numbers.get(quantity.dimension, "")
        # "over 10 minutes" answers "over how long?", and is no lower bound.
        keeps_meaning = quantity.low <= 0 or quantity.high == quantity.low or quantity.text.lower().startswith("over")
        if template and keeps_meaning and quantity.noun in ("", "tim", *terms(template)):
            amount = quantity.amount.split()[0] if quantity.noun and " " in quantity.amount else quantity.amount
            if amount.lower() != "twice":
                return Statement(grammar.as_sentence(template.replace("{}", amount)), asked.type, part)
        if asked.numbers and "count" not in asked.numbers and quantity.dimension == "count" and not quantity.noun:
            text = grammar.as_sentence(_completed(asked.say, part))
            return Statement(text, AtomType.AMBIGUITY, part, quantity.amount)
    text, stands_alone = _in_context(asked, part, is_first=is_first)
    expected = asked.type
    if stands_alone and expected is AtomType.OUT_OF_SCOPE and own_type(part) is None and not is_first:
        expected = AtomType.REQUIREMENT
    statement = judge(grammar.as_sentence(text), part, expected)
    if (
        expected is AtomType.OUT_OF_SCOPE
        and statement.type is AtomType.CONSTRAINT
        and re.match(r"(?i)(?:no|not)\b", part)
        and is_first
    ):
        return Statement(statement.text, AtomType.OUT_OF_SCOPE, part)
    return statement


def _in_context(asked: Asked, part: str, *, is_first: bool) -> tuple[str, bool]:
    """The part with as much of its question as it needs, and whether it needed none."""
    words = grammar.tokens(part)
    # GET and DELETE are names here, and no orders.
    shape = "fragment" if re.match(r"[A-Z]{2,}(?:,| and | or |\W*$)", part) else grammar.shape(part)
    leans_back = bool(_BACK_REFERENCE.search(" ".join(words[: 1 if shape == "clause" else 3])))
    if grammar.split_condition(part)[0] and shape != "fragment":
        return part, True
    if shape == "fragment":
        is_rule = (len(words) > 2 and words[0].lower() == "no" and "than" not in words[:3]) or own_type(
            part
        ) is AtomType.OUT_OF_SCOPE
        return (part, True) if is_rule else (_completed(asked.say, part), False)
    if asked.say.endswith(", {}") and (leans_back or (is_first and not _UNIVERSAL.search(part)) or len(words) < 3):
        return asked.say[:-2] + grammar.mid_sentence(part), False
    is_thin = len([word for word in words if word.lower() not in word_list("stop")]) < 2
    needs_label = asked.type is AtomType.OUT_OF_SCOPE and is_first and own_type(part) is None
    return (_labelled(asked.say, part), False) if leans_back or is_thin or needs_label else (part, True)


def _completed(say: str, fragment: str) -> str:
    """The question's own sentence, finished by a short phrase. A long or ill-fitting one follows a colon."""
    lead = say.removesuffix("{}").rstrip()
    first = grammar.tokens(fragment)[0].lower() if grammar.tokens(fragment) else ""
    last = lead.rpartition(" ")[2]
    if first == last:
        lead = lead.rpartition(" ")[0]  # "kept in" and "in a table"
    elif first in word_list("prepositions") and last in word_list("prepositions"):
        return _labelled(say, fragment)
    if (
        lead.endswith(",")
        or len(fragment.split()) > 12
        or first in ("no", "not", "never", "because")
        or ":" in fragment
    ):
        return _labelled(say, fragment)
    return f"{lead} {grammar.mid_sentence(fragment)}" if lead else fragment


def _labelled(say: str, text: str) -> str:
    label = re.sub(r"(?: is| are|[,:])?\s*\{\}$", "", say)
    return f"{label}: {grammar.mid_sentence(text)}" if label else text
