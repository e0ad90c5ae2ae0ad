"""A network's edges in compressed sparse row (CSR) form, for the Numba kernels."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit
from scipy import sparse

from graphsec.analysis.linking.network import BoolArray, FloatArray, IntArray, Network

OUT, IN, MUTUAL = 1, 2, 3  # bit flags: MUTUAL == OUT | IN
MAX_DEGREE = 1000  # bounds the cost per account


class Adjacency(NamedTuple):
    """Symmetric adjacency lists: account `i` has `neighbours[offsets[i] : offsets[i + 1]]`."""

    offsets: IntArray
    neighbours: IntArray
    directions: IntArray  # per edge: OUT, IN or MUTUAL
    similarities: FloatArray  # per edge (u, v): (|N(u) ∩ N(v)| + 1) / √(|N(u)| · |N(v)|)
    degrees: FloatArray  # per account, before truncation to MAX_DEGREE

    def build_matrix(self, edge_values: np.ndarray | None = None) -> sparse.csr_array:
        """Return the adjacency matrix, with `edge_values` or else ones as its entries."""
        size = len(self.degrees)
        entries = np.ones(len(self.neighbours)) if edge_values is None else edge_values
        return sparse.csr_array(
            (entries.astype(np.float32), self.neighbours, self.offsets), shape=(size, size)
        )

    def average_by_account(self, edge_values: np.ndarray) -> FloatArray:
        """Return the mean of `edge_values` over each account's edges."""
        return self.build_matrix(edge_values).sum(axis=1) / np.maximum(np.diff(self.offsets), 1)

    def repeat_by_edge(self, account_values: FloatArray) -> FloatArray:
        """Return each of `account_values` once for each edge of its account."""
        return np.repeat(account_values, np.diff(self.offsets))


def build_adjacency(network: Network) -> Adjacency:
    """Index `network.edges`. An account keeps its `MAX_DEGREE` neighbours of highest degree."""
    directed_edges = network.edges.filter(pl.col("source") != pl.col("target"))
    edges = (
        pl.concat(
            [
                directed_edges.select(account="source", neighbour="target", direction=OUT),
                directed_edges.select(account="target", neighbour="source", direction=IN),
            ]
        )
        .group_by("account", "neighbour")
        .agg(pl.col("direction").bitwise_or())
        .sort("account", "neighbour")
    )
    accounts, neighbours, directions = (column.to_numpy() for column in edges)
    size = network.account_count
    degrees = np.bincount(accounts, minlength=size)
    is_kept = _select_top_edges(accounts, neighbours, degrees)
    # A stable sort by neighbour maps each edge to its reverse, so the result stays symmetric.
    is_kept &= is_kept[np.argsort(neighbours, kind="stable")]
    accounts, neighbours = accounts[is_kept], neighbours[is_kept]
    offsets = np.searchsorted(accounts, np.arange(size + 1)).astype(np.int32)
    common_counts = count_edge_triangles(offsets, neighbours, np.ones(size, bool))
    truncated_degrees = np.diff(offsets).astype(np.float32)
    return Adjacency(
        offsets,
        neighbours,
        directions[is_kept].astype(np.int8),
        (common_counts + 1) / np.sqrt(truncated_degrees[accounts] * truncated_degrees[neighbours]),
        degrees.astype(np.float32),
    )


def _select_top_edges(accounts: IntArray, neighbours: IntArray, degrees: IntArray) -> BoolArray:
    """Return a mask of each account's edges to its `MAX_DEGREE` neighbours of highest degree."""
    is_kept = degrees[accounts] <= MAX_DEGREE
    hub_edges = np.flatnonzero(~is_kept)
    hub_edges = hub_edges[np.lexsort((-degrees[neighbours[hub_edges]], accounts[hub_edges]))]
    ranks = np.arange(len(hub_edges)) - np.searchsorted(accounts[hub_edges], accounts[hub_edges])
    is_kept[hub_edges[ranks < MAX_DEGREE]] = True
    return is_kept


@njit(cache=True, nogil=True)
def count_edge_triangles(
    offsets: IntArray, neighbours: IntArray, is_counted: BoolArray
) -> FloatArray:
    """Return, for each edge, the number of common neighbours of its endpoints in `is_counted`."""
    counts = np.zeros(len(neighbours), np.float32)
    marks = np.full(len(offsets), -1, np.int32)  # marks[v] == account: v is a counted neighbour
    for account in range(len(offsets) - 1):
        degree = offsets[account + 1] - offsets[account]
        for edge in range(offsets[account], offsets[account + 1]):
            if is_counted[neighbours[edge]]:
                marks[neighbours[edge]] = account
        for edge in range(offsets[account], offsets[account + 1]):
            neighbour = neighbours[edge]
            # Process each undirected edge once, by scanning the shorter adjacency list.
            neighbour_degree = offsets[neighbour + 1] - offsets[neighbour]
            if neighbour_degree > degree or (neighbour_degree == degree and neighbour > account):
                continue
            count, reverse_edge = 0, edge
            for next_edge in range(offsets[neighbour], offsets[neighbour + 1]):
                count += marks[neighbours[next_edge]] == account
                if neighbours[next_edge] == account:
                    reverse_edge = next_edge
            counts[edge] = counts[reverse_edge] = count
    return counts
