"""The commands that query the graph: in Cypher, by a query's name, or in Neo4j Browser."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphsec import InputError, progress
from graphsec.cli.common import (
    Output,
    Workspace,
    create_option,
    open_graph,
    output_table,
    parse_pairs,
)
from graphsec.options.workspace import BrowserOptions
from graphsec.queries import catalog

app = typer.Typer()

Parameters = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="A parameter of the query; repeatable."),
]


@app.command()
def query(
    cypher: Annotated[
        str | None,
        typer.Argument(metavar="[NAME|CYPHER]", help="Omit it to list the named queries."),
    ] = None,
    parameters: Parameters = None,
    show: Annotated[
        bool, typer.Option("--show", help="Print a named query's parameters and Cypher instead.")
    ] = False,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Run a named query or Cypher, or list the named queries.

    Example: graphsec query largest-trees --param limit=5
    """
    if cypher is not None and show:
        print(catalog.get_query(cypher).text, end="")
    elif cypher is None and output is None:
        _print_catalog()
    else:
        with open_graph(workspace) as graph:
            if cypher is None:
                output_table(graph.queries(), output)
            else:
                output_table(
                    graph.query(cypher, parse_query_parameters(cypher, parameters)), output
                )


@app.command()
def browser(
    open: Annotated[
        bool, typer.Option("--open/--no-open", help="Open a web browser.")
    ] = BrowserOptions.open,
    save: Annotated[
        Path | None,
        create_option(
            "Only write the favourites and the style, for an external Browser.", "DIRECTORY"
        ),
    ] = None,
    workspace: Workspace = None,
) -> None:
    """Open Neo4j Browser with a guide to this graph.

    Example: graphsec browser --workspace flood
    """
    if save is not None:
        from graphsec.server.browser import save_browser_files

        for path in save_browser_files(save):
            progress.log_message(f"Wrote {path}; drop it on Browser's window.")
        return
    with open_graph(workspace) as graph:
        try:
            details = graph.browser(open=open)
        except InputError as error:  # the server is external
            raise InputError(
                f"{error} --save DIRECTORY writes the favourites and the style for its Browser."
            ) from error
    print(details["browser"])
    progress.log_message(
        f"Log in as {details['username']}, with the password in {details['password_file']}"
    )


def parse_query_parameters(query: str, pairs: list[str] | None) -> dict[str, Any]:
    """Parse the NAME=VALUE `pairs` of --param as the parameters of `query`."""
    from graphsec.store.query_parameters import parse_parameter_strings

    return parse_parameter_strings(query, parse_pairs(pairs, "--param"))


def _print_catalog() -> None:
    for section, queries in catalog.get_queries_by_section().items():
        print(section)
        for named_query in queries:
            names = f" [{', '.join(named_query.parameters)}]" if named_query.parameters else ""
            print(f"  {named_query.name:20} {named_query.question}{names}")
    progress.log_message(
        "Run one with: graphsec query NAME --param NAME=VALUE. --show describes it."
    )
