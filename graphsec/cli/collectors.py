"""The command that collects from a platform's API."""

import sys
from typing import Annotated

import typer

from graphsec import progress
from graphsec.cli.common import Workspace, get_method_arguments, open_graph
from graphsec.options.collectors import CollectOptions, Platform, parse_platform

app = typer.Typer()


@app.command()
def collect(
    context: typer.Context,
    platform: Annotated[str, typer.Argument(help="bluesky, mastodon or x.")],
    search: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Collect the posts that match this query.")
    ] = CollectOptions.search,
    user: Annotated[
        str | None, typer.Option(metavar="HANDLE", help="Collect breadth first from this account.")
    ] = CollectOptions.user,
    post: Annotated[
        str | None, typer.Option(metavar="URL", help="Collect this post's complete tree.")
    ] = CollectOptions.post,
    hops: Annotated[
        int, typer.Option(help="The maximum distance from --user, in follow relationships.")
    ] = CollectOptions.hops,
    pages: Annotated[
        int | None, typer.Option(help="The maximum number of pages of any one list.")
    ] = CollectOptions.pages,
    requests: Annotated[
        int, typer.Option(help="The maximum number of requests.")
    ] = CollectOptions.requests,
    budget: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="The maximum cost on X.")
    ] = CollectOptions.budget,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard the checkpoint instead of resuming.")
    ] = CollectOptions.restart,
    workspace: Workspace = None,
) -> None:
    """Collect from Bluesky, Mastodon or X, and load the responses. Run it again to resume.

    Tokens come from BLUESKY_HANDLE and BLUESKY_APP_PASSWORD, MASTODON_SERVER and MASTODON_TOKEN,
    or X_BEARER_TOKEN.

    Example: graphsec collect bluesky --user alice.example.com --hops 1 --requests 200
    """
    arguments = get_method_arguments(context)
    if budget is None and parse_platform(platform) is Platform.X and sys.stdin.isatty():
        prompt = "X bills for every post and account. Budget in US dollars"
        arguments["budget"] = typer.prompt(prompt, type=float, err=True)
    with open_graph(workspace) as graph:
        collection = graph.collect(**arguments)
    progress.log_message(str(collection))
