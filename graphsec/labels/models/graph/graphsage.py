"""GraphSAGE (Hamilton et al., NIPS 2017) with several edge types, trained in mini-batches.

Each residual layer computes h′ = h + MLP(W₀ ĥ + Σₜ Wₜ mean(ĥ of the neighbours of edge type t)),
where ĥ = LayerNorm(h). Neighbours are sampled in NumPy, so that the compiled extensions of
torch-geometric are not needed.
"""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from graphsec.labels.models import torch_utils
from graphsec.labels.models.base import Reasons
from graphsec.labels.models.graph.adjacency import Adjacencies, sample_neighbours
from graphsec.labels.models.probabilities import compute_log_odds, compute_probabilities
from graphsec.labels.models.torch_utils import to_tensor
from graphsec.utils.geometric import SAGEConv

LAYER_COUNT = 2
TRAINING_FANOUT, INFERENCE_FANOUT = 10, 50  # sampled neighbours per node and edge type
INFERENCE_BATCH_SIZE = 4_096
MIN_EPOCHS, MAX_EPOCHS = 2, 40


@dataclass
class GraphData:
    """The nodes to classify. `skip_logits` are added to the network's output."""

    features: np.ndarray
    skip_logits: np.ndarray
    adjacencies: Adjacencies


@dataclass
class MessageBlock:
    """The sampled bipartite graph from which one layer computes the states of its target rows.

    Attributes:
        source_rows: The target rows and their sampled neighbours.
        target_indices: The index of each target row in `source_rows`.
        edge_indices: Per edge type, a [2, E] tensor of source indices and target indices.
    """

    source_rows: np.ndarray
    target_indices: Tensor
    edge_indices: list[Tensor]


def _sample_block(
    adjacencies: Adjacencies, rows: np.ndarray, rng: np.random.Generator | None
) -> MessageBlock:
    fanout = INFERENCE_FANOUT if rng is None else TRAINING_FANOUT
    samples = (sample_neighbours(matrix, rows, fanout, rng) for matrix in adjacencies.values())
    neighbours, edge_targets = zip(*samples, strict=True)
    source_rows, inverse = np.unique(np.concatenate([rows, *neighbours]), return_inverse=True)
    boundaries = np.cumsum([len(rows), *map(len, neighbours[:-1])])
    target_indices, *edge_sources = np.split(inverse, boundaries)
    edges = [to_tensor(np.stack(pair)) for pair in zip(edge_sources, edge_targets, strict=True)]
    return MessageBlock(source_rows, to_tensor(target_indices), edges)


class SageLayer(nn.Module):
    """Maps states of shape [sources, hidden_size] to [targets, hidden_size]."""

    stored_keys: ClassVar = {"self_projection": "own", "convolutions": "kinds", "mlp": "mix"}

    def __init__(self, hidden_size: int, edge_type_count: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(hidden_size)
        self.self_projection = nn.Linear(hidden_size, hidden_size)
        self.convolutions = nn.ModuleList(
            SAGEConv(hidden_size, hidden_size, root_weight=False, bias=False)
            for _ in range(edge_type_count)
        )
        self.mlp = nn.Sequential(
            nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden_size, hidden_size)
        )

    def forward(self, states: Tensor, block: MessageBlock) -> Tensor:
        sources = self.norm(states)
        targets = sources[block.target_indices]
        total = self.self_projection(targets)
        for convolution, edge_index in zip(self.convolutions, block.edge_indices, strict=True):
            if edge_index.numel():
                total = total + convolution((sources, targets), edge_index)
        return states[block.target_indices] + self.mlp(total)


class GraphSage(nn.Module):
    stored_keys: ClassVar = {"encoder": "encode", "classifier": "classify"}

    def __init__(
        self,
        feature_count: int,
        edge_type_count: int,
        class_count: int,
        hidden_size: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(feature_count, hidden_size), nn.GELU())
        self.layers = nn.ModuleList(
            SageLayer(hidden_size, edge_type_count, dropout) for _ in range(LAYER_COUNT)
        )
        self.classifier = nn.Linear(hidden_size, class_count)
        # The initial output equals `skip_logits`.
        nn.init.zeros_(self.classifier.weight)
        nn.init.zeros_(self.classifier.bias)

    def forward(
        self, data: GraphData, rows: np.ndarray, rng: np.random.Generator | None = None
    ) -> Tensor:
        """Return the logits of `rows`, from their sampled neighbourhoods."""
        blocks, source_rows = [], rows
        for _ in self.layers:
            blocks.append(_sample_block(data.adjacencies, source_rows, rng))
            source_rows = blocks[-1].source_rows
        states = self.encoder(to_tensor(data.features[source_rows]))
        for layer, block in zip(self.layers, reversed(blocks), strict=True):
            states = layer(states, block)
        return self.classifier(states) + to_tensor(data.skip_logits[rows])


def train_network(
    network: GraphSage,
    data: GraphData,
    rows: np.ndarray,
    targets: np.ndarray,
    class_weights: np.ndarray,
    *,
    steps: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
) -> None:
    """Train on `rows` for about `steps` steps, between `MIN_EPOCHS` and `MAX_EPOCHS` epochs."""
    rng = np.random.default_rng(seed)
    weights = to_tensor(class_weights.astype(np.float32))

    def compute_loss(batch: np.ndarray) -> Tensor:
        logits = network(data, rows[batch], rng)
        return functional.cross_entropy(logits, to_tensor(targets[batch]).long(), weights)

    torch_utils.train_network(
        network,
        compute_loss,
        len(rows),
        epochs=int(np.clip(steps // math.ceil(len(rows) / batch_size), MIN_EPOCHS, MAX_EPOCHS)),
        batch_size=batch_size,
        learning_rate=learning_rate,
        seed=seed,
    )


def predict_all_nodes(network: GraphSage, data: GraphData) -> np.ndarray:
    """Return the probabilities of all nodes. Layer-wise inference computes each state once."""

    def map_nodes(forward: torch_utils.BatchFunction) -> np.ndarray:
        return torch_utils.run_inference(
            network, forward, len(data.features), batch_size=INFERENCE_BATCH_SIZE
        )

    def apply_layer(layer: nn.Module, states: np.ndarray) -> np.ndarray:
        def forward(rows: np.ndarray) -> Tensor:
            block = _sample_block(data.adjacencies, rows, None)
            return layer(to_tensor(states[block.source_rows]), block)

        return map_nodes(forward)

    states = map_nodes(lambda rows: network.encoder(to_tensor(data.features[rows])))
    for layer in network.layers:
        states = apply_layer(layer, states)
    logits = map_nodes(lambda rows: network.classifier(to_tensor(states[rows])))
    return compute_probabilities(logits + data.skip_logits)


def predict_node(network: GraphSage, data: GraphData, row: int) -> np.ndarray:
    """Return the class probabilities of one node."""
    with torch.no_grad():
        return compute_probabilities(network(data, np.array([row])).cpu().numpy())[0]


def ablate_edge_types(network: GraphSage, data: GraphData, row: int, target: int) -> Reasons:
    """Return the decrease in the log-odds of `target` without each edge type that `row` has."""
    baseline = compute_log_odds(predict_node(network, data, row))[target]
    reasons = []
    for name, matrix in data.adjacencies.items():
        if matrix[[row]].nnz:
            ablated = replace(data, adjacencies=data.adjacencies | {name: csr_array(matrix.shape)})
            log_odds = compute_log_odds(predict_node(network, ablated, row))[target]
            reasons.append((name, float(baseline - log_odds)))
    return reasons
