"""Run Cypher in sessions and managed transactions, and return the records as rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import neo4j

from graphsec.queries import cypher_files
from graphsec.store.connection import Connection
from graphsec.store.errors import ServerUnavailableError, translate_driver_errors

type Row = dict[str, Any]


class QueryRunner(ABC):
    """The part of `Store` that the writer lock, the migrations and the runs depend on."""

    def __init__(self, connection: Connection, database: str | None) -> None:
        self.database = database
        self._connection = connection

    @property
    @abstractmethod
    def driver(self) -> neo4j.Driver:
        """A connected driver."""

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def open_session(self, **config: Any) -> Iterator[neo4j.Session]:
        """Yield a session that reads all of this object's earlier writes, on a cluster too."""
        driver = self.driver
        bookmark_manager = driver.execute_query_bookmark_manager
        config |= {"database": self.database, "bookmark_manager": bookmark_manager}
        try:
            with translate_driver_errors(), driver.session(**config) as session:
                yield session
        except ServerUnavailableError:
            self._connection.is_broken = True
            raise

    def read_rows(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run the read-only query `cypher/<name>.cypher`."""
        return self.read_cypher(cypher_files.read_query(name), parameters)

    def read_cypher(self, cypher: str, parameters: Row) -> list[Row]:
        """Run generated, read-only Cypher."""
        with self.open_session(notifications_min_severity="OFF") as session:
            return session.execute_read(_fetch_rows, cypher, parameters)

    def run_write(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run the query `cypher/<name>.cypher` with `write_cypher`."""
        return self.write_cypher(cypher_files.read_query(name), parameters)

    def write_cypher(self, cypher: str, parameters: Row) -> list[Row]:
        """Run `cypher` in one transaction, which is retried after a deadlock or a leader change."""
        with self.open_session(notifications_min_severity="OFF") as session:
            return session.execute_write(_fetch_rows, cypher, parameters)


def _fetch_rows(transaction: neo4j.ManagedTransaction, cypher: str, parameters: Row) -> list[Row]:
    # Record.data() would copy every list element by element.
    result = transaction.run(cypher, parameters)
    keys = result.keys()
    return [dict(zip(keys, record, strict=True)) for record in result]
