"""The options and the table output that the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import graphsec
from graphsec import InputError, progress

if TYPE_CHECKING:
    import pandas as pd

PREVIEW_ROWS = 20
PREVIEW_WIDTH = 80


def _check_output_path(path: Path | None) -> Path | None:
    # Fail before the command runs, since it may take minutes.
    if path is not None:
        from graphsec.utils.table_writer import check_writable

        check_writable(path)
    return path


Workspace = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        "-w",
        metavar="DIRECTORY",
        help="The workspace. Default: GRAPHSEC_WORKSPACE, else NEO4J_URI, else a per-user one.",
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler, such as tcp://host:8786, to work on."),
]
RowLimit = Annotated[int | None, typer.Option(help="The maximum number of rows. Default: all.")]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        callback=_check_output_path,
        help="Write all rows to a .csv, .tsv, .jsonl, .json, .parquet or .xlsx file.",
    ),
]


def create_option(help: str, metavar: str = "NAME") -> Any:
    return typer.Option(help=help, metavar=metavar)


def parse_pairs(values: list[str] | None, flag: str) -> dict[str, str]:
    """Parse the `NAME=VALUE` strings of the repeatable option `flag`."""
    for pair in values or []:
        if "=" not in pair:
            raise InputError(f"{flag} takes NAME=VALUE, got {pair!r}.")
    return dict(pair.split("=", 1) for pair in values or [])


def get_method_arguments(context: typer.Context) -> dict[str, Any]:
    """Return the command's parameters that the `Graph` method of the same name takes."""
    cli_only = ("workspace", "output", "plot")
    return {name: value for name, value in context.params.items() if name not in cli_only}


def open_graph(workspace: Path | None) -> graphsec.Graph:
    return graphsec.open(workspace)


def output_table(table: pd.DataFrame, output: Path | None = None) -> None:
    """Write `table` to `output`, or else print its first `PREVIEW_ROWS` rows."""
    if output is not None:
        from graphsec.utils.table_writer import write_table

        write_table(table, output)
        progress.log_message(f"Wrote {len(table):,} rows to {output}.")
    elif table.empty:
        progress.log_message("No rows.")
    else:
        _print_table(table.head(PREVIEW_ROWS))
        if len(table) > PREVIEW_ROWS:
            progress.log_message(
                f"The first {PREVIEW_ROWS} of {len(table):,} rows; -o FILE writes all."
            )


def _print_table(table: pd.DataFrame) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for name, dtype in table.dtypes.items():
        justify = "right" if dtype.kind in "iuf" else "left"
        grid.add_column(Text(_format_cell(name)), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
        grid.add_row(*(Text(_format_cell(value)) for value in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # one line per row, for grep
    console.print(grid)


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.6g}"
    text = progress.replace_control_characters(" ".join(str(value).split()))
    return text if len(text) <= PREVIEW_WIDTH or " " not in text else text[:PREVIEW_WIDTH] + "…"
