"""Two statements that are one rule before and after an edit."""

from collections import Counter
from difflib import SequenceMatcher

from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.claims import Claim
from autoresearch_nb.offline.words import VOCABULARY, stem, word_list

_LOGIC = frozenset(
    (*("all", "any", "some", "most", "only", "not", "no", "never", "same", "different", "multiple", "specific"),
     *("other", "exactly", "more", "less", "one", "every", "each", "unless"))
)  # fmt: skip
_CASES = [set(row.split()) for row in VOCABULARY["cases"]]


def two_versions(a: Claim, b: Claim) -> tuple[str, float] | None:
    """Long statements that are the same but for a word of logic or a qualifier: one was edited, and one was not.

    Swapping one noun or verb for another makes a sibling rule ("as PDF", "as CSV"), which is no conflict.
    """
    if len(a.terms & b.terms) < 4:
        return None
    first, second = ([word.lower() for word in grammar.tokens(claim.text) if word not in ",:;()"] for claim in (a, b))
    matcher = SequenceMatcher(None, list(map(stem, first)), list(map(stem, second)), autojunk=False)
    if matcher.ratio() < 0.7:
        return None
    edits = [
        (_edit_kind(first[i:j], second[k:m], after=first[i - 1] if i else ""), first[i:j], second[k:m])
        for change, i, j, k, m in matcher.get_opcodes()
        if change != "equal"
    ]
    kinds = Counter(kind for kind, *_ in edits)
    changes = [(old, new) for kind, old, new in edits if kind in ("logic", "quality", "detail")]
    are_siblings = kinds["sibling"] > (1 if kinds["logic"] else 0)
    if not changes or are_siblings or (a.subject - b.subject and b.subject - a.subject):
        return None
    old, new = changes[0]
    change = f'"{" ".join(old)}" against "{" ".join(new)}"' if old and new else f'only one has "{" ".join(old or new)}"'
    return f"two versions of one rule: {change}", 0.7 if kinds["logic"] or kinds["quality"] else 0.5


def _edit_kind(old: list[str], new: list[str], after: str) -> str:
    if any(set(old) & cases and set(new) & cases for cases in _CASES):
        return "sibling"
    if (set(old) ^ set(new)) & _LOGIC or any(word[0].isdigit() for word in set(old) ^ set(new)):
        return "logic"
    old, new = ([word for word in side if word not in word_list("stop")] for side in (old, new))
    if not old or not new:
        return "detail" if old or new else "wording"
    if after in ("is", "are", "be") and old[-1].endswith("ed") and new[-1].endswith("ed"):
        return "sibling"  # two verbs in the passive
    return "quality" if _is_quality(old[-1]) or _is_quality(new[-1]) else "sibling"


def _is_quality(word: str) -> bool:
    known = grammar.lemmas(word.rpartition("-")[2])
    return "ADV" in known or "ADJ" in known or word.endswith(("ed", "ly"))
