"""Posts and accounts from X API v1.1, as saved by twarc, Hydrator and the streaming API."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, TypedDict

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import x
from graphsec.ingest.sources.formats.common import (
    Record,
    get_content_columns,
    get_nested,
    set_parent,
)
from graphsec.ingest.sources.source_file import RawRows, SourceFile


# The decoder skips the keys that these schemas do not declare, which are most of a dump.
class _Entity(TypedDict, total=False):
    text: Any
    url: Any
    expanded_url: Any
    media_url_https: Any
    ext_alt_text: Any


class _Entities(TypedDict, total=False):
    hashtags: list[_Entity] | None
    urls: list[_Entity] | None
    media: list[_Entity] | None


class _Body(TypedDict, total=False):
    full_text: Any
    entities: _Entities | None
    extended_entities: _Entities | None


class _Place(TypedDict, total=False):
    full_name: Any


class _User(TypedDict, total=False):
    id: Any
    id_str: Any
    screen_name: Any
    name: Any
    description: Any
    location: Any
    url: Any
    entities: Any
    created_at: Any
    followers_count: Any
    friends_count: Any
    statuses_count: Any
    verified: Any


class _Notice(TypedDict, total=False):
    delete: Any
    limit: Any
    scrub_geo: Any
    status_withheld: Any
    user_withheld: Any
    warning: Any


class _Tweet(_Body, total=False):
    id: Any
    id_str: Any
    created_at: Any
    timestamp_ms: Any
    text: Any
    extended_tweet: _Body | None
    user: _User | None
    in_reply_to_status_id: Any
    in_reply_to_status_id_str: Any
    quoted_status_id: Any
    quoted_status_id_str: Any
    retweeted_status: _Tweet | None
    quoted_status: _Tweet | None
    retweet_count: Any
    coordinates: Any
    place: _Place | None


class _Message(_Tweet, _Notice, total=False):
    statuses: list[_Tweet] | None


def make_post_row(tweet: Mapping[str, Any], author_id: Any, observed_at: Any = None) -> Record:
    """Convert `tweet`, without its embedded posts. The archive and web app use this schema too."""
    get_field = tweet.get
    post_id = get_field("id_str") or tweet["id"]  # JavaScript tools round `id`
    replied_to_id = get_field("in_reply_to_status_id_str") or get_field("in_reply_to_status_id")
    quoted_id = get_field("quoted_status_id_str") or get_field("quoted_status_id")
    body = get_field("extended_tweet") or tweet
    post = {
        "id": post_id,
        "author": author_id,
        "created_at": get_field("created_at"),
        "text": body.get("full_text") or get_field("text"),
        "url": x.make_post_url(post_id),
        "reposts": get_field("retweet_count"),
        "observed_at": observed_at,
    }
    if entities := body.get("entities"):
        urls, tags = entities.get("urls"), entities.get("hashtags")
        links = urls and [url.get("expanded_url") or url.get("url") for url in urls]
        post["links"] = links and x.remove_generated_links(links, post_id, quoted_id)
        post["hashtags"] = tags and [tag["text"] for tag in tags]
        if media := (body.get("extended_entities") or entities).get("media"):
            post["media"] = [item.get("media_url_https") or item["url"] for item in media]
            post["media_titles"] = [item.get("ext_alt_text") or "" for item in media]
    if point := get_field("coordinates"):
        post["lon"], post["lat"] = point["coordinates"]
    if place := get_field("place"):
        post["place"] = place.get("full_name")
    return set_parent(post, replied_to_id, quoted_id)


def convert_tweet(tweet: Mapping[str, Any], observed_at: Any = None) -> list[tuple[str, Record]]:
    """Return the rows of the author and the embedded posts, followed by the row of `tweet`."""
    rows = []
    author_id = None
    if user := tweet.get("user"):
        author = _make_user_row(user, observed_at)
        author_id = author["id"]
        rows.append(("users", author))
    post = make_post_row(tweet, author_id, observed_at)
    if original := tweet.get("retweeted_status"):
        rows += convert_tweet(original, observed_at)
        _, original_row = rows[-1]
        # A retweet's text is truncated, and its quote and repost count are the original's.
        post |= get_content_columns(original_row)
        post |= {"kind": "repost", "parent": original_row["id"], "quotes": None, "reposts": None}
    # A retweet may duplicate the `quoted_status` of its original.
    if (quoted := tweet.get("quoted_status")) and not (original and original.get("quoted_status")):
        rows += convert_tweet(quoted, observed_at)
    rows.append(("posts", post))
    return rows


def _make_user_row(user: Mapping[str, Any], observed_at: Any = None) -> Record:
    get_field = user.get
    handle = get_field("screen_name")
    websites = get_nested(user["entities"], "url", "urls") if "entities" in user else None
    return {
        "id": get_field("id_str") or user["id"],
        "handle": handle,
        "name": get_field("name"),
        "bio": get_field("description"),
        "location": get_field("location"),
        "url": x.make_profile_url(handle),
        "website": (websites and websites[0].get("expanded_url")) or get_field("url"),
        "created_at": get_field("created_at"),
        "followers": get_field("followers_count"),
        "following": get_field("friends_count"),
        "posts": get_field("statuses_count"),
        "verified": get_field("verified"),
        "observed_at": observed_at,
    }


def _convert_user(user: Record) -> list[tuple[str, Record]]:
    return [("users", _make_user_row(user))]


def _convert_message(file: SourceFile, message: Record) -> list[tuple[str, Record]]:
    if "statuses" in message:
        return [row for tweet in message["statuses"] for row in convert_tweet(tweet)]
    if _is_notice(message):
        file.add_note("stream notices, such as deletions, which are not posts")
        return []
    return convert_tweet(message, message.get("timestamp_ms"))


def _is_notice(record: Record) -> bool:
    return len(record) == 1 and record.keys() <= _Notice.__optional_keys__


def _is_user(record: Record) -> bool:
    return {"id_str", "screen_name", "friends_count"} <= record.keys() and "text" not in record


def _matches_file(file: SourceFile) -> bool:
    record = file.first_record
    is_nested = isinstance(record.get("user") or record.get("entities"), dict)
    is_tweet = is_nested and ("id_str" in record or "in_reply_to_status_id" in record)
    is_search_response = {"statuses", "search_metadata"} <= record.keys()
    return is_tweet or is_search_response or _is_notice(record) or _is_user(record)


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    if _is_user(file.first_record):
        return file.convert_records(_convert_user, file.iter_records(_User))
    return file.convert_records(partial(_convert_message, file), file.iter_records(_Message))


FORMAT = Format("x-v1", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
