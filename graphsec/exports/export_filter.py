"""Resolve `SelectionOptions` to the node ids of the users and posts to export."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from graphsec.options.exports import SelectionOptions
from graphsec.schema.tables import normalise_network
from graphsec.schema.tasks import RUMOUR, TASKS
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes
from graphsec.store.named_queries import prepare_query
from graphsec.store.user_queries import find_returned_nodes

NODE_SCHEMA = {"node": lookup.NODE_DTYPE}
LABEL_PROPERTIES = {
    "post_properties": [f"{task.name}_label" for task in TASKS.values() if task.items == "posts"],
    "user_properties": [f"{task.name}_label" for task in TASKS.values() if task.labels_users],
}


@dataclass(frozen=True)
class NodeIds:
    users: pl.Series
    posts: pl.Series


def select_nodes(store: Store, selection: SelectionOptions) -> NodeIds:
    """Return the selected users and posts. The users include the author of each post."""
    filters = {
        "network": selection.network and normalise_network(selection.network),
        "event": selection.event,
        "label": selection.label,
        "since": selection.since,
        "until": selection.until,
    }
    has_filters = any(value is not None for value in filters.values())
    if not selection.posts and not selection.accounts and selection.query is None:
        nodes = _read_matching_nodes(store, filters)
        return _add_authors(store, nodes) if has_filters else nodes
    nodes = _read_start_nodes(store, selection)
    if has_filters:
        matches = _read_matching_nodes(store, filters)
        nodes = NodeIds(
            _intersect_ids(nodes.users, matches.users), _intersect_ids(nodes.posts, matches.posts)
        )
    return _add_authors(store, nodes)


def _read_start_nodes(store: Store, selection: SelectionOptions) -> NodeIds:
    """Return the union of what `posts`, `accounts` and `query` select."""
    post_uids = [lookup.resolve_post(store, name).uid for name in selection.posts]
    account_uids = [lookup.resolve_account(store, name).uid for name in selection.accounts]
    element_ids = []
    if selection.query is not None:
        cypher, parameters = prepare_query(store, selection.query, selection.parameters)
        element_ids = find_returned_nodes(store, cypher, parameters)
    return _read_node_ids(
        store,
        "exports/get_start_nodes",
        post_uids=post_uids,
        account_uids=account_uids,
        element_ids=element_ids,
    )


def _read_matching_nodes(store: Store, filters: dict[str, Any]) -> NodeIds:
    """Return the nodes that match `filters`. A root's rumour label applies to its entire tree."""
    parameters = filters | LABEL_PROPERTIES
    nodes = _read_node_ids(store, "exports/filter_nodes", **parameters)
    if filters["label"] is not None:
        tree_posts = store.read_columns(
            "exports/get_labelled_trees",
            NODE_SCHEMA,
            label=filters["label"],
            property=f"{RUMOUR.name}_label",
            node_label=RUMOUR.node_label if filters["label"] == RUMOUR.name else None,
        )["node"]
        if len(tree_posts):
            matches = _read_node_ids(store, "exports/filter_nodes", **parameters | {"label": None})
            tree_posts = _intersect_ids(tree_posts, matches.posts)
            nodes = NodeIds(nodes.users, pl.concat([nodes.posts, tree_posts]))
    if nodes.users.is_empty() and nodes.posts.is_empty():
        lookup.check_filter_values(store, filters["event"], filters["network"])
    return nodes


def _read_node_ids(store: Store, query_name: str, **parameters: Any) -> NodeIds:
    (row,) = store.read_rows(query_name, **parameters)
    users, posts = (pl.Series("node", row[key], lookup.NODE_DTYPE) for key in ("users", "posts"))
    return NodeIds(users, posts)


def _intersect_ids(left: pl.Series, right: pl.Series) -> pl.Series:
    return left.filter(left.is_in(right.implode()))


def _add_authors(store: Store, nodes: NodeIds) -> NodeIds:
    authors = read_nodes(store, "exports/get_authors", NODE_SCHEMA, nodes.posts)["node"]
    return NodeIds(pl.concat([nodes.users, authors]).unique().sort(), nodes.posts.unique().sort())
