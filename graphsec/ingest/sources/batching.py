"""Accumulate raw rows from any number of files into large batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import polars as pl

from graphsec.errors import InputError
from graphsec.ingest.cleaning.diagnostics import SourceContext
from graphsec.ingest.cleaning.pipeline import clean_rows
from graphsec.ingest.sources.io import limits
from graphsec.ingest.sources.io.headers import make_column_names
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.schema.tables import Batch
from graphsec.utils.strings import format_objects

CHUNK_ROWS = 1_000  # small enough for the CPU cache
BATCH_BYTES = 32 * limits.MIB
_CELL_OVERHEAD_BYTES = 16  # the size of an Arrow string view, which a null also occupies


class FrameBuilder:
    """Builds a frame of strings from dicts.

    Conversion is column-wise, which is many times faster in Polars than row-wise.
    """

    def __init__(self) -> None:
        self.byte_count = 0
        self._pending_rows: list[dict[str, Any]] = []
        self._line_numbers: list[int] = []
        self._sources: list[str] = []
        self._keys: dict[str, None] = {}  # an ordered set
        self._chunks: list[pl.DataFrame] = []

    def __bool__(self) -> bool:
        return bool(self._pending_rows or self._chunks)

    def add_row(self, row: dict[str, Any], file: SourceFile) -> None:
        self._pending_rows.append(row)
        self._line_numbers.append(file.line_number)
        self._sources.append(file.source)
        if len(self._pending_rows) == CHUNK_ROWS:
            self._convert_pending_rows()

    def build_frame(self) -> pl.DataFrame:
        if self._pending_rows:
            self._convert_pending_rows()
        return pl.concat(self._chunks, how="diagonal").rechunk()

    def _convert_pending_rows(self) -> None:
        rows = self._pending_rows
        if new_keys := set().union(*rows) - self._keys.keys():
            self._keys |= {key: None for key in chain.from_iterable(rows) if key in new_keys}
        if len(self._keys) > limits.MAX_COLUMNS:
            raise InputError(f"{self._sources[-1]}: {limits.COLUMN_LIMIT_MESSAGE}.")
        columns = {
            name: format_objects(list(map(dict.get, rows, repeat(key))))
            for name, key in zip(make_column_names(list(self._keys)), self._keys, strict=True)
        }
        chunk = pl.DataFrame({**columns, "_line": self._line_numbers, "_source": self._sources})
        self._chunks.append(chunk)
        cell_count = chunk.width * chunk.height
        self.byte_count += int(chunk.estimated_size()) + _CELL_OVERHEAD_BYTES * cell_count
        self._pending_rows, self._line_numbers, self._sources = [], [], []


class BatchBuilder:
    """Buffers the raw rows of one format by table, and cleans them in batches."""

    def __init__(self, context: SourceContext) -> None:
        self._builders: dict[str, FrameBuilder] = defaultdict(FrameBuilder)
        self._contexts: dict[str, SourceContext] = defaultdict(
            lambda: replace(context, column_state={})
        )

    def add_rows(self, file: SourceFile, raw_rows: Iterable[RawRows]) -> Iterator[Batch]:
        """Buffer `raw_rows`, and yield each batch at `BATCH_BYTES`. Frames are not buffered."""
        for table, data in raw_rows:
            if isinstance(data, dict):
                builder = self._builders[table]
                builder.add_row(data, file)
                if builder.byte_count >= BATCH_BYTES:
                    yield self._flush_table(table)
            else:
                default = pl.Series([file.line_number] * data.height)
                line_numbers = data.get_column("_line", default=default)
                frame = data.with_columns(_line=line_numbers, _source=pl.lit(file.source))
                yield self._clean_frame(table, frame)

    def flush_tables(self) -> Iterator[Batch]:
        """Yield the remaining rows of each table."""
        return map(self._flush_table, list(self._builders))

    def _flush_table(self, table: str) -> Batch:
        return self._clean_frame(table, self._builders.pop(table).build_frame())

    def _clean_frame(self, table: str, frame: pl.DataFrame) -> Batch:
        batch = clean_rows(frame, table, self._contexts[table])
        sources = frame["_source"]
        is_single_file = len(sources) and sources[0] == sources[-1]
        return replace(batch, source=sources[0]) if is_single_file else batch
