"""Finds the issue that the user means: in a file, or through `gh` or `glab`."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from autoresearch_nb._util import limits, paths
from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine import consent
from autoresearch_nb.project import git
from autoresearch_nb.workflows.probe.issues import boilerplate, exports
from autoresearch_nb.workflows.probe.issues.thread import Thread

ADDRESS = re.compile(r"(https?://[\w.:-]+/[\w./-]+?/(?:issues|work_items)/\d+)/?(?:[#?]\S*)?")
REFERENCE = re.compile(rf"{ADDRESS.pattern}|#\d+|(?P<file>[^\n]+\.(?:json|csv|xml))(?:#[\w-]+)?")
"""A topic that may stand for an issue."""
_NUMBER = re.compile(r"(?:(\w[\w.-]*(?:/[\w.-]+)+)#|#)?(\d+)")
_SECONDS = 60
_PAGE = 100  # the most notes that GitLab gives at once
_PUBLIC_HOSTS = ("github.com", "gitlab.com")
_BY_HAND = {
    "gh": "gh issue view NUMBER --json number,url,title,body,author,comments > issue.json",
    "glab": "glab issue view NUMBER --comments --output json > issue.json",
}


def is_issue(topic: str, repo: object) -> bool:
    found = REFERENCE.fullmatch(topic.strip())
    return found is not None and not (found["file"] and not paths.existing(found["file"], repo, os.path.isfile))


def read_issue(given: str, repo: Path) -> Thread:
    name, _, key = given.rpartition("#")
    if path := paths.existing(given, repo, os.path.isfile):
        thread = _one_of(exports.read(read_text(path, "issue"), str(path)), "", given)
    elif name and (path := paths.existing(name, repo, os.path.isfile)):
        thread = _one_of(exports.read(read_text(path, "issue"), str(path)), key, name)
    elif address := ADDRESS.fullmatch(given):
        is_gitlab = "/-/" in address[1] or "gitlab" in urlsplit(given).netloc
        # These programs may send their token to any host that they are pointed at.
        if (
            consent.policy.serves_agent
            and not consent.policy.allows_commands
            and urlsplit(given).netloc not in _PUBLIC_HOSTS
        ):
            raise InputError("issue: an agent cannot name an address on another host. Give its number, or an export.")
        thread = _fetch("glab" if is_gitlab else "gh", [address[1]], repo)
    elif number := _NUMBER.fullmatch(given):
        if (
            consent.policy.serves_agent
            and not consent.policy.allows_commands
            and "." in (number[1] or "").split("/")[0]
        ):
            raise InputError("issue: an agent cannot name a project on another host. Give its number, or an export.")
        thread = _fetch(_program(repo), [number[2], *(["--repo", number[1]] if number[1] else [])], repo)
    else:
        raise InputError(
            f"issue: {shorten(given, 200)!r} is no file in {paths.places(repo)}, and no number or address of a GitHub "
            "or GitLab issue. From Jira, export the issue as XML, CSV or JSON, and give that file."
        )
    thread = boilerplate.without(thread, boilerplate.Templates.of(repo))
    text = "".join(post.text for post in thread.posts)
    limits.check_length(text, limits.BRIEF_CHARACTERS, "The issue", "Export it, and keep the comments that matter.")
    return thread


def _one_of(threads: list[Thread], key: str, where: str) -> Thread:
    found = [thread for thread in threads if not key or thread.key.casefold() == key.casefold()]
    if len(found) != 1:
        keys = ", ".join(thread.key for thread in threads[:10]) + "…" * (len(threads) > 10)
        problem = f"has no issue {key}" if key else f"holds {len(threads)} issues"
        raise InputError(f"issue: {where} {problem}. Name one, as in {where}#{threads[0].key}. It has: {keys}.")
    return found[0]


def _program(repo: Path) -> str:
    """By the project's remotes, or else whichever is installed."""
    remotes = git.query(repo, "remote", "-v")
    if "github" in remotes or "gitlab" in remotes:
        return "gh" if "github" in remotes else "glab"
    return "glab" if (repo / ".gitlab-ci.yml").exists() or (shutil.which("glab") and not shutil.which("gh")) else "gh"


def _fetch(program: str, issue: list[str], repo: Path) -> Thread:
    if program == "gh":
        said = _run(program, [*issue, "--json", "number,url,title,body,author,comments"], repo)
        return exports.read(said, "What gh printed")[0]
    pages: list[str] = []
    while not pages or (exports.notes_in(pages[-1]) >= _PAGE and pages[-1] not in pages[:-1]):
        paging = ["--per-page", str(_PAGE), "--page", str(len(pages) + 1)]
        pages.append(_run(program, [*issue, "--comments", "--output", "json", *paging], repo))
    return exports.from_pages(list(dict.fromkeys(pages)))


def _run(program: str, arguments: list[str], repo: Path) -> str:
    otherwise = f"Or save the issue elsewhere with `{_BY_HAND[program]}`, and give that file."
    if (found := shutil.which(program)) is None:
        raise InputError(f"issue: reading it needs `{program}`, which is not installed. Install it. {otherwise}")
    command, quiet = [found, "issue", "view", *arguments], subprocess.DEVNULL
    try:
        done = subprocess.run(command, cwd=repo, stdin=quiet, capture_output=True, timeout=_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        problem = error.strerror if isinstance(error, OSError) else f"no answer in {_SECONDS} seconds"
        raise InputError(f"issue: `{program}` failed: {problem}. Try again. {otherwise}") from None
    if done.returncode:
        said = shorten(decode(done.stderr) or "it gave no reason", 400).rstrip(".")
        raise InputError(f"issue: `{program}` failed: {said}. Mend that. {otherwise}")
    return decode(done.stdout) or ""
