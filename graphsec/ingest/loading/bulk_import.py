"""Write one `GraphDiff` or several as a new database, with Neo4j's offline importer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import override

import polars as pl
import polars.selectors as cs

from graphsec import progress
from graphsec.ingest.loading.graph_diff import GraphDiff, drop_null_columns
from graphsec.ingest.loading.graph_reader import GraphReader
from graphsec.ingest.loading.key_lookup import select_rows
from graphsec.schema.graph_model import (
    CATEGORY,
    GRAPHSEC_LABEL,
    HASHTAG,
    LINK,
    POINT,
    PROPERTY_TYPES,
    USER,
    NodeType,
    get_property_names,
)
from graphsec.schema.tables import COUNT, TEXT, TEXTS, TIME
from graphsec.server import jvm
from graphsec.store import Store

ARRAY_DELIMITER = "\x1f"  # `convert_to_records` removes it from the items of lists
IMPORT_ARGUMENTS = (
    *("database", "import", "full", "neo4j", "--id-type=actual", "--bad-tolerance=0"),
    *("--array-delimiter=U+001F", "--path-pattern-style=none"),
)
SHARED_NODE_TYPES = (USER, LINK, HASHTAG, CATEGORY)  # a diff may refer to an earlier diff's
NODE_ID_SCHEMA = {"uid": TEXT, "_node": COUNT}
SMALL_IMPORT_SIZE = 500_000  # nodes and relationships; below it, JIT optimisation does not pay
MIN_ROWS_FOR_RESTART = 200_000  # below it, restarting an empty server costs more than it saves


def is_applicable(store: Store, row_count: int) -> bool:
    """Return whether an import of `row_count` rows would save time, and would replace no data."""
    return store.is_uninitialised or (
        store.server is not None
        and row_count >= MIN_ROWS_FOR_RESTART
        and store.read_rows("loading/check_database_empty")[0]["is_empty"]
        and not store.read_rows("loading/list_custom_indexes")
        and len(store.read_rows("loading/list_database_users")) == 1
    )


class BulkImport(GraphReader):
    """The importer's input files. As a reader, it finds only the nodes of `SHARED_NODE_TYPES`."""

    def __init__(self, staging_home: Path) -> None:
        super().__init__(None)
        self._staging_home = staging_home
        self._input_arguments: list[str] = []
        self._shared_nodes = {
            node_type: [pl.DataFrame(schema=NODE_ID_SCHEMA)] for node_type in SHARED_NODE_TYPES
        }
        self._node_count = self._relationship_count = self._max_row_bytes = 0
        self._has_line_breaks = False

    @override
    def find_nodes(self, node_type: NodeType, uids: pl.Series) -> pl.DataFrame:
        if node_type not in SHARED_NODE_TYPES:
            return super().find_nodes(node_type, uids)
        return select_rows(pl.concat(self._shared_nodes[node_type]), "uid", uids)

    def add_diff(self, diff: GraphDiff) -> None:
        """Write the input files for `diff`, which must have no updates and no deletions."""
        for node_type, rows in diff.created_nodes.items():
            rows = rows.with_columns(self._resolve_node_ids("_node"))
            if node_type in SHARED_NODE_TYPES:
                self._shared_nodes[node_type].append(rows.select(*NODE_ID_SCHEMA))
            if len(rows):
                self._write_input_file("--nodes", _format_nodes(node_type, rows))
        for relationship_type, rows in diff.created_relationships.items():
            rows = rows.with_columns(map(self._resolve_node_ids, ["_start", "_end"]))
            if len(rows):
                option = f"--relationships={relationship_type.name}"
                self._write_input_file(option, _format_relationships(rows))
        self._node_count += sum(map(len, diff.created_nodes.values()))
        self._relationship_count += sum(map(len, diff.created_relationships.values()))

    def run_importer(self) -> None:
        jvm.run_admin(
            self._staging_home,
            *IMPORT_ARGUMENTS,
            # The importer allocates many buffers, so they are only as large as the longest row
            # needs: a quote is written twice, and a buffer may start in the middle of a row.
            f"--read-buffer-size={2**20 + 4 * self._max_row_bytes}",
            # With multiline fields, the importer parses on one thread.
            f"--multiline-fields={str(self._has_line_breaks).lower()}",
            *self._input_arguments,
            is_short_lived=self._node_count + self._relationship_count < SMALL_IMPORT_SIZE,
        )

    def _resolve_node_ids(self, column: str) -> pl.Expr:
        """Replace the negative ids in `column` with ids that follow those of earlier diffs."""
        node = pl.col(column)
        return pl.when(node < 0).then(self._node_count - 1 - node).otherwise(node).alias(column)

    def _write_input_file(self, option: str, rows: pl.DataFrame) -> None:
        # The path is relative because the importer splits paths at commas.
        path = f"./{len(self._input_arguments)}.csv"
        with (self._staging_home / path).open("wb") as file:
            file.write((",".join(rows.columns) + "\n").encode())
            rows.write_csv(
                file, include_header=False, quote_style="non_numeric", float_scientific=False
            )
        self._input_arguments.append(f"{option}={path}")
        row_bytes = pl.sum_horizontal(0, cs.string().str.len_bytes())
        self._max_row_bytes = max(self._max_row_bytes, rows.select(row_bytes.max()).item())
        has_line_breaks = pl.any_horizontal(False, cs.string().str.contains(r"[\r\n]").any())
        self._has_line_breaks |= rows.select(has_line_breaks).item()


@contextmanager
def create_database(store: Store) -> Iterator[BulkImport]:
    """Yield an import, then run it in a staging directory, so that it is safe to interrupt."""
    assert store.server is not None
    with store.server.create_staging_home() as staging_home, progress.show_progress("Importing"):
        yield (bulk_import := BulkImport(staging_home))
        bulk_import.run_importer()
        store.close()
        store.server.replace_database(staging_home)


def _format_nodes(node_type: NodeType, rows: pl.DataFrame) -> pl.DataFrame:
    rows = drop_null_columns(rows)
    optional_labels = (
        pl.when(label.lower()).then(pl.lit(label))
        for label in node_type.optional_labels
        if label.lower() in rows
    )
    labels = [pl.lit(node_type.label), pl.lit(GRAPHSEC_LABEL), *optional_labels]
    return rows.select(
        pl.col("_node").alias(":ID"),
        pl.concat_str(labels, separator=ARRAY_DELIMITER, ignore_nulls=True).alias(":LABEL"),
        *(_format_property(rows[name]) for name in node_type.get_property_names(rows.columns)),
    )


def _format_relationships(rows: pl.DataFrame) -> pl.DataFrame:
    rows = drop_null_columns(rows)
    return rows.select(
        pl.col("_start").alias(":START_ID"),
        pl.col("_end").alias(":END_ID"),
        *(_format_property(rows[name]) for name in get_property_names(rows.columns)),
    )


def _format_property(values: pl.Series) -> pl.Expr:
    """Return the column of `values` in the importer's syntax, with the header `name:type`."""
    column = pl.col(values.name)
    if values.dtype == TEXTS:
        column = column.list.join(ARRAY_DELIMITER)
    elif values.dtype == TIME:
        column = column.dt.to_string("%Y-%m-%dT%H:%M:%S%.3fZ")
    elif values.dtype == POINT:
        column = pl.format("{{latitude:{},longitude:{}}}", column.list.first(), column.list.last())
    return column.alias(f"{values.name}:{PROPERTY_TYPES[values.dtype].import_type}")
