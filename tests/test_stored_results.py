"""The methods and commands that read stored results, compared with what the analyses returned."""

from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest

from graphsec import InputError, OptionError, charts
from graphsec.synthetic import world
from tests.builders import NOON
from tests.case import COLOGNE, RIVER_TEXT, build_tables


@pytest.fixture(scope="module")
def results(module_graph):
    """The graph, and the results of the analyses that ran on it."""
    assert module_graph.list_groups().empty
    assert module_graph.list_clusters().empty
    assert module_graph.list_topics().empty
    synthetic_world = world(people=120)
    module_graph.load(synthetic_world.tables)
    module_graph.load(build_tables())
    return SimpleNamespace(
        graph=module_graph,
        world=synthetic_world,
        pairs=module_graph.coordination(),
        accounts=module_graph.behaviour(clusters=4),
        topics=module_graph.topics(3),
    )


def assert_same_rows(actual, expected, columns):
    actual, expected = (
        frame[columns].sort_values(columns, ignore_index=True) for frame in (actual, expected)
    )
    assert len(expected)
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False)


def test_groups_and_pairs_match_coordination(results):
    pairs = results.graph.list_group_pairs()
    assert_same_rows(pairs, results.pairs, list(pairs.columns.drop("posts")))
    groups, expected = results.graph.list_groups(), results.pairs.groupby("group")
    assert groups["pairs"].tolist() == expected.size().tolist()
    assert groups["accounts"].tolist() == expected["group_size"].first().tolist()

    (pair,) = results.graph.list_group_pairs(1, limit=1).itertuples()
    assert pair.shared == expected["shared"].max()[1]
    assert set(results.graph.get_posts(pair.posts)["account"]) == {
        f"{pair.network_a}:{pair.id_a}",
        f"{pair.network_b}:{pair.id_b}",
    }
    assert charts.coordination(pairs).to_dict()


def test_clusters_and_accounts_match_behaviour(results):
    graph, expected = results.graph, results.accounts
    accounts = graph.list_cluster_accounts()
    assert_same_rows(accounts, expected, list(accounts.columns))
    assert_same_rows(graph.list_unusual_accounts(), expected[expected["unusual"]], list(accounts))
    assert len(graph.list_unusual_accounts(limit=1)) == 1
    sizes = expected.groupby("cluster").size().tolist()
    assert graph.list_clusters()["size"].tolist() == sizes
    assert len(graph.list_cluster_accounts(2)) == sizes[1]
    assert graph.list_cluster_accounts(limit=1)["cluster"].tolist() == [1, 2, 3, 4]


def test_topics_and_posts_match_topics(results):
    graph, topics = results.graph, results.graph.list_topics()
    lda_topics = topics[topics["method"] == "lda"]
    assert_same_rows(lda_topics, results.topics, ["name", "security", "posts", "words"])
    expected = results.topics.iloc[0]
    for topic in (expected["topic"], f"lda:{expected['topic']}", expected["name"]):
        posts = graph.list_topic_posts(topic)
        assert len(posts) == expected["posts"]
    assert posts["score"].is_monotonic_decreasing
    distinct_posts = graph.list_topic_posts(expected["topic"], distinct=True)
    assert sorted(distinct_posts["text"]) == sorted(set(posts["text"]))
    assert len(graph.list_topic_posts(expected["topic"], distinct=True, limit=5)) == 5
    assert graph.list_topic_posts("phishing")["uid"].tolist() == ["x:6"]


def test_results_of_unfinished_runs_are_hidden(results):
    graph = results.graph
    set_status = "MATCH (r:Run) WHERE r.command <> 'load' SET r.status = $status"
    graph.query(set_status, status="failed")
    try:
        assert graph.list_groups().empty
        assert graph.list_group_pairs().empty
        assert graph.list_clusters().empty
        assert graph.list_cluster_accounts().empty
        assert graph.list_unusual_accounts().empty
        assert graph.list_topics()["name"].tolist() == ["phishing"]
    finally:
        graph.query(set_status, status="finished")


def test_links_are_filtered_by_status(results):
    assert results.graph.list_links("rejected")["id_b"].tolist() == ["007"]
    assert results.graph.list_links(["proposed", "rejected"])["id_a"].tolist() == ["ann", "cat"]
    assert len(results.graph.list_links()) == results.graph.status()["account_links"]


