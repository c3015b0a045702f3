"""Issues as GitHub, GitLab and Jira write them: JSON from their programs and APIs, and Jira's CSV and XML."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

from autoresearch_nb._util.delimited import column_name, find_header
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import well_formed
from autoresearch_nb._util.safe_load import load_json, unpasted
from autoresearch_nb._util.tables import text_rows
from autoresearch_nb.workflows.probe.issues.markup import from_document, from_html, from_wiki
from autoresearch_nb.workflows.probe.issues.thread import Post, Thread

_CRITERIA = re.compile(r"(?i)acceptance.criteria")


def read(text: str, where: str) -> list[Thread]:
    """At least one."""
    text = re.sub(r"(?s)\A\s*```\w*\r?\n(.*)```\s*\Z", r"\1", text.lstrip("\ufeff"))  # as pasted from a chat
    opening = text.lstrip()[:1]
    reader = _from_xml if opening == "<" else _from_json if opening in ("{", "[") else _from_table
    try:
        threads = [thread for thread in reader(text, where) if thread.title.strip()]
    except (AttributeError, TypeError, RecursionError):  # a field of some other shape
        threads = []
    if not threads:
        raise InputError(
            f"{where} holds no issue with a title. Give the JSON of a GitHub or GitLab issue, or a Jira export as "
            "JSON, CSV or XML. Any other text can be the `brief`."
        )
    return threads


def notes_in(page: str) -> int:
    return len(_notes(_parsed(page, "What glab printed")))


def from_pages(pages: list[str]) -> Thread:
    first, *others = (_parsed(page, "What glab printed") for page in pages)
    notes = [note for page in (first, *others) for note in _notes(page)]
    return read(json.dumps(first | {"Notes": notes} if isinstance(first, dict) else first), "What glab printed")[0]


def _parsed(text: str, where: str) -> Any:
    try:
        return load_json(unpasted(text), where)
    except json.JSONDecodeError as error:
        lines = [line for line in text.splitlines() if line.strip()]
        if len(lines) > 1 and all(line.startswith("{") and line.rstrip().endswith("}") for line in lines):
            return [_parsed(line, where) for line in lines]  # a GitLab project's issues.ndjson
        raise InputError(f"{where}, line {error.lineno}: not valid JSON ({error.msg}). Export it again.") from None


def _from_json(text: str, where: str) -> Iterator[Thread]:
    data = _parsed(text, where)
    if isinstance(data, dict):
        if isinstance(data.get("issue"), dict):  # with its comments beside it
            data = data | data["issue"]
        data = data.get("issues") or data.get("items") or [data]
    for issue in data:
        yield _from_jira(issue) if "fields" in issue else _from_forge(issue)


def _text(value: Any) -> str:
    return well_formed(value) if isinstance(value, str) else ""


def _name(record: Mapping[str, Any], *keys: str) -> str:
    who = next(filter(None, map(record.get, keys)), "")
    if isinstance(who, dict):
        # The login, which a comment always has, so that one person has one name.
        who = next(filter(None, map(who.get, ("login", "username", "displayName", "name", "accountId"))), "")
    return " ".join(_text(who).split())


def _notes(issue: Any) -> list[Any]:
    found = (issue.get(key) for key in ("comments", "Notes", "notes", "discussions")) if isinstance(issue, dict) else ()
    listed = (each.get("nodes") if isinstance(each, dict) else each for each in found)
    notes = next((each for each in listed if isinstance(each, list)), [])  # GitHub's API has only a count there
    return [note for each in notes for note in each.get("notes", [each])]


def _is_by_a_person(note: Mapping[str, Any]) -> bool:
    who = note.get("author") or note.get("user")
    is_bot = isinstance(who, dict) and (who.get("is_bot") or who.get("bot") or who.get("type") == "Bot")
    is_bot = is_bot or re.fullmatch(r".*\[bot\]|github-actions", _name(note, "author", "user"))
    return not (is_bot or note.get("system") or note.get("isMinimized"))


def _from_forge(issue: Mapping[str, Any]) -> Thread:
    notes = sorted(filter(_is_by_a_person, _notes(issue)), key=lambda note: _text(note.get("created_at")))
    posts = [
        Post(
            by=_name(each, "author", "user"),
            text=_text(each.get("body") or each.get("note") or each.get("description")),
        )
        for each in [issue, *notes]
    ]
    url = _text(issue.get("html_url") or issue.get("web_url") or issue.get("url"))
    return Thread(
        key=str(issue.get("iid") or issue.get("number") or ""), url=url, title=_text(issue.get("title")), posts=posts
    )


def _jira_text(value: Any) -> str:
    """Version 3 of its API writes a document, and version 2 wiki markup."""
    return _text(from_document(value)) if isinstance(value, dict) else from_wiki(_text(value))


def _with_criteria(description: str, criteria: list[str]) -> str:
    return "\n\n## Acceptance criteria\n\n".join([description, *filter(str.strip, criteria)])


def _from_jira(issue: Mapping[str, Any]) -> Thread:
    fields, key, names = issue["fields"], _text(issue.get("key")), issue.get("names") or {}
    criteria = [_jira_text(value) for name, value in fields.items() if _CRITERIA.search(names.get(name, name))]
    text = _with_criteria(_jira_text(fields.get("description")), criteria)
    comments = fields.get("comment") or []
    comments = comments.get("comments", []) if isinstance(comments, dict) else comments
    posts = [Post(by=_name(fields, "reporter", "creator"), text=text)]
    posts += (
        Post(by=_name(each, "author"), text=_jira_text(each.get("body")))
        for each in comments
        if not (isinstance(each.get("author"), dict) and each["author"].get("accountType") == "app")
    )
    site = _text(issue.get("self")).partition("/rest/")[0]
    return Thread(key=key, url=site and f"{site}/browse/{key}", title=_text(fields.get("summary")), posts=posts)


def _from_table(text: str, where: str) -> Iterator[Thread]:
    """Each comment has a column of the same name, and is written as date;author;text."""
    layout = find_header(text, lambda names: "summary" in names or {"title", "description"} <= set(names))
    names = [column_name(name) for name in layout.names] if layout else []
    for _, cells in text_rows(text, layout, where) if layout else ():
        row = dict(zip(names, map(str.strip, cells), strict=True))
        # Jira Cloud signs a comment with an account's id, and gives names only for the people in other columns.
        people = {row[name]: row[name[:-3]] for name in row if name.endswith("_id") and name[:-3] in row}
        convert = from_wiki if "summary" in row else str  # GitLab's table has Markdown
        criteria = [convert(cell) for name, cell in row.items() if _CRITERIA.search(name)]
        description = _with_criteria(convert(row.get("description", "")), criteria)
        posts = [
            Post(by=(row.get("reporter") or row.get("creator") or row.get("author", "")).strip(), text=description)
        ]
        for cell in (cell for name, cell in zip(names, cells, strict=True) if re.fullmatch(r"comments?(\.\d+)?", name)):
            signed = re.fullmatch(r"(?s)[^;\n]*\d:\d\d[^;\n]*;([^;\n]*);(.*)", cell)
            by, said = (people.get(signed[1], signed[1]), signed[2]) if signed else ("", cell)
            posts += [Post(by=by, text=convert(said))] * bool(said.strip())
        key = row.get("issue_key") or row.get("key") or row.get("issue_id", "")
        yield Thread(
            key=key.strip(), url=row.get("url", ""), title=row.get("summary") or row.get("title", ""), posts=posts
        )


def _from_xml(text: str, where: str) -> Iterator[Thread]:
    if "<!ENTITY" in text:
        raise InputError(f"{where} defines entities, which no Jira export does. Export it again.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{where}: not valid XML ({error}). Export it again.") from None
    people = {
        tag.get("accountid") or tag.get("username"): tag.text
        for name in ("reporter", "assignee")
        for tag in root.iter(name)
    }
    for item in root.iter("item"):
        fields = (each for each in item.iter("customfield") if _CRITERIA.search(each.findtext("customfieldname", "")))
        criteria = [from_html(value.text or "") for each in fields for value in each.iter("customfieldvalue")]
        description = _with_criteria(from_html(item.findtext("description", "")), criteria)
        posts = [Post(by=item.findtext("reporter", "").strip(), text=description)]
        for comment in item.iter("comment"):
            by = comment.get("author", "")
            posts.append(Post(by=people.get(by) or by, text=from_html(comment.text or "")))
        title = item.findtext("summary") or item.findtext("title", "")
        yield Thread(
            key=item.findtext("key", "").strip(), url=item.findtext("link", "").strip(), title=title, posts=posts
        )
