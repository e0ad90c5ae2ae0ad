"""Vectorised sampling and column helpers for the generator."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
import polars as pl
from numpy.random import Generator

from graphsec.schema.tables import TIME
from graphsec.utils.strings import keep_where

START_TIME = datetime(2024, 3, 4, tzinfo=UTC)
DAY_COUNT = 28
HOUR = 3600  # seconds
DAY = 24 * HOUR

_SYLLABLES = [onset + vowel + coda for onset in "bdgkpvz" for vowel in "aeiou" for coda in "bfxz"]


def sample_weighted(rng: Generator, weights: np.ndarray, count: int) -> np.ndarray:
    """Sample `count` indices into `weights`, with probabilities proportional to the weights."""
    return rng.choice(len(weights), count, p=weights / weights.sum())


def sample_log_uniform(rng: Generator, stop: int | np.ndarray, count: int) -> np.ndarray:
    """Sample `count` integers k in [0, `stop`), with P(k) roughly proportional to 1 / (k + 1)."""
    return ((stop + 1.0) ** rng.random(count)).astype(np.int64) - 1


def sample_words(rng: Generator, words: Sequence[str], count: int) -> pl.Series:
    """Sample `count` of `words` uniformly, with replacement."""
    return gather_words(words, rng.integers(len(words), size=count))


def sample_pseudowords(rng: Generator, count: int, syllable_count: int = 2) -> pl.Series:
    """Sample `count` pronounceable strings, such as "zobkix"."""
    syllables = [sample_words(rng, _SYLLABLES, count) for _ in range(syllable_count)]
    return pl.select(pl.concat_str(syllables)).to_series()


def sample_ids(rng: Generator, prefix: str, count: int) -> pl.Series:
    """Return `count` distinct ids of equal length in random order, so they reveal no row index."""
    return prefix + pl.Series(rng.permutation(count) + 10 ** len(str(count))).cast(pl.String)


def sample_seconds(rng: Generator, peak_hours: np.ndarray) -> np.ndarray:
    """Sample seconds since `START_TIME`: a uniform day, and a normal hour about `peak_hours`."""
    hours = rng.normal(peak_hours, 2.5) % 24
    return rng.integers(DAY_COUNT, size=len(hours)) * DAY + (hours * HOUR).astype(np.int64)


def gather_words(words: Sequence[str], indices: np.ndarray) -> pl.Series:
    return pl.Series(words).gather(indices)


def convert_to_timestamps(seconds: np.ndarray) -> pl.Series:
    """Convert `seconds` since `START_TIME` to UTC timestamps."""
    return pl.Series((seconds.astype(np.int64) + int(START_TIME.timestamp())) * 10**6).cast(TIME)


def apply_mask(values: pl.Series, mask: np.ndarray) -> pl.Series:
    """Return `values` where `mask` is true, and null elsewhere."""
    return keep_where(pl.Series(mask), values)
