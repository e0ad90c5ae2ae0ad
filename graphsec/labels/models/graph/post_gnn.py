"""GraphSAGE over posts, stacked on the linear text model.

The node features are the linear model's logits. A skip connection adds them to the output too, so
an isolated post is classified by its text, and the network learns only the residual.

The linear model is overconfident on its training set. The network is therefore trained on
out-of-fold logits: for each fold, a copy of the test rows' neighbourhood is scored by a linear
model that was fitted to the other folds.
"""

from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.sparse import block_diag

from graphsec.errors import InputError
from graphsec.labels.cross_validation import create_stacking_folds
from graphsec.labels.models import torch_utils
from graphsec.labels.models.base import Model, Reasons
from graphsec.labels.models.graph import graphsage
from graphsec.labels.models.graph.adjacency import find_neighbourhood, find_row_indices
from graphsec.labels.models.graph.graphsage import GraphData, GraphSage
from graphsec.labels.models.graph.post_graph import EDGE_TYPE_COUNT, PostGraph, read_post_graph
from graphsec.labels.models.graph.standardisation import Standardiser
from graphsec.labels.models.serialization import load_arrays, save_arrays
from graphsec.labels.models.text.linear import LinearTextModel
from graphsec.store import Store

TEXT_BATCH_SIZE = 20_000
CLASS_WEIGHT_EXPONENT = 0.5  # 1 would balance the classes fully, and overpredict the rare ones
HIDDEN_SIZE = 32
DROPOUT = 0.3
STEPS = 100
BATCH_SIZE = 128
LEARNING_RATE = 0.003


class PostGnn(Model[pl.DataFrame]):
    reads_neighbours = True

    graph: PostGraph
    linear: LinearTextModel
    standardiser: Standardiser
    network: GraphSage
    _cached_probabilities: np.ndarray | None = None

    def read_context(self, store: Store) -> None:
        self.graph, self._cached_probabilities = read_post_graph(store), None

    def read_inputs(self, store: Store, items: pl.DataFrame) -> pl.DataFrame:
        return items

    def fit(self, inputs: pl.DataFrame, targets: np.ndarray) -> None:
        self._cached_probabilities = None
        self.linear = self._fit_linear_model(inputs, targets)
        data, rows, example_indices = self._build_out_of_fold_data(inputs, targets)
        self.standardiser = Standardiser.fit(data.features)
        data.features = self.standardiser.transform(data.features)
        torch.manual_seed(self.settings.seed)
        self._build_network()
        graphsage.train_network(
            self.network,
            data,
            rows,
            targets[example_indices],
            np.bincount(targets) ** -CLASS_WEIGHT_EXPONENT,
            steps=STEPS,
            batch_size=BATCH_SIZE,
            learning_rate=LEARNING_RATE,
            seed=self.settings.seed,
        )

    def _build_out_of_fold_data(
        self, inputs: pl.DataFrame, targets: np.ndarray
    ) -> tuple[GraphData, np.ndarray, np.ndarray]:
        """Return the union of the folds' subgraphs, its labelled rows, and their input indices."""
        labelled_rows = self._find_rows(inputs)
        folds = create_stacking_folds(inputs["text"], targets, self.settings.seed)
        if not folds:
            raise InputError("The gnn model needs more labels; add some, or use the default model.")
        subgraphs, rows, offset = [], [], 0
        for train_indices, test_indices in folds:
            test_rows = labelled_rows[test_indices]
            neighbourhood = self._find_neighbourhood(test_rows)
            linear = self._fit_linear_model(inputs[train_indices], targets[train_indices])
            subgraphs.append(self._build_subgraph(linear, neighbourhood))
            rows.append(offset + np.searchsorted(neighbourhood, test_rows))
            offset += len(neighbourhood)
        data = GraphData(
            np.vstack([subgraph.features for subgraph in subgraphs]),
            np.vstack([subgraph.skip_logits for subgraph in subgraphs]),
            {
                name: block_diag([subgraph.adjacencies[name] for subgraph in subgraphs], "csr")
                for name in self.graph.adjacencies
            },
        )
        return data, np.concatenate(rows), np.concatenate([indices for _, indices in folds])

    def predict(self, inputs: pl.DataFrame) -> np.ndarray:
        if self._cached_probabilities is None:
            data = self._build_standardised_subgraph(np.arange(len(self.graph.nodes)))
            self._cached_probabilities = graphsage.predict_all_nodes(self.network, data)
        return self._cached_probabilities[self._find_rows(inputs)]

    def explain_predictions(self, inputs: pl.DataFrame, targets: np.ndarray) -> list[Reasons]:
        """Return the linear model's word weights, and the contribution of each edge type."""
        rows = self._find_rows(inputs)
        neighbourhood = self._find_neighbourhood(rows)
        data = self._build_standardised_subgraph(neighbourhood)
        word_reasons = self.linear.explain_predictions(inputs, targets)
        subgraph_rows = np.searchsorted(neighbourhood, rows)
        return [
            reasons + graphsage.ablate_edge_types(self.network, data, row, target)
            for reasons, row, target in zip(word_reasons, subgraph_rows, targets, strict=True)
        ]

    def _find_rows(self, items: pl.DataFrame) -> np.ndarray:
        return find_row_indices(items["node"].to_numpy(), self.graph.nodes)

    def _find_neighbourhood(self, rows: np.ndarray) -> np.ndarray:
        return find_neighbourhood(self.graph.adjacencies, rows, graphsage.LAYER_COUNT)

    def _fit_linear_model(self, inputs: pl.DataFrame, targets: np.ndarray) -> LinearTextModel:
        linear = LinearTextModel(self.settings)
        linear.fit(inputs, targets)
        return linear

    def _build_subgraph(self, linear: LinearTextModel, rows: np.ndarray) -> GraphData:
        """Return the subgraph induced by `rows`, with the logits of `linear` as its features."""
        batches = np.array_split(rows, len(rows) // TEXT_BATCH_SIZE + 1)
        logits = np.vstack([linear.compute_logits(self.graph.texts[batch]) for batch in batches])
        adjacencies = {
            name: matrix[rows][:, rows] for name, matrix in self.graph.adjacencies.items()
        }
        return GraphData(logits, logits, adjacencies)

    def _build_standardised_subgraph(self, rows: np.ndarray) -> GraphData:
        data = self._build_subgraph(self.linear, rows)
        data.features = self.standardiser.transform(data.features)
        return data

    def _build_network(self) -> None:
        class_count = len(self.settings.classes)
        self.network = GraphSage(class_count, EDGE_TYPE_COUNT, class_count, HIDDEN_SIZE, DROPOUT)

    def save(self, directory: Path) -> None:
        self.linear.save(directory)
        save_arrays(self.standardiser, directory / "scale.npz")
        torch_utils.save_weights(self.network, directory / "sage.safetensors")

    def load(self, directory: Path) -> None:
        self.linear = LinearTextModel(self.settings)
        self.linear.load(directory)
        self.standardiser = load_arrays(Standardiser, directory / "scale.npz")
        self._build_network()
        torch_utils.load_weights(self.network, directory / "sage.safetensors")
