"""Run a columnar query over many nodes, in batches that it receives as `$nodes`."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import polars as pl

from graphsec.store.client import Schema, Store

BATCH_SIZE = 50_000
READER_COUNT = 2


def split_nodes(nodes: pl.Series | Sequence[Any], batch_size: int) -> Iterator[list[Any]]:
    """Yield consecutive slices of `nodes`, each with `batch_size` items at most."""
    for start in range(0, len(nodes), batch_size):
        yield _to_list(nodes[start : start + batch_size])


def iter_nodes(
    store: Store,
    query_name: str,
    schema: Schema,
    nodes: pl.Series | Sequence[Any],
    batch_size: int = BATCH_SIZE,
    **parameters: Any,
) -> Iterator[pl.DataFrame]:
    """Yield one frame for each batch of `nodes`. A batch is read only when it is consumed."""
    for batch in split_nodes(nodes, batch_size):
        yield store.read_columns(query_name, schema, nodes=batch, **parameters)


def read_nodes(
    store: Store,
    query_name: str,
    schema: Schema,
    nodes: pl.Series | Sequence[Any],
    batch_size: int = BATCH_SIZE,
    **parameters: Any,
) -> pl.DataFrame:
    """Return the result for all `nodes` as one frame, in their order."""
    batches = (nodes[start : start + batch_size] for start in range(0, len(nodes), batch_size))
    return read_batches(store, query_name, schema, batches, **parameters)


def read_batches(
    store: Store,
    query_name: str,
    schema: Schema,
    batches: Iterable[pl.Series | Sequence[Any]],
    **parameters: Any,
) -> pl.DataFrame:
    """Run `query_name` on `batches` concurrently, and concatenate the results in order."""

    def read_batch(nodes: pl.Series | Sequence[Any]) -> pl.DataFrame:
        return store.read_columns(query_name, schema, nodes=_to_list(nodes), **parameters)

    with ThreadPoolExecutor(READER_COUNT) as pool:
        return pl.concat([pl.DataFrame(schema=dict(schema)), *pool.map(read_batch, batches)])


def _to_list(nodes: pl.Series | Sequence[Any]) -> list[Any]:
    return nodes.to_list() if isinstance(nodes, pl.Series) else list(nodes)
