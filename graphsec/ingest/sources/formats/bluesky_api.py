"""Bluesky API responses: threads, feeds, searches, profiles, follow lists and reposter lists."""

from collections.abc import Iterator
from typing import Any

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import bluesky
from graphsec.ingest.sources.formats.common import (
    COLLECTOR_METADATA_KEY,
    Record,
    get_content_columns,
    get_nested,
    make_repost_row,
)
from graphsec.ingest.sources.source_file import RawRows, SourceFile

_ACCOUNT_LIST_KEYS = ("follows", "followers", "repostedBy", "profiles", "actors")
_CONTAINER_KEYS = ("thread", "feed", "posts", "post", *_ACCOUNT_LIST_KEYS)
_KEYS_WITHOUT_POSTS = {"author", "labels", "viewer", "threadgate", *_ACCOUNT_LIST_KEYS}


def _iter_post_views(response: Any) -> Iterator[Record]:
    """Yield the post views at any depth of `response`, except blocked and deleted posts."""
    stack = [response]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            stack.extend(reversed(node))
        elif isinstance(node, dict):
            if "author" in node and bluesky.parse_post_uri(node.get("uri")) and _get_record(node):
                yield node
            stack.extend(value for key, value in node.items() if key not in _KEYS_WITHOUT_POSTS)


def _get_record(view: Record) -> Record:
    """Return the view's post record, which a quoted post stores under `value`."""
    return view.get("record") or view.get("value") or {}


def _make_user_row(profile: Record, observed_at: str | None) -> Record:
    handle = profile.get("handle")
    return {
        "id": profile["did"],
        "handle": None if handle == "handle.invalid" else handle,
        "name": profile.get("displayName"),
        "bio": profile.get("description"),
        "url": bluesky.make_profile_url(profile["did"]),
        "website": profile.get("website"),
        "created_at": profile.get("createdAt"),
        "followers": profile.get("followersCount"),
        "following": profile.get("followsCount"),
        "posts": profile.get("postsCount"),
        "observed_at": observed_at,
    }


def _make_post_row(view: Record, observed_at: str | None) -> Record:
    post = bluesky.make_post_row(view["uri"], _get_record(view), view.get("indexedAt"), observed_at)
    return post | {"reposts": view.get("repostCount")}


def _convert_feed_reposts(feed_items: list[Record], observed_at: str | None) -> Iterator[RawRows]:
    for item in feed_items:
        reposter = get_nested(item, "reason", "by")
        if reposter and "post" in item:
            reason, original = item["reason"], _make_post_row(item["post"], observed_at)
            row = make_repost_row(original["id"], reposter["did"], **get_content_columns(original))
            row["created_at"] = reason.get("indexedAt")
            row["aliases"] = [reason["uri"]] if "uri" in reason else None
            yield "posts", row
            yield "users", _make_user_row(reposter, observed_at)


def _convert_account_lists(response: Record, observed_at: str | None) -> Iterator[RawRows]:
    for key in _ACCOUNT_LIST_KEYS:
        for profile in response.get(key) or ():
            yield "users", _make_user_row(profile, observed_at)
            if key == "follows":
                yield "follows", {"source": response["subject"]["did"], "target": profile["did"]}
            elif key == "followers":
                yield "follows", {"source": profile["did"], "target": response["subject"]["did"]}
            elif key == "repostedBy":
                yield "posts", make_repost_row(response["uri"], profile["did"])


def _convert_response(response: Record) -> Iterator[RawRows]:
    if "error" in response:
        raise ValueError(f"the record is an error response ({response['error']})")
    observed_at = get_nested(response, COLLECTOR_METADATA_KEY, "retrieved_at")
    for view in _iter_post_views(response):
        yield "posts", _make_post_row(view, observed_at)
        yield "users", _make_user_row(view["author"], observed_at)
    yield from _convert_feed_reposts(response.get("feed") or [response], observed_at)
    yield from _convert_account_lists(response, observed_at)
    profile = response.get("subject", response)
    if "did" in profile:
        yield "users", _make_user_row(profile, observed_at)


def _matches_file(file: SourceFile) -> bool:
    record = file.first_record
    if get_nested(record, COLLECTOR_METADATA_KEY, "platform") == "bluesky":
        return True
    has_views = any(isinstance(record.get(key), list | dict) for key in _CONTAINER_KEYS)
    is_view = get_nested(record, "author", "did") or {"did", "handle"} <= record.keys()
    return bool(has_views or is_view) and '"did:' in file.head_text


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(_convert_response, file.iter_records())


FORMAT = Format("bluesky-api", _matches_file, _read_file, network=bluesky.NETWORK)
