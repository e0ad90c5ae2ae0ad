"""Calibrate the marginals by Platt scaling, allowing for accounts that have no counterpart.

Each fold is evaluated twice: as it is, and with its held-out pairs excluded, which simulates
unmatched accounts. The accounts that are not seeds are a mixture of the matchable and the
unmatched distribution, and the mixture weight is estimated by the method of moments.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from graphsec.analysis.linking.network import FloatArray, IntArray
from graphsec.analysis.linking.percolation.pairs import Pairs, build_certain_pairs

MIN_FITTED_PROBABILITY = 0.1  # lower values are too far below any threshold to inform the fit
MIN_EXPECTED_PRECISION = 0.8
MAX_THRESHOLD = 0.85


class FoldResult(NamedTuple):
    """One fold's marginals, before and after the exclusion of its held-out seeds."""

    held_out_seeds: IntArray
    marginals: Pairs
    unmatched_marginals: Pairs


class Calibration(NamedTuple):
    """The map p → min(p, σ(slope · logit(p) + intercept))."""

    slope: float
    intercept: float
    overlap: float  # the fraction of the smaller network's non-seed accounts with a counterpart

    def calibrate_pairs(self, pairs: Pairs) -> Pairs:
        """Apply the map. It is monotonic and raises no probability, so no sum comes to exceed 1."""
        scaled = expit(self.slope * _compute_logit(pairs.probability) + self.intercept)
        return pairs._replace(probability=np.minimum(pairs.probability, scaled.astype(np.float32)))


class TopScores(NamedTuple):
    """The maximum probability of each held-out account."""

    correct: FloatArray  # where the top pair is the true pair
    incorrect: FloatArray  # where it is not
    unmatched: FloatArray  # for all of the accounts, with the true pair excluded


def collect_top_scores(
    results: list[FoldResult], account_counts: tuple[int, int], sides: tuple[int, ...]
) -> TopScores:
    """Return the top scores of the held-out accounts on `sides`, over all folds."""
    correct, incorrect, unmatched = [], [], []
    for held_out_seeds, marginals, unmatched_marginals in results:
        true_pairs = build_certain_pairs(held_out_seeds)
        for side in sides:
            accounts, size = true_pairs.get_accounts(side), account_counts[side]
            maxima = marginals.compute_account_maxima(side, size)[accounts]
            is_correct = (marginals.get_probabilities(true_pairs.keys) == maxima) & (maxima > 0)
            correct.append(maxima[is_correct])
            incorrect.append(maxima[~is_correct])
            unmatched.append(unmatched_marginals.compute_account_maxima(side, size)[accounts])
    return TopScores(*map(np.concatenate, (correct, incorrect, unmatched)))


def fit_calibration(
    results: list[FoldResult], seeds: IntArray, account_counts: tuple[int, int]
) -> Calibration:
    """Estimate the overlap, and fit a logistic regression with unmatched accounts reweighted."""
    # The smaller network has the higher overlap, so its accounts are distributed more like seeds.
    side = int(account_counts[1] < account_counts[0])
    top_scores = collect_top_scores(results, account_counts, (side,))
    unlabelled_scores = [
        np.delete(
            result.marginals.compute_account_maxima(side, account_counts[side]), seeds[:, side]
        )
        for result in results
    ]
    overlap = _estimate_overlap(top_scores, np.concatenate(unlabelled_scores))

    probabilities = np.concatenate(top_scores)
    logits = _compute_logit(probabilities)
    counts = [len(scores) for scores in top_scores]
    signs = np.repeat([1, -1, -1], counts)
    class_weights = np.repeat([1, 1, (1 - overlap) / overlap], counts)
    sample_weights = class_weights * (probabilities > MIN_FITTED_PROBABILITY)

    def compute_loss(parameters: FloatArray) -> float:
        slope, intercept = parameters
        log_loss = -sample_weights @ log_expit(signs * (slope * logits + intercept))
        # The penalty regularises towards the identity, which matters with few seeds.
        return log_loss + 2 * (slope - 1) ** 2 + intercept**2 / 4

    slope, intercept = minimize(compute_loss, [1.0, 0.0], bounds=[(0.2, 3), (None, None)]).x
    return Calibration(slope, intercept, overlap)


def select_threshold(scores: FloatArray, true_pair_count: float) -> float:
    """Return the maximum expected F1 of `scores` as the threshold, rounded down to 0.01.

    The threshold is at most `MAX_THRESHOLD`. Its lower bound admits only scores above 0.5, and
    keeps the mean of the admitted scores at `MIN_EXPECTED_PRECISION` or more.
    """
    sorted_scores = -np.sort(-scores[scores > 0.5].astype(np.float64))
    proposed_counts, true_positives = np.arange(1, len(sorted_scores) + 1), np.cumsum(sorted_scores)
    f1_scores = 2 * true_positives / (np.maximum(true_pair_count, true_positives) + proposed_counts)
    is_precise = true_positives >= MIN_EXPECTED_PRECISION * proposed_counts
    min_threshold = np.min(sorted_scores[is_precise], initial=MIN_EXPECTED_PRECISION)
    threshold = np.clip(np.max(f1_scores, initial=0), min_threshold, MAX_THRESHOLD)
    return float(np.floor(100 * threshold) / 100)


def _estimate_overlap(top_scores: TopScores, unlabelled_scores: FloatArray) -> float:
    """Solve unlabelled = overlap · matchable + (1 − overlap) · unmatched, in second moments."""
    matchable_scores = np.concatenate([top_scores.correct, top_scores.incorrect])
    matchable, unmatched, unlabelled = (
        np.sum(scores**2) / max(len(scores), 1)
        for scores in (matchable_scores, top_scores.unmatched, unlabelled_scores)
    )
    return float(np.clip((unlabelled - unmatched) / max(matchable - unmatched, 1e-3), 0.02, 1))


def _compute_logit(probabilities: FloatArray) -> FloatArray:
    return logit(np.clip(probabilities, 1e-12, 1 - 1e-4, dtype=np.float64))
