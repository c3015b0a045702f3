"""What a model has used, and how much it may use.

Prices come from pydantic-ai's table, or from the provider or agent where it reports one. For the caller and for a
command that reports nothing, tokens are estimated, without what it read by itself. A call that fails is not counted.
"""

import re

from pydantic import BaseModel

_TOKENS = re.compile(r"(?i)(\d+(?:\.\d+)?) ?([km])?(?: ?tokens)?")
_DOLLARS = re.compile(r"(?i)\$((?:\d*\.)?\d+)|((?:\d*\.)?\d+) ?(?:usd|\$|dollars?)")


class ModelUsage(BaseModel, frozen=True):
    calls: int = 0
    tokens: int = 0
    cost: float = 0.0
    """In US dollars, for the calls whose price is known."""
    unpriced: int = 0
    estimated: int = 0
    """The calls whose tokens were estimated from the length of the text."""

    @classmethod
    def of_call(cls, tokens: int, cost: float | None, text: str) -> "ModelUsage":
        counted = tokens or len(text) // 4 + 1
        return cls(calls=1, tokens=counted, cost=cost or 0.0, unpriced=int(cost is None), estimated=int(not tokens))

    def __add__(self, other: "ModelUsage") -> "ModelUsage":
        return ModelUsage(**{name: value + getattr(other, name) for name, value in self})

    def __sub__(self, other: "ModelUsage") -> "ModelUsage":
        return ModelUsage(**{name: value - getattr(other, name) for name, value in self})

    def __str__(self) -> str:
        price = (
            "price unknown" if self.unpriced == self.calls else f"{'at least ' * bool(self.unpriced)}${self.cost:.4f}"
        )
        calls = f"{self.calls} call{'s' * (self.calls != 1)}"
        return f"{'about ' * bool(self.estimated)}{self.tokens:,} tokens in {calls}, {price}"


def parse_budget(budget: str) -> tuple[float, bool]:
    """The amount, and whether it is in dollars rather than tokens."""
    text = re.sub(r"(?<=\d)[,_](?=\d{3}\b)", "", budget.strip())
    if (match := _DOLLARS.fullmatch(text)) and (dollars := float(match[1] or match[2])):
        return dollars, True
    if match := _TOKENS.fullmatch(text):
        tokens = float(match[1]) * {"k": 1e3, "m": 1e6}.get((match[2] or "").lower(), 1)
        if tokens >= 1 and round(tokens, 6).is_integer():
            return tokens, False
    raise ValueError(f"{budget!r} is not an amount. Give tokens, such as 200k, or dollars, such as 2usd.")


def budget_with(budget: str, more: str) -> str:
    """Both are in the same unit."""
    (amount, in_dollars), (added, _) = parse_budget(budget), parse_budget(more)
    return f"{amount + added:.6f}".rstrip("0").rstrip(".") + "usd" * in_dollars


def remaining(budget: str, spent: ModelUsage) -> float:
    """In the budget's own unit."""
    amount, in_dollars = parse_budget(budget)
    return amount - (spent.cost if in_dollars else spent.tokens)


def overspent(budget: str | None, spent: ModelUsage) -> str | None:
    """Why no further call may start, if that is so."""
    if budget is None:
        return None
    _, in_dollars = parse_budget(budget)
    if in_dollars and spent.unpriced:
        return f"The budget of {budget} cannot be kept, since this model's price is unknown. Resume with one in tokens."
    if remaining(budget, spent) <= 0:
        return (
            f"The model's budget of {budget} is spent ({spent}). Resume to allow as much again, or give another budget."
        )
    return None
