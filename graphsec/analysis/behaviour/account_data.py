"""Select the accounts to analyse, and read their profiles and activity."""

from dataclasses import dataclass

import polars as pl

from graphsec import progress
from graphsec.errors import InputError
from graphsec.options.behaviour import BehaviourOptions, ClusteringMethod
from graphsec.schema.tables import BOOLEAN, COUNT, TEXT, TEXTS, TIME, normalise_network
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes
from graphsec.store.client import Schema

PROFILES_SCHEMA = {
    "account": lookup.NODE_DTYPE,
    **dict.fromkeys(["followers", "following", "posts"], COUNT),
    "created_at": TIME,
    "tags": TEXTS,
}
POSTS_SCHEMA = {
    "account": lookup.NODE_DTYPE,
    "time": TIME,
    "kind": TEXT,
    "text": TEXT,
    "has_link": BOOLEAN,
}
VISITS_SCHEMA = {"account": lookup.NODE_DTYPE, "time": TIME, "category": TEXT}
MUTUAL_FOLLOWS_SCHEMA = {"account": lookup.NODE_DTYPE, "neighbour": lookup.NODE_DTYPE}
ACCOUNTS_PER_BATCH = 5_000


@dataclass(frozen=True)
class AccountData:
    """Tables with an `account` column. `profiles` has one row per account, and fixes the order."""

    profiles: pl.DataFrame
    posts: pl.DataFrame
    visits: pl.DataFrame
    positions: pl.DataFrame


def select_accounts(store: Store, options: BehaviourOptions) -> pl.Series:
    """Return the nodes of the accounts that have enough data, and log how many do not."""
    (row,) = store.read_rows(
        "behaviour/select_accounts",
        network=options.network and normalise_network(options.network),
        min_activity=options.min_activity,
        include_social=options.method is ClusteringMethod.SPECTRAL,
    )
    nodes, account_count = row["nodes"], row["account_count"]
    criterion = f"a profile, or {options.min_activity} or more posts, visits and check-ins"
    if len(nodes) < 2:
        raise InputError(
            f"Fewer than two accounts have {criterion}, so there is nothing to compare."
        )
    if excluded_count := account_count - len(nodes):
        progress.log_message(
            f"Excluded {excluded_count:,} of {account_count:,} accounts that lack {criterion}."
        )
    return pl.Series(nodes)


def read_account_data(store: Store, nodes: pl.Series) -> AccountData:
    """Read the data of the accounts `nodes`. Posts and visits are sorted by account and time."""
    posts = _read_table(store, "behaviour/get_posts", POSTS_SCHEMA, nodes)
    visits = _read_table(store, "behaviour/get_visits", VISITS_SCHEMA, nodes)
    return AccountData(
        profiles=_read_table(store, "behaviour/get_profiles", PROFILES_SCHEMA, nodes),
        posts=posts.sort("account", "time", "text", "kind"),
        visits=visits.sort("account", "time", "category"),
        positions=_read_table(store, lookup.POSITIONS_QUERY, lookup.POSITIONS_SCHEMA, nodes),
    )


def read_mutual_follows(store: Store, nodes: pl.Series) -> pl.DataFrame:
    """Return a row for each `account` in `nodes` and each `neighbour` that it mutually follows."""
    return _read_table(store, "behaviour/get_mutual_follows", MUTUAL_FOLLOWS_SCHEMA, nodes)


def _read_table(store: Store, query_name: str, schema: Schema, nodes: pl.Series) -> pl.DataFrame:
    return read_nodes(store, query_name, schema, nodes, batch_size=ACCOUNTS_PER_BATCH)
