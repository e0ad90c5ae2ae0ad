"""Posts that the Zeeschuimer browser extension captured from X's web app."""

from collections.abc import Iterator
from typing import Any

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import x, x_v1
from graphsec.ingest.sources.formats.common import Record, get_nested
from graphsec.ingest.sources.source_file import RawRows, SourceFile


def _make_v1_user(result: Record) -> Record:
    """Return an API v1.1 user, including the fields that X has moved out of `legacy`."""
    user = (result.get("legacy") or {}) | (result.get("core") or {})
    moved_fields = {
        "location": get_nested(result, "location", "location"),
        "description": get_nested(result, "profile_bio", "description"),
        "verified": get_nested(result, "verification", "verified"),
    }
    user |= {key: value for key, value in moved_fields.items() if value is not None}
    return user | {"id_str": result["rest_id"]}


def _make_v1_tweet(result: Any) -> Record | None:
    """Return an API v1.1 tweet, or None for the stub of a deleted or hidden post."""
    result = get_nested(result, "tweet") or result  # a post with limited visibility is wrapped
    legacy = get_nested(result, "legacy")
    if not legacy:
        return None
    tweet = {"id_str": result.get("rest_id")} | legacy
    author = get_nested(result, "core", "user_results", "result")
    if get_nested(author, "rest_id"):
        tweet["user"] = _make_v1_user(author)
    elif "user" in result:  # captures from before 2023
        tweet["user"] = result["user"]
    elif "user_id_str" in legacy:
        tweet["user"] = {"id_str": legacy["user_id_str"]}
    if note := get_nested(result, "note_tweet", "note_tweet_results", "result"):
        tweet["full_text"] = note.get("text") or tweet.get("full_text")
        tweet["entities"] = (tweet.get("entities") or {}) | (note.get("entity_set") or {})
    return tweet | {
        "retweeted_status": _make_v1_tweet(get_nested(legacy, "retweeted_status_result", "result")),
        "quoted_status": _make_v1_tweet(get_nested(result, "quoted_status_result", "result")),
    }


def _convert_capture(capture: Record) -> Iterator[RawRows]:
    tweet = _make_v1_tweet(capture["data"])
    if tweet is None:
        raise ValueError("the capture contains no post")
    yield from x_v1.convert_tweet(tweet, capture.get("timestamp_collected"))


def _matches_file(file: SourceFile) -> bool:
    record = file.first_record
    return "data" in record and record.get("source_platform") in ("twitter.com", "x.com")


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(_convert_capture, file.iter_records())


FORMAT = Format("zeeschuimer-x", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
