"""Store the labels that do not come from `Graph.annotate`: verdicts, and loaded labels tables."""

from datetime import UTC, datetime

import polars as pl

from graphsec.errors import InputError
from graphsec.labels import items, model_store
from graphsec.labels.classes import match_class_case
from graphsec.labels.label_writer import write_states
from graphsec.options.labels import VerdictOptions
from graphsec.schema.tables import TEXT, TIME, build_uid
from graphsec.schema.tasks import TOPIC, Task, get_task
from graphsec.store import Store

# The two independent parts of an item's state. Each is also the sort key that resolves conflicts.
VERDICT_COLUMNS = ["verdict_at", "verdict"]
PREDICTION_COLUMNS = ["observed_at", "predicted", "score", "model"]

IS_PREDICTION = pl.col("source").str.to_lowercase().eq_missing("model")


def record_labels(store: Store, rows: pl.DataFrame) -> int:
    """Store cleaned `rows` of the labels table, and return the number that changed the graph.

    The result is independent of the order of calls: a verdict takes precedence over a prediction,
    then the later `observed_at`, then the greater value. A row with a null `source` is a verdict.
    """
    if rows["task"].has_nulls():
        raise InputError("Labels need a task column to be stored; or pass them to `Graph.train`.")
    return sum(
        _merge_labels(store, get_task(name), task_rows)
        for (name,), task_rows in rows.group_by("task")
    )


def record_verdict(store: Store, task: Task, options: VerdictOptions) -> list[str]:
    """Store a verdict with the current time, and return the items' uids.

    A `label` of None removes the verdict, which restores the model's label.
    """
    label = None if options.label is None else _validate_label(store, task, options.label.strip())
    with store.record_run("verdict", {"task": task.name, "label": label}) as run:
        states = _fill_predicted(items.resolve_items(store, task, options.ids))
        if label is None and states["verdict"].has_nulls():
            uid = states.filter(pl.col("verdict").is_null())["uid"][0]
            raise InputError(f"{uid} has no {task.name} verdict to undo.")
        # A removal also sets `verdict_at`, so that an older file cannot restore the verdict.
        now = pl.lit(datetime.now(UTC), TIME)
        write_states(store, task, states.with_columns(verdict=pl.lit(label, TEXT), verdict_at=now))
        run.counts["items"] = len(states)
    return states["uid"].to_list()


def refresh_node_labels(store: Store, task: Task) -> None:
    """Update the node labels of the items with verdicts to the current model's positive classes."""
    write_states(store, task, _fill_predicted(items.read_items_with_verdicts(store, task)))


def _validate_label(store: Store, task: Task, label: str) -> str:
    """Return the current model's class for `label`, so that a typo cannot create a new class."""
    if not label:
        raise InputError("`label` must not be empty.")
    manifest = model_store.read_current_manifest(store.directory, task)
    if manifest is None:
        return label
    classes = manifest.settings.classes
    label = match_class_case(label, classes)
    if label not in classes and task != TOPIC:
        choices = " or ".join(classes)
        raise InputError(f"The {task.name} model has no label '{label}'; give {choices}.")
    return label


def _merge_labels(store: Store, task: Task, rows: pl.DataFrame) -> int:
    """Merge one task's `rows` into the stored states, and return the number of changes."""
    timestamp = pl.col("observed_at").dt.truncate("1ms")
    rows = rows.with_columns(
        timestamp, uid=build_uid(), predicted="label", verdict="label", verdict_at=timestamp
    )
    stored_states = _fill_predicted(items.read_items(store, task, rows["uid"]))
    states, changed_uids = stored_states.select("uid", "node"), []
    for columns, new_rows in (
        (VERDICT_COLUMNS, rows.filter(~IS_PREDICTION)),
        (PREDICTION_COLUMNS, rows.filter(IS_PREDICTION)),
    ):
        old_rows = stored_states.select("uid", *columns)
        candidates = pl.concat([old_rows, new_rows.select("uid", *columns)])
        latest = candidates.sort(columns, nulls_last=False).unique("uid", keep="last")
        states = states.join(latest, on="uid")
        changed_rows = latest.join(old_rows, on=["uid", *columns], how="anti", nulls_equal=True)
        changed_uids.append(changed_rows["uid"])
    changes = pl.concat(changed_uids).to_frame().join(stored_states, on="uid", how="semi")
    write_states(store, task, states.join(changes, on="uid", how="semi"))
    return len(changes)


def _fill_predicted(states: pl.DataFrame) -> pl.DataFrame:
    """Set `predicted` to the model's label for the items without a verdict too."""
    has_verdict = pl.col("verdict").is_not_null()
    return states.with_columns(predicted=pl.when(has_verdict).then("predicted").otherwise("label"))
