"""The command that runs every analysis on synthetic data."""

from pathlib import Path
from typing import Annotated

import typer

from graphsec.cli.common import open_graph

app = typer.Typer()


@app.command("demo")
def run_demo(
    directory: Annotated[
        Path | None, typer.Argument(help="A workspace that only the demo uses.")
    ] = None,
) -> None:
    """Run every analysis on a synthetic world, in a separate workspace.

    Example: graphsec demo
    """
    from graphsec import demo
    from graphsec.workspace.target import get_data_directory

    directory = directory or get_data_directory() / "demo"
    demo.prepare_workspace(directory)
    print("A synthetic world of two networks: no account or post is real.", flush=True)
    with open_graph(directory) as graph:
        for analysis, summary in demo.run_demo(graph):
            print(f"{analysis:14} {summary}", flush=True)
        server = graph.start()
    print(f"\nNeo4j Browser: {server['browser']}")
    print(f"Log in as {server['username']}, with the password in {server['password_file']}")
