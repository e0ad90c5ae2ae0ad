"""Resolve the training options against the task, the saved models and the labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from graphsec.errors import InputError
from graphsec.labels import model_store
from graphsec.labels.classes import select_positive_classes
from graphsec.labels.model_registry import get_model_class, get_model_names
from graphsec.labels.models.base import Settings
from graphsec.options.labels import TrainOptions
from graphsec.schema.tasks import Task
from graphsec.text.tokenisation import read_word_list

MAX_CLASSES = 200


@dataclass(frozen=True)
class TrainingConfig:
    """`TrainOptions` with the model chosen and the files resolved.

    The field names are the keys of `Run.parameters`. `options` has the values that were set for
    the model's `optional_settings`.
    """

    model: str
    positive: tuple[str, ...]
    max_false_positives: float | None
    start_from: Path | None
    seed: int
    options: Mapping[str, Any]


def resolve_config(workspace: Path, task: Task, options: TrainOptions) -> TrainingConfig:
    """Return the configuration, or raise an `InputError` if an option does not suit the model."""
    optional_settings = _read_optional_settings(options)
    start_directory = _find_start_directory(workspace, task, options.start_from)
    name = options.model
    if start_directory is not None:
        name = model_store.read_manifest(start_directory, task).name
        if options.model not in (None, name):
            raise InputError(
                f"The `start_from` model is {name}, so `model` cannot be {options.model}."
            )
    name = name or _select_default_model(task, optional_settings)
    model_class = get_model_class(task, name)
    if start_directory is not None and not model_class.supports_fine_tuning:
        raise InputError(f"The {name} model cannot be fine-tuned; omit `start_from`.")
    if unused := sorted(set(optional_settings) - set(model_class.optional_settings)):
        raise InputError(f"`{unused[0]}` does not apply to the {task.name} model {name}.")
    if optional_settings.get("words") == ():
        raise InputError("The `words` list is empty; write one word or phrase on each line.")
    return TrainingConfig(
        model=name,
        positive=options.positive or (),
        max_false_positives=options.max_false_positives,
        start_from=start_directory,
        seed=options.seed,
        options=optional_settings,
    )


def _read_optional_settings(options: TrainOptions) -> dict[str, Any]:
    words = options.words
    values = {
        "words": tuple(read_word_list(words)) if isinstance(words, Path) else words,
        "encoder": None if options.encoder is None else str(options.encoder),
        "first_minutes": options.first_minutes,
        "first_posts": options.first_posts,
    }
    return {name: value for name, value in values.items() if value is not None}


def _find_start_directory(
    workspace: Path, task: Task, start_from: str | Path | None
) -> Path | None:
    if start_from != "current":
        return None if start_from is None else Path(start_from)
    if directory := model_store.find_current_directory(workspace, task):
        return directory
    raise InputError(f"No {task.name} model is trained yet, so none can be fine-tuned.")


def _select_default_model(task: Task, optional_settings: Mapping[str, Any]) -> str:
    """Return the model that `optional_settings` imply, or else the task's default model."""
    names = get_model_names(task)
    if "words" in optional_settings:
        return "rules" if "rules" in names else names[0]
    return "best" if "encoder" in optional_settings and "best" in names else names[0]


def build_settings(task: Task, config: TrainingConfig, examples: pl.DataFrame) -> Settings:
    """Return the model's settings, or raise an `InputError` if the classes are unsuitable."""
    classes = tuple(examples["label"].unique().sort())
    if not classes and config.options.get("words"):
        classes = task.verdict_classes or ()
    if not classes:
        raise InputError(f"There are no {task.name} labels; pass `labels`, or record verdicts.")
    if len(classes) == 1:
        raise InputError(f"Every label is '{classes[0]}', and a model needs two classes or more.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The labels have {len(classes):,} classes, over the limit of {MAX_CLASSES}; "
            "check the label column."
        )
    positive = config.positive
    if config.start_from is not None:
        saved = model_store.read_manifest(config.start_from, task).settings
        if saved.classes != classes:
            raise InputError(f"Fine-tuning needs the same labels: {', '.join(saved.classes)}.")
        positive = positive or saved.flagged
    positive = select_positive_classes(task, classes, positive)
    return Settings(task.name, classes, positive, config.seed, **config.options)
