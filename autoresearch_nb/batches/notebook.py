"""The notebook that a batch runs, and the parameters that it takes.

It is read as plain JSON, because nbformat takes seconds to import and a slip in a table should be reported at once.
"""

import ast
import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import digest, read_bytes, user_path
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.notebooks import INJECTED, NOTICE, PARAMETERS, bundled_notebooks
from autoresearch_nb._util.safe_load import load_json

_LEFT_BY_A_RUN = {INJECTED, NOTICE, "papermill-error-cell-tag"}
_KINDS: dict[str, type] = {
    "bool": bool,
    "int": int,
    "float": float,
    "str": str,
    "list": list,
    "tuple": list,
    "dict": dict,
}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type | None = None
    """What a table's text is read as. It comes from the annotation, or else from the default."""
    is_annotated: bool = False


class _Cell(BaseModel):
    model_config = ConfigDict(extra="allow")

    cell_type: Literal["code", "markdown", "raw"]
    source: str = ""
    metadata: dict[str, Any] = {}

    @field_validator("source", mode="before")
    @classmethod
    def _joined(cls, source: Any) -> Any:
        return "".join(map(str, source)) if isinstance(source, list) else source

    @property
    def tags(self) -> list[str]:
        return list(self.metadata.get("tags") or [])


class _Document(BaseModel):
    nbformat: Literal[4]
    nbformat_minor: int = 0
    metadata: dict[str, Any] = {}
    cells: list[_Cell]


@dataclass(frozen=True)
class Notebook:
    path: Path
    text: str
    """Its JSON, without any trace of an earlier run."""
    digest: str
    """Of the cells alone, so that running or merely saving the notebook changes nothing."""
    kernel: str | None
    language: str
    is_ours: bool
    workflow: str | None
    parameter_cells: list[str]

    def parameters(self, language: str) -> dict[str, Parameter]:
        read = _python_parameters if language == "python" else _other_parameters
        try:
            return {parameter.name: parameter for source in self.parameter_cells for parameter in read(source)}
        except SyntaxError as error:
            raise InputError(
                f"{self.path}: line {error.lineno} of the parameters cell is not Python. Mend it."
            ) from None


def read_notebook(given: str | Path) -> Notebook:
    path = _find(given)
    try:
        document = _Document.model_validate(load_json(read_bytes(path, "notebook", limits.NOTEBOOK_BYTES), str(path)))
    except InputError:
        raise
    except (ValidationError, ValueError):
        raise InputError(f"{path} is not a notebook in format 4. Open it in Jupyter and save it as .ipynb.") from None
    document.cells = [cell for cell in document.cells if not _LEFT_BY_A_RUN.intersection(cell.tags)]
    code = [cell for cell in document.cells if cell.cell_type == "code"]
    if not any(cell.source.strip() for cell in code):
        raise InputError(f"{path} has no code to run. Save it, or name another notebook.")
    tagged = [cell.source for cell in code if PARAMETERS in cell.tags]
    if not tagged:
        raise InputError(
            f"{path} has no code cell tagged `parameters`, so a row's values have nowhere to go. Put the defaults in "
            "one cell (alpha = 0.1), and in JupyterLab select it, open the Property Inspector (the gears on the "
            "right), choose Add Tag, type parameters and save."
        )
    document.metadata.pop("widgets", None)
    cleared = document.model_dump()
    for cell in cleared["cells"]:
        cell["metadata"].pop("execution", None)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    spec, info, ours = (_section(document, name) for name in ("kernelspec", "language_info", "autoresearch_nb"))
    content = [(cell.cell_type, cell.source, cell.tags) for cell in document.cells if cell.source.strip()]
    return Notebook(
        path=path,
        text=json.dumps(cleared),
        digest=digest(json.dumps(content).encode()),
        kernel=spec.get("name"),
        language=spec.get("language") or info.get("name") or "python",
        is_ours="autoresearch_nb" in document.metadata,
        workflow=ours.get("workflow"),
        parameter_cells=tagged,
    )


def _section(document: _Document, name: str) -> dict[str, Any]:
    section = document.metadata.get(name)
    return section if isinstance(section, dict) else {}


def _find(given: str | Path) -> Path:
    if not isinstance(given, str | Path):
        raise InputError(f"notebook: a {type(given).__name__} cannot be used. Give the path of an .ipynb file.")
    path = user_path(given, "notebook")
    if path.is_file() or path.suffix or len(path.parts) != 1:
        return path.resolve()
    bundled = {notebook.stem: notebook for notebook in bundled_notebooks()}
    if str(given) not in bundled:
        mend = suggest(str(given), [*bundled, *sorted(local.name for local in Path().glob("*.ipynb"))])
        raise InputError(f"There is no notebook {str(given)!r}. {mend}")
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
