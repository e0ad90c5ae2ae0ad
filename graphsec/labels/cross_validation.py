"""Grouped, stratified k-fold splits, which prevent leakage through events and near-duplicates."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from graphsec.text.near_duplicates import group_near_duplicates

STACKING_FOLD_COUNT = 4

# The row indices of the training set and of the test set.
type Fold = tuple[np.ndarray, np.ndarray]


def add_groups(examples: pl.DataFrame) -> pl.DataFrame:
    """Add `duplicate_group`, and `group`, which is the event or else the duplicate group."""
    duplicate_groups = pl.Series("duplicate_group", group_near_duplicates(examples["text"]))
    group = pl.col("duplicate_group")
    if has_multiple_events(examples):
        group = pl.coalesce(-pl.col("event").rank("dense").cast(pl.Int64), group)
    return examples.with_columns(duplicate_groups).with_columns(group=group)


def has_multiple_events(examples: pl.DataFrame) -> bool:
    return examples["event"].drop_nulls().n_unique() > 1


def iter_folds(examples: pl.DataFrame, fold_count: int, seed: int) -> Iterator[Fold]:
    """Yield `fold_count` folds, or one per `group` if there are fewer groups.

    Groups are assigned round-robin in order of their rarest label, which stratifies the folds. A
    training row is dropped if it has a near-duplicate in the test set, possibly in another event.
    """
    rows = examples.select("group", "label", class_size=pl.len().over("label"))
    groups = (
        rows.group_by("group", "label", "class_size")
        .len()
        .sort("group", "label")
        .sample(fraction=1, shuffle=True, seed=seed)
        .sort("class_size", "label", "len", descending=[False, False, True], maintain_order=True)
        .unique("group", keep="first", maintain_order=True)
    )["group"]
    row_folds = rows["group"].replace_strict(groups, np.arange(len(groups)) % fold_count).to_numpy()
    duplicate_groups = examples["duplicate_group"].to_numpy()
    for fold_index in range(min(fold_count, len(groups))):
        is_test = row_folds == fold_index
        is_train = ~np.isin(duplicate_groups, duplicate_groups[is_test])
        yield np.flatnonzero(is_train), np.flatnonzero(is_test)


def create_stacking_folds(texts: pl.Series, targets: np.ndarray, seed: int) -> list[Fold]:
    """Return the folds for the out-of-fold predictions on which a stacked model is trained.

    Rows are grouped by near-duplicate text but not by event: class frequencies differ so much
    between events that the second stage would underweight the text. A fold whose training set
    lacks a class is omitted, so the result can be empty.
    """
    groups = group_near_duplicates(texts)
    examples = pl.DataFrame({"group": groups, "duplicate_group": groups, "label": targets})
    return [
        (train_rows, test_rows)
        for train_rows, test_rows in iter_folds(examples, STACKING_FOLD_COUNT, seed)
        if len(np.unique(targets[train_rows])) == targets.max() + 1
    ]
