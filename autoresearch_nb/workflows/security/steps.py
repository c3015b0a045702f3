"""Survey, scan, model the threats, trace each vector, look at every finding again, and patch."""

from functools import partial

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.effects import Steps, Tick, work
from autoresearch_nb.engine.events import Event, Finished
from autoresearch_nb.engine.status import Status
from autoresearch_nb.project import parsing
from autoresearch_nb.project.stack import detect_stack
from autoresearch_nb.workflows._shared.code_map import map_code
from autoresearch_nb.workflows._shared.issues import worst_first
from autoresearch_nb.workflows.security import assisted, baseline, fixing, masking, scanners
from autoresearch_nb.workflows.security.events import EntryPoint, Scanned, Surveyed
from autoresearch_nb.workflows.security.state import SecurityState

_PARSED_FILES = 300


def steps(state: SecurityState) -> Steps[None]:
    while not state.finished:
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: SecurityState, key: str) -> Steps[Event]:
    options = state.options
    if state.survey is None:
        return (yield from work(key, "Surveying the code", Surveyed, partial(_survey, state)))
    if state.scan is None:
        return (yield from work(key, "Scanning", Scanned, partial(_scan, state)))
    if options.model and state.files:
        if state.threats is None:
            return (yield from assisted.model_threats(state, key))
        if state.untraced and len(state.traces) < options.cap:
            return (yield from assisted.trace(state, key))
        if not state.is_reviewed:
            return (yield from assisted.review(state, key))
    if options.model and options.fix and state.to_fix:
        return (yield from fixing.patch(state, key))
    found = f"{counted(len(state.open_issues), 'open finding')}. Covered: {state.coverage}."
    if unaudited := state.scan.unaudited:
        found += f" Not audited: {counted(len(unaudited), 'dependency', 'dependencies')}."
    if state.untraced:
        return Finished(
            status=Status.BOUNDED, reason=f"{found} {counted(len(state.untraced), 'vector')} went untraced."
        )
    return Finished(status=Status.COMPLETE, reason=found)


def _survey(state: SecurityState, tick: Tick) -> Surveyed:
    options = state.options
    code = map_code(options, compare=options.diff)
    facts = (fact for file in code.files[:_PARSED_FILES] for fact in parsing.read(options.repo, file.path).facts)
    return Surveyed(
        code=code,
        stack=list(map(str, detect_stack(options.repo))),
        routes=[EntryPoint(name=fact.name, at=fact.at) for fact in facts if fact.shape == "route"],
        installed=scanners.installed(options.allowed_scanners),
    )


def _scan(state: SecurityState, tick: Tick) -> Scanned:
    assert state.survey is not None
    root, paths = state.options.repo, [file.path for file in state.files]
    # The journal says only which of the allowed ones are there, since consent was given for those.
    names = [name for name in state.options.allowed_scanners if name in state.survey.installed]
    scan = scanners.Scan(root, names, tick).run(paths, state.code.scope)
    issues = worst_first(baseline.compared(root, state.code, paths, scan) if state.code.baseline else scan.issues)
    excerpts = masking.excerpts(root, issues) if state.options.model else {}
    return scan.model_copy(update={"issues": state.numbered(issues), "excerpts": excerpts})
