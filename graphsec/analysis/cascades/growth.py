"""The growth curve of one tree."""

import polars as pl

from graphsec import progress
from graphsec.analysis.cascades.tree_filter import find_root
from graphsec.options.cascades import GrowthOptions
from graphsec.schema.tables import COUNT, TIME
from graphsec.store import Store, lookup

POST_TIMES_SCHEMA = {"level": COUNT, "author": lookup.NODE_DTYPE, "time": TIME}


def read_growth_curve(store: Store, options: GrowthOptions) -> pl.DataFrame:
    """Return the growth curve of the tree of `options.root`, and log the excluded posts."""
    root_uid = find_root(store, options.root)["uid"].item()
    posts = store.read_columns("cascades/get_post_times", POST_TIMES_SCHEMA, uid=root_uid)
    curve = compute_growth_curve(posts)
    if excluded_count := len(posts) - (curve["size"][-1] if len(curve) else 0):
        progress.log_message(
            f"Excluded {excluded_count:,} of {len(posts):,} posts, which have no valid timestamp."
        )
    return curve


def compute_growth_curve(posts: pl.DataFrame) -> pl.DataFrame:
    """Return the cumulative size, depth, maximum breadth and reach at each distinct timestamp.

    `seconds` counts from the root's timestamp or, if that is null, from the earliest one. Other
    posts are excluded if their timestamp is null or precedes the root's.
    """
    time, level, author = pl.col("time"), pl.col("level"), pl.col("author")
    is_root = level == 0
    start_time = pl.coalesce(time.filter(is_root).first(), time.min())
    return (
        posts.with_columns(time=pl.when(is_root).then(start_time).otherwise(time))
        .filter(time >= start_time)
        .sort("time")
        .select(
            "time",
            seconds=(time - time.first()).dt.total_milliseconds() / 1000,
            size=pl.int_range(1, pl.len() + 1),
            depth=level.cum_max(),
            max_breadth=level.cum_count().over(level).cum_max().cast(COUNT),
            reach=(author.is_first_distinct() & author.is_not_null()).cum_sum().cast(COUNT),
        )
        .filter(time.is_last_distinct())
    )
