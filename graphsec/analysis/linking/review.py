"""Rank pairs for review by uncertainty sampling, weighted by degree."""

import polars as pl

from graphsec.analysis.identity_clusters import NAME_COLUMNS
from graphsec.analysis.linking.links import OUTPUT_COLUMNS, read_network_links
from graphsec.analysis.linking.network_reader import read_degrees
from graphsec.analysis.linking.pair_filters import PAIR_COLUMNS, is_confirmed, is_first_occurrence
from graphsec.options.linking import LinkReviewOptions
from graphsec.store import Store


def rank_review_pairs(
    store: Store, a: str | None, b: str | None, options: LinkReviewOptions
) -> pl.DataFrame:
    """Return proposals and candidates by descending benefit, each account at most once per side.

    benefit = 4 · score · (1 − score) · (1 + ln(1 + min(degree_a, degree_b)))
    """
    score = pl.col("score")
    any_confirmed = is_confirmed().any()
    has_counterpart = any_confirmed.over("a", "network_b") | any_confirmed.over("b", "network_a")
    pairs = read_network_links(store, a, b, include_candidates=True).filter(
        ~has_counterpart, pl.col("status") != "rejected", score.is_not_null()
    )
    degrees = read_degrees(store, pl.concat([pairs["a"], pairs["b"]]).unique())
    min_degree = pl.min_horizontal(pl.col(side).replace_strict(*degrees) for side in PAIR_COLUMNS)
    return (
        pairs.with_columns(benefit=4 * score * (1 - score) * (1 + min_degree.log1p()))
        .sort(-pl.col("benefit"), *NAME_COLUMNS)
        .filter(is_first_occurrence())
        .select(*OUTPUT_COLUMNS, "benefit")
        .head(options.limit)
    )
