"""Users' text on a chart: short, on one line, and in glyphs that some installed font has."""

import re
from functools import cache

import matplotlib
from matplotlib import font_manager

from autoresearch_nb._util.markup import printable

# The usual fonts for Chinese, Japanese and Korean on Linux, macOS and Windows. Matplotlib ships none.
_FALLBACKS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "IPAGothic"),
    *("Hiragino Sans", "PingFang SC", "Arial Unicode MS"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
)


def families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [*matplotlib.rcParams["font.family"], *(name for name in _FALLBACKS if name in installed)]


@cache
def _glyphs(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())


def drawable_text(text: str, limit: int, otherwise: str = "") -> str:
    """`text` as matplotlib should be given it, or `otherwise` if much of it would be empty boxes."""
    line = " ".join(printable(text).split())
    line = line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
    fonts = [_glyphs(font_manager.findfont(font_manager.FontProperties(family=[name]))) for name in families()]
    drawable = "".join(char if any(ord(char) in glyphs for glyphs in fonts) else "\0" for char in line)
    line = otherwise if otherwise and drawable.count("\0") > 0.2 * len(line) else re.sub("\0+", "…", drawable)
    return line.replace("$", r"\$")  # two dollar signs would open a formula
