"""The command that erases an account."""

from typing import Annotated

import typer

from graphsec import progress
from graphsec.cli.common import Workspace, open_graph

app = typer.Typer()


@app.command()
def forget(
    user: Annotated[str, typer.Argument(help="network:id, an id, or a handle.")],
    workspace: Workspace = None,
) -> None:
    """Erase an account permanently, and keep it out of later loads.

    Example: graphsec forget twitter:12345
    """
    with open_graph(workspace) as graph:
        counts = graph.forget(user)
    progress.log_message(
        f"Forgot the account, with {counts['posts']:,} posts, {counts['checkins']:,} check-ins "
        f"and {counts['saved_records']:,} records in the workspace's files."
    )
