"""Subword vocabularies and embeddings. A word is a bag of subwords, so rare words have vectors."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from torch import Tensor, nn

from graphsec.labels.models import torch_utils
from graphsec.text.tokenisation import HAN_RANGES

PADDING_ID, UNKNOWN_ID = 0, 1
MAX_SUBWORDS_PER_WORD = 5
MAX_VOCABULARY_SIZE = 50_000
_HAN_CHARACTER = re.compile(f"[{HAN_RANGES}]")


def split_subwords(word: str) -> list[str]:
    """Return `word`, then its first characters if it is Chinese, or else its prefix and suffix."""
    if _HAN_CHARACTER.match(word):
        return [word, *(f"-{character}-" for character in word[: MAX_SUBWORDS_PER_WORD - 1])]
    if word.isalnum() and len(word) > 3:
        return [word, f"{word[:4]}-", f"-{word[-3:]}"]
    return [word]


@dataclass(frozen=True)
class EncodedTexts:
    """Padded texts, in which each distinct word's subword ids are stored once.

    Attributes:
        word_indices: A row per text, of row indices into `subword_ids`. Index 0 is padding.
        subword_ids: A row per distinct word.
        lengths: The number of words in each text.
    """

    word_indices: np.ndarray
    subword_ids: np.ndarray
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.word_indices)

    def get_batch(self, rows: np.ndarray) -> Tensor:
        """Return subword ids of shape [len(rows), maximum length, MAX_SUBWORDS_PER_WORD]."""
        word_indices = self.word_indices[rows, : self.lengths[rows].max()]
        return torch_utils.to_tensor(self.subword_ids[word_indices])


@dataclass(frozen=True)
class Vocabulary:
    subword_ids: dict[str, int]

    @classmethod
    def fit(cls, texts: Sequence[Sequence[str]]) -> Self:
        """Assign ids to the subwords that occur at least twice, by descending frequency."""
        counts: Counter[str] = Counter()
        for word, count in Counter(word for text in texts for word in text).items():
            for subword in split_subwords(word):
                counts[subword] += count
        subwords = [name for name, count in counts.most_common(MAX_VOCABULARY_SIZE) if count > 1]
        return cls({subword: index for index, subword in enumerate(subwords, UNKNOWN_ID + 1)})

    def __len__(self) -> int:
        return len(self.subword_ids) + UNKNOWN_ID + 1

    def encode_texts(self, texts: Sequence[Sequence[str]], length: int) -> EncodedTexts:
        """Truncate or pad each text to `length` words. An empty text becomes one unknown word."""
        word_rows: dict[str, int] = {}
        word_indices = np.zeros((len(texts), length), np.int32)
        for text_index, text in enumerate(texts):
            words = text[:length] or [""]
            word_indices[text_index, : len(words)] = [
                word_rows.setdefault(word, len(word_rows) + 1) for word in words
            ]
        table = np.zeros((len(word_rows) + 1, MAX_SUBWORDS_PER_WORD), np.int64)
        for word, row in word_rows.items():
            fragments = split_subwords(word)[1:]
            ids = [self.subword_ids[name] for name in fragments if name in self.subword_ids]
            table[row, : len(ids) + 1] = [self.subword_ids.get(word, UNKNOWN_ID), *ids]
        return EncodedTexts(word_indices, table, (word_indices != PADDING_ID).sum(axis=1))

    def save(self, directory: Path) -> None:
        (directory / "vocabulary.json").write_text(json.dumps(self.subword_ids))

    @classmethod
    def load(cls, directory: Path) -> Self:
        return cls(json.loads((directory / "vocabulary.json").read_text()))


class WordEmbedding(nn.Module):
    """The sum of the embeddings of a word's subwords. Dropout removes entire subwords."""

    def __init__(self, vocabulary_size: int, embedding_size: int, dropout: float) -> None:
        super().__init__()
        self.bag = nn.EmbeddingBag(
            vocabulary_size, embedding_size, mode="sum", padding_idx=PADDING_ID
        )
        self.dropout = nn.Dropout(dropout)
        self.bag.weight.data *= 0.1

    def forward(self, subword_ids: Tensor) -> Tensor:
        bags = subword_ids.flatten(0, -2)
        weights = self.dropout(self.bag.weight.new_ones(bags.shape))
        return self.bag(bags, per_sample_weights=weights).unflatten(0, subword_ids.shape[:-1])


def get_word_mask(subword_ids: Tensor) -> Tensor:
    """Return a Boolean tensor that is true at the positions that are not padding."""
    return subword_ids[..., 0] != PADDING_ID
