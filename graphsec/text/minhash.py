"""MinHash signatures of character shingles, with locality-sensitive hashing (LSH) by bands."""

import numpy as np
import polars as pl
from numba import njit
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from graphsec.text.code_points import HASH_MULTIPLIER, encode_code_points

BAND_COUNT = 32
HASHES_PER_BAND = 4  # 32 bits each, so that a band is two 64-bit integers


def find_similar_components(
    texts: pl.Series, shingle_length: int, min_similarity: float
) -> tuple[int, np.ndarray]:
    """Return the number of connected components of similar texts, and each text's component.

    The fraction of equal values in two signatures estimates the Jaccard similarity of the texts'
    shingles, and must be at least `min_similarity`.
    """
    signatures = _compute_signatures(*encode_code_points(texts), shingle_length)
    rows, columns = _find_similar_pairs(signatures, min_similarity)
    adjacency = coo_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(texts),) * 2)
    return connected_components(adjacency, directed=False)


def _find_similar_pairs(signatures: np.ndarray, min_similarity: float) -> np.ndarray:
    """Return two rows of indices. Only consecutive members of an LSH bucket are compared."""
    pairs = []
    for band in np.split(signatures.view(np.uint64), BAND_COUNT, axis=1):
        buckets = band[:, 0] * HASH_MULTIPLIER + band[:, 1]
        order = np.argsort(buckets, kind="stable")
        is_same_bucket = buckets[order[1:]] == buckets[order[:-1]]
        left, right = order[:-1][is_same_bucket], order[1:][is_same_bucket]
        is_similar = (signatures[left] == signatures[right]).mean(axis=1) >= min_similarity
        pairs.append(np.stack([left[is_similar], right[is_similar]]))
    return np.hstack(pairs)


@njit(cache=True, nogil=True)
def _compute_signatures(codes: np.ndarray, offsets: np.ndarray, shingle_length: int) -> np.ndarray:
    """Return one row per text, with the minimum of each hash function over its shingles."""
    hash_count = BAND_COUNT * HASHES_PER_BAND
    multipliers = np.cumprod(np.full(hash_count, HASH_MULTIPLIER))
    signatures = np.full((len(offsets) - 1, hash_count), 0xFFFFFFFF, np.uint32)
    for row in range(len(signatures)):
        text = codes[offsets[row] : offsets[row + 1]]
        for start in range(max(len(text) - shingle_length, 0) + 1):
            shingle_hash = np.uint64(1)
            for code in text[start : start + shingle_length]:
                shingle_hash = (shingle_hash ^ np.uint64(code)) * HASH_MULTIPLIER
            shingle_hash ^= shingle_hash >> np.uint64(32)
            for column in range(hash_count):
                value = np.uint32((shingle_hash * multipliers[column]) >> np.uint64(32))
                signatures[row, column] = min(signatures[row, column], value)
    return signatures
