"""Runs the scanners that are installed, on copies, so that no setting or plug-in of the project runs with them."""

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.text import counted, join, shorten
from autoresearch_nb.compute import processes
from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import Issue, Severity
from autoresearch_nb.project import git
from autoresearch_nb.project.facts import cite
from autoresearch_nb.project.files import in_scope, list_files, read_unredacted, role
from autoresearch_nb.project.manifests import is_manifest
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.secrets import PLACEHOLDER, redact
from autoresearch_nb.project.trees import GRAMMARS, suffix_of
from autoresearch_nb.workflows.security.categories import OWASP, Owasp, of_rule
from autoresearch_nb.workflows.security.events import Scanned
from autoresearch_nb.workflows.security.masking import masked

COMMANDS = {
    "bandit": "bandit --recursive --quiet --format json .",
    "ruff": "ruff check --isolated --no-cache --select S --output-format json .",
    "pip-audit": "pip-audit --requirement pins.txt --no-deps --disable-pip --progress-spinner off --format json",
    "npm": "npm audit --package-lock-only --json",
}
_SECONDS = 180
_FILES_AT_ONCE = 40  # so that the output stays within what is kept of a command's
_NOISE = (101, *range(401, 416))  # an assert, and imports whose uses have rules of their own
_SECRET_RULES = (105, 106, 107)
_PIN = re.compile(r"""(?m)(?:^|["'])([A-Za-z\d][\w.-]*)(?:\[[^\]\n]*\])? *== *(\d[\w.!+]*)(?![\w.*])""")
_LOCKED = re.compile(r'(?m)^name = "([\w.-]+)"\r?\nversion = "([\w.!+]+)"(?!\r?\nsource = \{ (?!registry))')
_PYTHON_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_SECRET_FILE = re.compile(
    r"(^|/)(\.env(\.(local|prod\w*))?|id_(rsa|dsa|ecdsa|ed25519)|\.netrc|\.pgpass|[^/]+\.(key|p12|pfx))$"
)
_NPM_SEVERITIES: dict[str, Severity] = {"critical": "CRITICAL", "high": "HIGH", "moderate": "MEDIUM", "low": "LOW"}
_REQUIRE = "Refuse to run until it has been set."
_ROTATE = "If it is real, replace it with a new one, and keep that outside the repository."


def _program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)]))


def installed(allowed: Sequence[str]) -> list[str]:
    """ruff has bandit's rules, so one of the two is enough."""
    found = [name for name in allowed if _program(name)]
    return [name for name in found if name != "ruff" or "bandit" not in found]


