"""Cross-validate a model, and compare it with the majority-class baseline."""

from dataclasses import dataclass, replace
from html import escape

import numpy as np
import pandas as pd
import polars as pl
from sklearn import metrics

from graphsec import progress
from graphsec.errors import InputError
from graphsec.labels import cross_validation
from graphsec.labels.models.base import Settings
from graphsec.labels.models.decisions import select_classes, sum_positive_probabilities
from graphsec.labels.training import encode_targets, fit_model
from graphsec.labels.training_config import TrainingConfig, build_settings, resolve_config
from graphsec.labels.training_data import read_examples
from graphsec.options.labels import EvaluateOptions
from graphsec.schema.tasks import Task
from graphsec.store import Store

# For a model and each of its stages, by name: the predicted class indices, and the probabilities
# of any positive class. The model is the first entry.
type Predictions = dict[str, tuple[np.ndarray, ...]]

_format_metric = "{:.3f}".format


@dataclass(frozen=True, repr=False)
class EvaluationResult:
    """The result of `Graph.evaluate`: metrics over the pooled test sets of all folds.

    Attributes:
        split: A description of the folds.
        overall: A row per metric, and a column for the model, each of its stages and the baseline.
        classes: The precision, recall, F1 and support of each class.
        confusion: The confusion matrix, with true classes as rows and predictions as columns.
    """

    split: str
    overall: pd.DataFrame
    classes: pd.DataFrame
    confusion: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """Return all metrics in long format. The column `of` is the model or the true class."""
        counts = self.confusion.set_index("true label").add_prefix("predicted ")
        tables = self.overall.set_index("figure").T, self.classes.set_index("label"), counts
        values = pd.concat([table.stack() for table in tables])
        return values.rename_axis(["of", "figure"]).reset_index(name="value")

    def __repr__(self) -> str:
        model = self.overall.set_index("figure").iloc[:, 0]
        return (
            f"<EvaluationResult {model.name}: accuracy {model['accuracy']:.3f}, "
            f"macro F1 {model['macro_f1']:.3f}; {self.split}>"
        )

    def __str__(self) -> str:
        tables = (
            table.to_string(index=False, float_format=_format_metric)
            for table in (self.overall, self.classes, self.confusion)
        )
        return "\n\n".join([self.split, *tables])

    def _repr_html_(self) -> str:
        tables = (
            table.to_html(index=False, float_format=_format_metric, escape=True)
            for table in (self.overall, self.classes, self.confusion)
        )
        return "\n".join([f"<p>{escape(self.split)}</p>", *tables])


def evaluate_model(
    store: Store, task: Task, labels: pl.DataFrame | None, options: EvaluateOptions
) -> EvaluationResult:
    """Train a model for each fold, and measure it on the fold's test set. Nothing is saved."""
    config = resolve_config(store.directory, task, options)
    if config.start_from is not None:
        progress.log_message(
            "The metrics are optimistic if the `start_from` model was trained on these labels."
        )
    examples = read_examples(store, task, labels)
    settings = build_settings(task, config, examples)
    folds = list(cross_validation.iter_folds(examples, options.folds, config.seed))
    unit = "event" if cross_validation.has_multiple_events(examples) else "near-duplicate group"
    if not folds or any(examples[train_rows]["label"].n_unique() < 2 for train_rows, _ in folds):
        raise InputError(f"Split by {unit}, a fold has only one class to train on; add labels.")
    fold_predictions = [
        _predict_fold(store, task, config, settings, examples[train_rows], examples[test_rows])
        for train_rows, test_rows in progress.track_items(folds, "Evaluating")
    ]
    y_true = encode_targets(examples[np.concatenate([rows for _, rows in folds])], settings)
    predictions = {
        name: tuple(
            map(np.concatenate, zip(*(fold[name] for fold in fold_predictions), strict=True))
        )
        for name in fold_predictions[0]
    }
    split = f"{len(examples):,} {task.items} in {len(folds)} folds"
    if not task.labels_users:
        split += f", split by {unit}"
    return summarise_predictions(split, y_true, predictions, settings)


def _predict_fold(
    store: Store,
    task: Task,
    config: TrainingConfig,
    settings: Settings,
    train_set: pl.DataFrame,
    test_set: pl.DataFrame,
) -> Predictions:
    """Fit a model to `train_set`, and return its predictions for `test_set`."""
    # A rare class may occur only in the test set. Its items then count as misclassified.
    classes = tuple(train_set["label"].unique().sort())
    positive = tuple(name for name in classes if name in settings.flagged)
    fold_settings = replace(settings, classes=classes, flagged=positive)
    trained = fit_model(store, task, config, fold_settings, train_set)
    model, manifest = trained.model, trained.manifest
    inputs = model.read_inputs(store, test_set)
    outputs = {manifest.name: (model.predict(inputs), manifest.threshold)}
    outputs |= {name: (output, None) for name, output in model.predict_stages(inputs).items()}
    global_indices = np.searchsorted(settings.classes, classes)
    return {
        name: (
            global_indices[select_classes(probabilities, fold_settings, threshold)[0]],
            sum_positive_probabilities(probabilities, fold_settings),
        )
        for name, (probabilities, threshold) in outputs.items()
    }


def summarise_predictions(
    split: str, y_true: np.ndarray, predictions: Predictions, settings: Settings
) -> EvaluationResult:
    """Return the metrics of `predictions` and of the baseline, against the indices `y_true`."""
    majority = np.full_like(y_true, np.bincount(y_true).argmax()), np.zeros(len(y_true))
    overall = {
        name: _compute_metrics(y_true, y_pred, scores, settings.positive_mask)
        for name, (y_pred, scores) in (predictions | {"majority": majority}).items()
    }
    y_pred = next(iter(predictions.values()))[0]
    values = metrics.precision_recall_fscore_support(y_true, y_pred, average=None, zero_division=0)
    class_metrics = dict(zip(("precision", "recall", "f1", "support"), values, strict=True))
    confusion = pd.DataFrame(
        metrics.confusion_matrix(y_true, y_pred), settings.classes, settings.classes
    )
    return EvaluationResult(
        split,
        pd.DataFrame(overall).reset_index(names="figure"),
        pd.DataFrame({"label": settings.classes} | class_metrics),
        confusion.reset_index(names="true label"),
    )


def _compute_metrics(
    y_true: np.ndarray, y_pred: np.ndarray, scores: np.ndarray, positive_mask: np.ndarray
) -> dict[str, float]:
    """Return the multiclass metrics and, if there is a negative class, the binary metrics."""
    values = {
        "accuracy": np.mean(y_true == y_pred),
        "macro_f1": metrics.f1_score(y_true, y_pred, average="macro"),
    }
    if not positive_mask.all():
        is_positive, is_predicted_positive = positive_mask[y_true], positive_mask[y_pred]
        values |= {
            "auc": metrics.roc_auc_score(is_positive, scores),
            "average_precision": metrics.average_precision_score(is_positive, scores),
            "false_positive_rate": is_predicted_positive[~is_positive].mean(),
            "miss_rate": 1 - is_predicted_positive[is_positive].mean(),
        }
    return values
