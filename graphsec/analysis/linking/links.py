"""Store and select links. A pair has at most one SAME_AS, from the account with the smaller uid.

Candidates, the pairs that a run scored but did not propose, are MAYBE_SAME_AS relationships, so
that a query for links never matches them.
"""

from typing import NamedTuple

import polars as pl

from graphsec.analysis.identity_clusters import NAME_COLUMNS, read_links
from graphsec.analysis.linking.network_reader import read_accounts
from graphsec.analysis.linking.pair_filters import is_confirmed, is_one_to_one
from graphsec.errors import InputError
from graphsec.options.base import Identifier, parse_option
from graphsec.options.linking import LinkStatus
from graphsec.schema.tables import build_uid, normalise_network
from graphsec.store import Store, lookup
from graphsec.store.client import Row

STATUS_PRECEDENCE = [status.value for status in LinkStatus]  # ascending, at equal times
OUTPUT_COLUMNS = [*NAME_COLUMNS, "status", "score", "method", "location_check"]


class AccountPair(NamedTuple):
    """Two accounts. `matches` holds each one's links and candidates in the other's network."""

    nodes: list[int]
    uids: list[str]
    profiles: list[Row]
    matches: list[Row]


def record_links(store: Store, rows: pl.DataFrame) -> int:
    """Store `rows` of the links table, and return the number of links created or changed.

    The accounts must exist. The result is independent of the order of rows and of calls.
    """
    uids = build_uid("id_a", "network_a"), build_uid("id_b", "network_b")
    status = pl.col("status")
    status_rank = status.cast(pl.Enum(STATUS_PRECEDENCE))
    unique_links = (
        rows.select(
            status.fill_null("seed"),
            "score",
            "method",
            pl.col("observed_at").dt.truncate("1ms"),
            source_uid=pl.min_horizontal(uids),
            target_uid=pl.max_horizontal(uids),
        )
        .sort(status != "proposed", "observed_at", status_rank, "score", "method")
        .unique(["source_uid", "target_uid"], keep="last", maintain_order=True)
    )
    results = store.write_frame("linking/merge_links", unique_links, statuses=STATUS_PRECEDENCE)
    return sum(result["changed_count"] for result in results)


def read_network_links(
    store: Store, a: str | None, b: str | None, *, include_candidates: bool = False
) -> pl.DataFrame:
    """Return the links between the networks `a` and `b`, or all links if both are None."""
    if a is None and b is None:
        return read_links(store, include_candidates=include_candidates)
    if a is None or b is None:
        raise InputError("Pass both networks, `a` and `b`, or neither.")
    networks = parse_networks(a, b)
    links = orient_links(read_links(store, include_candidates=include_candidates), *networks)
    if links.is_empty():
        for network in networks:
            read_accounts(store, network)  # raises InputError for an unknown network
    return links


def read_account_pair(store: Store, a: str, b: str) -> AccountPair:
    """Resolve the account names `a` and `b`, and read their profiles and matches."""
    key_a = lookup.resolve_account(store, parse_option("a", a, Identifier))
    key_b = lookup.resolve_account(store, parse_option("b", b, Identifier))
    if key_a == key_b:
        raise InputError(f"`a` and `b` must be two different accounts, got {a!r} twice.")
    (row,) = store.read_rows("linking/get_account_pair", uid_a=key_a.uid, uid_b=key_b.uid)
    return AccountPair(
        [key_a.node, key_b.node], [key_a.uid, key_b.uid], row["profiles"], row["matches"]
    )


def parse_networks(a: str, b: str) -> tuple[str, str]:
    """Return the normalised names of the networks `a` and `b`, which must differ."""
    network_a = normalise_network(parse_option("a", a, Identifier)) or ""
    network_b = normalise_network(parse_option("b", b, Identifier)) or ""
    if network_a == network_b:
        raise InputError(f"`a` and `b` must be two different networks, got {a!r} twice.")
    return network_a, network_b


def orient_links(links: pl.DataFrame, network_a: str, network_b: str) -> pl.DataFrame:
    """Return the links between two networks, with the account of `network_a` on side `a`."""
    columns_a, columns_b = ["a", *NAME_COLUMNS[:3]], ["b", *NAME_COLUMNS[3:]]
    opposite_columns = dict(zip(columns_a + columns_b, columns_b + columns_a, strict=True))
    reversed_links = links.rename(opposite_columns, strict=False).select(links.columns)
    return pl.concat([links, reversed_links]).filter(network_a=network_a, network_b=network_b)


def select_seed_links(links: pl.DataFrame) -> pl.DataFrame:
    """Return the confirmed, one-to-one links among the oriented `links`, sorted by `id_a`."""
    return links.filter(is_confirmed()).filter(is_one_to_one()).sort("id_a")
