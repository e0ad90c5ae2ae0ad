"""Rank accounts by their spread: the number of other accounts' posts that descend from theirs."""

import numpy as np
import polars as pl

from graphsec.analysis.cascades.tree_filter import read_trees, select_roots
from graphsec.analysis.identity_clusters import read_person_numbers
from graphsec.options.cascades import SpreadersOptions
from graphsec.schema.tables import build_uid
from graphsec.store import Store, lookup
from graphsec.utils.arrays import find_roots_and_depths

POSTS_SCHEMA = dict.fromkeys(["node", "parent", "author", "descendants"], pl.Int64)


def rank_spreaders(store: Store, options: SpreadersOptions) -> pl.DataFrame:
    """Return the accounts, or people, that were forwarded in the selected trees, by spread."""
    roots = select_roots(store, options).filter(pl.col("size") > 1)
    posts = read_trees(store, "cascades/get_tree_posts", POSTS_SCHEMA, roots)
    return _rank_people(store, posts) if options.people else _rank_accounts(store, posts)


def compute_spread(posts: pl.DataFrame) -> pl.DataFrame:
    """Count, for each author, the distinct posts by others that descend from any of theirs.

    `posts` holds complete trees, with -1 for a null `parent` or `author`. A sum of `descendants`
    would count nested subtrees repeatedly, and give 4,950 for a chain of 100 posts by one author.
    Posts are therefore numbered in pre-order, which makes each subtree an interval, and only the
    author's outermost intervals are counted.
    """
    posts = posts.sort("node")
    has_parent = posts["parent"].to_numpy() >= 0
    parent_rows = np.where(has_parent, np.searchsorted(posts["node"], posts["parent"]), -1)
    subtree_size = pl.col("descendants") + 1
    sibling_offset = (subtree_size.cum_sum() - subtree_size).over("parent")
    sibling_offsets = posts.select(sibling_offset).to_series().to_numpy()
    root_rows, root_offsets = find_roots_and_depths(parent_rows, sibling_offsets + 1)

    authors = posts["author"].to_numpy()
    forwards_other_author = has_parent & (authors != authors[parent_rows])
    interval_start = pl.col("preorder")
    interval_end = interval_start + pl.col("descendants")
    is_outermost = (interval_start > interval_end.cum_max().shift().over("author")).fill_null(True)
    # A post inside an interval of the same author subtracts itself from that interval's count.
    contribution = pl.when(is_outermost).then("descendants").otherwise(-1)
    is_root_author = pl.col("author") == pl.col("root_author")
    return (
        posts.with_columns(
            root=root_rows,
            root_author=authors[root_rows],
            preorder=sibling_offsets[root_rows] + root_offsets,
            direct=np.bincount(parent_rows[forwards_other_author], minlength=len(posts)),
        )
        .filter(pl.col("author") >= 0, pl.col("direct").sum().over("author") > 0)
        .sort("preorder")
        .with_columns(contribution=contribution)
        .group_by("author")
        .agg(
            spread=pl.col("contribution").sum(),
            started=pl.col("contribution").filter(is_root_author).sum(),
            relayed=pl.col("contribution").filter(~is_root_author).sum(),
            direct=pl.col("direct").sum(),
            posts=pl.len().cast(pl.Int64),
            trees=pl.col("root").n_unique().cast(pl.Int64),
        )
    )


def _rank_accounts(store: Store, posts: pl.DataFrame) -> pl.DataFrame:
    spread = compute_spread(posts)
    return (
        lookup.read_accounts(store, spread["author"])
        .join(spread, left_on="node", right_on="author")
        .drop("node")
        .sort(-pl.col("spread"), "network", "id")
    )


def _rank_people(store: Store, posts: pl.DataFrame) -> pl.DataFrame:
    """Rank with each person's accounts merged into one representative account."""
    members = read_person_numbers(store).select(
        "node", "has_proposed_link", representative=pl.col("node").min().over("person")
    )
    merged_author = pl.col("author").replace(members["node"], members["representative"])
    spread = compute_spread(posts.with_columns(merged_author))
    people = (
        lookup.read_accounts(store, pl.concat([spread["author"], members["node"]]))
        .join(members, on="node", how="left")
        .sort("network", "id")
        .group_by(author=pl.coalesce("representative", "node"))
        .agg(
            accounts=build_uid().str.join(" "),
            handles=pl.col("handle").str.join(" "),
            networks=pl.col("network").n_unique().cast(pl.Int64),
            proposed_link=pl.col("has_proposed_link").any(),
        )
    )
    return people.join(spread, on="author").drop("author").sort(-pl.col("spread"), "accounts")
