"""Helpers for the Bluesky formats. An account's id is its DID, and a post's is its at:// URI."""

from collections.abc import Iterator
from typing import Any

from graphsec.ingest.sources.formats.common import Record, get_nested, set_parent

NETWORK = "bluesky"
POST_COLLECTION = "app.bsky.feed.post"


def get_author_did(uri: str) -> str:
    return uri.split("/")[2]


def parse_post_uri(uri: Any) -> str | None:
    """Return `uri` if it identifies a post, or None. Lists, feeds and profiles have URIs too."""
    return uri if isinstance(uri, str) and f"/{POST_COLLECTION}/" in uri else None


def make_profile_url(did: str) -> str:
    return f"https://bsky.app/profile/{did}"


def make_post_url(uri: str) -> str:
    return f"{make_profile_url(get_author_did(uri))}/post/{uri.rpartition('/')[2]}"


def make_post_row(uri: str, record: Record, received_at: Any, observed_at: Any) -> Record:
    """Convert a post record. Its author sets `createdAt`, and the network sets `received_at`."""
    author_did = get_author_did(uri)
    post = {
        "id": uri,
        "author": author_did,
        "created_at": record.get("createdAt"),
        "text": record.get("text"),
        "url": make_post_url(uri),
        "received_at": received_at,
        "observed_at": observed_at,
    }
    features = [item for facet in record.get("facets") or () for item in facet.get("features", ())]
    links = [feature["uri"] for feature in features if "uri" in feature]
    tags = [feature["tag"] for feature in features if "tag" in feature] + (record.get("tags") or [])
    quoted_uri = None
    if embed := record.get("embed"):
        quoted_uri = parse_post_uri(
            get_nested(embed, "record", "uri") or get_nested(embed, "record", "record", "uri")
        )
        attachment = embed.get("media") or embed
        if external_uri := get_nested(attachment, "external", "uri"):
            links.append(external_uri)
        if titles_by_url := dict(_iter_media(author_did, attachment)):
            post["media"], post["media_titles"] = list(titles_by_url), list(titles_by_url.values())
    # Bots often omit facets. None makes cleaning extract the values from the text.
    post["links"], post["hashtags"] = links or None, tags or None
    return set_parent(post, get_nested(record, "reply", "parent", "uri"), quoted_uri)


def _iter_media(did: str, embed: Record) -> Iterator[tuple[str, str]]:
    """Yield the URL and alt text of each image or video. A record stores only the blob's CID."""
    for item in embed.get("images") or embed.get("items") or ():
        if cid := _get_blob_cid(item.get("image")):
            url = f"https://cdn.bsky.app/img/feed_fullsize/plain/{did}/{cid}@jpeg"
            yield url, item.get("alt") or ""
    if cid := _get_blob_cid(embed.get("video")):
        yield f"https://video.bsky.app/watch/{did}/{cid}/playlist.m3u8", embed.get("alt") or ""


def _get_blob_cid(blob: Any) -> str | None:
    return get_nested(blob, "ref", "$link") or get_nested(blob, "cid")
