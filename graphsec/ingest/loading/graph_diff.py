"""The writes that a load has planned."""

from dataclasses import dataclass, field

import polars as pl

from graphsec.schema.graph_model import NodeType, RelationshipType
from graphsec.schema.tables import COUNT


def _create_empty_ids() -> pl.Series:
    return pl.Series(dtype=COUNT)


@dataclass
class GraphDiff:
    """The difference between the stored graph and the target graph, in the order of writing.

    This order lets a rerun complete an interrupted load: dependent results are invalidated first,
    and a stored node is updated last, after all the writes that its update implies.

    Attributes:
        edited_posts: The node ids of the stored posts whose text changes.
        stale_roots: The node ids of the stored roots, old or new, of the trees that change.
    """

    edited_posts: pl.Series = field(default_factory=_create_empty_ids)
    stale_roots: pl.Series = field(default_factory=_create_empty_ids)
    created_nodes: dict[NodeType, pl.DataFrame] = field(default_factory=dict)
    deleted_relationships: dict[RelationshipType, pl.DataFrame] = field(default_factory=dict)
    created_relationships: dict[RelationshipType, pl.DataFrame] = field(default_factory=dict)
    updated_nodes: dict[NodeType, pl.DataFrame] = field(default_factory=dict)


def drop_null_columns(rows: pl.DataFrame) -> pl.DataFrame:
    """Return `rows` without the columns that are entirely null."""
    return rows.select(column.name for column in rows if column.null_count() < len(rows))
