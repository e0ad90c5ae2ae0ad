"""Write a table to a file, in the format of its extension."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import cast

import pandas as pd
import polars as pl
import polars.selectors as cs

from graphsec.errors import InputError
from graphsec.utils.files import write_atomically
from graphsec.utils.strings import FORMULA_ESCAPE_PREFIX

type Frame = pl.DataFrame | pd.DataFrame

EXTENSIONS = (".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx")
MAX_SHEET_ROWS = 1_048_575  # excluding the header row
MAX_CELL_LENGTH = 32_767
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%.fZ"

# Text that already starts with the guard is escaped again, so that loading restores it.
_FORMULA_PATTERN = rf"^(?:[=+\-@\t\r]|{FORMULA_ESCAPE_PREFIX})"
# Ids and handles such as -12 or @name cannot call a function, and must stay unchanged for joins.
_IDENTIFIER_PATTERN = r"^[-@][\w.:/@-]+$"


def check_writable(path: Path) -> None:
    """Raise an `InputError` unless `path` has a supported extension and an existing parent."""
    if path.suffix.lower() not in EXTENSIONS:
        extensions = ", ".join(EXTENSIONS)
        raise InputError(f"Cannot write {path}: its extension must be one of {extensions}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the directory {path.parent} does not exist.")


def write_table(table: Frame | pl.LazyFrame | Iterable[Frame], path: Path | str) -> None:
    """Write a frame, or a stream of frames with the same columns, to `path` atomically."""
    path = Path(path)
    check_writable(path)
    with write_atomically(path) as temporary_path:
        if isinstance(table, pl.LazyFrame):
            rows = table
        elif isinstance(table, pl.DataFrame | pd.DataFrame):
            rows = convert_to_polars(table).lazy()
        else:
            rows = _spill_frames(table, temporary_path.parent)
        _write_rows(rows, temporary_path)


def write_sheets(tables: Mapping[str, pl.LazyFrame], path: Path) -> None:
    """Write a workbook with one sheet for each table. Strings are always written as text cells."""
    from xlsxwriter import Workbook

    sheets = {
        name: flatten_columns(rows).head(MAX_SHEET_ROWS + 1).collect()
        for name, rows in tables.items()
    }
    for rows in sheets.values():
        _check_sheet_limits(rows)
    with Workbook(path, {"nan_inf_to_errors": True, "constant_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, rows.columns)
            for row_index, row in enumerate(rows.iter_rows(), 1):
                sheet.write_row(row_index, 0, row)


def convert_to_polars(frame: Frame) -> pl.DataFrame:
    """Convert `frame`. A column of mixed types, which Cypher can return, becomes JSON strings."""
    if isinstance(frame, pl.DataFrame):
        return frame
    columns = []
    for name, values in frame.items():
        try:
            columns.append(cast("pl.Series", pl.from_pandas(values)).alias(str(name)))
        except TypeError, ValueError:
            columns.append(_encode_json_column(str(name), values))
    return pl.DataFrame(columns)


def flatten_columns(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Encode nested columns as JSON and temporal ones as ISO 8601, for scalar-only formats."""
    return rows.with_columns(
        cs.nested().map_batches(
            lambda values: _encode_json_column(values.name, values.to_list()),
            pl.String,
            is_elementwise=True,
        ),
        cs.datetime().dt.convert_time_zone("UTC").dt.to_string(TIME_FORMAT),
        cs.duration().dt.to_string("iso"),
    )


def _spill_frames(frames: Iterable[Frame], directory: Path) -> pl.LazyFrame:
    """Write each frame to `directory`, and return a lazy concatenation of the files."""
    scans = []
    for index, frame in enumerate(frames):
        convert_to_polars(frame).write_ipc(path := directory / str(index))
        scans.append(pl.scan_ipc(path, glob=False))
    return pl.concat(scans, how="diagonal_relaxed") if scans else pl.LazyFrame()


def _write_rows(rows: pl.LazyFrame, path: Path) -> None:
    match path.suffix.lower():
        case ".parquet":
            rows.sink_parquet(path)
        case ".jsonl":
            rows.sink_ndjson(path)
        case ".json":
            rows.collect().write_json(path)
        case ".xlsx":
            write_sheets({"Sheet1": rows}, path)
        case extension:
            rows = flatten_columns(rows).with_columns(_escape_formulas(cs.string()))
            rows.sink_csv(path, separator="\t" if extension == ".tsv" else ",")


def _encode_json_column(name: str, values: Iterable[object]) -> pl.Series:
    """Return `values` as JSON strings, except None and strings, which are unchanged."""
    encoded = [
        value
        if value is None or isinstance(value, str)
        else json.dumps(value, default=str, ensure_ascii=False)
        for value in values
    ]
    return pl.Series(name, encoded, pl.String)


def _escape_formulas(text: pl.Expr) -> pl.Expr:
    """Prefix `FORMULA_ESCAPE_PREFIX` to text that a spreadsheet would evaluate (CSV injection)."""
    is_formula = text.str.contains(_FORMULA_PATTERN) & ~text.str.contains(_IDENTIFIER_PATTERN)
    return pl.when(is_formula).then(text.str.replace("^", FORMULA_ESCAPE_PREFIX)).otherwise(text)


def _check_sheet_limits(rows: pl.DataFrame) -> None:
    remedy = "write .csv or .parquet"
    if len(rows) > MAX_SHEET_ROWS:
        raise InputError(
            f"More than {MAX_SHEET_ROWS:,} rows do not fit in a spreadsheet; {remedy}."
        )
    for column in rows.select(cs.string()):
        if (column.str.len_chars() > MAX_CELL_LENGTH).any():
            raise InputError(
                f"A value of {column.name} is too long for a spreadsheet's cell, which has at "
                f"most {MAX_CELL_LENGTH:,} characters; {remedy}."
            )
