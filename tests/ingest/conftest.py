from collections import Counter
from dataclasses import dataclass

import polars as pl
import pytest

from graphsec.ingest.sources import ReadOptions, read_source


@dataclass
class ReadResult:
    """All batches of one source."""

    batches: list

    @property
    def rows(self):
        return pl.concat([batch.rows for batch in self.batches], how="diagonal_relaxed")

    @property
    def tables(self):
        return [batch.table for batch in self.batches if batch.rows.height]

    @property
    def rejected(self):
        return pl.concat(batch.rejected for batch in self.batches).sort("line")

    def __getitem__(self, column):
        return self.rows[column].to_list()

    def count_notes(self, substring):
        """Return the total count of the notes that contain `substring`."""
        notes = sum((Counter(batch.notes) for batch in self.batches), Counter())
        return sum(count for note, count in notes.items() if substring in note)


@pytest.fixture(scope="session")
def read_all():
    """A function that reads all batches of a path or a frame."""
    return lambda source, **options: ReadResult(list(read_source(source, ReadOptions(**options))))


@pytest.fixture
def write_and_read(tmp_path, read_all, fuzz_written_files):
    """A function that writes text or bytes to a file, and reads all its batches."""

    def save_and_read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_all(path, **options)

    return save_and_read


@pytest.fixture(scope="session")
def clean_posts(read_all):
    """A function that cleans `columns` as a posts table, with a default network and ids."""

    def clean_posts(options=None, **columns):
        row_count = len(next(iter(columns.values())))
        ids = [f"p{index}" for index in range(row_count)]
        frame = pl.DataFrame({"network": "x", "id": ids, **columns})
        return read_all(frame, table="posts", **options or {})

    return clean_posts
