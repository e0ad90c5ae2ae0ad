"""`forget` erases one account, and later loads do not restore it."""

import polars as pl
import pytest

from graphsec import InputError
from tests.snapshot import read_edge_pairs, read_node, take_snapshot

POSTS_CSV = """network,id,author,parent,kind,text,lat,lon
net,top,ann,,original,hello,,
net,middle,secret-id,top,reply,secret words #secrettag https://secret.example,1.5,2.5
net,copy,bob,middle,repost,secret words #secrettag https://secret.example,,
net,answer,bob,middle,reply,an answer,,
net,leaf,secret-id,top,reply,secret leaf,,
net,,secret-id,,,a secret row without an id,,
"""
OTHER_TABLES = {
    "users": pl.DataFrame({"network": "net", "id": ["secret-id"], "handle": ["secret-handle"]}),
    "follows": pl.DataFrame({"network": "net", "source": ["ann"], "target": ["secret-id"]}),
    "checkins": pl.DataFrame(
        {
            "network": ["net"],
            "user": "secret-id",
            "time": "2020-01-01T00:00Z",
            "lat": 1.0,
            "lon": 2.0,
        }
    ),
    "links": pl.DataFrame(
        {"network_a": ["net"], "id_a": "secret-id", "network_b": "other", "id_b": "x"}
    ),
}


def test_erased_account_is_not_reloaded_and_its_trees_stay_connected(graph, cli, tmp_path):
    file = tmp_path / "posts.csv"
    file.write_text(POSTS_CSV)
    rejected_file = graph.load(file, OTHER_TABLES).rejected_file

    assert "2 posts, 1 check-ins" in cli("forget", "@secret-handle").stderr
    snapshot = take_snapshot(graph)
    assert [line for line in snapshot if "secret" in line] == []
    assert "secret" not in rejected_file.read_text()
    assert read_edge_pairs(graph, "FORWARDS") == {
        ("middle", "top"),
        ("copy", "middle"),
        ("answer", "middle"),
    }
    assert (read_node(graph, "net:top")["size"], read_node(graph, "net:top")["reach"]) == (4, 2)

    report = graph.load(file, OTHER_TABLES)
    assert take_snapshot(graph) == snapshot
    assert report.total.rejected == 7
    assert "secret" not in report.rejected_file.read_text()


def test_unknown_or_ambiguous_account_is_rejected(graph):
    graph.load({"users": pl.DataFrame({"network": ["a", "b"], "id": "7"})})
    with pytest.raises(InputError, match="no account '8'"):
        graph.forget("8")
    with pytest.raises(InputError, match="a:7 or b:7"):
        graph.forget("7")
    assert graph.status()["users"] == 2


def test_id_that_is_another_accounts_handle_is_ambiguous(graph):
    graph.load({"users": pl.DataFrame({"network": "a", "id": ["7", "8"], "handle": [None, "7"]})})
    with pytest.raises(InputError, match="a:7 or a:8"):
        graph.forget("7")
    assert graph.forget("a:7") == {"posts": 0, "checkins": 0, "saved_records": 0}


def test_placeholder_of_erased_post_has_no_task_labels(graph):
    posts = {"network": "net", "id": ["p", "q"], "author": ["ann", "bob"], "parent": [None, "p"]}
    graph.load({"posts": pl.DataFrame(posts)})
    graph.verdict("witness", "net:p", "witness")
    graph.verdict("rumour", "net:p", "rumour")
    graph.forget("ann")
    assert set(read_node(graph, "net:p")["labels"]) == {"Graphsec", "Post", "Missing", "Root"}
