"""Witness detection with event-augmented attention, and its ablations.

A bidirectional LSTM encodes the post. Attention over the event category's TextRank keywords gives
an event vector, which is concatenated to each word's state. A second attention layer pools the
words, and the result is classified. An ensemble of such networks reduces the variance.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from graphsec.labels.models import torch_utils
from graphsec.labels.models.base import Reasons, Settings, sample_posts
from graphsec.labels.models.text.base import TextModel
from graphsec.labels.models.text.vocabulary import Vocabulary, WordEmbedding, get_word_mask
from graphsec.store import Store
from graphsec.text.textrank import extract_keywords
from graphsec.text.tokenisation import mask_tokens

HIDDEN_SIZE = 48
DROPOUT = 0.3
MAX_LENGTH = 48  # words per post
KEYWORD_COUNT = 20
MAX_KEYWORD_POSTS = 2_000  # per context
SAMPLE_SIZE = 50_000  # posts of the graph, from which keywords are extracted
ENSEMBLE_SIZE = 3
EPOCHS = 3
BATCH_SIZE = 64

# The group of posts whose keywords a post uses. The empty string means all posts.
CONTEXT = pl.coalesce("event_category", "event", pl.lit("")).alias("context")

# Applies a network to the posts at some row indices.
type NetworkFunction = Callable[[nn.Module, np.ndarray], tuple[Tensor, Tensor]]


class AttentionNetwork(nn.Module):
    stored_keys: ClassVar = {
        "embedding": "embed",
        "forward_lstm": "forwards",
        "backward_lstm": "backwards",
        "query_projection": "ask",
        "word_scorer": "weigh",
        "classifier": "classify",
    }

    def __init__(
        self,
        vocabulary_size: int,
        class_count: int,
        has_event_attention: bool,
        has_word_attention: bool,
    ) -> None:
        super().__init__()
        self.has_event_attention = has_event_attention
        self.has_word_attention = has_word_attention
        self.embedding = WordEmbedding(vocabulary_size, HIDDEN_SIZE, DROPOUT)
        self.forward_lstm = nn.LSTM(HIDDEN_SIZE, HIDDEN_SIZE, batch_first=True)
        self.backward_lstm = nn.LSTM(HIDDEN_SIZE, HIDDEN_SIZE, batch_first=True)
        self.query_projection = nn.Linear(2 * HIDDEN_SIZE, HIDDEN_SIZE)
        self.word_scorer = nn.Sequential(
            nn.Linear(3 * HIDDEN_SIZE, HIDDEN_SIZE), nn.Tanh(), nn.Linear(HIDDEN_SIZE, 1)
        )
        self.classifier = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(3 * HIDDEN_SIZE, class_count)
        )

    def forward(self, posts: Tensor, keywords: Tensor) -> tuple[Tensor, Tensor]:
        """Return the class logits and the words' attention weights, for batches of subword ids."""
        mask = get_word_mask(posts)
        states = self._encode_words(self.embedding(posts), mask)
        keys = self.embedding(keywords)
        mean_state, _ = _pool_by_attention(states, torch.zeros_like(states[..., 0]), mask)
        keyword_scores = (keys @ self.query_projection(mean_state)[..., None])[..., 0]
        event, _ = _pool_by_attention(
            keys, keyword_scores * self.has_event_attention, get_word_mask(keywords)
        )
        augmented = torch.cat([states, event[:, None].expand(-1, states.shape[1], -1)], dim=-1)
        word_scores = self.word_scorer(augmented)[..., 0] * self.has_word_attention
        pooled, weights = _pool_by_attention(augmented, word_scores, mask)
        return self.classifier(pooled), weights

    def _encode_words(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        # Reversing each text within its length keeps the padding last in both directions, and is
        # several times as fast as a packed sequence.
        indices = torch.arange(mask.shape[1], device=mask.device)
        reversal = torch.where(mask, mask.sum(1, keepdim=True) - 1 - indices, indices)[..., None]
        reversed_states, _ = self.backward_lstm(embeddings.take_along_dim(reversal, 1))
        backward_states = reversed_states.take_along_dim(reversal, 1)
        return torch.cat([self.forward_lstm(embeddings)[0], backward_states], dim=-1)


def _pool_by_attention(values: Tensor, scores: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Return the sum of `values` weighted by the masked softmax of `scores`, and the weights."""
    weights = scores.masked_fill(~mask, -torch.inf).softmax(dim=1)
    return (weights[:, None] @ values)[:, 0], weights


class AttentionModel(TextModel):
    """One ensemble for all event categories."""

    supports_fine_tuning = True
    input_columns = ("text", "event", "event_category")
    # A disabled attention layer is equivalent to mean pooling.
    has_event_attention: ClassVar[bool] = True
    has_word_attention: ClassVar[bool] = True

    vocabulary: Vocabulary

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.networks = nn.ModuleList()
        self.keywords: dict[str, list[str]] = {}
        self.sampled_posts: pl.DataFrame | None = None

    def read_context(self, store: Store) -> None:
        self.sampled_posts = sample_posts(store, SAMPLE_SIZE)

    def fit(self, inputs: pl.DataFrame, targets: np.ndarray) -> None:
        torch.manual_seed(self.settings.seed)
        is_fine_tuning = bool(self.networks)
        if not is_fine_tuning:
            self.vocabulary = Vocabulary.fit([mask_tokens(text) for text in inputs["text"]])
            self._build_networks()
        apply_network, lengths = self._encode_inputs(inputs)
        loss_function = torch_utils.create_balanced_loss(targets, len(self.settings.classes))

        def compute_loss(network: nn.Module, rows: np.ndarray) -> Tensor:
            return loss_function(apply_network(network, rows)[0], rows)

        for seed, network in enumerate(self.networks, self.settings.seed):
            torch_utils.train_network(
                network,
                partial(compute_loss, network),
                len(inputs),
                epochs=torch_utils.compute_epoch_count(len(inputs), BATCH_SIZE, EPOCHS),
                batch_size=BATCH_SIZE,
                learning_rate=1e-3 if is_fine_tuning else 4e-3,
                seed=seed,
                lengths=lengths,
            )
        self.keywords.clear()  # they depend on the current graph, and are not saved

    def predict(self, inputs: pl.DataFrame) -> np.ndarray:
        return self._run_ensemble(inputs)[0]

    def explain_predictions(self, inputs: pl.DataFrame, targets: np.ndarray) -> list[Reasons]:
        """Return each word's attention weight."""
        weights = self._run_ensemble(inputs)[1].tolist()
        return [
            list(zip(mask_tokens(text or ""), row, strict=False))
            for text, row in zip(inputs["text"], weights, strict=True)
        ]

    def _run_ensemble(self, inputs: pl.DataFrame) -> list[np.ndarray]:
        """Return the probabilities of the mean logits, and the mean attention weights."""
        apply_network, lengths = self._encode_inputs(inputs)

        def forward(rows: np.ndarray) -> Tensor:
            outputs = [apply_network(network, rows) for network in self.networks]
            logits, weights = (torch.stack(part).mean(0) for part in zip(*outputs, strict=True))
            padded_weights = nn.functional.pad(weights, (0, MAX_LENGTH - weights.shape[1]))
            return torch.cat([logits.softmax(dim=1), padded_weights], dim=1)

        output = torch_utils.run_inference(
            self.networks, forward, len(inputs), batch_size=256, lengths=lengths
        )
        return np.hsplit(output, [len(self.settings.classes)])

    def _encode_inputs(self, inputs: pl.DataFrame) -> tuple[NetworkFunction, np.ndarray]:
        """Return a function that applies a network to rows of `inputs`, and the posts' lengths."""
        texts = [mask_tokens(text or "") for text in inputs["text"]]
        posts = self.vocabulary.encode_texts(texts, MAX_LENGTH)
        contexts, row_contexts = np.unique(inputs.select(CONTEXT).to_series(), return_inverse=True)
        keywords = self.vocabulary.encode_texts(
            [self._get_keywords(context, inputs) for context in contexts], KEYWORD_COUNT
        )

        def apply_network(network: nn.Module, rows: np.ndarray) -> tuple[Tensor, Tensor]:
            return network(posts.get_batch(rows), keywords.get_batch(row_contexts[rows]))

        return apply_network, posts.lengths

    def _get_keywords(self, context: str, inputs: pl.DataFrame) -> list[str]:
        """Return the keywords of `context`, from the sampled posts or else from `inputs`."""
        if context not in self.keywords:
            is_in_context = CONTEXT.eq(context) | (context == "")
            posts = self.sampled_posts
            if posts is None or posts.filter(is_in_context).is_empty():
                posts = inputs
            texts = posts.filter(is_in_context)["text"].drop_nulls().unique().sort()
            sample = texts.gather_every(len(texts) // MAX_KEYWORD_POSTS + 1)
            self.keywords[context] = extract_keywords(sample, KEYWORD_COUNT)
        return self.keywords[context]

    def _build_networks(self) -> None:
        sizes = len(self.vocabulary), len(self.settings.classes)
        self.networks = nn.ModuleList(
            AttentionNetwork(*sizes, self.has_event_attention, self.has_word_attention)
            for _ in range(ENSEMBLE_SIZE)
        )

    def save(self, directory: Path) -> None:
        self.vocabulary.save(directory)
        torch_utils.save_weights(self.networks, directory / "networks.safetensors")

    def load(self, directory: Path) -> None:
        self.vocabulary = Vocabulary.load(directory)
        self._build_networks()
        torch_utils.load_weights(self.networks, directory / "networks.safetensors")


class NoEventAttentionModel(AttentionModel):
    has_event_attention = False


class NoWordAttentionModel(AttentionModel):
    has_word_attention = False


class PerCategoryAttentionModel(TextModel):
    """One model per event category. An unseen category gets the mean prediction of all models."""

    input_columns = AttentionModel.input_columns

    models: dict[str, AttentionModel]

    def fit(self, inputs: pl.DataFrame, targets: np.ndarray) -> None:
        categories = inputs["event_category"].fill_null("").to_numpy()
        self.models = {name: AttentionModel(self.settings) for name in np.unique(categories)}
        for name, model in self.models.items():
            model.fit(inputs.filter(categories == name), targets[categories == name])

    def predict(self, inputs: pl.DataFrame) -> np.ndarray:
        categories = inputs["event_category"].fill_null("").to_numpy()
        probabilities = np.zeros((len(inputs), len(self.settings.classes)))
        for name in np.unique(categories):
            mask = categories == name
            models = [self.models[name]] if name in self.models else self.models.values()
            predictions = [model.predict(inputs.filter(mask)) for model in models]
            probabilities[mask] = np.mean(predictions, axis=0)
        return probabilities

    def save(self, directory: Path) -> None:
        (directory / "categories.json").write_text(json.dumps(list(self.models)))
        for index, model in enumerate(self.models.values()):
            (directory / str(index)).mkdir()
            model.save(directory / str(index))

    def load(self, directory: Path) -> None:
        categories = json.loads((directory / "categories.json").read_text())
        self.models = {name: AttentionModel(self.settings) for name in categories}
        for index, model in enumerate(self.models.values()):
            model.load(directory / str(index))
