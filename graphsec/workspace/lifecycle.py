"""Start, stop and describe the server of a workspace."""

import webbrowser
from typing import Any

from graphsec.errors import InputError
from graphsec.options.workspace import BrowserOptions
from graphsec.server.local_server import LocalServer
from graphsec.store import Store, lookup


def get_local_server(store: Store, method_name: str) -> LocalServer:
    """Return the workspace's server, or raise an `InputError` that names `Graph.<method_name>`."""
    if store.server is None:
        raise InputError(
            f"`Graph.{method_name}` does not apply to an external server; use a workspace, or "
            "unset NEO4J_URI."
        )
    return store.server


def start_server(store: Store) -> dict[str, str]:
    """Start the server unless it is running, and return its connection details."""
    server = get_local_server(store, "start")
    server.start(wait_for_browser=True)
    return server.get_connection_details()


def stop_server(store: Store) -> bool:
    """Stop the server, and return whether it was running."""
    server = get_local_server(store, "stop")
    store.close()
    return server.stop()


def start_browser(store: Store, options: BrowserOptions) -> dict[str, str]:
    """Call `start_server` and, if `options.open`, open Neo4j Browser in a web browser."""
    get_local_server(store, "browser")
    details = start_server(store)
    if options.open:
        webbrowser.open(details["browser"])
    return details


def get_status(store: Store) -> dict[str, Any]:
    """Return the graph's location and, unless its server is stopped, its networks and counts."""
    status: dict[str, Any] = {"folder": str(store.directory)}
    if server := store.server:
        status = {"workspace": str(server.workspace), "running": server.find_process() is not None}
        if not status["running"]:
            return status
        status |= server.get_connection_details()
    status["networks"] = lookup.list_networks(store)
    return status | store.read_rows("store/summarise_graph")[0]
