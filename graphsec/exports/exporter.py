"""File exports: validate the output path, read the subgraph, and write it atomically."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from graphsec.errors import InputError
from graphsec.exports import geojson, graphml_gexf, report
from graphsec.exports.pseudonyms import Pseudonymiser, ensure_key_file, read_key
from graphsec.exports.subgraph import Subgraph, count_rows, read_subgraph
from graphsec.exports.tables import build_standard_tables
from graphsec.options.exports import ExportOptions, TableFormat
from graphsec.schema.tables import TABLES
from graphsec.store import Store
from graphsec.utils.files import write_atomically
from graphsec.utils.table_writer import EXTENSIONS, write_sheets, write_table

KEY_FILE_NAME = "pseudonyms.key"

type Writer = Callable[[Subgraph, Path], None]


@dataclass(frozen=True)
class ExportResult:
    """The output path of an export, and the numbers of selected users and posts."""

    path: Path
    users: int
    posts: int

    def __str__(self) -> str:
        return f"Wrote {self.path}. Users: {self.users:,}. Posts: {self.posts:,}."

    def __repr__(self) -> str:
        return f"<ExportResult {self.path}: {self.users:,} users, {self.posts:,} posts>"


def export_graph(store: Store, options: ExportOptions) -> ExportResult:
    """Write the selected subgraph to `options.path`, which is left unchanged on failure."""
    write_output = _select_writer(store, options)
    _check_output_path(options.path)
    pseudonymiser = None
    if options.pseudonymise:
        key_file = options.key_file or ensure_key_file(store.directory / KEY_FILE_NAME)
        pseudonymiser = Pseudonymiser(read_key(key_file))

    def redact_batch(element_type: str, rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows if options.text else rows.drop("text", "bio", strict=False)
        return pseudonymiser.pseudonymise_rows(element_type, rows) if pseudonymiser else rows

    shuffle_seed = pseudonymiser.shuffle_seed if pseudonymiser else None
    with (
        write_atomically(options.path) as temporary_path,
        read_subgraph(
            store, options, transform_batch=redact_batch, shuffle_seed=shuffle_seed
        ) as subgraph,
    ):
        if not subgraph.node_types:
            remedy = "widen the selection" if options.get_criteria() else "load some data first"
            raise InputError(f"There is nothing to export; {remedy}.")
        write_output(subgraph, temporary_path)
        return ExportResult(
            options.path,
            users=count_rows(subgraph.scan_nodes("User")),
            posts=count_rows(subgraph.scan_nodes("Post")),
        )


def _select_writer(store: Store, options: ExportOptions) -> Writer:
    """Return the writer for the extension of `options.path`. A directory has no extension."""
    extension = "" if options.path.is_dir() else options.path.suffix.lower()
    if options.format is not None and extension not in ("", ".zip"):
        raise InputError(f"`format` applies only to a directory or a .zip, got {options.path}.")
    if (table_name := options.table) is not None:
        if table_name not in TABLES or extension not in EXTENSIONS:
            raise InputError(
                f"`table` writes one of {', '.join(TABLES)} to a file "
                f"that ends in one of {', '.join(EXTENSIONS)}."
            )
        return lambda subgraph, path: write_table(build_standard_tables(subgraph)[table_name], path)
    table_format = options.format or TableFormat.CSV
    writers: dict[str, Writer] = {
        "": partial(_write_directory, table_format),
        ".zip": partial(_write_zip, table_format),
        ".xlsx": lambda subgraph, path: write_sheets(_build_non_empty_tables(subgraph), path),
        ".graphml": graphml_gexf.write_graphml,
        ".gexf": graphml_gexf.write_gexf,
        ".geojson": geojson.write_geojson,
        ".html": partial(report.write_report, store, options),
    }
    if extension in writers:
        return writers[extension]
    if extension in EXTENSIONS:
        raise InputError(
            f"A {extension} file contains one table; "
            "specify `table`, or export to a directory, a .zip or an .xlsx."
        )
    raise InputError(
        f"Cannot export to {options.path}; specify a directory, "
        f"or a file that ends in {', '.join(filter(None, writers))}."
    )


def _check_output_path(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the directory {path.parent} does not exist.")
    # Tables from an earlier export would mix with the new ones, and might not be pseudonymised.
    if path.is_dir() and (not path.name or any(path.iterdir())):
        raise InputError(f"The directory {path} is in use; specify a new one.")


def _build_non_empty_tables(subgraph: Subgraph) -> dict[str, pl.LazyFrame]:
    tables = build_standard_tables(subgraph)
    return {name: rows for name, rows in tables.items() if count_rows(rows.head(1))}


def _write_directory(table_format: TableFormat, subgraph: Subgraph, directory: Path) -> None:
    directory.mkdir()
    for name, rows in _build_non_empty_tables(subgraph).items():
        write_table(rows, directory / f"{name}.{table_format}")


def _write_zip(table_format: TableFormat, subgraph: Subgraph, path: Path) -> None:
    directory = path.with_suffix(".tables")
    _write_directory(table_format, subgraph, directory)
    Path(shutil.make_archive(str(directory), "zip", directory)).replace(path)
