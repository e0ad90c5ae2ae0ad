"""Tables with typed columns: workbooks, Parquet files and data frames."""

import io
import logging
import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from graphsec.errors import InputError
from graphsec.ingest.cleaning.column_mapping import PROVENANCE_COLUMNS
from graphsec.ingest.sources.io import headers, limits, streams
from graphsec.ingest.sources.io.archives import FileEntry
from graphsec.ingest.sources.io.errors import CORRUPTION_ERRORS
from graphsec.utils.strings import is_blank

if TYPE_CHECKING:
    import fastexcel

CHUNK_ROWS = 250_000
PARQUET_SIGNATURE = b"PAR1"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls


@dataclass(frozen=True)
class Sheet:
    """One table of a source. Its frames have the columns `column_names` and `_line`."""

    column_names: list[str]
    iter_frames: Callable[[], Iterator[pl.DataFrame]]
    title: str = ""


def wrap_frame(frame: Any) -> Sheet:
    """Return a Polars or pandas frame as a sheet."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, pl.DataFrame):
        frame = _convert_pandas_frame(frame)
    names = headers.make_column_names(frame.columns)
    return Sheet(names, lambda: _label_frames(frame.iter_slices(CHUNK_ROWS), names, 1))


def open_parquet(entry: FileEntry) -> Sheet:
    """Read the schema of a Parquet file, and return a sheet that streams its rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    @contextmanager
    def open_reader() -> Iterator[pq.ParquetFile]:
        with (
            _translate_errors(entry, pa.ArrowException, pl.exceptions.PanicException),
            entry.file_system.open_file(entry.path) as stream,
        ):
            is_uncompressed = stream.read(len(PARQUET_SIGNATURE)) == PARQUET_SIGNATURE
            yield pq.ParquetFile(stream if is_uncompressed else io.BytesIO(_read_bytes(entry)))

    def convert_batch(batch: pa.RecordBatch) -> pl.DataFrame:
        batch.validate(full=True)  # Polars does not check that strings are valid UTF-8
        return pl.DataFrame(batch)

    def iter_frames() -> Iterator[pl.DataFrame]:
        with open_reader() as reader:
            yield from _label_frames(map(convert_batch, reader.iter_batches(CHUNK_ROWS)), names, 1)

    with open_reader() as reader:
        names = headers.make_column_names(reader.schema_arrow.names)
    return Sheet(names, iter_frames)


def open_workbook(entry: FileEntry, mapped_names: Collection[str]) -> list[Sheet]:
    """Return the non-empty worksheets. `mapped_names` help to find each header row."""
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it warns about every empty column
    data = _read_bytes(entry)
    sheets = []
    with _translate_errors(entry, fastexcel.FastExcelError, ValueError, RuntimeError):
        if data.startswith(b"PK"):
            _check_workbook_size(entry, data)
        workbook = fastexcel.read_excel(data)
        for title in workbook.sheet_names:
            head = workbook.load_sheet(
                title, header_row=None, skip_rows=0, n_rows=headers.SEARCH_ROWS, dtypes="string"
            )
            if rows := head.to_polars().rows():
                header_index = headers.find_header_index(rows, mapped_names)
                names = headers.make_column_names(rows[header_index])
                iter_frames = partial(_iter_worksheet_frames, workbook, title, header_index, names)
                sheets.append(Sheet(names, iter_frames, title))
    return sheets


def drop_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop the rows in which every cell is null or whitespace."""
    empty_indices = pl.int_range(frame.height, eager=True)
    for column in frame.drop(PROVENANCE_COLUMNS, strict=False):
        cells = column if len(empty_indices) == frame.height else column.gather(empty_indices)
        is_empty = is_blank(cells) if cells.dtype == pl.String else cells.is_null()
        empty_indices = empty_indices.filter(is_empty)
        if empty_indices.is_empty():
            return frame
    return frame.filter(~pl.int_range(pl.len()).is_in(empty_indices.implode()))


def _check_workbook_size(entry: FileEntry, data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    uncompressed_size = sum(member.file_size for member in archive.infolist())
    if limits.exceeds_compression_ratio(len(data), uncompressed_size):
        raise InputError(f"{entry}: {limits.COMPRESSION_RATIO_MESSAGE}.")
    for name in archive.namelist():
        if (
            re.fullmatch(r"xl/worksheets/[^/]+", name)
            and _count_spanned_cells(archive.read(name)) > limits.MAX_SHEET_CELLS
        ):
            raise InputError(
                f"{entry}: a sheet spans more than {limits.MAX_SHEET_CELLS:,} cells; "
                "clear any cell outside the table."
            )


def _count_spanned_cells(worksheet_xml: bytes) -> int:
    """Return the size of the range from A1 to the last row and the last non-empty column."""
    columns = set(re.findall(rb'<c r="([A-Z]+)\d+"[^>]*(?<!/)>', worksheet_xml)) or {b"A"}
    last_column = max(columns, key=lambda column: (len(column), column))
    column_count = sum(
        (letter - ord("A") + 1) * 26**exponent
        for exponent, letter in enumerate(reversed(last_column))
    )
    return column_count * max(map(int, re.findall(rb'<row r="(\d+)"', worksheet_xml)), default=0)


def _iter_worksheet_frames(
    workbook: fastexcel.ExcelReader, title: str, header_index: int, column_names: list[str]
) -> Iterator[pl.DataFrame]:
    frame = workbook.load_sheet(
        title, header_row=None, skip_rows=header_index + 1, schema_sample_rows=None
    ).to_polars()
    return _label_frames(frame.iter_slices(CHUNK_ROWS), column_names, header_index + 2)


def _convert_pandas_frame(frame: Any) -> pl.DataFrame:
    import pandas as pd
    import pyarrow as pa

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"A source must be a path or a data frame, got {type(frame).__name__}.")
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)

    def convert_column(column: pd.Series) -> pl.Series:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            array = pa.array(column, from_pandas=True)
            if not isinstance(array.type, pa.BaseExtensionType):
                return pl.Series(array)
        # Mixed and extension types become strings. Lone surrogates are replaced.
        encoded = column.astype(object).map(
            lambda value: str(value).encode(errors="replace"), na_action="ignore"
        )
        return pl.Series(pa.array(encoded, pa.binary(), from_pandas=True)).cast(pl.String)

    names = headers.make_column_names(list(map(str, frame.columns)))
    return pl.DataFrame(
        {name: convert_column(frame.iloc[:, index]) for index, name in enumerate(names)}
    )


def _label_frames(
    frames: Iterator[pl.DataFrame], column_names: list[str], first_line: int
) -> Iterator[pl.DataFrame]:
    """Rename the columns to `column_names`, and add `_line`, counting from `first_line`."""
    for frame in frames:
        renamed = frame.rename(dict(zip(frame.columns, column_names, strict=True)))
        yield renamed.with_columns(_line=pl.int_range(first_line, first_line + pl.len()))
        first_line += frame.height


def _read_bytes(entry: FileEntry) -> bytes:
    return streams.join_chunks(entry, streams.iter_chunks(entry))


@contextmanager
def _translate_errors(entry: FileEntry, *error_types: type[BaseException]) -> Iterator[None]:
    """Raise `error_types` and `CORRUPTION_ERRORS` as an `InputError` that names `entry`."""
    error_types += CORRUPTION_ERRORS
    try:
        yield
    except InputError:
        raise
    except error_types as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"{entry}: the file is corrupt or truncated ({cause}).") from error
