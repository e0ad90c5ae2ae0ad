"""One cross-validation fold of the percolation, from which some seeds are held out."""

from dataclasses import dataclass

import numpy as np

from graphsec.analysis.linking.network import BoolArray, FloatArray, IntArray
from graphsec.analysis.linking.percolation.belief_propagation import compute_marginals
from graphsec.analysis.linking.percolation.model import TrainingBatch
from graphsec.analysis.linking.percolation.pair_features import (
    MIN_CANDIDATES,
    FeatureIndex,
    RoundFeatures,
)
from graphsec.analysis.linking.percolation.pairs import (
    EMPTY_PAIRS,
    Pairs,
    build_certain_pairs,
    merge_keys,
    search_keys,
    sum_pairs,
    unpack_keys,
)

UPDATE_RATE = 0.8  # the weight of a round's result in the marginals; below 1 to damp oscillation
MIN_RETAINED_PROBABILITY = 0.003  # a pair above it remains a candidate in the next round
MIN_SEARCH_AVAILABILITY = 0.1  # in large networks, accounts below it get no new candidates
MAX_CHOICE_SET_SIZE = 30


@dataclass
class Fold:
    """The state of one fold. Seeds are (n, 2) arrays of account indices."""

    index: FeatureIndex
    training_seeds: IntArray
    held_out_seeds: IntArray
    excluded_keys: IntArray  # sorted; these pairs are never candidates
    rng: np.random.Generator
    marginals: Pairs = EMPTY_PAIRS

    def build_features(self) -> RoundFeatures:
        """Return the features under the training seeds and the current marginals."""
        min_probability = 0.2 / self.index.candidate_count
        probable_pairs = self.marginals.select_rows(self.marginals.probability > min_probability)
        # The kernel identifies seeds by a probability of exactly 1.
        links = sum_pairs([probable_pairs, build_certain_pairs(self.training_seeds)], [0.9999, 1])
        return RoundFeatures(self.index, links, self.rng)

    def score_candidates(self, weights: FloatArray) -> tuple[Pairs, TrainingBatch]:
        """Return match probabilities under `weights`, and training rows for the held-out seeds."""
        round_features = self.build_features()
        pairs = self._find_candidates(round_features)
        held_out_masks = self._get_held_out_masks(pairs)
        is_training_row = held_out_masks[0] | held_out_masks[1]
        log_odds, features = round_features.score_pairs(pairs, weights, is_training_row)
        marginals = compute_marginals(pairs.a, pairs.b, log_odds, self.index.account_counts)

        feature_rows = np.cumsum(is_training_row) - 1
        true_pairs = build_certain_pairs(self.held_out_seeds)
        batches = []
        # An account on one side chooses among accounts on the other, subject to their availability.
        for side, availability in enumerate([marginals.availability_b, marginals.availability_a]):
            rows = np.flatnonzero(held_out_masks[side])
            offsets = np.log(availability[rows])
            is_true = true_pairs.get_probabilities(pairs.select_rows(rows).keys) > 0
            priorities = np.where(is_true, np.inf, log_odds[rows] + offsets)
            top, ranks = _select_choice_sets(pairs.get_accounts(side)[rows], priorities)
            top_features = features[feature_rows[rows[top]]]
            batches.append(TrainingBatch(top_features, offsets[top], is_true[top], ranks == 0))
        scores = pairs._replace(probability=marginals.probability.astype(np.float32))
        return scores, TrainingBatch(*map(np.concatenate, zip(*batches, strict=True)))

    def update_marginals(self, scores: Pairs) -> None:
        """Set the marginals to an exponential moving average of `scores`, and prune them."""
        previous = self.marginals.get_probabilities(scores.keys)
        average = UPDATE_RATE * scores.probability + (1 - UPDATE_RATE) * previous
        is_retained = average > MIN_RETAINED_PROBABILITY
        self.marginals = scores._replace(probability=average).select_rows(is_retained)

    def _find_candidates(self, round_features: RoundFeatures) -> Pairs:
        """Return the new and the retained candidates, each with its current marginal."""
        availabilities = []
        for side, size in enumerate(self.index.account_counts):
            accounts = self.marginals.get_accounts(side)
            confidence = np.bincount(accounts, self.marginals.probability**2, size)
            availabilities.append(np.maximum(1 - confidence, 0.05))
            availabilities[side][self.training_seeds[:, side]] = 0
        new_keys = merge_keys(round_features.find_candidates(*availabilities))
        new_pairs = unpack_keys(new_keys, np.zeros(len(new_keys)))
        availability = np.minimum(availabilities[0][new_pairs.a], availabilities[1][new_pairs.b])
        is_selected = availability > 0
        if self.index.candidate_count == MIN_CANDIDATES:
            # In large networks, score only the uncertain accounts and the training rows.
            is_training_row = np.logical_or(*self._get_held_out_masks(new_pairs))
            is_selected &= (availability > MIN_SEARCH_AVAILABILITY) | is_training_row
        keys = merge_keys(new_keys[is_selected], self.marginals.keys)
        is_excluded, _ = search_keys(self.excluded_keys, keys)
        keys = keys[~is_excluded]
        return unpack_keys(keys, self.marginals.get_probabilities(keys))

    def _get_held_out_masks(self, pairs: Pairs) -> list[BoolArray]:
        """Return, for each side, a mask of the `pairs` whose account there is held out."""
        return [
            np.isin(pairs.get_accounts(side), self.held_out_seeds[:, side], kind="table")
            for side in (0, 1)
        ]


def _select_choice_sets(accounts: IntArray, priorities: FloatArray) -> tuple[IntArray, IntArray]:
    """Return the indices and ranks of each account's top `MAX_CHOICE_SET_SIZE` rows, by account."""
    order = np.lexsort((-priorities, accounts))
    ranks = np.arange(len(order)) - np.searchsorted(accounts[order], accounts[order])
    is_selected = ranks < MAX_CHOICE_SET_SIZE
    return order[is_selected], ranks[is_selected]
