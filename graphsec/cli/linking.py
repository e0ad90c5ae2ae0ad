"""Commands that link accounts across networks."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from graphsec import InputError, progress
from graphsec.cli.common import (
    Output,
    RowLimit,
    Workspace,
    get_method_arguments,
    open_graph,
    output_table,
)
from graphsec.cli.labels import evaluate_app
from graphsec.options.linking import (
    LinkMethod,
    LinkOptions,
    LinkReviewOptions,
    LinkStatus,
    LocationOptions,
    SeedChoice,
)
from graphsec.options.listing import ListOptions

app = typer.Typer()

Network = Annotated[str, Argument(help="A network's name.")]
OptionalNetwork = Annotated[str | None, Argument(help="A network's name. Default: all networks.")]
Account = Annotated[str, Argument(help="An account, as network:id.")]
AccountPair = tuple[str, str] | None
Minutes = Annotated[float, Option(help="The maximum time difference of compared positions.")]
NearKm = Annotated[float, Option(help="The maximum distance that confirms a link.")]
FarKm = Annotated[float, Option(help="The distance above which positions contradict a link.")]
PeakTimes = Annotated[
    bool,
    Option("--peak-times", help="Compare positions only at the five most frequent times of day."),
]
ClockOffset = Annotated[
    float | None,
    Option(metavar="HOURS", help="How far B's clock is ahead. Default: estimated from the seeds."),
]


@app.command("link")
def link_networks(
    context: typer.Context,
    a: Network,
    b: Network,
    seeds: Annotated[
        Path | None, Option(metavar="FILE", help="True pairs: network_a, id_a, network_b, id_b.")
    ] = None,
    method: Annotated[str, Option(help=f"One of {', '.join(LinkMethod)}.")] = LinkOptions.method,
    candidates: Annotated[
        int, Option(metavar="K", help="Also list each account's K top-scoring pairs.")
    ] = LinkOptions.candidates,
    threshold: Annotated[
        float | None,
        Option(help="The minimum score to propose; for ego, the minimum similarity."),
    ] = LinkOptions.threshold,
    location: Annotated[bool, Option(help="Use check-ins and geotags.")] = LinkOptions.location,
    trajectories: Annotated[
        bool, Option("--trajectories", help="Add the CNN trajectory labeller as evidence.")
    ] = LinkOptions.trajectories,
    seed_count: Annotated[
        int | None, Option(metavar="N", help="Use only N of the pairs in --seeds.")
    ] = LinkOptions.seed_count,
    seed_choice: Annotated[
        str, Option(help=f"How to select those pairs: {', '.join(SeedChoice)}.")
    ] = LinkOptions.seed_choice,
    minutes: Minutes = LocationOptions.minutes,
    near_km: NearKm = LocationOptions.near_km,
    far_km: FarKm = LocationOptions.far_km,
    peak_times: PeakTimes = LocationOptions.peak_times,
    clock_offset: ClockOffset = LocationOptions.clock_offset,
    seed: Annotated[int, Option(help="The random seed.")] = LinkOptions.seed,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Propose which accounts of two networks are one person.

    A run replaces earlier proposals, but no seed or verdict.

    Example: graphsec link twitter foursquare --seeds known.csv -o links.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.link(**get_method_arguments(context)), output)


@app.command("verify")
def verify_links(
    context: typer.Context,
    a: OptionalNetwork = None,
    b: OptionalNetwork = None,
    minutes: Minutes = LocationOptions.minutes,
    near_km: NearKm = LocationOptions.near_km,
    far_km: FarKm = LocationOptions.far_km,
    peak_times: PeakTimes = LocationOptions.peak_times,
    clock_offset: ClockOffset = LocationOptions.clock_offset,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Check links against their accounts' positions.

    A contradicted proposal is withdrawn. A contradicted seed or accepted link is only flagged.

    Example: graphsec verify twitter foursquare --minutes 30
    """
    with open_graph(workspace) as graph:
        output_table(graph.verify(**get_method_arguments(context)), output)


@app.command("review")
def review_links(
    a: OptionalNetwork = None,
    b: OptionalNetwork = None,
    accept: Annotated[
        AccountPair, Option(metavar="X Y", help="Record that two accounts are one person.")
    ] = None,
    reject: Annotated[
        AccountPair, Option(metavar="X Y", help="Record that two accounts are different people.")
    ] = None,
    undo: Annotated[
        AccountPair, Option(metavar="X Y", help="Revert a verdict, or delete a seed.")
    ] = None,
    limit: Annotated[
        int, Option(help="The maximum number of pairs to list.")
    ] = LinkReviewOptions.limit,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """List the pairs to review, or record a verdict on one.

    Example: graphsec review --accept twitter:12 foursquare:345
    """
    if sum(map(bool, (accept, reject, undo, a or output))) > 1:
        raise InputError("Pass only one of --accept, --reject and --undo, or none to list pairs.")
    with open_graph(workspace) as graph:
        for pair, apply_verdict, message_prefix in [
            (accept, graph.accept_link, "Accepted"),
            (reject, graph.reject_link, "Rejected"),
            (undo, graph.undo_link, "Reverted the verdict on"),
        ]:
            if pair:
                apply_verdict(*pair)
                progress.log_message(f"{message_prefix} {pair[0]} and {pair[1]}.")
                return
        output_table(graph.review(a, b, limit), output)


@app.command("explain")
def explain_pair(a: Account, b: Account, workspace: Workspace = None) -> None:
    """Show the evidence that two accounts are one person.

    Example: graphsec explain twitter:12 foursquare:345
    """
    with open_graph(workspace) as graph:
        explanation = graph.explain(a, b)
    print(progress.replace_control_characters(explanation.headline))
    for title, table in explanation.tables.items():
        print(f"\n{title}")
        output_table(table)


@app.command("people")
def list_people(output: Output = None, workspace: Workspace = None) -> None:
    """Cluster the linked accounts of all networks into people.

    Example: graphsec people -o people.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.people(), output)


@evaluate_app.command("link")
def evaluate_links(
    a: Network,
    b: Network,
    truth: Annotated[
        Path, Option(metavar="FILE", help="True pairs: network_a, id_a, network_b, id_b.")
    ],
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Evaluate the last run of link against true pairs.

    Example: graphsec evaluate link twitter foursquare --truth truth.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.evaluate_link(a, b, truth), output)


@app.command()
def list_links(
    status: Annotated[
        list[LinkStatus] | None, Option(help="Only this status; repeatable. Default: all.")
    ] = None,
    limit: RowLimit = ListOptions.limit,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """List the stored links between accounts.

    Example: graphsec list-links --status accepted -o links.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_links(status or (), limit=limit), output)
