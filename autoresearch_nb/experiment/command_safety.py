"""Catches commands that nobody would want run a hundred times. It is a net for mistakes, and no sandbox."""

import itertools
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.experiment.shell import INTERPRETERS, SHELLS, Call, executed_file, parse
from autoresearch_nb.project.secrets import is_model_token, redact

UNREADABLE = "it could not be fully read as a shell command"

_HOME = re.compile(r"^(?:~\w*|\$HOME\b|\$\{HOME(?::?[-?][^}]*)?\})")
_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\\n])*)\1""")
_FETCHERS = ("curl", "wget", "fetch")
_LOCAL = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")
_SENDS = re.compile(
    r"(?:^| )(?:(?:-\w*X|--request|--method)[ =]?(?i:POST|PUT|DELETE|PATCH)\b"
    r"|-[sSfLk]*[dFT]|--(?:data|form|json|upload-file|post-data|post-file|body-data))"
)
_CREDENTIAL = re.compile(
    r"(?i)\b\w*(?:password|passwd|secret|token|api_?key)=(?![\"']?\$)(?!\d+\b)[^\s;]{4,}"
    r"|--(?:password|token|api-key|secret)[ =](?![\"']?[$-])\S{4,}"
    r"|\bcurl\b[^|;&]* (?:-u|--user)[ =]?\S+:(?!\$)\S+"
    r"|(?:authorization: *\w+|api-key:) +(?!\$)[^\s\"']{6,}"
)


@dataclass(frozen=True)
class SafetyReport:
    refusals: list[str]
    warnings: list[str]


def check_command(command: str, repo: Path, named: str = "") -> SafetyReport:
    """`named` is the user's own text, such as the goal: a host that stands in it is one that they expect."""
    script = parse(command)
    if script.excess:
        return SafetyReport([f"{script.excess} (a script file may be any size)"], [])
    refusals = ["it is a fork bomb"] if script.forks_itself else []
    refusals += (f"it overwrites the disk {path}" for path in script.written if _is_disk(path))
    warnings = [] if script.is_valid else [UNREADABLE]
    folder, fetched = "", set[str]()
    for call in script.calls:
        if call.program == "cd":
            folder = _resolved(call.words[1] if call.words[1:] else "~", folder)
        refusals += _refusals(call, folder, repo, fetched)
        warnings += _warnings(call, folder, repo, named)
        if _fetches(call):
            fetched |= {word.rpartition("/")[2] for word in (*call.words[1:], *script.written)}
    if has_credential(command):
        warnings.append("it holds a credential, which would be stored with the run; use an environment variable")
    return SafetyReport(list(dict.fromkeys(refusals)), list(dict.fromkeys(warnings)))


def check_script(name: str, text: str, repo: Path, named: str = "") -> SafetyReport:
    """A shell script is read whole. In another language, only its strings can be read as commands."""
    is_shell = name.endswith(".sh")
    reports = [check_command(each, repo, named) for each in ([text] if is_shell else dict.fromkeys(strings_in(text)))]
    refusals = (why for report in reports for why in report.refusals)
    warnings = (why for report in reports for why in report.warnings if is_shell or why != UNREADABLE)
    return SafetyReport(list(dict.fromkeys(refusals)), list(dict.fromkeys(warnings)))


def strings_in(script: str) -> Iterator[str]:
    """Each by itself, and those of a line together, as in a list of arguments."""
    for line in script.splitlines():
        strings = [match[2] for match in _STRING.finditer(line)]
        yield from strings
        yield shlex.join(strings)


def has_credential(command: str) -> bool:
    literal = re.sub(r"\S+", lambda word: "$X" if re.search(r"\$\{?\w", word[0]) else word[0], command)
    parts = (found[0].partition("=") for found in _CREDENTIAL.finditer(command))
    is_named = any(not is_model_token(name, value.strip("\"'")) for name, _, value in parts)
    return is_named or redact(literal) != literal


def refuse_if_dangerous(name: str, command: str, repo: Path) -> None:
    if refusals := check_command(command, repo).refusals:
        raise InputError(f"{name}: the command is refused, since {refusals[0]}. Give another.")


def refuse_to_keep(name: str, command: str, repo: Path) -> None:
    """For a user's command that would be stored with a run."""
    refuse_if_dangerous(name, command, repo)
    if has_credential(command):
        raise InputError(f"{name}: the command seems to hold a credential. Use an environment variable.")


def _resolved(word: str, folder: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, _HOME.sub(lambda _: Path.home().as_posix(), word)))
    without_star = re.sub(r"(?:^|/)\.?\*$", "/" if path.startswith("/") else "", path)
    return re.sub(r"^/+", "/", without_star.rstrip("/") or path[:1]) or "."


