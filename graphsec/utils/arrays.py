"""Vectorised algorithms on runs, forests and edge lists."""

import numpy as np
import polars as pl


def get_run_offsets(lengths: np.ndarray) -> np.ndarray:
    """Return each element's index within its run: `lengths` [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def split_by_key(
    rows: pl.DataFrame, key: str, chunk_size: int, weight: str | None = None
) -> list[pl.DataFrame]:
    """Split `rows`, which are sorted by `key`, into one or more chunks of about `chunk_size`.

    Rows with equal keys stay in one chunk. A row's size is 1, or its value in the column `weight`.
    """
    cumulative_size = pl.col(weight).cum_sum() if weight else pl.int_range(pl.len())
    indexed_rows = rows.with_columns(_chunk=cumulative_size // chunk_size).with_columns(
        pl.col("_chunk").min().over(key)
    )
    return indexed_rows.partition_by("_chunk", include_key=False) or [rows]


def find_roots_and_depths(
    parents: np.ndarray, edge_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each node's root and weighted depth, by pointer jumping in O(log depth) rounds.

    `parents[i]` is the index of node i's parent, or -1 for a root. `edge_weights[i]` is the weight
    of the edge from node i to its parent.
    """
    ancestors = np.where(parents < 0, np.arange(len(parents)), parents)
    depths = np.where(parents < 0, 0, edge_weights)
    while (ancestors != ancestors[ancestors]).any():
        depths, ancestors = depths + depths[ancestors], ancestors[ancestors]
    return ancestors, depths


def find_components(edges: pl.DataFrame) -> pl.DataFrame:
    """Return the connected `component` of each `node` in the columns `a` and `b` of `edges`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    nodes, endpoints = np.unique(edges.select("a", "b").to_numpy().ravel(), return_inverse=True)
    adjacency = coo_array(
        (np.ones(len(edges)), (endpoints[::2], endpoints[1::2])), shape=(len(nodes),) * 2
    )
    _, components = connected_components(adjacency, directed=False)
    return pl.DataFrame({"node": nodes, "component": components})
