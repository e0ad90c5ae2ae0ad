"""The stored values and the report of small loads."""

from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from graphsec import InputError, OptionError
from graphsec.ingest.loading import LoadReport
from graphsec.ingest.loading.report import RowCounts
from graphsec.schema.tasks import TASKS
from tests.snapshot import read_edge_pairs, read_node, take_snapshot

EARLY, MIDDLE, LATE = (datetime(2020, month, 1, tzinfo=UTC) for month in (1, 2, 3))


def load_rows(graph, table, *rows):
    return graph.load(pl.DataFrame(rows), table=table, network="net")


def test_each_value_keeps_its_observation_time(graph):
    load_rows(graph, "users", {"id": "a", "bio": "zzz early", "karma": 9, "observed_at": EARLY})
    load_rows(graph, "users", {"id": "a", "name": "Late", "bio": None, "observed_at": LATE})
    load_rows(
        graph,
        "users",
        {"id": "a", "bio": "middle", "name": "Older", "karma": 1, "observed_at": MIDDLE},
    )
    user = read_node(graph, "net:a")
    assert (user["bio"], user["name"], user["karma"]) == ("middle", "Late", 1)


def test_placeholder_connects_tree_until_parent_is_loaded(graph):
    load_rows(graph, "posts", {"id": "b", "parent": "a"}, {"id": "c", "parent": "a"})
    root = read_node(graph, "net:a")
    assert {"Missing", "Root"} <= set(root["labels"])
    assert (root["size"], root["incomplete"]) == (3, True)

    load_rows(graph, "posts", {"id": "a", "parent": "top"}, {"id": "top", "parent": None})
    assert sorted(read_node(graph, "net:a")["labels"]) == ["Graphsec", "Post"]
    assert "size" not in read_node(graph, "net:a")
    new_root = read_node(graph, "net:top")
    assert (new_root["size"], new_root["depth"], new_root["incomplete"]) == (4, 2, False)


def test_cycle_is_cut_at_earliest_post_and_repairs_are_counted(graph):
    load_rows(graph, "posts", {"id": "a", "parent": "b", "created_at": LATE})
    report = load_rows(
        graph,
        "posts",
        {"id": "b", "parent": "c", "created_at": EARLY},
        {"id": "c", "parent": "a", "created_at": MIDDLE},
        {"id": "self", "parent": "self", "created_at": EARLY},
    )
    assert read_edge_pairs(graph, "FORWARDS") == {("a", "b"), ("c", "a")}
    assert read_node(graph, "net:b")["parent"] == "c"
    assert (report.notes["cycles cut"], report.notes["self-loops cut"]) == (1, 1)
    older_posts = graph.query(
        "MATCH (p)-[:FORWARDS {older_than_parent: true}]->() RETURN p.id AS id"
    )
    assert list(older_posts["id"]) == ["c"]


def test_post_replaces_placeholder_of_its_alias(graph):
    load_rows(graph, "posts", {"id": "child", "parent": "local-7"})
    load_rows(graph, "posts", {"id": "real", "aliases": ["local-7"]})
    assert read_edge_pairs(graph, "FORWARDS") == {("child", "real")}
    assert graph.status()["missing_posts"] == 0


def test_report_counts_every_row_and_rejected_rows_are_saved(graph, cli, tmp_path):
    file = tmp_path / "posts.csv"
    file.write_text("network,id,text\nnet,1,one\nnet,1,one\nnet,2,two\nnet,9.06e+17,mangled\n")
    assert "posts: 4 read = 2 loaded + 1 duplicate + 1 rejected" in cli("load", file).stderr
    assert "loaded before with the same options; --force loads" in cli("load", file).stderr

    report = graph.load(file, force=True)
    assert (report.total.loaded, report.total.duplicate, report.total.rejected) == (0, 3, 1)
    (rejected,) = pl.read_csv(report.rejected_file).to_dicts()
    assert rejected["line"] == 5
    assert "mangled" in rejected["record"]

    assert not graph.load(file, timezone="Asia/Shanghai").skipped
    file.write_text("network,id,text\nnet,3,three\n")
    assert graph.load(file).total.loaded == 1
    run = graph.query("MATCH (r:Run) RETURN r ORDER BY r.started_at DESC LIMIT 1")["r"].item()
    assert (run["files"], len(run["file_hashes"][0]), run["status"]) == (
        [str(file)],
        64,
        "finished",
    )


