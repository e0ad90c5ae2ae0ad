"""Nodes and edges as flat attribute tables, keyed by uid, for graph libraries and file formats."""

import polars as pl
import polars.selectors as cs

from graphsec.exports.subgraph import Subgraph
from graphsec.schema.graph_model import POINT

# `observed` has the per-value timestamps of `record_merge`. `run` is the uid of a `Run` node.
INTERNAL_COLUMNS = cs.starts_with("_") | cs.by_name("observed", "run", require_all=False)
LATITUDE = pl.col("position").list.first()
LONGITUDE = pl.col("position").list.last()


def scan_node_attributes(subgraph: Subgraph, node_type: str) -> pl.LazyFrame:
    """Return `uid`, `node_type` and the properties, with `position` as two coordinate columns."""
    nodes = subgraph.scan_nodes(node_type).drop(INTERNAL_COLUMNS)
    nodes = nodes.with_columns(node_type=pl.lit(node_type))
    if nodes.collect_schema().get("position") != POINT:
        return nodes
    return nodes.with_columns(latitude=LATITUDE, longitude=LONGITUDE).drop("position")


def scan_edge_attributes(subgraph: Subgraph, edge_type: str) -> pl.LazyFrame:
    """Return `source`, `target`, `edge_type` and the properties."""
    edges = subgraph.scan_edges(edge_type).drop(INTERNAL_COLUMNS)
    return edges.with_columns(edge_type=pl.lit(edge_type))
