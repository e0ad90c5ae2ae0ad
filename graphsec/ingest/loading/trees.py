"""Plan the `FORWARDS` edges as a forest: cut cycles, and find the trees that change."""

import numpy as np
import polars as pl

from graphsec import invalidation
from graphsec.ingest.loading import forest
from graphsec.ingest.loading.key_lookup import exclude_rows, is_in, look_up_values
from graphsec.ingest.loading.planner import IS_NEW, Planner
from graphsec.schema import graph_model


def plan_trees(
    planner: Planner, posts: pl.DataFrame, stored_edges: pl.DataFrame, revised_nodes: pl.Series
) -> pl.DataFrame:
    """Plan an edge from each of `posts` to its `_parent` node.

    Args:
        planner: The planner of the partition.
        posts: The posts, with `_node`, `_parent` and `_basis`. They include all their ancestors.
        stored_edges: The stored `FORWARDS` edges that start at `posts`.
        revised_nodes: The stored posts whose `author` or `missing` changes, and with it the metrics
            of their tree.

    Returns:
        `posts` with the label columns `root` and `unmeasured`, and the metrics of isolated posts.
    """
    parents = _find_row_indices(posts, posts["_parent"])
    for cycle in forest.find_cycles(parents):
        # The earliest post is the most probable root.
        members = posts[cycle].select("created_at", "uid", index=pl.Series(cycle))
        parents[members.sort("created_at", "uid", nulls_last=True)["index"][0]] = -1
        planner.notes["self-loops cut" if len(cycle) == 1 else "cycles cut"] += 1
    _plan_edges(planner, posts, parents)

    stored_parent_nodes = look_up_values(posts["_node"], stored_edges, "_start", "_end")
    stored_parents = _find_row_indices(posts, stored_parent_nodes)
    is_changed = (stored_parents != parents) | is_in(posts["_node"], revised_nodes).to_numpy()
    is_stale = np.zeros(len(posts), bool)
    is_stale[forest.find_roots(parents)[is_changed]] = True
    is_stale[forest.find_roots(stored_parents)[is_changed]] = True
    posts = posts.with_columns(root=pl.Series(parents < 0), _is_stale=pl.Series(is_stale))
    planner.diff.stale_roots = posts.filter("_is_stale", ~IS_NEW)["_node"]
    is_isolated = pl.col("root") & ~pl.col("_is_stale")
    results = invalidation.build_isolated_post_results()
    return posts.with_columns(
        unmeasured=pl.col("root") & pl.col("_is_stale"),
        **{name: pl.when(is_isolated).then(value) for name, value in results.items()},
    )


def keep_inferred_parents(
    posts: pl.DataFrame, stored_edges: pl.DataFrame, reparented_nodes: pl.Series
) -> pl.DataFrame:
    """Set `_parent` and `_basis` so that inferred edges are kept, except at `reparented_nodes`."""
    inferred_edges = exclude_rows(stored_edges.filter(basis="inferred"), "_start", reparented_nodes)
    inferred_parent = pl.lit(look_up_values(posts["_node"], inferred_edges, "_start", "_end"))
    is_inferred = inferred_parent.is_not_null() & pl.col("basis").ne_missing("inferred")
    return posts.with_columns(
        _parent=pl.when(is_inferred).then(inferred_parent).otherwise("_parent"),
        _basis=pl.when(is_inferred).then(pl.lit("inferred")).otherwise(pl.col("basis")),
    )


def _plan_edges(planner: Planner, posts: pl.DataFrame, parents: np.ndarray) -> None:
    child_posts = posts.select("_node", "kind", "_basis", "created_at").filter(parents >= 0)
    parent_posts = posts.select("_node", "created_at")[parents[parents >= 0]]
    edges = child_posts.select(
        "kind",
        _start="_node",
        _end=parent_posts["_node"],
        basis=pl.col("_basis").fill_null("recorded"),
        older_than_parent=pl.when(pl.col("created_at") < parent_posts["created_at"]).then(True),
    )
    new_edges = planner.ensure_relationships(graph_model.FORWARDS, edges, anchors=posts["_node"])
    flagged_count = new_edges["older_than_parent"].count()
    planner.notes["posts older than their parent, kept and flagged"] += flagged_count


def _find_row_indices(posts: pl.DataFrame, nodes: pl.Series) -> np.ndarray:
    """Return the row index in `posts` of each node id in `nodes`, or -1."""
    indices = posts.select("_node", index=pl.int_range(pl.len()))
    return look_up_values(nodes, indices, "_node", "index").fill_null(-1).to_numpy(writable=True)
