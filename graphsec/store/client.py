"""The client of one graph: columnar reads and writes, the writer lock and recorded runs."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, override

import neo4j
import polars as pl
import polars.selectors as cs

from graphsec import progress
from graphsec.queries import cypher_files
from graphsec.store import migrations, runs
from graphsec.store.connection import Connection
from graphsec.store.lock import WriterLock
from graphsec.store.query_runner import QueryRunner, Row

type Schema = Mapping[str, Any]


class Store(QueryRunner):
    """One graph, and the `directory` for its files. The first query starts a local server."""

    def __init__(self, directory: Path, connection: Connection, database: str | None) -> None:
        super().__init__(connection, database)
        self.directory = directory
        self.server = connection.server
        self.writer_lock = WriterLock(self)

    @property
    @override
    def driver(self) -> neo4j.Driver:
        return self._connection.get_driver(
            on_connect=lambda: migrations.ensure_current_version(self, self.writer_lock),
            # A run whose server has failed has lost the lock, so it must fail too.
            allow_restart=not self.writer_lock.is_locked,
        )

    @property
    def is_uninitialised(self) -> bool:
        """Whether this is a workspace with no database yet. It starts no server."""
        return self.server is not None and not self.server.has_database

    def read_columns(self, name: str, schema: Schema, /, **parameters: Any) -> pl.DataFrame:
        """Run a query that returns one list per column, which is far faster than a record per row.

        The query returns epoch milliseconds for the columns that `schema` types as `Datetime`.
        """
        frames = [build_frame(row, schema) for row in self.read_rows(name, **parameters)]
        return pl.concat(frames) if frames else pl.DataFrame(schema=dict(schema))

    def write_frame(
        self,
        name: str,
        frame: pl.DataFrame,
        /,
        batch_size: int = 10_000,
        writer_count: int = 1,
        **parameters: Any,
    ) -> list[Row]:
        """Run the query `cypher/<name>.cypher` with `write_batches`."""
        return self.write_batches(
            cypher_files.read_query(name), frame, parameters, batch_size, writer_count
        )

    def write_batches(
        self, cypher: str, frame: pl.DataFrame, parameters: Row, batch_size: int, writer_count: int
    ) -> list[Row]:
        """Run `cypher` for each `batch_size` rows of `frame`, and return all results in order.

        Each column is passed as a list parameter of the same name, and datetimes as epoch
        milliseconds. Use a `writer_count` above 1 only if batches seldom lock the same nodes.
        """

        def write_batch(batch: pl.DataFrame) -> list[Row]:
            rows = self.write_cypher(cypher, batch.to_dict(as_series=False) | parameters)
            advance_progress(len(batch))
            return rows

        batches = frame.with_columns(cs.datetime().dt.epoch("ms")).iter_slices(batch_size)
        with (
            progress.show_progress("Writing", len(frame)) as advance_progress,
            ThreadPoolExecutor(writer_count) as pool,
        ):
            return [row for rows in pool.map(write_batch, batches) for row in rows]

    def write_until_done(self, name: str, /, batch_size: int = 20_000, **parameters: Any) -> int:
        """Repeat a query with `LIMIT $batch_size` until its `row_count` is 0; return the sum."""
        total_count = 0
        while count := self.run_write(name, batch_size=batch_size, **parameters)[0]["row_count"]:
            total_count += count
        return total_count

    def record_run(
        self,
        command: str,
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        files: Sequence[Path | str] = (),
    ) -> AbstractContextManager[runs.Run]:
        """Acquire the writer lock for a block, and record the block as a `:Run`."""
        file_hashes = runs.hash_files(files)
        return runs.record_run(self, self.writer_lock, command, parameters or {}, seed, file_hashes)

    def ensure_fulltext_index(self) -> None:
        """Build the full-text index `post_text` unless it exists. Loads are faster without it."""
        if self.read_rows("store/fulltext/find_online_index"):
            return
        progress.log_message("Indexing the posts' text, which is needed only once.")
        with progress.show_progress("Indexing"):
            self.run_write("store/fulltext/create_index")
            self.read_rows("store/fulltext/await_index")


def build_frame(columns: Row, schema: Schema) -> pl.DataFrame:
    """Convert a row that has one list for each column of `schema`."""
    return pl.DataFrame([build_series(name, columns[name], schema[name]) for name in schema])


def build_series(name: str, values: list[Any], dtype: Any) -> pl.Series:
    """Convert one column of a result. If `dtype` is None, mixed values take their supertype."""
    if dtype == pl.Datetime:
        return pl.Series(name, values, pl.Int64).cast(pl.Datetime("ms", "UTC")).cast(dtype)
    return pl.Series(name, values, dtype, strict=dtype is not None)