def _package(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Scan:
    def __init__(self, root: Path, names: Sequence[str], tick: Tick) -> None:
        self._root, self._names, self._tick = root, names, tick
        self._result = Scanned()

    def run(self, paths: Sequence[str], scope: Sequence[str]) -> Scanned:
        python = [path for path in paths if suffix_of(path) in ("py", "ipynb")]
        if name := next((name for name in ("bandit", "ruff") if name in self._names), None):
            starts = range(0, len(python), _FILES_AT_ONCE)
            done = [self._try(name, self._python, python[start : start + _FILES_AT_ONCE]) for start in starts]
            self._result.ran += [name] * all(done)
        elif python:
            self._result.gaps.append("Python code was not scanned: that takes ruff or bandit.")
        if others := sorted({suffix_of(path) for path in paths if suffix_of(path) in GRAMMARS} - {"py", "ipynb"}):
            self._result.gaps.append(f"No scanner read the {join([f'.{suffix}' for suffix in others])} files.")
        self._secrets(paths, scope)
        self._dependencies()
        return self._result

    def _try(self, name: str, scan: Callable[[str, Any], Iterator[Issue]], what: Any) -> bool:
        self._tick(Progress(f"Running {name}"))
        try:
            self._result.issues += list(scan(name, what))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            gap = f"{name} failed, so its findings are missing: {shorten(redact(str(error)), 200)}"
            self._result.gaps += [gap] * (gap not in self._result.gaps)
            return False
        return True

    def _output(self, name: str, files: dict[str, str]) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            for file, text in files.items():
                Path(folder, file).write_text(text, encoding="utf-8", errors="replace")
            command = [os.path.abspath(_program(name) or name), *COMMANDS[name].split()[1:]]  # noqa: PTH100
            done = processes.run(
                command, cwd=Path(folder), timeout=_SECONDS, check_stop=lambda: self._tick(Progress(""))
            )
        try:
            return json.loads(done.stdout)
        except ValueError:
            said = done.stderr.strip().rpartition("\n")[2] or "it printed no JSON"
            raise ValueError(f"it took over {_SECONDS} seconds" if done.code is None else said) from None

    def _python(self, name: str, paths: Sequence[str]) -> Iterator[Issue]:
        texts = [read_unredacted(self._root, path) for path in paths]  # a notebook's cells, at their lines in the file
        output = self._output(name, {f"{number}.py": text for number, text in enumerate(texts)})
        if name == "ruff":
            hits = [(hit["filename"], hit["code"] or "", hit["location"]["row"], hit["message"]) for hit in output]
        else:
            hits = [(h["filename"], h["test_id"], h["line_number"], h["issue_text"]) for h in output["results"]]
            hits += ((error["filename"], "", 0, "") for error in output["errors"])
        secret = {(file, line) for file, code, line, _ in hits if code[1:] in map(str, _SECRET_RULES)}
        for file, code, line, message in hits:
            path, text = paths[index := int(Path(file).stem)], texts[index]
            if not re.fullmatch(r"[SB]\d+", code):
                gap = f"{name} could not parse {path}."
                self._result.gaps += [gap] * (gap not in self._result.gaps)
            elif (number := int(code[1:])) not in _NOISE:
                at = cite(path, line, redact(text).split("\n")[line - 1])
                at = masked(at) if (file, line) in secret else at
                if number in _SECRET_RULES:  # bandit's message quotes it
                    is_empty = PLACEHOLDER not in at.quote
                    title = "A password or key is empty" if is_empty else "A password may be written in the code"
                    yield _issue(title, code, name, at, *of_rule(number), _REQUIRE if is_empty else _ROTATE)
                else:
                    yield _issue(shorten(redact(message), 160), code, name, at, *of_rule(number))

    def _secrets(self, paths: Sequence[str], scope: Sequence[str]) -> None:
        known = {issue.location for issue in self._result.issues if issue.tags["owasp"] == "A07"}
        for path in paths:
            text = read_unredacted(self._root, path)
            for number, (line, shown) in enumerate(zip(text.split("\n"), redact(text).split("\n"), strict=True), 1):
                if shown.count(PLACEHOLDER) > line.count(PLACEHOLDER) and f"{path}:{number}" not in known:
                    title, at = "A secret may be written here", cite(path, number, shown)
                    self._result.issues.append(_issue(title, "secret", "secrets", at, "A07", "MEDIUM", _ROTATE))
        tracked = filter(_SECRET_FILE.search, git.query(self._root, "ls-files", "-z").split("\0"))
        for path in in_scope(self._root, (path for path in tracked if role(path) != "test"), scope):
            title, at = "A file of secrets is in git", Evidence(path=path, line=0)  # it is never opened
            self._result.issues.append(_issue(title, "secret-file", "git", at, "A07", "HIGH", _ROTATE))

    def _dependencies(self) -> None:
        """Those of the whole project, since any scope runs on them."""
        audits: dict[str, tuple[str, Callable[[str, Any], Iterator[Issue]]]] = {}
        declared: set[str] = set()
        locked: dict[str, set[str]] = {}
        for path in list_files(self._root):
            if not (is_manifest(path) or re.fullmatch(r"requirements/[^/]+\.txt", path)):
                continue
            place, names = Path(path), self._declared(path)
            declared |= names
            locks = {"package.json": ("package-lock.json",), "pyproject.toml": _PYTHON_LOCKS}.get(place.name, ())
            lock = next((str(file) for name in locks if self._is_plain(file := place.with_name(name))), None)
            locked |= {lock: names} if lock else {}
            if re.search(r"requirements.*\.txt$|pyproject\.toml$|setup\.(py|cfg)$", path):
                audits[lock or path] = "pip-audit", self._pip
            elif lock:
                audits[lock] = "npm", self._npm
            elif place.name == "package.json" or names:
                self._unaudited(path, "no scanner here reads it alone")
        for path, (name, audit) in audits.items():
            pinned = {package for package, _ in self._pins(path)} if name == "pip-audit" else set()
            if name == "pip-audit" and not pinned:
                if self._declared(path):
                    self._unaudited(path, "none is pinned. Add a lock file, or a requirements file with exact versions")
            elif name not in self._names:
                self._unaudited(path, f"that takes {name}")
            elif self._try(name, audit, path):
                self._result.audited.append(path)
                self._result.ran += [name] * (name not in self._result.ran)
                declared -= pinned | locked.get(path, set())
        self._result.unaudited = sorted(declared)

    def _unaudited(self, path: str, why: str) -> None:
        self._result.gaps.append(f"The dependencies in {path} were not audited: {why}.")

    def _declared(self, path: str) -> set[str]:
        return {_package(fact.name) for fact in read(self._root, path).facts if fact.shape == "dependency"}

    def _is_plain(self, path: Path) -> bool:
        return (self._root / path).is_file() and not (self._root / path).is_symlink()

    def _pins(self, path: str) -> dict[tuple[str, str], Evidence]:
        text = text_of(self._root / path) if path.endswith(_PYTHON_LOCKS) else read_unredacted(self._root, path)
        lines, pins = text.split("\n"), {}
        for pin in (_LOCKED if path.endswith(_PYTHON_LOCKS) else _PIN).finditer(text):
            line = text.count("\n", 0, pin.start(1)) + 1
            if not lines[line - 1].lstrip().startswith("#"):
                pins[_package(pin[1]), pin[2]] = cite(path, line, redact(lines[line - 1]))
        return pins

    def _pip(self, name: str, path: str) -> Iterator[Issue]:
        """Only exact versions are looked up. To resolve the others, pip would build packages, which runs their code."""
        pins = self._pins(path)
        if ranged := self._declared(path) - {package for package, _ in pins}:
            loose = counted(len(ranged), "dependency", "dependencies")
            self._result.gaps.append(f"{loose} in {path} had no exact version, and went unaudited.")
        while pins:  # pip-audit takes one version of a package at a time
            batch = dict(pins.keys())
            places = {package: pins.pop((package, version)) for package, version in batch.items()}
            listing = "".join(f"{package}=={version}\n" for package, version in batch.items())
            for each in self._output(name, {"pins.txt": listing})["dependencies"]:
                if "skip_reason" in each:
                    self._result.gaps.append(f"pip-audit does not know {each['name']}.")
                for flaw in each.get("vulns", []):
                    title = f"{each['name']} {each['version']} has the advisory {flaw['id']}"
                    remedy = f"Upgrade to {join(flaw['fix_versions'], 'or')}." * bool(flaw["fix_versions"])
                    yield _advisory(
                        title, flaw["id"], name, places[each["name"]], "HIGH", remedy, flaw.get("description", "")
                    )

    def _npm(self, name: str, path: str) -> Iterator[Issue]:
        files = {file: text_of((self._root / path).with_name(file)) for file in ("package.json", "package-lock.json")}
        output, lines = self._output(name, files), files["package-lock.json"].split("\n")
        if "vulnerabilities" not in output:
            raise ValueError(output.get("message") or output["error"]["summary"])
        for package, entry in output["vulnerabilities"].items():
            keys = (*(f'"{node}": {{' for node in entry["nodes"]), f'"{package}": {{')
            line = next((number for key in keys for number, text in enumerate(lines, 1) if key in text), 0)
            at = cite(path, line, redact(lines[line - 1]) if line else "")
            for flaw in (flaw for flaw in entry["via"] if isinstance(flaw, dict)):  # a name points to another entry
                title, rule = f"{package} {flaw['range']}: {flaw['title']}", flaw["url"].rpartition("/")[2]
                remedy = "Run `npm audit fix`." if entry["fixAvailable"] is True else f"Move off {flaw['range']}."
                yield _advisory(
                    title, rule, name, at, _NPM_SEVERITIES.get(flaw["severity"], "INFO"), remedy, flaw["url"]
                )


def _issue(
    title: str, rule: str, source: str, at: Evidence, owasp: Owasp, severity: Severity, remedy: str = ""
) -> Issue:
    """A pattern is only a lead."""
    tags = {"owasp": owasp, "stride": OWASP[owasp][1], "source": source}
    return Issue(title=title, severity=severity, status="possible", at=at, rule=rule, recommendation=remedy, tags=tags)


def _advisory(title: str, rule: str, source: str, at: Evidence, severity: Severity, remedy: str, about: str) -> Issue:
    known = {"status": "confirmed", "is_measured": True, "description": shorten(about, 400)}
    return _issue(title, rule, source, at, "A06", severity, remedy).model_copy(update=known)
