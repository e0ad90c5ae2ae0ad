"""The `behaviour` and `positions` commands."""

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
from graphsec.options.behaviour import (
    BehaviourOptions,
    ClusterAccountsOptions,
    ClusteringMethod,
    FeatureFamily,
)
from graphsec.options.listing import ListOptions

app = typer.Typer()


@app.command("behaviour")
def analyse_behaviour(
    method: Annotated[
        ClusteringMethod, Option(help="The clustering algorithm.")
    ] = BehaviourOptions.method,
    clusters: Annotated[
        int | None, Option(help="The number of clusters. Default: estimated from the data.")
    ] = BehaviourOptions.clusters,
    features: Annotated[
        list[FeatureFamily] | None, Option(help="A feature family; repeatable. Default: all.")
    ] = None,
    network: Annotated[
        str | None, Option(metavar="NAME", help="Only accounts on this network.")
    ] = BehaviourOptions.network,
    min_activity: Annotated[
        int, Option(help="The minimum posts, visits and check-ins of an account with no profile.")
    ] = BehaviourOptions.min_activity,
    with_features: Annotated[
        bool, Option("--with-features", help="Add a column for each feature.")
    ] = BehaviourOptions.with_features,
    seed: Annotated[int, Option(help="The random seed.")] = BehaviourOptions.seed,
    output: Output = None,
    plot: Plot = None,
    workspace: Workspace = None,
) -> None:
    """Cluster accounts by behaviour, and detect outliers and changes.

    Example: graphsec behaviour --clusters 4 --features visits --features rhythm -o accounts.csv
    """
    with open_graph(workspace) as graph:
        accounts = graph.behaviour(
            method,
            clusters,
            features=features or BehaviourOptions.features,
            network=network,
            min_activity=min_activity,
            with_features=with_features,
            seed=seed,
        )
    # These columns are too wide for a terminal, and the descriptions have just been logged.
    hidden_columns = [] if output else ["description", "key_sentence"]
    output_table(accounts.drop(columns=hidden_columns), output)
    save_plot("behaviour", accounts, plot)


@app.command("positions")
def list_positions(
    accounts: Annotated[list[str], Argument(metavar="ACCOUNT...", help="id or network:id.")],
    plot: Plot = None,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """List the check-ins and geotagged posts of some accounts.

    Example: graphsec positions twitter:12 foursquare:7 --plot places.html
    """
    with open_graph(workspace) as graph:
        positions = graph.positions(*accounts)
    output_table(positions, output)
    save_plot("positions", positions, plot)


@app.command()
def list_clusters(output: Output = None, workspace: Workspace = None) -> None:
    """List the stored behaviour clusters.

    Example: graphsec list-clusters -o clusters.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_clusters(), output)


@app.command()
def list_cluster_accounts(
    cluster: Annotated[
        int | None, Argument(help="A cluster's number. Default: all.")
    ] = ClusterAccountsOptions.cluster,
    limit: Annotated[
        int | None, Option(help="The maximum number from each cluster. Default: all.")
    ] = ClusterAccountsOptions.limit,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """List the accounts of the stored behaviour clusters.

    Example: graphsec list-cluster-accounts 2 -o accounts.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_cluster_accounts(cluster, limit=limit), output)


@app.command()
def list_unusual_accounts(
    limit: RowLimit = ListOptions.limit,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """List the accounts that are stored as unusual.

    Example: graphsec list-unusual-accounts --limit 10
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_unusual_accounts(limit=limit), output)
