"""BiGCN, the bidirectional graph convolutional network for rumours (Bian et al., AAAI 2020).

One two-layer GCN propagates top-down through the forwarding tree, and another bottom-up. After each
layer, the root's state is concatenated to every post's state. The mean-pooled states of both
directions are classified, and training uses DropEdge. Unlike in the paper, the classifier also
receives the tree's statistics, and an ensemble reduces the variance between seeds.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, cast

import numpy as np
import polars as pl
import torch
from scipy.sparse import csr_matrix
from torch import Tensor, nn
from torch.nn import functional

from graphsec.labels.models import torch_utils
from graphsec.labels.models.base import Reasons
from graphsec.labels.models.graph.standardisation import Standardiser
from graphsec.labels.models.graph.tree_dataset import TreeDataset, TreeModel
from graphsec.labels.models.probabilities import compute_probabilities
from graphsec.labels.models.serialization import load_arrays, save_arrays
from graphsec.labels.models.torch_utils import to_tensor
from graphsec.text.features import TextFeatures
from graphsec.utils.geometric import GCNConv, dropout_edge, global_mean_pool

ENSEMBLE_SIZE = 3
HIDDEN_SIZE = 32
DROPOUT = 0.3
EDGE_DROPOUT = 0.2
EPOCHS = 6
BATCH_SIZE = 32
LEARNING_RATE = 0.003
ROOT_WEIGHT = 0.4  # at 1, a network overfits the root texts before it learns from the replies
MIN_DOCUMENT_FRACTION = 1e-4  # of the distinct texts; rarer n-grams are ignored
MAX_QUOTE_LENGTH = 60  # characters of a post, in an explanation


@dataclass
class TreeBatch:
    """Several trees as one disconnected graph."""

    tfidf: csr_matrix  # a row per post
    tree_indices: Tensor  # the tree of each post
    root_rows: Tensor  # the root of each tree
    edge_index: Tensor  # [2, E], from parent to child
    statistics: Tensor  # a row per tree


class DirectionalGcn(nn.Module):
    """The GCN of one direction. Maps [posts, HIDDEN_SIZE] to [trees, 2 * HIDDEN_SIZE]."""

    stored_keys: ClassVar = {"first_layer": "first", "second_layer": "second"}

    def __init__(self) -> None:
        super().__init__()
        self.first_layer = GCNConv(HIDDEN_SIZE, HIDDEN_SIZE)
        self.second_layer = GCNConv(2 * HIDDEN_SIZE, HIDDEN_SIZE)

    def forward(self, embeddings: Tensor, edge_index: Tensor, batch: TreeBatch) -> Tensor:
        edge_index, _ = dropout_edge(edge_index, EDGE_DROPOUT, training=self.training)
        hidden = self.first_layer(embeddings, edge_index)
        root_embeddings = embeddings[batch.root_rows][batch.tree_indices]
        augmented = torch.cat([hidden, root_embeddings], dim=1).relu()
        output = self.second_layer(augmented, edge_index).relu()
        pooled = global_mean_pool(output, batch.tree_indices)
        return torch.cat([pooled, hidden[batch.root_rows]], dim=1)


class BiGcn(nn.Module):
    stored_keys: ClassVar = {
        "embedding": "words",
        "top_down": "down",
        "bottom_up": "up",
        "classifier": "classify",
    }

    def __init__(self, ngram_count: int, statistic_count: int, class_count: int) -> None:
        super().__init__()
        # The product of the sparse TF-IDF rows with a weight matrix, shared by both directions.
        self.embedding = nn.EmbeddingBag(
            ngram_count, HIDDEN_SIZE, mode="sum", include_last_offset=True
        )
        nn.init.normal_(self.embedding.weight, std=0.01)
        self.top_down, self.bottom_up = DirectionalGcn(), DirectionalGcn()
        self.classifier = nn.Linear(4 * HIDDEN_SIZE + statistic_count, class_count)

    def embed_posts(self, batch: TreeBatch) -> Tensor:
        tfidf = batch.tfidf
        return self.embedding(*map(to_tensor, (tfidf.indices, tfidf.indptr, tfidf.data)))

    def forward(self, embeddings: Tensor, batch: TreeBatch) -> Tensor:
        top_down = self.top_down(embeddings, batch.edge_index, batch)
        bottom_up = self.bottom_up(embeddings, batch.edge_index.flip(0), batch)
        states = functional.dropout(torch.cat([top_down, bottom_up], dim=1), DROPOUT, self.training)
        return self.classifier(torch.cat([states, batch.statistics], dim=1))


class BiGcnEnsemble(nn.ModuleList):
    """The interface of `BiGcn` over several networks: concatenated embeddings and mean logits."""

    @property
    def members(self) -> list[BiGcn]:
        return cast("list[BiGcn]", list(self))

    def embed_posts(self, batch: TreeBatch) -> Tensor:
        return torch.cat([network.embed_posts(batch) for network in self.members], dim=1)

    def forward(self, embeddings: Tensor, batch: TreeBatch) -> Tensor:
        pairs = zip(self, embeddings.split(HIDDEN_SIZE, dim=1), strict=True)
        return torch.stack([network(columns, batch) for network, columns in pairs]).mean(0)


class EncodedTrees:
    """A `TreeDataset` that is vectorised once, for batching."""

    def __init__(
        self, trees: TreeDataset, features: TextFeatures, standardiser: Standardiser
    ) -> None:
        self.parents = trees.posts["parent"].cast(pl.Int64).fill_null(-1).to_numpy()
        self.tfidf = features.transform(trees.posts["text"])
        self.tfidf.data[np.repeat(self.parents < 0, np.diff(self.tfidf.indptr))] *= ROOT_WEIGHT
        self.offsets = trees.offsets
        self.statistics = standardiser.transform(trees.compute_statistics().to_numpy())

    def get_batch(self, trees: np.ndarray) -> TreeBatch:
        """Return the trees at the indices `trees`, with their posts renumbered from 0."""
        sizes = np.diff(self.offsets)[trees]
        root_rows = np.cumsum(sizes) - sizes
        tree_indices = np.repeat(np.arange(len(trees)), sizes)
        shifts = (self.offsets[trees] - root_rows)[tree_indices]
        rows = np.arange(len(tree_indices)) + shifts
        children = np.flatnonzero(self.parents[rows] >= 0)
        edge_index = np.stack([(self.parents[rows] - shifts)[children], children])
        tensors = map(to_tensor, (tree_indices, root_rows, edge_index, self.statistics[trees]))
        return TreeBatch(self.tfidf[rows], *tensors)


class RumourGnn(TreeModel):
    max_posts = 200
    chunk_size = 500

    features: TextFeatures
    standardiser: Standardiser
    ensemble: BiGcnEnsemble

    def fit(self, inputs: TreeDataset, targets: np.ndarray) -> None:
        texts = inputs.posts["text"].unique()
        self.features = TextFeatures.fit(texts, max(2, int(MIN_DOCUMENT_FRACTION * len(texts))))
        self.standardiser = Standardiser.fit(inputs.compute_statistics().to_numpy())
        torch.manual_seed(self.settings.seed)
        self._build_ensemble()
        encoded = EncodedTrees(inputs, self.features, self.standardiser)

        def compute_loss(network: BiGcn, trees: np.ndarray) -> Tensor:
            logits = _compute_logits(network, encoded.get_batch(trees))
            return functional.cross_entropy(logits, to_tensor(targets[trees]).long())

        for seed, network in enumerate(self.ensemble.members, ENSEMBLE_SIZE * self.settings.seed):
            torch_utils.train_network(
                network,
                partial(compute_loss, network),
                len(inputs),
                epochs=torch_utils.compute_epoch_count(len(inputs), BATCH_SIZE, EPOCHS),
                batch_size=BATCH_SIZE,
                learning_rate=LEARNING_RATE,
                seed=seed,
            )

    def predict(self, inputs: TreeDataset) -> np.ndarray:
        encoded = EncodedTrees(inputs, self.features, self.standardiser)
        logits = torch_utils.run_inference(
            self.ensemble,
            lambda trees: _compute_logits(self.ensemble, encoded.get_batch(trees)),
            len(inputs),
            batch_size=128,
        )
        return compute_probabilities(logits)

    def explain_predictions(self, inputs: TreeDataset, targets: np.ndarray) -> list[Reasons]:
        """Attribute the target's log-odds to the posts and statistics, by gradient times input."""
        encoded = EncodedTrees(inputs, self.features, self.standardiser)
        statistic_names = inputs.compute_statistics().columns
        role = pl.when(pl.col("parent").is_null()).then(pl.lit("root")).otherwise(pl.lit("reply"))
        text = pl.col("text").str.head(MAX_QUOTE_LENGTH).replace("", "(no text)")
        quotes = inputs.posts.select(role + ": " + text).to_series()
        reasons = []
        for tree, target in enumerate(targets.tolist()):
            batch = encoded.get_batch(np.array([tree]))
            embeddings = self.ensemble.embed_posts(batch)
            statistics = batch.statistics.requires_grad_()
            logits = self.ensemble(embeddings, batch)[0]
            other_logits = torch.cat([logits[:target], logits[target + 1 :]])
            embedding_gradient, statistic_gradient = torch.autograd.grad(
                logits[target] - other_logits.logsumexp(0), [embeddings, statistics]
            )
            weights = torch.cat(
                [(embedding_gradient * embeddings).sum(1), (statistic_gradient * statistics)[0]]
            )
            names = [*quotes.slice(encoded.offsets[tree], len(embeddings)), *statistic_names]
            totals: dict[str, float] = defaultdict(float)
            for name, weight in zip(names, weights.tolist(), strict=True):
                totals[name] += weight
            reasons.append(list(totals.items()))
        return reasons

    def _build_ensemble(self) -> None:
        sizes = len(self.features.buckets), len(self.standardiser.mean), len(self.settings.classes)
        self.ensemble = BiGcnEnsemble(BiGcn(*sizes) for _ in range(ENSEMBLE_SIZE))

    def save(self, directory: Path) -> None:
        save_arrays(self.features, directory / "features.npz")
        save_arrays(self.standardiser, directory / "scale.npz")
        torch_utils.save_weights(self.ensemble, directory / "bigcn.safetensors")

    def load(self, directory: Path) -> None:
        self.features = load_arrays(TextFeatures, directory / "features.npz")
        self.standardiser = load_arrays(Standardiser, directory / "scale.npz")
        self._build_ensemble()
        torch_utils.load_weights(self.ensemble, directory / "bigcn.safetensors")


def _compute_logits(network: BiGcn | BiGcnEnsemble, batch: TreeBatch) -> Tensor:
    return network(network.embed_posts(batch), batch)
