"""Fit a model to labelled items, and save it as the workspace's current model."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import polars as pl

from graphsec.errors import InputError
from graphsec.labels import cross_validation, label_writer, model_store, verdicts
from graphsec.labels.model_registry import get_model_class
from graphsec.labels.model_store import Manifest, TrainedModel
from graphsec.labels.models.base import AnyModel, Settings
from graphsec.labels.models.decisions import calibrate_threshold, sum_positive_probabilities
from graphsec.labels.training_config import TrainingConfig, build_settings, resolve_config
from graphsec.labels.training_data import read_examples
from graphsec.options.labels import TrainOptions
from graphsec.schema.tasks import Task
from graphsec.store import Store

CALIBRATION_FOLD_COUNT = 4  # one fold is held out to calibrate the threshold


@dataclass(frozen=True, repr=False)
class TrainingResult:
    """The result of `Graph.train`.

    Attributes:
        task: The name of the task.
        model: The model's name and version.
        examples: The number of examples of each class.
        flagged: The positive classes.
        threshold: The decision threshold, if `max_false_positives` was set.
        folder: The directory of the saved model.
    """

    task: str
    model: str
    examples: dict[str, int]
    flagged: tuple[str, ...]
    threshold: float | None
    folder: Path

    def __repr__(self) -> str:
        return (
            f"<TrainingResult {self.task} model {self.model}: "
            f"{sum(self.examples.values()):,} examples of {len(self.examples)} classes>"
        )

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {label}" for label, count in self.examples.items())
        threshold = "" if self.threshold is None else f" Its threshold is {self.threshold:.4g}."
        return (
            f"Trained the {self.task} model {self.model} on {counts or 'the word list'}, "
            f"and saved it in {self.folder}.{threshold}"
        )


def train_model(
    store: Store, task: Task, labels: pl.DataFrame | None, options: TrainOptions, source: object
) -> TrainingResult:
    """Train and save a model, and remove the previous model's predictions.

    `source` is the object from which `labels` was read. If it is a path, the run records its hash.
    """
    config = resolve_config(store.directory, task, options)
    examples = read_examples(store, task, labels)
    if labels is None and config.options.get("words") and examples["label"].n_unique() < 2:
        examples = examples.clear()
    trained = fit_model(store, task, config, build_settings(task, config, examples), examples)
    manifest = trained.manifest
    class_sizes = dict(examples.group_by("label").len().sort("label").iter_rows())
    directory = model_store.get_model_directory(store.directory, task)
    files = [Path(source)] if isinstance(source, str | os.PathLike) else []
    # The run acquires the writer lock. It starts after fitting, to not block loads and verdicts.
    with store.record_run("train", {"task": task.name} | asdict(config), config.seed, files) as run:
        model_store.save_model(trained, directory)
        label_writer.clear_predictions(store, task)
        verdicts.refresh_node_labels(store, task)
        store.run_write("labels/delete_unused_topics")
        run.counts.update(model=manifest.identifier, examples=class_sizes)
    positive = manifest.settings.flagged
    return TrainingResult(
        task.name, manifest.identifier, class_sizes, positive, manifest.threshold, directory
    )


def fit_model(
    store: Store, task: Task, config: TrainingConfig, settings: Settings, examples: pl.DataFrame
) -> TrainedModel:
    """Fit a model. With `max_false_positives`, hold out examples to calibrate its threshold."""
    max_rate = config.max_false_positives
    if max_rate is not None:
        examples, negatives = _split_calibration_set(examples, settings)
        calibrate_threshold(np.zeros(len(negatives)), max_rate)  # fails early if they are too few
    if config.start_from is None:
        model = get_model_class(task, config.model)(settings)
    else:
        model = model_store.load_model(config.start_from, task, config.model, settings)
    model.read_context(store)
    model.fit(model.read_inputs(store, examples), encode_targets(examples, settings))
    threshold = None
    if max_rate is not None:
        scores = sum_positive_probabilities(_predict_in_chunks(store, model, negatives), settings)
        threshold = calibrate_threshold(scores, max_rate)
    return TrainedModel(Manifest(config.model, settings, threshold), model)


def encode_targets(examples: pl.DataFrame, settings: Settings) -> np.ndarray:
    """Return the index of each example's `label` in `settings.classes`."""
    return examples["label"].cast(pl.Enum(settings.classes)).to_physical().to_numpy().astype(int)


def _split_calibration_set(
    examples: pl.DataFrame, settings: Settings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a training set that has every class, and the negative examples of its test set."""
    if settings.positive_mask.all() or examples.is_empty():
        raise InputError("`max_false_positives` needs labels of a negative class.")
    folds = cross_validation.iter_folds(examples, CALIBRATION_FOLD_COUNT, settings.seed)
    for train_rows, test_rows in folds:
        negatives = examples[test_rows].filter(~pl.col("label").is_in(settings.flagged))
        if len(negatives) and examples[train_rows]["label"].n_unique() == len(settings.classes):
            return examples[train_rows], negatives
    raise InputError("The labels span too few events or distinct texts to hold any out; add more.")


def _predict_in_chunks(store: Store, model: AnyModel, items: pl.DataFrame) -> np.ndarray:
    chunks = items.iter_slices(model.chunk_size)
    return np.vstack([model.predict(model.read_inputs(store, chunk)) for chunk in chunks])
