"""Read the stored topics, from LDA or from labels, and their posts."""

import polars as pl

from graphsec.errors import InputError
from graphsec.options.listing import MAX_ROWS
from graphsec.options.topics import TopicPostsOptions
from graphsec.schema.tables import BOOLEAN, COUNT, NUMBER, TEXT, TEXTS
from graphsec.store import Store
from graphsec.store.stored import get_posts, read_frame

TOPIC_SCHEMA = {
    **dict.fromkeys(("uid", "name", "method"), TEXT),
    "security": BOOLEAN,
    "posts": COUNT,
    "words": TEXTS,
}
# With `distinct`, the number of posts that are read for each requested row.
CANDIDATES_PER_ROW = 50


def list_topics(store: Store) -> pl.DataFrame:
    topics = read_frame(store, "topics/list_topics", TOPIC_SCHEMA)
    return topics.with_columns(pl.col("words").list.join(" "))


def list_topic_posts(store: Store, options: TopicPostsOptions) -> pl.DataFrame:
    candidate_count = options.max_rows * (CANDIDATES_PER_ROW if options.distinct else 1)
    scores = read_frame(
        store,
        "topics/list_topic_posts",
        {"uid": TEXT, "score": NUMBER},
        uid=_resolve_topic(store, options.topic),
        candidate_count=min(candidate_count, MAX_ROWS),
        distinct=options.distinct,
        limit=options.max_rows,
    )
    return scores.join(get_posts(store, scores["uid"]), on="uid", maintain_order="left")


def _resolve_topic(store: Store, topic: str) -> str:
    """Return the uid of `topic`, which is a uid, an LDA topic's number or a name, in that order."""
    topics = list_topics(store)
    for column, value in (("uid", topic), ("uid", f"lda:{topic}"), ("name", topic)):
        if len(matches := topics.filter(pl.col(column) == value)):
            return matches["uid"][0]
    raise InputError(f"The graph has no topic {topic!r}; see `Graph.list_topics`.")
