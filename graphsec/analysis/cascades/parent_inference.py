"""Infer the parent of a repost from follows, where the network records only the original."""

from dataclasses import asdict

import polars as pl

from graphsec.analysis.cascades.metrics import refresh_tree_metrics
from graphsec.analysis.cascades.tree_filter import read_trees, select_roots
from graphsec.options.cascades import InferParentsOptions
from graphsec.store import Store, lookup

REPOSTS_SCHEMA = {"root": lookup.NODE_DTYPE, "post": lookup.NODE_DTYPE}
PARENTS_SCHEMA = REPOSTS_SCHEMA | {"parent": lookup.NODE_DTYPE}
# Reposts are ordered by tree, so concurrent batches seldom lock the same nodes.
WRITE_BATCH_SIZE = 2_500


def infer_parents(store: Store, options: InferParentsOptions) -> dict[str, int]:
    """Restore the recorded parents and, unless `options.undo`, infer new ones from the follows.

    Return the counts of `restored` and `inferred` edges, and of changed `trees`.
    """
    with store.record_run("infer-parents", asdict(options)) as run:
        roots = select_roots(store, options).filter(pl.col("size") > 1)
        reposts = read_trees(store, "cascades/find_inferred_reposts", REPOSTS_SCHEMA, roots)
        store.write_frame("cascades/restore_parents", reposts, WRITE_BATCH_SIZE, writer_count=2)
        run.counts.update(restored=len(reposts), inferred=0, trees=reposts["root"].n_unique())
        if not options.undo:
            edges = read_trees(store, "cascades/find_likely_parents", PARENTS_SCHEMA, roots)
            store.write_frame(
                "cascades/set_inferred_parents", edges, WRITE_BATCH_SIZE, writer_count=2
            )
            run.counts.update(inferred=len(edges), trees=edges["root"].n_unique())
        refresh_tree_metrics(store)
    return run.counts
