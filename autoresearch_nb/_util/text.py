"""Small pieces of the sentences that users read."""


def join(items: list[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def some_of(items: list[str], most: int = 5) -> str:
    return join([*items[:most], f"{len(items) - most} more"] if len(items) > most else items)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def shorten(text: str, limit: int) -> str:
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    cut = text[:limit].rpartition(" ")[0] or text[:limit]
    return cut.rstrip(",;:") + "`" * (cut.count("`") % 2) + "…"


def both_ends(text: str, limit: int) -> str:
    """Of a long output. Its start has the first error, and its end the verdict."""
    gap = "\n[The middle is left out.]\n"
    half = (limit - len(gap)) // 2
    return f"{text[:half]}{gap}{text[-half:]}" if len(text) > limit else text
