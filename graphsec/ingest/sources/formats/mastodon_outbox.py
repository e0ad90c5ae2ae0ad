"""The archive of one Mastodon account: ActivityPub's `outbox.json` and `actor.json`."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import urljoin

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import mastodon
from graphsec.ingest.sources.formats.common import Record, get_nested, make_repost_row, set_parent
from graphsec.ingest.sources.source_file import RawRows, SourceFile


def _get_uri(reference: Any) -> Any:
    """Return the URI of an ActivityPub reference, which is a URI or an embedded object."""
    return reference.get("id") if isinstance(reference, dict) else reference


def _make_user_row(actor: Record) -> Record:
    return {
        "id": actor["id"],
        "handle": f"{actor['preferredUsername']}@{mastodon.get_host(actor['id'])}",
        "name": actor.get("name"),
        "bio": mastodon.parse_html(actor.get("summary")).text,
        "url": actor.get("url"),
        "created_at": actor.get("published"),
    }


def _make_post_row(note: Record, actor_uri: str | None) -> Record:
    quote = note.get("quote") or note.get("quoteUri") or note.get("_misskey_quote")
    media = [item for item in note.get("attachment") or () if isinstance(item.get("url"), str)]
    post = {
        "id": note["id"],
        "author": actor_uri or _get_uri(note.get("attributedTo")),
        "created_at": note.get("published"),
        "url": note.get("url"),
        "hashtags": [tag["name"] for tag in note.get("tag") or () if tag.get("type") == "Hashtag"],
        # A media path in the archive is also the file's path on the server.
        "media": [urljoin(note["id"], item["url"]) for item in media],
        "media_titles": [item.get("name") or "" for item in media],
        "reposts": get_nested(note, "shares", "totalItems"),
        **mastodon.make_text_columns(
            note.get("content"), note.get("summary"), is_quote=bool(quote)
        ),
    }
    return set_parent(post, _get_uri(note.get("inReplyTo")), _get_uri(quote))


def _convert_activity(activity: Record) -> Iterator[RawRows]:
    actor_uri = _get_uri(activity.get("actor"))
    if activity["type"] == "Announce":
        original_uri, created_at = _get_uri(activity["object"]), activity.get("published")
        yield "posts", make_repost_row(original_uri, actor_uri, created_at=created_at)
    elif activity["type"] == "Create":
        yield "posts", _make_post_row(activity["object"], actor_uri)
    else:
        raise ValueError("the activity's type is neither Create nor Announce")


def _convert_document(file: SourceFile, document: Record) -> Iterator[RawRows]:
    if "preferredUsername" in document:
        yield "users", _make_user_row(document)
    # The items of the likes and bookmarks collections are URIs, not activities.
    activities = (item for item in document.get("orderedItems", ()) if isinstance(item, dict))
    yield from file.convert_records(_convert_activity, activities)


def _matches_file(file: SourceFile) -> bool:
    record = file.first_record
    return "@context" in record and ("orderedItems" in record or "preferredUsername" in record)


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(partial(_convert_document, file), file.iter_records())


FORMAT = Format(
    "mastodon-outbox", _matches_file, _read_file, network=mastodon.NETWORK, escapes_html=True
)
