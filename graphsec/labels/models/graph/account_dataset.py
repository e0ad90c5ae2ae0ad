"""The input of the suspect models: account features, and the follow and forward graphs.

Saved models select their columns by feature name, so the feature names must not change.
"""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from graphsec.errors import InputError
from graphsec.labels.models.base import Model
from graphsec.labels.models.graph.adjacency import (
    Adjacencies,
    build_undirected_adjacency,
    find_neighbourhood,
    find_row_indices,
)
from graphsec.store.batches import read_nodes
from graphsec.store.client import Schema, Store

FOLLOW_EDGES = "accounts tied by a follow"
FORWARD_EDGES = "accounts tied by a forward"
EDGE_TYPE_COUNT = 2

TEXT_COLUMNS = ("handle", "name", "bio", "location", "website")
BEHAVIOUR_FEATURES = (
    "posts_held",
    "share_of_reposts",
    "share_of_replies",
    "links_per_post",
    "hashtags_per_post",
    "share_of_distinct_texts",
    "length_of_posts",
    "forwards_received_per_post",
    "posts_per_active_minute",
    "posts_per_active_day",
    "active_hours_of_the_day",
)
RATIO_FEATURES = (("followers", "following"), ("posts", "followers"), ("posts", "following"))
ACCOUNT_SCHEMA = {
    "numeric_values": pl.List(pl.Float64),
    **dict.fromkeys(TEXT_COLUMNS, pl.String()),
    "behaviour": pl.Array(pl.Float64, len(BEHAVIOUR_FEATURES)),
}
EDGE_SCHEMA = {"source": pl.Int64(), "target": pl.Int64()}
MAX_NUMERIC_PROPERTIES = 100
READ_BATCH_SIZE = 5_000

# Ids and dates leak how a corpus was collected. The other properties are labels or earlier results.
_EXCLUDED_PROPERTY = re.compile(
    r"(^|_)(u?id|id_str|at|date|time|timestamp|label)$|(suspect|horizontal|vertical|unusual)_", re.I
)


@dataclass
class AccountGraph:
    """All accounts. `features` and each of `adjacencies` have a row per node id in `nodes`."""

    nodes: np.ndarray
    features: pl.DataFrame
    adjacencies: Adjacencies

    @classmethod
    def from_frames(
        cls,
        nodes: np.ndarray,
        attributes: pl.DataFrame,
        follows: pl.DataFrame,
        forwards: pl.DataFrame,
    ) -> Self:
        """Build the graph from numeric and `TEXT_COLUMNS` attributes, and two edge lists."""
        edges = {
            FOLLOW_EDGES: _index_edges(follows, nodes),
            FORWARD_EDGES: _index_edges(forwards, nodes),
        }
        adjacencies = {
            name: build_undirected_adjacency(sources, targets, len(nodes))
            for name, (sources, targets) in edges.items()
        }
        follow_degrees, forward_degrees = (np.diff(m.indptr) for m in adjacencies.values())
        directed_degrees = np.bincount(np.concatenate(edges[FOLLOW_EDGES]), minlength=len(nodes))
        mutual_counts = (directed_degrees - follow_degrees).clip(0)
        features = _add_profile_features(attributes).with_columns(
            pl.Series("follow_ties", follow_degrees),
            pl.Series("share_of_mutual_follows", mutual_counts / follow_degrees.clip(1)),
            pl.Series("forward_ties", forward_degrees),
        )
        # Counts span many orders of magnitude, so the largest would dominate a neighbour mean.
        value = pl.all().cast(pl.Float32)
        signed_log = pl.when(value.is_finite()).then(value.sign() * value.abs().log1p())
        return cls(nodes, features.select(signed_log), adjacencies)

    def get_feature_matrix(self, names: list[str]) -> np.ndarray:
        """Return the features `names`, with NaN for a missing value or a missing column."""
        null_columns = (
            pl.lit(None, pl.Float32).alias(name) for name in names if name not in self.features
        )
        return self.features.with_columns(null_columns)[:, names].to_numpy()

    def select_varying_features(self, rows: np.ndarray) -> list[str]:
        """Return the names of the features that are not constant over `rows` and neighbours."""
        features = self.features[find_neighbourhood(self.adjacencies, rows, hop_count=1)]
        if names := [column.name for column in features if column.n_unique() > 1]:
            return names
        raise InputError(
            "The labelled accounts do not differ in profile, posts or relationships; "
            "load some of those."
        )


def _index_edges(edges: pl.DataFrame, nodes: np.ndarray) -> list[np.ndarray]:
    """Return the row indices of the sources and of the targets."""
    edges = edges.filter(pl.col("target").is_in(nodes))  # a concurrent load may add accounts
    return [find_row_indices(edges[column].to_numpy(), nodes) for column in EDGE_SCHEMA]


def _add_profile_features(attributes: pl.DataFrame) -> pl.DataFrame:
    """Replace the text columns with lengths and digit counts, and add the `RATIO_FEATURES`."""
    text_columns = [name for name in TEXT_COLUMNS if name in attributes]
    lengths = [
        pl.col(name).str.len_chars().fill_null(0).alias(f"length_of_{name}")
        for name in text_columns
    ]
    digit_counts = [
        pl.col(name).str.count_matches(r"\d").alias(f"digits_in_{name}")
        for name in ("handle", "name")
        if name in attributes
    ]
    ratios = [
        ((pl.col(numerator) + 1) / (pl.col(denominator) + 1)).alias(f"{numerator}_to_{denominator}")
        for numerator, denominator in RATIO_FEATURES
        if numerator in attributes and denominator in attributes
    ]
    return attributes.with_columns(*lengths, *digit_counts, *ratios).drop(text_columns)


def read_account_graph(store: Store) -> AccountGraph:
    nodes = store.read_columns("labels/features/get_account_nodes", {"node": pl.Int64}).to_series()
    keys = [
        row["key"]
        for row in store.read_rows("labels/features/get_numeric_account_keys")
        if not _EXCLUDED_PROPERTY.search(row["key"])
    ][:MAX_NUMERIC_PROPERTIES]

    def read_accounts(query_name: str, schema: Schema, **parameters: object) -> pl.DataFrame:
        return read_nodes(store, query_name, schema, nodes, READ_BATCH_SIZE, **parameters)

    rows = read_accounts("labels/features/get_account_features", ACCOUNT_SCHEMA, keys=keys)
    columns = {key: pl.col("numeric_values").list.get(i) for i, key in enumerate(keys)}
    columns |= {name: pl.col("behaviour").arr.get(i) for i, name in enumerate(BEHAVIOUR_FEATURES)}
    return AccountGraph.from_frames(
        nodes.to_numpy(),
        rows.select(*TEXT_COLUMNS, **columns),
        read_accounts("labels/features/get_follow_edges", EDGE_SCHEMA),
        read_accounts("labels/features/get_forward_edges", EDGE_SCHEMA),
    )


class AccountModel(Model[np.ndarray]):
    """A model that keeps the `AccountGraph` in memory. Its inputs are row indices into it."""

    reads_neighbours = True
    graph: AccountGraph

    def read_context(self, store: Store) -> None:
        self.set_graph(read_account_graph(store))

    def set_graph(self, graph: AccountGraph) -> None:
        """Use `graph` for all later calls. Subclasses also invalidate their caches here."""
        self.graph = graph

    def read_inputs(self, store: Store, items: pl.DataFrame) -> np.ndarray:
        return find_row_indices(items["node"].to_numpy(), self.graph.nodes)
