"""Write a `GraphDiff` to a running server, in columnar batches."""

import numpy as np
import polars as pl

from graphsec import invalidation
from graphsec.ingest.loading.graph_diff import GraphDiff, drop_null_columns
from graphsec.schema.graph_model import (
    GRAPHSEC_LABEL,
    PROPERTY_TYPES,
    NodeType,
    RelationshipType,
    get_property_names,
    quote_identifier,
)
from graphsec.store import Store

BATCH_SIZE = 2_500  # small enough that a transaction's locks and records fit in the CPU cache
WRITER_COUNT = 2
UNWIND_NODES = "UNWIND range(0, size($_node) - 1) AS i"

# Whether the nodes have each optional label.
type LabelStates = dict[str, bool]


def write_diff(store: Store, diff: GraphDiff) -> None:
    """Write `diff` in the order of its fields. The caller must have acquired the writer lock."""
    invalidation.invalidate_text_scores(store, diff.edited_posts)
    invalidation.invalidate_tree_metrics(store, diff.stale_roots)
    # created_ids[i] is the stored id of the node that `diff` calls -1 - i.
    created_ids = np.zeros(sum(map(len, diff.created_nodes.values())), np.int64)
    for node_type, rows in diff.created_nodes.items():
        for labels, group in _group_by_labels(node_type, rows):
            indices = -1 - group["_node"].to_numpy()
            created_ids[indices] = _create_nodes(store, node_type, labels, group)
    for rows in diff.deleted_relationships.values():
        store.write_frame(
            "loading/delete_relationships", rows.select(relationships="_relationship")
        )
    for relationship_type, rows in diff.created_relationships.items():
        ends = (_resolve_node_ids(rows[end], created_ids) for end in ("_start", "_end"))
        _create_relationships(store, relationship_type, rows.with_columns(ends))
    for node_type, rows in diff.updated_nodes.items():
        for labels, group in _group_by_labels(node_type, rows):
            _update_nodes(store, node_type, labels, group)


def _group_by_labels(
    node_type: NodeType, rows: pl.DataFrame
) -> list[tuple[LabelStates, pl.DataFrame]]:
    """Group `rows` by their optional labels, so that each group's query has constant labels."""
    labels = [label for label in node_type.optional_labels if label.lower() in rows]
    if not labels:
        return [({}, rows)] if len(rows) else []
    groups = rows.group_by(pl.col(label.lower()).fill_null(False) for label in labels)
    return [(dict(zip(labels, states, strict=True)), group) for states, group in groups]


def _create_nodes(
    store: Store, node_type: NodeType, labels: LabelStates, rows: pl.DataFrame
) -> list[int]:
    """Create a node for each of `rows`, and return their ids in order."""
    rows = drop_null_columns(rows)
    names = node_type.get_property_names(rows.columns)
    all_labels = ":".join([node_type.label, GRAPHSEC_LABEL, *filter(labels.get, labels)])
    cypher = (
        f"{UNWIND_NODES} CREATE (n:{all_labels} {_build_property_map(rows, names)}) "
        "RETURN collect(id(n)) AS ids"
    )
    rows = rows.select("_node", *names)
    results = store.write_batches(cypher, rows, {}, BATCH_SIZE, WRITER_COUNT)
    return [node_id for result in results for node_id in result["ids"]]


def _update_nodes(
    store: Store, node_type: NodeType, labels: LabelStates, rows: pl.DataFrame
) -> None:
    names = node_type.get_property_names(rows.columns)
    label_clauses = (
        f"{'SET' if is_set else 'REMOVE'} n:{label}" for label, is_set in labels.items()
    )
    cypher = (
        f"{UNWIND_NODES} MATCH (n) WHERE id(n) = $_node[i] "
        f"SET n += {_build_property_map(rows, names)} {' '.join(label_clauses)}"
    )
    store.write_batches(cypher, rows.select("_node", *names), {}, BATCH_SIZE, WRITER_COUNT)


def _create_relationships(
    store: Store, relationship_type: RelationshipType, rows: pl.DataFrame
) -> None:
    anchor = relationship_type.anchor
    other_end = "_end" if anchor == "_start" else "_start"
    for (is_replacement,), group in rows.group_by(pl.col("_replaces").is_not_null()):
        # If an anchor has one relationship, batches sorted by the other end seldom share a node.
        is_parallel = relationship_type.is_single and not is_replacement
        sort_column = other_end if is_parallel else anchor
        group = drop_null_columns(group).sort(sort_column, maintain_order=True)
        # A replacement is atomic, so that a crash cannot leave a post with neither relationship.
        delete_clause = "MATCH ()-[old]->() WHERE id(old) = $_replaces[i] DELETE old WITH i"
        properties = _build_property_map(group, get_property_names(group.columns))
        cypher = (
            f"UNWIND range(0, size($_start) - 1) AS i {delete_clause if is_replacement else ''} "
            "MATCH (a) WHERE id(a) = $_start[i] MATCH (b) WHERE id(b) = $_end[i] "
            f"CREATE (a)-[:{relationship_type.name} {properties}]->(b)"
        )
        store.write_batches(cypher, group, {}, BATCH_SIZE, WRITER_COUNT if is_parallel else 1)


def _build_property_map(rows: pl.DataFrame, names: list[str]) -> str:
    """Return a Cypher map of the columns `names` at row index `i`."""
    entries = []
    for name in names:
        key, template = quote_identifier(name), PROPERTY_TYPES[rows.schema[name]].write_template
        entries.append(f"{key}: {template.replace('_', f'${key}[i]')}")
    return "{" + ", ".join(entries) + "}"


def _resolve_node_ids(nodes: pl.Series, created_ids: np.ndarray) -> pl.Series:
    """Replace each negative id in `nodes` with the id of the node that was created for it."""
    ids = nodes.to_numpy().copy()
    ids[ids < 0] = created_ids[-1 - ids[ids < 0]]
    return pl.Series(nodes.name, ids)
