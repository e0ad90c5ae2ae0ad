"""Mastodon API responses: timelines, threads, searches, accounts and follow lists.

A reply refers to its parent by an id that is local to the queried server, and a response does not
name that server. Each post therefore gets the alias `<server>/<local id>`, with the server inferred
from the posts.
"""

from collections.abc import Iterator

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import mastodon
from graphsec.ingest.sources.formats.common import (
    COLLECTOR_METADATA_KEY,
    Record,
    get_content_columns,
    get_nested,
    make_repost_row,
    set_parent,
)
from graphsec.ingest.sources.source_file import RawRows, SourceFile

_MAX_BUFFERED_RESPONSES = 200
_STATUS_LIST_KEYS = ("ancestors", "descendants", "statuses")
_RESPONSE_KEYS = {"account", "acct", "accounts", *_STATUS_LIST_KEYS}


def get_account_id(account: Record) -> str:
    """Return the actor URI. Servers before 4.2 omit it, so it is derived from the profile URL."""
    return account.get("uri") or account["url"].replace("/@", "/users/")


def _get_statuses(response: Record) -> list[Record]:
    if "account" in response:
        return [response]
    return [status for key in _STATUS_LIST_KEYS for status in response.get(key, ())]


def _infer_server(response: Record) -> str | None:
    """Return the queried server: hashtag URLs point to it, and its accounts have no domain."""
    if request_url := get_nested(response, COLLECTOR_METADATA_KEY, "url"):
        return mastodon.get_host(request_url)
    for status in _get_statuses(response):
        for tag in status.get("tags") or ():
            return mastodon.get_host(tag.get("url"))
        for account in (status["account"], *(status.get("mentions") or ())):
            if "@" not in account.get("acct", "@"):
                return mastodon.get_host(account.get("url"))
    return None


def _make_user_row(account: Record, observed_at: str | None) -> Record:
    uri, handle = get_account_id(account), account.get("acct")
    fields = account.get("fields") or ()
    websites = (link for field in fields for link in mastodon.parse_html(field.get("value")).links)
    return {
        "id": uri,
        "handle": f"{handle}@{mastodon.get_host(uri)}" if handle and "@" not in handle else handle,
        "name": account.get("display_name"),
        "bio": mastodon.parse_html(account.get("note")).text,
        "url": account.get("url"),
        "website": next(websites, None),
        "created_at": account.get("created_at"),
        "followers": account.get("followers_count"),
        "following": account.get("following_count"),
        "posts": account.get("statuses_count"),
        "observed_at": observed_at,
    }


def _get_quoted_status(status: Record) -> Record:
    """Return the quoted status, or `{}`. Only Mastodon itself wraps it with an approval state."""
    quote = status.get("quote") or {}
    return quote if "account" in quote else quote.get("quoted_status") or {}


def _make_post_row(status: Record, server: str | None, observed_at: str | None) -> Record:
    # The host of the avatar cache also distinguishes one server's local ids from another's.
    server = server or mastodon.get_host(status["account"].get("avatar"))

    def make_alias(local_id: str | None) -> str | None:
        return f"{server}/{local_id}" if local_id else None

    quoted_id = _get_quoted_status(status).get("uri") or make_alias(
        get_nested(status, "quote", "quoted_status_id")
    )
    media = [item for item in status.get("media_attachments") or () if item.get("url")]
    post = {
        "id": status["uri"],
        "aliases": [make_alias(status["id"])],
        "author": get_account_id(status["account"]),
        "created_at": status.get("created_at"),
        "url": status.get("url"),
        "hashtags": [tag["name"] for tag in status.get("tags") or ()],
        "media": [item.get("remote_url") or item["url"] for item in media],
        "media_titles": [item.get("description") or "" for item in media],
        "reposts": status.get("reblogs_count"),
        "observed_at": observed_at,
        **mastodon.make_text_columns(
            status.get("content"), status.get("spoiler_text"), is_quote=bool(quoted_id)
        ),
    }
    return set_parent(post, make_alias(status.get("in_reply_to_id")), quoted_id)


def _convert_status(
    status: Record, server: str | None, observed_at: str | None
) -> Iterator[RawRows]:
    author = _make_user_row(status["account"], observed_at)
    yield "users", author
    if original := status.get("reblog"):
        content = get_content_columns(_make_post_row(original, server, observed_at))
        timestamps = {"created_at": status.get("created_at"), "observed_at": observed_at}
        yield "posts", make_repost_row(original["uri"], author["id"], **timestamps, **content)
    else:
        yield "posts", _make_post_row(status, server, observed_at)
    if embedded_status := original or _get_quoted_status(status):
        yield from _convert_status(embedded_status, server, observed_at)


def _convert_accounts(response: Record, observed_at: str | None) -> Iterator[RawRows]:
    """Yield the accounts and, if a collector recorded it, their relation to the list's subject."""
    relation = get_nested(response, COLLECTOR_METADATA_KEY, "lists")
    subject_id = get_nested(response, COLLECTOR_METADATA_KEY, "subject")
    for account in [response] if "acct" in response else response.get("accounts", ()):
        user = _make_user_row(account, observed_at)
        yield "users", user
        if relation == "followers":
            yield "follows", {"source": user["id"], "target": subject_id}
        elif relation == "following":
            yield "follows", {"source": subject_id, "target": user["id"]}
        elif relation == "reblogged_by":
            yield "posts", make_repost_row(subject_id, user["id"])


def _matches_file(file: SourceFile) -> bool:
    record = file.first_record
    return bool(
        get_nested(record, COLLECTOR_METADATA_KEY, "platform") == "mastodon"
        or get_nested(record, "account", "acct")
        or {"acct", "url"} <= record.keys()
        or {"ancestors", "descendants"} <= record.keys()
        or {"accounts", "statuses", "hashtags"} <= record.keys()
    )


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    server: str | None = None
    buffer: list[Record] = []  # the responses that precede the first one to identify the server

    def convert_response(response: Record) -> Iterator[RawRows]:
        observed_at = get_nested(response, COLLECTOR_METADATA_KEY, "retrieved_at")
        for status in _get_statuses(response):
            yield from _convert_status(status, server, observed_at)
        yield from _convert_accounts(response, observed_at)

    def buffer_response(response: Record) -> Iterator[RawRows]:
        nonlocal server
        if not response.keys() & _RESPONSE_KEYS:
            raise ValueError("the record is not a post, an account or a list of either")
        server = _infer_server(response) or server
        buffer.append(response)
        if server or len(buffer) >= _MAX_BUFFERED_RESPONSES:
            yield from flush_buffer()

    def flush_buffer() -> Iterator[RawRows]:
        responses = buffer.copy()
        buffer.clear()
        return file.convert_records(convert_response, responses)

    yield from file.convert_records(buffer_response, file.iter_records())
    yield from flush_buffer()


FORMAT = Format(
    "mastodon-api", _matches_file, _read_file, network=mastodon.NETWORK, escapes_html=True
)
