"""A Dask cluster with two worker processes gives the same results as one process."""

import polars as pl
import pytest
from distributed import Client, LocalCluster

from graphsec import InputError, ServerError
from graphsec.ingest.sources import ReadOptions, partitions
from graphsec.labels import items
from graphsec.utils import executors
from tests.conftest import clear_graph
from tests.ingest.sources.formats.test_mastodon import make_status
from tests.labels.phrases import build_posts, load_posts
from tests.snapshot import take_snapshot


@pytest.fixture(scope="module")
def cluster():
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as local_cluster:
        yield local_cluster


def get_task_counts(cluster):
    with Client(cluster, set_as_default=False) as client:
        return client.run(lambda dask_worker: dask_worker.state.executed_count).values()


def test_workers_parse_files_into_the_same_graph(graph, cluster, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 1)
    monkeypatch.chdir(tmp_path)
    for index in range(6):
        build_posts(20, seed=index, first_id=15 * index).drop("label").write_csv(
            f"posts-{index}.csv"
        )
    pl.DataFrame([make_status(5, "a"), make_status(6, in_reply_to_id="5")]).write_ndjson(
        "toots.jsonl"
    )
    (tmp_path / "users.csv").write_text("network,id\nx,ann\nx,9.06e+17\n")
    (tmp_path / "z-notes.txt").write_text("not a table")

    def load_and_get_report(*options):
        output = cli("load", ".", *options).stderr.replace(f"{tmp_path}/", "")
        return [line for line in output.splitlines() if "rejected rows" not in line]

    expected = load_and_get_report(), take_snapshot(graph)
    clear_graph(graph)
    assert (
        load_and_get_report("--cluster", cluster.scheduler_address),
        take_snapshot(graph),
    ) == expected
    assert "users: 4 read = 2 loaded + 1 duplicate + 1 rejected" in expected[0]
    assert min(get_task_counts(cluster)) > 0

    (tmp_path / "users.csv.gz").write_bytes(b"\x1f\x8b\x08 not really gzip")
    with pytest.raises(InputError, match=r"users\.csv\.gz"):
        graph.load(tmp_path, cluster=cluster.scheduler_address)


@pytest.mark.parametrize("model", ["linear", "best"])
def test_workers_give_the_same_scores(graph, cluster, monkeypatch, request, model):
    options = {"encoder": request.getfixturevalue("tiny_encoder")} if model == "best" else {}
    monkeypatch.setattr(items, "BATCH_SIZE", 16)
    labels = load_posts(graph, pl.concat([build_posts(90), build_posts(90, first_id=90)]))

    def compute_scores(**cluster_option):
        graph.train("anomaly", labels, model=model, **options)
        assert graph.annotate("anomaly", **cluster_option).distinct == 90
        return graph.query("MATCH (p:Post) RETURN p.anomaly_score, p:Anomalous ORDER BY p.id")

    initial_task_count = sum(get_task_counts(cluster))
    assert compute_scores(cluster=cluster.scheduler_address).equals(compute_scores())
    assert sum(get_task_counts(cluster)) > initial_task_count


def test_file_missing_on_worker_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="same path"):
        next(partitions.read_partition(tmp_path, ReadOptions(), {tmp_path / "posts.csv": 100}))


def test_invalid_scheduler_address_raises_server_error():
    with (
        pytest.raises(ServerError, match="No Dask scheduler"),
        executors.open_executor("nowhere://"),
    ):
        pass
