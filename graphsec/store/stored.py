"""Read stored posts, accounts and runs as typed frames."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from graphsec.options.listing import AccountPostsOptions, RunListOptions
from graphsec.schema.tables import COUNT, NUMBER, TEXT, TEXTS, TIME
from graphsec.schema.tasks import TASKS
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes
from graphsec.store.client import Schema, build_series

POST_SCHEMA = {
    **dict.fromkeys(("uid", "network", "id", "account", "author"), TEXT),
    "created_at": TIME,
    **dict.fromkeys(("text", "url", "kind", "parent"), TEXT),
    "descendants": COUNT,
    **dict.fromkeys(("event", "flag"), TEXT),
    **dict.fromkeys(("lat", "lon"), NUMBER),
    "author_location": TEXT,
}
ACCOUNT_SCHEMA = {
    **dict.fromkeys(("uid", "network", "id", "handle", "name", "bio", "location", "url"), TEXT),
    "created_at": TIME,
    **dict.fromkeys(("post_count", "follower_count", "following_count"), COUNT),
    "flags": TEXTS,
    **dict.fromkeys(("unusual_reason", "cluster_description"), TEXT),
    "links": pl.List(pl.Struct({"uid": TEXT, "status": TEXT})),
}
RUN_SCHEMA = {
    **dict.fromkeys(("command", "status"), TEXT),
    **dict.fromkeys(("started_at", "finished_at"), TIME),
    "files": TEXTS,
    "file_count": COUNT,
    **dict.fromkeys(("parameters", "counts"), TEXT),
}
# The two accounts of a relationship.
PAIR_SCHEMA = {f"{name}_{side}": TEXT for side in "ab" for name in ("network", "id", "handle")}
ACCOUNT_FLAGS = ["Unusual", *(task.node_label for task in TASKS.values() if task.labels_users)]


def read_frame(store: Store, query_name: str, schema: Schema, /, **parameters: Any) -> pl.DataFrame:
    """Run a query that returns one record per row, with times as epoch milliseconds."""
    rows = store.read_rows(query_name, **parameters)
    return pl.DataFrame(
        [build_series(name, [row[name] for row in rows], dtype) for name, dtype in schema.items()]
    )


def get_posts(store: Store, uids: pl.Series | Sequence[str]) -> pl.DataFrame:
    """Return the posts among `uids` that exist, in that order."""
    return read_nodes(store, "store/get_posts", POST_SCHEMA, uids)


def get_accounts(store: Store, uids: Sequence[str]) -> pl.DataFrame:
    """Return the accounts among `uids` that exist, in that order."""
    return read_frame(
        store, "store/get_accounts", ACCOUNT_SCHEMA, uids=list(uids), flags=ACCOUNT_FLAGS
    )


def list_account_posts(store: Store, options: AccountPostsOptions) -> pl.DataFrame:
    uid = lookup.resolve_account(store, options.account).uid
    rows = store.read_rows("store/list_account_posts", uid=uid, limit=options.max_rows)
    return get_posts(store, [row["uid"] for row in rows])


def list_runs(store: Store, options: RunListOptions) -> pl.DataFrame:
    return read_frame(
        store, "store/list_runs", RUN_SCHEMA, command=options.command, limit=options.max_rows
    )


def get_revision(store: Store) -> str:
    (row,) = store.read_rows("store/get_revision")
    return "-".join(str(value or 0) for value in row.values())
