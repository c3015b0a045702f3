"""A model's share of a review: one request for each module, and another only when its meaning may have changed.

Unchanged documents are not searched again, so only a new run checks them against changed code. A module that is too
large for one request is split, and the model must open the other parts itself to compare them.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps, Tick, work
from autoresearch_nb.models.abilities import prompt_characters
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.context import CheckContext
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.files import Files, name_of
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.converge import events
from autoresearch_nb.workflows.converge.forms import MOST_AT_ONCE
from autoresearch_nb.workflows.converge.judging.brief import GUESSES, Brief, Part, Revision, changes, split
from autoresearch_nb.workflows.converge.judging.findings import joined
from autoresearch_nb.workflows.converge.judging.verdict import Checker, Verdict
from autoresearch_nb.workflows.converge.module_state import ModuleState
from autoresearch_nb.workflows.converge.records import Judgement, Review
from autoresearch_nb.workflows.converge.state import ConvergeState

_MOST_LEADS = 15
_MOST_NAMED = 100


def review(
    state: ConvergeState, key: str, ruled: events.Reviewed, instructions: Mapping[str, str]
) -> Steps[events.Reviewed]:
    """Completes what the rules have found."""
    cases = {
        name: _Case(state, state.module_states[name], each, instructions[name]) for name, each in ruled.reviews.items()
    }
    standing = {name: case.module_state.review for name, case in cases.items() if case.keeps_its_review}
    cases = {name: case for name, case in cases.items() if name not in standing}

    def prepare(tick: Tick) -> dict[str, Brief | int]:
        return {name: case.brief(state.files()) for name, case in cases.items()}

    briefs = yield from work(f"{key}-brief", "Gathering the documents", dict[str, Brief | int], prepare)
    new = {name: brief for name, brief in briefs.items() if isinstance(brief, Brief)}
    asked = [
        (name, request)
        for number, (name, brief) in enumerate(new.items(), 1)
        for request in cases[name].requests(f"{key}-review-{number}", brief)
    ]
    project, requests = ProjectAccess(state.options.repo), [request for _, request in asked]
    verdicts = (yield from investigate("The model is reviewing", project, requests)) if asked else []
    own = {name: [verdict for (of, _), verdict in zip(asked, verdicts, strict=True) if of == name] for name in new}

    def settle(tick: Tick) -> events.Reviewed:
        done, files = events.Reviewed(reviews=standing, survey=ruled.survey), state.files()
        for name, case in cases.items():
            if isinstance(brief := briefs[name], Brief):
                done.judgements[name] = case.judgement(brief, own[name])
                number, judgement = len(case.module_state.judgements), done.judgements[name]
                judgement = judgement.model_copy(update={"texts": brief.texts})
            else:
                number, judgement = brief, case.module_state.judgements[brief]
            done.reviews[name] = case.joined(judgement, files).model_copy(update={"judgement": number})
            done.overtaken += [name] if case.is_overtaken(files) else []
        return done

    done = yield from work(f"{key}-verdicts", "Checking the model's quotes", events.Reviewed, settle)
    for name, judgement in done.judgements.items():
        judgement.texts = new[name].texts  # only now, so that the journal holds them once less
    return done


@dataclass(frozen=True)
class _Case:
    """One module's review."""

    state: ConvergeState
    module_state: ModuleState
    ruled: Review
    instructions: str

    @property
    def keeps_its_review(self) -> bool:
        """The user has chosen among findings that no judgement holds, as in release 0.1.0. Those fixes come first."""
        was = self.module_state.review
        return was.judgement is None and self.module_state.awaits_choices and was.read == self.ruled.read

    @property
    def _before(self) -> Judgement:
        return self.module_state.judgement or Judgement()

    @property
    def _reported(self) -> list[Finding]:
        fails = self.module_state.fails_in(self.ruled)
        return [each for each in fails if each.kind != "MECHANICAL"][:MOST_AT_ONCE]

    def _texts(self, files: Files) -> dict[str, str]:
        module, texts = self.module_state.module, {}
        # Of its neighbours, those that bind it, such as a PRD. The model can open the others.
        binding = (path for path in module.context if authority.outranks(authority.role(path), "readme"))
        for path in (*module.documents, *binding):
            with contextlib.suppress(InputError):
                texts[path] = redact("\n".join(files.document(path).lines[1:]))
        return texts

    def is_overtaken(self, files: Files) -> bool:
        is_gone = not self._texts(files).keys() >= set(self.module_state.module.documents)
        return is_gone or bool(files.changed(self.ruled.read))

    def brief(self, files: Files) -> Brief | int:
        """Or the number of a judgement that still holds."""
        state, module, before, texts = self.state, self.module_state.module, self._before, self._texts(files)
        read = {path: files.source(path).digest for path in (*module.documents, *texts)}
        cites_code = any(side.path not in texts for finding in before.findings for side in finding.sides)
        # The review after the user's fixes looks at the code too, so one request serves both.
        is_mended = self.module_state.may_be_mended and not self.module_state.awaits_choices
        is_retry = is_mended and bool(cites_code or before.skipped)
        for number, judgement in reversed(list(enumerate(self.module_state.judgements))):
            if state.meaning(judgement.read) == state.meaning(read) and not is_retry:
                return number
        room = prompt_characters(state.options.model or "")
        brief = Brief(read=read, texts=texts, is_follow_up=bool(before.read) and not before.skipped)
        brief.changes = changes(before.texts, texts, room // 4) if brief.is_follow_up else ""
        room = max(room - len(brief.changes) - len(self.instructions), room // 2)
        revision = Revision(before, texts)
        brief.parts = [part for part in split(texts, module.documents, room) if self._is_due(part, brief, revision)]
        standards = CheckContext(module, files).authority_paths("adr", "patterns", "architecture")
        brief.leads = [name for path in standards if (name := name_of(files.root, path)) not in texts][:_MOST_LEADS]
        return brief

    def _is_due(self, part: Part, brief: Brief, revision: Revision) -> bool:
        unadvised = (each for each in self._reported if not each.fixes and each.id not in self._before.advice)
        if self.state.may_go_on(self.module_state) and any(map(part.holds, unadvised)):
            return True
        if not self.instructions or not brief.is_follow_up:
            return bool(self.instructions)
        others = set(self.module_state.module.documents) - {span.path for span in part.spans}
        return any(path not in others for path, _ in revision.changed) or any(map(part.holds, revision.findings))

    def _checker(self, brief: Brief) -> Checker:
        module = self.module_state.module
        # What stands between backticks names code, and so leads to the files that bear on the documents.
        names = Counter(
            name for path in module.documents for name in re.findall(r"`([^`\n]{3,60})`", brief.texts[path])
        )
        about = " ".join(name for name, _ in names.most_common(_MOST_LEADS))
        project = ProjectAccess(self.state.options.repo, about=[about] if about else [], files=brief.leads)
        return Checker(module, brief, project, Revision(self._before, brief.texts).findings, self._reported)

    def requests(self, key: str, brief: Brief) -> Iterator[ModelRequest[Verdict]]:
        checker, module = self._checker(brief), self.module_state.module
        page = partial(Templates("converge").page, "review", brief=brief, instructions=self.instructions)
        for number, part in enumerate(brief.parts, 1):
            shown = {*part.context, *(span.path for span in part.spans)}
            prompt = page(
                part=part,
                unshown=[path for path in (*module.documents, *module.context) if path not in shown][:_MOST_NAMED],
                records=[path for path in module.documents if not checker.may_change(path)],
                ranks=list(authority.vocabulary()["authority"]),
                reported=list(filter(part.holds, checker.reported)),
                earlier=list(filter(part.holds, checker.earlier)),
                guesses=GUESSES,
                wants_fixes=self.state.options.max_rounds > 0,
                is_dry_run=self.state.dry_run and bool(self.state.patches),
            )
            yield ModelRequest(f"{key}-{number}", prompt, Verdict, checker.objection, project=checker.project)

    def judgement(self, brief: Brief, verdicts: list[Verdict]) -> Judgement:
        if not self.instructions:  # the user's check is frozen, so the model may only offer fixes
            verdicts = [Verdict(findings=[], advice=verdict.advice) for verdict in verdicts]
        changed = Revision(self._before, brief.texts).changed
        return self._checker(brief).judgement(self._before, verdicts, changed)

    def joined(self, judgement: Judgement, files: Files) -> Review:
        module, texts = self.module_state.module, self._texts(files)
        documents = {path: files.document(path) if path in texts else Document(path, "") for path in module.documents}
        return joined(self.ruled, module, judgement, documents, texts, self.instructions)
