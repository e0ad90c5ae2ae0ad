"""Describe a task's current model and its stored scores, without loading its weights."""

import json
from dataclasses import dataclass, field
from datetime import datetime

from graphsec.labels import model_store
from graphsec.schema.tables import TEXT, TIME
from graphsec.schema.tasks import Task
from graphsec.store import Store
from graphsec.store.stored import read_frame

RUN_SCHEMA = {"command": TEXT, "finished_at": TIME, "counts": TEXT}


@dataclass(frozen=True)
class ModelSummary:
    """The model that `Graph.annotate` uses for a task.

    Attributes:
        task: The task's name.
        model: The model's name and version.
        classes: All classes that the model predicts.
        positive: The classes that it flags.
        threshold: The score above which it flags an item, if training set one.
        examples: The number of training examples of each class, if it was trained on this graph.
        trained_at: When it was trained, if that was on this graph.
        applied_at: When it last annotated this graph.
    """

    task: str
    model: str
    classes: tuple[str, ...]
    positive: tuple[str, ...]
    threshold: float | None = field(repr=False)
    examples: dict[str, int] = field(repr=False)
    trained_at: datetime | None = field(repr=False)
    applied_at: datetime | None = field(repr=False)


def get_model(store: Store, task: Task) -> ModelSummary | None:
    manifest = model_store.read_current_manifest(store.directory, task)
    if manifest is None:
        return None
    runs = read_frame(store, "labels/list_model_runs", RUN_SCHEMA, model=manifest.identifier)
    finish_times = dict(runs.select("command", "finished_at").iter_rows())
    counts = dict(runs.select("command", "counts").iter_rows())
    return ModelSummary(
        task=task.name,
        model=manifest.identifier,
        classes=manifest.settings.classes,
        positive=manifest.settings.flagged,
        threshold=manifest.threshold,
        examples=json.loads(counts["train"])["examples"] if "train" in counts else {},
        trained_at=finish_times.get("train"),
        applied_at=finish_times.get("annotate"),
    )


def has_scores(store: Store, task: Task) -> bool:
    rows = store.read_rows("labels/list_scored_items", task=task.name, items=task.items, limit=1)
    return bool(rows)
