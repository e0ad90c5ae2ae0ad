"""Build the training examples from a labels table and the verdicts in the graph."""

import polars as pl

from graphsec import progress
from graphsec.errors import InputError
from graphsec.labels import items
from graphsec.labels.classes import map_verdict_to_class
from graphsec.labels.cross_validation import add_groups
from graphsec.labels.models.base import ITEM_SCHEMA
from graphsec.labels.verdicts import IS_PREDICTION
from graphsec.schema.tables import LABELS, build_uid
from graphsec.schema.tasks import Task
from graphsec.store import Store


def read_examples(store: Store, task: Task, labels: pl.DataFrame | None) -> pl.DataFrame:
    """Return the labelled items by `uid`, in `ITEM_SCHEMA` with `label` and `add_groups` columns.

    A verdict takes precedence over `labels`. Unusable rows are skipped, and their count is logged.
    """
    table = _deduplicate_labels(
        pl.DataFrame(schema=LABELS.columns) if labels is None else labels, task
    )
    stored_items = pl.concat(
        [items.read_items(store, task, table["uid"]), items.read_items_with_verdicts(store, task)]
    )
    if task.items == "roots":
        stored_items = stored_items.filter("is_root")
    if labels is not None:
        _check_missing_items(task, table, stored_items)
    classes = table["label"].unique().sort().to_list()
    verdict_classes = {
        verdict: map_verdict_to_class(task, verdict, classes)
        for verdict in stored_items["verdict"].drop_nulls().unique().sort()
    }
    examples = (
        stored_items.unique("uid")
        .drop("label")
        .join(table, on="uid", how="left")
        .select(
            *ITEM_SCHEMA,
            "uid",
            label=pl.coalesce(pl.col("verdict").replace(verdict_classes), "label"),
        )
        .with_columns(_normalise_case(pl.col("label")))
        .sort("uid")
    )
    if task.items == "posts" and (empty_count := len(examples.filter(~items.HAS_TEXT))):
        if empty_count == len(examples):
            raise InputError("None of the labelled posts has any text to train on.")
        progress.log_message(f"Skipped {empty_count:,} labelled posts that have no text.")
        examples = examples.filter(items.HAS_TEXT)
    return add_groups(examples)


def _normalise_case(labels: pl.Expr) -> pl.Expr:
    """Replace labels that differ only in case with their most frequent variant."""
    return labels.mode().max().over(labels.str.to_lowercase())


def _deduplicate_labels(labels: pl.DataFrame, task: Task) -> pl.DataFrame:
    """Return one `label` per `uid`, preferring a verdict to a prediction, then the latest row."""
    rows = labels.filter(pl.col("task").fill_null(task.name) == task.name).with_columns(
        uid=build_uid()
    )
    conflicts = rows.group_by("uid").agg(pl.n_unique("label")).filter(pl.col("label") > 1)
    if len(conflicts):
        progress.log_message(
            f"{len(conflicts):,} ids have conflicting labels; using a person's latest label."
        )
    by_precedence = rows.sort(~IS_PREDICTION, "observed_at", "label", nulls_last=False)
    return by_precedence.unique("uid", keep="last").select("uid", "label")


def _check_missing_items(task: Task, table: pl.DataFrame, stored_items: pl.DataFrame) -> None:
    """Log the ids in `table` that the graph lacks, or raise an `InputError` if it lacks all."""
    if table.is_empty():
        raise InputError(f"The labels have no rows for the task {task.name}.")
    missing_uids = table.join(stored_items, on="uid", how="anti")["uid"].sort()
    if len(missing_uids) == len(table):
        raise InputError(
            f"None of the {len(table):,} labelled ids, such as {missing_uids[0]}, is among the "
            f"graph's {task.items}; load them first, and check the network column."
        )
    if len(missing_uids):
        progress.log_message(
            f"Skipped {len(missing_uids):,} labelled ids that are not among the graph's "
            f"{task.items}, such as {missing_uids[0]}."
        )
