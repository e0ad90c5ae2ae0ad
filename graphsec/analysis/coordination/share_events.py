"""Read share events. An event is one post's use of one object: a repost, link, text or hashtag."""

from collections.abc import Collection

import polars as pl

from graphsec.options.coordination import ObjectKind
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes
from graphsec.text.tokenisation import build_deduplication_keys

RELATIONSHIP_TYPES = {ObjectKind.LINK: "LINKS_TO", ObjectKind.HASHTAG: "TAGGED"}
EVENTS_SCHEMA = dict.fromkeys(["post", "account", "time", "object"], pl.Int64)


def read_share_events(store: Store, kinds: Collection[ObjectKind]) -> pl.DataFrame:
    """Return the `post`, `account`, `time`, `object` and `kind` of each event of `kinds`.

    `time` is in epoch milliseconds, `object` is a node id or a hash of a text, and `kind` is an
    index into `ObjectKind`.
    """
    posts = lookup.read_post_nodes(store)
    return pl.concat(
        _read_events(store, kind, posts).with_columns(kind=pl.lit(index, pl.UInt8))
        for index, kind in enumerate(ObjectKind)
        if kind in kinds
    )


def _read_events(store: Store, kind: ObjectKind, posts: pl.Series) -> pl.DataFrame:
    if kind is ObjectKind.REPOST:
        return read_nodes(store, "coordination/get_repost_events", EVENTS_SCHEMA, posts)
    if kind in RELATIONSHIP_TYPES:
        query_name = "coordination/get_relationship_events"
        return read_nodes(store, query_name, EVENTS_SCHEMA, posts, type=RELATIONSHIP_TYPES[kind])
    schema = EVENTS_SCHEMA | {"object": pl.String}
    events = read_nodes(store, "coordination/get_text_events", schema, posts)
    return (
        events.with_columns(object=build_deduplication_keys(events["object"]))
        .filter(pl.col("object") != "")
        .with_columns(pl.col("object").hash().reinterpret(signed=True))
    )
