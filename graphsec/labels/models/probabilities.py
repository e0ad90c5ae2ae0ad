"""Conversions between logits and probabilities."""

import numpy as np
from scipy.special import logit, softmax

EPSILON = 1e-12


def compute_probabilities(logits: np.ndarray) -> np.ndarray:
    """Return the softmax of each row, in float64 so that high scores remain distinct."""
    return softmax(logits.astype(np.float64, copy=False), axis=1)


def compute_log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Return log(p / (1 − p)), with p clipped so that the result is finite."""
    return logit(probabilities.clip(EPSILON, 1 - EPSILON))
