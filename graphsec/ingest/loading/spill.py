"""Buffer all rows of a load before any is written, in partitions that each fit in memory.

An unreadable file therefore stops a load before the graph changes. Because loads commute, writing
the partitions in sequence gives the same graph as writing all rows at once.
"""

import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import IO

import polars as pl

from graphsec.ingest.loading.partitioning import OVERSIZED, Partitioner, extract_post_edges
from graphsec.schema.tables import TABLES, Batch

PARTITION_BYTES = 400_000_000  # planning a partition needs a few times this much memory

type ChunkReader = Callable[[], pl.DataFrame]


@dataclass
class Partition:
    """Rows of the standard tables, which are read on demand.

    Attributes:
        is_independent: Whether it changes nothing that earlier partitions wrote, and needs from
            them only the node ids of users, links, hashtags and categories.
        chunks: The readers of each table's rows.
    """

    is_independent: bool = True
    chunks: dict[str, list[ChunkReader]] = field(default_factory=dict)

    def read_table(self, table: str) -> pl.DataFrame:
        frames = (read_chunk() for read_chunk in self.chunks.get(table, []))
        return _concat_frames([pl.DataFrame(schema=TABLES[table].columns), *frames])


class SpillBuffer:
    """Buffers batches in memory, and spills them to disk above `PARTITION_BYTES`.

    The spill files are anonymous files in `directory`, and `temporary_files` closes them.
    """

    def __init__(self, directory: Path, temporary_files: ExitStack) -> None:
        self.row_counts: Counter[str] = Counter()
        self._byte_counts: Counter[str] = Counter()
        self._directory = directory
        self._temporary_files = temporary_files
        self._buffered_frames: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self._buffered_bytes = 0
        self._spills: list[Partition] = []
        self._post_edges: list[pl.DataFrame] = []
        self._spill_file = self._create_file()

    def add_batch(self, batch: Batch) -> None:
        if self._buffered_bytes > PARTITION_BYTES:
            self._spill_to_disk()
        byte_count = int(batch.rows.estimated_size())
        self._buffered_frames[batch.table].append(batch.rows)
        self._buffered_bytes += byte_count
        self._byte_counts[batch.table] += byte_count
        self.row_counts[batch.table] += len(batch.rows)

    def build_partitions(self) -> list[Partition]:
        """Return all rows as partitions in the order of writing, the independent ones first."""
        if not self._spills:
            return [Partition(chunks=self._drain_buffer(lambda rows: rows.clone))]
        self._spill_to_disk()
        user_bytes, post_bytes = self._byte_counts["users"], self._byte_counts["posts"]
        user_partition_count = math.ceil(user_bytes / PARTITION_BYTES)
        other_partition_count = math.ceil(
            (self._byte_counts.total() - user_bytes) / PARTITION_BYTES
        )
        posts_per_partition = self.row_counts["posts"] * PARTITION_BYTES // max(post_bytes, 1)
        partitioner = Partitioner(
            self._post_edges, user_partition_count, other_partition_count, posts_per_partition
        )
        self._post_edges.clear()
        partitions = [Partition() for _ in range(user_partition_count + other_partition_count)]
        overflows = [Partition(is_independent=False) for _ in self._spills]
        file = self._create_file()
        for spill, overflow in zip(self._spills, overflows, strict=True):
            for table in spill.chunks:
                for index, rows in partitioner.split_rows(table, spill.read_table(table)):
                    partition = overflow if index == OVERSIZED else partitions[index]
                    partition.chunks.setdefault(table, []).append(_append_chunk(file, rows))
        self._spill_file.close()
        return [partition for partition in partitions + overflows if partition.chunks]

    def _spill_to_disk(self) -> None:
        self._post_edges += map(extract_post_edges, self._buffered_frames.get("posts", []))
        chunks = self._drain_buffer(lambda rows: _append_chunk(self._spill_file, rows))
        self._spills.append(Partition(is_independent=False, chunks=chunks))

    def _drain_buffer(
        self, store_chunk: Callable[[pl.DataFrame], ChunkReader]
    ) -> dict[str, list[ChunkReader]]:
        """Empty the buffer, and pass each table's rows to `store_chunk`."""
        tables = self._buffered_frames
        self._buffered_frames, self._buffered_bytes = defaultdict(list), 0
        return {table: [store_chunk(_concat_frames(frames))] for table, frames in tables.items()}

    def _create_file(self) -> IO[bytes]:
        return self._temporary_files.enter_context(tempfile.TemporaryFile(dir=self._directory))


def _concat_frames(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed")


def _append_chunk(file: IO[bytes], rows: pl.DataFrame) -> ChunkReader:
    """Append `rows` to `file` as Parquet, and return a function that reads them back."""
    rows.write_parquet(buffer := BytesIO(), compression="lz4", statistics=False)
    offset = file.seek(0, SEEK_END)
    byte_count = file.write(buffer.getbuffer())

    def read_chunk() -> pl.DataFrame:
        file.seek(offset)
        return pl.read_parquet(file.read(byte_count))

    return read_chunk
