"""List trees with their metrics, which are stored on the roots and only read here."""

from collections.abc import Sequence

import polars as pl

from graphsec.analysis.cascades.tree_filter import read_trees, select_roots
from graphsec.options.cascades import DEFAULT_TIME_TO, CascadesOptions
from graphsec.schema.tables import BOOLEAN, COUNT, NUMBER, TEXT, TIME
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes

METRICS_SCHEMA = {
    "node": lookup.NODE_DTYPE,
    "network": TEXT,
    "root": TEXT,
    **dict.fromkeys(["size", "depth", "max_breadth", "forwarders", "reach"], COUNT),
    "structural_virality": NUMBER,
    "incomplete": BOOLEAN,
    "created_at": TIME,
    "event": TEXT,
    "rumour_label": TEXT,
}
EDGE_BASES = ["recorded", "text", "inferred"]
DETAILS_SCHEMA = {
    "node": lookup.NODE_DTYPE,
    "seconds": pl.List(NUMBER),
    **dict.fromkeys(["observed_reposts", "reported_reposts", *EDGE_BASES], COUNT),
}
LEVELS_SCHEMA = {"level": COUNT, "breadth": COUNT}


def list_trees(store: Store, options: CascadesOptions) -> pl.DataFrame:
    """Return one row per selected tree or, with `options.root`, per level of that tree."""
    roots = select_roots(store, options)
    trees = read_metrics(store, roots)
    if options.detail or options.time_to:
        details = read_details(store, roots, options.time_to)
        trees = trees.join(details, on="node", maintain_order="left")
    if options.root is not None:
        uid = roots["uid"].item()
        levels = store.read_columns("cascades/count_posts_by_level", LEVELS_SCHEMA, uid=uid)
        trees = levels.join(trees, how="cross", maintain_order="left")
    return trees.drop("node")


def read_metrics(store: Store, roots: pl.DataFrame) -> pl.DataFrame:
    """Return the stored metrics of the trees of `roots`, by descending size."""
    trees = read_nodes(store, "cascades/get_root_metrics", METRICS_SCHEMA, roots["node"])
    return trees.sort(-pl.col("size"), "network", "root")


def read_details(store: Store, roots: pl.DataFrame, time_to: Sequence[int]) -> pl.DataFrame:
    """Return the metrics that require a traversal of each tree.

    These are the seconds until the tree reached each size in `time_to`, the observed and reported
    repost counts, and the fraction of edges with each basis.
    """
    sizes = sorted(set(time_to or DEFAULT_TIME_TO))
    details = read_trees(store, "cascades/get_tree_details", DETAILS_SCHEMA, roots, sizes=sizes)
    edge_count, reported_count = pl.sum_horizontal(EDGE_BASES), pl.col("reported_reposts")
    coverage = pl.when(reported_count > 0).then(pl.col("observed_reposts") / reported_count)
    return details.select(
        "node",
        *(
            pl.col("seconds").list.get(index).alias(f"seconds_to_{size}")
            for index, size in enumerate(sizes)
        ),
        "observed_reposts",
        "reported_reposts",
        coverage.alias("coverage"),
        *(
            pl.when(edge_count > 0).then(pl.col(basis) / edge_count).alias(f"{basis}_share")
            for basis in EDGE_BASES
        ),
    )
