"""The outer loop of the percolation, which alternates between scoring pairs and fitting weights.

Several folds run in lockstep, each with different seeds held out. A fold's weights are fitted only
on the other folds' held-out seeds (cross-fitting), so its held-out seeds are a valid test set.
"""

import os
from collections import deque
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from graphsec import progress
from graphsec.analysis.linking.network import FloatArray, IntArray
from graphsec.analysis.linking.percolation.calibration import (
    FoldResult,
    collect_top_scores,
    fit_calibration,
    select_threshold,
)
from graphsec.analysis.linking.percolation.fold import Fold
from graphsec.analysis.linking.percolation.model import TrainingBatch, fit_weights
from graphsec.analysis.linking.percolation.pair_features import FeatureIndex
from graphsec.analysis.linking.percolation.pairs import (
    EMPTY_PAIRS,
    Pairs,
    average_pairs,
    build_certain_pairs,
    merge_keys,
)

MAX_ROUNDS = 16
AVERAGED_ROUNDS = 4
UNMATCHED_ROUNDS = 2
MAX_FOLDS = 8
TARGET_HELD_OUT_COUNT = 500  # per fold; more rows hardly improve the weights
CONVERGENCE_TOLERANCE = 0.02  # the relative growth of Σ probability² over AVERAGED_ROUNDS rounds
MIN_PROBABILITY = 1e-6


@dataclass(frozen=True)
class PercolationResult:
    """The calibrated `scores` of pairs of non-seed accounts, and the model that produced them."""

    scores: Pairs
    threshold: float  # the recommended minimum score of a proposal
    overlap: float
    round_count: int
    _fold_results: list[FoldResult]  # calibrated
    _final_fold: Fold
    _weights: FloatArray
    _baseline_features: FloatArray  # the mean over the held-out accounts' false candidates

    def compute_held_out_metrics(self, threshold: float) -> tuple[float | None, float]:
        """Return the precision and the recall at `threshold` on the held-out accounts."""
        account_counts = self._final_fold.index.account_counts
        top_scores = collect_top_scores(self._fold_results, account_counts, (0, 1))
        true_positives = np.sum(top_scores.correct >= threshold)
        predicted_count = true_positives + np.sum(top_scores.incorrect >= threshold)
        precision = float(true_positives / predicted_count) if predicted_count else None
        return precision, float(true_positives / len(top_scores.unmatched))

    def compute_contributions(self, pairs: Pairs) -> pl.DataFrame:
        """Return one column per feature group: Σ weight · (feature − baseline), in log-odds."""
        round_features = self._final_fold.build_features()
        groups = np.array([feature.group for feature in round_features.iter_features(EMPTY_PAIRS)])
        group_names = list(dict.fromkeys(groups[1:].tolist()))  # without the intercept
        group_weights = self._weights[:, None] * (groups[:, None] == np.array(group_names))
        pairs = pairs._replace(probability=self._final_fold.marginals.get_probabilities(pairs.keys))
        _, features = round_features.score_pairs(pairs, self._weights, np.ones(len(pairs.a), bool))
        contributions = (features - self._baseline_features) @ group_weights
        return pl.DataFrame(contributions, schema=group_names, orient="row")


