"""Verdicts, and their precedence over predictions."""

from itertools import permutations

import polars as pl
import pytest

from graphsec.errors import InputError
from tests.labels.phrases import build_posts, load_posts

STATE_QUERY = """
MATCH (p:Post {id: $id})
RETURN p.anomaly_label AS label, p:Anomalous AS positive, p.anomaly_score IS NOT NULL AS scored
"""


def read_state(graph, post_id):
    return tuple(graph.query(STATE_QUERY, id=post_id).iloc[0])


def test_verdict_overrides_predictions_across_retraining_until_undone(graph, cli):
    labels = load_posts(graph, build_posts(60))
    graph.train("anomaly", labels)
    graph.annotate("anomaly")
    assert read_state(graph, "0") == ("abnormal", True, True)
    cli("verdict", "anomaly", "0", "--label", "normal")
    assert read_state(graph, "0") == ("normal", False, True)
    cli("verdict", "anomaly", "0", "--undo")
    assert read_state(graph, "0") == ("abnormal", True, True)
    assert "no anomaly verdict" in cli("verdict", "anomaly", "0", "--undo", check=False).stderr

    graph.verdict("anomaly", "x:1", "abnormal")
    assert graph.train("anomaly", labels).examples == {"abnormal": 31, "normal": 29}
    assert read_state(graph, "0") == (None, False, False)
    assert read_state(graph, "1") == ("abnormal", True, False)
    graph.annotate("anomaly")
    assert read_state(graph, "1") == ("abnormal", True, True)
    with pytest.raises(InputError, match="no post 'nobody'"):
        graph.verdict("anomaly", ["0", "nobody"], "normal")
    assert read_state(graph, "0") == ("abnormal", True, True)


def test_loaded_verdicts_are_training_data_and_follow_the_positive_class(graph):
    names = {"abnormal": "spam", "normal": "ham"}
    labels = load_posts(graph, build_posts(20)).with_columns(pl.col("label").replace(names))
    graph.load({"labels": labels}, task="anomaly")
    assert graph.train("anomaly", positive="spam").examples == {"ham": 10, "spam": 10}
    assert [read_state(graph, post_id)[:2] for post_id in "01"] == [("spam", True), ("ham", False)]

    graph.verdict("anomaly", "0", None)
    report = graph.load({"labels": labels}, task="anomaly", force=True)
    assert (report.tables["labels"].loaded, read_state(graph, "0")[0]) == (0, None)


def test_verdicts_map_to_classes_by_name_or_polarity(graph):
    labels = load_posts(graph, build_posts(20))
    graph.verdict("anomaly", "0", "Normal")
    graph.verdict("anomaly", "1", "spam")
    upper_case = pl.when(pl.col("id").is_in(["2", "3"])).then(pl.col("label").str.to_uppercase())
    mixed = labels.with_columns(label=upper_case.otherwise("label"))
    assert graph.train("anomaly", mixed).examples == {"abnormal": 10, "normal": 10}
    renamed = labels.with_columns(pl.col("label").replace({"normal": "ham", "abnormal": "junk"}))
    with pytest.raises(InputError, match="The verdict 'Normal' does not map"):
        graph.train("anomaly", renamed, positive="junk")


def test_stored_labels_are_independent_of_load_order(graph):
    records = [
        ("model", "2030-01-01", "normal"),
        ("person", None, "normal"),
        ("person", "2020-01-01", "abnormal"),
    ]
    # Each post receives a different permutation of the records.
    for batch in zip(*permutations(records), strict=True):
        rows = pl.DataFrame(list(batch), ["source", "observed_at", "label"], orient="row")
        rows = rows.with_columns(network=pl.lit("x"), id=pl.int_range(6).cast(pl.String))
        graph.load({"labels": rows}, task="anomaly")
    matches = graph.query("MATCH (p:Anomalous) RETURN p.anomaly_label, p.anomaly_predicted")
    assert matches.to_numpy().tolist() == [["abnormal", "normal"]] * 6


def test_verdicts_apply_to_users_and_roots(graph):
    rows = {"network": "x", "id": ["1", "2"], "parent": [None, "1"], "author": "1"}
    graph.load({"posts": pl.DataFrame(rows)})
    graph.verdict("suspect", "1", "bot")
    graph.verdict("rumour", "1", "false")
    matches = graph.query("MATCH (:User:Suspect)-[:POSTED]->(p:Rumour) RETURN p.id AS id")
    assert matches["id"].tolist() == ["1"]
    with pytest.raises(InputError, match="root of a tree"):
        graph.verdict("rumour", "2", "false")
