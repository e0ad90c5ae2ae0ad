"""Select trees by their roots, and read the selected trees in batches."""

import polars as pl

from graphsec.analysis.cascades.metrics import ensure_tree_metrics
from graphsec.options.cascades import RootFilter, TreeFilter
from graphsec.schema.tables import COUNT, TEXT, normalise_network
from graphsec.schema.tasks import RUMOUR, TASKS
from graphsec.store import Store, lookup
from graphsec.store.batches import BATCH_SIZE, read_batches
from graphsec.store.client import Schema

ROOT_SCHEMA = {"node": lookup.NODE_DTYPE, "size": COUNT}
LABEL_PROPERTIES = [f"{task.name}_label" for task in TASKS.values() if not task.labels_users]


def select_roots(store: Store, tree_filter: TreeFilter) -> pl.DataFrame:
    """Return the root `node` and the `size` of each selected tree.

    With `tree_filter.root`, this is the one row of `find_root`.
    """
    if tree_filter.root is None:
        return filter_roots(store, tree_filter)
    return find_root(store, tree_filter.root)


def find_root(store: Store, post: str) -> pl.DataFrame:
    """Return one row, with the `node`, `size` and `uid` of the root of the tree of `post`."""
    ensure_tree_metrics(store)
    uid = lookup.resolve_post(store, post).uid
    return store.read_columns("cascades/find_root", ROOT_SCHEMA | {"uid": TEXT}, uid=uid)


def filter_roots(store: Store, root_filter: RootFilter) -> pl.DataFrame:
    """Return the `node` and the tree `size` of each root that matches `root_filter`."""
    ensure_tree_metrics(store)
    network = root_filter.network and normalise_network(root_filter.network)
    roots = store.read_columns(
        "cascades/select_roots",
        ROOT_SCHEMA,
        event=root_filter.event,
        network=network,
        since=root_filter.since,
        until=root_filter.until,
        label=root_filter.label,
        label_properties=LABEL_PROPERTIES,
        node_label=RUMOUR.node_label if root_filter.label == RUMOUR.name else None,
    )
    if roots.is_empty():
        lookup.check_filter_values(store, root_filter.event, network)
    return roots


def read_trees(
    store: Store, query_name: str, schema: Schema, roots: pl.DataFrame, **parameters: object
) -> pl.DataFrame:
    """Run a query on `roots`, in batches whose trees total about `BATCH_SIZE` posts."""
    groups = roots.group_by(pl.col("size").cum_sum() // BATCH_SIZE, maintain_order=True)
    batches = (rows["node"] for _, rows in groups)
    return read_batches(store, query_name, schema, batches, **parameters)