def run_percolation(
    index: FeatureIndex, seeds: IntArray, excluded_pairs: IntArray, random_seed: int
) -> PercolationResult:
    """Score pairs of accounts. `seeds` and `excluded_pairs` are (n, 2) arrays of indices."""
    rng = np.random.default_rng(random_seed)
    excluded_keys = build_certain_pairs(excluded_pairs).keys
    folds = _create_folds(index, rng.permutation(seeds), excluded_keys, rng)
    thread_count = min(len(folds), os.cpu_count() or 1)
    with ThreadPoolExecutor(thread_count) as pool, threadpool_limits(1):
        marginals, weights, batches, round_count = _train_folds(folds, pool)
        unmatched_marginals = list(pool.map(_simulate_unmatched_accounts, folds, weights))
        # The final fold continues from the folds' mean marginals and weights, with every seed.
        mean_marginals = _drop_seed_accounts(average_pairs(marginals), seeds)
        final_fold = replace(folds[0], training_seeds=seeds, marginals=mean_marginals)
        mean_weights = np.mean(weights, axis=0)
        final_scores = _run_inference_rounds(final_fold, mean_weights, len(folds) // 2)
    held_out_seeds = [fold.held_out_seeds for fold in folds]
    results = list(map(FoldResult, held_out_seeds, marginals, unmatched_marginals, strict=True))
    calibration = fit_calibration(results, seeds, index.account_counts)

    calibrate_pairs = calibration.calibrate_pairs
    calibrated_results = [
        FoldResult(held_out, calibrate_pairs(matchable), calibrate_pairs(unmatched))
        for held_out, matchable, unmatched in results
    ]
    estimates = [
        average_pairs([result.marginals for result in calibrated_results]),
        calibrate_pairs(average_pairs(final_scores)),
    ]
    scores = _drop_seed_accounts(average_pairs(estimates), seeds)
    true_pair_count = calibration.overlap * (min(index.account_counts) - len(seeds))
    false_features = np.concatenate([batch.features[~batch.is_true] for batch in batches])
    return PercolationResult(
        scores,
        select_threshold(scores.probability, true_pair_count),
        calibration.overlap,
        round_count,
        calibrated_results,
        final_fold,
        mean_weights,
        false_features.sum(axis=0) / max(len(false_features), 1),
    )


def _create_folds(
    index: FeatureIndex, seeds: IntArray, excluded_keys: IntArray, rng: np.random.Generator
) -> list[Fold]:
    """Partition the shuffled `seeds`. Smaller networks get more folds, which reduces variance."""
    min_folds = 2 if len(seeds) >= 4 * TARGET_HELD_OUT_COUNT else 4
    fold_count = int(np.clip(2 * (32_000 // sum(index.account_counts)), min_folds, MAX_FOLDS))
    partition_count = max(fold_count, len(seeds) // TARGET_HELD_OUT_COUNT)
    partitions = np.arange(len(seeds)) % partition_count
    return [
        Fold(index, seeds[partitions != k], seeds[partitions == k], excluded_keys, fold_rng)
        for k, fold_rng in enumerate(rng.spawn(fold_count))
    ]


def _train_folds(
    folds: list[Fold], pool: Executor
) -> tuple[list[Pairs], list[FloatArray], list[TrainingBatch], int]:
    """Run rounds until convergence, or for `MAX_ROUNDS`.

    Return each fold's mean scores over the last `AVERAGED_ROUNDS`, its weights and its last
    training batch, and the number of rounds.
    """
    features = folds[0].build_features().iter_features(EMPTY_PAIRS)
    prior = np.array([feature.prior for feature in features], np.float32)
    weights = [prior] * len(folds)
    recent_scores: deque[list[Pairs]] = deque(maxlen=AVERAGED_ROUNDS)
    squared_sums: deque[float | np.floating] = deque(maxlen=AVERAGED_ROUNDS)
    with progress.show_progress("Linking", MAX_ROUNDS + 1) as advance_progress:
        for round_index in range(MAX_ROUNDS + 1):
            results = list(pool.map(Fold.score_candidates, folds, weights))
            scores, batches = [pairs for pairs, _ in results], [batch for _, batch in results]
            training_sets = [batches[:k] + batches[k + 1 :] for k in range(len(folds))]
            weights = list(pool.map(fit_weights, training_sets, [prior] * len(folds), weights))
            advance_progress(1)
            if round_index == 0:
                continue  # its scores come from the prior weights, and serve only for training
            list(pool.map(Fold.update_marginals, folds, scores))
            recent_scores.append([_prune_pairs(pairs) for pairs in scores])
            squared_sums.append(sum(np.sum(pairs.probability**2) for pairs in scores))
            has_converged = squared_sums[-1] <= squared_sums[0] * (1 + CONVERGENCE_TOLERANCE)
            if len(squared_sums) == AVERAGED_ROUNDS and has_converged:
                break
    mean_scores = [average_pairs(list(rounds)) for rounds in zip(*recent_scores, strict=True)]
    return mean_scores, weights, batches, round_index


def _simulate_unmatched_accounts(fold: Fold, weights: FloatArray) -> Pairs:
    """Return the scores after `UNMATCHED_ROUNDS` with the held-out pairs excluded."""
    excluded_keys = merge_keys(fold.excluded_keys, build_certain_pairs(fold.held_out_seeds).keys)
    marginals = fold.marginals.select_rows(~np.isin(fold.marginals.keys, excluded_keys))
    fold = replace(fold, excluded_keys=excluded_keys, marginals=marginals)
    return _run_inference_rounds(fold, weights, UNMATCHED_ROUNDS)[-1]


def _run_inference_rounds(fold: Fold, weights: FloatArray, round_count: int) -> list[Pairs]:
    """Advance `fold` by `round_count` rounds with fixed `weights`, and return their scores."""
    scores_by_round = []
    for _ in range(round_count):
        scores, _batch = fold.score_candidates(weights)
        fold.update_marginals(scores)
        scores_by_round.append(_prune_pairs(scores))
    return scores_by_round


def _prune_pairs(pairs: Pairs) -> Pairs:
    return pairs.select_rows(pairs.probability > MIN_PROBABILITY)


def _drop_seed_accounts(pairs: Pairs, seeds: IntArray) -> Pairs:
    return pairs.select_rows(~np.isin(pairs.a, seeds[:, 0]) & ~np.isin(pairs.b, seeds[:, 1]))
