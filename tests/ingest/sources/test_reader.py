"""Directories, archives, corrupt files, size limits, and the `Format` interface."""

import gzip
import json
import random
import shutil
import zipfile
from compression import zstd
from typing import Any, TypedDict

import polars as pl
import pytest

from graphsec.errors import InputError
from graphsec.ingest.sources import batching
from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.io import limits
from graphsec.utils.table_writer import write_table

POSTS_CSV = "network,id,text\nx,1,hello\n"


def make_post_line(post_id, text="a"):
    return json.dumps({"network": "x", "id": post_id, "text": text}) + "\n"


@pytest.fixture
def write_directory(tmp_path):
    def write_files(files):
        for name, content in files.items():
            path = tmp_path / "export" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "export"

    return write_files


def archive_directory(path, archive_format):
    """Return an archive of the directory `path`, or `path` itself if `archive_format` is None."""
    return shutil.make_archive(str(path), archive_format, path) if archive_format else path


@pytest.mark.parametrize("archive_format", [None, "zip", "gztar"])
def test_directory_or_archive_yields_its_tables_and_notes_skipped_files(
    read_all, write_directory, archive_format
):
    files = {
        "deep/part [1].csv.gz": gzip.compress(POSTS_CSV.encode()),
        "users.csv": "network,id\nx,u\n",
        "README.md": "# Hello",
        "LICENSE": "Free, for all",
        "budget.csv": "item,cost\ntea,2\n",
        "blob.bin": bytes(range(256)),
        "__MACOSX/._users.csv": b"\0\5",
    }
    result = read_all(archive_directory(write_directory(files), archive_format))
    assert (result.tables, result["id"]) == (["posts", "users"], ["1", "u"])
    assert (result.count_notes("skipped"), result.count_notes("budget.csv")) == (4, 1)


def test_corrupt_table_in_a_directory_raises(read_all, write_directory):
    with pytest.raises(InputError, match=r"b\.json, line 3: the JSON is invalid"):
        read_all(write_directory({"a.csv": POSTS_CSV, "b.json": '[\n{"id": 1},\n{"id" 2}\n]'}))


def test_source_without_data_raises(read_all, write_directory, write_and_read, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_all(tmp_path / "absent")
    with pytest.raises(InputError, match="no file in a supported format"):
        read_all(write_directory({"README.md": "# Hello"}))
    with pytest.raises(InputError, match="contains no readable data"):
        write_and_read("")


@pytest.mark.parametrize("invalid_index", [0, 1, 2])
def test_invalid_json_line_is_rejected_and_other_lines_are_read(write_and_read, invalid_index):
    lines = [make_post_line(1), make_post_line(2)]
    lines.insert(invalid_index, '{"network": "x", "id": 9, "te\n')
    result = write_and_read("".join(lines), "posts.jsonl")
    assert result["id"] == ["1", "2"]
    assert result.rejected.select("line", "record").rows() == [
        (invalid_index + 1, lines[invalid_index].strip())
    ]


def test_file_without_a_valid_line_raises_with_the_cause(write_and_read):
    with pytest.raises(InputError, match="line 1: the JSON is invalid"):
        write_and_read('{"posts": [{"id": 1}', "posts.json")


def test_long_arrays_on_separate_lines_are_read_as_json_lines(write_and_read):
    page = f"[{make_post_line(1, 'a' * 40_000).strip()}]\n"
    result = write_and_read(page + page + "[broken\n", "pages.jsonl")
    assert (result["id"], result.rejected["line"].to_list()) == (["1", "1"], [3])


def test_long_line_and_lone_surrogate_are_read(write_and_read):
    texts = write_and_read(
        make_post_line(1, "long " * 80_000) + make_post_line(2, "cut \ud83d"), "posts.jsonl"
    )["text"]
    assert (len(texts[0]), texts[1]) == (400_000, "cut \ufffd")


def test_json_records_may_omit_keys_and_store_lists_as_strings(write_and_read):
    lines = [{"id": 1}, {"id": 2, "hashtags": ["A"], "x": {"y": '"'}}, {"id": 3, "hashtags": "b c"}]
    result = write_and_read("\n".join(map(json.dumps, lines)), "posts.jsonl", network="x")
    assert result["hashtags"] == [None, ["a"], ["b", "c"]]
    assert json.loads(result["x"][1]) == {"y": '"'}


def test_zstd_frame_with_a_2_gib_window_is_read(write_and_read):
    compressor = zstd.ZstdCompressor()
    frame = bytearray(compressor.compress(POSTS_CSV.encode()) + compressor.flush())
    frame[5] = (31 - 10) << 3  # the window descriptor, as `zstd --long=31` writes it
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(frame)
    assert write_and_read(bytes(frame), "dump.zst")["text"] == ["hello"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(POSTS_CSV.encode(), mtime=0)[:-12]),
        ("a.csv.zst", zstd.compress(POSTS_CSV.encode())[:-4]),
        ("a.parquet", b"PAR1 and no more"),
        ("a.xlsx", b"PK\3\4 and no more"),
        ("a.zip", b"PK\3\4 and no more"),
    ],
)
def test_truncated_file_raises(write_and_read, name, content):
    with pytest.raises(InputError, match=rf"{name}.*(corrupt or truncated|cannot be opened)"):
        write_and_read(content, name)


