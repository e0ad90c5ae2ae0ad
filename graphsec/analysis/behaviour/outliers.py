"""Horizontal detection: outliers among the accounts, by the z-scores of their features."""

import numpy as np
import polars as pl

from graphsec.analysis.behaviour.descriptions import describe_difference
from graphsec.analysis.behaviour.features import TERM_PREFIX, Features

SCORED_FEATURES = 3
OUTLIER_THRESHOLD = 5.0  # standard deviations
MIN_EVENT_COUNT = 5  # a value that is computed from fewer events is ignored


def detect_outliers(features: Features) -> tuple[np.ndarray, pl.Series]:
    """Return each account's score, and an explanation that is null below `OUTLIER_THRESHOLD`.

    The score is the root mean square of the account's `SCORED_FEATURES` largest absolute z-scores.
    """
    z_scores = _compute_z_scores(features)
    scores = np.sqrt((np.sort(z_scores)[:, -SCORED_FEATURES:].astype(float) ** 2).mean(axis=1))

    values = features.values
    medians = [column.median() for column in values]
    reasons: list[str | None] = [None] * len(scores)
    for row in np.flatnonzero(scores >= OUTLIER_THRESHOLD).tolist():
        reasons[row] = "Unlike other accounts: " + "; ".join(
            describe_difference(values.columns[column], values[row, column], medians[column])
            for column in np.argsort(-z_scores[row])[:SCORED_FEATURES].tolist()
            if z_scores[row, column] >= OUTLIER_THRESHOLD / 2
        )
    return scores, pl.Series(reasons, dtype=pl.String)


def _compute_z_scores(features: Features) -> np.ndarray:
    """Return the absolute z-score of each value, padded with `SCORED_FEATURES` columns of zeros.

    The weights of single terms score 0: most are zero, so any use of a term would be an outlier.
    """
    z_scores = np.zeros((len(features.scaled), features.values.width + SCORED_FEATURES), np.float32)
    for column, name in enumerate(features.values.columns):
        row_mask = features.event_counts[:, column] >= MIN_EVENT_COUNT
        if row_mask.any() and not name.startswith(TERM_PREFIX):
            scaled = features.scaled[row_mask, column]
            z_scores[row_mask, column] = np.abs(scaled - scaled.mean()) / (scaled.std() or 1)
    return z_scores
