"""Format versions, the writer lock, connections, and the conversion of results."""

import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import neo4j
import polars as pl
import pytest

import graphsec
from graphsec import InputError, ServerError
from graphsec.store import lock, migrations, runs


@pytest.fixture
def format_version(store):
    """The graph's format version, which is restored after the test."""
    with store.record_run("first"):
        version = migrations.read_version(store)
    yield version
    store.run_write("store/migrations/set_version", version=version)


def test_newer_format_version_is_rejected(store, target, format_version):
    store.run_write("store/migrations/set_version", version=format_version + 1)
    with (
        graphsec.open(target) as reopened_graph,
        pytest.raises(ServerError, match="upgrade graphsec"),
    ):
        reopened_graph.query("RETURN 1")


def test_older_format_version_is_migrated_once(store, target, format_version, monkeypatch):
    calls = []
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, calls.append])
    for _ in range(2):
        with graphsec.open(target) as reopened_graph:
            reopened_graph.query("RETURN 1")
    assert (len(calls), migrations.read_version(store)) == (1, format_version + 1)


def test_second_writer_blocks_and_logs_a_message(store, target, monkeypatch):
    message_logged, order = threading.Event(), []
    monkeypatch.setattr(lock, "WAIT_MESSAGE_DELAY_SECONDS", 0.05)
    monkeypatch.setattr(lock.progress, "log_message", lambda _: message_logged.set())

    def run_second_writer():
        with graphsec.open(target) as other_graph, other_graph._store.record_run("second"):
            order.append("second")

    with ThreadPoolExecutor() as pool:
        with store.record_run("first"):
            message_logged.clear()
            future = pool.submit(run_second_writer)
            assert message_logged.wait(60)
            with pytest.raises(TimeoutError):
                future.result(timeout=0.3)
            order.append("first")
        future.result()
    assert order == ["first", "second"]


def test_threads_can_load_into_one_graph(graph):
    def load_post(index):
        rows = {"network": "net", "id": [f"p{index}"], "parent": "root", "author": "same"}
        return graph.load(pl.DataFrame(rows)).total.loaded

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(load_post, range(3))) == [1, 1, 1]
    assert list(graph.cascades()["size"]) == [4]


def test_close_leaves_callers_driver_open(graph):
    with graphsec.open(graph.driver) as other_graph:
        assert other_graph.query("RETURN $n + 1 AS n", n=1)["n"].item() == 2
    assert graph.query("RETURN 1 AS n")["n"].item() == 1


def test_each_address_and_database_has_its_own_directory(monkeypatch, tmp_path):
    def get_directory(*target, **options):
        with graphsec.open(*target, **options) as graph:  # opening does not connect
            return graph._store.directory

    first = get_directory("bolt://localhost:1")
    others = (
        get_directory(),
        get_directory("bolt://localhost:2"),
        get_directory("bolt://localhost:1", database="b"),
    )
    assert len({first, *others}) == 4
    assert get_directory("neo4j://127.0.0.1:1", database="neo4j") == first
    monkeypatch.setenv("GRAPHSEC_WORKSPACE", str(tmp_path))
    with neo4j.GraphDatabase.driver("neo4j://localhost:1") as driver:
        assert get_directory(driver) == first


def test_results_are_python_values_and_large_integers_are_exact(graph):
    rows = graph.query(
        "UNWIND [9007199254740993, null] AS n "
        "RETURN n, datetime('2020-01-02T03:04Z') AS at, point({latitude: 1, longitude: 2}) AS p"
    )
    assert rows["n"][0] == 9007199254740993
    assert rows["at"][0].isoformat() == "2020-01-02T03:04:00+00:00"
    assert rows["p"][0] == {"lat": 1, "lon": 2}


def test_invalid_cypher_raises_one_line_error(graph):
    with pytest.raises(InputError, match=r"^Neo4j rejected the query: [^\n]*$"):
        graph.query("MATCH (n RETURN n")


def test_nodes_keep_their_labels_and_relationships_their_type(graph, cli, tmp_path):
    graph.query("CREATE (:B:A {id: '1'})-[:KNOWS {since: date('2020-01-02')}]->(:C {id: '2'})")
    row = graph.query("MATCH path = (a:A)-[r]->() RETURN a, r, path, {node: a} AS map").iloc[0]
    assert (row["a"], row["a"].labels) == ({"id": "1"}, {"A", "B"})
    assert (row["r"]["since"].year, row["r"].type) == (2020, "KNOWS")
    assert [node.labels for node in row["path"]] == [{"A", "B"}, {"C"}]
    assert repr(row["map"]["node"]) == "(:A:B {'id': '1'})"
    assert repr(row["r"]).startswith("[:KNOWS {'since': ")
    assert pickle.loads(pickle.dumps(row["a"])).labels == {"A", "B"}

    assert "(:A:B {'id': '1'})" in cli("query", "MATCH (a:A) RETURN a").stdout
    cli("query", "MATCH (a:A)-[r]->() RETURN a, r", "-o", output := tmp_path / "rows.jsonl")
    assert json.loads(output.read_text()) == {"a": {"id": "1"}, "r": {"since": "2020-01-02"}}


def test_hash_files_follows_links_and_skips_hidden_files(tmp_path):
    for name in ("data/b.csv", "data/a/z.csv", "data/.DS_Store", "linked/c.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "data/link").symlink_to(tmp_path / "linked")
    expected_paths = [str(tmp_path / "data" / name) for name in ("a/z.csv", "b.csv", "link/c.csv")]
    assert list(runs.hash_files([tmp_path / "data", tmp_path / "absent"])) == expected_paths
