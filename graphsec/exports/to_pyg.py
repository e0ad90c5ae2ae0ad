"""Convert the selected subgraph to a PyTorch Geometric `HeteroData`."""

import numpy as np
import polars as pl
import torch

from graphsec.errors import InputError
from graphsec.exports.subgraph import ENDPOINT_TYPES, Subgraph, read_subgraph
from graphsec.options.exports import PygOptions
from graphsec.schema.tables import COUNT, TEXT
from graphsec.store import Store
from graphsec.utils.geometric import HeteroData

# The first columns of `x`. They exclude models' labels and scores, to prevent label leakage.
COUNT_COLUMNS = {"User": ("followers", "following", "posts"), "Post": ("reposts", "descendants")}
TEXT_COLUMNS = {"User": ("network", "id", "bio"), "Post": ("network", "id", "text")}


def build_hetero_data(store: Store, options: PygOptions) -> HeteroData:
    """Return the subgraph, with the nodes of each type in the order of its `uid` list.

    `x` is log(1 + n) of the counts and degrees that `x_names` lists. With `options.task`, `y` is
    the index in `classes` of each node's verdict, or -1 if it has none.
    """
    data = HeteroData()
    with read_subgraph(store, options, options.relationships) as subgraph:
        nodes_by_type = {
            node_type: _collect_nodes(subgraph, node_type, options.task)
            for node_type in subgraph.node_types
        }
        degrees_by_type = _add_edges(data, subgraph, nodes_by_type)
    for node_type, nodes in nodes_by_type.items():
        storage = data[node_type]
        storage.num_nodes = len(nodes)
        for name in ("uid", *TEXT_COLUMNS.get(node_type, ())):
            storage[name] = nodes[name].to_list()
        counts = nodes.select(COUNT_COLUMNS.get(node_type, ())).to_dict()
        if features := counts | degrees_by_type[node_type]:
            matrix = pl.DataFrame(features).fill_null(0).cast(pl.Float32).to_numpy(order="c")
            storage.x, storage.x_names = torch.from_numpy(np.log1p(matrix)), list(features)
    if options.task is not None:
        _add_verdicts(data, nodes_by_type, options.task)
    return data


def _collect_nodes(subgraph: Subgraph, node_type: str, task: str | None) -> pl.DataFrame:
    schema = {
        **dict.fromkeys(COUNT_COLUMNS.get(node_type, ()), COUNT),
        **dict.fromkeys(TEXT_COLUMNS.get(node_type, ()), TEXT),
    }
    if task is not None:
        schema[f"{task}_verdict"] = TEXT
    nodes = subgraph.scan_nodes(node_type, **schema)
    return nodes.select("_node", "uid", *schema).sort("uid").collect()


def _add_edges(
    data: HeteroData, subgraph: Subgraph, nodes_by_type: dict[str, pl.DataFrame]
) -> dict[str, dict[str, pl.Series]]:
    """Set `edge_index` for each edge type. Return each node type's degree columns, by name."""
    degrees_by_type: dict[str, dict[str, pl.Series]] = {name: {} for name in nodes_by_type}
    for edge_type in subgraph.edge_types:
        source_type, target_type = ENDPOINT_TYPES[edge_type]
        edges = subgraph.scan_edges(edge_type).select("_start", "_end").collect()
        sources = _find_row_indexes(edges["_start"], nodes_by_type[source_type])
        targets = _find_row_indexes(edges["_end"], nodes_by_type[target_type])
        edge_index = torch.from_numpy(np.stack([sources, targets]))
        data[source_type, edge_type, target_type].edge_index = edge_index
        for node_type, direction, indexes in (
            (source_type, "out", sources),
            (target_type, "in", targets),
        ):
            degrees = np.bincount(indexes, minlength=len(nodes_by_type[node_type]))
            degrees_by_type[node_type][f"{edge_type} {direction}"] = pl.Series(degrees)
    return degrees_by_type


def _find_row_indexes(node_ids: pl.Series, nodes: pl.DataFrame) -> np.ndarray:
    indexes = pl.int_range(len(nodes), eager=True)
    return node_ids.replace_strict(nodes["_node"], indexes, return_dtype=COUNT).to_numpy()


def _add_verdicts(data: HeteroData, nodes_by_type: dict[str, pl.DataFrame], task: str) -> None:
    verdicts_by_type = {
        node_type: verdicts
        for node_type, nodes in nodes_by_type.items()
        if (verdicts := nodes[f"{task}_verdict"]).count()
    }
    if not verdicts_by_type:
        raise InputError(f"The selection has no {task} verdicts; load a labels table first.")
    for node_type, verdicts in verdicts_by_type.items():
        class_indexes = (verdicts.rank("dense").cast(COUNT) - 1).fill_null(-1)
        data[node_type].classes = verdicts.drop_nulls().unique().sort().to_list()
        data[node_type].y = torch.tensor(class_indexes.to_numpy())
