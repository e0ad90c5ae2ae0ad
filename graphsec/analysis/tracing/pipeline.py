"""Trace a story, and summarise its origin, its timeline and its moves between networks."""

from dataclasses import dataclass
from datetime import timedelta

import pandas as pd
import polars as pl

from graphsec.analysis.tracing.expansion import expand_story, find_seed_posts
from graphsec.options.tracing import TraceOptions
from graphsec.schema.tables import COUNT, TEXT, TEXTS, TIME, build_uid
from graphsec.schema.tasks import TASKS
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes

NODE_COLUMNS = ["node", "author_node", "parent_node"]
POSTS_SCHEMA = {
    **dict.fromkeys(NODE_COLUMNS, lookup.NODE_DTYPE),
    **dict.fromkeys(["network", "id"], TEXT),
    "created_at": TIME,
    **dict.fromkeys(["author", "handle", "kind", "parent"], TEXT),
    "labels": TEXTS,
    **dict.fromkeys(["flag", "text", "url"], TEXT),
}
POST_NODE_LABELS = [
    label for task in TASKS.values() if not task.labels_users for label in task.node_labels
]
# Each bin width of the timeline, with the longest story duration that uses it.
MAX_DURATION_BY_BIN_WIDTH = {"1m": timedelta(hours=1), "1h": timedelta(days=4), "1d": timedelta.max}
MAX_HTML_ROWS = 10


@dataclass(frozen=True, repr=False)
class Trace:
    """The result of `Graph.trace`.

    Attributes:
        posts: Every post in chronological order, with the match that added it (`via`, `hop`).
        first: The earliest post on each network, in chronological order.
        timeline: The number of posts per network and minute, hour or day.
        carriers: The linked accounts that posted the story on one network and then on another.
        flagged: The posts that are labelled witness, anomalous or rumour.
    """

    posts: pd.DataFrame
    first: pd.DataFrame
    timeline: pd.DataFrame
    carriers: pd.DataFrame
    flagged: pd.DataFrame

    def __repr__(self) -> str:
        row_counts = ", ".join(f"{name} {len(table):,}" for name, table in vars(self).items())
        return f"<Trace with rows: {row_counts}>"

    def _repr_html_(self) -> str:
        return "".join(
            f"<h4>{name} ({len(table):,})</h4>"
            + table.to_html(max_rows=MAX_HTML_ROWS, index=False, escape=True)
            for name, table in vars(self).items()
        )


def trace_story(store: Store, options: TraceOptions) -> Trace:
    """Collect the posts of the story that starts at `options`, and build its summary tables."""
    store.ensure_fulltext_index()
    story = expand_story(store, find_seed_posts(store, options), options.hops)
    posts = (
        read_nodes(
            store, "tracing/get_posts", POSTS_SCHEMA, story["node"], node_labels=POST_NODE_LABELS
        )
        .join(story, on="node")
        .with_columns(pl.col("labels").list.sort().list.join(" ").replace("", None))
        .sort("created_at", pl.col("parent").is_not_null(), "network", "id", nulls_last=True)
    )
    dated_posts = posts.filter(pl.col("created_at").is_not_null(), pl.col("flag").is_null())
    return Trace(
        posts=posts.drop(NODE_COLUMNS).to_pandas(),
        first=find_first_posts(posts, dated_posts).to_pandas(),
        timeline=build_timeline(dated_posts).to_pandas(),
        carriers=find_carriers(dated_posts, lookup.read_linked_accounts(store)).to_pandas(),
        flagged=posts.drop_nulls("labels").drop(NODE_COLUMNS).to_pandas(),
    )


def find_first_posts(posts: pl.DataFrame, dated_posts: pl.DataFrame) -> pl.DataFrame:
    """Return each network's totals and its first row of `dated_posts`, which is chronological.

    `undated` counts the posts with no valid timestamp, any of which may be earlier.
    """
    totals = posts.group_by("network").agg(
        posts=pl.len(),
        accounts=pl.col("author").drop_nulls().n_unique(),
        undated=(~pl.col("node").is_in(dated_posts["node"].implode())).sum(),
    )
    return (
        totals.cast({pl.UInt32: COUNT})
        .join(dated_posts.unique("network", keep="first"), on="network", how="left")
        .select(
            "network", "created_at", "id", "handle", "author", *totals.columns[1:], "text", "url"
        )
        .sort("created_at", "network", nulls_last=True)
    )


def build_timeline(dated_posts: pl.DataFrame) -> pl.DataFrame:
    """Return the post count and the cumulative `total` per network and time bin."""
    time = pl.col("created_at")
    duration = dated_posts.select(time.max() - time.min()).item() or timedelta()
    bin_width = next(
        width for width, limit in MAX_DURATION_BY_BIN_WIDTH.items() if duration <= limit
    )
    return (
        dated_posts.group_by("network", time=time.dt.truncate(bin_width))
        .agg(posts=pl.len().cast(COUNT))
        .sort("time", "network")
        .with_columns(total=pl.col("posts").cum_sum().over("network"))
    )


def find_carriers(dated_posts: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Return the `links` whose accounts posted the story on one network and then on another.

    Each account is represented by its earliest post. `introduced` is true if the second post's
    parent is not in `dated_posts`, and `first_there` if no post on its network is earlier.
    """
    first_posts = dated_posts.with_columns(
        introduced=~pl.col("parent_node").is_in(dated_posts["node"].implode()).fill_null(False),
        first_there=pl.col("created_at") == pl.col("created_at").min().over("network"),
    ).unique("author_node", keep="first")

    def build_columns(prefix: str) -> list[pl.Expr]:
        return [
            build_uid("author").alias(f"{prefix}_account"),
            pl.col("id").alias(f"{prefix}_post"),
            pl.col("created_at").alias(f"{prefix}_time"),
        ]

    sources = first_posts.select(*build_columns("from"), a="author_node", network_a="network")
    targets = first_posts.select(
        *build_columns("to"), "introduced", "first_there", b="author_node", network_b="network"
    )
    symmetric_links = pl.concat([links, links.with_columns(a="b", b="a")])
    return (
        sources.join(symmetric_links, on="a")
        .join(targets, on="b")
        .filter(
            pl.col("network_a") != pl.col("network_b"), pl.col("from_time") <= pl.col("to_time")
        )
        .select(
            pl.col("^from_.*$"),
            pl.col("^to_.*$"),
            "introduced",
            "first_there",
            link_status="status",
            link_score="score",
        )
        .sort(~pl.col("introduced"), "to_time", "from_account")
    )
