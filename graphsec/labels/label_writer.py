"""Write labels to the graph, as properties, node labels and `ABOUT` relationships."""

from typing import Any

import polars as pl

from graphsec.labels import items, model_store
from graphsec.labels.classes import is_positive_label
from graphsec.labels.models.base import Settings
from graphsec.schema.tasks import TOPIC, Task
from graphsec.store import Store


def write_predictions(
    store: Store, task: Task, settings: Settings, predictions: pl.DataFrame
) -> None:
    """Store each `node`'s `label`, `score` and `model`, without overriding if `has_verdict`."""
    for (label, model, has_verdict), rows in predictions.group_by("label", "model", "has_verdict"):
        scores = rows.select("node", "score")
        properties = {"predicted" if has_verdict else "label": label, "model": model}
        label_changes: dict[str, Any] = {"added_labels": [], "removed_labels": []}
        if not has_verdict:
            is_positive = is_positive_label(task, label, settings)
            _write_topic(store, task, label if is_positive else None, scores)
            label_changes = _get_node_label_changes(task, is_positive)
        store.write_frame(
            "labels/set_scores",
            scores,
            score_key=f"{task.name}_score",
            properties={f"{task.name}_{name}": value for name, value in properties.items()},
            **label_changes,
        )


def write_states(store: Store, task: Task, states: pl.DataFrame) -> None:
    """Store each `node`'s `STATE_SCHEMA` columns. `label` is `verdict`, else `predicted`."""
    manifest = model_store.read_current_manifest(store.directory, task)
    settings = manifest.settings if manifest else None
    has_verdict = pl.col("verdict").is_not_null()
    states = states.with_columns(
        label=pl.coalesce("verdict", "predicted"), predicted=pl.when(has_verdict).then("predicted")
    )
    properties = pl.struct(pl.col(*items.STATE_SCHEMA).name.prefix(f"{task.name}_"))
    for (label,), rows in states.group_by("label"):
        is_positive = label is not None and is_positive_label(task, label, settings)
        scores = rows.select("node", score=pl.when(has_verdict).then(1.0).otherwise("score"))
        _write_topic(store, task, label if is_positive else None, scores)
        store.write_frame(
            "labels/set_states",
            rows.select("node", properties=properties),
            **_get_node_label_changes(task, is_positive),
        )


def clear_predictions(store: Store, task: Task, keep_roots: bool = False) -> None:
    """Remove the task's predictions, except those of roots if `keep_roots`. Verdicts are kept."""
    for id_range in items.iter_id_ranges(store, task, "Removing old labels"):
        store.run_write(
            "labels/clear_predictions",
            **id_range,
            task=task.name,
            node_labels=task.node_labels,
            has_topics=task == TOPIC,
            keep_roots=keep_roots,
        )


def _write_topic(store: Store, task: Task, topic: str | None, scores: pl.DataFrame) -> None:
    """For the topic task, replace each post's `ABOUT` relationship, or delete it if no `topic`.

    Call this before writing the properties, so that a run killed in between repeats both writes.
    """
    if task == TOPIC:
        store.write_frame("labels/set_topic", scores, name=topic)


def _get_node_label_changes(task: Task, is_positive: bool) -> dict[str, Any]:
    return {
        "added_labels": task.node_labels if is_positive else [],
        "removed_labels": [] if is_positive else task.node_labels,
    }
