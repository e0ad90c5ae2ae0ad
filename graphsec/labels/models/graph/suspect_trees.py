"""The default suspect model: gradient-boosted trees on account features and neighbour means."""

import warnings
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np
import skops.io
from scipy.sparse import diags_array
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import InconsistentVersionWarning

from graphsec.labels.models.base import Reasons
from graphsec.labels.models.graph.account_dataset import AccountGraph, AccountModel
from graphsec.labels.models.graph.adjacency import compute_neighbour_means
from graphsec.labels.models.probabilities import compute_log_odds

# The prefix of the reasons in `Graph.why`, for each group of columns of `_aggregate_features`.
AGGREGATE_PREFIXES = (
    "",
    "neighbours: ",
    "close neighbours: ",
    "two ties away: ",
    "three ties away: ",
)
TRUSTED_TYPES = ["sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"]


def _aggregate_features(graph: AccountGraph, feature_names: list[str]) -> np.ndarray:
    """Return the features, then their 1-hop, degree-weighted 1-hop, 2-hop and 3-hop means."""
    adjacency = reduce(add, graph.adjacencies.values())
    # A low-degree neighbour is more informative than a hub, so it is weighted by 1 / degree.
    weighted_adjacency = adjacency @ diags_array(1 / adjacency.sum(axis=1).clip(1))
    features = graph.get_feature_matrix(feature_names)
    one_hop = compute_neighbour_means(adjacency, features)
    weighted_one_hop = compute_neighbour_means(weighted_adjacency, features)
    two_hop = compute_neighbour_means(adjacency, one_hop)
    three_hop = compute_neighbour_means(adjacency, two_hop)
    return np.hstack([features, one_hop, weighted_one_hop, two_hop, three_hop], dtype=np.float32)


class BoostedSuspectModel(AccountModel):
    feature_names: list[str]
    columns: np.ndarray  # the indices of the aggregated features that had a value in training
    medians: np.ndarray  # of those columns, in training
    classifier: HistGradientBoostingClassifier
    _cached_features: np.ndarray | None = None

    def set_graph(self, graph: AccountGraph) -> None:
        super().set_graph(graph)
        self._cached_features = None

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> None:
        self._cached_features = None
        self.feature_names = self.graph.select_varying_features(inputs)
        self.columns = np.flatnonzero(np.isfinite(self._get_features(inputs)).any(axis=0))
        features = self._get_features(inputs)[:, self.columns]
        self.medians = np.nanmedian(features, axis=0)
        self.classifier = HistGradientBoostingClassifier(
            max_iter=250,
            learning_rate=0.04,
            max_leaf_nodes=24,
            min_samples_leaf=int(np.clip(len(features) // 20, 1, 10)),
            l2_regularization=5,
            max_features=0.25,
            max_bins=127,
            early_stopping=False,
            random_state=self.settings.seed,
        ).fit(features, targets)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.classifier.predict_proba(self._get_features(inputs)[:, self.columns])

    def explain_predictions(self, inputs: np.ndarray, targets: np.ndarray) -> list[Reasons]:
        """Return the decrease in the target's log-odds with each feature at its median."""
        all_names = [
            prefix + name.replace("_", " ")
            for prefix in AGGREGATE_PREFIXES
            for name in self.feature_names
        ]
        names = [all_names[column] for column in self.columns]
        is_ablated = np.eye(len(names) + 1, len(names), k=-1, dtype=bool)  # row 0 is the baseline
        reasons = []
        for row, target in zip(self._get_features(inputs)[:, self.columns], targets, strict=True):
            variants = np.where(is_ablated, self.medians, row)
            log_odds = compute_log_odds(self.classifier.predict_proba(variants)[:, target])
            reasons.append(list(zip(names, (log_odds[0] - log_odds[1:]).tolist(), strict=True)))
        return reasons

    def _get_features(self, rows: np.ndarray) -> np.ndarray:
        if self._cached_features is None:
            self._cached_features = _aggregate_features(self.graph, self.feature_names)
        return self._cached_features[rows]

    def save(self, directory: Path) -> None:
        state = [self.feature_names, self.columns, self.medians, self.classifier]
        skops.io.dump(state, directory / "trees.skops")

    def load(self, directory: Path) -> None:
        # Models saved with scikit-learn 1.9 give the same scores with 1.10.
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            state = skops.io.load(directory / "trees.skops", trusted=TRUSTED_TYPES)
        self.feature_names, self.columns, self.medians, self.classifier = state
