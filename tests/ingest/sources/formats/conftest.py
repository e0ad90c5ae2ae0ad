import csv
import io
import json
from collections import Counter, defaultdict

import pytest

from graphsec.ingest.sources import ReadOptions, read_source


class Tables:
    """The rows, notes and rejections that are read from `path`. Rows omit their null values."""

    def __init__(self, path, **options):
        self.rows, self.notes = defaultdict(list), Counter()
        self.rejection_reasons, self.formats = [], set()
        for batch in read_source(path, ReadOptions(**options)):
            self.rows[batch.table] += (
                {name: value for name, value in row.items() if value is not None}
                for row in batch.rows.to_dicts()
            )
            self.notes.update(batch.notes)
            self.rejection_reasons += batch.rejected["reason"].to_list()
            self.formats.add(batch.format)
        self.posts = {row["id"]: row for row in self.rows["posts"] if not row.get("missing")}
        self.placeholders = {row["id"]: row for row in self.rows["posts"] if row.get("missing")}
        self.users = {row["id"]: row for row in self.rows["users"]}
        self.follows = {(row["source"], row["target"]) for row in self.rows["follows"]}
        self.labels = {row["id"]: (row["task"], row["label"]) for row in self.rows["labels"]}
        self.edges = {
            (row["id"], row["kind"], row["parent"])
            for row in self.posts.values()
            if "parent" in row
        }

    def count_notes(self, substring):
        return sum(count for note, count in self.notes.items() if substring in note)


def serialise_content(name, content):
    """Return a string unchanged, and other `content` in the format of the file `name`."""
    if isinstance(content, str):
        return content
    if name.endswith(".csv"):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(content)
        return buffer.getvalue()
    if name.endswith((".jsonl", ".ndjson")):
        lines = (record if isinstance(record, str) else json.dumps(record) for record in content)
        return "".join(f"{line}\n" for line in lines)
    return json.dumps(content, indent=1)


@pytest.fixture
def write_file(tmp_path, fuzz_written_files):
    """A function that writes `content` to `tmp_path / name`, and returns the path."""

    def write_content(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(serialise_content(name, content).encode(encoding))
        return path

    return write_content


@pytest.fixture
def read_tables():
    return Tables


@pytest.fixture
def parse_file(write_file):
    """A function that writes one file, and returns its `Tables`."""
    return lambda name, content, **options: Tables(write_file(name, content), **options)
