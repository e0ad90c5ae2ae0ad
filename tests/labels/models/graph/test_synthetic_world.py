"""Train, save, load and explain each graph model on a synthetic world."""

import polars as pl
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from graphsec.labels.models.graph.post_graph import CHAIN_EDGES, CHILD_EDGES, PARENT_EDGES
from graphsec.schema.tasks import TASKS
from graphsec.synthetic import world
from tests.labels.saved_format import assert_released_format

WORLD = world(people=250, checkins=0, visits=0)


@pytest.fixture(scope="module")
def graph(module_graph):
    module_graph.load({name: WORLD.tables[name] for name in ("users", "follows", "posts")})
    return module_graph


def predict_test_set(graph, directory, task, **options):
    """Train a model, and return the test set's labels and predictions by descending score."""
    train_set, test_set = WORLD.split(task)
    result = graph.train(task, train_set, **options)
    assert_released_format(result.folder, TASKS[task], options.get("model", "linear"))
    graph.annotate(task, directory / "labels.parquet")
    predictions = pl.read_parquet(directory / "labels.parquet")
    truth = test_set.select("network", "id", y_true=pl.col("label").is_in(result.flagged))
    return truth.join(predictions, on=["network", "id"]).sort("score", "id", descending=True)


def test_post_gnn_outperforms_the_linear_model_when_neighbours_are_informative(graph, tmp_path):
    linear = predict_test_set(graph, tmp_path, "anomaly")
    gnn = predict_test_set(graph, tmp_path, "anomaly", model="gnn")
    precision = [average_precision_score(rows["y_true"], rows["score"]) for rows in (linear, gnn)]
    assert precision[1] > precision[0] + 0.1

    false_negatives = linear.filter("y_true", label="normal")["id"].implode()
    true_positive = gnn.filter(pl.col("id").is_in(false_negatives), label="abnormal")["id"][0]
    reasons = graph.why("anomaly", true_positive).query("weight > 0")
    assert reasons["reason"].iloc[0] in {*CHAIN_EDGES.values(), PARENT_EDGES, CHILD_EDGES}


@pytest.mark.parametrize(
    ("task", "model"),
    [("rumour", "linear"), ("rumour", "gnn"), ("suspect", "trees"), ("suspect", "gnn")],
)
def test_model_recovers_the_ground_truth_and_explains_its_prediction(graph, tmp_path, task, model):
    rows = predict_test_set(graph, tmp_path, task, model=model)
    assert roc_auc_score(rows["y_true"], rows["score"]) > 0.8

    reasons = graph.why(task, rows["id"][0])
    assert reasons["score"][0] == pytest.approx(rows["score"][0], abs=1e-3)
    assert reasons["weight"].sum() > 0


def test_saved_model_retains_first_posts(graph):
    largest_root = WORLD.cascades.sort("size")["root"][-1]

    def uses_replies(**options):
        graph.train("rumour", WORLD.split("rumour")[0].head(100), **options)
        return (
            graph.why("rumour", largest_root, top=1000)["reason"].str.startswith("replies:").any()
        )

    assert uses_replies()
    assert not uses_replies(first_posts=1)


@pytest.mark.parametrize(("task", "model"), [("rumour", "linear"), ("suspect", "trees")])
def test_default_model_fits_one_example_per_class(graph, task, model):
    examples = WORLD.split(task)[0].unique("label", keep="first", maintain_order=True)
    graph.train(task, examples, model=model)
    assert [graph.why(task, name)["label"][0] for name in examples["id"]] == examples[
        "label"
    ].to_list()
