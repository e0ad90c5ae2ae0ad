"""X API v2 responses: pages, stream events, and posts flattened by twarc.

X is renaming "tweet" to "post" in its keys, so both variants are read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import x
from graphsec.ingest.sources.formats.common import (
    COLLECTOR_METADATA_KEY,
    Record,
    get_content_columns,
    get_nested,
    set_parent,
)
from graphsec.ingest.sources.source_file import RawRows, SourceFile

_FOLLOW_LIST_URL = re.compile(r"/2/users/(?P<account_id>\d+)/(?P<relation>followers|following)\b")
_GENERIC_POST_KEYS = {"author_id", "conversation_id"}  # a standard table may have these too
_DISTINCTIVE_POST_KEYS = {
    "public_metrics",
    "referenced_tweets",
    "referenced_posts",
    "edit_history_tweet_ids",
    "edit_history_post_ids",
}


@dataclass(frozen=True)
class _PageContext:
    """A page's retrieval time, and its `includes` by id. A flattened post embeds these objects."""

    observed_at: str | None
    posts: dict[str, Record]
    media: dict[str, Record]
    places: dict[str, Record]


def get_references(post: Record) -> dict[str, Record]:
    """Return the posts that `post` references, by type: retweeted, replied_to or quoted."""
    references = post.get("referenced_tweets") or post.get("referenced_posts") or ()
    return {item["type"].replace("reposted", "retweeted"): item for item in references}


def get_repost_count(post: Record) -> Any:
    metrics = post.get("public_metrics") or {}
    return metrics.get("retweet_count", metrics.get("repost_count"))


def get_included_posts(page: Record) -> list[Record]:
    return get_nested(page, "includes", "tweets") or get_nested(page, "includes", "posts") or []


def get_data_items(page: Record) -> list[Record]:
    """Return the page's `data` as a list. In a lookup or a stream event, it is a single object."""
    data = page.get("data") or []
    return [data] if isinstance(data, dict) else data


def make_media_columns(media: list[Record]) -> Record:
    """Return `media` and `media_titles` for the items that have a URL."""
    items = [item for item in media if item.get("url") or item.get("preview_image_url")]
    return {
        "media": [item.get("url") or item["preview_image_url"] for item in items],
        "media_titles": [item.get("alt_text") or "" for item in items],
    }


def _make_user_row(user: Record, observed_at: str | None) -> Record:
    metrics = user.get("public_metrics") or {}
    websites = get_nested(user, "entities", "url", "urls")
    return {
        "id": user["id"],
        "handle": user.get("username"),
        "name": user.get("name"),
        "bio": user.get("description"),
        "location": user.get("location"),
        "url": x.make_profile_url(user.get("username")),
        "website": (websites and websites[0].get("expanded_url")) or user.get("url"),
        "created_at": user.get("created_at"),
        "followers": metrics.get("followers_count"),
        "following": metrics.get("following_count"),
        "posts": metrics.get("tweet_count", metrics.get("post_count")),
        "verified": user.get("verified"),
        "observed_at": observed_at,
    }


def _make_post_row(post: Record, context: _PageContext) -> Record:
    referenced_ids = {kind: item["id"] for kind, item in get_references(post).items()}
    body = post.get("note_tweet") or post.get("note_post") or post
    attachments = post.get("attachments") or {}
    media = attachments.get("media") or [
        context.media.get(key, {}) for key in attachments.get("media_keys", ())
    ]
    geo = post.get("geo") or {}
    row = {
        "id": post["id"],
        "author": post.get("author_id") or get_nested(post, "author", "id"),
        "created_at": post.get("created_at") or x.decode_snowflake_time(str(post["id"])),
        "text": body.get("text"),
        "url": x.make_post_url(post["id"]),
        "reposts": get_repost_count(post),
        "place": context.places.get(geo.get("place_id", ""), geo).get("full_name"),
        "observed_at": context.observed_at,
        **make_media_columns(media),
    }
    if entities := body.get("entities"):
        urls = (url.get("expanded_url") or url.get("url") for url in entities.get("urls", ()))
        row["links"] = x.remove_generated_links(urls, post["id"], referenced_ids.get("quoted"))
        row["hashtags"] = [tag["tag"] for tag in entities.get("hashtags", ())]
    if coordinates := get_nested(geo, "coordinates", "coordinates"):
        row["lon"], row["lat"] = coordinates
    return set_parent(row, referenced_ids.get("replied_to"), referenced_ids.get("quoted"))


def _convert_post(post: Record, context: _PageContext) -> Iterator[RawRows]:
    row = _make_post_row(post, context)
    references = get_references(post)
    if original := references.get("retweeted"):
        row |= {"kind": "repost", "parent": original["id"], "quotes": None, "reposts": None}
        original = context.posts.get(original["id"], original)
        if "text" in original:
            row |= get_content_columns(_make_post_row(original, context))
    yield "posts", row
    if get_nested(post, "author", "id"):
        yield "users", _make_user_row(post["author"], context.observed_at)
    for reference in references.values():
        if "text" in reference:
            yield from _convert_post(reference, context)


def _convert_record(file: SourceFile, record: Record) -> Iterator[RawRows]:
    metadata = record.get("__twarc") or record.get(COLLECTOR_METADATA_KEY) or {}
    page = {"data": record} if "id" in record else record
    includes = page.get("includes") or {}
    context = _PageContext(
        observed_at=metadata.get("retrieved_at"),
        posts={post["id"]: post for post in get_included_posts(page)},
        media={item["media_key"]: item for item in includes.get("media", ())},
        places={place["id"]: place for place in includes.get("places", ())},
    )
    if not page.keys() & {"data", "meta", "errors"}:
        raise ValueError("the record is neither an X API page nor a post")
    if page.get("errors"):
        file.add_note("items for which X returned an error", len(page["errors"]))
    follow_list = _FOLLOW_LIST_URL.search(metadata.get("url", ""))
    for item in get_data_items(page):
        if "text" in item or "username" not in item:
            yield from _convert_post(item, context)
            continue
        yield "users", _make_user_row(item, context.observed_at)
        if follow_list and follow_list["relation"] == "followers":
            yield "follows", {"source": item["id"], "target": follow_list["account_id"]}
        elif follow_list:
            yield "follows", {"source": follow_list["account_id"], "target": item["id"]}
    for post in context.posts.values():
        yield from _convert_post(post, context)
    for user in includes.get("users", ()):
        yield "users", _make_user_row(user, context.observed_at)


def _matches_file(file: SourceFile) -> bool:
    record = file.first_record
    if "__twarc" in record or get_nested(record, "meta", "result_count") is not None:
        return True
    if get_nested(record, COLLECTOR_METADATA_KEY, "platform") == "x":
        return True
    data = record.get("data")
    item = data[0] if isinstance(data, list) and data else data
    if isinstance(item, dict) and "id" in item:
        has_post_key = bool(item.keys() & (_DISTINCTIVE_POST_KEYS | _GENERIC_POST_KEYS))
        return "username" in item or ("text" in item and has_post_key)
    keys = record.keys()  # of a flattened post
    return "id" in keys and bool(keys & _DISTINCTIVE_POST_KEYS or keys >= _GENERIC_POST_KEYS)


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(partial(_convert_record, file), file.iter_records())


FORMAT = Format("x-v2", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
