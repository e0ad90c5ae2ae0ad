"""The steps of a load: skip a repeat, read all sources, write the graph, and refresh results."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from graphsec import __version__, invalidation, progress
from graphsec.errors import InputError
from graphsec.ingest.erasure import tombstones
from graphsec.ingest.loading import batch_writer, bulk_import
from graphsec.ingest.loading.graph_reader import GraphReader
from graphsec.ingest.loading.partition_planner import plan_partition
from graphsec.ingest.loading.report import LoadReport
from graphsec.ingest.loading.spill import Partition, SpillBuffer
from graphsec.ingest.sources import ReadOptions, read_source
from graphsec.options.loading import LoadOptions
from graphsec.schema.tables import Batch
from graphsec.schema.tasks import TASKS
from graphsec.store import Store, runs
from graphsec.utils import executors
from graphsec.utils.table_writer import write_table


class Input(NamedTuple):
    """A path or a data frame, and the options with which to read it."""

    source: Any
    options: ReadOptions


def load_sources(store: Store, sources: Sequence[Any], options: LoadOptions) -> LoadReport:
    """Load `sources`: paths, data frames, and lists or dicts (by table name) of those."""
    if all(isinstance(source, list | tuple) and not source for source in sources):
        raise InputError("Pass at least one file, directory or data frame to load.")
    read_options = _get_read_options(options)
    # Dask workers have other working directories, so they need absolute paths.
    inputs = list(_iter_inputs(list(sources), read_options, is_absolute=bool(options.cluster)))
    paths = [source for source, _ in inputs if isinstance(source, Path)]
    file_hashes = runs.hash_files(paths)
    fingerprint = None
    if len(paths) == len(inputs):  # data frames are not fingerprinted
        fingerprint = _compute_fingerprint(inputs, file_hashes, options.task)
        if not (options.force or options.dry_run) and _is_already_loaded(store, fingerprint):
            return LoadReport(skipped=True)

    report = LoadReport(dry_run=options.dry_run)
    store.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as temporary_files:
        buffer = SpillBuffer(store.directory, temporary_files)
        _read_inputs(store, inputs, options, buffer, report)
        if options.dry_run:
            return report
        partitions = buffer.build_partitions()
        is_imported = _import_partitions(store, partitions, buffer.row_counts.total(), report)
        parameters = asdict(read_options) | {"task": options.task}
        with runs.record_run(
            store, store.writer_lock, "load", parameters, None, file_hashes, fingerprint
        ) as run:
            for partition in partitions:
                if not (is_imported and partition.is_independent):
                    reader = GraphReader(store)
                    batch_writer.write_diff(store, plan_partition(reader, partition, report))
                _merge_links_and_labels(store, partition, report)
            store.write_until_done("loading/delete_unused_placeholders")
            invalidation.refresh_stale_results(store)
            run.counts = report.to_run_counts()
    return report


def _get_read_options(options: LoadOptions) -> ReadOptions:
    return ReadOptions(
        network=options.network,
        format=options.format,
        table=options.table,
        timezone=options.timezone,
        encoding=options.encoding,
        columns=options.columns or {},
        dates=options.dates,
    )


def _iter_inputs(source: Any, options: ReadOptions, is_absolute: bool) -> Iterator[Input]:
    """Flatten the lists and dicts in `source`. A dict's keys override `options.table`."""
    match source:
        case list() | tuple():
            for item in source:
                yield from _iter_inputs(item, options, is_absolute)
        case Mapping():
            for table, item in source.items():
                yield from _iter_inputs(item, replace(options, table=table), is_absolute)
        case str() | os.PathLike():
            path = Path(source).expanduser()
            yield Input(path.absolute() if is_absolute else path, options)
        case _:
            yield Input(source, options)


def _compute_fingerprint(
    inputs: Sequence[Input], file_hashes: Mapping[str, str], task: str | None
) -> str:
    # A file's name can determine its table or its author, so it is included. Its directory is not.
    files = sorted((Path(path).name, digest) for path, digest in file_hashes.items())
    sources = [(path.resolve().name, path.exists(), asdict(options)) for path, options in inputs]
    serialised = json.dumps([files, sources, task, __version__], sort_keys=True)
    return hashlib.sha256(serialised.encode()).hexdigest()


def _is_already_loaded(store: Store, fingerprint: str) -> bool:
    return not store.is_uninitialised and bool(
        store.read_rows("loading/find_finished_load", fingerprint=fingerprint)
    )


def _read_inputs(
    store: Store,
    inputs: Iterable[Input],
    options: LoadOptions,
    buffer: SpillBuffer,
    report: LoadReport,
) -> None:
    """Count all rows in `report`, add the valid ones to `buffer`, and save the rejected ones."""
    erased_hashes = frozenset[str]() if options.dry_run else tombstones.read_tombstones(store)
    rejected_rows = []
    with (
        executors.open_executor(options.cluster) as executor,
        progress.show_progress("Reading") as advance_progress,
    ):
        for source, read_options in inputs:
            for batch in read_source(source, read_options, executor):
                batch = tombstones.filter_erased_rows(batch, erased_hashes)
                report.add_batch(batch)
                if len(batch.rejected):
                    rejected_rows.append(batch.rejected.with_columns(table=pl.lit(batch.table)))
                batch = _fill_task(batch, options.task)
                if len(batch.rows) and not options.dry_run:
                    buffer.add_batch(batch)
                advance_progress(len(batch.rows))
    if rejected_rows:
        report.rejected_file = _save_rejected_rows(store.directory, rejected_rows)


def _fill_task(batch: Batch, default_task: str | None) -> Batch:
    """Set `default_task` in the rows of a labels table that have no task."""
    if batch.table != "labels" or batch.rows.is_empty():
        return batch
    rows = batch.rows.with_columns(pl.col("task").fill_null(pl.lit(default_task, pl.String)))
    if not set(rows["task"].unique()) <= TASKS.keys():
        raise InputError(
            f"{batch.source or 'The data frame'} has labels without a valid task; pass `task` as "
            f"one of {', '.join(TASKS)}."
        )
    return replace(batch, rows=rows)


def _save_rejected_rows(workspace: Path, frames: list[pl.DataFrame]) -> Path:
    file_name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}.csv"
    path = workspace / "rejected" / file_name
    path.parent.mkdir(exist_ok=True)
    write_table(frames, path)
    return path


def _import_partitions(
    store: Store, partitions: list[Partition], row_count: int, report: LoadReport
) -> bool:
    """Bulk-import the independent `partitions` if that is applicable, and return whether it was."""
    independent_partitions = [partition for partition in partitions if partition.is_independent]
    if store.server is None or row_count == 0 or not independent_partitions:
        return False
    with store.server.acquire_lock():
        if not bulk_import.is_applicable(store, row_count):
            return False
        with bulk_import.create_database(store) as database:
            for partition in independent_partitions:
                database.add_diff(plan_partition(database, partition, report))
        return True


def _merge_links_and_labels(store: Store, partition: Partition, report: LoadReport) -> None:
    """Write links and labels through the analyses, which define their precedence rules."""
    if len(links := partition.read_table("links")):
        report.tables["links"].loaded += invalidation.merge_links(store, links)
    if len(labels := partition.read_table("labels")):
        report.tables["labels"].loaded += invalidation.merge_labels(store, labels)
