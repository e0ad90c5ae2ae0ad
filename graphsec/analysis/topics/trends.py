"""Post counts per topic over time."""

import numpy as np
import polars as pl

from graphsec.errors import InputError
from graphsec.options.topics import TrendsOptions
from graphsec.schema.tables import BOOLEAN, COUNT, TEXT, TIME
from graphsec.store import Store

SPARKLINE_CHARACTERS = "·▁▂▃▄▅▆▇█"
SPARKLINE_BINS = 16

TREND_SCHEMA = {
    "period": TIME,
    "method": TEXT,
    "topic": COUNT,
    "name": TEXT,
    "security": BOOLEAN,
    "posts": COUNT,
}
SUMMARY_SCHEMA = {"topic": COUNT, "posts": COUNT, "peak": TIME, "trend": TEXT}


def read_trends(store: Store, options: TrendsOptions) -> pl.DataFrame:
    """Return a row for each stored topic, from LDA or a trained model, and non-empty period.

    `share` is the topic's fraction of the posts of that period and method.
    """
    counts = store.read_columns("topics/count_posts_by_period", TREND_SCHEMA, unit=options.by.value)
    if counts.is_empty():
        raise InputError("No dated post has a topic; run `Graph.topics` on posts with timestamps.")
    fraction = pl.col("posts") / pl.col("posts").sum().over("period", "method")
    return counts.with_columns(share=fraction).sort("period", "method", "topic", "name")


def summarise_trends(posts: pl.DataFrame) -> pl.DataFrame:
    """Return each topic's post count, its sparkline `trend`, and its `peak`.

    `posts` has the columns `topic` and `created_at`. `peak` is the earliest timestamp in the
    topic's largest bin. All topics use the same bins, which span the 1st to the 99th percentile so
    that outliers do not compress the range. Posts outside it count in the first or last bin.
    """
    epoch_ms = pl.col("created_at").dt.epoch("ms")
    start, end = epoch_ms.quantile(0.01, "lower"), epoch_ms.quantile(0.99, "higher")
    bin_width = (end - start + 1) / SPARKLINE_BINS
    bin_index = ((epoch_ms - start) // bin_width).clip(0, SPARKLINE_BINS - 1).cast(COUNT)
    binned_posts = posts.with_columns(bin_index=bin_index).sort("topic")
    rows = []
    for (topic,), topic_posts in binned_posts.group_by("topic", maintain_order=True):
        counts = np.bincount(topic_posts["bin_index"].drop_nulls(), minlength=SPARKLINE_BINS)
        peak = topic_posts.filter(bin_index=counts.argmax())["created_at"].min()
        rows.append((topic, len(topic_posts), peak, _format_sparkline(counts) if peak else None))
    return pl.DataFrame(rows, SUMMARY_SCHEMA, orient="row")


def _format_sparkline(counts: np.ndarray) -> str:
    levels = np.ceil(counts / max(int(counts.max()), 1) * (len(SPARKLINE_CHARACTERS) - 1))
    return "".join(SPARKLINE_CHARACTERS[level] for level in levels.astype(int))
