"""minet's CSV export of Bluesky posts."""

from collections.abc import Iterator

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import bluesky, csv_rows
from graphsec.ingest.sources.formats.common import (
    Record,
    get_content_columns,
    make_repost_row,
    set_parent,
    split_cell,
)
from graphsec.ingest.sources.source_file import RawRows, SourceFile

_COLUMNS = (
    *("uri", "timestamp_utc", "indexed_at_utc", "text", "original_text", "links", "hashtags"),
    *("media_urls", "media_alt_texts", "repost_count", "to_post_uri", "quoted_uri"),
    *("user_did", "user_handle", "user_display_name", "user_timestamp_utc"),
    *("repost_by_user_did", "repost_by_user_handle", "repost_timestamp_utc"),
)


def _make_post_row(row: Record) -> Record:
    media_urls = split_cell(row.get("media_urls"), "|")
    media_titles = split_cell(row.get("media_alt_texts"), "|")
    post = {
        "id": row["uri"],
        "author": row["user_did"],
        # The other time columns are in the local time zone of the exporting machine.
        "created_at": row.get("timestamp_utc"),
        "received_at": row.get("indexed_at_utc"),
        # minet appends the quoted post and the media URLs to `text`.
        "text": row.get("original_text", row.get("text")),
        "url": bluesky.make_post_url(row["uri"]),
        "links": split_cell(row.get("links"), "|"),
        "hashtags": split_cell(row.get("hashtags"), "|"),
        "media": media_urls,
        # If a title contains the separator, the titles cannot be aligned with the URLs.
        "media_titles": media_titles if len(media_titles) == len(media_urls) else None,
        "reposts": row.get("repost_count"),
    }
    return set_parent(post, row.get("to_post_uri"), bluesky.parse_post_uri(row.get("quoted_uri")))


def _convert_row(row: Record) -> Iterator[RawRows]:
    if not bluesky.parse_post_uri(row["uri"]):
        raise ValueError("uri is not the URI of a post")
    post = _make_post_row(row)
    yield "posts", post
    author = {
        "id": row["user_did"],
        "handle": row.get("user_handle"),
        "name": row.get("user_display_name"),
        "url": bluesky.make_profile_url(row["user_did"]),
        "created_at": row.get("user_timestamp_utc"),
    }
    yield "users", author
    if reposter_did := row.get("repost_by_user_did"):
        columns = {"created_at": row.get("repost_timestamp_utc"), **get_content_columns(post)}
        yield "posts", make_repost_row(post["id"], reposter_did, **columns)
        yield "users", {"id": reposter_did, "handle": row.get("repost_by_user_handle")}


def _matches_file(file: SourceFile) -> bool:
    return csv_rows.has_columns(file, "uri", "user_did")


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(_convert_row, csv_rows.iter_rows(file, _COLUMNS))


FORMAT = Format("bluesky-minet", _matches_file, _read_file, network=bluesky.NETWORK, timezone="UTC")
