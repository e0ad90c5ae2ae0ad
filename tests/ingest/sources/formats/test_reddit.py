import json
from compression import zstd
from datetime import UTC, datetime

import pytest

NOON = datetime(2024, 5, 6, 12, tzinfo=UTC)
NOON_EPOCH_SECONDS = int(NOON.timestamp())


def make_comment(post_id, **fields):
    item = {"id": post_id, "author": "one", "body": "a &gt; b", "created_utc": NOON_EPOCH_SECONDS}
    return item | {"link_id": "t3_top", "parent_id": "t3_top", **fields}


def test_dump_maps_comments_and_submissions(parse_file):
    submission = {
        "id": "top",
        "author": "two",
        "created_utc": str(NOON_EPOCH_SECONDS),
        "title": "Title",
    }
    items = [
        submission | {"selftext": "Body", "is_self": True, "url": "https://reddit.com/r/a/top"},
        submission | {"id": "link", "selftext": "", "url": "https://news.example/a"},
        submission | {"id": "cross", "crosspost_parent": "t3_top", "url": "/r/a/comments/top"},
        make_comment("top", created_utc=float(NOON_EPOCH_SECONDS)),
        make_comment("1e5", parent_id="t1_top", author="[deleted]", body="[removed]"),
    ]
    tables = parse_file("dump.ndjson", items)
    assert tables.edges == {
        ("t3_cross", "repost", "t3_top"),
        ("t1_top", "reply", "t3_top"),
        ("t1_1e5", "reply", "t1_top"),
    }
    assert {post["created_at"] for post in tables.posts.values()} == {NOON}
    assert (tables.posts["t3_top"]["text"], tables.posts["t1_top"]["text"]) == (
        "Title\n\nBody",
        "a > b",
    )
    links = {post_id: post["links"] for post_id, post in tables.posts.items() if "links" in post}
    assert links == {"t3_link": ["https://news.example/a"]}
    assert not tables.posts["t1_1e5"].keys() & {"author", "text"}
    assert tables.users.keys() == {"one", "two"}


def test_dump_with_a_2_gib_zstd_window_is_read(read_tables, tmp_path):
    compressor = zstd.ZstdCompressor()
    frame = bytearray(
        compressor.compress(json.dumps(make_comment("a")).encode()) + compressor.flush()
    )
    frame[5] = (31 - 10) << 3  # the frame header's window descriptor
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(frame)
    (tmp_path / "RC_2024-05.zst").write_bytes(frame)
    assert read_tables(tmp_path / "RC_2024-05.zst").posts.keys() == {"t1_a"}


def test_reader_rejects_records_that_are_not_posts(parse_file):
    tables = parse_file(
        "dump.ndjson", [make_comment("a", parent_id=7), make_comment(None), {"id": "b"}]
    )
    assert tables.edges == {("t1_a", "reply", "t3_top")}
    assert len(tables.rejection_reasons) == 2
