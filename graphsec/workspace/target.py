"""Resolve the target of `graphsec.open` to a connection, and to a directory for its files."""

import os
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path

from graphsec.errors import InputError
from graphsec.options.base import parse_option
from graphsec.server.local_server import USERNAME, LocalServer
from graphsec.store import Store
from graphsec.store.connection import Connection, Driver, get_driver_address, open_driver

DEFAULT_DATABASE = "neo4j"


def get_data_directory() -> Path:
    return user_data_path("graphsec")


def open_store(
    target: str | os.PathLike[str] | Driver | None = None,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
) -> Store:
    """Return the store for a workspace directory, a URI or a driver.

    The default `target` is `GRAPHSEC_WORKSPACE`, else `NEO4J_URI`, else the default workspace.
    """
    if isinstance(target, Driver):
        return _open_external_store(target, database, owns_driver=False)
    location = str(
        parse_option("target", target, str | Path | None)
        or os.environ.get("GRAPHSEC_WORKSPACE", "")
    )
    if "://" in location or (not location and os.environ.get("NEO4J_URI")):
        if auth is None and "NEO4J_PASSWORD" in os.environ:
            auth = os.environ.get("NEO4J_USERNAME", USERNAME), os.environ["NEO4J_PASSWORD"]
        driver = open_driver(location or os.environ["NEO4J_URI"], auth)
        return _open_external_store(driver, database, owns_driver=True)
    directory = Path(location or get_data_directory() / "default").expanduser().resolve()
    if directory.is_file():
        raise InputError(f"{location} is a file, but a workspace must be a directory.")
    return Store(directory, Connection(LocalServer(directory)), DEFAULT_DATABASE)


def _open_external_store(driver: Driver, database: str | None, owns_driver: bool) -> Store:
    """Return a store with a directory per address and database, so that graphs share no models."""
    database = database or os.environ.get("NEO4J_DATABASE") or None
    host, port = get_driver_address(driver)
    name = f"{'localhost' if host == '127.0.0.1' else host}_{port}_{database or DEFAULT_DATABASE}"
    directory = get_data_directory() / "servers" / quote(name.lower(), safe="")
    return Store(directory, Connection(driver=driver, owns_driver=owns_driver), database)