def test_size_limits_are_enforced(write_and_read, read_all, monkeypatch, tmp_path):
    nested_line = '{"id": ' + "[" * 100_000 + "]" * 100_000 + "}\n"
    assert write_and_read(make_post_line(1) + nested_line).rejected["reason"].to_list() == [
        "the JSON is nested too deeply"
    ]
    with pytest.raises(InputError, match="limit of 2,000 columns"):
        write_and_read(json.dumps(dict.fromkeys(map(str, range(3000)))))

    oversized_lines = make_post_line(1) + make_post_line(2, "a" * 3 * limits.MIB)
    monkeypatch.setattr(limits, "RATIO_CHECK_THRESHOLD_BYTES", limits.MIB)
    with pytest.raises(InputError, match="compression ratio exceeds"):
        write_and_read(gzip.compress(oversized_lines.encode()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jsonl", oversized_lines)
    with pytest.raises(InputError, match="compression ratio exceeds"):
        read_all(tmp_path / "a.zip")

    monkeypatch.setattr(limits, "MAX_REJECTED_BYTES", 2000)
    with pytest.raises(InputError, match="rejected records exceed the limit"):
        write_and_read(make_post_line(1) + "{broken\n" * 100)

    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", limits.MIB)
    with pytest.raises(InputError, match="line 2: the line is longer than the limit"):
        write_and_read(oversized_lines)


class Memo(TypedDict, total=False):
    memo: Any
    body: Any
    time: Any


@pytest.fixture
def memo_format(monkeypatch):
    """Register only a format that reads its author from `../owner.json`."""

    def read_file(file):
        owner = file.find_sibling("../owner.json")

        def convert_memo(memo):
            assert "unused" not in memo
            author = owner and owner.read_json()["name"]
            yield "posts", {"id": memo["memo"], "author": author, "text": memo.get("body")}
            yield "visits", {"user": "u", "category": "c", "time": memo["time"]}

        return file.convert_records(convert_memo, file.iter_records(Memo))

    format = Format(
        "memos",
        lambda file: "memo" in file.first_record,
        read_file,
        network="Memo",
        timezone="Asia/Shanghai",
        escapes_html=True,
    )
    monkeypatch.setattr("graphsec.ingest.sources.partitions.FORMATS", (format,))


def make_memo_line(memo_id, **fields):
    return json.dumps({"memo": memo_id, "time": "2020-01-01 08:00", "unused": 1, **fields}) + "\n"


@pytest.mark.parametrize("archive_format", [None, "zip"])
def test_small_files_are_batched_and_rows_keep_their_source_line(
    memo_format, read_all, write_directory, archive_format
):
    files = {
        "owner.json": '{"name": "ann"}',
        "memos/1.json": make_memo_line(1, body="a &amp;amp; b &lt;3 ?x&copy=1"),
        "memos/2.json": make_memo_line(2) + '{"memo": 3}\n' + make_memo_line(None),
    }
    result = read_all(archive_directory(write_directory(files), archive_format))
    posts, visits = (batch.rows for batch in result.batches if batch.rows.height)
    assert posts.select("network", "id", "author", "text").rows() == [
        ("memo", "1", "ann", "a &amp; b <3 ?x&copy=1"),
        ("memo", "2", "ann", None),
    ]
    assert visits["time"].dt.hour().to_list() == [0, 0, 0]
    assert [(source[-6:], line, reason) for source, line, reason, _ in result.rejected.rows()] == [
        ("2.json", 2, "the record has no 'time'"),
        ("2.json", 3, "id is blank"),
    ]


def test_large_file_is_split_into_bounded_batches(memo_format, write_and_read, monkeypatch):
    monkeypatch.setattr(batching, "BATCH_BYTES", 1)
    result = write_and_read("".join(map(make_memo_line, range(2200))), "dump.jsonl")
    assert [batch.rows.height for batch in result.batches if batch.table == "posts"] == [
        1000,
        1000,
        200,
    ]


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "zip", "tar.gz"])
def test_corrupt_container_yields_rows_or_raises_input_error(read_all, tmp_path, request, suffix):
    rows = pl.DataFrame({"network": "x", "id": list("abc"), "text": "words"})
    (directory := tmp_path / "data").mkdir()
    write_table(rows, directory / "posts.csv")
    file = tmp_path / f"posts.{suffix}"
    if archive_format := {"zip": "zip", "tar.gz": "gztar"}.get(suffix):
        shutil.make_archive(tmp_path / "posts", archive_format, directory)
    else:
        write_table(rows, file)
    original, rng, error_count = file.read_bytes(), random.Random(0), 0
    for _ in range(20 * request.config.getoption("fuzz_rounds")):
        offset = rng.randrange(len(original))
        file.write_bytes(
            original[:offset] + rng.randbytes(1) + original[offset + rng.randrange(3) :]
        )
        try:
            read_all(file)
        except InputError:
            error_count += 1
    assert error_count
