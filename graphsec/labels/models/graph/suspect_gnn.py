"""GraphSAGE over accounts, with profile and behaviour features as input."""

import json
from pathlib import Path

import numpy as np
import torch

from graphsec.labels.models import torch_utils
from graphsec.labels.models.base import Reasons
from graphsec.labels.models.graph import graphsage
from graphsec.labels.models.graph.account_dataset import EDGE_TYPE_COUNT, AccountGraph, AccountModel
from graphsec.labels.models.graph.graphsage import GraphData, GraphSage
from graphsec.labels.models.graph.standardisation import Standardiser
from graphsec.labels.models.probabilities import compute_log_odds
from graphsec.labels.models.serialization import load_arrays, save_arrays

HIDDEN_SIZE = 48
DROPOUT = 0.1
STEPS = 400
BATCH_SIZE = 256
LEARNING_RATE = 0.01


class SuspectGnn(AccountModel):
    feature_names: list[str]
    standardiser: Standardiser
    network: GraphSage
    _cached_probabilities: np.ndarray | None = None

    def set_graph(self, graph: AccountGraph) -> None:
        super().set_graph(graph)
        self._cached_probabilities = None

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> None:
        self._cached_probabilities = None
        self.feature_names = self.graph.select_varying_features(inputs)
        self.standardiser = Standardiser.fit(self.graph.get_feature_matrix(self.feature_names))
        torch.manual_seed(self.settings.seed)
        self._build_network()
        graphsage.train_network(
            self.network,
            self._build_graph_data(),
            inputs,
            targets,
            np.ones(len(self.settings.classes)),
            steps=STEPS,
            batch_size=BATCH_SIZE,
            learning_rate=LEARNING_RATE,
            seed=self.settings.seed,
        )

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        if self._cached_probabilities is None:
            data = self._build_graph_data()
            self._cached_probabilities = graphsage.predict_all_nodes(self.network, data)
        return self._cached_probabilities[inputs]

    def explain_predictions(self, inputs: np.ndarray, targets: np.ndarray) -> list[Reasons]:
        """Return the decrease in the target's log-odds without each edge type and feature."""
        data = self._build_graph_data()
        return [
            graphsage.ablate_edge_types(self.network, data, row, target)
            + self._ablate_features(data, row, target)
            for row, target in zip(inputs.tolist(), targets.tolist(), strict=True)
        ]

    def _ablate_features(self, data: GraphData, row: int, target: int) -> Reasons:
        """Return the decrease in the log-odds of `target` with each feature at its mean."""
        features = data.features[row].copy()
        log_odds = []
        # The last variant is unmodified, so it also restores `data.features[row]`.
        for variant in features * (1 - np.eye(len(features) + 1, len(features))):
            data.features[row] = variant
            probabilities = graphsage.predict_node(self.network, data, row)
            log_odds.append(float(compute_log_odds(probabilities)[target]))
        *ablated_log_odds, baseline = log_odds
        return [
            (name.replace("_", " "), baseline - value)
            for name, value in zip(self.feature_names, ablated_log_odds, strict=True)
        ]

    def _build_graph_data(self) -> GraphData:
        features = self.standardiser.transform(self.graph.get_feature_matrix(self.feature_names))
        skip_logits = np.zeros((len(features), len(self.settings.classes)), np.float32)
        return GraphData(features, skip_logits, self.graph.adjacencies)

    def _build_network(self) -> None:
        feature_count, class_count = len(self.feature_names), len(self.settings.classes)
        self.network = GraphSage(feature_count, EDGE_TYPE_COUNT, class_count, HIDDEN_SIZE, DROPOUT)

    def save(self, directory: Path) -> None:
        (directory / "features.json").write_text(json.dumps(self.feature_names))
        save_arrays(self.standardiser, directory / "scale.npz")
        torch_utils.save_weights(self.network, directory / "sage.safetensors")

    def load(self, directory: Path) -> None:
        self.feature_names = json.loads((directory / "features.json").read_text())
        self.standardiser = load_arrays(Standardiser, directory / "scale.npz")
        self._build_network()
        torch_utils.load_weights(self.network, directory / "sage.safetensors")
