"""The screen for a model's experiment. Nobody sees one before it runs, so a warning is a refusal here."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from autoresearch_nb.experiment import command_safety
from autoresearch_nb.experiment.shell import Call, parse
from autoresearch_nb.project.secrets import PLACEHOLDER
from autoresearch_nb.workflows.debug.records import END_OF_SCRIPT, Hypothesis

# The copy shares its repository, and its Python environment, with the user's project.
_GIT_READS = frozenset("log show diff blame grep status ls-files ls-tree rev-parse rev-list cat-file describe".split())
_INSTALLERS = re.compile(r"pip[\d.x]*|uv|poetry|pdm|conda|mamba|npm|yarn|pnpm|apt(?:-get)?|brew|gem|cargo|twine")
_INSTALLING = frozenset("install uninstall add remove sync update upgrade ci i publish upload".split())
_ELSEWHERE = frozenset("ssh scp sftp gh kubectl kill pkill killall shutdown reboot crontab systemctl".split())
_WRITERS = frozenset("rm rmdir mv cp ln tee touch mkdir chmod truncate rsync cd".split())
_OUTSIDE = re.compile(r"~|\$\{?HOME\b|(?:.*/)?\.\.(?:/|$)|/(?!tmp/|dev/(?:null|std\w+)$)|(?:\./)?\.?venv/")


def refusals(proposed: Hypothesis, repo: Path) -> Iterator[str]:
    whole, script = proposed.experiment, proposed.script
    if hidden := [each for each in whole if not each.isprintable() and each not in "\n\t"]:
        yield f"it holds the invisible character {hidden[0]!a}, so write that as an escape"
    if PLACEHOLDER in whole:
        yield "it holds what looks like a secret"
    if re.search(rf"(?<![\w./-]){re.escape(str(repo))}(?![\w.-])", whole):
        yield "it names the user's own folder, so give paths from the root of the copy"
    reports, shell = [command_safety.check_command(whole, repo)], [parse(proposed.command)]
    if script:
        if END_OF_SCRIPT in script.text or ".." in script.path or (repo / script.path).exists():
            yield f"the script must be a new file inside the project, without the word {END_OF_SCRIPT}"
        found = command_safety.check_script(script.path, script.text, repo)
        reports.append(found)
        if script.path.endswith(".sh"):
            shell.append(parse(script.text))
        else:
            calls = (call for text in command_safety.strings_in(script.text) for call in parse(text).calls)
            yield from filter(None, map(_reaches_out, calls))
    yield from (why for report in reports for why in (*report.refusals, *report.warnings))
    for each in shell:
        yield from filter(None, map(_reaches_out, each.calls))
        touched = [*each.written, *(word for call in each.calls if call.program in _WRITERS for word in call.words[1:])]
        yield from (f"it touches {path}, outside the copy" for path in touched if _OUTSIDE.match(path))


def _reaches_out(call: Call) -> str:
    words = call.words[2:] if call.words[1:2] == ("-m",) else call.words
    program = words[0].rpartition("/")[2] if words[1:] else ""
    if program == "git":
        verbs = (word for before, word in itertools.pairwise(words) if word[:1] != "-" and before not in ("-c", "-C"))
        verb = next(verbs, "log")
        return "" if verb in _GIT_READS else f"`git {verb}` could change the user's repository"
    if _INSTALLERS.fullmatch(program) and _INSTALLING.intersection(words[1:3]):
        return "it installs, removes or publishes packages"
    return f"`{program}` acts outside the copy" if program in _ELSEWHERE else ""
