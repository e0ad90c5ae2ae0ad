"""Near-duplicate detection.

Two texts are near-duplicates if the shingles (character 4-grams) of their copy keys have a Jaccard
similarity of at least `MIN_SIMILARITY`. The similarity is exact for one text against many, and
estimated by MinHash for all pairs.
"""

import numpy as np
import polars as pl

from graphsec.text.tokenisation import build_deduplication_keys

SHINGLE_LENGTH = 4
MIN_SIMILARITY = 0.6


def match_near_duplicates(text: str, candidates: pl.Series) -> pl.Series:
    """Return a Boolean mask of the `candidates` that are near-duplicates of `text`."""
    shingles = _extract_shingles(build_deduplication_keys(pl.Series([text])).item())

    def is_similar(key: str) -> bool:
        other_shingles = _extract_shingles(key)
        return len(shingles & other_shingles) >= MIN_SIMILARITY * len(shingles | other_shingles)

    keys = build_deduplication_keys(candidates)
    return keys.is_in([key for key in keys.unique() if is_similar(key)])


def group_near_duplicates(texts: pl.Series, similarity: float = MIN_SIMILARITY) -> np.ndarray:
    """Return a group number for each text, in near-linear time.

    Groups are the connected components of the pairs whose estimated similarity is at least
    `similarity`. A text with an empty copy key, such as a lone URL, matches only identical texts.
    Each null or empty text is a separate group.
    """
    # Imported here because Numba is slow to load, and `match_near_duplicates` does not need it.
    from graphsec.text.minhash import find_similar_components

    texts = texts.cast(pl.String).fill_null("")
    keys = build_deduplication_keys(texts)
    keys = keys.zip_with(keys != "", texts.hash().cast(pl.String))
    group_count, key_groups = find_similar_components(
        keys.unique().sort(), SHINGLE_LENGTH, similarity
    )
    groups = key_groups[keys.rank("dense").to_numpy().astype(np.int64) - 1].astype(np.int64)
    is_empty = (texts == "").to_numpy()
    groups[is_empty] = group_count + np.arange(is_empty.sum())
    return groups


def _extract_shingles(key: str) -> set[str]:
    """Return the substrings of length `SHINGLE_LENGTH`, or `key` itself if it is shorter."""
    shingle_count = max(len(key) - SHINGLE_LENGTH, 0) + 1
    return {key[start : start + SHINGLE_LENGTH] for start in range(shingle_count)}
