"""Convert the selected subgraph to a networkx graph."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import polars as pl

from graphsec.exports.attributes import scan_edge_attributes, scan_node_attributes
from graphsec.exports.subgraph import read_subgraph
from graphsec.options.exports import NetworkxOptions
from graphsec.store import Store


def build_networkx_graph(store: Store, options: NetworkxOptions) -> nx.MultiDiGraph:
    """Return a graph whose node keys are uids. Null attributes are omitted, as in Neo4j."""
    graph = nx.MultiDiGraph()
    with read_subgraph(store, options, options.relationships) as subgraph:
        for node_type in subgraph.node_types:
            nodes = _iter_non_null_attributes(scan_node_attributes(subgraph, node_type))
            graph.add_nodes_from((node.pop("uid"), node) for node in nodes)
        for edge_type in subgraph.edge_types:
            edges = _iter_non_null_attributes(scan_edge_attributes(subgraph, edge_type))
            graph.add_edges_from((edge.pop("source"), edge.pop("target"), edge) for edge in edges)
    return graph


def _iter_non_null_attributes(frame: pl.LazyFrame) -> Iterator[dict[str, Any]]:
    for batch in frame.collect_batches():
        for row in batch.iter_rows(named=True):
            yield {name: value for name, value in row.items() if value is not None}
