import re
from pathlib import Path

import autoresearch_nb as ar

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\w,{}]+\})\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, as in Debian 12, that matches wrongly. The same in an atomic group, `(?>…)`, is sound."""
    assert POSSESSIVE_GROUP.search("(?:ab?c)*+")
    sources = [path for path in Path(ar.__file__).parent.rglob("*") if path.suffix in (".py", ".yml")]
    assert [path.name for path in sources if POSSESSIVE_GROUP.search(path.read_text("utf-8"))] == []
