"""Read the stored nodes and relationships that a load refers to."""

from collections.abc import Mapping

import polars as pl

from graphsec.ingest.loading.key_lookup import select_rows
from graphsec.schema.graph_model import (
    GRAPHSEC_LABEL,
    PROPERTY_TYPES,
    NodeType,
    RelationshipType,
    quote_identifier,
)
from graphsec.schema.tables import BOOLEAN, COUNT, TEXT, TEXTS
from graphsec.store import Store, batches
from graphsec.store.client import build_frame

# For each column, a Cypher expression of `n` and its type. A type of None keeps the stored type.
type Projection = Mapping[str, tuple[str, pl.DataType | None]]

MATCH_BY_ID = "UNWIND $keys AS key MATCH (n) WHERE id(n) = key"
NODE_ID = {"_node": ("id(n)", COUNT)}


class GraphReader:
    """Columnar reads of a graph. Without a store, it represents an empty graph."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self.is_empty = store is None

    def find_nodes(self, node_type: NodeType, uids: pl.Series) -> pl.DataFrame:
        """Return `uid` and `_node` for each of the distinct `uids` that is stored."""
        projection = {"uid": ("n.uid", TEXT)} | NODE_ID
        pattern = f"n:{node_type.label}:{GRAPHSEC_LABEL}"
        stored_count = self._count_nodes(node_type) if len(uids) else 0
        if stored_count == 0:
            return self._read_columns("", uids.clear(), projection)
        if stored_count < len(uids):  # one label scan is then cheaper than an index seek per uid
            all_nodes = self._read_columns(f"MATCH ({pattern})", pl.Series([0]), projection)
            return select_rows(all_nodes, "uid", uids)
        match_clause = f"UNWIND $keys AS key MATCH ({pattern} {{uid: key}})"
        return self._read_columns(match_clause, uids, projection)

    def read_records(
        self, node_type: NodeType, nodes: pl.Series, schema: Mapping[str, pl.DataType | None]
    ) -> pl.DataFrame:
        """Return `_node` and the columns of `schema` for each node id in `nodes`."""
        labels = {label.lower(): (f"n:{label}", BOOLEAN) for label in node_type.optional_labels}
        projection = {
            name: labels.get(name) or _project_property(name, dtype)
            for name, dtype in schema.items()
        }
        return self._read_columns(MATCH_BY_ID, nodes, NODE_ID | projection)

    def read_property_names(self, nodes: pl.Series) -> pl.DataFrame:
        """Return `_node` and the `names` of its properties for each node id in `nodes`."""
        return self._read_columns(MATCH_BY_ID, nodes, NODE_ID | {"names": ("keys(n)", TEXTS)})

    def read_relationships(
        self,
        relationship_type: RelationshipType,
        anchors: pl.Series,
        schema: Mapping[str, pl.DataType],
    ) -> pl.DataFrame:
        """Return `_relationship`, `_start`, `_end` and the columns of `schema` at the `anchors`."""
        left, right = ("-", "->") if relationship_type.anchor == "_start" else ("<-", "-")
        match_clause = (
            "UNWIND $keys AS key MATCH (anchor) WHERE id(anchor) = key "
            f"MATCH (anchor){left}[n:{relationship_type.name}]{right}(:{GRAPHSEC_LABEL})"
        )
        projection = {
            "_relationship": ("id(n)", COUNT),
            "_start": ("id(startNode(n))", COUNT),
            "_end": ("id(endNode(n))", COUNT),
            **{name: _project_property(name, dtype) for name, dtype in schema.items()},
        }
        stored_anchors = anchors.filter(anchors >= 0).unique()
        return self._read_columns(match_clause, stored_anchors, projection)

    def read_related_nodes(self, query_name: str, nodes: pl.Series) -> pl.Series:
        """Return the distinct node ids that the query `query_name` returns for `nodes`."""
        if self._store is None:
            return pl.Series("nodes", [], COUNT)
        frames = batches.iter_nodes(self._store, query_name, {"nodes": COUNT}, nodes)
        return pl.concat([pl.DataFrame(schema={"nodes": COUNT}), *frames])["nodes"].unique()

    def _count_nodes(self, node_type: NodeType) -> int:
        if self._store is None:
            return 0
        cypher = f"MATCH (n:{node_type.label}) RETURN count(n) AS node_count"
        return self._store.read_cypher(cypher, {})[0]["node_count"]

    def _read_columns(
        self, match_clause: str, keys: pl.Series, projection: Projection
    ) -> pl.DataFrame:
        """Run `match_clause` for each batch of `$keys`, and project its variable `n`."""
        columns = (
            f"[n IN matches | {expression}] AS {quote_identifier(name)}"
            for name, (expression, _) in projection.items()
        )
        cypher = f"{match_clause} WITH collect(n) AS matches RETURN {', '.join(columns)}"
        schema = {name: dtype for name, (_, dtype) in projection.items()}
        frames = [pl.DataFrame(schema={name: dtype or pl.Null for name, dtype in schema.items()})]
        if self._store is not None:
            for batch in batches.split_nodes(keys, batches.BATCH_SIZE):
                (row,) = self._store.read_cypher(cypher, {"keys": batch})
                frames.append(build_frame(row, schema))
        return pl.concat(frames, how="vertical_relaxed")


def _project_property(name: str, dtype: pl.DataType | None) -> tuple[str, pl.DataType | None]:
    template = PROPERTY_TYPES[dtype].read_template if dtype else "_"
    return template.replace("_", f"n.{quote_identifier(name)}"), dtype
