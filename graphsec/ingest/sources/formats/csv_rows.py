"""Read the rows of a CSV format, matching column names regardless of case and punctuation."""

from collections.abc import Collection, Iterator

import polars as pl

from graphsec.ingest.cleaning.column_mapping import normalise_header
from graphsec.ingest.sources.formats.common import Record
from graphsec.ingest.sources.source_file import SourceFile


def get_normalised_names(file: SourceFile) -> set[str]:
    return set(map(normalise_header, file.column_names))


def has_columns(file: SourceFile, *column_names: str) -> bool:
    return set(map(normalise_header, column_names)) <= get_normalised_names(file)


def iter_frames(file: SourceFile, column_names: Collection[str] = ()) -> Iterator[pl.DataFrame]:
    """Yield the rows of `file` in chunks, with `_line`.

    A column that matches one of `column_names` gets that name: `Tweet ID` matches `tweet_id`. The
    other names are normalised. If several columns get the same name, the first is kept.
    """
    aliases = {normalise_header(name): name for name in column_names}
    for frame in file.iter_frames():
        names = {normalise_header(name): name for name in reversed(frame.drop("_line").columns)}
        columns = (pl.col(name).alias(aliases.get(key, key)) for key, name in names.items())
        yield frame.select("_line", *columns)


def iter_frame_rows(file: SourceFile, frame: pl.DataFrame) -> Iterator[Record]:
    """Yield each row of `frame`, and move its `_line` to `file.line_number`."""
    for row in frame.iter_rows(named=True):
        file.line_number = row.pop("_line")
        yield row


def iter_rows(file: SourceFile, column_names: Collection[str] = ()) -> Iterator[Record]:
    """Yield each row of `file`, with the keys that `iter_frames` describes."""
    for frame in iter_frames(file, column_names):
        yield from iter_frame_rows(file, frame)
