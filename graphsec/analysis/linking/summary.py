"""The counts, metrics and notes of a run of `link`, for `Run.counts` and the table's `attrs`."""

from typing import Any

import polars as pl

from graphsec.analysis.linking.location_check import LocationChecker
from graphsec.analysis.linking.methods import MethodResult
from graphsec.analysis.linking.network import HOUR_MS
from graphsec.analysis.linking.pair_filters import is_confirmed


def summarise_run(
    pairs: pl.DataFrame,
    seed_count: int,
    result: MethodResult,
    checker: LocationChecker | None,
    network_b: str,
) -> dict[str, Any]:
    """Return the summary of `pairs`, which are the run's pairs after the location check."""
    proposals = pairs.filter(status="proposed")
    contradicted_pairs = pairs.filter(location_check="contradicted")
    withdrawn_count = contradicted_pairs.filter(status="candidate").height
    summary: dict[str, Any] = {
        "seeds": seed_count,
        "proposed": proposals.height,
        "withdrawn": withdrawn_count,
        "flagged": contradicted_pairs.height - withdrawn_count,
        "expected_precision": proposals["score"].mean(),
        "hidden_precision": None,
        "hidden_recall": None,
        "clock_offset_hours": checker.offset_ms / HOUR_MS if checker else None,
    } | result.metrics
    notes = [*result.notes, *(checker.format_notes(network_b) if checker else [])]
    if ambiguous_count := pairs.filter(is_confirmed()).height - seed_count:
        notes.append(
            f"{ambiguous_count:,} seeds or accepted links have an account in common, and were not"
            " used. Undo the incorrect ones; see `Graph.review`."
        )
    return summary | {"notes": notes + _format_metrics(summary)}


def _format_metrics(summary: dict[str, Any]) -> list[str]:
    notes = []
    if summary["withdrawn"] or summary["flagged"]:
        notes.append(
            f"Positions contradict {summary['withdrawn']:,} proposals, which were withdrawn, and"
            f" {summary['flagged']:,} seeds or accepted links, which were flagged."
        )
    notes.append(f"Proposed {summary['proposed']:,} links from {summary['seeds']:,} seeds.")
    if (recall := summary["hidden_recall"]) is not None:
        precision = summary["hidden_precision"]
        formatted_precision = "unknown" if precision is None else f"{precision:.2f}"
        notes.append(f"On held-out seeds: precision {formatted_precision}, recall {recall:.2f}.")
    if summary["proposed"] and "overlap" in summary:
        notes.append(
            f"The expected precision of the proposals is {summary['expected_precision']:.0%},"
            " allowing for accounts with no counterpart."
        )
    if not summary["proposed"] and "threshold" in summary:
        notes.append(
            f"No pair has enough evidence to reach the threshold of {summary['threshold']:g}; pass"
            " more seeds, or judge the pairs that `Graph.review` lists."
        )
    return notes