def _is_vital(path: str, repo: Path) -> bool:
    """The root, a folder at the top, the home folder, the project, or a folder around one of these."""
    if not path.startswith("/"):
        return False
    return path.count("/") == 1 or Path.home().is_relative_to(path) or repo.is_relative_to(path)


def _is_scratch(path: str, repo: Path) -> bool:
    """A home or a project may itself lie in /tmp."""
    return path.startswith("/tmp/") and not any(Path(path).is_relative_to(own) for own in (Path.home(), repo))


def _is_outside(path: str, repo: Path) -> bool:
    return path.startswith("..") or (path.startswith("/") and not Path(path).is_relative_to(repo))


def _is_disk(path: str) -> bool:
    return bool(re.match(r"/dev/(?:[sv]d[a-z]|nvme\d|r?disk\d|mmcblk\d)", path))


def _targets(call: Call, folder: str) -> list[str]:
    given = [word for word in call.words[1:] if not word.startswith("-")]
    if "xargs" in call.wrappers:
        given += (word for source in call.fed_by if source.program == "echo" for word in source.words[1:])
    return [_resolved(word, folder) for word in given if word]


def _is_recursive_delete(call: Call) -> bool:
    if call.program == "find":
        return ("-delete" in call.words or "rm" in call.words) and not {"-name", "-iname", "-path"} & set(call.words)
    return call.program == "rm" and any(re.fullmatch(r"-[a-zA-Z]*[rR][a-zA-Z]*|--rec\w*", word) for word in call.words)


def _fetches(call: Call) -> bool:
    return call.program in _FETCHERS


def _refusals(call: Call, folder: str, repo: Path, fetched: set[str]) -> Iterator[str]:
    if _is_recursive_delete(call):
        yield from (f"it deletes {path}" for path in _targets(call, folder) if _is_vital(path, repo))
    outputs = [word.removeprefix("of=") for word in call.words if word.startswith("of=")]
    if call.program.startswith("mkfs") or (call.program == "dd" and any(map(_is_disk, outputs))):
        yield "it overwrites a disk"
    file = executed_file(call) or (call.words[1] if call.program in ("source", ".") and call.words[1:] else "")
    was_downloaded = file and file.rpartition("/")[2] in fetched
    if was_downloaded or (_runs_its_input(call, file) and any(map(_fetches, call.fed_by))):
        yield "it runs code fetched from the network"


def _runs_its_input(call: Call, file: str) -> bool:
    """`curl … | python -c "…"` and `curl … | python parse.py` only read the reply as data."""
    if call.words and call.words[0].startswith(("$(", "`")):
        return True
    if call.program not in (*SHELLS, "eval", "source", ".") and not INTERPRETERS.fullmatch(call.program):
        return False
    if code := [word for flag, word in itertools.pairwise(call.words) if flag in ("-c", "-e")]:
        return bool(re.search(r"\$\(|`", code[0]))
    return not file or file.startswith(("<(", "/dev/")) or "-s" in call.words


def _warnings(call: Call, folder: str, repo: Path, named: str) -> Iterator[str]:
    if {"sudo", "doas"} & set(call.wrappers) or call.program == "su":
        yield "it runs as another user"
    if call.program == "chmod" and any(re.fullmatch(r"[0-7]?777|(?:a|ugo|o)[+=]r?wx?", word) for word in call.words):
        yield "it makes files writable for everyone"
    if call.program in ("chown", "chgrp") and any(_is_outside(path, repo) for path in _targets(call, folder)[1:]):
        yield "it changes who owns files outside the project"
    if _is_recursive_delete(call):
        for path in _targets(call, folder):
            if path.startswith(("/", "..", "$")) and not _is_scratch(path, repo) and not _is_vital(path, repo):
                yield f"it deletes {path}, outside the loop's copy of the project"
    line = " ".join(call.words[1:])
    is_httpie = call.program in ("http", "https")
    if (_fetches(call) and _SENDS.search(line)) or (is_httpie and re.search(r"\b(?:POST|PUT|DELETE|PATCH)\b", line)):
        hosts = re.findall(r"://(?:[^/@\s]*@)?(\[[^\]]*\]|[^/:\s]+)", line)
        hosts = hosts or re.findall(r"(?:^| )(localhost|[\w.-]+\.\w+)(?=[:/ ]|$)", line)[-1:]
        for host in hosts or ["a host that it does not spell out"]:
            if host not in _LOCAL and not re.search(rf"(?<![\w.-]){re.escape(host)}\b", named):
                yield f"it sends data to {host}"
