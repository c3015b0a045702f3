"""A review by a checklist in YAML. The built-in profiles are such checklists."""

from functools import cache
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.safe_load import load_data, load_yaml, yaml_errors
from autoresearch_nb.workflows._shared.docs.context import CheckContext
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows.converge.checks import CHECKS, checklist_rules
from autoresearch_nb.workflows.converge.checks.checklist_rules import DEPTHS, Names, Rule
from autoresearch_nb.workflows.converge.vocabulary import PACKAGE

PROFILES = ("general", "prd", "design", "spec-kit", "kiro", "adr")
QUESTIONS = {
    "vague": "A requirement or criterion cannot be tested as it is worded, since it does not say what would be measured"
    " or seen. That is a WARN, unless stated otherwise."
}


class _Loader(yaml.SafeLoader):
    """Scalars stay text, so that a heading may be "No" or "2024"; `<<` still merges."""

    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}


class Checklist(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    extends: Annotated[str, AfterValidator(str.lower)] = ""
    files: Names = []
    without: Names = []
    rules: list[Rule] = []

    def all_rules(self) -> list[Rule]:
        """A check that is named again replaces the inherited one."""
        own = [rule.model_copy(update={"files": rule.files or self.files}) for rule in map(_resolved, self.rules)]
        dropped = {*self.without, *(rule.check for rule in own if rule.check)}
        inherited = profile(self.extends).all_rules() if self.extends else []
        return [*(rule for rule in inherited if not {rule.name, rule.check} & dropped), *own]

    def adapted_to(self, ctx: CheckContext) -> "Checklist":
        """A document that is reviewed by itself is the one that `files` means, whatever its name."""
        is_matched = any(checklist_rules.matches(path, self.files) for path in ctx.own)
        if is_matched or all(glob.startswith("!") for glob in self.files):
            return self
        if len(ctx.own) == 1 and not ctx.named(self.files[0].lstrip("*")):
            return self.model_copy(update={"files": []})
        message = f"No document is named {' or '.join(self.files)}, so the rules for such files were not applied."
        ctx.report("file", ctx.documents[0], 1, message, severity="WARN")
        return self

    def rules_at(self, depth: str) -> list[Rule]:
        return [rule for rule in self.all_rules() if DEPTHS.index(rule.depth) <= DEPTHS.index(depth)]


def _resolved(rule: Rule) -> Rule:
    """A check that takes judgement becomes a question for a model."""
    if rule.check not in QUESTIONS:
        return rule
    return rule.model_copy(update={"id": rule.name, "ask": QUESTIONS[rule.check]})


@cache
def profile(name: str) -> Checklist:
    return Checklist(**load_data(PACKAGE, f"profiles/{name}.yml"))


def read(path: Path) -> Checklist:
    with yaml_errors(f"review: {path}", "Indent with spaces, and quote headings and patterns."):
        data = load_yaml(read_text(path, "checklist"), f"review: {path}", _Loader)
    data = {"rules": data} if isinstance(data, list) else data
    if not isinstance(data, dict) or not (data.get("rules") or data.get("extends")):
        raise InputError(f'review: {path} has no `rules`. List them, each such as {{heading: "## Risks"}}.')
    if isinstance(listed := data.get("rules"), list):
        if len(listed) > limits.CHECKLIST_RULES:
            raise InputError(f"review: {path} has over {limits.CHECKLIST_RULES:,} rules. Split it.")
        data["rules"] = [{"ask": rule} if isinstance(rule, str) else rule for rule in listed]
    try:
        checklist = Checklist.model_validate(data)
    except ValidationError as error:
        raise InputError(f"review: {path}: {_explain(error)}") from None
    if checklist.extends and checklist.extends not in PROFILES:
        raise InputError(f"review: {path} extends {checklist.extends!r}. {suggest(checklist.extends, PROFILES)}")
    for rule in checklist.rules:
        if rule.check and rule.check not in (known := [*CHECKS, *QUESTIONS]):
            raise InputError(f"review: {path}: there is no check {rule.check!r}. {suggest(rule.check, known)}")
    return checklist


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    place = first["loc"]
    in_rule = len(place) > 1 and place[0] == "rules"
    where = f"rule {int(place[1]) + 1}: " if in_rule else ""
    if first["type"] == "extra_forbidden":
        key = str(place[-1])
        return f"{where}there is no key {key!r}. {suggest(key, (Rule if in_rule else Checklist).model_fields)}"
    key = "".join(f"{part}: " for part in (place[2:3] if in_rule else place[:1]))
    return f"{where}{key}{first['msg'].removeprefix('Value error, ')}."


def run(ctx: CheckContext, listed: list[Rule]) -> None:
    """Adds the findings of the rules that need no model, and a PASS for each rule and file where some passed."""
    for rule in listed:
        ctx.check_stop()
        ctx.severity = rule.severity
        if rule.check in CHECKS:
            CHECKS[rule.check](ctx)
        elif not rule.ask:
            checklist_rules.apply(ctx, rule)
    for (name, path), lines in ctx.passes.items():
        ctx.findings.append((Finding(rule=name, severity="PASS", path=path, line=lines[0], count=len(lines)), ""))
