"""Evaluate scored pairs against the ground truth."""

import polars as pl

from graphsec.analysis.identity_clusters import read_links
from graphsec.analysis.linking.links import orient_links, parse_networks
from graphsec.analysis.linking.network_reader import read_accounts
from graphsec.analysis.linking.pair_filters import PAIR_COLUMNS, has_account_in, is_confirmed
from graphsec.analysis.linking.seeds import resolve_pairs
from graphsec.errors import InputError
from graphsec.store import Store

HITS_CUTOFFS = (1, 5, 10)


def evaluate_links(store: Store, a: str, b: str, truth: pl.DataFrame) -> pl.DataFrame:
    """Return the metrics of the stored proposals and candidates, excluding confirmed links."""
    networks = parse_networks(a, b)
    accounts = [read_accounts(store, network) for network in networks]
    true_pairs = resolve_pairs(truth, networks, accounts, "true pairs")
    stored_pairs = orient_links(read_links(store, include_candidates=True), *networks)
    test_pairs = true_pairs.filter(pl.col("status") != "rejected").join(
        stored_pairs.filter(is_confirmed()), on=PAIR_COLUMNS, how="anti"
    )
    if test_pairs.is_empty():
        raise InputError(
            "Every true pair is already a seed; pass pairs that `Graph.link` did not use."
        )
    scored_pairs = stored_pairs.filter(pl.col("status").is_in(["proposed", "candidate"]))
    if scored_pairs.is_empty():
        raise InputError(f"No pairs of {a} and {b} have been scored; run `Graph.link` first.")
    return pl.DataFrame([compute_metrics(scored_pairs, test_pairs)])


def compute_metrics(
    scored_pairs: pl.DataFrame, true_pairs: pl.DataFrame
) -> dict[str, float | None]:
    """Return Hits@k, MRR, precision, recall and F1.

    Hits@k and MRR are averaged over both directions, and over the ranks that equal scores span.
    `precision_judged` counts only the proposals that have an account in `true_pairs`.
    """
    true_pairs = true_pairs.select(PAIR_COLUMNS).unique()
    score = pl.col("score").fill_null(0)
    rank_ranges = pl.concat(
        scored_pairs.with_columns(
            ranks=pl.int_ranges(
                score.rank("min", descending=True).over(side),
                score.rank("max", descending=True).over(side) + 1,
            )
        ).join(true_pairs, on=PAIR_COLUMNS, how="semi")
        for side in PAIR_COLUMNS
    )["ranks"]

    def average_over_ranks(metric: pl.Expr) -> float:
        return float(rank_ranges.list.eval(metric).list.mean().sum()) / (2 * true_pairs.height)

    proposals = scored_pairs.filter(status="proposed")
    true_positives = proposals.join(true_pairs, on=PAIR_COLUMNS, how="semi").height
    judged_count = proposals.filter(has_account_in(true_pairs)).height
    return {
        "true_pairs": true_pairs.height,
        "proposed": proposals.height,
        **{f"hits@{k}": average_over_ranks(pl.element() <= k) for k in HITS_CUTOFFS},
        "mrr": average_over_ranks(1 / pl.element()),
        "precision": true_positives / proposals.height if proposals.height else None,
        "precision_judged": true_positives / judged_count if judged_count else None,
        "recall": true_positives / true_pairs.height,
        "f1": 2 * true_positives / (proposals.height + true_pairs.height),
    }
