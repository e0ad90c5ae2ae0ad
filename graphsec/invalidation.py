"""The only interface through which a load or an erasure updates the results of the analyses.

A writer marks results as stale before it changes their inputs, and refreshes them afterwards, so
that a crash leaves no stale result unmarked. The caller must have acquired the writer lock.
"""

import polars as pl

from graphsec.analysis.cascades import metrics
from graphsec.schema.tasks import TASKS
from graphsec.store import Store


def invalidate_text_scores(store: Store, posts: pl.Series) -> None:
    """Make `annotate` score the `posts` (node ids) again, because their text is about to change."""
    properties = [f"{task.name}_model" for task in TASKS.values() if task.items == "posts"]
    store.write_frame(
        "invalidation/clear_model_versions", posts.to_frame("nodes"), properties=properties
    )


def invalidate_tree_metrics(store: Store, roots: pl.Series) -> None:
    """Label the `roots` (node ids) as `:Unmeasured`, because their trees are about to change."""
    store.write_frame("invalidation/mark_trees_unmeasured", roots.to_frame("nodes"))


def refresh_stale_results(store: Store) -> None:
    """Recompute the results that must always be current: the metrics of `:Unmeasured` trees."""
    metrics.refresh_tree_metrics(store)


def build_isolated_post_results() -> dict[str, pl.Expr]:
    """Return the computed properties of a post with no parent and no child.

    Most posts are isolated, so a load writes these with the post and needs no refresh for it.
    """
    return metrics.build_leaf_metrics()


def merge_links(store: Store, links: pl.DataFrame) -> int:
    """Merge rows of the links table with the stored links, and return how many were written."""
    from graphsec.analysis.linking import record_links

    return record_links(store, links)


def merge_labels(store: Store, labels: pl.DataFrame) -> int:
    """Merge rows of the labels table with the stored labels, and return how many were written."""
    from graphsec.labels import record_labels

    return record_labels(store, labels)
