"""The CED corpus of Weibo rumours. Each cascade is two files named `<n>_<post>_<account>.json`."""

import re
from collections.abc import Iterator
from functools import partial

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import weibo
from graphsec.ingest.sources.formats.common import Record, make_label_row
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.schema.tasks import RUMOUR

_FILE_NAME = re.compile(r"\d+_([0-9A-Za-z]+)_(\d+)\.json")
_LABELS_BY_DIRECTORY = {"rumor-repost": "rumour", "non-rumor-repost": "non-rumour"}
# Standard name -> source key. The corpus's `description` is a Boolean, so there is no bio.
_USER_COLUMN_MAPPING = {
    "location": "location",
    "created_at": "time",
    "followers": "followers",
    "following": "friends",
    "posts": "messages",
    "verified": "verified",
    "gender": "gender",
}


def _convert_original(root_id: str, author_id: str, record: Record) -> Iterator[RawRows]:
    columns = {"created_at": record.get("time"), "reposts": record.get("reposts")}
    yield "posts", weibo.make_post_row(root_id, author_id, record.get("text"), **columns)
    if isinstance(user := record.get("user"), dict):  # otherwise it is the string "empty"
        profile = {name: user.get(key) for name, key in _USER_COLUMN_MAPPING.items()}
        yield "users", {"id": author_id, "url": weibo.make_profile_url(author_id), **profile}


def _read_reposts(file: SourceFile, root_id: str) -> Iterator[RawRows]:
    post_ids = {root_id}
    parent_ids: set[str] = set()

    def convert_repost(record: Record) -> Iterator[RawRows]:
        post_id = record["mid"]
        if post_id in post_ids:
            file.add_note("duplicate reposts, of which the first is kept")
            return
        parent_id = record.get("parent") or root_id
        columns = {"created_at": record.get("date"), "kind": "repost", "parent": parent_id}
        post = weibo.make_post_row(post_id, record.get("uid"), record.get("text"), **columns)
        yield "posts", post
        post_ids.add(post_id)
        parent_ids.add(parent_id)

    yield from file.convert_records(convert_repost, file.iter_records())
    for missing_id in sorted(parent_ids - post_ids):
        yield "posts", {"id": missing_id, "missing": True, "parent": root_id, "basis": "inferred"}


def _matches_file(file: SourceFile) -> bool:
    return bool(_FILE_NAME.fullmatch(file.name)) and (
        file.path_parts[-2] in _LABELS_BY_DIRECTORY
        or "kids" in file.first_record
        or "has_url" in file.first_record
    )


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    match = _FILE_NAME.fullmatch(file.name)
    if not match:
        file.reject_record("a CED file must be named <n>_<post>_<account>.json", file.name)
        return
    root_id, author_id = match.groups()
    if "user" in file.first_record:
        convert_record = partial(_convert_original, root_id, author_id)
        yield from file.convert_records(convert_record, file.iter_records())
        return
    yield from _read_reposts(file, root_id)
    if label := _LABELS_BY_DIRECTORY.get(file.path_parts[-2]):
        yield "labels", make_label_row(root_id, RUMOUR, label)


FORMAT = Format(
    "weibo-ced", _matches_file, _read_file, network=weibo.NETWORK, timezone=weibo.TIMEZONE
)
