"""The default text model: logistic regression over word and character n-grams.

Each n-gram is scaled by its naive Bayes log-count ratio, as in NBSVM (Wang and Manning, ACL 2012),
so that discriminative n-grams are regularised less than the others.
"""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix, hstack

from graphsec.labels.models.logistic import LogisticRegression
from graphsec.labels.models.probabilities import compute_probabilities
from graphsec.labels.models.serialization import load_arrays, save_arrays
from graphsec.labels.models.text.base import TextModel
from graphsec.labels.models.text.witness_features import compute_witness_features
from graphsec.schema.tasks import WITNESS
from graphsec.text.features import TextFeatures

PENALTY = 0.15
# A witness model is applied to unseen events, to which rare words do not generalise. It therefore
# has a stronger penalty, no log-count ratios, and additional event-independent features.
WITNESS_PENALTY = 3.0
WITNESS_FEATURE_SCALE = 0.3
# Log-count ratios are noisy, so they are shrunk if the minority classes have fewer examples.
MIN_EXAMPLES_FOR_FULL_RATIOS = 2_000
PREDICTION_BATCH_SIZE = 2_000  # fits in the CPU cache, and bounds the memory


class LinearTextModel(TextModel):
    supports_fine_tuning = True

    features: TextFeatures
    regression: LogisticRegression
    _is_loaded = False

    def fit(self, inputs: pl.DataFrame, targets: np.ndarray) -> None:
        features = TextFeatures.fit(inputs["text"])
        if self._is_loaded:
            self._fine_tune_regression(
                self.features.merge_features(features), inputs["text"], targets
            )
            return
        self.features = features
        matrix = self._vectorise_texts(inputs["text"])
        if self.settings.task == WITNESS.name:
            self.regression = LogisticRegression.fit(matrix, targets, WITNESS_PENALTY)
            return
        scales = _compute_column_scales(matrix, targets)
        matrix.data *= scales[matrix.indices]
        self.regression = LogisticRegression.fit(matrix, targets, PENALTY)
        self.regression.weights *= scales[:, None]

    def _fine_tune_regression(
        self, features: TextFeatures, texts: pl.Series, targets: np.ndarray
    ) -> None:
        """Refit on `features`, which extend the loaded ones, with the loaded weights as prior."""
        new_buckets = features.buckets[~np.isin(features.buckets, self.features.buckets)]
        indices = np.searchsorted(self.features.buckets, new_buckets)
        weights = np.insert(self.regression.weights, indices, 0, axis=0)
        prior = LogisticRegression(weights, self.regression.bias)
        self.features = features
        matrix = self._vectorise_texts(texts)
        self.regression = LogisticRegression.fit(matrix, targets, PENALTY, prior)

    def _vectorise_texts(self, texts: pl.Series) -> csr_matrix:
        ngrams = self.features.transform(texts)
        if self.settings.task != WITNESS.name:
            return ngrams
        witness_features = csr_matrix(WITNESS_FEATURE_SCALE * compute_witness_features(texts))
        return hstack([ngrams, witness_features], "csr")

    def compute_logits(self, texts: pl.Series) -> np.ndarray:
        starts = range(0, max(len(texts), 1), PREDICTION_BATCH_SIZE)
        matrices = (self._vectorise_texts(texts.slice(i, PREDICTION_BATCH_SIZE)) for i in starts)
        return np.vstack([self.regression.compute_logits(matrix) for matrix in matrices])

    def predict(self, inputs: pl.DataFrame) -> np.ndarray:
        return compute_probabilities(self.compute_logits(inputs["text"]))

    def save(self, directory: Path) -> None:
        save_arrays(self.features, directory / "features.npz")
        save_arrays(self.regression, directory / "weights.npz")

    def load(self, directory: Path) -> None:
        self.features = load_arrays(TextFeatures, directory / "features.npz")
        self.regression = load_arrays(LogisticRegression, directory / "weights.npz")
        self._is_loaded = True


def _compute_column_scales(matrix: csr_matrix, targets: np.ndarray) -> np.ndarray:
    """Return (max(r, 0) + 0.1) ^ (c / 2) for each column.

    r is the column's highest one-versus-rest log-count ratio, with add-one smoothing. The
    confidence c, between 0 and 1, is proportional to the size of the minority classes.
    """
    class_sizes = np.bincount(targets)
    binary = csr_matrix((np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
    in_class = binary.T @ np.eye(len(class_sizes), dtype=np.float32)[targets] + 1
    in_rest = in_class.sum(axis=1, keepdims=True) - in_class - (len(class_sizes) - 2)
    ratios = np.log(in_class / in_class.sum(axis=0)) - np.log(in_rest / in_rest.sum(axis=0))
    confidence = min(1, (len(targets) - class_sizes.max()) / MIN_EXAMPLES_FOR_FULL_RATIOS)
    return ((ratios.max(axis=1).clip(0) + 0.1) ** (confidence / 2)).astype(np.float32)
