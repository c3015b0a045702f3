"""Links between saved pages that work from a disk, from a web server and in JupyterLab.

Jupyter serves a file only to a request with a token or a referrer, and the pages that it serves send no referrer.
"""

from html import escape
from pathlib import Path
from urllib.parse import quote

ON_LOAD = """
const here = new URL(document.baseURI), isServed = here.protocol.startsWith('http');
const isJupyter = isServed && here.pathname.includes('/files/') && (origin == 'null' || location.protocol == 'blob:');
for (const link of document.querySelectorAll('a.page-link')) {
  if (!isJupyter || top === self) link.target = '';
  if (isJupyter && here.search && link.pathname.endsWith('.html')) link.search = here.search;
  else if (isJupyter) link.pathname = link.pathname.replace('/files/', '/lab/tree/');
}
"""
"""For the page's body. It passes on the token with which the page was opened."""

HINT = '<noscript><p class="ar-dim">In JupyterLab, press Trust HTML to follow the links.</p></noscript>'


def link(target: str, text: str) -> str:
    # From JupyterLab's viewer it opens a new tab, since a page that is served into that frame loses the login.
    return f'<a class="page-link" target="_blank" href="{quote(target)}">{escape(text)}</a>'


def link_up(page: Path, name: str, text: str) -> str:
    """To a file in the folder above the page's. It also works in JupyterLab's viewer, which runs no script at first.

    That takes Jupyter's /view/, and so the path from the server's root. There is a hidden link for each folder that
    could be the root, and the address that the viewer writes into the page shows the right one. Folders above the
    user's home are left out, since their links would give away the user's name.
    """
    target, rules, links = page.parents[1] / name, [], []
    for depth, root in enumerate(target.parents, 2):
        if target.is_relative_to(Path.home()) and not root.is_relative_to(Path.home()):
            break
        served = _encoded(page.relative_to(root))
        viewer = f'html:has(base[href*="/files/{served}"])'
        rules.append(f"{viewer} .from-{depth} {{ display: inline }} {viewer} .page-up .page-link {{ display: none }}")
        href = f"{'../' * depth}view/{_encoded(target.relative_to(root))}"
        links.append(f'<a hidden class="from-{depth}" href="{href}">{escape(text)}</a>')
    others = f"<noscript><style>{' '.join(rules)}</style>{''.join(links)}</noscript>"
    return f'<span class="page-up">{link(f"../{name}", text)}{others}</span>'


def _encoded(path: Path) -> str:
    return quote(path.as_posix(), safe="/!'()*", errors="replace")  # as JavaScript's encodeURIComponent does
