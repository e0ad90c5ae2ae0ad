"""The model "best": an ensemble of a fine-tuned pretrained encoder and the linear model.

The encoder is thousands of times as expensive, so on a large graph the two form a cascade: the
encoder rescores only the posts with the highest linear score or the smallest margin.
"""

from pathlib import Path

import numpy as np
import polars as pl
import torch

from graphsec import progress
from graphsec.labels.models.base import Settings, sample_posts
from graphsec.labels.models.decisions import sum_positive_probabilities
from graphsec.labels.models.probabilities import compute_probabilities
from graphsec.labels.models.text.base import TextModel
from graphsec.labels.models.text.encoder import EncoderClassifier, select_default_encoder
from graphsec.labels.models.text.linear import LinearTextModel
from graphsec.store import Store

ENCODER_WEIGHT = 0.4  # in the weighted mean of the logits
MAX_ENCODED_POSTS = 50_000  # per graph, approximately
SAMPLE_SIZE = 50_000  # posts, from which the cascade's cut-offs are estimated


class EncoderEnsemble(TextModel):
    optional_settings = ("encoder",)
    supports_fine_tuning = True
    chunk_size = 5_000  # the encoder is slow, so even a small graph benefits from several workers

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.linear = LinearTextModel(settings)
        self.encoder: EncoderClassifier | None = None
        self.sampled_posts: pl.DataFrame | None = None
        self._cutoffs: np.ndarray | None = None

    def read_context(self, store: Store) -> None:
        self.sampled_posts = sample_posts(store, SAMPLE_SIZE)

    def fit(self, inputs: pl.DataFrame, targets: np.ndarray) -> None:
        torch.manual_seed(self.settings.seed)
        if self.encoder is None:
            source, layer_count = self.settings.encoder, None
            if not source:
                source, layer_count = select_default_encoder(inputs["text"])
            progress.log_message(f"Fine-tuning the encoder {source}.")
            self.encoder = EncoderClassifier(source, len(self.settings.classes), layer_count)
        self.encoder.fit(inputs["text"], targets, self.settings.seed)
        self.linear.fit(inputs, targets)

    def predict(self, inputs: pl.DataFrame) -> np.ndarray:
        assert self.encoder is not None
        logits = self.linear.compute_logits(inputs["text"])
        is_selected = (self._compute_priorities(logits) >= self._get_cutoffs()).any(axis=1)
        if is_selected.any():
            texts = inputs["text"].gather(np.flatnonzero(is_selected))
            encoder_logits = self.encoder.compute_logits(texts)
            logits[is_selected] += ENCODER_WEIGHT * (encoder_logits - logits[is_selected])
        return compute_probabilities(logits)

    def predict_stages(self, inputs: pl.DataFrame) -> dict[str, np.ndarray]:
        return {"linear": self.linear.predict(inputs)}

    def _compute_priorities(self, logits: np.ndarray) -> np.ndarray:
        """Return a column per criterion for rescoring: the negated margin, and the score."""
        probabilities = compute_probabilities(logits)
        second_highest, highest = np.sort(probabilities, axis=1)[:, -2:].T
        priorities = [second_highest - highest]
        if not self.settings.positive_mask.all():
            priorities.append(sum_positive_probabilities(probabilities, self.settings))
        return np.column_stack(priorities)

    def _get_cutoffs(self) -> np.ndarray | float:
        """Return the minimum priorities that select about `MAX_ENCODED_POSTS` of the graph."""
        posts = self.sampled_posts
        if posts is None or posts["weight"].sum() <= MAX_ENCODED_POSTS:
            return -np.inf
        if self._cutoffs is None:
            priorities = self._compute_priorities(self.linear.compute_logits(posts["text"]))
            fraction = MAX_ENCODED_POSTS / float(posts["weight"].sum()) / priorities.shape[1]
            self._cutoffs = np.quantile(priorities, 1 - fraction, axis=0)
        return self._cutoffs

    def save(self, directory: Path) -> None:
        assert self.encoder is not None
        self.linear.save(directory)
        self.encoder.save(directory / "encoder")

    def load(self, directory: Path) -> None:
        self.linear.load(directory)
        self.encoder = EncoderClassifier.load(directory / "encoder", len(self.settings.classes))
