"""Read SAME_AS links, and cluster the linked accounts of all networks into people."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import polars as pl

from graphsec import progress
from graphsec.store import Store, lookup

CONFIRMED_STATUSES = ["seed", "accepted"]
PAIR_SCHEMA = {"a": pl.Int64, "b": pl.Int64}
LINK_SCHEMA = PAIR_SCHEMA | {
    "status": pl.String,
    "score": pl.Float64,
    "method": pl.String,
    "location_check": pl.String,
}
NAME_COLUMNS = [f"{column}_{side}" for side in "ab" for column in ("network", "id", "handle")]

_DEFAULT_SCORE = 0.5  # of a proposed link that was loaded without a score
_MEMBER_SCHEMA = {
    "cluster": pl.Int64,
    "node": pl.Int64,
    "confidence": pl.Float64,
    "has_proposed_link": pl.Boolean,
}


@dataclass
class _Cluster:
    """A disjoint set of accounts. `rejected_nodes` must never become its members."""

    nodes: set[int]
    networks: set[str]
    rejected_nodes: set[int]
    confidence: float = 1.0
    has_proposed_link: bool = False

    def merge_cluster(self, other: Self, score: float, is_confirmed: bool) -> None:
        """Add the accounts of `other`, through a link with `score`."""
        self.nodes |= other.nodes
        self.networks |= other.networks
        self.rejected_nodes |= other.rejected_nodes
        self.confidence = min(self.confidence, other.confidence, score)
        self.has_proposed_link |= other.has_proposed_link or not is_confirmed


def read_person_numbers(store: Store) -> pl.DataFrame:
    """Return one row for each account that is clustered with another, ordered by `person`.

    The columns are:
        node: The account's integer node id.
        person: The cluster's number, from 1, largest cluster first. It is not a node id.
        network, id, handle: The account's properties.
        confidence: The minimum score of the links that connect the cluster.
        has_proposed_link: Whether the cluster depends on a link that has not been reviewed.
    """
    members, skipped_count = cluster_accounts(read_links(store))
    if skipped_count:
        progress.log_message(f"Skipped {skipped_count:,} links that conflict with stronger ones.")
    cluster_size = pl.len().over("cluster").cast(pl.Int64)
    return (
        members.join(lookup.read_accounts(store, members["node"]), on="node")
        .sort("network", "id")
        .with_row_index("row")
        .sort(-cluster_size, pl.col("row").min().over("cluster"), "row")
        .with_columns(person=pl.col("cluster").rle_id() + 1)
        .select("node", "person", "network", "id", "handle", "confidence", "has_proposed_link")
    )


def list_people(store: Store) -> pl.DataFrame:
    """Return the table of `Graph.people`."""
    return read_person_numbers(store).drop("node", "has_proposed_link")


def read_links(store: Store, *, include_candidates: bool = False) -> pl.DataFrame:
    """Return every link with the columns of `LINK_SCHEMA`, sorted by its `NAME_COLUMNS`.

    `include_candidates` adds the MAYBE_SAME_AS pairs, with the status `candidate`.
    """
    links = store.read_columns(
        "identity_clusters/get_links", LINK_SCHEMA, include_candidates=include_candidates
    )
    accounts = lookup.read_accounts(store, pl.concat([links["a"], links["b"]]))
    return add_account_names(links, accounts).sort(NAME_COLUMNS)


def add_account_names(pairs: pl.DataFrame, accounts: pl.DataFrame) -> pl.DataFrame:
    """Join the `NAME_COLUMNS` from `accounts` to the node ids `a` and `b` of `pairs`."""
    for side in PAIR_SCHEMA:
        names = pl.col("network", "id", "handle").name.suffix(f"_{side}")
        pairs = pairs.join(accounts.select(names, **{side: "node"}), on=side)
    return pairs


def cluster_accounts(links: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Return each clustered account with its cluster, and the number of skipped links.

    This is Kruskal's algorithm with cannot-link constraints. Confirmed links are merged first,
    then proposed links by descending score. A link is skipped if it would merge a rejected pair,
    or if it is only proposed and would give a cluster two accounts in one network.
    """
    rejected_nodes = defaultdict(set)
    for a, b in links.filter(status="rejected").select("a", "b").iter_rows():
        rejected_nodes[a].add(b)
        rejected_nodes[b].add(a)
    sorted_links = (
        links.filter(pl.col("status") != "rejected")
        .with_columns(is_confirmed=pl.col("status").is_in(CONFIRMED_STATUSES))
        .with_columns(
            score=pl.when("is_confirmed").then(1.0).otherwise("score").fill_null(_DEFAULT_SCORE)
        )
        .sort("is_confirmed", "score", descending=True, maintain_order=True)
        .select("a", "network_a", "b", "network_b", "is_confirmed", "score")
    )
    clusters: dict[int, _Cluster] = {}
    skipped_count = 0
    for a, network_a, b, network_b, is_confirmed, score in sorted_links.iter_rows():
        endpoint_clusters = [
            clusters.setdefault(node, _Cluster({node}, {network}, rejected_nodes[node]))
            for node, network in [(a, network_a), (b, network_b)]
        ]
        smaller, larger = sorted(endpoint_clusters, key=lambda cluster: len(cluster.nodes))
        if smaller is larger:
            continue
        repeats_network = smaller.networks & larger.networks
        if smaller.rejected_nodes & larger.nodes or (repeats_network and not is_confirmed):
            skipped_count += 1
            continue
        larger.merge_cluster(smaller, score, is_confirmed)
        clusters.update(dict.fromkeys(smaller.nodes, larger))
    rows = [
        (id(cluster), node, cluster.confidence, cluster.has_proposed_link)
        for node, cluster in clusters.items()
        if len(cluster.nodes) > 1
    ]
    return pl.DataFrame(rows, _MEMBER_SCHEMA, orient="row"), skipped_count
