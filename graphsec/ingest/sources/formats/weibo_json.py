"""The JSON files of weibo-crawler and weiboSpider, each with one account and its posts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import weibo
from graphsec.ingest.sources.formats.common import Record, format_integer, split_cell
from graphsec.ingest.sources.source_file import RawRows, SourceFile


def _make_user_row(user: Record) -> Record:
    return {
        "id": user["id"],
        "handle": user.get("screen_name") or user.get("nickname"),
        "bio": user.get("description"),
        "location": user.get("location"),
        "url": weibo.make_profile_url(user["id"]),
        "created_at": user.get("registration_time"),
        "followers": user.get("followers_count", user.get("followers")),
        "following": user.get("follow_count", user.get("following")),
        "posts": user.get("statuses_count", user.get("weibo_num")),
        "verified": user.get("verified"),
        "gender": user.get("gender"),
    }


def _make_post_row(item: Record, author_id: Any) -> Record:
    item = {key: value for key, value in item.items() if value != weibo.NULL_VALUE}
    image_urls = split_cell(item.get("pics") or item.get("original_pictures"), ",")
    video_url, article_url = item.get("video_url"), item.get("article_url")
    # weiboSpider has `content` instead of `text`, and its `id` is in base 62.
    base62_id = item["id"] if "content" in item else item.get("bid")
    created_at = item.get("full_created_at") or item.get("created_at") or item.get("publish_time")
    return weibo.make_post_row(
        weibo.parse_post_id(base62_id, item["id"]),
        author_id,
        item.get("text") or item.get("content"),
        created_at=created_at,
        kind="repost" if item.get("original") is False else None,
        links=[article_url] if article_url else None,
        media=[*image_urls, video_url] if video_url else image_urls,
        reposts=item.get("reposts_count", item.get("retweet_num")),
        place=item.get("location") or item.get("publish_place"),
    )


def _convert_post(owner: Record, item: Record) -> Iterator[RawRows]:
    author_id = item.get("user_id") or owner.get("id")
    handle = item.get("screen_name") or owner.get("handle")
    post = _make_post_row(item, author_id)
    if author_id and format_integer(author_id) != format_integer(owner.get("id")):
        yield "users", _make_user_row({"id": author_id, "screen_name": handle})
    original = item.get("retweet") or {}
    if original.get("id"):
        yield from _convert_post({}, original)
        yield from weibo.expand_repost_chain(post, _make_post_row(original, None)["id"], handle)
    else:
        yield "posts", post


def _convert_document(file: SourceFile, document: Record) -> Iterator[RawRows]:
    owner = _make_user_row(document["user"])
    yield "users", owner
    yield from file.convert_records(partial(_convert_post, owner), document["weibo"])


def _matches_file(file: SourceFile) -> bool:
    return {"user", "weibo"} <= file.first_record.keys()


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(partial(_convert_document, file), file.iter_records())


FORMAT = Format(
    "weibo-json", _matches_file, _read_file, network=weibo.NETWORK, timezone=weibo.TIMEZONE
)
