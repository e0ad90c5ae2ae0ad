"""Marginal probabilities of a bipartite matching, by loopy belief propagation (sum-product)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from graphsec.analysis.linking.network import FloatArray, IntArray

ITERATION_COUNT = 12


class Marginals(NamedTuple):
    """Per pair: its probability, and the probability that no other pair uses its `a`, or `b`."""

    probability: FloatArray
    availability_a: FloatArray
    availability_b: FloatArray


def compute_marginals(
    a: IntArray, b: IntArray, log_odds: FloatArray, account_counts: tuple[int, int]
) -> Marginals:
    """Return the marginals of the pairs (`a`, `b`) under P(matching) ∝ Π odds(pair).

    An account may be unmatched, with weight 1. The result is exact if the pairs form no cycle.
    """
    odds = np.exp(np.clip(log_odds, -30, 25), dtype=np.float64)
    availability_a, availability_b = np.ones(len(a)), np.ones(len(a))
    for _ in range(ITERATION_COUNT):
        _update_messages(a, odds, availability_b, availability_a, account_counts[0])
        _update_messages(b, odds, availability_a, availability_b, account_counts[1])
    odds *= availability_a * availability_b
    return Marginals(odds / (1 + odds), availability_a, availability_b)


@njit(cache=True, nogil=True, error_model="numpy")
def _update_messages(
    accounts: IntArray,
    odds: FloatArray,
    incoming: FloatArray,
    outgoing: FloatArray,
    account_count: int,
) -> None:
    """Set `outgoing` to 1 / (1 + Σ odds · incoming), summed over the account's other pairs."""
    totals = np.ones(account_count)
    for pair in range(len(accounts)):
        totals[accounts[pair]] += odds[pair] * incoming[pair]
    for pair in range(len(accounts)):
        outgoing[pair] = 1 / (totals[accounts[pair]] - odds[pair] * incoming[pair])
