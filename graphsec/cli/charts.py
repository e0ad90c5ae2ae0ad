"""The `--plot FILE` option."""

from pathlib import Path
from typing import Annotated

import typer

from graphsec import progress


def _check_plot_path(path: Path | None) -> Path | None:
    """Validate `path` before the command runs."""
    if path is not None:
        from graphsec.charts.files import check_writable

        check_writable(path)
    return path


Plot = Annotated[
    Path | None,
    typer.Option(
        "--plot",
        metavar="FILE",
        callback=_check_plot_path,
        help="Also draw a chart, to a .png, .svg, .pdf or .html file.",
    ),
]


def save_plot(method_name: str, result: object, path: Path | None) -> None:
    """Save the chart of the `result` of a `Graph` method to `path`, unless `path` is None."""
    if path is not None:
        from graphsec import charts

        charts.save(charts.CHARTS_BY_METHOD[method_name](result), path)
        progress.log_message(f"Wrote the chart to {path}.")
