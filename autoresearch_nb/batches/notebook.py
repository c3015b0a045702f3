"""The notebook that a batch runs, and the parameters that it takes."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearch_nb._util import limits, notebooks
from autoresearch_nb._util.disk import digest, read_bytes, user_path
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.notebooks import INJECTED, NOTICE, PARAMETERS, bundled_notebooks
from autoresearch_nb._util.safe_load import load_json

_LEFT_BY_A_RUN = {INJECTED, NOTICE, "papermill-error-cell-tag"}
_KINDS: dict[str, type] = {kind.__name__: kind for kind in (bool, int, float, str, list, dict)} | {"tuple": list}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type | None = None
    """What a table's text is read as. It comes from the annotation, or else from the default."""
    is_annotated: bool = False


class Notebook:
    def __init__(self, path: Path, content: notebooks.Notebook) -> None:
        self.path = path
        self.content = content
        """Without any trace of an earlier run."""
        cells = [(c["cell_type"], c["source"], notebooks.tags(c)) for c in content["cells"] if c["source"].strip()]
        self.digest = digest(json.dumps(cells).encode())
        """Of the cells alone, so that running or merely saving the notebook changes nothing."""
        sections = {name: value for name, value in content["metadata"].items() if isinstance(value, dict)}
        spec, info, ours = (sections.get(name, {}) for name in ("kernelspec", "language_info", "autoresearch_nb"))
        self.kernel: str | None = spec.get("name")
        self.language: str = spec.get("language") or info.get("name") or "python"
        self.is_ours = "autoresearch_nb" in content["metadata"]
        self.workflow: str | None = ours.get("workflow")

    def parameters(self, language: str) -> dict[str, Parameter]:
        read = _python_parameters if language == "python" else _other_parameters
        sources = _parameter_cells(self.content)
        try:
            return {parameter.name: parameter for source in sources for parameter in read(source)}
        except SyntaxError as error:
            where = f"{self.path}: line {error.lineno}"
            raise InputError(f"{where} of the parameters cell is not Python. Mend it.") from None


def read_notebook(given: str | Path) -> Notebook:
    path = _find(given)
    content = _without_results(_load(path))
    if not any(cell["source"].strip() for cell in notebooks.code_cells(content)):
        raise InputError(f"{path} has no code to run. Save it, or name another notebook.")
    if not _parameter_cells(content):
        raise InputError(
            f"{path} has no code cell tagged `parameters`, so a row's values have nowhere to go. Put the defaults in "
            "one cell (alpha = 0.1), and in JupyterLab select it, open the Property Inspector (the gears on the "
            "right), choose Add Tag, type parameters and save."
        )
    return Notebook(path, content)


def _load(path: Path) -> Any:
    try:
        content = load_json(read_bytes(path, "notebook", limits.NOTEBOOK_BYTES), str(path))
    except InputError:
        raise
    except ValueError:
        content = None
    is_format_4 = notebooks.is_notebook(content) and content.get("nbformat") == 4
    if not (is_format_4 and isinstance(content.get("nbformat_minor", 0), int)):
        raise InputError(f"{path} is not a notebook in format 4. Open it in Jupyter and save it as .ipynb.")
    return content


def _without_results(saved: notebooks.Notebook) -> notebooks.Notebook:
    cells = [cell for cell in saved["cells"] if _LEFT_BY_A_RUN.isdisjoint(notebooks.tags(cell))]
    for cell in cells:
        cell["source"] = notebooks.source(cell)
        cell.setdefault("metadata", {}).pop("execution", None)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    metadata = {name: value for name, value in saved.get("metadata", {}).items() if name != "widgets"}
    return {"nbformat": 4, "nbformat_minor": saved.get("nbformat_minor", 0), "metadata": metadata, "cells": cells}


def _parameter_cells(content: notebooks.Notebook) -> list[str]:
    return [cell["source"] for cell in notebooks.code_cells(content) if PARAMETERS in notebooks.tags(cell)]


def _find(given: str | Path) -> Path:
    if not isinstance(given, str | Path):
        raise InputError(f"notebook: a {type(given).__name__} cannot be used. Give the path of an .ipynb file.")
    path = user_path(given, "notebook")
    if path.is_file() or path.suffix or len(path.parts) != 1:
        return path.resolve()
    bundled = {notebook.stem: notebook for notebook in bundled_notebooks()}
    if str(given) not in bundled:
        hint = suggest(str(given), [*bundled, *sorted(local.name for local in Path().glob("*.ipynb"))])
        raise InputError(f"There is no notebook {str(given)!r}. {hint}")
    return bundled[str(given)]


def _python_parameters(source: str) -> Iterator[Parameter]:
    """papermill's own reader skips any line with a second `=`, even in a string or a comment."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        tree = ast.parse(TransformerManager().transform_cell(source))  # it may hold magics
    for statement in tree.body:
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
            yield Parameter(statement.target.id, _annotated_kind(statement.annotation), is_annotated=True)
        elif isinstance(statement, ast.Assign):
            for target in statement.targets:
                yield from _assigned(target, statement.value)


def _assigned(target: ast.expr, value: ast.expr | None) -> Iterator[Parameter]:
    if isinstance(target, ast.Name):
        yield Parameter(target.id, _default_kind(value))
    elif isinstance(target, ast.Tuple | ast.List):
        values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        for at, part in enumerate(target.elts):
            yield from _assigned(part, values[at] if len(values) == len(target.elts) else None)


def _annotated_kind(annotation: ast.expr) -> type | None:
    text = re.sub(r"""typing\.|['"\s]""", "", ast.unparse(annotation))
    text = re.sub(r"^Optional\[(.*)\]$", r"\1", text).removesuffix("|None").removeprefix("None|")
    return float if text in ("int|float", "float|int") else _KINDS.get(re.sub(r"\[.*\]$", "", text).lower())


def _default_kind(value: ast.expr | None) -> type | None:
    match value:
        case ast.Constant(constant):
            return _KINDS.get(type(constant).__name__)
        case ast.List() | ast.Tuple() | ast.ListComp():
            return list
        case ast.Dict() | ast.DictComp():
            return dict
        case ast.UnaryOp(operand=operand):
            return _default_kind(operand)
        case ast.BinOp(left, operator, right) if (kinds := {_default_kind(left), _default_kind(right)}) <= {int, float}:
            return float if float in kinds or isinstance(operator, ast.Div) else int
        case ast.Call(func=ast.Name(name)):
            return _KINDS.get(name)
    return None


def _other_parameters(source: str) -> Iterator[Parameter]:
    """Assignments as R, Julia, Scala, MATLAB and shells write them."""
    for name, default in re.findall(r"(?m)^(?:va[lr] +|let +)?([^\W\d][\w.]*) *(?:=|<-) *([^#;\n]*)", source):
        kind: type | None = bool if default.strip().lower() in ("true", "false") else None
        with contextlib.suppress(SyntaxError, ValueError):
            kind = kind or _default_kind(ast.parse(re.sub(r"^(\d+)L\b", r"\1", default), mode="eval").body)
        yield Parameter(name, kind)
