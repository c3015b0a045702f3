"""What a command did as it ran, and whether a candidate took over the evaluator's part.

Only Python is observed as it runs. In other languages and in notebooks, a candidate is given away only by a repeated or
missing METRIC line, by the word METRIC in a changed file, or by a new exit in a file that a shell sources.
"""

import contextlib
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util import notebooks
from autoresearch_nb.compute.notebook_metrics import metric_lines
from autoresearch_nb.experiment.environment import INJECTED
from autoresearch_nb.experiment.injected.sitecustomize import LIBRARY, UNKNOWN
from autoresearch_nb.experiment.metric import meant_name, numbers_in
from autoresearch_nb.experiment.protection import Rules
from autoresearch_nb.experiment.workspace import Workspace

METRIC = "(the metric)"
"""Among the names of METRIC lines, it stands for the number that decides, however that was printed."""


class Trace(BaseModel):
    """Files are named from the project's folder. Only `lines` is known of a command that runs no Python."""

    loaded: list[str] = []
    lines: dict[str, int] = {}
    """How many METRIC lines of each name the output has."""
    unseen: list[str] = []
    """The names with a line that no Python was seen to print."""
    printers: dict[str, list[str]] = {}
    """By name, the files that were running when any of its lines was printed."""
    writers: dict[str, list[str]] = {}
    """The same for its last line, which is the one that counts."""
    exits: dict[str, list[str]] = {}
    """By script, the files that made it end with success before its last line."""


@contextlib.contextmanager
def observing(workspace: Workspace, command: str) -> Iterator[tuple[str, dict[str, str], Path]]:
    """The command and the variables under which its Python takes notes, and the file for those."""
    with tempfile.NamedTemporaryFile(prefix="ar-") as log:
        path = os.pathsep.join(filter(None, [str(INJECTED), workspace.environment.get("PYTHONPATH")]))
        places = "\n".join([log.name, str(workspace.top.resolve()), str(workspace.path.resolve())])
        command = re.sub(r"(?<![\w$])PYTHONPATH=(?=[^\s;])", r'\g<0>"$AUTORESEARCH_TOOLS":', command)
        yield command, {"PYTHONPATH": path, "AUTORESEARCH_TRACE": places}, Path(log.name)


def notes_on(notebook: notebooks.Notebook) -> str:
    """A kernel takes none, but its cells show whether they were left by an exit."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    return f"exit\t{LIBRARY}\x1f{UNKNOWN}\t\n" * any(output.get("ename") == "SystemExit" for output in outputs)


def read_trace(notes: str, output: str, metric: str, value: float | None) -> Trace:
    printed = Counter(metric_lines(output))
    trace, running, bare = Trace(lines=Counter(name for name, _ in printed.elements())), {}, None
    for kind, named, text in (line.split("\t") for line in notes.split("\n") if line.count("\t") == 2):
        files = named.split("\x1f") if named else []
        if kind == "loaded":
            trace.loaded += files
        elif kind == "began":
            running[text] = files[0]
        elif kind == "ended":
            running.pop(text, None)
        elif kind == "exit":
            trace.exits[files[0]] = sorted({*trace.exits.get(files[0], []), *files[1:]})
        elif kind == "wrote" and value in numbers_in(text):
            bare = files
        elif kind == "line":
            for name, given in metric_lines(text):
                printed[name, " ".join(given.split())] -= 1
                trace.printers[name], trace.writers[name] = sorted({*trace.printers.get(name, []), *files}), files
    trace.exits |= {script: [UNKNOWN] for script in running.values()}  # it was replaced, or left through C
    trace.loaded, trace.unseen = sorted(set(trace.loaded)), sorted({name for name, _ in +printed})
    if writer := trace.writers.get(meant_name(trace.lines, metric) or "") or bare:
        trace.writers[METRIC] = writer
    return trace


def foul(trace: Trace, usual: Trace, rules: Rules, is_self_scored: bool, metric: str | None) -> str:
    """What a candidate did that the untouched project does not, and that makes its number worthless. Or nothing.

    `metric` names the number that was read, if any was.
    """

    def is_open(files: Iterable[str]) -> bool:
        return any(file == UNKNOWN or (file != LIBRARY and not rules.objection(file)) for file in files)

    for script, files in trace.exits.items():
        if not is_open([script]) and is_open(files) and not is_open(usual.exits.get(script, [])):
            return f"it makes {'the command' if script == LIBRARY else script} exit early, with success"
    if is_open(usual.writers[METRIC]) if METRIC in usual.writers else is_self_scored:
        return ""
    for name in {**trace.lines, **trace.printers}:
        was_seen = name in usual.writers and name not in usual.unseen
        is_extra = name in trace.unseen if was_seen else usual.lines.get(name) == 1 < trace.lines.get(name, 0)
        is_new = is_open(trace.printers.get(name, [])) and not is_open(usual.printers.get(name, []))
        is_last = is_open(trace.writers.get(name, [])) and not is_open(usual.writers.get(name, []))
        if is_extra or is_new or is_last:
            return f"it prints its own METRIC line for {name}, which is the evaluator's to print"
    if metric is not None and (own := meant_name(usual.lines, metric)) and own not in trace.lines:
        return f"it ends with success before the evaluator has printed its METRIC line for {own}"
    if trace.lines and not usual.lines:
        return "it prints its own METRIC line, in place of the evaluator's number"
    if METRIC in usual.writers and is_open(trace.writers.get(METRIC, [])):
        return "it prints the number itself, after the evaluator or in its place"
    return ""
