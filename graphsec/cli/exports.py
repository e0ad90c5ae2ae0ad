"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from graphsec import progress
from graphsec.cli.common import Workspace, create_option, open_graph
from graphsec.cli.queries import Parameters, parse_query_parameters
from graphsec.options.exports import ExportOptions

app = typer.Typer()


@app.command()
def export(
    path: Annotated[
        Path,
        Argument(
            help="A new directory, .zip or .xlsx for the standard tables; .graphml or .gexf for "
            "Gephi; .geojson for maps; .html for a case report."
        ),
    ],
    format: Annotated[
        str | None,
        create_option("The table format in a directory or .zip: csv, tsv, jsonl or parquet."),
    ] = ExportOptions.format,
    table: Annotated[
        str | None, create_option("Write only this standard table, such as posts.")
    ] = ExportOptions.table,
    pseudonymise: Annotated[
        bool, Option("--pseudonymise", help="Replace ids, handles and URLs; round coordinates.")
    ] = ExportOptions.pseudonymise,
    key_file: Annotated[
        Path | None,
        create_option("The secret key for pseudonyms. Default: the workspace's key.", "FILE"),
    ] = ExportOptions.key_file,
    text: Annotated[bool, Option(help="Include posts' texts and bios.")] = ExportOptions.text,
    posts: Annotated[
        list[str] | None,
        Option("--post", metavar="ID", help="Select this post's tree; repeatable."),
    ] = None,
    accounts: Annotated[
        list[str] | None,
        Option(
            "--account",
            metavar="ID",
            help="Select this account and its linked and coordinated accounts, with their posts; "
            "repeatable.",
        ),
    ] = None,
    query: Annotated[
        str | None,
        create_option("Select the users and posts that this query returns.", "NAME|CYPHER"),
    ] = ExportOptions.query,
    param: Parameters = None,
    network: Annotated[
        str | None, create_option("Keep only this network.")
    ] = ExportOptions.network,
    event: Annotated[
        str | None, create_option("Keep only this event's posts.")
    ] = ExportOptions.event,
    label: Annotated[
        str | None, create_option("Keep only posts and accounts with this label, in any task.")
    ] = ExportOptions.label,
    since: Annotated[
        str | None, create_option("Keep only posts at or after this time.", "TIME")
    ] = None,
    until: Annotated[str | None, create_option("Keep only posts before this time.", "TIME")] = None,
    workspace: Workspace = None,
) -> None:
    """Write the graph, or a selection, as tables, a graph file, a map or a report.

    Example: graphsec export flood.gexf --event flood --pseudonymise
    """
    with open_graph(workspace) as graph:
        result = graph.export(
            path,
            format=format,
            table=table,
            pseudonymise=pseudonymise,
            key_file=key_file,
            text=text,
            posts=posts or (),
            accounts=accounts or (),
            query=query,
            parameters=parse_query_parameters(query or "", param),
            network=network,
            event=event,
            label=label,
            since=since,
            until=until,
        )
    progress.log_message(str(result))
