"""The data archive of one X account.

Only public data is read: the profile, posts and follow lists. The files of direct messages, likes
and deleted posts match the format, and yield no rows.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import x, x_v1
from graphsec.ingest.sources.formats.common import Record, get_nested
from graphsec.ingest.sources.formats.x_long_posts import LongPostIndex
from graphsec.ingest.sources.source_file import RawRows, SourceFile

# Each file is a JavaScript assignment. A large section is split into numbered parts.
_ASSIGNMENT = re.compile(r"\s*window\.(?:YTD\.(?P<section>\w+)\.part\d+|__THAR_CONFIG)\s*=")
_POST_SECTIONS = {"tweet", "tweets", "community_tweet"}
_ACCOUNT_SECTIONS = {"account", "profile", "follower", "following"}


def _find_owner_id(file: SourceFile) -> Any:
    """Return the id of the archive's account, from account.js or manifest.js, or None."""
    for file_name, key in (("account.js", "account"), ("manifest.js", "userInfo")):
        sibling = file.find_sibling(file_name)
        if sibling and (owner_id := get_nested(sibling.first_record, key, "accountId")):
            return owner_id
    return None


def _make_user_row(account: Record) -> Record:
    return {
        "id": account["accountId"],
        "handle": account.get("username"),
        "name": account.get("accountDisplayName"),
        "url": x.make_profile_url(account.get("username")),
        "created_at": account.get("createdAt"),
    }


def _convert_post(owner_id: Any, long_posts: LongPostIndex, record: Record) -> Iterator[RawRows]:
    post = x_v1.make_post_row(record.get("tweet", record), owner_id)
    # The archive does not identify the original of a retweet.
    if (post["text"] or "").startswith("RT @"):
        post |= {"kind": "repost", "parent": None, "reposts": None}
    yield "posts", long_posts.expand_post(post)


def _convert_account_record(section: str, owner_id: Any, record: Record) -> Iterator[RawRows]:
    if section == "account":
        yield "users", _make_user_row(record["account"])
    elif not owner_id:
        raise ValueError("the archive has no account.js or manifest.js to identify its account")
    elif section == "profile":
        description = record["profile"].get("description", {})
        profile = {key: description.get(key) for key in ("bio", "website", "location")}
        yield "users", {"id": owner_id, **profile}
    elif section == "follower":
        yield "follows", {"source": record["follower"]["accountId"], "target": owner_id}
    else:
        yield "follows", {"source": owner_id, "target": record["following"]["accountId"]}


def _matches_file(file: SourceFile) -> bool:
    # Users often remove the assignment, to make the file valid JSON.
    return bool(
        _ASSIGNMENT.match(file.head_text) or get_nested(file.first_record, "tweet", "id_str")
    )


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    match = _ASSIGNMENT.match(file.head_text)
    section = match["section"] if match else "tweets"
    if section in _POST_SECTIONS:
        owner_id = _find_owner_id(file)
        long_posts = LongPostIndex(file.find_sibling("note-tweet.js"))
        if not owner_id:
            file.add_note("archive files without an account.js, whose posts have no author")
        convert_record = partial(_convert_post, owner_id, long_posts)
    elif section in _ACCOUNT_SECTIONS:
        convert_record = partial(_convert_account_record, section, _find_owner_id(file))
    else:
        return
    yield from file.convert_records(convert_record, file.iter_records())


FORMAT = Format("x-archive", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
