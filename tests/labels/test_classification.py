"""Positive classes, thresholds, folds and metrics, without a database."""

import numpy as np
import polars as pl
import pytest
from sklearn import linear_model

from graphsec.errors import InputError
from graphsec.labels import cross_validation
from graphsec.labels.classes import is_positive_label, map_verdict_to_class, select_positive_classes
from graphsec.labels.evaluation import summarise_predictions
from graphsec.labels.models.base import Settings
from graphsec.labels.models.decisions import calibrate_threshold, select_classes
from graphsec.labels.models.logistic import LogisticRegression
from graphsec.labels.models.probabilities import compute_probabilities
from graphsec.schema.tasks import ANOMALY, RUMOUR, TASKS
from tests.labels.phrases import SETTINGS, build_items


@pytest.mark.parametrize(
    ("task", "classes", "positive", "expected"),
    [
        ("suspect", "Human bot", "", "bot"),
        ("anomaly", "0 1", "", "1"),
        ("anomaly", "ham spam", "spam", "spam"),
        ("rumour", "false non-rumour true unverified", "", "false true unverified"),
        ("topic", "finance sports", "", "finance sports"),
    ],
)
def test_positive_classes_are_explicit_or_inferred_from_names(task, classes, positive, expected):
    selected = select_positive_classes(TASKS[task], classes.split(), positive.split())
    assert selected == tuple(expected.split())


@pytest.mark.parametrize(
    ("task", "classes", "expected"),
    [(RUMOUR, ["no", "false"], ("false",)), (ANOMALY, ["false", "true"], ("true",))],
)
def test_polarity_of_false_is_the_same_with_and_without_a_model(task, classes, expected):
    assert select_positive_classes(task, classes) == expected
    assert tuple(name for name in classes if is_positive_label(task, name)) == expected


def test_rumour_veracity_classes_have_no_inferred_negative_class():
    with pytest.raises(InputError, match="`positive`"):
        select_positive_classes(RUMOUR, ["false", "true", "unverified"])


def test_verdict_maps_to_the_class_that_training_treats_as_positive():
    classes = ["false", "normal"]
    assert select_positive_classes(ANOMALY, classes) == ("false",)
    assert map_verdict_to_class(ANOMALY, "abnormal", classes) == "false"


@pytest.mark.parametrize("positive", [[], ["eggs"], ["ham", "spam"]])
def test_ambiguous_or_unknown_positive_classes_are_rejected(positive):
    with pytest.raises(InputError, match="`positive`"):
        select_positive_classes(ANOMALY, ["ham", "spam"], positive)


def test_threshold_selects_the_polarity_and_argmax_selects_the_class():
    settings = Settings("rumour", ("false", "non-rumour", "true"), ("false", "true"))
    probabilities = np.array([[0.1, 0.6, 0.3], [0.5, 0.3, 0.2]])
    assert select_classes(probabilities, settings)[1] == pytest.approx([0.4, 0.7])
    labels = [
        select_classes(probabilities, settings, threshold)[0].tolist()
        for threshold in (None, 0.3, 0.9)
    ]
    assert labels == [[1, 0], [2, 0], [1, 1]]


def test_calibrated_threshold_has_the_requested_false_positive_rate():
    rng = np.random.default_rng(0)
    rates = [1 - calibrate_threshold(rng.random(59), 0.05) for _ in range(500)]
    assert np.mean(rates) == pytest.approx(0.05, abs=0.005)
    with pytest.raises(InputError, match="too few"):
        calibrate_threshold(rng.random(10), 0.05)


def test_logistic_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 4))
    targets = (rows[:, :3] + rng.normal(size=(200, 3)) + [1, 0, 0]).argmax(axis=1)
    expected = linear_model.LogisticRegression(class_weight="balanced").fit(rows, targets)
    logits = LogisticRegression.fit(rows, targets, 1).compute_logits(rows)
    assert compute_probabilities(logits) == pytest.approx(expected.predict_proba(rows), abs=0.01)


@pytest.mark.parametrize("event_count", [0, 6])
def test_folds_do_not_split_an_event_or_a_duplicate_group(event_count):
    rows, _ = build_items(60)
    rows = pl.concat([rows, rows[:15].with_columns(text="RT @ann: " + pl.col("text"))])
    if event_count:
        rows = rows.with_columns(event=(pl.int_range(75) // 13).cast(pl.String))
    folds = list(cross_validation.iter_folds(cross_validation.add_groups(rows), 3, seed=0))
    assert sorted(np.concatenate([test_rows for _, test_rows in folds])) == list(range(75))
    for train_rows, test_rows in folds:
        assert set(rows[train_rows]["id"]).isdisjoint(rows[test_rows]["id"])
        assert not event_count or set(rows[train_rows]["event"]).isdisjoint(
            rows[test_rows]["event"]
        )
        assert rows[test_rows]["label"].n_unique() == 2


@pytest.mark.filterwarnings("error::FutureWarning")
def test_metrics_include_the_majority_baseline():
    y_true, y_pred = np.array([0, 0, 1, 1, 1, 1]), np.array([0, 1, 0, 1, 1, 1])
    result = summarise_predictions("", y_true, {"linear": (y_pred, 1.0 - y_pred)}, SETTINGS)
    overall = result.overall.set_index("figure")
    assert overall.loc["false_positive_rate"].tolist() == [0.25, 0]
    assert overall.loc["miss_rate"].tolist() == [0.5, 1]
    assert result.confusion.to_numpy().tolist() == [["abnormal", 1, 1], ["normal", 1, 3]]
    assert result.classes["recall"].tolist() == [0.5, 0.75]
    assert ["normal", "predicted abnormal", 1] in result.table().to_numpy().tolist()


def test_evaluation_has_a_short_repr_and_escaped_html():
    y_true = np.array([0, 1])
    settings = Settings("anomaly", ("<b>spam", "normal"), ("<b>spam",))
    result = summarise_predictions("<i>", y_true, {"linear": (y_true, 1.0 - y_true)}, settings)
    assert repr(result) == "<EvaluationResult linear: accuracy 1.000, macro F1 1.000; <i>>"
    html = result._repr_html_()
    assert html.count("<table") == 3
    assert "&lt;b&gt;spam" in html
    assert "<b>" not in html
    assert "<i>" not in html
