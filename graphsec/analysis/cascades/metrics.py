"""Keep the metrics on `:Root` posts consistent with their trees.

Every write that changes a tree first labels its root `:Unmeasured`, so stale metrics can be
detected after a crash.
"""

import polars as pl

from graphsec.schema.tables import COUNT
from graphsec.store import Store, lookup

ROOTS_PER_TRANSACTION = 250


def refresh_tree_metrics(store: Store) -> int:
    """Recompute the metrics of each `:Unmeasured` tree, and return the number of such trees.

    The caller must hold the writer lock.
    """
    store.write_until_done("cascades/clear_former_roots")
    roots = _find_unmeasured_roots(store)
    store.write_frame(
        "cascades/measure_trees", roots, batch_size=ROOTS_PER_TRANSACTION, writer_count=2
    )
    return len(roots)


def ensure_tree_metrics(store: Store) -> None:
    """Bring the metrics up to date for a reader, taking the writer lock only if some are stale.

    They are stale while a writer is running, and after one was killed.
    """
    if not _find_unmeasured_roots(store).is_empty():
        with store.writer_lock:
            refresh_tree_metrics(store)


def build_leaf_metrics() -> dict[str, pl.Expr]:
    """Return expressions for the metrics of a post with no parent and no child.

    Most posts are such single-node trees, so a load writes these values when it creates the post.
    """
    return {
        "size": pl.lit(1, COUNT),
        "depth": pl.lit(0, COUNT),
        "max_breadth": pl.lit(1, COUNT),
        "forwarders": pl.lit(0, COUNT),
        "reach": pl.col("author").is_not_null().cast(COUNT),
        "incomplete": pl.col("missing"),
    }


def _find_unmeasured_roots(store: Store) -> pl.DataFrame:
    return store.read_columns("cascades/find_unmeasured_roots", {"nodes": lookup.NODE_DTYPE})
