"""Of the files that verify and the guard were seen to load, those that judge the work and so must not change.

A function judges if its result is what the evaluator prints, and it is handed the work or the work's results. Where
that does not tell it from the work, as in `score(solve())` and `train(load())`, only a name can.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.text import join
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.experiment import protection
from autoresearch_nb.experiment.commands import commands_of
from autoresearch_nb.experiment.config import Config
from autoresearch_nb.experiment.constants import select
from autoresearch_nb.experiment.imports import Modules
from autoresearch_nb.experiment.layout import ScopeLayout
from autoresearch_nb.experiment.metric import named, usual_direction
from autoresearch_nb.experiment.notebook_runs import notebook_in
from autoresearch_nb.experiment.preflight import Preflight
from autoresearch_nb.experiment.tracing import METRIC, Trace

_SCORE, _GUARD = "part of the evaluator", "part of the guard"
_JUDGING = re.compile(r"(?i)(?<![a-z])(?:bench|eval|scor|metric|measur|verif|grade|grading|judg|harness|report)")
_OUTPUT = frozenset("print write info dump glue".split())
# A number is still the same score after these.
_PASSING = frozenset(
    "format round float int str abs min max sum mean fmean median average item items get dumps".split()
)
_TRAINS = re.compile(r"\.(?:fit|partial_fit|backward)\(")
_NAMED = 8


class Scoring(BaseModel):
    files: dict[str, str] = {}
    """Each with the part that it plays."""
    notes: list[str] = []

    def applied_to(self, layout: ScopeLayout) -> ScopeLayout:
        return layout.model_copy(
            update={
                "rules": layout.rules.model_copy(update={"files": self.files | layout.rules.files}),
                "editable": [path for path in layout.editable if path not in self.files],
                "constants": [constant for constant in layout.constants if constant.path not in self.files],
            }
        )


def find(checks: Preflight, layout: ScopeLayout, verify: Trace | None, guard: Trace | None) -> Steps[Scoring]:
    config = checks.config
    if verify is None or config.fix or not (verify.loaded or notebook_in(commands_of(config)["verify"])):
        return Scoring()

    def do() -> Scoring:
        workspace = checks.evaluator.prepare()
        return _scoring(config, layout, workspace.path, workspace.files(), verify, guard or Trace())

    title = "Finding the files that compute the score"
    return (yield from checks.evaluator.work(f"{checks.key}-scorers", title, Scoring, do))


def _scoring(config: Config, layout: ScopeLayout, root: Path, paths: list[str], verify: Trace, guard: Trace) -> Scoring:
    scripts, loaded = protection.files_run_by(commands_of(config)["verify"], paths), {*verify.loaded} & {*paths}
    for notebook in (path for path in scripts if path.endswith(".ipynb")):  # a kernel is not observed
        loaded.update(Modules(root, paths).reached_from(notebook))
    modules, editable = Modules(root, sorted(loaded)), set(layout.editable)
    printers = loaded.intersection(verify.writers.get(METRIC, []))
    starts = {path for path in scripts | printers if path.endswith((".py", ".ipynb"))}
    judges, unsure = (found - scripts for found in _judges(modules, starts, printers - scripts, config.metric or ""))
    tuned = {constant.path for constant in select(layout.constants, config.tune)}
    meant = {
        path
        for path in editable & (judges | {*guard.loaded})
        if protection.is_meant_to_change(root, path, config.scope)
    }
    meant |= tuned | {path for path in judges & editable if _TRAINS.search(modules.text(path))}
    if not (loaded & editable) - (judges - meant):  # then they are the work as well
        meant |= judges & editable
    # Verify never runs these, so a change to one can only make the guard easier. Those of a package change together.
    packages = {path.rpartition("/")[0] for path in loaded & editable} - {""}
    checkers = {path for path in editable.intersection(guard.loaded) - loaded - meant if loaded & editable}
    checkers = {path for path in checkers if not path.startswith(tuple(f"{package}/" for package in packages))}
    judges, both = judges - meant, judges & meant
    notes = [f"Verify loads {_listed(loaded - scripts)}."] if len(loaded - scripts) > 1 else []
    if judges:
        notes.append(f"The score is computed in {_listed(judges)}, which the loop may not change.")
    if checkers:
        notes.append(f"Only the guard loads {_listed(checkers)}, which the loop may not change.")
    if (judges | checkers) & editable:
        notes.append("If such a file is part of the work, name it in the scope by itself, and not in `protect`.")
    if both:
        notes.append(f"The score is computed in {_listed(both)}, which may change. Protect the part that computes it.")
    if unsure := (unsure | printers - scripts - judges - both) & editable:
        notes.append(f"The number comes from {_listed(unsure)}, which may change. If it only scores, `protect` it.")
    return Scoring(files=dict.fromkeys(sorted(judges), _SCORE) | dict.fromkeys(sorted(checkers), _GUARD), notes=notes)


def _listed(paths: Collection[str]) -> str:
    more = [f"{len(paths) - _NAMED} more"] if len(paths) > _NAMED else []
    return join([*(f"`{path}`" for path in sorted(paths)[:_NAMED]), *more])


def _judges(modules: Modules, starts: set[str], printers: set[str], metric: str) -> tuple[set[str], set[str]]:
    """Those that judge, and those that give the number and may be either the judge or the work."""
    judges, unsure = {path for path in printers if _JUDGING.search(Path(path).stem)}, set()
    waiting = [(path, "") for path in sorted(starts)]
    for path, function in waiting:
        flow = _Flow(modules, path)
        calls = flow.last_calls(flow.returned(function) if function else flow.printed(metric))
        for call in [*calls, *(call for call in flow.calls if flow.origin(call.func)[0] in printers)]:
            file, name = flow.origin(call.func)
            work = flow.work_in(call, file)
            is_handed_work = any(work.values()) and not _TRAINS.search(modules.text(file))
            is_a_measure = path in judges or usual_direction(name) or named([name], metric)
            if is_handed_work or (work and is_a_measure) or _JUDGING.search(f"{Path(file).stem} {name}"):
                is_handed_all = work and file not in printers  # so what it imports are its tools
                judges.update(modules.reached_from(file, without=[*work, path]) if is_handed_all else [file])
            elif work:
                unsure.add(file)
            waiting += [(file, name)] if file in judges and (file, name) not in waiting else []
    return judges, unsure - judges


class _Flow:
    """Where the values in one file come from. A name stands for all that is ever assigned to it."""

    def __init__(self, modules: Modules, path: str) -> None:
        self._modules, self._path, self._tree = modules, path, modules.tree(path)
        self._imported = {name: meaning for name, meaning, _ in modules.imports(path)}
        self._sources: dict[str, list[ast.expr]] = defaultdict(list)
        self.calls = [node for node in ast.walk(self._tree) if isinstance(node, ast.Call)]
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Assign):
                self._bind(node.targets, node.value)
            elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
                self._bind([node.target], node.value)
            elif isinstance(node, ast.For | ast.comprehension):
                self._bind([node.target], node.iter)
            elif isinstance(node, ast.FunctionDef):
                returns = (each.value for each in ast.walk(node) if isinstance(each, ast.Return))
                self._sources[node.name] += filter(None, returns)
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "append":
                self._bind([node.func.value], ast.Tuple(node.args))

    def _bind(self, targets: list[ast.expr], value: ast.expr) -> None:
        for target in targets:
            whole = target.value if isinstance(target, ast.Subscript | ast.Attribute) else target
            for name in (node.id for node in ast.walk(whole) if isinstance(node, ast.Name)):
                self._sources[name].append(value)

    def origin(self, node: ast.expr) -> tuple[str, str]:
        """The project's file that a name such as `metrics.f1` comes from, and its last part. Else two empty texts."""
        top, dot, rest = ast.unparse(node).partition(".") if isinstance(node, ast.Name | ast.Attribute) else ("",) * 3
        if top not in self._imported or not re.fullmatch(r"[\w.]*", rest):
            return "", ""
        full = self._imported[top] + dot + rest
        file, name = self._modules.file_of(full, self._path) or "", full.rpartition(".")[2]
        if file.endswith("__init__.py"):  # which may only pass it on
            passed = (meaning for bound, meaning, _ in self._modules.imports(file) if bound == name)
            file = self._modules.file_of(next(passed, ""), file) or file
        return (file, name) if file and file != self._path else ("", "")

    def returned(self, function: str) -> list[ast.expr]:
        return self._sources[function]

    def printed(self, metric: str) -> list[ast.expr]:
        """What may be the metric: the output that names it, or else all output."""
        outputs = [call for call in self.calls if _last_name(call) in _OUTPUT]
        for word in (f"METRIC {metric}=", "METRIC", metric, ""):
            if found := [call for call in outputs if word in ast.unparse(call)]:
                break
        last = [node.value for node in self._tree.body[-1:] if isinstance(node, ast.Expr)]  # which a notebook shows
        return [argument for call in found for argument in call.args] or last

    def last_calls(self, values: list[ast.expr]) -> list[ast.Call]:
        """The calls into the project whose results are these values, but for arithmetic and the like."""
        found, waiting, seen = [], list[ast.AST](values), set()
        for node in waiting:
            if isinstance(node, ast.Name) and node.id not in seen:
                seen.add(node.id)
                waiting += self._sources[node.id]
            elif isinstance(node, ast.Call) and self.origin(node.func)[0]:
                found.append(node)
            elif isinstance(node, ast.Call) and _last_name(node) not in _PASSING:
                waiting += [node.func] if isinstance(node.func, ast.Name) else []
            elif isinstance(node, ast.ListComp | ast.GeneratorExp):
                waiting.append(node.elt)
            elif not isinstance(node, ast.Compare) and not self._is_difference(node):
                waiting += ast.iter_child_nodes(node)
        return found

    def _is_difference(self, node: ast.AST) -> bool:
        """In `predict(x) - y`, the evaluator does the judging itself."""
        is_minus = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)
        return is_minus and not any(isinstance(side, ast.Constant) for side in ast.iter_child_nodes(node))

    def work_in(self, call: ast.Call, own: str) -> dict[str, bool]:
        """The other files that its arguments come from, and whether each is handed over itself or acts on an input."""
        found: dict[str, bool] = {}
        for node, is_called in self._feeding([*call.args, *(each.value for each in call.keywords)]):
            file, name = self.origin(node.func if isinstance(node, ast.Call) else node)
            if file and file != own:
                if isinstance(node, ast.Call):
                    acts = name[:1].isupper() or not all(isinstance(each, ast.Constant) for each in node.args)
                else:
                    acts = not is_called and self._is_code(file, name)
                found[file] = found.get(file, False) or acts
        return found

    def _is_code(self, file: str, name: str) -> bool:
        defined = (
            node.name for node in self._modules.tree(file).body if isinstance(node, ast.FunctionDef | ast.ClassDef)
        )
        return name in (Path(file).stem, *defined)

    def _feeding(self, values: list[ast.expr]) -> Iterator[tuple[ast.expr, bool]]:
        """All that they are made from, each with whether it is only the head of a call or of a longer name."""
        waiting, seen, heads = list[ast.AST](values), set(), set()
        for node in waiting:
            if isinstance(node, ast.Call | ast.Attribute):
                heads.add(node.func if isinstance(node, ast.Call) else node.value)
            if isinstance(node, ast.Name) and node.id not in seen:
                seen.add(node.id)
                waiting += self._sources[node.id]
            if isinstance(node, ast.expr):
                yield node, node in heads
            waiting += ast.iter_child_nodes(node)


def _last_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
