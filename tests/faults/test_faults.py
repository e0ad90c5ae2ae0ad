"""Inject a fault at a random write: no data is lost, and a rerun gives the fault-free result.

Each fault and each command is tried once. `--fault-rounds N` tries every pair of them N times.
"""

import random
import re
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

from graphsec import ServerError, synthetic
from graphsec.store import Store
from graphsec.synthetic import NETWORKS
from tests.conftest import clear_graph
from tests.faults.fault_injector import FAULTS, limit_file_size
from tests.snapshot import take_snapshot

COMMANDS = {
    "load": ["load", "later.parquet", "--table", "posts"],
    "link": ["link", *NETWORKS, "--method", "ego", "--threshold", "3"],
    "train": ["train", "anomaly", "labels.csv"],
    "annotate": ["annotate", "anomaly"],
}
DEFAULT_CASES = zip(FAULTS, ["load", "link", "train", "annotate"], strict=True)
WORLD = synthetic.world(60, seed=3, posts=200, checkins=100, visits=0, seed_share=0.5)


def pytest_generate_tests(metafunc):
    rounds = range(metafunc.config.getoption("fault_rounds"))
    cases = [(fault, command, seed) for fault in FAULTS for command in COMMANDS for seed in rounds]
    metafunc.parametrize(
        ("fault", "command", "seed"), cases or [(*pair, 0) for pair in DEFAULT_CASES]
    )


def prepare_graph(graph, command):
    """Reset `graph` to have a verdict, and earlier results for `command` to replace."""
    posts, labels = WORLD.tables["posts"], WORLD.split("anomaly")[0]
    posts[1::2].write_parquet("later.parquet")
    labels.write_csv("labels.csv")
    clear_graph(graph).load(WORLD.tables | {"posts": posts[::2]})
    verdict = labels.join(posts[::2], on=["network", "id"], how="semi").sort("id").head(1)
    graph.load(verdict.with_columns(observed_at=pl.datetime(2020, 1, 1)))
    if command == "link":
        graph.link(*NETWORKS, method="ego", threshold=1)
    if command in ("train", "annotate"):
        graph.train("anomaly", labels)
    if command == "train":
        graph.annotate("anomaly")
    return graph


def take_comparable_snapshot(graph):
    """Return the snapshot without model versions, which differ between trainings."""
    return sorted(re.sub(r"linear-\w{6}", "linear", line) for line in take_snapshot(graph))


def read_loaded_data(graph):
    rows = graph.query(
        "MATCH (n:User|Post) WHERE NOT n:Missing RETURN n.uid, n.text, n.anomaly_verdict, "
        "COUNT { (n)-[:FOLLOWS]->() }, COUNT { (n)-[:SAME_AS {status: 'seed'}]-() }"
    )
    return set(rows.fillna("").itertuples(index=False, name=None))


def test_fault_loses_no_data_and_rerun_completes_command(
    graph, cli, monkeypatch, tmp_path, fault, command, seed
):
    server = graph._store.server
    if server is None and fault in ("kill server", "full disk"):
        pytest.skip("the fault needs a local server")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    prepare_graph(graph, command)
    writes, write_cypher = [], Store.write_cypher
    with monkeypatch.context() as patch:
        patch.setattr(
            Store, "write_cypher", lambda *arguments: writes.append(1) or write_cypher(*arguments)
        )
        cli(*COMMANDS[command])
    expected_snapshot = take_comparable_snapshot(graph)

    data_before_fault = read_loaded_data(prepare_graph(graph, command))
    rng = random.Random(f"{fault} {command} {seed}")
    # The first write starts the run, and the last ends it.
    fault_timing = rng.randrange(2, len(writes)), rng.uniform(0, 0.02)
    command_line = [
        sys.executable,
        "-m",
        "tests.faults.fault_injector",
        fault,
        *fault_timing,
        *COMMANDS[command],
    ]
    faulted_process = subprocess.run(list(map(str, command_line)), capture_output=True, text=True)
    if fault == "full disk" and (process := server.find_process()):
        limit_file_size(process, resource.RLIM_INFINITY)
    with suppress(ServerError):
        graph.query("RETURN 1")  # this `Graph` may detect the fault only now
    assert faulted_process.returncode != 0
    assert "Traceback" not in faulted_process.stderr
    assert fault != "full disk" or "check that its disk has free space" in faulted_process.stderr
    assert data_before_fault <= read_loaded_data(graph)
    assert graph.status()["unfinished"] == [command]

    cli(*COMMANDS[command])
    assert take_comparable_snapshot(graph) == expected_snapshot
    assert graph.status()["unfinished"] == []
