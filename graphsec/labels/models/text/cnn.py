"""Topic classification with a deep CNN, and its baselines: a plain CNN and a feed-forward network.

The deep CNN convolves the states of an LSTM language model. Its classifier also receives the post's
LDA topic mixture, and the language model's state at the end token. LDA and the language model are
trained on labelled and unlabelled posts.
"""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from graphsec.labels.models import torch_utils
from graphsec.labels.models.base import sample_posts
from graphsec.labels.models.probabilities import compute_probabilities
from graphsec.labels.models.serialization import load_arrays, save_arrays
from graphsec.labels.models.text.base import TextModel
from graphsec.labels.models.text.language_model import END_TOKEN, START_TOKEN, LanguageModel
from graphsec.labels.models.text.vocabulary import Vocabulary, WordEmbedding, get_word_mask
from graphsec.store import Store
from graphsec.text.lda import Lda, fit_lda
from graphsec.text.tokenisation import STOP_WORDS, extract_content_words, mask_tokens

EMBEDDING_SIZE = 128
MAX_LENGTH = 64  # tokens per post, including the start and end tokens
KERNEL_SIZES = (1, 2, 3)
FILTER_COUNT = 64  # per kernel size
CHANNEL_COUNT = FILTER_COUNT * len(KERNEL_SIZES)
TOPIC_COUNT = 30
SUBWORD_DROPOUT = 0.4
EPOCHS = 6
BATCH_SIZE = 64
SAMPLE_SIZE = 50_000  # unlabelled posts


def _tokenise_texts(texts: pl.Series) -> list[list[str]]:
    """Return each text's words without stop words, truncated, between start and end tokens."""
    word_lists = (
        [word for word in mask_tokens(text or "") if word not in STOP_WORDS] for text in texts
    )
    return [[START_TOKEN, *words[: MAX_LENGTH - 2], END_TOKEN] for words in word_lists]


