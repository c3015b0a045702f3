"""The `show` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from autoresearch_nb.cli.common import Folder, Json, print_result
from autoresearch_nb.core.errors import InputError

if TYPE_CHECKING:
    pass


def show(
    run: Folder,
    /,
    *,
    plot: Annotated[Path | None, Parameter(help="Save the run's charts to this PNG, SVG or PDF file.")] = None,
    json: Json = False,
) -> int:
    """Print where a run stands. Nothing is started."""
    from autoresearch_nb.launch import open_run
    from autoresearch_nb.run import Run

    controller = open_run(run)
    if plot:
        try:
            Run(controller).plot().savefig(plot, dpi=150)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot save the plot to {plot}: {error}") from None
    print_result(controller, json)
    return 0
