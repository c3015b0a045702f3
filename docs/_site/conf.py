"""Sphinx's settings. The pages are plain Markdown for a git host, and what only the site needs is added here."""

import re
import sys
from pathlib import Path

from sphinx.application import Sphinx

sys.path.insert(0, str(Path(__file__).parent))
import reference

ROOT = Path(__file__).parents[2]

project = html_title = "autoresearch_nb"
extensions = ["myst_parser", "sphinxcontrib.mermaid"]
source_suffix = {".md": "markdown"}
highlight_language = "text"
smartquotes = False  # it would turn the two hyphens of a flag into a dash
myst_heading_anchors = 6  # spelled as git hosts spell them
myst_fence_as_directive = ["mermaid"]
html_theme = "furo"
html_copy_source = html_show_copyright = html_use_index = False


def navigation() -> str:
    """From the README's table of pages, so that there is one list. A page that it lacks fails the build."""
    table = (ROOT / "README.md").read_text(encoding="utf-8").partition("\n## Manual\n")[2]
    trees = []
    for part, links in re.findall(r"(?m)^\| (.+?) \| (\[.+) \|$", table):
        pages = re.findall(r"\[(.+?)\]\(docs/(.+?)\.md\)", links)
        entries = [f"{title} <{'self' if page == 'index' else page}>" for title, page in pages]
        trees.append("\n".join(["```{toctree}", ":hidden:", f":caption: {part}", "", *entries, "```"]))
    return "\n\n".join(trees)


def complete(app: Sphinx, page: str, source: list[str]) -> None:
    # A Markdown file outside docs/ is no page of the site. Other files there become downloads by themselves.
    outside = re.escape("../" * (page.count("/") + 1))
    text = re.sub(rf"\[([^\]]+)\]\(({outside}[^)#]+\.md)[^)]*\)", r"{download}`\1 <\2>`", source[0])
    if page == "index":
        text += f"\n{navigation()}\n"
    elif page in reference.PAGES:
        # The last paragraph is for those who read the page without its generated part.
        text = "\n\n".join([text.rstrip().rpartition("\n\n")[0], *reference.PAGES[page]()])
    source[0] = text


def setup(app: Sphinx) -> None:
    app.connect("source-read", complete)
