"""The package's entry points: validate the options, and combine the results of all partitions."""

import codecs
import os
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from graphsec.errors import InputError, OptionError
from graphsec.ingest.cleaning.column_mapping import check_column_mapping
from graphsec.ingest.cleaning.dates import DATE_ORDERS
from graphsec.ingest.cleaning.diagnostics import SourceContext
from graphsec.ingest.cleaning.timestamps import check_timezone
from graphsec.ingest.sources import partitions, standard_tables
from graphsec.ingest.sources.formats import FORMATS
from graphsec.ingest.sources.io.columnar import wrap_frame
from graphsec.ingest.sources.read_options import ReadOptions
from graphsec.progress import log_message
from graphsec.schema.tables import TABLES, Batch
from graphsec.utils.executors import LOCAL_EXECUTOR, LocalExecutor

_DEFAULT_OPTIONS = ReadOptions()
_MAX_SKIPPED_FILE_NOTES = 10


def read_source(
    source: Any, options: ReadOptions = _DEFAULT_OPTIONS, executor: LocalExecutor = LOCAL_EXECUTOR
) -> Iterator[Batch]:
    """Yield clean batches from a file, directory, archive or data frame, in bounded memory.

    An unreadable file raises `InputError`. Invalid rows are returned in `Batch.rejected`.
    """
    _validate_options(options)
    if isinstance(source, str | os.PathLike):
        return _read_path(Path(source).expanduser(), options, executor)
    context = partitions.create_context("The data frame", options)
    return standard_tables.read_sheet(wrap_frame(source), context, options)


def read_table(source: Any, table: str, options: ReadOptions = _DEFAULT_OPTIONS) -> pl.DataFrame:
    """Return all rows of a small `table`, such as seeds. An invalid row raises `InputError`."""
    batches = list(read_source(source, replace(options, table=table)))
    rejected = pl.concat(batch.rejected for batch in batches).sort("source", "line")
    if rejected.height:
        source_name, line_number, reason, _ = rejected.row(0)
        suffix = f" (and {rejected.height - 1:,} more invalid rows)" if rejected.height > 1 else ""
        raise InputError(f"{source_name}, line {line_number}: {reason}{suffix}.")
    frames = [batch.rows for batch in batches if batch.table == table]
    if not frames:
        raise InputError(f"{batches[0].source} contains no {table}.")
    for note, count in sum((Counter(batch.notes) for batch in batches), Counter[str]()).items():
        log_message(f"{count:,} {note}")
    return pl.concat(frames, how="diagonal_relaxed")


def _read_path(path: Path, options: ReadOptions, executor: LocalExecutor) -> Iterator[Batch]:
    last_batch, summary = None, partitions.ReadSummary()
    read_batches = partial(partitions.read_partition, path, options)
    for result in executor.flat_map(read_batches, partitions.partition_files(path)):
        if isinstance(result, Batch):
            yield (last_batch := result)
        else:
            summary.merge_summary(result)
    diagnostics, errors = summary.diagnostics, summary.skipped_file_errors
    if last_batch is None and not summary.format_names:
        raise _create_no_data_error(path, errors)
    for error in errors[:_MAX_SKIPPED_FILE_NOTES]:
        diagnostics.notes[f"file skipped: {error}".rstrip(".")] += 1
    if omitted_count := len(errors[_MAX_SKIPPED_FILE_NOTES:]):
        diagnostics.notes["more files skipped"] += omitted_count
    if last_batch is None or diagnostics.rejected or diagnostics.notes:
        table = last_batch.table if last_batch else "posts"
        format_name = last_batch.format if last_batch else summary.format_names[0]
        context = SourceContext(str(path), format_name)
        yield diagnostics.move_to_batch(standard_tables.create_empty_batch(table, context))


def _create_no_data_error(path: Path, skipped_file_errors: list[InputError]) -> InputError:
    if len(skipped_file_errors) == 1:
        return skipped_file_errors[0]
    example = f" For example, {skipped_file_errors[0]}" if skipped_file_errors else ""
    return InputError(f"{path} contains no file in a supported format.{example}")


def _validate_options(options: ReadOptions) -> None:
    format_names = [partitions.TABLE_FORMAT, *(format.name for format in FORMATS)]
    _validate_choice("format", options.format, format_names)
    _validate_choice("table", options.table, TABLES)
    _validate_choice("dates", options.dates, DATE_ORDERS)
    check_column_mapping(options.columns)
    if options.timezone is not None:
        check_timezone(options.timezone)
    if options.encoding is not None:
        try:
            "".encode(options.encoding)  # rejects binary codecs, such as base64
            codecs.getincrementaldecoder(options.encoding)
        except LookupError:
            raise InputError(
                f"Unknown encoding {options.encoding!r}; `encoding` must be a text encoding such "
                "as utf-8, gbk or cp1252."
            ) from None


def _validate_choice(name: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise OptionError(name, f"one of {', '.join(choices)}", value)
