"""Compare and merge input rows with stored records, which are the properties of users and posts."""

from collections.abc import Sequence

import polars as pl
import polars.selectors as cs

from graphsec.ingest.loading.bulk_import import ARRAY_DELIMITER
from graphsec.ingest.loading.graph_reader import GraphReader
from graphsec.ingest.loading.record_merge import ColumnGroup, merge_records
from graphsec.schema.graph_model import RESERVED_PROPERTY, NodeType
from graphsec.schema.tables import TEXTS, Table, build_uid


def convert_to_records(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `uid`, and make lists storable: no null or delimiter in an item, and no empty list."""
    items = pl.element().fill_null("").str.replace_all(ARRAY_DELIMITER, " ", literal=True)
    rows = rows.with_columns(cs.by_dtype(TEXTS).list.eval(items))
    list_columns = [pl.col(name) for name, dtype in rows.schema.items() if dtype == TEXTS]
    return rows.with_columns(
        *(pl.when(column.list.join("") != "").then(column) for column in list_columns),
        uid=build_uid(),
    ).rename({"value_times": "observed"})


def read_stored_records(
    reader: GraphReader, node_type: NodeType, table: Table, nodes: pl.Series, schema: pl.Schema
) -> pl.DataFrame:
    """Return the columns of `schema` for `nodes`. A custom column keeps its stored type."""
    standard_columns = {*table.columns, "uid", "observed", "position"}
    dtypes = {name: dtype if name in standard_columns else None for name, dtype in schema.items()}
    return reader.read_records(node_type, nodes, dtypes)


def merge_stored_records(
    reader: GraphReader,
    rows: pl.DataFrame,
    stored_records: pl.DataFrame,
    column_groups: Sequence[ColumnGroup] = (),
) -> pl.DataFrame:
    """Return one record for each uid of `rows`, merged with that in `stored_records`."""
    # A merge rewrites `observed` if the load has observation times, or the record has older values.
    has_timestamps = rows["observed_at"].is_not_null().any()
    rewritten_records = stored_records.filter(pl.col("observed").is_not_null() | has_timestamps)
    markers = _mark_unread_properties(reader, rewritten_records)
    if markers.width > 1:
        stored_records = stored_records.join(markers, on="_node", how="left")
    all_rows = pl.concat([rows, stored_records.drop("_node")], how="diagonal_relaxed")
    return merge_records(all_rows, column_groups).select(rows.columns)


def _mark_unread_properties(reader: GraphReader, stored_records: pl.DataFrame) -> pl.DataFrame:
    """Return `_node`, and a column for each custom property that `stored_records` lacks.

    A column is True where the node has the property, so that the merge keeps its observation time.
    """
    properties = reader.read_property_names(stored_records["_node"])
    markers = {
        name: pl.when(pl.col("names").list.contains(name)).then(True)
        for name in properties["names"].explode().drop_nulls().unique()
        if name not in stored_records
        and name.isidentifier()
        and not name.startswith("_")
        and not RESERVED_PROPERTY.match(name)
    }
    return properties.select("_node", **markers)


def find_changed_nodes(
    records: pl.DataFrame, stored_records: pl.DataFrame, columns: Sequence[str]
) -> pl.Series:
    """Return the `_node` of each stored record that differs from `records` in any of `columns`."""
    stored_values = stored_records.select(
        "_node", *(pl.col(name).cast(records.schema[name]) for name in columns)
    )
    pairs = records.select("_node", *columns).join(stored_values, on="_node", suffix=" stored")
    differences = (pl.col(name).ne_missing(pl.col(f"{name} stored")) for name in columns)
    return pairs.filter(pl.any_horizontal(differences))["_node"]
