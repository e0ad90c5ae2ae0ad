"""Merge the rows of one user or post, with a last-writer-wins rule for each column.

A null never overwrites a value. Of two values the later observed wins, then the longer, then the
greater. The merge is associative and commutative, which is why loads commute. For that, a record's
`observed` keeps the observation time of each value that is older than its `observed_at`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

KEY_AND_METADATA_COLUMNS = ("uid", "network", "id", "missing", "observed_at", "observed")
# In epoch milliseconds. A row without `observed_at` counts as observed at the epoch.
ROW_TIMESTAMP = pl.col("observed_at").dt.epoch("ms").fill_null(0)


@dataclass(frozen=True)
class ColumnGroup:
    """Columns whose values must come from one row. `rank` takes precedence over the timestamps."""

    columns: tuple[str, ...]
    rank: pl.Expr | None = None


def merge_records(rows: pl.DataFrame, column_groups: Sequence[ColumnGroup] = ()) -> pl.DataFrame:
    """Return one row for each `uid`. Columns outside `column_groups` are merged independently."""
    if rows["uid"].hash().n_unique() == len(rows):
        return rows
    is_repeated = rows["uid"].is_duplicated()
    # Most repeats are exact duplicates, and removing them by hash is far cheaper than sorting.
    distinct_rows = rows.filter(is_repeated).unique()
    has_conflict = distinct_rows["uid"].is_duplicated()
    merged_rows = _resolve_conflicts(distinct_rows.filter(has_conflict), column_groups)
    merged_rows = merged_rows.select(rows.columns)
    return pl.concat([rows.filter(~is_repeated), distinct_rows.filter(~has_conflict), merged_rows])


def _resolve_conflicts(rows: pl.DataFrame, column_groups: Sequence[ColumnGroup]) -> pl.DataFrame:
    grouped_columns = (column for group in column_groups for column in group.columns)
    excluded_columns = {*KEY_AND_METADATA_COLUMNS, *grouped_columns}
    singletons = (ColumnGroup((name,)) for name in rows.columns if name not in excluded_columns)
    records = rows.group_by("uid").agg(
        pl.col("network", "id").first(), pl.col("^missing$").all(), pl.col("observed_at").max()
    )
    observed_entries = []
    for group in sorted([*column_groups, *singletons], key=lambda group: group.columns):
        records = records.join(_select_latest_values(rows, group), on="uid", how="left")
        is_older = pl.col("_timestamp") != ROW_TIMESTAMP
        entry = pl.when(is_older).then(pl.format(group.columns[0] + "={}", "_timestamp"))
        observed_entries.append(records.select(entry).to_series())
        records = records.drop("_timestamp")
    observed = pl.concat_str(*observed_entries, separator=" ", ignore_nulls=True)
    return records.with_columns(observed=pl.when(observed != "").then(observed))


def _select_latest_values(rows: pl.DataFrame, group: ColumnGroup) -> pl.DataFrame:
    """Return each uid's winning values for `group`, and the `_timestamp` of their observation."""
    name = group.columns[0]
    value_timestamp = pl.col("observed").str.extract(rf"(?:^| ){name}=(-?\d+)").cast(pl.Int64)
    sort_keys = [pl.col("_timestamp"), *map(pl.col, group.columns)]
    if rows.schema[name] == pl.String:
        sort_keys.insert(1, pl.col(name).str.len_chars())  # the shorter text is often truncated
    if group.rank is not None:
        sort_keys.insert(0, group.rank)
    return (
        rows.lazy()
        .filter(pl.any_horizontal(pl.col(group.columns).is_not_null()))
        .select("uid", *group.columns, _timestamp=value_timestamp.fill_null(ROW_TIMESTAMP))
        .sort([key.alias(f"_{index}") for index, key in enumerate(sort_keys)])
        .unique("uid", keep="last")
        .collect()
    )
