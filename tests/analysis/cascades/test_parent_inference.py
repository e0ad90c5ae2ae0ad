import json

import polars as pl
import pytest

from tests.builders import build_post, build_posts
from tests.snapshot import read_edge_pairs, take_snapshot

POSTS = build_posts(
    build_post("r", "ann", 0),
    build_post("a", "bob", 10, "r"),
    build_post("b", "cat", 20, "r"),  # follows bob
    build_post("c", "dan", 30, "r"),  # follows bob, cat, and eve, who reposts later
    build_post("d", "eve", 40, "r"),  # follows no account
    build_post("e", "fay", 40, "r"),  # follows eve, who reposts in the same second
    build_post("f", "cat", 50, "r", kind="reply"),
)
FOLLOWS = pl.DataFrame(
    {
        "network": "x",
        "source": ["cat", "dan", "dan", "dan", "fay"],
        "target": ["bob", "bob", "cat", "eve", "eve"],
    }
)


@pytest.fixture
def star_graph(graph):
    graph.load({"posts": POSTS, "follows": FOLLOWS})
    return graph


def test_inferred_parent_is_the_latest_earlier_repost_by_a_followee(star_graph, cli):
    assert "Inferred 2 parents" in cli("infer-parents").stderr
    expected_edges = {("b", "a"), ("c", "b")} | {(post, "r") for post in "adef"}
    assert read_edge_pairs(star_graph, "FORWARDS") == expected_edges
    tree = star_graph.cascades(detail=True).iloc[0]
    assert (tree.depth, tree.forwarders, tree.inferred_share) == (3, 2, 2 / 6)


def test_undo_restores_the_graph_after_a_rerun_and_a_reload(star_graph):
    expected_snapshot = take_snapshot(star_graph)
    star_graph.infer_parents()
    assert star_graph.infer_parents()["inferred"] == 2
    star_graph.load(POSTS, force=True)
    assert star_graph.infer_parents(undo=True)["restored"] == 2
    assert take_snapshot(star_graph) == expected_snapshot


def test_run_parameters_keep_their_stored_keys(star_graph):
    star_graph.infer_parents(network="x")
    runs = star_graph.query("MATCH (r:Run {command: 'infer-parents'}) RETURN r.parameters AS json")
    expected = dict.fromkeys(["root", "event", "label", "since", "until"])
    assert json.loads(runs["json"].item()) == expected | {"network": "x", "undo": False}


def test_coordination_ignores_inferred_parents(star_graph):
    expected_pairs = star_graph.coordination("repost", all_pairs=True)
    star_graph.infer_parents()
    assert len(expected_pairs) == 10
    assert star_graph.coordination("repost", all_pairs=True).equals(expected_pairs)


def test_stale_metrics_are_refreshed_before_trees_are_listed(star_graph):
    star_graph.query("MATCH (r:Root) SET r:Unmeasured, r.size = 1")
    assert star_graph.cascades()["size"].tolist() == [7]
