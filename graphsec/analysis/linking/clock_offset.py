"""Estimate the offset between two networks' clocks from the positions of linked accounts."""

import numpy as np
import polars as pl
from haversine import haversine_vector

from graphsec.analysis.linking.network import HOUR_MS, MINUTE_MS

# Every UTC offset is a multiple of 15 minutes. The order makes argmax prefer small offsets.
CANDIDATE_OFFSETS_MS = sorted(range(-14 * HOUR_MS, 14 * HOUR_MS + 1, 15 * MINUTE_MS), key=abs)
MIN_VOTE_MARGIN = 3
MAX_SAMPLE_SIZE = 20_000  # positions of the first network
_ACCOUNT_STRIDE = 2**44  # exceeds any time in epoch milliseconds


def estimate_clock_offset(
    positions_a: pl.DataFrame, positions_b: pl.DataFrame, tolerance_ms: int, near_km: float
) -> int:
    """Return the milliseconds by which the clock of `positions_b` is ahead.

    Equal values of `account` in the two frames are one person. Each person votes for each offset
    under which their positions co-occur within `tolerance_ms` and `near_km`. The result is 0
    unless the best offset has twice the votes of 0 and of the median, plus `MIN_VOTE_MARGIN`.
    """
    if positions_a.is_empty() or positions_b.is_empty():
        return 0
    frames = (
        positions_a[:: 1 + positions_a.height // MAX_SAMPLE_SIZE],
        positions_b.sort("account", "time"),
    )
    keys_a, keys_b = (
        frame["account"].to_numpy().astype(np.int64) * _ACCOUNT_STRIDE + frame["time"].to_numpy()
        for frame in frames
    )
    points_a, points_b = (frame.select("lat", "lon").to_numpy() for frame in frames)
    accounts = frames[0]["account"].to_numpy()
    midpoints = (keys_b[:-1] + keys_b[1:]) // 2
    votes = []
    for offset_ms in CANDIDATE_OFFSETS_MS:
        nearest = np.searchsorted(midpoints, keys_a + offset_ms)
        weights = 1 - np.abs(keys_b[nearest] - keys_a - offset_ms) / tolerance_ms
        rows = np.flatnonzero(weights > 0)
        if len(rows):
            rows = rows[haversine_vector(points_a[rows], points_b[nearest[rows]]) <= near_km]
        # The square root limits the vote of a stationary account, which matches any offset.
        votes.append(np.sqrt(np.bincount(accounts[rows], weights[rows])).sum())
    best_index = int(np.argmax(votes))
    is_significant = votes[best_index] >= 2 * max(votes[0], np.median(votes)) + MIN_VOTE_MARGIN
    return CANDIDATE_OFFSETS_MS[best_index] if is_significant else 0
