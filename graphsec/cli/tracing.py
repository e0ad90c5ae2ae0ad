"""The `trace` command."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from graphsec.cli.charts import Plot, save_plot
from graphsec.cli.common import Output, Workspace, open_graph, output_table
from graphsec.options.tracing import TraceOptions

if TYPE_CHECKING:
    from graphsec.analysis.tracing.pipeline import Trace

app = typer.Typer()


@app.command("trace")
def trace_story(
    post: Annotated[
        str | None, Option(metavar="ID", help="Start from the root of this post's tree.")
    ] = TraceOptions.post,
    link: Annotated[
        str | None, Option(metavar="URL", help="Start from the posts that contain this URL.")
    ] = TraceOptions.link,
    words: Annotated[
        str | None, Option(help="Start from the posts that contain all these words.")
    ] = TraceOptions.words,
    hops: Annotated[
        int, Option(help="The number of expansion steps by text, links and media.")
    ] = TraceOptions.hops,
    table: Annotated[
        Literal["posts", "first", "timeline", "carriers", "flagged"] | None,
        Option(help="Only this table. Default: an overview, or the posts for -o."),
    ] = None,
    output: Output = None,
    plot: Plot = None,
    workspace: Workspace = None,
) -> None:
    """Trace a story across networks: its origin, and the accounts that carried it.

    Example: graphsec trace --words "reservoir dam cracked"
    """
    with open_graph(workspace) as graph:
        trace = graph.trace(post, link=link, words=words, hops=hops)
    if table or output:
        output_table(getattr(trace, table or "posts"), output)
    else:
        _print_overview(trace)
    save_plot("trace", trace, plot)


def _print_overview(trace: Trace) -> None:
    tables = {
        "First appearance in the data": trace.first.drop(columns=["author", "url"]),
        "Timeline": trace.timeline,
        "Carried across networks by": trace.carriers,
        "Witnesses and flagged posts": trace.flagged[["network", "id", "labels", "text"]],
    }
    for title, table in tables.items():
        print(f"{title}:", flush=True)
        output_table(table)
        print()
