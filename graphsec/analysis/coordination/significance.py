"""Test whether two accounts co-occur more often than independent accounts would.

A pair with k co-occurrences must be significant in two one-sided binomial tests, P(X >= k):

- Activity. The trials are one account's posts, and the success probability is the other's
  exposure: the fraction of all other posts that lie in its windows. This test excludes very active
  accounts, and the reposters of viral posts.
- Timing. The trials are the objects that both accounts shared at any time, and the success
  probability is the baseline rate at which two events of one object co-occur. This test excludes
  accounts that follow the same sources.

A pair's `chance` is the larger p-value times the number of testable pairs. This Bonferroni
correction bounds the expected number of equally significant pairs among independent accounts.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import bdtrc

from graphsec.analysis.coordination import cooccurrence

# An account's object is never pruned if its events have at most this many neighbours in total.
PRUNING_THRESHOLD = 50
# If nearly all sharing is coordinated, the estimated baseline rate approaches 1. It is therefore
# capped at the window divided by this duration.
MIN_INDEPENDENT_SPAN_MS = 600_000

# The number of other events in an event's window.
NEIGHBOUR_COUNT = pl.col("window_end") - pl.col("window_start") - 1


def find_significant_pairs(
    sorted_events: pl.DataFrame, window_ms: int, max_chance: float
) -> pl.DataFrame:
    """Return the rows of `aggregate_account_pairs` whose `chance` is at most `max_chance`."""
    accounts = _compute_account_statistics(sorted_events)
    testable_count = accounts.filter(pl.col("object_count") > 1).height
    test_count = max(testable_count * (testable_count - 1) / 2, 1)
    baseline_rates = _estimate_baseline_rates(sorted_events, window_ms)

    # P(X >= k) is at least rate ** k in both tests, which gives a lower bound on a significant k.
    rate = pl.col("exposure").clip(baseline_rates.select(pl.min("baseline_rate")).item(), 1 - 1e-9)
    min_count = (np.log(max_chance / test_count) / rate.log() - 1e-9).ceil().clip(2)
    accounts = accounts.with_columns(min_count=min_count).filter(
        pl.col("object_count") >= pl.col("min_count")
    )
    row_mask = sorted_events["account"].is_in(accounts["account"].implode()).to_numpy()
    sorted_events = cooccurrence.filter_events(sorted_events, row_mask).join(
        baseline_rates, on="kind", maintain_order="left"
    )

    # Exact counting reads all events of account `a` for each pair, and an active account has
    # thousands of candidates, so the activity test is first applied to the upper bound.
    candidates = pl.concat(
        chunk.filter(_compute_activity_p_values(chunk, "max_count") * test_count <= max_chance)
        for chunk in _iter_candidates(sorted_events, accounts)
    )
    pairs = _count_cooccurrences(sorted_events, candidates.select("a", "b"))
    pairs = _join_account_statistics(pairs, accounts)
    # A post with a text, a link and a hashtag counts once.
    count = pl.min_horizontal("shared", pl.col("posts_a", "posts_b").list.len())
    pairs = pairs.with_columns(count=count).filter(pl.col("count") > 1)
    trial_counts = pairs["count"] + pairs["common_object_count"] - pairs["shared"]
    p_values = np.maximum(
        _compute_activity_p_values(pairs, "count"),
        _compute_binomial_tail(pairs["count"], trial_counts, pairs["timing_rate"]),
    )
    return (
        pairs.select("a", "b", "shared", "kind_mask", "posts_a", "posts_b")
        .with_columns(chance=p_values * test_count)
        .filter(pl.col("chance") <= max_chance)
    )


def _compute_account_statistics(sorted_events: pl.DataFrame) -> pl.DataFrame:
    """Return each account's `post_count`, `exposure` and `object_count`."""
    posts = sorted_events.group_by("account", "post").agg(neighbour_count=NEIGHBOUR_COUNT.max())
    objects = sorted_events.group_by("account").agg(object_count=pl.col("object").n_unique())
    other_post_count = (len(posts) - pl.len()).clip(1)
    return (
        posts.group_by("account")
        .agg(
            post_count=pl.len().cast(pl.Int64),
            exposure=(pl.col("neighbour_count").sum() / other_post_count).clip(0, 1),
        )
        .join(objects, on="account")
    )


def _estimate_baseline_rates(sorted_events: pl.DataFrame, window_ms: int) -> pl.DataFrame:
    """Return, for each kind, the probability that two events of one object co-occur.

    The estimate is the mean over objects, with additive smoothing.
    """
    object_rate = pl.when(pl.len() > 1).then(NEIGHBOUR_COUNT.mean() / (pl.len() - 1))
    objects = sorted_events.group_by("kind", "object").agg(rate=object_rate)
    smoothed_rate = (pl.col("rate").sum() + 0.5) / (pl.col("rate").count() + 1)
    max_rate = max(window_ms, 1000) / MIN_INDEPENDENT_SPAN_MS
    return objects.group_by("kind").agg(baseline_rate=smoothed_rate.clip(0, max_rate))


