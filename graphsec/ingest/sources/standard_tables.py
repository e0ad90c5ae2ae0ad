"""Read the standard tables, mapping the source's column names to the standard ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import polars as pl

from graphsec.errors import InputError
from graphsec.ingest.cleaning import column_mapping
from graphsec.ingest.cleaning.diagnostics import SourceContext
from graphsec.ingest.cleaning.pipeline import clean_rows
from graphsec.ingest.sources.batching import BATCH_BYTES, FrameBuilder
from graphsec.ingest.sources.io import headers, limits
from graphsec.ingest.sources.io.columnar import Sheet, drop_empty_rows
from graphsec.ingest.sources.read_options import ReadOptions
from graphsec.ingest.sources.source_file import SourceFile
from graphsec.schema.tables import TABLES, Batch
from graphsec.utils.strings import FORMULA_ESCAPE_PREFIX, apply_where, cast_to_string

_ROW_INDEX_COLUMNS = {"column_1", "Unnamed: 0", "__index_level_0__"}  # written by pandas and R
_MAX_COLUMNS_IN_MESSAGE = 12


class UnknownTableError(InputError):
    """The file contains no standard table. In a directory, such a file is skipped."""


def read_file(file: SourceFile, context: SourceContext) -> Iterator[Batch]:
    """Yield the batches of each standard table in `file`. Other sheets are skipped with a note."""
    sheets = _open_json_sheets(file) if file.is_json else file.sheets
    if not sheets:
        raise UnknownTableError(f"{file.source} contains no readable data.")
    if file.suffix in (".csv", ".tsv") and not file.is_json:
        sheets = [
            replace(sheet, iter_frames=partial(_iter_unescaped_frames, sheet)) for sheet in sheets
        ]
    errors_by_title = {}
    for sheet in sheets:
        # The file name identifies the table only if the file has a single sheet.
        name = sheet.title if len(sheets) > 1 else f"{sheet.title} {file.stem}"
        try:
            batches = read_sheet(sheet, replace(context, name=name, column_state={}), file.options)
        except InputError as error:
            errors_by_title[sheet.title] = error
        else:
            yield from batches
    if len(errors_by_title) == len(sheets):
        raise errors_by_title[max(sheets, key=lambda sheet: len(sheet.column_names)).title]
    for title in errors_by_title:
        file.add_note(f"sheet skipped because it contains no standard table: {title}")


def read_sheet(sheet: Sheet, context: SourceContext, options: ReadOptions) -> Iterator[Batch]:
    """Return a lazy iterator of batches. Raise immediately if the columns match no table."""
    return _iter_batches(sheet, _identify_table(sheet, context, options), context, options)


def create_empty_batch(table: str, context: SourceContext) -> Batch:
    return Batch(table, pl.DataFrame(schema=TABLES[table].columns), context.source, context.format)


def _identify_table(sheet: Sheet, context: SourceContext, options: ReadOptions) -> str:
    names = sheet.column_names
    if len(names) > limits.MAX_COLUMNS:
        raise InputError(f"{context.source}: {limits.COLUMN_LIMIT_MESSAGE}.")
    table = options.table or column_mapping.identify_table(names, context.name, options.columns)
    if table is None:
        raise UnknownTableError(
            f"{context.source}: its columns ({_format_column_names(names)}) match no format or "
            f"table; set `table` ({', '.join(TABLES)}) or `format`."
        )
    matches = column_mapping.match_columns(table, names, options.columns)
    if missing_names := column_mapping.find_missing_columns(table, matches):
        # A file without any column of the table, such as posts-readme.txt, is not that table.
        raise (InputError if matches else UnknownTableError)(
            f"{context.source}: a {table} table requires the column {missing_names[0]}, got "
            f"{_format_column_names(names)}; map one to {missing_names[0]} with `columns`."
        )
    return table


def _format_column_names(names: list[str]) -> str:
    labels = (name[:30] if name.isprintable() else "?" for name in names[:_MAX_COLUMNS_IN_MESSAGE])
    return ", ".join(labels) + (", ..." if len(names) > _MAX_COLUMNS_IN_MESSAGE else "")


def _iter_batches(
    sheet: Sheet, table: str, context: SourceContext, options: ReadOptions
) -> Iterator[Batch]:
    normalised_names = set(map(column_mapping.normalise_header, sheet.column_names))
    unused_mapping_notes = {
        f"{table} table has no column {source_name}, which `columns` maps": 1
        for standard_name, source_name in options.columns.items()
        if standard_name in column_mapping.COLUMN_ALIASES[table]
        and column_mapping.normalise_header(source_name) not in normalised_names
    }
    batches = (
        clean_rows(_rename_columns(drop_empty_rows(frame), table, options), table, context)
        for frame in sheet.iter_frames()
    )
    first_batch = next(batches, None) or create_empty_batch(table, context)
    yield replace(first_batch, notes=first_batch.notes | unused_mapping_notes)
    yield from batches


def _rename_columns(frame: pl.DataFrame, table: str, options: ReadOptions) -> pl.DataFrame:
    """Give the columns their standard names, and drop a row index."""
    frame = _join_date_and_time(frame)
    names = [name for name in frame.columns if name not in column_mapping.PROVENANCE_COLUMNS]
    matches = column_mapping.match_columns(table, names, options.columns)
    renames = {source_name: standard_name for standard_name, source_name in matches.items()}
    for name in set(names) - renames.keys():
        if name in _ROW_INDEX_COLUMNS and cast_to_string(frame[name]).str.contains(r"^\d+$").all():
            frame = frame.drop(name)
        elif name in column_mapping.COLUMN_ALIASES[table]:
            # Another column has precedence for this name, as `full_text` has over `text`.
            renames[name] = f"source {name} "
    return frame.rename(renames)


def _join_date_and_time(frame: pl.DataFrame) -> pl.DataFrame:
    """Merge a `time` column of times of day into a `date` column of dates."""
    names = {column_mapping.normalise_header(name): name for name in frame.columns}
    if not {"date", "time"} <= names.keys():
        return frame
    # Workbooks add midnight to a date, and their epoch date to a time.
    dates = cast_to_string(frame[names["date"]]).str.replace(r" 00:00:00[.0]*$", "")
    times = cast_to_string(frame[names["time"]]).str.extract(
        r"^\s*(?:1899-12-3[01] )?(\d\d?:\d\d.*)"
    )
    if not times.count() or dates.str.contains(":").any():
        return frame
    timestamps = (dates + " " + times).fill_null(dates).alias(names["date"])
    return frame.drop(names["time"]).with_columns(timestamps)


def _iter_unescaped_frames(sheet: Sheet) -> Iterator[pl.DataFrame]:
    """Yield the frames of `sheet` without the prefix with which exports escape formulas."""

    def unescape_column(column: pl.Series) -> pl.Series:
        is_escaped = column.str.starts_with(FORMULA_ESCAPE_PREFIX)
        return apply_where(
            column, is_escaped, lambda cells: cells.str.strip_prefix(FORMULA_ESCAPE_PREFIX)
        )

    for frame in sheet.iter_frames():
        yield frame.with_columns(
            unescape_column(column) for column in frame if column.dtype == pl.String
        )


def _open_json_sheets(file: SourceFile) -> list[Sheet]:
    """Return a sheet of the records, or one per nested list, as in `{"posts": [...]}`."""
    list_keys = [key for key, value in file.first_record.items() if _is_record_list(value)]
    other_keys = [key for key in file.first_record if key not in list_keys]
    if not list_keys or headers.count_recognised_names(other_keys, ()) > 1:
        records_by_title = {"": file.iter_records()}
    else:
        records_by_title = {key: _iter_nested_records(file, key) for key in list_keys}
    sheets = (_create_json_sheet(file, *item) for item in records_by_title.items())
    return [sheet for sheet in sheets if sheet]


def _is_record_list(value: object) -> bool:
    return isinstance(value, list) and {type(item) for item in value} == {dict}


def _iter_nested_records(file: SourceFile, key: str) -> Iterator[dict]:
    for record in file.iter_records():
        if _is_record_list(record.get(key)):
            yield from record[key]


def _create_json_sheet(file: SourceFile, title: str, records: Iterator[dict]) -> Sheet | None:
    """Return a sheet with the columns of the first chunk, or None if `records` is empty."""
    frames = _iter_json_frames(file, records)
    first_frame = next(frames, None)
    if first_frame is None:
        file.read_json()  # raises with the line and cause if the file is invalid rather than empty
        return None
    names = [name for name in first_frame.columns if name not in column_mapping.PROVENANCE_COLUMNS]
    return Sheet(names, lambda: chain([first_frame], frames), title)


def _iter_json_frames(file: SourceFile, records: Iterator[dict]) -> Iterator[pl.DataFrame]:
    builder = FrameBuilder()
    for record in records:
        builder.add_row(record, file)
        if builder.byte_count >= BATCH_BYTES:
            yield builder.build_frame()
            builder = FrameBuilder()
    if builder:
        yield builder.build_frame()
