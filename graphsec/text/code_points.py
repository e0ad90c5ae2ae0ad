"""Encode texts as flat arrays of code points, for the hashing loops that Numba compiles."""

import numpy as np
import polars as pl

# The multiplier of Fibonacci hashing, 2**64 / φ. The hash is the high bits of the product.
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def encode_code_points(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return `codes` and `offsets`, such that text i is `codes[offsets[i] : offsets[i + 1]]`."""
    codes = np.frombuffer(texts.str.join("").item().encode("utf-32-le"), np.uint32)
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(texts.str.len_chars().to_numpy(), out=offsets[1:])
    return codes, offsets
