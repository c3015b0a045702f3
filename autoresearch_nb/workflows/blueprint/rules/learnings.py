"""The learnings gate: what the team has written down that bears on the task, and where it has nothing."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import load_yaml
from autoresearch_nb._util.text import shorten
from autoresearch_nb.offline.words import stem_list, terms
from autoresearch_nb.workflows.blueprint.indexes import LINK, table_rows
from autoresearch_nb.workflows.blueprint.records import Area, Excerpt, Gap

_INDEXES = ("docs/learn/index.md", "docs/learnings/index.md")
_APPLICABLE = ("DIRECT", "RECOMMENDED", "CONTEXTUAL")
_MANY, _BEST = 10, 7


def learnings_gate(root: Path, text: str, areas: Sequence[Area]) -> tuple[list[Excerpt], list[Gap], list[str]]:
    """The learnings, the gaps, and warnings. A project that keeps no learnings has no gaps in them."""
    index = next((name for name in _INDEXES if (root / name).is_file()), None)
    if index is None:
        return [], [], []
    try:
        written = read_text(root / index, "index of learnings", limits.DOCUMENT_BYTES)
        records = _records(re.sub(r"\r\n?", "\n", written))
    except (InputError, yaml.YAMLError) as error:
        return [], [], [f"{index} was not read: {shorten(str(error), 160)}"]
    keywords = set(terms(text)) - stem_list("light")
    domains = keywords | set(terms(" ".join(area.name.lower() for area in areas)))
    found, warnings = [], []
    for number, record in enumerate(records, 1):
        name, applicability = str(record.get("filename") or record.get("file") or ""), _applicability(record)
        if not (name and applicability and record.get("summary")):
            warnings.append(f"Record {number} of {index} was skipped: it needs filename, applicability and summary.")
            continue
        link = LINK.search(name)
        name = link[2] if link else name.strip("`")
        title = str(record.get("title") or Path(name).stem.replace("-", " "))
        hits = sum(
            any(_is_spelt_alike(word, other) for other in terms(f"{title} {record['summary']}")) for word in keywords
        )
        domain, tags = (set(terms(str(record.get(key) or "").lower())) for key in ("domain", "tags"))
        if hits and applicability in _APPLICABLE and (domain | tags) & domains:
            relevance = "HIGH" if domain & domains and applicability == "DIRECT" else "MEDIUM"
            path = name if name.startswith("docs/") else f"{index.rpartition('/')[0]}/{name.removeprefix('./')}"
            learning = Excerpt(title=title, path=path, text=shorten(str(record["summary"]), 300), relevance=relevance)
            found.append((learning, hits, domain | tags))
    found.sort(key=lambda match: (match[0].relevance != "HIGH", -match[1]))
    found = found[:_BEST] if len(found) > _MANY else found
    covered = set().union(*(about for *_, about in found))
    gaps = [_gap(area) for area in areas if not covered & set(terms(f"{area.name} {area.keyword}".lower()))]
    return [learning for learning, *_ in found], gaps, warnings


def _gap(area: Area) -> Gap:
    return Gap(
        name=f"No learning covers {area.name} (“{area.keyword}”)",
        domain=area.name,
        relevance="HIGH" if area.is_critical else "MEDIUM",
        action="Research it outside the project first" if area.is_critical else "Write down what the work teaches",
    )


def _records(text: str) -> list[dict[str, Any]]:
    """From a YAML `entries:` block, a table, or runs of `key: value` lines."""
    if block := re.search(r"(?ms)^entries:.*?(?=^(?:```|---|#+ )|\Z)", text):
        entries = load_yaml(block[0], "its entries")["entries"]
        return [entry if isinstance(entry, dict) else {} for entry in entries] if isinstance(entries, list) else []
    if rows := [row for _, row in table_rows(text.split("\n"))]:
        return rows
    records: list[dict[str, Any]] = []
    for key, value in re.findall(r"(?im)^[ \t*-]*(filename|domain|tags|applicability|summary)\**:\**[ \t]*(.*)", text):
        if not records or key.lower() in records[-1]:
            records.append({})
        records[-1][key.lower()] = value.strip(" \"'")
    return records


def _applicability(record: dict[str, Any]) -> str:
    given = record.get("applicability")
    if not isinstance(given, dict):
        word = str(given).strip("`* ").upper()
        return word if word in (*_APPLICABLE, "HISTORICAL", "INFORMATIONAL") else ""
    try:
        here, general = float(given["current_project"]), float(given["general"])
    except (KeyError, TypeError, ValueError):
        return ""
    if general < 5:
        return "HISTORICAL" if general >= 3 else "INFORMATIONAL"
    return "DIRECT" if here >= 8 and general >= 7 else "RECOMMENDED" if here >= 5 else "CONTEXTUAL"


def _is_spelt_alike(a: str, b: str) -> bool:
    """Within two edits, and fewer in short words, where two would turn any into any other."""
    allowed = max(0, min(2, (min(len(a), len(b)) - 3) // 2))
    if abs(len(a) - len(b)) > allowed:
        return False
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1] <= allowed
