"""The `coordination` command."""

from typing import Annotated

import typer
from typer import Argument, Option

from graphsec.cli.charts import Plot, save_plot
from graphsec.cli.common import (
    Output,
    RowLimit,
    Workspace,
    open_graph,
    output_table,
)
from graphsec.options.coordination import CoordinationOptions, GroupPairsOptions, ObjectKind

app = typer.Typer()


@app.command("coordination")
def find_coordinated_pairs(
    by: Annotated[
        list[ObjectKind] | None, Option(help="The kind of shared object; repeatable. Default: all.")
    ] = None,
    window: Annotated[
        float, Option(metavar="S", help="The maximum number of seconds between two shares.")
    ] = CoordinationOptions.window,
    all_pairs: Annotated[
        bool, Option("--all-pairs", help="List every co-occurring pair, and store nothing.")
    ] = CoordinationOptions.all_pairs,
    max_chance: Annotated[
        float, Option(help="The maximum expected number of false positive pairs.")
    ] = CoordinationOptions.max_chance,
    accounts: Annotated[
        list[str] | None,
        Option("--account", metavar="ID", help="Start from this account; repeatable."),
    ] = None,
    domain: Annotated[
        str | None, Option(help="Start from the accounts that linked to this domain.")
    ] = CoordinationOptions.domain,
    hops: Annotated[
        int, Option(help="The maximum distance from the start accounts.")
    ] = CoordinationOptions.hops,
    output: Output = None,
    plot: Plot = None,
    workspace: Workspace = None,
) -> None:
    """Find accounts that share the same objects within a time window.

    Example: graphsec coordination --by link --by text --domain spam.example --hops 2
    """
    with open_graph(workspace) as graph:
        pairs = graph.coordination(
            by or CoordinationOptions.by,
            window,
            all_pairs=all_pairs,
            max_chance=max_chance,
            accounts=accounts or CoordinationOptions.accounts,
            domain=domain,
            hops=hops,
        )
    output_table(pairs, output)
    save_plot("coordination", pairs, plot)


@app.command()
def list_groups(output: Output = None, workspace: Workspace = None) -> None:
    """List the stored coordination groups.

    Example: graphsec list-groups -o groups.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_groups(), output)


@app.command()
def list_group_pairs(
    group: Annotated[
        int | None, Argument(help="A group's number. Default: all.")
    ] = GroupPairsOptions.group,
    limit: RowLimit = GroupPairsOptions.limit,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """List the stored pairs of coordinated accounts.

    Example: graphsec list-group-pairs 1 -o pairs.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_group_pairs(group, limit=limit), output)
