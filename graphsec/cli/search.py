"""The `search` and `learn-search` commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from graphsec import progress
from graphsec.cli.common import Output, Workspace, open_graph, output_table
from graphsec.options.search import SearchOptions

app = typer.Typer()


@app.command()
def search(
    words: Annotated[list[str], Argument(metavar="WORDS...", help='Words, or "a phrase".')],
    at: Annotated[str | None, Option(metavar="TIME", help="Prefer posts near this time.")] = None,
    near: Annotated[
        tuple[float, float] | None,
        Option(metavar="LAT LON", help="Prefer posts near this location."),
    ] = SearchOptions.near,
    since: Annotated[str | None, Option(metavar="TIME", help="Exclude earlier posts.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Exclude later posts.")] = None,
    expand: Annotated[bool, Option(help="Add related words.")] = SearchOptions.expand,
    limit: Annotated[int, Option(help="The maximum number of posts.")] = SearchOptions.limit,
    features: Annotated[
        bool, Option("--features", help="Add a column for each ranking feature.")
    ] = SearchOptions.features,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Find posts, ranked by text, spread, time and location.

    Example: graphsec search ransomware hospital --at 2024-03-31T14:00
    """
    with open_graph(workspace) as graph:
        posts = graph.search(
            " ".join(words),
            at=at,
            near=near,
            since=since,
            until=until,
            expand=expand,
            limit=limit,
            features=features,
        )
    output_table(posts, output)


@app.command()
def learn_search(
    labels: Annotated[Path, Argument(help="A table of query, network, id and relevance.")],
    workspace: Workspace = None,
) -> None:
    """Learn the ranking weights of search from relevance labels.

    Example: graphsec learn-search relevance.csv
    """
    with open_graph(workspace) as graph:
        progress.log_message(str(graph.learn_search(labels)))
