"""Identity and propagation analysis of social networks, on Neo4j."""

# String annotations keep `inspect.signature` working without the TYPE_CHECKING imports.
from __future__ import annotations

import os
from typing import TYPE_CHECKING

from graphsec.errors import GraphsecError, InputError, OptionError, ServerError
from graphsec.graph import Graph

if TYPE_CHECKING:
    import neo4j

__all__ = ["Graph", "GraphsecError", "InputError", "OptionError", "ServerError", "open"]
__version__ = "0.1.0"


def open(
    target: str | os.PathLike[str] | neo4j.Driver | None = None,
    *,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
) -> Graph:
    """Open a graph. Nothing is started or connected until the graph is used.

    Args:
        target: A workspace directory, a `neo4j://` URI, or a driver, which is left open. The
            default is `GRAPHSEC_WORKSPACE`, else `NEO4J_URI`, else a workspace in the user's data
            directory.
        auth: The user name and the password for a URI. The default is `NEO4J_USERNAME` and
            `NEO4J_PASSWORD`.
        database: The database on an external server. The default is `NEO4J_DATABASE`.
    """
    from graphsec.workspace.target import open_store

    return Graph(open_store(target, auth, database))
