"""Summarise one tree by the posts that have the most descendants."""

import polars as pl

from graphsec.analysis.cascades.tree_filter import find_root
from graphsec.options.cascades import TreeOptions
from graphsec.schema.tables import BOOLEAN, COUNT, TEXT, TIME
from graphsec.store import Store, lookup

MAX_LEAVES = 3  # in a truncated tree, where further leaves show no structure
BRANCHES_SCHEMA = {
    **dict.fromkeys(["uid", "parent", "author", "kind", "basis"], TEXT),
    **dict.fromkeys(["level", "descendants"], COUNT),
    "missing": BOOLEAN,
    "created_at": TIME,
    "text": TEXT,
}


def read_main_branches(store: Store, options: TreeOptions) -> pl.DataFrame:
    """Return up to `options.limit` posts of a tree or subtree, by descending descendant count.

    A parent has more descendants than its child, so the rows form a connected tree. `folded` is
    the number of omitted posts whose nearest returned ancestor is the row's post.
    """
    root_uid = find_root(store, options.post)["uid"].item()
    top_uid = lookup.resolve_post(store, options.post).uid if options.branch else root_uid
    posts = store.read_columns(
        "cascades/get_branches", BRANCHES_SCHEMA, uid=top_uid, limit=options.limit
    )
    descendant_count = pl.col("descendants")
    is_truncated = posts["descendants"][0] >= options.limit
    if is_truncated:
        is_leaf = descendant_count == 0
        posts = posts.filter(~is_leaf | (is_leaf.cum_sum() <= MAX_LEAVES))
    children = posts.group_by(uid="parent").agg(subtree_total=(descendant_count + 1).sum())
    return (
        posts.join(children, on="uid", how="left", maintain_order="left")
        .with_columns(folded=descendant_count - pl.col("subtree_total").fill_null(0))
        .select(pl.exclude("text", "subtree_total"), "text")
    )
