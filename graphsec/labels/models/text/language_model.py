"""An LSTM language model, whose states are contextual word vectors. It needs no labels."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from graphsec.labels.models import torch_utils
from graphsec.labels.models.text.vocabulary import (
    UNKNOWN_ID,
    Vocabulary,
    WordEmbedding,
    get_word_mask,
)

START_TOKEN, END_TOKEN = "<start>", "<end>"
WINDOW_SIZE = 32  # steps of truncated backpropagation through time
MAX_WINDOWS = 50_000
OUTPUT_VOCABULARY_SIZE = 4_000  # the target for any less frequent word is UNKNOWN_ID
EPOCHS = 2


class LanguageModel(nn.Module):
    stored_keys: ClassVar = {"embedding": "embed"}

    def __init__(self, vocabulary_size: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.embedding = WordEmbedding(vocabulary_size, hidden_size, dropout)
        self.lstm = nn.LSTM(hidden_size, hidden_size, batch_first=True)

    def forward(self, subword_ids: Tensor) -> Tensor:
        """Return the LSTM state at each word, plus the word's embedding as a skip connection."""
        embeddings = self.embedding(subword_ids)
        return embeddings + self.lstm(embeddings)[0]

    def fit(self, texts: Sequence[Sequence[str]], vocabulary: Vocabulary, seed: int) -> None:
        """Train on next-word prediction. Each text runs from `START_TOKEN` to `END_TOKEN`."""
        windows = [
            text[start : start + WINDOW_SIZE + 1]
            for text in texts
            for start in range(0, len(text) - 1, WINDOW_SIZE)
        ]
        sample = windows[:: len(windows) // MAX_WINDOWS + 1]
        encoded = vocabulary.encode_texts(sample, WINDOW_SIZE + 1)
        decoder = nn.Linear(self.lstm.hidden_size, min(len(vocabulary), OUTPUT_VOCABULARY_SIZE))

        def compute_loss(rows: np.ndarray) -> Tensor:
            subword_ids = encoded.get_batch(rows)
            has_target = get_word_mask(subword_ids[:, 1:])
            states = self(subword_ids[:, :-1])[has_target]
            targets = subword_ids[:, 1:, 0][has_target]
            with torch_utils.use_mixed_precision():
                logits = decoder(states)
            return nn.functional.cross_entropy(
                logits.float(), targets.masked_fill(targets >= OUTPUT_VOCABULARY_SIZE, UNKNOWN_ID)
            )

        torch_utils.train_network(
            nn.ModuleList([self, decoder]),
            compute_loss,
            len(encoded),
            epochs=EPOCHS,
            batch_size=128,
            learning_rate=5e-3,
            seed=seed,
            lengths=encoded.lengths,
        )