def test_unreadable_file_and_dry_run_store_nothing(graph, cli, tmp_path):
    valid_file, corrupt_file = tmp_path / "posts.csv", tmp_path / "users.csv.gz"
    valid_file.write_text("network,id,text\nnet,1,one\n")
    corrupt_file.write_bytes(b"\x1f\x8b\x08 not really gzip")
    result = cli("load", valid_file, corrupt_file, check=False)
    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: {corrupt_file}")
    assert "1 rows of posts" in cli("load", valid_file, "--dry-run").stderr
    assert take_snapshot(graph) == []


def test_reload_keeps_verdict(graph):
    load_rows(graph, "posts", {"id": "p", "text": "I can see smoke"})
    prediction = {"id": "p", "label": "witness", "task": "witness", "source": "model", "score": 0.9}
    load_rows(graph, "labels", prediction)
    graph.verdict("witness", "net:p", "other")
    load_rows(graph, "labels", prediction | {"observed_at": datetime.now(UTC)})
    load_rows(graph, "posts", {"id": "p", "text": "I can see smoke from here"})
    post = read_node(graph, "net:p")
    assert post["witness_label"] == "other"
    assert "Witness" not in post["labels"]


def test_labels_require_a_task(graph):
    labels = pd.DataFrame({"network": ["net"], "id": ["p"], "label": ["sport"]})
    with pytest.raises(InputError, match="pass `task` as one of topic"):
        graph.load(labels)
    assert graph.load(labels, task="topic").tables["labels"].loaded == 1


def test_nodes_without_graphsec_label_are_unchanged(graph):
    graph.query(
        "CREATE (:User {id: 'a', name: 'mine'})-[:POSTED]->(:Post:Missing {text: 'mine'})"
        "<-[:FORWARDS]-(:Post:Unmeasured), (:Post:Missing), (:Link), (:Category {name: 'news'})"
    )
    expected = take_snapshot(graph)
    load_rows(graph, "posts", {"id": "p", "author": "a", "parent": "q"})
    load_rows(graph, "visits", {"user": "a", "time": EARLY, "category": "news"})
    assert (graph.status()["users"], graph.status()["posts"]) == (1, 1)
    graph.forget("a")
    assert set(expected) <= set(take_snapshot(graph))


def test_changed_text_clears_model_versions_of_post_tasks(graph):
    load_rows(graph, "posts", {"id": "p", "text": "old"}, {"id": "q", "text": "same"})
    versions = {f"{name}_model": "v1" for name in TASKS}
    graph.query("MATCH (p:Post) SET p += $versions", versions=versions)
    load_rows(graph, "posts", {"id": "p", "text": "edited"}, {"id": "q", "text": "same"})
    assert versions.keys() & read_node(graph, "net:p").keys() == {"rumour_model", "suspect_model"}
    assert versions.items() <= read_node(graph, "net:q").items()


def test_list_of_sources_equals_separate_arguments(graph, tmp_path):
    paths = [tmp_path / "posts-1.csv", tmp_path / "posts-2.csv"]
    for index, path in enumerate(paths):
        path.write_text(f"network,id,text\nnet,{index},hello\n")
    assert graph.load(paths).total.loaded == 2
    assert graph.load(*paths).skipped
    frames = [pl.DataFrame({"network": ["net"], "id": id}) for id in "ab"]
    assert graph.load({"users": frames}).tables["users"].loaded == 2


@pytest.mark.parametrize("sources", [(), ([],)])
def test_load_requires_a_source(graph, sources):
    with pytest.raises(InputError, match="at least one"):
        graph.load(*sources)


def test_option_of_wrong_type_is_rejected(graph):
    with pytest.raises(OptionError, match="`columns` must be a mapping"):
        graph.load("posts.csv", columns=["text=body"])


def test_report_has_short_repr_and_escaped_html():
    report = LoadReport({"posts": RowCounts(read=4, loaded=2, rejected=1)})
    report.notes["file skipped: <b>.csv"] = 1
    assert repr(report) == "<LoadReport: 4 read = 2 loaded + 1 duplicate + 1 rejected>"
    assert "<th>posts</th>" in report._repr_html_()
    assert "&lt;b&gt;.csv" in report._repr_html_()
    report.dry_run = True
    assert repr(report) == "<LoadReport: dry run, 4 read, 1 rejected>"
    assert "&lt;b&gt;.csv" in report._repr_html_()
