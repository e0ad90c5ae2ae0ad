"""The pair model: a conditional logit over each account's candidates and a no-match option.

P(candidate i) = exp(sᵢ) / (1 + Σⱼ exp(sⱼ)), where s = features · weights + offset.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from graphsec.analysis.linking.network import BoolArray, FloatArray, IntArray

L2_PENALTY = 3.0
INTERCEPT_PENALTY = 0.01
UNMATCHED_WEIGHT = 0.05
MAX_NEWTON_STEPS = 12
MIN_NEWTON_DECREMENT = 0.05  # of the squared decrement, gradient · step


class Feature(NamedTuple):
    """One column of the design matrix."""

    group: str  # the feature group, which is stored in a link's `evidence`
    values: FloatArray  # one per pair, of order 1
    prior: float = 0.0  # the prior mean of its weight


class TrainingBatch(NamedTuple):
    """One row per candidate. The candidates of a held-out account form a contiguous choice set."""

    features: FloatArray  # the first column is the intercept
    offsets: FloatArray  # the log probability that the candidate is not matched to another account
    is_true: BoolArray
    is_set_start: BoolArray


def fit_weights(
    batches: list[TrainingBatch], prior: FloatArray, initial_weights: FloatArray
) -> FloatArray:
    """Return the maximum a posteriori weights, by Newton's method with backtracking.

    A choice set's label is its true pair, or no-match if that is absent. Seeds always have a
    counterpart but other accounts may not, so each set is also counted without its true pair, with
    `UNMATCHED_WEIGHT`. The loss is convex, with an L2 penalty towards `prior`.
    """
    features, offsets, is_true, is_set_start = map(np.concatenate, zip(*batches, strict=True))
    if not len(features):
        return initial_weights
    features = features.astype(np.float64)
    set_ids = np.cumsum(is_set_start) - 1
    ranks = np.arange(len(set_ids)) - np.flatnonzero(is_set_start)[set_ids]
    penalties = np.append(INTERCEPT_PENALTY, np.full(len(prior) - 1, L2_PENALTY))

    def compute_loss(weights: FloatArray) -> tuple[float, FloatArray, FloatArray]:
        """Return the loss, and each row's probability with and without the true pairs."""
        logits = features @ weights + offsets
        log_partition, probabilities = _compute_softmax(logits, set_ids, ranks)
        unmatched_loss, unmatched_probabilities = _compute_softmax(
            np.where(is_true, -np.inf, logits), set_ids, ranks
        )
        loss = log_partition - logits[is_true].sum() + UNMATCHED_WEIGHT * unmatched_loss
        return loss + penalties @ (weights - prior) ** 2 / 2, probabilities, unmatched_probabilities

    weights = initial_weights.astype(np.float64)
    loss, probabilities, unmatched_probabilities = compute_loss(weights)
    for _ in range(MAX_NEWTON_STEPS):
        residuals = probabilities + UNMATCHED_WEIGHT * unmatched_probabilities - is_true
        gradient = residuals @ features + penalties * (weights - prior)
        hessian = _sum_covariances(features, probabilities, set_ids) + np.diag(penalties)
        hessian += UNMATCHED_WEIGHT * _sum_covariances(features, unmatched_probabilities, set_ids)
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < MIN_NEWTON_DECREMENT:
            break
        while (evaluation := compute_loss(weights - step))[0] > loss:
            step /= 2
        weights -= step
        loss, probabilities, unmatched_probabilities = evaluation
    return weights.astype(np.float32)


def _compute_softmax(
    logits: FloatArray, set_ids: IntArray, ranks: IntArray
) -> tuple[float, FloatArray]:
    """Return the sum of the choice sets' log-partition functions, and each row's probability."""
    padded_logits = np.full((set_ids[-1] + 1, ranks.max() + 2), -np.inf)
    padded_logits[set_ids, ranks] = logits
    padded_logits[:, -1] = 0  # no-match
    log_partitions = logsumexp(padded_logits, axis=1)
    return float(log_partitions.sum()), np.exp(logits - log_partitions[set_ids])


def _sum_covariances(
    features: FloatArray, probabilities: FloatArray, set_ids: IntArray
) -> FloatArray:
    """Return the sum of the choice sets' feature covariances, omitting improbable rows."""
    rows = np.flatnonzero(probabilities > 1e-4)
    weighted_features = features[rows] * probabilities[rows, None]
    set_starts = np.flatnonzero(np.diff(set_ids[rows], prepend=-1))
    means = np.add.reduceat(weighted_features, set_starts)
    return features[rows].T @ weighted_features - means.T @ means
