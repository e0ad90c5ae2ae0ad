"""Convert class probabilities to labels and scores, and calibrate the decision threshold."""

import numpy as np

from graphsec.errors import InputError
from graphsec.labels.models.base import Settings
from graphsec.schema.tasks import TOPIC


def sum_positive_probabilities(probabilities: np.ndarray, settings: Settings) -> np.ndarray:
    """Return each item's probability of belonging to any positive class."""
    return probabilities[:, settings.positive_mask].sum(axis=1).clip(0, 1)


def select_classes(
    probabilities: np.ndarray, settings: Settings, threshold: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each item's predicted class index and its score.

    The score is the probability of any positive class or, with several positive topics, of the
    predicted topic. With a `threshold`, an item gets a positive class if and only if the
    probability of any positive class exceeds it.
    """
    scores = sum_positive_probabilities(probabilities, settings)
    is_allowed = (
        True if threshold is None else (scores > threshold)[:, None] == settings.positive_mask
    )
    class_indices = np.where(is_allowed, probabilities, -1).argmax(axis=1)
    if settings.task == TOPIC.name and len(settings.flagged) > 1:
        scores = probabilities[np.arange(len(class_indices)), class_indices]
    return class_indices, scores.astype(np.float64)


def calibrate_threshold(negative_scores: np.ndarray, max_false_positives: float) -> float:
    """Return the lowest threshold whose expected false-positive rate is within the limit.

    This is the split conformal quantile: among the scores of n held-out negative items, the one
    of rank ⌈(n + 1)(1 − max_false_positives)⌉.
    """
    rank = int(np.ceil(round((len(negative_scores) + 1) * (1 - max_false_positives), 9)))
    if rank > len(negative_scores):
        raise InputError(
            f"{len(negative_scores):,} held-out negative items are too few to calibrate "
            f"`max_false_positives={max_false_positives:g}`; add labels, or raise the rate."
        )
    return float(np.sort(negative_scores)[max(rank, 1) - 1])
