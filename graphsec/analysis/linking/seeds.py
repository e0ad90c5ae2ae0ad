"""Validate a table of seeds, and select a subset of them at random, by degree or by PageRank."""

import numpy as np
import polars as pl
from scipy import sparse

from graphsec import progress
from graphsec.analysis.linking.links import orient_links
from graphsec.analysis.linking.network import FloatArray, IntArray
from graphsec.analysis.linking.network_reader import find_indices, read_edges
from graphsec.analysis.linking.pair_filters import PAIR_COLUMNS, is_confirmed
from graphsec.errors import InputError
from graphsec.options.linking import SeedChoice
from graphsec.store import Store

PAGERANK_DAMPING = 0.85
PAGERANK_ITERATIONS = 60


def resolve_pairs(
    rows: pl.DataFrame, networks: tuple[str, str], accounts: list[pl.DataFrame], description: str
) -> pl.DataFrame:
    """Return the `rows` of a links table that join `networks`, with the node ids `a` and `b`.

    `description` is a plural noun for the rows, for error messages.
    """
    pairs = orient_links(rows, *networks).unique(["id_a", "id_b", "status"], maintain_order=True)
    if pairs.is_empty():
        raise InputError(
            f"The {description} pair no account of {networks[0]} with one of {networks[1]}; check"
            " the columns network_a and network_b."
        )
    for side, network, frame in zip(PAIR_COLUMNS, networks, accounts, strict=True):
        node = pl.col(f"id_{side}").replace_strict(frame["id"], frame["node"], default=None)
        pairs = pairs.with_columns(node.alias(side))
        unknown_ids = pairs.filter(pl.col(side).is_null())[f"id_{side}"]
        if len(unknown_ids):
            raise InputError(
                f"The {description} name {_format_ids(unknown_ids)}, which {network} does not"
                " have; load the accounts, or remove those rows."
            )
    return pairs


def validate_seeds(
    rows: pl.DataFrame, networks: tuple[str, str], accounts: list[pl.DataFrame]
) -> pl.DataFrame:
    """Return the resolved seeds and verdicts in `rows`. Confirmed pairs must be one-to-one."""
    pairs = resolve_pairs(rows, networks, accounts, "seeds")
    if proposed_count := pairs.filter(status="proposed").height:
        progress.log_message(f"Skipped {proposed_count:,} seeds whose status is 'proposed'.")
    confirmed_pairs = pairs.filter(is_confirmed()).unique(PAIR_COLUMNS)
    for side, network in zip(PAIR_COLUMNS, networks, strict=True):
        duplicate_ids = confirmed_pairs.filter(pl.col(side).is_duplicated())[f"id_{side}"]
        if len(duplicate_ids):
            raise InputError(
                f"The seeds name {_format_ids(duplicate_ids)} of {network} more than once; keep"
                " one counterpart for each account."
            )
    return pairs.filter(pl.col("status") != "proposed")


def select_seeds(
    store: Store,
    seeds: pl.DataFrame,
    nodes: list[pl.Series],
    choice: SeedChoice,
    count: int,
    random_seed: int,
) -> pl.DataFrame:
    """Return the `count` seeds with the highest normalised centrality, summed over both networks.

    `nodes` holds each network's accounts. Seeds of equal centrality are selected at random.
    """
    seeds = seeds[np.random.default_rng(random_seed).permutation(seeds.height)]
    scores = np.zeros(seeds.height)
    if choice != SeedChoice.RANDOM:
        for side, network_nodes in zip(PAIR_COLUMNS, nodes, strict=True):
            seed_indices = find_indices(seeds[side], network_nodes).to_numpy()
            edges = read_edges(store, network_nodes)
            adjacency = build_undirected_adjacency(edges, len(network_nodes))
            if choice == SeedChoice.DEGREE:
                centrality = adjacency.sum(axis=1)
            else:
                centrality = compute_pagerank(adjacency, seed_indices)
            scores += centrality[seed_indices] / max(centrality.sum(), 1)
    return seeds[np.argsort(-scores, kind="stable")[:count]]


def build_undirected_adjacency(edges: pl.DataFrame, account_count: int) -> sparse.csr_array:
    """Return the symmetric 0/1 adjacency matrix of `edges`, without self-loops."""
    source, target = (column.to_numpy() for column in edges)
    shape = account_count, account_count
    directed = sparse.csr_array((source != target, (source, target)), shape=shape)
    return (directed + directed.T).astype(np.float64)


def compute_pagerank(adjacency: sparse.csr_array, seed_indices: IntArray) -> FloatArray:
    """Return weighted PageRank by power iteration (doi:10.23967/j.rimni.2019.12.001).

    weight(u, v) = |N(u) ∩ N(v) ∩ seeds| / |N(u) ∩ N(v)|
    """
    from graphsec.analysis.linking.percolation.adjacency import count_edge_triangles

    size = adjacency.shape[0]
    is_seed = np.isin(np.arange(size), seed_indices)
    offsets, neighbours = adjacency.indptr.astype(np.int32), adjacency.indices.astype(np.int32)
    common_counts = count_edge_triangles(offsets, neighbours, np.ones(size, bool))
    fractions = count_edge_triangles(offsets, neighbours, is_seed) / np.maximum(common_counts, 1)
    weights = sparse.csr_array((fractions, neighbours, offsets), shape=adjacency.shape)
    row_sums = weights.sum(axis=1)
    ranks = np.full(size, 1 / size)
    for _ in range(PAGERANK_ITERATIONS):
        outflow = np.divide(ranks, row_sums, np.zeros(size), where=row_sums > 0)
        inflow = PAGERANK_DAMPING * (weights @ outflow)
        ranks = inflow + (1 - inflow.sum()) / size
    return ranks


def _format_ids(ids: pl.Series) -> str:
    ids = ids.unique().sort()
    suffix = f" and {len(ids) - 1:,} more" if len(ids) > 1 else ""
    return f"the account {ids[0]!r}{suffix}"
