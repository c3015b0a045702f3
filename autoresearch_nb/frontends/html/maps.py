"""A map as a table of links, and the cards that they lead to. It needs no script."""

import os
from html import escape
from pathlib import Path
from urllib.parse import quote

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.markup import to_html
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.report import Card, Map


def render(links: Map) -> str:
    def anchor(card: Card) -> str:
        return f"ar-{links.name}-{digest(card.id.encode(errors='replace'))[:8]}"

    def link(card: Card) -> str:
        return f'<p><a href="#{anchor(card)}" target="_self">{to_html(shorten(card.title, 70))}</a></p>'

    if not links.rows:
        return '<p class="ar-dim">No statement yet.</p>'
    rows, users = [], dict[Card, list[Card]]()
    for own, cards in links.rows:
        cells = "".join(f"<td>{''.join(link(c) for c in cards if c.kind == kind)}</td>" for kind in links.columns)
        about = f'<p>{to_html(own.title)}</p><p class="ar-dim">{to_html(" ".join(own.lines))}</p>'
        rows.append(f'<tr id="{anchor(own)}"><td>{about}</td>{cells}</tr>')
        for card in cards:
            users.setdefault(next((seen for seen in users if seen.id == card.id), card), []).append(own)
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in ("statement", *links.columns))
    parts = [f'<table class="ar-table"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table>']
    for card in sorted(users, key=lambda card: links.columns.index(card.kind)):
        kind = f'<span class="ar-status">{escape(card.kind.removesuffix("s"))}</span>'
        lines = "".join(f'<p class="ar-dim">{to_html(line)}</p>' for line in card.lines)
        back = "".join(link(own).replace("<p>", "<p>↑ ", 1) for own in users[card])
        body = f"<p>{kind}{to_html(card.title)}</p>{lines}{_file(links, card.path)}{back}"
        parts.append(f'<div class="ar-card" id="{anchor(card)}">{body}</div>')
    return f'<div class="ar-map">{"".join(parts)}</div>'


def _file(links: Map, path: str) -> str:
    """A kernel starts in its notebook's folder, from which Jupyter follows a link."""
    if not path:
        return ""
    target = Path(os.path.relpath(links.root / path, links.start or os.curdir)).as_posix()
    return f'<p><a target="_blank" href="./{quote(target, errors="replace")}">Open {escape(path)}</a></p>'
