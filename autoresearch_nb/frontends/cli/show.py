"""The `show` command."""

from __future__ import annotations

import json as json_module
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from autoresearch_nb._util import paths
from autoresearch_nb._util.disk import user_path
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.frontends.cli.common import Json, print_result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def show(
    run_or_log: Annotated[Path, Parameter(help="A run's folder, or another tool's log, database or folder.")],
    /,
    *,
    plot: Annotated[Path | None, Parameter(help="Save the charts to this PNG, SVG or PDF file.")] = None,
    metric: Annotated[str | None, Parameter(help="The log's column that is the metric.")] = None,
    direction: Annotated[str | None, Parameter(help="Which way is better: higher or lower.")] = None,
    segment: Annotated[
        int | str | None, Parameter(help="A segment from 0, or a study's name. Default: the last.")
    ] = None,
    noise: Annotated[float | None, Parameter(help="The standard deviation of one reading, if you know it.")] = None,
    json: Json = False,
) -> int:
    """Print where a run stands, or what a log comes to. Nothing is started."""
    from autoresearch_nb.engine import journal

    path = paths.find(run_or_log, "run or log")
    folder = path.parent if path.name == journal.NAME else path
    # A damaged journal still makes a run, whose error says what is wrong with it.
    if os.path.isfile(folder / journal.NAME) and (metric, direction, segment, noise) == (None,) * 4:  # noqa: PTH113
        from autoresearch_nb.frontends.launch import open_run

        controller = open_run(folder)
        if plot:
            _save(controller.driver.report().plot(), plot)
        print_result(controller, json)
        return 0

    from autoresearch_nb.frontends.logs import open_results

    results = open_results(path, metric=metric, direction=direction, segment=segment, noise=noise)
    if plot:
        _save(results.plot(), plot)
    summary = results.summary()
    about = {
        "path": str(results.path),
        "metric_column": results.metric,
        "metric_choices": results.metric_choices,
        "segments": results.frame["segment"].nunique(),
        "skipped": results.skipped,
    }
    print(json_module.dumps({**about, **summary.to_dict()}) if json else _with_flags(repr(summary)))
    return 0


def _with_flags(text: str) -> str:
    """The notes name keywords, which are flags here."""
    text = re.sub(r"(?m)^(Note: .* with )(metric|segment)=\.$", r"\1--\2.", text)
    return text.replace('Give direction="higher" or "lower".', "Give --direction higher or --direction lower.")


def _save(figure: Figure, path: Path) -> None:
    target = user_path(path, "plot")
    try:
        figure.savefig(target, dpi=150, format=path.suffix.removeprefix(".") or "png")
    except (OSError, ValueError, RuntimeError) as error:
        problem = error.strerror if isinstance(error, OSError) else "that format cannot be written"
        mend = "Name a PNG, SVG or PDF file in a folder of yours."
        raise InputError(f"Cannot save the plot to {path}: {problem}. {mend}") from None
