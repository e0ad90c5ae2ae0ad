"""Read a network's accounts, edges, positions and posted items from the graph."""

import polars as pl

from graphsec.analysis.linking.network import (
    EDGE_SCHEMA,
    INDEX_DTYPE,
    ITEM_SCHEMA,
    POSITION_SCHEMA,
    POST_TIME_SCHEMA,
    PROFILE_SCHEMA,
    Network,
)
from graphsec.errors import InputError
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes
from graphsec.store.client import Schema

ACCOUNT_SCHEMA = {"node": pl.Int64, "id": pl.String} | PROFILE_SCHEMA
DEGREE_SCHEMA = {"node": pl.Int64, "degree": pl.Int64}
BATCH_SIZE = 5_000  # accounts per query; each may have thousands of posts


def read_accounts(store: Store, network: str) -> pl.DataFrame:
    """Return the node id, id and profile of each account in `network`, sorted by id."""
    accounts = store.read_columns("linking/get_accounts", ACCOUNT_SCHEMA, network=network)
    if accounts.is_empty():
        raise InputError(
            f"The graph has no accounts in a network {network!r}; `Graph.status` lists the"
            " networks."
        )
    return accounts.sort("id")


def read_network(store: Store, accounts: pl.DataFrame) -> Network:
    """Return the data of `accounts`, which are indexed in their row order."""
    nodes = accounts["node"]
    return Network(
        accounts.select(*PROFILE_SCHEMA),
        read_edges(store, nodes),
        read_positions(store, nodes),
        _read_indexed_rows(store, "linking/get_post_times", POST_TIME_SCHEMA, nodes),
        _read_indexed_rows(store, "linking/get_posted_items", ITEM_SCHEMA, nodes),
    )


def read_edges(store: Store, nodes: pl.Series) -> pl.DataFrame:
    """Return the directed edges between `nodes`, as indices into `nodes`."""
    return _read_indexed_rows(store, "linking/get_edges", EDGE_SCHEMA, nodes)


def read_positions(store: Store, nodes: pl.Series) -> pl.DataFrame:
    """Return the sorted positions that have a time. `account` is an index into `nodes`."""
    positions = _read_indexed_rows(store, lookup.POSITIONS_QUERY, POSITION_SCHEMA, nodes)
    return positions.sort(*POSITION_SCHEMA)


def read_degrees(store: Store, nodes: pl.Series) -> pl.DataFrame:
    """Return each `node` with its `degree`: its number of follows in both directions."""
    return read_nodes(store, "linking/get_degrees", DEGREE_SCHEMA, nodes)


def find_indices(values: pl.Series, nodes: pl.Series) -> pl.Series:
    """Return the index of each of `values` in `nodes`, or null where it is absent."""
    indices = pl.int_range(len(nodes), dtype=INDEX_DTYPE, eager=True)
    replaced = values.replace_strict(nodes, indices, default=None, return_dtype=INDEX_DTYPE)
    return replaced.cast(INDEX_DTYPE)


def _read_indexed_rows(
    store: Store, query_name: str, schema: Schema, nodes: pl.Series
) -> pl.DataFrame:
    """Run a query, convert its node ids to indices into `nodes`, and drop rows with a null."""
    index_columns = [name for name, dtype in schema.items() if dtype == INDEX_DTYPE]
    query_schema = {**schema, **dict.fromkeys(index_columns, pl.Int64)}
    # Ascending node ids make Neo4j read its store files sequentially.
    rows = read_nodes(store, query_name, query_schema, nodes.sort(), BATCH_SIZE)
    return rows.with_columns(find_indices(rows[name], nodes) for name in index_columns).drop_nulls()
