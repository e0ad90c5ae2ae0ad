"""Heuristic seeds for runs with few true seeds: profile links, and equal rare handles."""

import polars as pl

from graphsec.analysis.linking.network import INDEX_DTYPE
from graphsec.analysis.linking.pair_filters import is_first_occurrence, is_one_to_one
from graphsec.analysis.linking.percolation.tokens import (
    HANDLE,
    extract_alphanumerics,
    fold_text,
    normalise_url,
)

# Assumed precisions, which cannot be measured without seeds.
METHOD_SCORES = {"profile link": 0.98, "handle": 0.9}
MIN_HANDLE_BYTES = 6
URL_PATTERN = r"[\w.-]+\.[a-z]{2,}/[!-~]+"


def find_heuristic_seeds(profiles_a: pl.DataFrame, profiles_b: pl.DataFrame) -> pl.DataFrame:
    """Return pairs of row indices `a` and `b`, with the `method` that matched them, and `score`."""
    index = pl.int_range(pl.len(), dtype=INDEX_DTYPE)
    a, b = profiles_a.with_columns(index=index), profiles_b.with_columns(index=index)
    url_pairs = pl.concat(
        [
            _join_unique_keys(_extract_mentioned_urls(a), _extract_profile_urls(b)),
            _join_unique_keys(_extract_profile_urls(a), _extract_mentioned_urls(b)),
        ]
    ).unique()
    handle_pairs = _join_unique_keys(_extract_rare_handles(a), _extract_rare_handles(b))
    pairs = pl.concat(
        [
            url_pairs.filter(is_one_to_one()).with_columns(method=pl.lit("profile link")),
            handle_pairs.with_columns(method=pl.lit("handle")),
        ]
    ).filter(is_first_occurrence())
    return pairs.with_columns(score=pl.col("method").replace_strict(METHOD_SCORES)).sort("a")


def _join_unique_keys(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    """Join two frames of `index` and `key` on the keys that have one account on each side."""
    a, b = (side.drop_nulls().unique().filter(pl.col("key").is_unique()) for side in (a, b))
    return a.join(b, on="key").select(a="index", b="index_right")


def _extract_profile_urls(profiles: pl.DataFrame) -> pl.DataFrame:
    return profiles.select("index", key=normalise_url(pl.col("url")))


def _extract_mentioned_urls(profiles: pl.DataFrame) -> pl.DataFrame:
    text = pl.concat_str("website", "bio", separator=" ", ignore_nulls=True).str.to_lowercase()
    urls = profiles.select("index", key=text.str.extract_all(URL_PATTERN)).explode("key")
    return urls.with_columns(normalise_url(pl.col("key")))


def _extract_rare_handles(profiles: pl.DataFrame) -> pl.DataFrame:
    """Return the handles whose letters alone are unique and at least `MIN_HANDLE_BYTES` long."""
    stem = extract_alphanumerics(fold_text(HANDLE).str.replace_all(r"\d", ""))
    is_rare = stem.is_unique() & (stem.str.len_bytes() >= MIN_HANDLE_BYTES)
    return profiles.filter(is_rare).select("index", key=extract_alphanumerics(HANDLE))
