"""Build a `GraphDiff` by comparing the target nodes and relationships with the stored ones."""

from collections import Counter

import polars as pl

from graphsec.ingest.loading.graph_diff import GraphDiff
from graphsec.ingest.loading.graph_reader import GraphReader
from graphsec.ingest.loading.key_lookup import look_up_values
from graphsec.schema.graph_model import NodeType, RelationshipType, get_property_names
from graphsec.schema.tables import COUNT

IS_NEW = pl.col("_node") < 0


class Planner:
    """Accumulates the `diff` of one partition, and the `notes` for its report."""

    def __init__(self, reader: GraphReader) -> None:
        self.reader = reader
        self.diff = GraphDiff()
        self.notes: Counter[str] = Counter()
        self._new_node_count = 0

    def assign_node_ids(self, rows: pl.DataFrame, stored_nodes: pl.DataFrame) -> pl.DataFrame:
        """Add `_node`: the id that `stored_nodes` has for the uid, or else the next negative id."""
        rows = rows.with_columns(_node=look_up_values(rows["uid"], stored_nodes, "uid", "_node"))
        new_ids = -self._new_node_count - pl.col("_node").is_null().cum_sum().cast(COUNT)
        self._new_node_count += rows["_node"].null_count()
        return rows.with_columns(pl.col("_node").fill_null(new_ids))

    def ensure_nodes(self, node_type: NodeType, rows: pl.DataFrame) -> pl.DataFrame:
        """Plan the creation of the `rows` that are not stored, and return all with `_node`.

        The `uid` must determine the other columns, because stored nodes are not updated.
        """
        rows = rows.unique("uid").sort("uid")
        rows = self.assign_node_ids(rows, self.reader.find_nodes(node_type, rows["uid"]))
        self.diff.created_nodes[node_type] = rows.filter(IS_NEW)
        return rows

    def ensure_relationships(
        self,
        relationship_type: RelationshipType,
        rows: pl.DataFrame,
        anchors: pl.Series | None = None,
    ) -> pl.DataFrame:
        """Plan the creation of the `rows` that are not stored, and return those.

        If the type `is_single`, its other stored relationships at `anchors` are deleted. `anchors`
        defaults to those of `rows`.
        """
        key_columns, anchor = rows.columns, relationship_type.anchor
        schema = {name: rows.schema[name] for name in get_property_names(key_columns)}
        stored_rows = self.reader.read_relationships(
            relationship_type, rows[anchor] if anchors is None else anchors, schema
        )
        if relationship_type.is_single:
            obsolete_rows = stored_rows.join(rows, on=key_columns, how="anti", nulls_equal=True)
        else:
            rows, obsolete_rows = rows.unique(), stored_rows.clear()
        replacements = obsolete_rows.select(anchor, _replaces="_relationship").unique(anchor)
        new_rows = rows.join(stored_rows, on=key_columns, how="anti", nulls_equal=True)
        new_rows = new_rows.join(replacements, on=anchor, how="left")
        self.diff.created_relationships[relationship_type] = new_rows
        self.diff.deleted_relationships[relationship_type] = obsolete_rows.join(
            new_rows, left_on="_relationship", right_on="_replaces", how="anti"
        )
        return new_rows
