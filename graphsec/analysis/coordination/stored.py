"""Read the groups and pairs that the last coordination run stored."""

import polars as pl

from graphsec.errors import InputError
from graphsec.options.coordination import GroupPairsOptions
from graphsec.schema.tables import COUNT, NUMBER, TEXTS
from graphsec.store import Store
from graphsec.store.stored import PAIR_SCHEMA, read_frame

GROUP_SCHEMA = {"group": COUNT, "accounts": COUNT, "pairs": COUNT, "by": TEXTS}
GROUP_PAIR_SCHEMA = {
    "group": COUNT,
    **PAIR_SCHEMA,
    "shared": COUNT,
    "by": TEXTS,
    "chance": NUMBER,
    "posts": TEXTS,
}


def list_groups(store: Store) -> pl.DataFrame:
    groups = read_frame(store, "coordination/list_groups", GROUP_SCHEMA)
    return groups.with_columns(pl.col("by").list.sort().list.join(" "))


def list_group_pairs(store: Store, options: GroupPairsOptions) -> pl.DataFrame:
    pairs = read_frame(
        store,
        "coordination/list_group_pairs",
        GROUP_PAIR_SCHEMA,
        group=options.group,
        limit=options.max_rows,
    )
    if pairs.is_empty() and options.group is not None:
        raise InputError(f"The graph has no group {options.group}; see `Graph.list_groups`.")
    return pairs.with_columns(pl.col("by").list.join(" "))
