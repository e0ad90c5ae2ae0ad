"""The commands that start, stop, describe, back up and restore a workspace."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from graphsec import progress
from graphsec.cli.common import Workspace, open_graph
from graphsec.options.workspace import BackupOptions

app = typer.Typer()

BackupFile = Annotated[Path, typer.Argument(help="The backup, a zip file.")]


@app.command()
def start(workspace: Workspace = None) -> None:
    """Start the workspace's Neo4j, and print its connection details.

    Example: graphsec start --workspace flood
    """
    with open_graph(workspace) as graph:
        _print_fields(graph.start())


@app.command()
def stop(workspace: Workspace = None) -> None:
    """Stop the workspace's Neo4j.

    Example: graphsec stop --workspace flood
    """
    with open_graph(workspace) as graph:
        progress.log_message("Stopped Neo4j." if graph.stop() else "Neo4j was not running.")


@app.command()
def status(workspace: Workspace = None) -> None:
    """Print the graph's location, networks and counts.

    Example: graphsec status --workspace flood
    """
    with open_graph(workspace) as graph:
        _print_fields(graph.status())


@app.command()
def backup(
    file: BackupFile,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file if it exists.")
    ] = BackupOptions.overwrite,
    workspace: Workspace = None,
) -> None:
    """Save the graph, verdicts and models in one file.

    Example: graphsec backup flood.zip
    """
    with open_graph(workspace) as graph:
        graph.backup(file, overwrite=overwrite)
    progress.log_message(f"Saved the workspace in {file}.")


@app.command()
def restore(
    file: BackupFile,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the workspace's contents.")
    ] = BackupOptions.overwrite,
    workspace: Workspace = None,
) -> None:
    """Restore a backup into a workspace.

    Example: graphsec restore flood.zip --workspace flood-again
    """
    with open_graph(workspace) as graph:
        graph.restore(file, overwrite=overwrite)
    progress.log_message(f"Restored {file}.")


def _print_fields(fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        match value:
            case bool():
                value = "yes" if value else "no"
            case int():
                value = f"{value:,}"
            case list():
                value = ", ".join(value) or "none"
        print(f"{name.replace('_', ' '):14} {progress.replace_control_characters(value)}")
