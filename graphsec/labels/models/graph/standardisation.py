"""Standardise feature columns that may have missing values."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

MAX_Z_SCORE = 5


@dataclass
class Standardiser:
    """The mean and standard deviation of each column of the training data."""

    mean: np.ndarray
    std: np.ndarray = field(metadata={"stored_key": "deviation"})

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        finite_values = np.ma.masked_invalid(values.astype(np.float64))
        std = finite_values.std(axis=0).filled(0)
        # An infinite deviation maps a constant column to 0, since its weights are untrained.
        return cls(finite_values.mean(axis=0).filled(0), np.where(std > 1e-6, std, np.inf))

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Return z-scores, clipped to ±`MAX_Z_SCORE`. A missing value becomes 0."""
        z_scores = np.nan_to_num((values - self.mean) / self.std)
        return z_scores.clip(-MAX_Z_SCORE, MAX_Z_SCORE).astype(np.float32)
