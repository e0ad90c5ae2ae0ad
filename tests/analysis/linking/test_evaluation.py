"""The metrics of `evaluate link`."""

import polars as pl
import pytest

from graphsec.analysis.linking.evaluation import compute_metrics


def test_ranks_are_averaged_over_both_directions_and_equal_scores():
    scored_pairs = pl.DataFrame(
        [
            (1, 11, 0.9, "proposed"),
            (2, 12, 0.4, "candidate"),
            (2, 13, 0.4, "candidate"),
            (5, 15, 0.8, "proposed"),
        ],
        ["a", "b", "score", "status"],
        orient="row",
    )
    metrics = compute_metrics(scored_pairs, pl.DataFrame({"a": [1, 2, 3], "b": [11, 12, 13]}))
    assert metrics["hits@1"] == pytest.approx((2 + 1.5) / 6)
    assert metrics["hits@5"] == pytest.approx(4 / 6)
    assert metrics["mrr"] == pytest.approx((2 + 1.75) / 6)
    assert (metrics["precision"], metrics["precision_judged"]) == (0.5, 1)
    assert metrics["recall"] == pytest.approx(1 / 3)