class ConvolutionalEncoder(nn.Module):
    """Parallel convolutions of `KERNEL_SIZES`, `depth` residual layers, and global max pooling."""

    stored_keys: ClassVar = {"input_layers": "first", "residual_layers": "deeper"}

    def __init__(self, depth: int) -> None:
        super().__init__()
        self.input_layers = nn.ModuleList(
            nn.Conv1d(EMBEDDING_SIZE, FILTER_COUNT, size, padding=size - 1) for size in KERNEL_SIZES
        )
        self.residual_layers = nn.ModuleList(
            nn.Conv1d(CHANNEL_COUNT, CHANNEL_COUNT, 3, padding=1, groups=len(KERNEL_SIZES))
            for _ in range(depth)
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        # Padding is zeroed after each layer, so that a post's score is independent of its batch.
        mask = mask[:, None]
        inputs = vectors.transpose(1, 2) * mask
        outputs = [layer(inputs)[..., : mask.shape[2]] for layer in self.input_layers]
        feature_maps = torch.cat(outputs, dim=1).relu() * mask
        for layer in self.residual_layers:
            feature_maps = (feature_maps + layer(feature_maps)).relu() * mask
        return feature_maps.amax(dim=2)


def _build_classifier(input_size: int, class_count: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(0.5), nn.Linear(input_size, class_count))


class DeepCnnNetwork(nn.Module):
    stored_keys: ClassVar = {
        "language_model": "language",
        "encoder": "convolve",
        "classifier": "classify",
    }

    def __init__(self, vocabulary_size: int, class_count: int) -> None:
        super().__init__()
        self.language_model = LanguageModel(vocabulary_size, EMBEDDING_SIZE, SUBWORD_DROPOUT)
        self.encoder = ConvolutionalEncoder(depth=2)
        self.classifier = _build_classifier(
            CHANNEL_COUNT + EMBEDDING_SIZE + TOPIC_COUNT, class_count
        )

    def forward(self, subword_ids: Tensor, topic_mixtures: Tensor) -> Tensor:
        states, mask = self.language_model(subword_ids), get_word_mask(subword_ids)
        final_states = states.take_along_dim(mask.sum(dim=1)[:, None, None] - 1, dim=1)[:, 0]
        features = [self.encoder(states, mask), final_states, topic_mixtures]
        return self.classifier(torch.cat(features, dim=1))


class PlainCnnNetwork(nn.Module):
    stored_keys: ClassVar = {"embedding": "embed", "encoder": "convolve", "classifier": "classify"}

    def __init__(self, vocabulary_size: int, class_count: int) -> None:
        super().__init__()
        self.embedding = WordEmbedding(vocabulary_size, EMBEDDING_SIZE, SUBWORD_DROPOUT)
        self.encoder = ConvolutionalEncoder(depth=0)
        self.classifier = _build_classifier(CHANNEL_COUNT, class_count)

    def forward(self, subword_ids: Tensor) -> Tensor:
        features = self.encoder(self.embedding(subword_ids), get_word_mask(subword_ids))
        return self.classifier(features)


class FeedForwardNetwork(nn.Module):
    stored_keys: ClassVar = {"embedding": "embed", "classifier": "classify"}

    def __init__(self, vocabulary_size: int, class_count: int) -> None:
        super().__init__()
        self.embedding = WordEmbedding(vocabulary_size, EMBEDDING_SIZE, SUBWORD_DROPOUT)
        self.classifier = nn.Sequential(
            nn.Linear(EMBEDDING_SIZE, EMBEDDING_SIZE),
            nn.ReLU(),
            _build_classifier(EMBEDDING_SIZE, class_count),
        )

    def forward(self, subword_ids: Tensor) -> Tensor:
        word_counts = get_word_mask(subword_ids).sum(dim=1, keepdim=True)
        return self.classifier(self.embedding(subword_ids).sum(dim=1) / word_counts)


class WordSequenceModel(TextModel):
    """A model that applies one network to a post's sequence of words."""

    vocabulary: Vocabulary
    network: nn.Module

    @abstractmethod
    def _build_network(self) -> nn.Module:
        """Return an untrained network for the vocabulary and the classes."""

    def _initialise_model(self, texts: pl.Series) -> None:
        """Create the vocabulary and the network, before supervised training."""
        self.vocabulary = Vocabulary.fit(_tokenise_texts(texts))
        self.network = self._build_network()

    def _compute_auxiliary_inputs(self, texts: pl.Series) -> list[np.ndarray]:
        """Return the network's arguments after the subword ids, each with a row per text."""
        return []

    def _encode_inputs(self, texts: pl.Series) -> tuple[torch_utils.BatchFunction, np.ndarray]:
        """Return a function that computes the logits for rows of `texts`, and their lengths."""
        posts = self.vocabulary.encode_texts(_tokenise_texts(texts), MAX_LENGTH)
        auxiliary_inputs = self._compute_auxiliary_inputs(texts)

        def forward(rows: np.ndarray) -> Tensor:
            tensors = (torch_utils.to_tensor(array[rows]) for array in auxiliary_inputs)
            return self.network(posts.get_batch(rows), *tensors)

        return forward, posts.lengths

    def fit(self, inputs: pl.DataFrame, targets: np.ndarray) -> None:
        torch.manual_seed(self.settings.seed)
        self._initialise_model(inputs["text"])
        forward, lengths = self._encode_inputs(inputs["text"])
        loss_function = torch_utils.create_balanced_loss(targets, len(self.settings.classes))
        torch_utils.train_network(
            self.network,
            lambda rows: loss_function(forward(rows), rows),
            len(inputs),
            epochs=torch_utils.compute_epoch_count(len(inputs), BATCH_SIZE, EPOCHS),
            batch_size=BATCH_SIZE,
            learning_rate=4e-3,
            seed=self.settings.seed,
            lengths=lengths,
        )

    def predict(self, inputs: pl.DataFrame) -> np.ndarray:
        forward, lengths = self._encode_inputs(inputs["text"])
        logits = torch_utils.run_inference(
            self.network, forward, len(inputs), batch_size=256, lengths=lengths
        )
        return compute_probabilities(logits)

    def save(self, directory: Path) -> None:
        self.vocabulary.save(directory)
        torch_utils.save_weights(self.network, directory / "network.safetensors")

    def load(self, directory: Path) -> None:
        self.vocabulary = Vocabulary.load(directory)
        self.network = self._build_network()
        torch_utils.load_weights(self.network, directory / "network.safetensors")


class PlainCnn(WordSequenceModel):
    def _build_network(self) -> nn.Module:
        return PlainCnnNetwork(len(self.vocabulary), len(self.settings.classes))


class FeedForward(WordSequenceModel):
    def _build_network(self) -> nn.Module:
        return FeedForwardNetwork(len(self.vocabulary), len(self.settings.classes))


class DeepCnn(WordSequenceModel):
    network: DeepCnnNetwork
    lda: Lda
    sampled_texts = pl.Series(dtype=pl.String)

    def read_context(self, store: Store) -> None:
        if not hasattr(self, "network"):  # only training uses unlabelled text
            self.sampled_texts = sample_posts(store, SAMPLE_SIZE)["text"]

    def _build_network(self) -> DeepCnnNetwork:
        return DeepCnnNetwork(len(self.vocabulary), len(self.settings.classes))

    def _initialise_model(self, texts: pl.Series) -> None:
        seed = self.settings.seed
        texts = pl.concat([texts, self.sampled_texts]).unique().sort()
        self.lda = fit_lda([extract_content_words(text) for text in texts], TOPIC_COUNT, seed)
        super()._initialise_model(texts)
        self.network.language_model.fit(_tokenise_texts(texts), self.vocabulary, seed)

    def _compute_auxiliary_inputs(self, texts: pl.Series) -> list[np.ndarray]:
        return [self.lda.infer_mixtures([extract_content_words(text or "") for text in texts])]

    def save(self, directory: Path) -> None:
        super().save(directory)
        save_arrays(self.lda, directory / "lda.npz")

    def load(self, directory: Path) -> None:
        super().load(directory)
        self.lda = load_arrays(Lda, directory / "lda.npz")
