"""A format reader's view of one file: decompressed, decoded and split into records."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any

import msgspec
import polars as pl

from graphsec.errors import InputError
from graphsec.ingest.sources.io import columnar, delimited, json_records, limits, streams
from graphsec.ingest.sources.io.archives import FileEntry
from graphsec.ingest.sources.io.errors import create_line_error
from graphsec.ingest.sources.read_options import ReadOptions
from graphsec.schema.tables import REJECTED_ROWS_SCHEMA, Batch
from graphsec.utils.strings import cast_to_string

# A standard table's name, with one row or a frame of rows. A frame may have a `_line` column.
type RawRows = tuple[str, dict[str, Any] | pl.DataFrame]

# What a converter raises for a record that does not match its format's schema.
RECORD_ERRORS = (KeyError, TypeError, ValueError, AttributeError, IndexError, RecursionError)

_REJECTION_OVERHEAD_BYTES = 256


@dataclass
class ReadDiagnostics:
    """The rejected records and the notes since the last batch."""

    rejected: list[tuple[str, int, str, str]] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)
    rejected_bytes: int = 0

    def reject_record(self, source: str, line_number: int, reason: str, record: str) -> None:
        self.rejected.append((source, line_number, reason, record))
        self.rejected_bytes += len(record) + _REJECTION_OVERHEAD_BYTES
        if self.rejected_bytes > limits.MAX_REJECTED_BYTES:
            limit = f"{limits.MAX_REJECTED_BYTES // limits.MIB} MiB"
            cause = f"{reason}, and the rejected records exceed the limit of {limit}"
            raise create_line_error(source, line_number, cause)

    def move_to_batch(self, batch: Batch) -> Batch:
        """Return `batch` with these diagnostics added, and clear them."""
        rejected, notes = (
            pl.DataFrame(self.rejected, REJECTED_ROWS_SCHEMA, orient="row"),
            self.notes,
        )
        self.rejected, self.notes, self.rejected_bytes = [], Counter(), 0
        notes.update(batch.notes)
        return replace(batch, rejected=pl.concat([rejected, batch.rejected]), notes=dict(notes))


class SourceFile:
    """A file on disk or in an archive.

    `head_text`, `is_json`, `first_record` and `column_names` are for format detection. They
    suppress `InputError`, which is raised again when the file is read.

    Attributes:
        source: The path, for messages.
        name: The file name without its compression suffix.
        line_number: The line of the most recently yielded record.
    """

    def __init__(
        self, entry: FileEntry, options: ReadOptions, diagnostics: ReadDiagnostics
    ) -> None:
        self.options = options
        self.source = str(entry)
        self.line_number = 1
        self.name = re.sub(r"(?i)\.(gz|gzip|bz2|zst|zstd|xz)$", "", PurePath(self.source).name)
        self.stem = PurePath(self.name).stem
        self.suffix = PurePath(self.name).suffix.lower()
        self._entry = entry
        self._diagnostics = diagnostics

    @cached_property
    def path_parts(self) -> tuple[str, ...]:
        """The components of the absolute path, in which an archive counts as a directory."""
        return (*PurePath(os.path.abspath(self.source)).parts[:-1], self.name)  # noqa: PTH100

    @cached_property
    def head_text(self) -> str:
        """The text of the first 64 KiB, or an empty string for a binary file."""
        binary_signatures = (columnar.PARQUET_SIGNATURE, *columnar.WORKBOOK_SIGNATURES)
        with suppress(InputError):
            if not self._head_bytes.startswith(binary_signatures):
                return self._decode_head()
        return ""

    @cached_property
    def is_json(self) -> bool:
        return json_records.is_json(self.head_text)

    @cached_property
    def first_record(self) -> dict[str, Any]:
        """The first JSON record, or an empty dict."""
        with suppress(InputError):
            if self.is_json:
                copy = SourceFile(self._entry, self.options, ReadDiagnostics())
                return next(copy.iter_records(), {})
        return {}

    @cached_property
    def column_names(self) -> list[str]:
        """The header of the widest sheet, or an empty list if the file is not tabular."""
        with suppress(InputError):
            if not self.is_json:
                return self._get_widest_sheet().column_names
        return []

    @cached_property
    def sheets(self) -> list[columnar.Sheet]:
        """The tables in the file. Only a workbook has more than one."""
        mapped_names = self.options.columns.values()
        if self._head_bytes.startswith(columnar.PARQUET_SIGNATURE):
            return [columnar.open_parquet(self._entry)]
        if self._head_bytes.startswith(columnar.WORKBOOK_SIGNATURES):
            return columnar.open_workbook(self._entry, mapped_names)
        head_text = self.head_text or self._decode_head()  # raises what `head_text` suppressed
        if not head_text.strip():
            return []
        layout = delimited.detect_layout(head_text, mapped_names)
        return [columnar.Sheet(layout.column_names, partial(self._iter_delimited_frames, layout))]

    def find_sibling(self, relative_path: str) -> SourceFile | None:
        """Return the file at `relative_path` from this file's directory, compressed or not."""
        file_system = self._entry.file_system
        for suffix in ("", ".gz", ".bz2", ".zst"):
            path = PurePath(os.path.normpath(self._entry.path.parent / (relative_path + suffix)))
            if file_system.get_size(path) is not None:
                return SourceFile(FileEntry(file_system, path), self.options, self._diagnostics)
        return None

    def iter_records(self, schema: Any = Any) -> Iterator[Any]:
        """Yield each JSON record. With a `TypedDict` as `schema`, other keys are not decoded."""
        blocks = self._iter_blocks(limits.MAX_DOCUMENT_BYTES)
        for line_number, record in json_records.iter_records(
            self._entry, blocks, schema, self._reject_bytes
        ):
            self.line_number = line_number
            yield record

    def read_json(self) -> Any:
        """Return the file's only JSON document."""
        return json_records.read_document(self._entry, self._iter_blocks(limits.MAX_DOCUMENT_BYTES))

    def iter_lines(self) -> Iterator[str]:
        """Yield each line without its terminator."""
        for first_line, block in self._iter_blocks():
            lines = block.decode(errors="replace").removesuffix("\n").split("\n")
            for self.line_number, line in enumerate(lines, first_line):
                yield line.removesuffix("\r")

    def iter_frames(self) -> Iterator[pl.DataFrame]:
        """Yield the widest sheet in chunks, with string columns and `_line`."""
        for frame in self._get_widest_sheet().iter_frames():
            columns = [cast_to_string(column).replace("", None) for column in frame.drop("_line")]
            yield columnar.drop_empty_rows(frame.with_columns(columns))

    def iter_headerless_frames(self, column_names: list[str]) -> Iterator[pl.DataFrame]:
        """Yield whitespace-separated fields in chunks, with `column_names` and `_line`."""
        return delimited.iter_headerless_frames(self._iter_blocks(), column_names)

    def convert_records[T](
        self, convert_record: Callable[[T], Iterable[RawRows]], records: Iterable[T]
    ) -> Iterator[RawRows]:
        """Yield the rows of each record. One that raises any of `RECORD_ERRORS` is rejected."""
        for record in records:
            try:
                rows = list(convert_record(record))
            except InputError:
                raise
            except RECORD_ERRORS as error:
                self.reject_record(_describe_record_error(error), record)
            else:
                yield from rows

    def reject_record(self, reason: str, record: object) -> None:
        """Report `record` as rejected at `line_number`."""
        try:
            data = record.encode() if isinstance(record, str) else msgspec.json.encode(record)
        except TypeError, ValueError, RecursionError:
            data = b""
        self._reject_bytes(self.line_number, reason, data)

    def add_note(self, note: str, count: int = 1) -> None:
        """Add `count` occurrences of `note` to the load report."""
        self._diagnostics.notes[note] += count

    @cached_property
    def _head_bytes(self) -> bytes:
        return streams.read_head(self._entry)

    def _decode_head(self) -> str:
        return streams.decode_head(self._entry, self._head_bytes, self.options.encoding)

    def _get_widest_sheet(self) -> columnar.Sheet:
        empty_sheet = columnar.Sheet([], lambda: iter(()))
        return max(self.sheets, key=lambda sheet: len(sheet.column_names), default=empty_sheet)

    def _iter_delimited_frames(self, layout: delimited.Layout) -> Iterator[pl.DataFrame]:
        return delimited.iter_frames(self._entry, self._iter_blocks(), layout, self._reject_bytes)

    def _iter_blocks(
        self, max_first_line_bytes: int = limits.MAX_RECORD_BYTES
    ) -> Iterator[streams.Block]:
        return streams.iter_blocks(
            self._entry, self.options.encoding, self.add_note, max_first_line_bytes
        )

    def _reject_bytes(self, line_number: int, reason: str, record: bytes) -> None:
        text = record.decode(errors="replace").rstrip("\r\n")
        self._diagnostics.reject_record(self.source, line_number, reason, text)


def _describe_record_error(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"the record has no {error}"
    if type(error) is ValueError:
        return str(error)
    return f"the record does not match the format ({error})"
