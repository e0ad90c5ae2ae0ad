"""Compare the metrics of two groups of trees."""

from datetime import datetime

import polars as pl
import polars.selectors as cs
from scipy.stats import mannwhitneyu

from graphsec.analysis.cascades.listing import read_details, read_metrics
from graphsec.analysis.cascades.tree_filter import filter_roots
from graphsec.errors import InputError
from graphsec.options.base import parse_option
from graphsec.options.cascades import ContrastOptions, GroupBy, RootFilter
from graphsec.store import Store


def compare_trees(store: Store, options: ContrastOptions) -> pl.DataFrame:
    """Return one row per metric, which compares the two groups that `options` defines."""
    trees_a, trees_b = (
        read_metrics(store, roots)
        .join(read_details(store, roots, options.time_to), on="node")
        .drop("node")
        for roots in _select_groups(store, options)
    )
    return compare_metrics(trees_a, trees_b)


def compare_metrics(trees_a: pl.DataFrame, trees_b: pl.DataFrame) -> pl.DataFrame:
    """Run a Mann-Whitney U test on each numeric column that has values in both groups.

    The test is rank-based because cascade metrics are heavy-tailed. `a_larger` is the effect size
    U / (n_a * n_b), which equals P(a > b) + P(a = b) / 2 for a random tree from each group.
    """
    rows = []
    for metric in trees_a.select(cs.numeric()).columns:
        values_a, values_b = trees_a[metric].drop_nulls(), trees_b[metric].drop_nulls()
        if len(values_a) and len(values_b):
            result = mannwhitneyu(values_a.to_numpy(), values_b.to_numpy())
            rows.append(
                {
                    "measure": metric,
                    "trees_a": len(values_a),
                    "trees_b": len(values_b),
                    "median_a": values_a.median(),
                    "median_b": values_b.median(),
                    "mean_a": values_a.mean(),
                    "mean_b": values_b.mean(),
                    "a_larger": float(result.statistic) / (len(values_a) * len(values_b)),
                    "p_value": float(result.pvalue),
                }
            )
    return pl.DataFrame(rows)


def _select_groups(store: Store, options: ContrastOptions) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the roots of the two groups, which are disjoint and not empty."""
    group_filters = _build_group_filters(options)
    selected_roots = filter_roots(store, options)
    roots_a, roots_b = (
        filter_roots(store, group_filter).join(selected_roots, on="node", how="semi")
        for group_filter in group_filters
    )
    roots_b = roots_b.join(roots_a, on="node", how="anti")
    if roots_a.is_empty() or roots_b.is_empty():
        raise InputError(
            f"There is nothing to compare: {len(roots_a):,} trees have the {options.by} "
            f"{str(options.value)!r}, and the other group has {len(roots_b):,}."
        )
    return roots_a, roots_b


def _build_group_filters(options: ContrastOptions) -> list[RootFilter]:
    if options.by is GroupBy.DATE:
        # An undated root matches neither filter.
        boundary = parse_option("value", options.value, datetime)
        return [RootFilter(since=boundary), RootFilter(until=boundary)]
    return [RootFilter.parse(**{options.by: value}) for value in (options.value, options.other)]