def test_get_posts_keeps_order_and_skips_unknown_uids(results):
    posts = results.graph.get_posts(["x:gone", "x:unknown", "x:1"])
    assert posts["uid"].tolist() == ["x:gone", "x:1"]
    assert posts["account"].isna().tolist() == [True, False]
    expected = {
        "author": "AnnLee",
        "author_location": "Nippes",
        "text": RIVER_TEXT,
        "created_at": NOON,
    }
    assert posts.iloc[1][[*expected, *COLOGNE]].to_dict() == expected | COLOGNE
    assert list(results.graph.get_posts([])) == list(posts)


def test_get_accounts_returns_degrees_flags_and_links(results):
    cat, ann = results.graph.get_accounts(["x:cat", "x:unknown", "x:ann"]).itertuples()
    assert (ann.post_count, ann.follower_count, ann.following_count) == (1, 1, 1)
    assert list(ann.links) == [{"uid": "y:1", "status": "proposed"}]
    assert list(cat.links) == []
    assert "Suspect" in cat.flags


def test_account_posts_have_text_and_are_latest_first(results):
    assert results.graph.list_account_posts("x:dan")["id"].tolist() == ["7", "4"]
    assert results.graph.list_account_posts("dan", limit=1)["id"].tolist() == ["7"]
    assert results.graph.list_account_posts("x:cat")["id"].tolist() == ["6"]


def test_runs_are_filtered_by_command_and_latest_first(results):
    loads = results.graph.list_runs("load")
    assert loads["status"].tolist() == ["finished"] * 2
    assert loads["started_at"].is_monotonic_decreasing
    assert len(results.graph.list_runs(limit=3)) == 3


def test_revision_changes_only_after_a_write(results):
    revision = results.graph.get_revision()
    assert results.graph.get_revision() == revision
    results.graph.verdict("witness", "x:7", "other")
    assert results.graph.get_revision() != revision


def test_model_summary_follows_training_and_annotation(results):
    graph = results.graph
    assert graph.get_model("rumour") is None
    assert graph.get_model("witness").trained_at is None
    training = graph.train("rumour", results.world.split("rumour")[0])
    model = graph.get_model("rumour")
    assert (model.model, model.examples) == (training.model, training.examples)
    assert model.model.startswith(graph.list_model_names("rumour")[0])
    assert (model.positive, model.applied_at) == (("rumour",), None)
    assert model.model in repr(model)
    graph.annotate("rumour")
    assert graph.get_model("rumour").applied_at > model.trained_at


def test_workspace_is_the_directory_in_status(results):
    workspace = results.graph.workspace
    assert (workspace and str(workspace)) == results.graph.status().get("workspace")


@pytest.mark.parametrize(
    ("method_name", "argument", "error", "expected"),
    [
        ("list_group_pairs", 99, InputError, "no group 99"),
        ("list_group_pairs", 2**70, OptionError, "`group` must be at most"),
        ("list_cluster_accounts", 99, InputError, "no cluster 99"),
        ("list_cluster_accounts", "one", OptionError, "`cluster` must be an integer"),
        ("list_topic_posts", "cooking", InputError, "no topic 'cooking'"),
        ("list_links", "maybe", OptionError, "`status` must be one of proposed"),
        ("get_posts", None, OptionError, "`uids` must be a string"),
        ("get_model", "spam", OptionError, "`task` must be one of"),
    ],
)
def test_invalid_argument_is_rejected(results, method_name, argument, error, expected):
    with pytest.raises(error, match=expected):
        getattr(results.graph, method_name)(argument)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("list-groups", []),
        ("list-group-pairs", [1]),
        ("list-clusters", []),
        ("list-cluster-accounts", [2]),
        ("list-unusual-accounts", []),
        ("list-topics", []),
        ("list-topic-posts", [1]),
        ("list-links", []),
    ],
)
def test_command_writes_the_rows_of_its_method(results, cli, tmp_path, command, arguments):
    expected = getattr(results.graph, command.replace("-", "_"))(*arguments)
    cli(command, *arguments, "-o", tmp_path / "rows.csv")
    rows = pl.read_csv(tmp_path / "rows.csv", infer_schema=False)
    assert (rows.columns, len(rows)) == (list(expected), len(expected))
    assert expected.columns[0] in cli(command, *arguments).stdout
