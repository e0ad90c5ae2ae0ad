"""Combine the neighbour, attribute and trajectory features, and their candidate pairs."""

from collections.abc import Collection, Iterator

import numpy as np

from graphsec.analysis.linking.network import BoolArray, FloatArray, IntArray, Network
from graphsec.analysis.linking.percolation.attribute_features import AttributeIndex
from graphsec.analysis.linking.percolation.candidates import compute_dot_products
from graphsec.analysis.linking.percolation.model import Feature
from graphsec.analysis.linking.percolation.neighbour_features import (
    NeighbourFeatures,
    NeighbourIndex,
)
from graphsec.analysis.linking.percolation.pairs import Pairs, merge_keys

CHUNK_SIZE = 100_000  # pairs whose features are in memory at once
CANDIDATE_BUDGET = 170_000  # over all accounts, so that smaller networks get more per account
MIN_CANDIDATES, MAX_CANDIDATES = 6, 30  # per account


class FeatureIndex:
    """The data for features that is constant across rounds.

    `trajectory_embeddings` holds one vector per account of each network.
    """

    def __init__(
        self,
        networks: tuple[Network, Network],
        seeds: IntArray,
        excluded_groups: Collection[str] = (),
        trajectory_embeddings: tuple[FloatArray, FloatArray] | None = None,
    ) -> None:
        self.account_counts = networks[0].account_count, networks[1].account_count
        self.candidate_count = int(
            np.clip(CANDIDATE_BUDGET / sum(self.account_counts), MIN_CANDIDATES, MAX_CANDIDATES)
        )
        has_edges = all(network.edges.height for network in networks)
        self.neighbours = NeighbourIndex(networks, seeds) if has_edges else None
        self.attributes = AttributeIndex(networks, excluded_groups)
        self.trajectory_embeddings = trajectory_embeddings
        self.attribute_candidates = merge_keys(
            self.attributes.find_candidates(self.candidate_count // 2 + 1)
        )

    @property
    def is_empty(self) -> bool:
        """Whether neither edges nor attributes can generate a candidate."""
        return self.neighbours is None and not len(self.attribute_candidates)


class RoundFeatures:
    """The candidates and features of one round, conditional on the probabilities in `links`."""

    def __init__(self, index: FeatureIndex, links: Pairs, rng: np.random.Generator) -> None:
        self._index = index
        projection_size = 8 * index.candidate_count
        self._neighbour_features = (
            NeighbourFeatures(index.neighbours, links, projection_size, rng)
            if index.neighbours
            else None
        )

    def find_candidates(self, availability_a: FloatArray, availability_b: FloatArray) -> IntArray:
        """Return keys, with duplicates. Availability in [0, 1] scales an account's search score."""
        if self._neighbour_features is None:
            return self._index.attribute_candidates
        neighbour_candidates = self._neighbour_features.find_candidates(
            availability_a, availability_b, self._index.candidate_count
        )
        return np.concatenate([self._index.attribute_candidates, neighbour_candidates])

    def iter_features(self, pairs: Pairs) -> Iterator[Feature]:
        """Yield the intercept, and then every other feature of `pairs`, in a fixed order."""
        yield Feature("", np.ones(len(pairs.a), np.float32), prior=-5.0)
        if self._neighbour_features:
            yield from self._neighbour_features.iter_features(pairs)
        yield from self._index.attributes.iter_features(pairs)
        if embeddings := self._index.trajectory_embeddings:
            logits = compute_dot_products(*embeddings, pairs.a, pairs.b)
            yield Feature("trajectory", logits, prior=0.1)

    def score_pairs(
        self, pairs: Pairs, weights: FloatArray, feature_mask: BoolArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return each pair's log-odds, and the feature rows of the pairs in `feature_mask`."""
        log_odds = np.zeros(len(pairs.a), np.float32)
        blocks = [np.zeros((len(weights), 0), np.float32)]
        for start in range(0, len(pairs.a), CHUNK_SIZE):
            chunk = slice(start, start + CHUNK_SIZE)
            rows, columns = np.flatnonzero(feature_mask[chunk]), []
            features = self.iter_features(pairs.select_rows(chunk))
            for weight, feature in zip(weights, features, strict=True):
                log_odds[chunk] += weight * feature.values
                columns.append(feature.values[rows])
            blocks.append(np.array(columns, np.float32))
        return log_odds, np.hstack(blocks).T
