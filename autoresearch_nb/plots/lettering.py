"""Users' text on a chart: short, on one line, and in glyphs that some installed font has."""

from functools import cache

import matplotlib
from matplotlib import font_manager

from autoresearch_nb.core.markup import printable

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


def lettering(text: str, limit: int, otherwise: str = "") -> str:
    """`text` as matplotlib should be given it, or `otherwise` if much of it would be empty boxes."""
    line = " ".join(printable(text).split())
    line = line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
    fonts = [_glyphs(font_manager.findfont(font_manager.FontProperties(family=[name]))) for name in families()]
    drawable = "".join(char for char in line if any(ord(char) in glyphs for glyphs in fonts))
    # Two dollar signs would open a formula.
    return (drawable.strip() if len(drawable) > 0.8 * len(line) else otherwise).replace("$", r"\$")