def _iter_candidates(sorted_events: pl.DataFrame, accounts: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the pairs whose `max_count`, an upper bound on `shared`, reaches `min_count`.

    This is prefix filtering. An account that needs k co-occurrences can prune the k - 1 objects
    with the most neighbours, since every significant partner also co-occurs on another object. The
    events of a viral post are therefore sorted, but never enumerated in pairs.
    """
    neighbour_count = pl.col("neighbour_count")
    rank = neighbour_count.rank("ordinal", descending=True).over("account")
    pruned_objects = (
        sorted_events.group_by("account", "object")
        .agg(neighbour_count=NEIGHBOUR_COUNT.sum())
        .filter(neighbour_count > PRUNING_THRESHOLD)
        .join(accounts, on="account")
        .filter(rank < pl.col("min_count"))
    )
    row_mask = (
        sorted_events.join(
            pruned_objects, on=["account", "object"], how="left", maintain_order="left"
        )["neighbour_count"]
        .is_null()
        .to_numpy()
    )
    pruned_counts = pruned_objects.group_by(a="account").len("pruned_count")
    max_count = pl.col("observed_count") + pl.col("pruned_count").fill_null(0)
    for rows_a, rows_b in cooccurrence.iter_cooccurring_rows(sorted_events, row_mask):
        pairs = (
            sorted_events.select("object", a="account")[rows_a]
            .with_columns(b=sorted_events["account"].gather(rows_b))
            .filter(pl.col("a") < pl.col("b"))
            .group_by("a", "b")
            .agg(observed_count=pl.col("object").n_unique())
            .join(accounts, left_on="a", right_on="account")
            .join(pruned_counts, on="a", how="left")
            .with_columns(max_count=max_count.cast(pl.Int64))
            .filter(pl.col("max_count") >= pl.col("min_count"))
        )
        yield _join_account_statistics(pairs.select("a", "b", "max_count"), accounts)


def _count_cooccurrences(sorted_events: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """Return the exact rows of `aggregate_account_pairs` for `candidates`, with two more columns.

    `common_object_count` counts the objects that both accounts shared at any time. `timing_rate`
    is the mean, over those objects, of the probability of at least one co-occurrence.
    """
    row_count = len(sorted_events)
    # A sorted index on (account, row): an account's events in any range of rows are contiguous.
    keys = np.sort(sorted_events["account"].to_numpy() * row_count + np.arange(row_count))

    def find_rows(
        accounts: np.ndarray, starts: np.ndarray | int, ends: np.ndarray | int
    ) -> cooccurrence.IndexPairs:
        """Return (i, row) for each row of `accounts[i]` from `starts[i]` up to `ends[i]`."""
        bounds = np.searchsorted(keys, [accounts * row_count + starts, accounts * row_count + ends])
        indices, key_indices = cooccurrence.expand_ranges(*bounds)
        return indices, keys[key_indices] % row_count

    candidate_indices, rows_a = find_rows(candidates["a"].to_numpy(), 0, row_count)
    partners = candidates["b"].to_numpy()[candidate_indices]
    events_a = sorted_events.select(
        "object", "baseline_rate", "window_start", "window_end", a="account"
    )[rows_a].with_columns(b=partners)
    event_indices, rows_b = find_rows(
        partners, events_a["window_start"].to_numpy(), events_a["window_end"].to_numpy()
    )

    event_counts_b = sorted_events.group_by("object", b="account").len("event_count_b")
    event_pair_count = pl.col("event_count_b").cast(pl.Float64).sum()
    common_objects = (
        events_a.join(event_counts_b, on=["object", "b"])
        .group_by("a", "b", "object")
        .agg(timing_rate=1 - (1 - pl.col("baseline_rate").first()) ** event_pair_count)
        .group_by("a", "b")
        .agg(pl.col("timing_rate").mean(), common_object_count=pl.len())
    )
    pairs = cooccurrence.aggregate_account_pairs(sorted_events, (rows_a[event_indices], rows_b))
    return pairs.join(common_objects, on=["a", "b"])


def _join_account_statistics(pairs: pl.DataFrame, accounts: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of `accounts` for both sides of each pair, suffixed `_a` and `_b`."""
    for side in "ab":
        statistics = accounts.select(pl.all().name.suffix(f"_{side}"))
        pairs = pairs.join(statistics, left_on=side, right_on=f"account_{side}")
    return pairs


def _compute_activity_p_values(pairs: pl.DataFrame, count_column: str) -> np.ndarray:
    """Return the larger p-value of the activity test's two directions."""
    return np.maximum(
        _compute_binomial_tail(pairs[count_column], pairs["post_count_a"], pairs["exposure_b"]),
        _compute_binomial_tail(pairs[count_column], pairs["post_count_b"], pairs["exposure_a"]),
    )


def _compute_binomial_tail(
    success_counts: pl.Series, trial_counts: pl.Series, probabilities: pl.Series
) -> np.ndarray:
    """Return P(X >= min(k, n)) for X ~ Binomial(n, p), element by element."""
    n = trial_counts.to_numpy()
    return bdtrc(np.minimum(success_counts.to_numpy(), n) - 1, n, probabilities.to_numpy())
