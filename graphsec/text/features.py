"""TF-IDF over hashed word and character n-grams, computed in one compiled pass over the text.

Word n-grams have one or two words. Character n-grams have up to five letters or three Chinese
characters, which covers Chinese words without a segmenter. The word and the character features are
L2-normalised separately. Only hash buckets are stored, so a saved model contains no text.

Saved models depend on the hash function and on the field names of `TextFeatures`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numba import njit
from scipy.sparse import csr_matrix

from graphsec.text.code_points import HASH_MULTIPLIER, encode_code_points
from graphsec.text.tokenisation import normalise_texts

HASH_BITS = 21
WORD_BUCKET_COUNT = (
    1 << HASH_BITS
)  # the number of word buckets; as many character buckets follow them
MAX_CHARACTERS = 5_000  # per text

# The character classes, and each one's width. A character n-gram's widths sum to at most 15.
SPACE, LETTER, HAN, SYMBOL = range(4)
CLASS_WIDTHS = np.array([3, 3, 5, 3])
MAX_NGRAM_WIDTH = 15


def _build_character_classes() -> np.ndarray:
    """Return the class of each code point in the Basic Multilingual Plane."""
    characters = np.arange(0x10000, dtype=np.uint32).view("U1")
    classes = np.where(np.strings.isalnum(characters), LETTER, SYMBOL).astype(np.uint8)
    classes[np.strings.isspace(characters)] = SPACE
    classes[0x3040:0x3100] = classes[0x3400:0xA000] = HAN  # kana is also written without spaces
    return classes


CHARACTER_CLASSES = _build_character_classes()


@dataclass
class TextFeatures:
    """A fitted vectoriser: the sorted hash `buckets` of the training n-grams, and their `idf`."""

    buckets: np.ndarray
    idf: np.ndarray

    def __post_init__(self) -> None:
        self._column_by_bucket = np.full(2 * WORD_BUCKET_COUNT, -1, np.int32)
        self._column_by_bucket[self.buckets] = np.arange(len(self.buckets))

    @classmethod
    def fit(cls, texts: pl.Series, min_document_frequency: int = 2) -> Self:
        """Keep the n-grams in `min_document_frequency` texts, or else the most frequent."""
        frequencies = _count_document_frequencies(*_encode_texts(texts), CHARACTER_CLASSES)
        min_frequency = min(min_document_frequency, max(frequencies.max(), 1))
        buckets = np.flatnonzero(frequencies >= min_frequency).astype(np.int32)
        idf = np.log((1 + len(texts)) / (1 + frequencies[buckets])) + 1
        return cls(buckets, idf.astype(np.float32))

    def merge_features(self, other: Self) -> Self:
        """Return the union with the features of `other`. A common bucket keeps this one's IDF."""
        buckets, indices = np.unique(np.r_[self.buckets, other.buckets], return_index=True)
        return type(self)(buckets, np.r_[self.idf, other.idf][indices])

    def transform(self, texts: pl.Series) -> csr_matrix:
        """Return one float32 row per text. A null or empty text has a row of zeros."""
        word_column_count = np.searchsorted(self.buckets, WORD_BUCKET_COUNT)
        csr_arrays = _compute_tfidf(
            *_encode_texts(texts),
            CHARACTER_CLASSES,
            self._column_by_bucket,
            self.idf,
            word_column_count,
        )
        return csr_matrix(csr_arrays, shape=(len(texts), len(self.buckets)))


def _encode_texts(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    return encode_code_points(" " + normalise_texts(texts).str.head(MAX_CHARACTERS) + " ")


@njit(inline="always")
def _get_bucket(value: np.uint64) -> np.int64:
    mixed = (value ^ (value >> np.uint64(29))) * HASH_MULTIPLIER
    return np.int64(mixed >> np.uint64(64 - HASH_BITS))


@njit(cache=True, nogil=True)
def _hash_ngrams(text: np.ndarray, classes: np.ndarray, buffer: np.ndarray) -> int:
    """Write the bucket of each n-gram of a space-padded `text` to `buffer`; return their count."""
    count = 0
    word_hash = previous_hash = np.uint64(0)
    for start in range(len(text) - 1):
        character_class = classes[min(text[start], 0xFFFF)]
        if character_class != SPACE:
            word_hash = (word_hash + np.uint64(text[start])) * HASH_MULTIPLIER
            if character_class != LETTER or classes[min(text[start + 1], 0xFFFF)] != LETTER:
                bigram_hash = previous_hash * np.uint64(31) + word_hash + HASH_MULTIPLIER
                buffer[count] = _get_bucket(word_hash)
                buffer[count + 1] = _get_bucket(bigram_hash)
                count += 2
                word_hash, previous_hash = np.uint64(0), word_hash
        ngram_hash, remaining_width = np.uint64(0), MAX_NGRAM_WIDTH
        for position in range(start, len(text)):
            character_class = classes[min(text[position], 0xFFFF)]
            remaining_width -= CLASS_WIDTHS[character_class]
            if remaining_width < 0:
                break
            code = np.uint64(32 if character_class == SPACE else text[position])
            ngram_hash = (ngram_hash + code) * HASH_MULTIPLIER
            if position > start or character_class != SPACE:
                buffer[count] = WORD_BUCKET_COUNT + _get_bucket(ngram_hash)
                count += 1
            if position > start and character_class == SPACE:
                break
    return count


@njit(cache=True, nogil=True)
def _count_document_frequencies(
    codes: np.ndarray, offsets: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Return the number of texts that contain each bucket."""
    frequencies = np.zeros(2 * WORD_BUCKET_COUNT, np.int32)
    last_rows = np.full(2 * WORD_BUCKET_COUNT, -1, np.int32)
    buffer = np.empty(8 * MAX_CHARACTERS, np.int32)
    for row in range(len(offsets) - 1):
        ngram_count = _hash_ngrams(codes[offsets[row] : offsets[row + 1]], classes, buffer)
        for bucket in buffer[:ngram_count]:
            frequencies[bucket] += last_rows[bucket] != row
            last_rows[bucket] = row
    return frequencies


@njit(cache=True, nogil=True)
def _compute_tfidf(
    codes: np.ndarray,
    offsets: np.ndarray,
    classes: np.ndarray,
    column_by_bucket: np.ndarray,
    idf: np.ndarray,
    word_column_count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the CSR arrays (data, indices, indptr) of the weights (1 + log(count)) * idf."""
    data = np.empty(7 * len(codes), np.float32)
    indices = np.empty(7 * len(codes), np.int32)
    indptr = np.zeros(len(offsets), np.int64)
    counts = np.zeros(len(idf), np.uint16)
    buffer = np.empty(8 * MAX_CHARACTERS, np.int32)
    end = 0
    for row in range(len(offsets) - 1):
        ngram_count = _hash_ngrams(codes[offsets[row] : offsets[row + 1]], classes, buffer)
        for bucket in buffer[:ngram_count]:
            column = column_by_bucket[bucket]
            if column >= 0:
                if counts[column] == 0:
                    indices[end] = column
                    end += 1
                counts[column] += 1
        word_squares = character_squares = 0.0
        for entry in range(indptr[row], end):
            column = indices[entry]
            value = idf[column] * (1 + np.log(counts[column]) if counts[column] > 1 else 1)
            data[entry], counts[column] = value, 0
            if column < word_column_count:
                word_squares += value * value
            else:
                character_squares += value * value
        for entry in range(indptr[row], end):
            is_word = indices[entry] < word_column_count
            data[entry] /= np.sqrt(word_squares if is_word else character_squares)
        indptr[row + 1] = end
    return data[:end], indices[:end], indptr
