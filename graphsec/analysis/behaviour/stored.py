"""Read the clusters and account scores that the last behaviour run stored."""

import polars as pl

from graphsec.errors import InputError
from graphsec.options.behaviour import ClusterAccountsOptions
from graphsec.options.listing import ListOptions
from graphsec.schema.tables import BOOLEAN, COUNT, NUMBER, TEXT
from graphsec.store import Store
from graphsec.store.stored import read_frame

CLUSTER_SCHEMA = {"cluster": COUNT, "method": TEXT, "size": COUNT, "description": TEXT}
ACCOUNT_SCHEMA = {
    **dict.fromkeys(("network", "id", "handle"), TEXT),
    "cluster": COUNT,
    "unusual": BOOLEAN,
    **dict.fromkeys(("horizontal_score", "vertical_score"), NUMBER),
    "reason": TEXT,
}


def list_clusters(store: Store) -> pl.DataFrame:
    return read_frame(store, "behaviour/list_clusters", CLUSTER_SCHEMA)


def list_cluster_accounts(store: Store, options: ClusterAccountsOptions) -> pl.DataFrame:
    accounts = read_frame(
        store,
        "behaviour/list_cluster_accounts",
        ACCOUNT_SCHEMA,
        cluster=options.cluster,
        limit=options.max_rows,
    )
    if accounts.is_empty() and options.cluster is not None:
        raise InputError(f"The graph has no cluster {options.cluster}; see `Graph.list_clusters`.")
    return accounts


def list_unusual_accounts(store: Store, options: ListOptions) -> pl.DataFrame:
    return read_frame(
        store, "behaviour/list_unusual_accounts", ACCOUNT_SCHEMA, limit=options.max_rows
    )
