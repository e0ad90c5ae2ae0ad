"""The command that serves the workbench."""

from typing import Annotated

import typer
from typer import Option

from graphsec.cli.common import Workspace, open_graph
from graphsec.options.workbench import WorkbenchOptions

app = typer.Typer()


@app.command()
def ui(
    port: Annotated[int, Option(help="0 selects a free port.")] = WorkbenchOptions.port,
    open_browser: Annotated[
        bool, Option("--open/--no-open", help="Open it in a browser.")
    ] = WorkbenchOptions.open_browser,
    tiles: Annotated[
        str, Option(metavar="URL", help="The tile server of the optional street map.")
    ] = WorkbenchOptions.tiles,
    workspace: Workspace = None,
) -> None:
    """Serve the workbench to this machine, until Ctrl-C.

    Example: graphsec ui --workspace flood
    """
    options = WorkbenchOptions.parse(port=port, open_browser=open_browser, tiles=tiles)

    from graphsec.workbench.app import serve_workbench

    with open_graph(workspace) as graph:
        serve_workbench(graph, options)
