"""Find co-occurrences: pairs of share events that have the same object, within a time window.

Events are sorted by object and then by time, so each event's window is a contiguous range of rows.
The range lengths give the number of pairs before any is materialised, and an oversized job is
rejected immediately.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from graphsec.errors import InputError
from graphsec.utils.arrays import get_run_offsets, split_by_key

MAX_PAIRS_IN_MEMORY = 30_000_000
MAX_PAIRS_IN_TOTAL = 1_000_000_000  # over all chunks, which takes minutes
PAIRS_PER_CHUNK = 3_000_000

type IndexPairs = tuple[np.ndarray, np.ndarray]


def sort_events(events: pl.DataFrame, window_ms: int) -> pl.DataFrame:
    """Sort `events`, renumber `object` from 0, and add each event's window as a range of rows.

    `window_start` is inclusive, and `window_end` is exclusive.
    """
    events = events.sort("kind", "object", "time", "post")
    events = events.with_columns(object=pl.struct("kind", "object").rle_id())
    # Clipping the gaps to `max_gap`, and separating the objects by it, gives one monotonic time
    # axis with the same windows.
    max_gap = window_ms + 1
    gap = pl.when(pl.col("object").diff() == 0).then(pl.col("time").diff().clip(0, max_gap))
    times = events.select(gap.otherwise(max_gap).cum_sum()).to_series().to_numpy()
    return events.with_columns(
        window_start=np.searchsorted(times, times - window_ms),
        window_end=np.searchsorted(times, times + window_ms, side="right"),
    )


def filter_events(sorted_events: pl.DataFrame, row_mask: np.ndarray) -> pl.DataFrame:
    """Return the rows in `row_mask`, with their windows converted to the new row indices."""
    new_indices = np.concatenate([[0], np.cumsum(row_mask)])
    events = sorted_events.filter(row_mask)
    return events.with_columns(
        window_start=new_indices[events["window_start"]],
        window_end=new_indices[events["window_end"]],
    )


def expand_ranges(starts: np.ndarray, ends: np.ndarray) -> IndexPairs:
    """Return the pairs (i, j) for every j with `starts[i] <= j < ends[i]`."""
    lengths = ends - starts
    _check_pair_count(lengths.sum(), MAX_PAIRS_IN_MEMORY)
    range_indices = np.repeat(np.arange(len(starts)), lengths)
    return range_indices, np.repeat(starts, lengths) + get_run_offsets(lengths)


def find_all_cooccurring_rows(sorted_events: pl.DataFrame) -> IndexPairs:
    """Return the index pairs (i, j) of all co-occurring rows, with i < j."""
    next_rows = np.arange(1, len(sorted_events) + 1)
    return expand_ranges(next_rows, sorted_events["window_end"].to_numpy())


def find_cooccurring_rows(sorted_events: pl.DataFrame, row_mask: np.ndarray) -> IndexPairs:
    """Return the pairs (i, j) for each row i in `row_mask` and each row j in its window.

    The window of row i includes i.
    """
    return _expand_windows(sorted_events, np.flatnonzero(row_mask))


def iter_cooccurring_rows(
    sorted_events: pl.DataFrame, row_mask: np.ndarray
) -> Iterator[IndexPairs]:
    """Yield the pairs of `find_cooccurring_rows` in chunks, without splitting an account."""
    rows = sorted_events.select(
        "account",
        row=pl.int_range(pl.len()),
        window_size=pl.col("window_end") - pl.col("window_start"),
    )
    rows = rows.filter(row_mask).sort("account")
    _check_pair_count(int(rows["window_size"].sum()), MAX_PAIRS_IN_TOTAL)
    for chunk in split_by_key(rows, "account", PAIRS_PER_CHUNK, weight="window_size"):
        yield _expand_windows(sorted_events, chunk["row"].to_numpy())


def aggregate_account_pairs(sorted_events: pl.DataFrame, row_pairs: IndexPairs) -> pl.DataFrame:
    """Aggregate `row_pairs` by pair of accounts, `a` < `b`, in descending order of `shared`.

    `shared` counts distinct objects, `kind_mask` has one bit for each of their kinds, and
    `posts_a` and `posts_b` list the co-occurring posts.
    """
    accounts = sorted_events["account"].to_numpy()
    rows_a, rows_b = row_pairs
    accounts_differ = accounts[rows_a] != accounts[rows_b]
    rows_a, rows_b = rows_a[accounts_differ], rows_b[accounts_differ]
    is_reversed = accounts[rows_a] > accounts[rows_b]
    rows_a, rows_b = np.where(is_reversed, rows_b, rows_a), np.where(is_reversed, rows_a, rows_b)
    cooccurrences = sorted_events.select(
        a=pl.col("account").gather(rows_a),
        b=pl.col("account").gather(rows_b),
        object=pl.col("object").gather(rows_a),
        kind_mask=(2 ** pl.col("kind")).gather(rows_a),
        posts_a=pl.col("post").gather(rows_a),
        posts_b=pl.col("post").gather(rows_b),
    )
    # Nearly all pairs co-occur once, and a group-by over millions of one-row groups is slow.
    pair_keys = cooccurrences["a"] * (accounts.max(initial=0) + 1) + cooccurrences["b"]
    is_repeated = pair_keys.is_duplicated()
    single_pairs = cooccurrences.filter(~is_repeated).select(
        "a",
        "b",
        pl.lit(1, pl.Int64).alias("shared"),
        "kind_mask",
        pl.concat_list("posts_a"),
        pl.concat_list("posts_b"),
    )
    repeated_pairs = (
        cooccurrences.filter(is_repeated)
        .group_by("a", "b")
        .agg(
            pl.col("object").n_unique().cast(pl.Int64).alias("shared"),
            pl.col("kind_mask").bitwise_or(),
            pl.col("posts_a", "posts_b").unique(maintain_order=True),
        )
    )
    return pl.concat([repeated_pairs.sort(-pl.col("shared"), "a", "b"), single_pairs])


def _expand_windows(sorted_events: pl.DataFrame, rows: np.ndarray) -> IndexPairs:
    indices, other_rows = expand_ranges(
        sorted_events["window_start"].to_numpy()[rows], sorted_events["window_end"].to_numpy()[rows]
    )
    return rows[indices], other_rows


def _check_pair_count(pair_count: int, limit: int) -> None:
    if pair_count > limit:
        raise InputError(
            f"This would compare {pair_count:,} pairs of posts, and the limit is {limit:,}; "
            "reduce `window`, select fewer kinds with `by`, or restrict `all_pairs=True` with "
            "`accounts`."
        )
