"""Latent Dirichlet allocation by batch variational Bayes (Blei, Ng and Jordan, 2003).

The E-step is vectorised over the sparse document-word matrix. Saved models depend on the field
names of `Lda`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_matrix
from scipy.special import digamma

ALPHA = 0.1  # the document-topic prior; it favours few topics per post
ETA = 0.1  # the topic-word prior
MAX_WORDS = 20_000
MAX_WORD_LENGTH = 40
MAX_DOCUMENT_FRACTION = 0.5  # the maximum document frequency of a word, as a fraction
EM_ITERATIONS = 30
E_STEP_ITERATIONS = 10
KMEANS_ITERATIONS = 30

type Documents = Sequence[Sequence[str]]


@dataclass
class Lda:
    """A fitted model.

    Attributes:
        words: The vocabulary.
        weights: One row per topic and one column per word: the expected count plus `ETA`.
    """

    words: np.ndarray
    weights: np.ndarray

    def infer_mixtures(self, documents: Documents) -> np.ndarray:
        """Return each document's topic distribution, which is uniform if it has none of `words`."""
        counts = _build_count_matrix(documents, self.words.tolist())
        gamma, _ = _run_e_step(counts, _compute_geometric_means(self.weights))
        return (gamma / gamma.sum(axis=1, keepdims=True)).astype(np.float32)


def fit_lda(documents: Documents, topics: int, seed: int = 0) -> Lda:
    """Fit a model with `topics` topics. Its vocabulary, from `build_vocabulary`, may be empty."""
    words = build_vocabulary(documents, len(documents))
    if not words:
        return Lda(np.array([], str), np.zeros((topics, 0), np.float32))
    counts = _build_count_matrix(documents, words)
    noise = np.random.RandomState(seed).gamma(100, 1 / 100, (topics, len(words)))
    weights = ETA + noise + _initialise_topics(counts, topics, seed)
    for _ in range(EM_ITERATIONS):
        _, expected_counts = _run_e_step(counts, _compute_geometric_means(weights))
        weights = ETA + expected_counts
    return Lda(np.array(words), weights.astype(np.float32))


def build_vocabulary(documents: Iterable[Sequence[str]], document_count: int) -> list[str]:
    """Return up to `MAX_WORDS` words, by descending document frequency.

    A word must occur in two documents or more, and in at most `MAX_DOCUMENT_FRACTION` of them.
    """
    frequencies = Counter(word for document in documents for word in dict.fromkeys(document))
    max_frequency = max(MAX_DOCUMENT_FRACTION * document_count, 10)
    words = (word for word, count in frequencies.most_common() if 2 <= count <= max_frequency)
    return [word for word in words if len(word) <= MAX_WORD_LENGTH][:MAX_WORDS]


def _build_count_matrix(documents: Documents, words: list[str]) -> csr_matrix:
    columns = {word: index for index, word in enumerate(words)}
    rows = [[columns[word] for word in document if word in columns] for document in documents]
    indices = np.array([column for row in rows for column in row], np.int32)
    indptr = np.cumsum([0, *map(len, rows)])
    counts = csr_matrix((np.ones(len(indices)), indices, indptr), shape=(len(rows), len(words)))
    counts.sum_duplicates()
    return counts


def _initialise_topics(counts: csr_matrix, topic_count: int, seed: int) -> np.ndarray:
    """Return the word counts of document clusters, from spherical k-means on LSA vectors.

    On short texts, a random initialisation converges to poor topics.
    """
    from sklearn.cluster import kmeans_plusplus
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    tfidf = TfidfTransformer().fit_transform(counts)
    points = normalize(tfidf @ randomized_svd(tfidf, 2 * topic_count, random_state=seed)[2].T)
    centroids, _ = kmeans_plusplus(points, min(topic_count, len(points)), random_state=seed)
    for _ in range(KMEANS_ITERATIONS):
        assignments = np.eye(topic_count, dtype=np.float32)[(points @ centroids.T).argmax(axis=1)]
        centroids = normalize(assignments.T @ points)
    return assignments.T @ counts


def _compute_geometric_means(parameters: np.ndarray) -> np.ndarray:
    """Return exp(E[log x]) for each row of Dirichlet `parameters`."""
    return np.exp(digamma(parameters) - digamma(parameters.sum(axis=1, keepdims=True)))


def _run_e_step(counts: csr_matrix, topic_words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's variational Dirichlet parameters, and each topic's expected counts."""
    word_topics = np.ascontiguousarray(topic_words.T, np.float64)
    gamma = np.ones((counts.shape[0], len(topic_words)))
    ratios = counts.copy()
    for _ in range(E_STEP_ITERATIONS):
        document_topics = _compute_geometric_means(gamma)
        ratios.data = counts.data / _compute_normalisers(
            counts.indptr, counts.indices, document_topics, word_topics
        )
        gamma = ALPHA + document_topics * (ratios @ word_topics)
    return gamma, topic_words * (ratios.T @ document_topics).T


@njit(cache=True, nogil=True)
def _compute_normalisers(
    indptr: np.ndarray, indices: np.ndarray, document_topics: np.ndarray, word_topics: np.ndarray
) -> np.ndarray:
    """Return `document_topics @ word_topics.T` at the stored entries of a CSR matrix."""
    values = np.full(len(indices), 1e-100)
    for row in range(len(document_topics)):
        for entry in range(indptr[row], indptr[row + 1]):
            for topic in range(document_topics.shape[1]):
                values[entry] += document_topics[row, topic] * word_topics[indices[entry], topic]
    return values
