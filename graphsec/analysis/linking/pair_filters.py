"""Polars predicates for frames of account pairs, which have the columns `a` and `b`."""

import polars as pl

from graphsec.analysis.identity_clusters import CONFIRMED_STATUSES

PAIR_COLUMNS = ["a", "b"]


def is_confirmed() -> pl.Expr:
    """Return whether a pair is a seed or an accepted link."""
    return pl.col("status").is_in(CONFIRMED_STATUSES)


def is_one_to_one() -> pl.Expr:
    """Return whether neither account of a pair is in another pair."""
    return pl.col("a").is_unique() & pl.col("b").is_unique()


def is_first_occurrence() -> pl.Expr:
    """Return whether a pair is the first row of both of its accounts."""
    return pl.col("a").is_first_distinct() & pl.col("b").is_first_distinct()


def is_top_ranked(count: int) -> pl.Expr:
    """Return whether a pair has one of the `count` highest scores of either of its accounts."""
    rank = pl.col("score").rank("ordinal", descending=True)
    return (rank.over("a") <= count) | (rank.over("b") <= count)


def is_mutual_best(column: str) -> pl.Expr:
    """Return whether a pair has the strict maximum of `column` for both of its accounts."""
    rank = pl.col(column).rank("max", descending=True)
    return (rank.over("a") == 1) & (rank.over("b") == 1)


def has_account_in(pairs: pl.DataFrame) -> pl.Expr:
    """Return whether a pair has the `a` or the `b` of any of `pairs`."""
    return pl.col("a").is_in(pairs["a"].implode()) | pl.col("b").is_in(pairs["b"].implode())
