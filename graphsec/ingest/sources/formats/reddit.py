"""Reddit comments and submissions from the Pushshift and Arctic Shift dumps.

The records are small and flat, so they are converted column-wise, which is faster than row-wise.
"""

from collections.abc import Iterator
from itertools import batched, islice, repeat
from typing import Any, TypedDict

import polars as pl

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.schema.tables import TEXTS
from graphsec.utils.strings import format_objects

_COMMENTS_URL = "https://www.reddit.com/comments/"
_DELETED_VALUES = ["", "[deleted]", "[removed]"]
_MEDIA_URL_PATTERN = r"^https://[iv]\.redd\.it/"
_CHUNK_RECORDS = 1_000  # small enough for the CPU cache
_CHUNKS_PER_FRAME = 50


# The decoder skips the keys that this schema does not declare, which are most of a dump.
class _Item(TypedDict, total=False):
    id: Any
    author: Any
    author_created_utc: Any
    created_utc: Any
    retrieved_on: Any
    retrieved_utc: Any
    subreddit: Any
    body: Any
    link_id: Any
    parent_id: Any
    title: Any
    selftext: Any
    is_self: Any
    url: Any
    crosspost_parent: Any
    num_crossposts: Any


def _iter_chunks(file: SourceFile) -> Iterator[pl.DataFrame]:
    """Yield the records as frames of strings, with `_line` and a column for each key."""
    records = file.iter_records(_Item)
    while True:
        items, line_numbers = [], []
        for item in islice(records, _CHUNK_RECORDS):
            items.append(item)
            line_numbers.append(file.line_number)
        if not items:
            return
        keys = set().union(*items)
        columns = {key: format_objects(list(map(dict.get, items, repeat(key)))) for key in keys}
        yield pl.DataFrame({"_line": line_numbers, **columns})


def _mask_deleted_values(column: str) -> pl.Expr:
    return pl.when(~pl.col(column).is_in(_DELETED_VALUES)).then(column)


def _make_comment_columns() -> dict[str, pl.Expr]:
    parent_id, submission_id = pl.col("parent_id"), pl.col("link_id")
    return {
        "id": "t1_" + pl.col("id"),
        "text": _mask_deleted_values("body"),
        "kind": pl.lit("reply"),
        # Some dumps have no valid `parent_id`, so the parent defaults to the submission.
        "parent": pl.when(parent_id.str.starts_with("t")).then(parent_id).otherwise(submission_id),
        "url": _COMMENTS_URL + submission_id.str.slice(3) + "/_/" + pl.col("id"),
    }


def _make_submission_columns() -> dict[str, pl.Expr]:
    url = pl.col("url").str.replace_all("&amp;", "&", literal=True)
    # A text post's `url` is its permalink, and a crosspost's may be the path of its original.
    is_text_post = pl.col("is_self").str.to_lowercase().eq_missing("true")
    is_link = ~is_text_post & url.str.contains("^[^/]")
    is_media = url.str.contains(_MEDIA_URL_PATTERN)
    return {
        "id": pl.when(pl.col("title").is_not_null()).then("t3_" + pl.col("id")),
        "text": pl.concat_str(
            "title", _mask_deleted_values("selftext"), separator="\n\n", ignore_nulls=True
        ),
        "parent": pl.col("crosspost_parent"),
        "url": _COMMENTS_URL + pl.col("id"),
        "reposts": pl.col("num_crossposts"),
        "links": pl.when(is_link & ~is_media).then(pl.concat_list(url)),
        "media": pl.when(is_link & is_media).then(pl.concat_list(url)),
    }


def _convert_frame(items: pl.DataFrame) -> Iterator[RawRows]:
    missing_keys = _Item.__optional_keys__ - set(items.columns)
    items = items.with_columns(pl.lit(None, pl.String).alias(key) for key in missing_keys)
    items = items.with_columns(
        id=pl.col("id").replace("", None), author=_mask_deleted_values("author")
    )
    common_columns = {
        "created_at": pl.col("created_utc"),
        "observed_at": pl.coalesce("retrieved_on", "retrieved_utc"),
        "community": pl.col("subreddit"),
        "hashtags": pl.lit([], TEXTS),  # in Reddit's Markdown, # starts a heading
    }
    is_comment = pl.col("link_id").is_not_null()
    for predicate, columns in (
        (is_comment, _make_comment_columns()),
        (~is_comment, _make_submission_columns()),
    ):
        if len(posts := items.filter(predicate)):
            yield "posts", posts.select("_line", "author", **columns, **common_columns)
    users = items.drop_nulls(["id", "author"]).select(
        "_line", id="author", handle="author", created_at="author_created_utc"
    )
    yield "users", users


def _matches_file(file: SourceFile) -> bool:
    keys = file.first_record.keys()
    return {"id", "created_utc"} <= keys and ("link_id" in keys or "title" in keys)


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    for chunks in batched(_iter_chunks(file), _CHUNKS_PER_FRAME, strict=False):
        yield from _convert_frame(pl.concat(chunks, how="diagonal").rechunk())


FORMAT = Format("reddit", _matches_file, _read_file, network="reddit", escapes_html=True)
