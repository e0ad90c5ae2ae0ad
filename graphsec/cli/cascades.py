"""The commands that analyse forwarding trees."""

from typing import Annotated

import typer
from typer import Argument, Option

from graphsec import progress
from graphsec.cli.charts import Plot, save_plot
from graphsec.cli.common import Output, Workspace, open_graph, output_table
from graphsec.options.cascades import (
    DEFAULT_TIME_TO,
    CascadesOptions,
    ContrastOptions,
    GroupBy,
    InferParentsOptions,
    SpreadersOptions,
    TreeOptions,
)

app = typer.Typer()

Post = Annotated[str, Argument(help="Any post of the tree: id or network:id.")]
Root = Annotated[
    str | None, Option(metavar="ID", help="Only the tree of this post: id or network:id.")
]
Event = Annotated[str | None, Option(metavar="NAME", help="Only trees of this event.")]
Label = Annotated[
    str | None, Option(metavar="NAME", help="Only trees whose root has this label, in any task.")
]
Network = Annotated[str | None, Option(metavar="NAME", help="Only trees on this network.")]
Since = Annotated[
    str | None, Option(metavar="DATE", help="Only roots posted at or after this time (UTC).")
]
Until = Annotated[
    str | None, Option(metavar="DATE", help="Only roots posted before this time (UTC).")
]
TimeTo = Annotated[
    list[int] | None,
    Option(
        metavar="N",
        help="Report the seconds until a tree had N posts; repeatable. "
        f"Default: {', '.join(map(str, DEFAULT_TIME_TO))}.",
    ),
]


@app.command("cascades")
def list_trees(
    root: Root = CascadesOptions.root,
    detail: Annotated[
        bool, Option("--detail", help="Add growth times, repost coverage and edges by basis.")
    ] = CascadesOptions.detail,
    time_to: TimeTo = None,
    event: Event = CascadesOptions.event,
    label: Label = CascadesOptions.label,
    network: Network = CascadesOptions.network,
    since: Since = None,
    until: Until = None,
    output: Output = None,
    plot: Plot = None,
    workspace: Workspace = None,
) -> None:
    """List forwarding trees with their metrics, or one tree's levels.

    Example: graphsec cascades --label rumour --since 2024-03-01 -o trees.csv
    """
    with open_graph(workspace) as graph:
        trees = graph.cascades(
            root,
            detail=detail,
            time_to=time_to or CascadesOptions.time_to,
            event=event,
            label=label,
            network=network,
            since=since,
            until=until,
        )
    output_table(trees, output)
    save_plot("cascades", trees, plot)


@app.command("growth")
def show_growth(
    root: Post, output: Output = None, plot: Plot = None, workspace: Workspace = None
) -> None:
    """Show one tree's size, depth and breadth over time.

    Example: graphsec growth weibo:Ab12Cd -o growth.csv
    """
    with open_graph(workspace) as graph:
        curve = graph.growth(root)
    output_table(curve, output)
    save_plot("growth", curve, plot)


@app.command("contrast")
def compare_trees(
    by: Annotated[GroupBy, Argument(help="The root attribute that defines the groups.")],
    value: Annotated[str, Argument(help="The value of group a; for date, its start.")],
    other: Annotated[
        str | None, Argument(help="The value of group b. Default: all other trees.")
    ] = ContrastOptions.other,
    time_to: TimeTo = None,
    event: Event = ContrastOptions.event,
    label: Label = ContrastOptions.label,
    network: Network = ContrastOptions.network,
    since: Since = None,
    until: Until = None,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Compare the metrics of two groups of trees.

    Example: graphsec contrast label rumour --network weibo
    """
    with open_graph(workspace) as graph:
        comparison = graph.contrast(
            by,
            value,
            other,
            time_to=time_to or ContrastOptions.time_to,
            event=event,
            label=label,
            network=network,
            since=since,
            until=until,
        )
    output_table(comparison, output)


@app.command("infer-parents")
def infer_parents(
    undo: Annotated[
        bool, Option("--undo", help="Restore the recorded parents.")
    ] = InferParentsOptions.undo,
    root: Root = InferParentsOptions.root,
    event: Event = InferParentsOptions.event,
    label: Label = InferParentsOptions.label,
    network: Network = InferParentsOptions.network,
    since: Since = None,
    until: Until = None,
    workspace: Workspace = None,
) -> None:
    """Infer each repost's parent from follows, where only the original is recorded.

    Example: graphsec infer-parents --network twitter
    """
    with open_graph(workspace) as graph:
        counts = graph.infer_parents(
            root, undo=undo, event=event, label=label, network=network, since=since, until=until
        )
    if undo:
        progress.log_message(
            f"Restored {counts['restored']:,} parents in {counts['trees']:,} trees."
        )
    else:
        progress.log_message(
            f"Inferred {counts['inferred']:,} parents in {counts['trees']:,} trees; "
            "--undo restores the recorded ones."
        )


@app.command("spreaders")
def rank_spreaders(
    people: Annotated[
        bool, Option("--people", help="Count linked accounts as one person, across networks.")
    ] = SpreadersOptions.people,
    root: Root = SpreadersOptions.root,
    event: Event = SpreadersOptions.event,
    label: Label = SpreadersOptions.label,
    network: Network = SpreadersOptions.network,
    since: Since = None,
    until: Until = None,
    output: Output = None,
    plot: Plot = None,
    workspace: Workspace = None,
) -> None:
    """Rank accounts by the number of posts that descend from theirs.

    Example: graphsec spreaders --label rumour --people
    """
    with open_graph(workspace) as graph:
        spreaders = graph.spreaders(
            root, people=people, event=event, label=label, network=network, since=since, until=until
        )
    output_table(spreaders, output)
    save_plot("spreaders", spreaders, plot)


@app.command("tree")
def show_tree(
    post: Post,
    limit: Annotated[
        int, Option(help="The maximum number of posts. The column folded counts the others.")
    ] = TreeOptions.limit,
    branch: Annotated[
        bool, Option("--branch", help="Only this post and its descendants.")
    ] = TreeOptions.branch,
    plot: Plot = None,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Show the main branches of one forwarding tree.

    Example: graphsec tree weibo:6tsQ7d --plot tree.png
    """
    with open_graph(workspace) as graph:
        posts = graph.tree(post, limit=limit, branch=branch)
    output_table(posts, output)
    save_plot("tree", posts, plot)
