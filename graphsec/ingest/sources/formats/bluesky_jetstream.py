"""Events from Jetstream, Bluesky's JSON firehose, in wire format version 1 or 2."""

from collections.abc import Iterator
from functools import partial
from typing import Any, TypedDict

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import bluesky
from graphsec.ingest.sources.formats.common import (
    Record,
    get_nested,
    make_repost_id,
    make_repost_row,
)
from graphsec.ingest.sources.source_file import RawRows, SourceFile


# The decoder skips the keys that these schemas do not declare.
class _Commit(TypedDict, total=False):
    operation: Any
    collection: Any
    rkey: Any
    record: Any


class _Event(_Commit, total=False):
    did: Any
    time_us: Any
    time: Any
    commit: _Commit | None
    identity: Any
    payload: _Event | None


def _convert_repost(did: str, uri: str, record: Record, observed_at: Any) -> Iterator[RawRows]:
    original_uri = record["subject"]["uri"]
    row = make_repost_row(original_uri, did, aliases=[uri], created_at=record.get("createdAt"))
    row["received_at"] = row["observed_at"] = observed_at
    if via_uri := get_nested(record, "via", "uri"):
        # `via` is the intermediate repost, which may be absent from the file.
        via_did = bluesky.get_author_did(via_uri)
        if via_did != did:
            row["parent"] = make_repost_id(original_uri, via_did)
            yield "posts", make_repost_row(original_uri, via_did, missing=True)
    yield "posts", row


def _convert_event(file: SourceFile, event: Record) -> Iterator[RawRows]:
    event = event.get("payload") or event
    commit = event.get("commit") or event
    did, observed_at = event["did"], event.get("time_us") or event.get("time")
    collection, record = commit.get("collection"), commit.get("record")
    uri = f"at://{did}/{collection}/{commit.get('rkey')}"
    if commit.get("operation") == "delete":
        file.add_note("deletions, which do not change the graph")
    elif record and collection == bluesky.POST_COLLECTION:
        # An update arrives long after `createdAt`, and must not be flagged as backdated.
        received_at = observed_at if commit.get("operation") == "create" else None
        yield "posts", bluesky.make_post_row(uri, record, received_at, observed_at)
    elif record and collection == "app.bsky.feed.repost":
        yield from _convert_repost(did, uri, record, observed_at)
    elif record and collection == "app.bsky.graph.follow":
        yield "follows", {"source": did, "target": record["subject"]}
    elif record and collection == "app.bsky.actor.profile":
        profile = {"name": record.get("displayName"), "bio": record.get("description")}
        yield "users", {"id": did, "observed_at": observed_at, **profile}
    elif handle := get_nested(event, "identity", "handle"):
        yield "users", {"id": did, "handle": handle, "observed_at": observed_at}
    else:
        file.add_note("likes and other events that are not posts, follows or profiles")


def _matches_file(file: SourceFile) -> bool:
    is_version_2 = "jetstream" in str(get_nested(file.first_record, "payload", "$type"))
    return is_version_2 or {"did", "time_us"} <= file.first_record.keys()


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(partial(_convert_event, file), file.iter_records(_Event))


FORMAT = Format("bluesky-jetstream", _matches_file, _read_file, network=bluesky.NETWORK)
