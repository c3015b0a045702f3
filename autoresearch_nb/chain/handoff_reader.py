"""What other autoresearch tools leave behind: a handoff.json, a constraints.md or constraints.tsv, a draft config.

Models wrote them, so their shapes are loose. What is not plainly a value is kept as a statement or left for `plan` to
ask, and prose never becomes a command.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import load_json, load_yaml, yaml_errors
from autoresearch_nb._util.sections import Section, read_sections
from autoresearch_nb._util.tables import read_table
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.context import CONFIG, ChainContext, Kind, Statement
from autoresearch_nb.offline.commands import command_in
from autoresearch_nb.offline.words import split_words

_NAMES = re.compile(r"(?i)(?:handoff\.json|constraints\.(?:md|tsv|csv))$")
_TEXT_KEYS = ("text", "atom", "description", "constraint", "summary", "title", "hypothesis")
_KINDS: dict[str, Kind] = {
    "assum": "assumption",
    "risk": "risk",
    r"out.of.scope|non.?goal": "out-of-scope",
    "success": "success",
    "^requirement": "requirement",
}
_OPEN = re.compile(r"(?i)\bopen\b|open_|unresolved|ambiguit|contradiction|unknown")
_NOT_STATEMENTS = re.compile(r"(?i)glossary|words used|terms|definitions|categories|persona|next.steps|most important")
_ID = r"\**[A-Z]{1,4}-?\d+[a-z]?\b(?:\s*[(\[][\w ,/-]*[)\]])?\**+\s*+[:.—–-]?\**+\s*+"


def files_in(path: Path) -> list[Path]:
    """Those that can be read: the file itself, or what a folder holds."""
    if path.is_file():
        return [path] if _NAMES.search(path.name) else []
    found = sorted(file for file in path.iterdir() if _NAMES.search(file.name)) if path.is_dir() else []
    return [*found, *path.glob(CONFIG)] if found else []


def read(paths: list[Path]) -> ChainContext:
    known = ChainContext()
    for path in paths:
        text = "\n".join(read_text(path, "handoff").splitlines())
        suffix = path.suffix.lower()
        reader = {".json": _from_handoff, ".md": _from_markdown, ".yml": _from_config}.get(suffix, _from_table)
        later = reader(text, str(path))
        is_a_slug = reader is _from_table and known.topic
        known = known.then(later.model_copy(update={"topic": ""}) if is_a_slug else later)
    if not (known.topic or known.statements or known.config):
        raise InputError(f"{paths[0]} holds no topic, config or constraints. Give the goal in words instead.")
    return known


def _from_handoff(text: str, where: str) -> ChainContext:
    try:
        handoff = load_json(re.sub(r"(?m)^```\w*$", "", text), where)
        if not isinstance(handoff, dict):
            raise InputError(f"{where} is not a handoff: it holds no JSON object.")
        if "known" in handoff:
            return ChainContext.model_validate(handoff["known"])
    except InputError:
        raise
    except ValueError as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise InputError(f"{where}{line}: not a valid handoff. Mend it, or give the goal in words.") from None
    source = "".join(split_words(_line(handoff.get("source") or handoff.get("tool")))) or "handoff"
    given = handoff["config"] if isinstance(handoff.get("config"), dict) else {}
    known = _loose_config({"scope": handoff.get("scope")} | given)
    names = ("topic", "task", "goal", "scenario", "symptom", "target")
    topic = next((text for name in names if (text := _line((given | handoff).get(name)))), "")
    keys = ("atoms", "findings", "constraints", "assumptions", "hypotheses", "open_questions", "converged_candidate")
    listed = [item for key in keys for item in _items(handoff.get(key), key)]
    # What a review or a loop has found is a lead to follow, and binds nobody.
    is_binding = source == "probe" or not listed
    later = _sorted(listed) if is_binding else ChainContext(config={"approach": [text for _, text in listed]})
    return known.then(later.model_copy(update={"stages": [source], "topic": shorten(topic, 2000)}))


def _items(value: Any, label: str) -> Iterator[tuple[str, str]]:
    """Each text in a list, a record or a mapping of lists, with the word that says what it is."""
    if isinstance(value, Mapping) and (text := next(filter(None, map(_line, map(value.get, _TEXT_KEYS))), "")):
        yield str(value.get("type") or label), text
    elif isinstance(value, Mapping):
        lists = ((key, inner) for key, inner in value.items() if isinstance(inner, list))
        yield from (item for key, inner in lists if not _NOT_STATEMENTS.search(key) for item in _items(inner, key))
    elif isinstance(value, list):
        yield from (item for inner in value for item in _items(inner, label))
    elif text := _line(value):
        yield label, text


def _sorted(items: list[tuple[str, str]]) -> ChainContext:
    statements = [
        Statement(kind=next((k for cue, k in _KINDS.items() if re.search(cue, label.lower())), "constraint"), text=text)
        for label, text in items
        if not _OPEN.search(label)
    ]
    return ChainContext(statements=statements, open_questions=[text for label, text in items if _OPEN.search(label)])


def _line(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else ""


def _from_config(text: str, where: str) -> ChainContext:
    with yaml_errors(where, "Mend it, or name the handoff.json beside it."):
        values = load_yaml(text, where)
    return _loose_config({str(key).lower(): value for key, value in values.items()} if isinstance(values, dict) else {})


def _loose_config(given: Mapping[str, Any]) -> ChainContext:
    def listed(name: str) -> list[str]:
        value = given.get(name)
        return [text for item in (value if isinstance(value, list) else [value]) if (text := _line(item))]

    globs = (part.strip(" `") for item in listed("scope") for part in re.sub(r" \([^()]*\)", "", item).split(","))
    metric, statements = _line(given.get("metric")), []
    if len(metric) > 120 or ";" in metric:
        statements = [Statement(kind="success", text=part.strip()) for part in metric.split(";") if part.strip()]
    direction = re.fullmatch(
        r"(higher|lower|max|min)(?:imi[sz]e|[ _-]is[ _-]better)?", _line(given.get("direction")).lower()
    )
    verify, guards = ([c for text in listed(name) if (c := command_in(text))] for name in ("verify", "guard"))
    if len(listed("verify")) > 1:  # several commands can pass or fail, but they give no single number
        verify, guards = [], verify + guards
    config = {
        "goal": shorten(_line(given.get("goal")), 2000),
        "scope": [glob for glob in globs if glob and " " not in glob],
        "metric": "" if statements else metric,
        "direction": direction and ("higher" if direction[1] in ("higher", "max") else "lower"),
        "verify": "".join(verify),
        "guard": " && ".join(guards),
        "iterations": given.get("iterations") if re.fullmatch(r"[1-9]\d*", str(given.get("iterations"))) else None,
    }
    return ChainContext(config={name: value for name, value in config.items() if value}, statements=statements)


def _from_table(text: str, where: str) -> ChainContext:
    rows = read_table(text, ["atom"], where)
    if rows is None:
        raise InputError(f"{where} has no atom column, so it is not a probe's table of constraints.")
    known = _sorted([(row.get("type", ""), _line(row["atom"])) for _, row in rows if row["atom"].strip()])
    # The table has no topic, but a probe's folder is named after it.
    folder = re.fullmatch(r"\d{6}-\d{4}-(.+)", Path(where).parent.name)
    return known.model_copy(update={"stages": ["probe"], "topic": folder[1].replace("-", " ") if folder else ""})


def _from_markdown(text: str, where: str) -> ChainContext:
    sections = read_sections(text, split_labels=True)
    headings = [section.under for section in sections if section.under == section.heading.source]
    items = [item for section in sections if not _NOT_STATEMENTS.search(section.under) for item in _listed(section)]
    items += [("", heading) for heading in headings if re.match(_ID + r"\w", heading)]
    # Where statements are numbered, the other lists are commentary.
    numbered = [(label, item) for label, item in items if re.match(_ID, item)]
    plain = [(label, _plain(re.sub(f"^{_ID}", "", item))) for label, item in numbered or items]
    stated = re.search(r"(?mi)^(?:#+ +topic\s*\n|[^\w\n]*topic\W*?:\**)\s*((?:.+\n?)+)", text)
    title = next((re.sub(r"^.*?\s[—–-]\s|^.*?: ", "", heading) for heading in headings if heading), "")
    topic = re.split(r"\n(?=[^\w\n]*\w+[^\w\n]*:)", stated[1])[0] if stated else title
    known = _sorted([(label, item) for label, item in plain if item])
    return known.model_copy(update={"stages": ["probe"], "topic": shorten(_plain(topic), 2000)})


def _listed(section: Section) -> list[tuple[str, str]]:
    """Each item with all that is nested in it, and each row of a table of statements, under the word for its kind."""
    found: list[tuple[str, str]] = []
    for block in section.blocks:
        row = {name.strip("*").lower(): cell for name, cell in block.cells}
        if column := next((name for name in (*_TEXT_KEYS, "statement", "requirement") if name in row), None):
            number = row["id"] if re.fullmatch(_ID, row.get("id", "")) else ""
            found.append((row.get("type") or section.under, f"{number} {row[column]}".strip()))
        elif block.kind == "item" and block.depth == 1:
            found.append((section.under, block.source))
        elif block.kind == "item" and found:
            found[-1] = found[-1][0], f"{found[-1][1]}\n- {block.source}"
    return found


def _plain(text: str) -> str:
    return _line(re.split(r"(?i)\n[-*_ \t]*(?:evidence|source|confidence)\W*:", text)[0].replace("**", ""))
