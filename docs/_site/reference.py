"""The Python and command references, as Markdown, from the code's own descriptions."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sphinx.pycode import ModuleAnalyzer

import autoresearch_nb as ar
from autoresearch_nb.chain.commands import options_of
from autoresearch_nb.engine.forms import Question
from autoresearch_nb.engine.replay import Reproduction
from autoresearch_nb.frontends import cli
from autoresearch_nb.frontends.html.log_pages import Comparison, Results
from autoresearch_nb.registry import COMMANDS
from autoresearch_nb.workflows.loop.function_proposer import Attempt

PUBLIC_FACE = Path(__file__).parents[2] / "tests/release/public-face.txt"
# What functions hand out, under the names by which that file lists their public members.
HANDED_OUT = {
    "a log": Results,
    "a comparison": Comparison,
    "a question": Question,
    "an attempt": Attempt,
    "a reproduction": Reproduction,
}


def prose(text: str | None, of: str) -> str:
    """A description is plain text, in which only backticks mean something."""
    if not (text or "").strip():
        raise ValueError(f"{of} is public, and has no description.")
    parts = re.split(r"(`[^`]+`)", inspect.cleandoc(text or ""))
    return "".join(part if at % 2 else re.sub(r"[\\*_<\[&]", r"\\\g<0>", part) for at, part in enumerate(parts))


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *cells]) if cells else ""


def option(name: str, description: str | None, default: Any) -> list[str]:
    """A default that is worked out at run time stands at the end of the description."""
    meaning, _, stated = prose(description, name).partition(" Default: ")
    if default is inspect.Parameter.empty:
        stated = "required"
    elif default not in (None, [], {}, ()):
        stated = f"`{default}`"
    return [name, meaning, stated.removesuffix(".")]


def defaults_of(workflow: str) -> dict[str, Any]:
    fields = options_of(workflow).model_fields
    return {name: field.default for name, field in fields.items() if not field.default_factory}


def function(title: str, call: str, target: Any, defaults: dict[str, Any] | None = None) -> Iterator[str]:
    about, _, arguments = (inspect.getdoc(target) or "").partition("\nArgs:\n")
    given = {name: each for name, each in inspect.signature(target).parameters.items() if name != "self"}
    signature = inspect.Signature([each.replace(annotation=each.empty) for each in given.values()])
    shown = f"({next(iter(given))}, **options)" if defaults else str(signature)
    returns = inspect.signature(target).return_annotation
    returns = "" if returns in (None, "None", Any, "Any") else f" -> {getattr(returns, '__name__', returns)}"
    line = textwrap.fill(f"{call}{shown}{returns}", 80, subsequent_indent="    ", break_on_hyphens=False)
    yield from (f"### {title}", f"```python\n{line}\n```", prose(about, call))
    described = dict(re.findall(r"(?ms)^    (\w+): (.+?)(?=^    \w|\Z)", arguments))
    values = {name: each.default for name, each in given.items()} | (defaults or {})
    rows = (option(f"`{name}`", " ".join(described.get(name, "").split()), values[name]) for name in given if described)
    yield table(["Argument", "Meaning", "Default"], rows)


def description_of(owner: type, name: str) -> str:
    """A property's docstring, or the string under an attribute."""
    if isinstance(member := inspect.getattr_static(owner, name, None), property):
        return prose(member.__doc__, f"{owner.__name__}.{name}")
    ours = (base for base in owner.__mro__ if base.__module__.startswith(ar.__name__))
    found = (ModuleAnalyzer.for_module(base.__module__).find_attr_docs().get((base.__name__, name)) for base in ours)
    return prose("\n".join(next(filter(None, found), [])), f"{owner.__name__}.{name}")


def members(owner: type, names: Iterable[str]) -> Iterator[str]:
    title, names = owner.__name__, sorted(names)
    methods = [name for name in names if inspect.isfunction(getattr(owner, name, None))]
    yield from (f"## {title}", prose(owner.__doc__, title))
    rows = ([f"`{name}`", description_of(owner, name)] for name in names if name not in methods)
    yield table(["Attribute", "Meaning"], rows)
    for name in methods:
        yield from function(f"{title}.{name}", f"{title.lower()}.{name}", getattr(owner, name))


def api() -> Iterator[str]:
    public = {name: getattr(ar, name) for name in sorted(ar.__all__)}
    yield "## Workflows"
    for name in COMMANDS:
        yield from function(name, f"ar.{name}", public[name], defaults_of(name))
    yield "## Other functions"
    for name, each in public.items():
        if inspect.isfunction(each) and name not in COMMANDS:
            yield from function(name, f"ar.{name}", each)
    yield from members(ar.Run, (name for name in dir(ar.Run) if not name.startswith("_")))
    lines = [line.partition(": ") for line in PUBLIC_FACE.read_text(encoding="utf-8").splitlines()]
    for subject, owner in HANDED_OUT.items():
        yield from members(owner, {name for each, _, names in lines if each == subject for name in names.split()})
    yield from ("## Status", prose(ar.Status.__doc__, "Status"))
    rows = ([f"`{each}`", description_of(ar.Status, each), str(each.exit_code)] for each in ar.Status)
    yield table(["Status", "Meaning", "Exit code"], rows)
    yield "## Errors"
    errors = {name: each for name, each in public.items() if inspect.isclass(each) and issubclass(each, Exception)}
    yield table(["Error", "Meaning"], ([f"`ar.{name}`", prose(each.__doc__, name)] for name, each in errors.items()))


def commands() -> Iterator[str]:
    for name in sorted(name for name in cli._app([]) if not name.startswith("-")):
        app = cli._app([name])
        command = app[name]
        defaults = defaults_of(name) if name in COMMANDS else {}
        usage, rows = [f"autoresearch-nb {name}"], []
        for each in command.assemble_argument_collection(default_parameter=app.default_parameter):
            if not each.show:
                continue
            field, words = each.field_info, list(each.names)
            if field.kind is not field.KEYWORD_ONLY:
                word = words[0].lstrip("-").upper()
                words = [word, *(flag for flag in words if flag.startswith("--") and not each.is_positional_only())]
                usage.append(word if each.required else f"[{word}]")
            default = defaults.get(field.name, field.default)
            if isinstance(default, bool) or (default is field.empty and not each.required):
                default = None  # a switch has no value, nor has a list that may be empty
            rows.append(option("<br>".join(f"`{word}`" for word in words), each.parameter.help, default))
        usage += ["[FLAGS]"] * (len(rows) >= len(usage))
        yield from (f"## {name}", f"```\n{' '.join(usage)}\n```", prose(command.help, name))
        yield table(["Argument or flag", "Meaning", "Default"], rows)


PAGES = {"api": api, "commands": commands}
