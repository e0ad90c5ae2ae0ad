"""Arrays of account pairs, sorted by the first account and then by the second."""

from typing import NamedTuple

import numpy as np

from graphsec.analysis.linking.network import BoolArray, FloatArray, IntArray


class Pairs(NamedTuple):
    """A sparse matrix of probabilities. `a` and `b` are account indices in the two networks."""

    a: IntArray
    b: IntArray
    probability: FloatArray

    @property
    def keys(self) -> IntArray:
        return pack_keys(self.a, self.b)

    def select_rows(self, selector: np.ndarray | slice) -> Pairs:
        """Return the pairs at `selector`: a mask, ascending indices or a slice."""
        return Pairs(self.a[selector], self.b[selector], self.probability[selector])

    def get_accounts(self, side: int) -> IntArray:
        """Return `a` for side 0, and `b` for side 1."""
        return self.b if side else self.a

    def compute_account_maxima(self, side: int, account_count: int) -> FloatArray:
        """Return the maximum probability of each account on `side`, or 0 if it has no pair."""
        maxima = np.zeros(account_count, np.float32)
        np.maximum.at(maxima, self.get_accounts(side), self.probability)
        return maxima

    def get_probabilities(self, keys: IntArray) -> FloatArray:
        """Return the probability of each of `keys`, or 0 for an absent pair."""
        probabilities = np.zeros(len(keys), np.float32)
        is_present, rows = search_keys(self.keys, keys)
        probabilities[is_present] = self.probability[rows]
        return probabilities


def pack_keys(a: IntArray, b: IntArray) -> IntArray:
    """Return the key `a << 32 | b` of each pair, which sorts as the pairs do."""
    return a.astype(np.int64) << 32 | b


def unpack_keys(keys: IntArray, probability: FloatArray) -> Pairs:
    """Return the pairs that the sorted `keys` encode."""
    return Pairs(
        (keys >> 32).astype(np.int32),
        (keys & 0xFFFFFFFF).astype(np.int32),
        probability.astype(np.float32),
    )


def build_certain_pairs(indices: IntArray) -> Pairs:
    """Return an (n, 2) array of account `indices` as pairs with probability 1."""
    return unpack_keys(np.sort(pack_keys(indices[:, 0], indices[:, 1])), np.ones(len(indices)))


def merge_keys(*key_arrays: IntArray) -> IntArray:
    """Return the sorted union. Sorting is several times faster here than `np.unique`'s hashing."""
    keys = np.sort(np.concatenate(key_arrays))
    return keys[np.diff(keys, prepend=-1) != 0]


def search_keys(sorted_keys: IntArray, keys: IntArray) -> tuple[BoolArray, IntArray]:
    """Return a mask of the `keys` that are in `sorted_keys`, and their indices there."""
    indices = np.searchsorted(sorted_keys, keys)
    is_present = np.append(sorted_keys, -1)[indices] == keys
    return is_present, indices[is_present]


def sum_pairs(terms: list[Pairs], weights: list[float]) -> Pairs:
    """Return the weighted sum of `terms`, in which an absent pair has probability 0."""
    keys = merge_keys(*(pairs.keys for pairs in terms))
    sums = np.zeros(len(keys), np.float32)
    for pairs, weight in zip(terms, weights, strict=True):
        sums[np.searchsorted(keys, pairs.keys)] += weight * pairs.probability
    return unpack_keys(keys, sums)


def average_pairs(terms: list[Pairs]) -> Pairs:
    """Return the mean of `terms`, in which an absent pair has probability 0."""
    return sum_pairs(terms, [1 / len(terms)] * len(terms))


EMPTY_PAIRS = unpack_keys(np.zeros(0, np.int64), np.zeros(0))
