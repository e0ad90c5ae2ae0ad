"""The driver of one graph. A workspace's server is started on first use, and after a failure."""

import threading
from collections.abc import Callable
from typing import Any

from neo4j import Driver, GraphDatabase, Neo4jDriver

from graphsec import __version__, progress
from graphsec.server import class_archive
from graphsec.server.local_server import USERNAME, LocalServer
from graphsec.store.errors import ServerUnavailableError, translate_driver_errors

# Long enough to retry a deadlock. Unlike a cluster, a local server has no failover to wait for.
LOCAL_RETRY_SECONDS = 5


class Connection:
    """A connection to a workspace's `server`, or through the `driver` of an external server.

    Attributes:
        is_broken: Whether the server was unavailable at the last use of the driver.
    """

    def __init__(
        self,
        server: LocalServer | None = None,
        driver: Driver | None = None,
        owns_driver: bool = True,
    ) -> None:
        self.server = server
        self.is_broken = False
        self._driver = driver
        self._owns_driver = owns_driver
        self._is_verified = False
        self._lock = threading.RLock()

    def get_driver(self, on_connect: Callable[[], None], allow_restart: bool) -> Driver:
        """Return a connected driver.

        Args:
            on_connect: Called once for each new driver. It may run queries.
            allow_restart: Whether to restart a local server that has failed.
        """
        with self._lock:
            if self.server is None or not allow_restart:
                return self._connect_driver(on_connect)
            if self.is_broken:
                self.close()
            try:
                return self._connect_driver(on_connect)
            except ServerUnavailableError:
                progress.log_message("Neo4j has failed since its last use; restarting it.")
            self.close()
            self.server.stop()
            return self._connect_driver(on_connect)

    def close(self) -> None:
        """Close the driver if `owns_driver`. A local server keeps running, and can be reused."""
        with self._lock:
            if self._driver is not None and self._owns_driver:
                self._driver.close()
            if self.server is not None:
                self._driver, self._is_verified = None, False

    def _connect_driver(self, on_connect: Callable[[], None]) -> Driver:
        if self._driver is None:
            assert self.server is not None
            self._driver = _open_local_driver(self.server)
        if not self._is_verified:
            # Set first, because the queries of `on_connect` re-enter this method.
            self._is_verified, self.is_broken = True, False
            try:
                with translate_driver_errors():
                    self._driver.verify_connectivity()
                on_connect()
            except BaseException:
                self._is_verified = False
                raise
        return self._driver


def open_driver(uri: str, auth: tuple[str, str] | None, **config: Any) -> Driver:
    with translate_driver_errors():
        return GraphDatabase.driver(
            uri, auth=auth, user_agent=f"graphsec/{__version__}", telemetry_disabled=True, **config
        )


def get_driver_address(driver: Driver) -> tuple[str, int]:
    """Return the host and the port in the driver's URI, without connecting."""
    is_routing = isinstance(driver, Neo4jDriver)
    host, port, *_ = driver.initial_addresses[0] if is_routing else driver.address  # type: ignore[attr-defined]
    return host, port


def _open_local_driver(server: LocalServer) -> Driver:
    server.start()
    class_archive.mark_queried(server.home)
    auth = USERNAME, server.password
    return open_driver(server.uri, auth, max_transaction_retry_time=LOCAL_RETRY_SECONDS)
