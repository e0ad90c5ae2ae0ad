"""Split the files of a path into independent partitions, and dispatch each file to its format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from graphsec.errors import InputError
from graphsec.ingest.cleaning.diagnostics import SourceContext
from graphsec.ingest.sources import standard_tables
from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.batching import BatchBuilder
from graphsec.ingest.sources.formats import FORMATS
from graphsec.ingest.sources.io import archives, limits
from graphsec.ingest.sources.read_options import ReadOptions
from graphsec.ingest.sources.source_file import ReadDiagnostics, SourceFile
from graphsec.schema.tables import Batch
from graphsec.utils.files import iter_files

TABLE_FORMAT = "table"  # the format name of the standard tables
PARTITION_BYTES = 32 * limits.MIB

_TABLE_SUFFIX = re.compile(r"\.(csv|tsv|tab|jsonl?|ndjson|parquet|xlsx?)")
_NON_DATA_SUFFIX = re.compile(
    r"\.(md|rst|html?|css|pdf|docx?|py|r|ipynb|sh|ya?ml|toml|zip|tar"
    r"|png|jpe?g|gif|webp|heic|svg|ico|mp[34]|mov|webm|m4a|ogg|tgs|ttf|eot|woff2?)"
)

type FilePartition = dict[Path, int]  # path -> size in bytes


@dataclass
class ReadSummary:
    """The results of a read that are not attached to any batch."""

    diagnostics: ReadDiagnostics = field(default_factory=ReadDiagnostics)
    skipped_file_errors: list[InputError] = field(default_factory=list)
    format_names: list[str] = field(default_factory=list)  # includes formats that yielded no rows

    def merge_summary(self, other: ReadSummary) -> None:
        self.diagnostics.rejected += other.diagnostics.rejected
        self.diagnostics.notes.update(other.diagnostics.notes)
        self.skipped_file_errors += other.skipped_file_errors
        self.format_names += other.format_names


def partition_files(path: Path) -> Iterator[FilePartition]:
    """Yield the files under `path` in consecutive groups of at least `PARTITION_BYTES`.

    The groups do not depend on the executor, so a cluster produces the same batches.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path} is a pipe or a device; save the data to a file first.")
    partition: FilePartition = {}
    byte_count = 0
    for file in iter_files(path):
        if byte_count >= PARTITION_BYTES:
            yield partition
            partition, byte_count = {}, 0
        partition[file] = file.stat().st_size
        byte_count += partition[file]
    yield partition


def read_partition(
    path: Path, options: ReadOptions, partition: FilePartition
) -> Iterator[Batch | ReadSummary]:
    """Yield the batches of one `partition` of `path`, followed by its summary."""
    for file, expected_size in partition.items():
        if (archives.LocalFileSystem().get_size(file) or 0) < expected_size:
            raise InputError(
                f"{file} is missing or truncated on the reading machine; every worker of a cluster "
                "must see the files under the same path."
            )
    reader = _PartitionReader(path, options)
    yield from map(reader.summary.diagnostics.move_to_batch, reader.iter_batches(partition))
    yield reader.summary


def create_context(
    source: str, options: ReadOptions, format: Format | None = None
) -> SourceContext:
    """Return the cleaning context of `source`. `options` override the defaults of `format`."""
    context = SourceContext(
        source, TABLE_FORMAT, "", options.network, options.timezone, options.dates
    )
    if format is None:
        return context
    return replace(
        context,
        format=format.name,
        network=options.network or format.network,
        timezone=options.timezone or format.timezone,
        escapes_html=format.escapes_html,
    )


class _PartitionReader:
    """The state of one pass over a partition."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.summary = ReadSummary()
        self._path = path
        self._options = options
        self._is_single_file = not (path.is_dir() or archives.is_archive(path))

    def iter_batches(self, partition: FilePartition) -> Iterator[Batch]:
        builders: dict[str, BatchBuilder] = {}
        for entry in archives.iter_entries(partition):
            file = SourceFile(entry, self._options, self.summary.diagnostics)
            if not self._is_single_file and _NON_DATA_SUFFIX.fullmatch(file.suffix):
                file.add_note("files skipped because they are not data")
            elif format := self._find_format(file):
                if format.name not in builders:
                    context = create_context(str(self._path), self._options, format)
                    builders[format.name] = BatchBuilder(context)
                yield from builders[format.name].add_rows(file, format.read_file(file))
            else:
                yield from self._read_standard_tables(file)
        for builder in builders.values():
            yield from builder.flush_tables()
        self.summary.format_names += builders

    def _find_format(self, file: SourceFile) -> Format | None:
        requested_name = self._options.format
        for format in FORMATS:
            if requested_name is None and format.matches_file(file):
                return format
            if requested_name == format.name and (
                self._is_single_file or format.matches_file(file)
            ):
                return format
        return None

    def _read_standard_tables(self, file: SourceFile) -> Iterator[Batch]:
        if self._options.format not in (None, TABLE_FORMAT):
            file.add_note(f"files skipped because they are not {self._options.format}")
            return
        rejected_count = len(self.summary.diagnostics.rejected)
        try:
            yield from standard_tables.read_file(file, create_context(file.source, self._options))
        except InputError as error:
            if self._is_single_file or _is_corrupt_table(file, error):
                raise
            del self.summary.diagnostics.rejected[rejected_count:]
            self.summary.skipped_file_errors.append(error)


def _is_corrupt_table(file: SourceFile, error: InputError) -> bool:
    """Return whether `error` must abort the load of a directory, rather than skip `file`."""
    is_data = _TABLE_SUFFIX.fullmatch(file.suffix) or file.column_names or file.first_record
    return bool(is_data) and not isinstance(error, standard_tables.UnknownTableError)
