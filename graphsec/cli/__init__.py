"""The `graphsec` command: each subcommand wraps the `Graph` method of the same name."""

import atexit
import gc
import logging
import os
import sys
from functools import partial
from typing import Annotated

import typer

from graphsec import GraphsecError, __version__, progress
from graphsec.cli import (
    behaviour,
    cascades,
    collectors,
    coordination,
    demo,
    erasure,
    exports,
    labels,
    linking,
    loading,
    queries,
    search,
    topics,
    tracing,
    workbench,
    workspace,
)
from graphsec.cli.common import Workspace
from graphsec.cli.messages import get_cli_names, translate_message

# Plain help and plain tracebacks: Rich's take longer to import than the rest of --help.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (
    demo,
    workspace,
    loading,
    collectors,
    cascades,
    tracing,
    coordination,
    behaviour,
    linking,
    labels,
    topics,
    search,
    queries,
    workbench,
    exports,
    erasure,
):
    app.add_typer(group.app)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"graphsec {__version__}")
        raise typer.Exit


@app.callback()
def apply_global_options(
    context: typer.Context,
    workspace: Workspace = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Identity and propagation analysis of social networks, on Neo4j.

    Example: graphsec demo
    """
    command = context.command.commands[context.invoked_subcommand]  # type: ignore[attr-defined]
    progress.translate_message = partial(translate_message, cli_names=get_cli_names(command))
    if workspace is not None:
        os.environ["GRAPHSEC_WORKSPACE"] = str(workspace)


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and turn each expected failure into one sentence and exit status 1."""
    logging.getLogger("neo4j").addHandler(logging.NullHandler())  # it logs each retry
    try:
        app(arguments, prog_name="graphsec")
    except (GraphsecError, OSError) as error:
        progress.log_message(f"Error: {error}")
        sys.exit(1)
    finally:
        progress.translate_message = str


def run_program() -> None:
    """Run `main` as the entry point of a process."""
    # Collecting garbage among the objects of imported modules slows every short command, both
    # while they are imported and when Python exits.
    gc.set_threshold(200_000)
    atexit.register(_skip_final_collection)
    main()


def _skip_final_collection() -> None:
    # torch imports triton, whose bindings report every uncollected object as a leak on stderr.
    if "triton" not in sys.modules:
        gc.freeze()
