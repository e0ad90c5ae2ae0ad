"""The command that loads data into the graph."""

from pathlib import Path
from typing import Annotated

import typer

from graphsec import progress
from graphsec.cli.common import Cluster, Workspace, create_option, open_graph, parse_pairs
from graphsec.options.loading import LoadOptions

app = typer.Typer()


@app.command()
def load(
    paths: Annotated[list[Path], typer.Argument(help="Files, directories and archives.")],
    network: Annotated[
        str | None, create_option("The network of rows that have none.")
    ] = LoadOptions.network,
    format: Annotated[
        str | None, create_option("The file format, if it is not detected.")
    ] = LoadOptions.format,
    table: Annotated[
        str | None, create_option("The table: users, follows, posts, checkins and so on.")
    ] = LoadOptions.table,
    timezone: Annotated[
        str | None, create_option("The time zone of timestamps that have none.")
    ] = LoadOptions.timezone,
    encoding: Annotated[
        str | None, create_option("The files' text encoding.")
    ] = LoadOptions.encoding,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="OURS=THEIRS",
            help="A standard column and its name in the files; repeatable.",
        ),
    ] = None,
    dates: Annotated[
        str | None, create_option("day-first or month-first.", "ORDER")
    ] = LoadOptions.dates,
    task: Annotated[
        str | None, create_option("The task of labels that have none, such as witness.")
    ] = LoadOptions.task,
    force: Annotated[
        bool, typer.Option("--force", help="Load files that were loaded before.")
    ] = LoadOptions.force,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Read the files without changing the graph.")
    ] = LoadOptions.dry_run,
    cluster: Cluster = LoadOptions.cluster,
    workspace: Workspace = None,
) -> None:
    """Load users, posts, follows, check-ins, visits, links and labels.

    Example: graphsec load posts.csv --network twitter --column text=body
    """
    with open_graph(workspace) as graph:
        report = graph.load(
            paths,
            network=network,
            format=format,
            table=table,
            timezone=timezone,
            encoding=encoding,
            columns=parse_pairs(columns, "--column"),
            dates=dates,
            task=task,
            force=force,
            dry_run=dry_run,
            cluster=cluster,
        )
    progress.log_message(str(report))
