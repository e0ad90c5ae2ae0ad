"""Posts or accounts from X API v2, as exported by the twarc-csv plug-in."""

from collections.abc import Iterator
from typing import Any

import msgspec

from graphsec.ingest.cleaning.column_mapping import normalise_header
from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import csv_rows, x, x_v2
from graphsec.ingest.sources.formats.common import Record, set_parent
from graphsec.ingest.sources.source_file import RawRows, SourceFile

_REFERENCE_TYPES = ("replied_to", "quoted", "retweeted")
# Standard name -> source name, for the columns that need no conversion.
_USER_COLUMN_MAPPING = {
    "handle": "username",
    "name": "name",
    "location": "location",
    "created_at": "created_at",
    "followers": "public_metrics.followers_count",
    "following": "public_metrics.following_count",
    "posts": "public_metrics.tweet_count",
    "verified": "verified",
}
_USER_COLUMNS = ("id", "description", "url", "entities.url.urls", *_USER_COLUMN_MAPPING.values())
_COLUMNS = (
    *_USER_COLUMNS,
    *(f"author.{name}" for name in _USER_COLUMNS),
    *(f"referenced_tweets.{kind}.id" for kind in _REFERENCE_TYPES),
    *("text", "referenced_tweets", "entities.urls", "entities.hashtags", "attachments.media"),
    *("geo.full_name", "geo.coordinates.coordinates", "public_metrics.retweet_count"),
    "__twarc.retrieved_at",
)
_DISTINCTIVE_PREFIXES = tuple(
    map(normalise_header, ("referenced_tweets", "public_metrics", "__twarc"))
)


def _unescape_newlines(cell: str | None) -> str | None:
    return cell and cell.replace("\\n", "\n")


def _decode_list(cell: str | None) -> list[Any]:
    return msgspec.json.decode(cell) if cell else []


def _decode_entities(cell: str | None, key: str) -> list[Any]:
    """Return each entity's `key`. Early twarc-csv versions store objects, later ones strings."""
    return [item.get(key) if isinstance(item, dict) else item for item in _decode_list(cell)]


def _make_user_row(row: Record, prefix: str) -> Record:
    user = {name: row.get(prefix + column) for name, column in _USER_COLUMN_MAPPING.items()}
    websites = _decode_entities(row.get(prefix + "entities.url.urls"), "expanded_url")
    return user | {
        "id": row[prefix + "id"],
        "bio": _unescape_newlines(row.get(prefix + "description")),
        "url": x.make_profile_url(user["handle"]),
        "website": websites[0] if websites else row.get(prefix + "url"),
        "observed_at": row.get("__twarc.retrieved_at"),
    }


def _make_post_row(row: Record) -> Record:
    references = {item["type"]: item["id"] for item in _decode_list(row.get("referenced_tweets"))}
    replied_to_id, quoted_id, retweeted_id = (
        row.get(f"referenced_tweets.{kind}.id") or references.get(kind) for kind in _REFERENCE_TYPES
    )
    post = {
        "id": x.parse_post_id(row["id"]),
        "author": row.get("author.id"),  # also matches `author_id`
        "created_at": row.get("created_at"),
        "text": _unescape_newlines(row.get("text")),
        "url": x.make_post_url(row["id"]),
        "place": row.get("geo.full_name"),
        "observed_at": row.get("__twarc.retrieved_at"),
        **x_v2.make_media_columns(_decode_list(row.get("attachments.media"))),
    }
    if "entities.urls" in row:
        urls = _decode_entities(row["entities.urls"], "expanded_url")
        post["links"] = x.remove_generated_links(urls, row["id"], quoted_id)
    if "entities.hashtags" in row:
        post["hashtags"] = _decode_entities(row["entities.hashtags"], "tag")
    if coordinates := _decode_list(row.get("geo.coordinates.coordinates")):
        post["lon"], post["lat"] = coordinates
    if retweeted_id:
        return post | {"kind": "repost", "parent": retweeted_id}
    post["reposts"] = row.get("public_metrics.retweet_count")
    return set_parent(post, replied_to_id, quoted_id)


def _convert_row(row: Record) -> Iterator[RawRows]:
    if "text" not in row and "username" in row:
        yield "users", _make_user_row(row, prefix="")
        return
    yield "posts", _make_post_row(row)
    if row.get("author.id"):
        yield "users", _make_user_row(row, prefix="author.")


def _matches_file(file: SourceFile) -> bool:
    names = csv_rows.get_normalised_names(file)
    return "id" in names and any(name.startswith(_DISTINCTIVE_PREFIXES) for name in names)


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(_convert_row, csv_rows.iter_rows(file, _COLUMNS))


FORMAT = Format("twarc-csv", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
