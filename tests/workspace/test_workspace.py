"""The lifecycle of a second workspace. The tests share its server, and must run in order."""

import os
import re
import socket
import stat
import subprocess
import sys
import time

import httpx
import polars as pl
import psutil
import pytest

import graphsec
from graphsec import InputError, ServerError
from graphsec.server import jvm, processes
from tests.ingest.loading.strategies import generate_conflicting_tables
from tests.snapshot import take_snapshot

LONG_POST = pl.DataFrame({"network": ["net"], "id": "long", "text": '"\\ 长\r\n' * 40_000})


@pytest.fixture(scope="module")
def second_graph(tmp_path_factory):
    with graphsec.open(tmp_path_factory.mktemp("odd 'name': 名") / "second") as graph:
        yield graph
        graph.stop()


def start_command(graph, *arguments):
    workspace = ["--workspace", str(graph._store.directory)]
    command = [sys.executable, "-m", "graphsec", *map(str, arguments), *workspace]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def test_status_and_stop_do_not_create_workspace(second_graph):
    assert second_graph.status()["running"] is False
    assert second_graph.stop() is False
    assert not second_graph._store.directory.exists()


def test_orphaned_importer_is_killed_and_leaves_no_database(second_graph, tmp_path):
    LONG_POST.with_columns(id=pl.lit("killed")).write_parquet(tmp_path / "posts.parquet")
    marker = jvm.get_admin_marker(second_graph._store.server.home / "scratch")
    with start_command(second_graph, "load", tmp_path) as load:
        while not (importer := processes.find_process(marker)):
            assert load.poll() is None
            time.sleep(0.01)
        load.kill()
    with second_graph._store.server.create_staging_home():
        psutil.wait_procs([importer], timeout=0.5)
        assert not processes.is_alive(importer)
    assert second_graph._store.is_uninitialised


def test_concurrent_loads_start_one_server_and_import_equals_batch_write(
    second_graph, graph, tmp_path
):
    tables = generate_conflicting_tables(7)
    for name, rows in tables.items():
        rows.write_parquet(tmp_path / f"{name}.parquet")
    LONG_POST.write_parquet(tmp_path / "posts-long.parquet")
    loads = [start_command(second_graph, "load", tmp_path) for _ in range(2)]
    graph.query("RETURN 1")  # on a running server, a small load uses the batch writer
    graph.load(tmp_path)
    outputs = [process.communicate()[1] for process in loads]
    assert [process.returncode for process in loads] == [0, 0], outputs
    assert "".join(outputs).count("It stays running until you run `graphsec stop`") == 1
    assert take_snapshot(second_graph) == take_snapshot(graph)


def test_server_listens_on_loopback_only_and_sends_no_telemetry(second_graph):
    details = second_graph.start()
    server = second_graph._store.server
    listen_addresses = [
        connection.laddr
        for connection in server.find_process().net_connections()
        if connection.status == "LISTEN"
    ]
    assert {address.ip.removeprefix("::ffff:") for address in listen_addresses} == {"127.0.0.1"}
    assert {address.port for address in listen_addresses} == set(server.ports.values())
    assert stat.S_IMODE(server.password_file.stat().st_mode) == 0o600
    assert server.password not in " ".join(server.find_process().cmdline())
    assert server.find_process().net_connections("udp") == []
    setting_names = [
        *("dbms.usage_report.enabled", "client.allow_telemetry", "dbms.fleet_manager.enabled"),
        *("server.fleet_discovery.enabled", "server.http.x_forward.enabled"),
    ]
    settings = second_graph.query("SHOW SETTINGS $names YIELD value", names=setting_names)
    assert list(settings["value"]) == ["false"] * len(setting_names)
    response = httpx.get(details["browser"], trust_env=False)
    assert "Neo4j Browser" in response.text
    assert not re.search(r"WARN|\[error", (server.home / "console.log").read_text())
    assert "default-src 'self'" in response.headers["content-security-policy"]
    with pytest.raises(graphsec.GraphsecError):
        second_graph.query(
            "LOAD CSV FROM $file AS row RETURN row", file=server.password_file.as_uri()
        )


def test_neo4j_uri_selects_external_server(second_graph, monkeypatch):
    server = second_graph._store.server
    monkeypatch.setenv("NEO4J_URI", server.uri.replace("bolt", "neo4j"))
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    with graphsec.open() as external_graph:
        assert external_graph.load(LONG_POST.with_columns(id=pl.lit("routed"))).total.loaded == 1
        assert external_graph.status()["posts"] == second_graph.status()["posts"]
        with pytest.raises(InputError, match=r"`Graph\.stop` does not apply to an external server"):
            external_graph.stop()
    monkeypatch.setenv("NEO4J_PASSWORD", "not the password")
    with graphsec.open() as external_graph, pytest.raises(ServerError, match="refused the login"):
        external_graph.status()
    with graphsec.open(second_graph._store.directory) as workspace_graph:
        assert workspace_graph.status()["running"]


@pytest.fixture(scope="module")
def snapshot_before_crash(second_graph):
    """The graph with a verdict that no checkpoint has flushed. It also writes a model file."""
    second_graph.verdict("witness", "net:long", "witness")
    (second_graph._store.directory / "models").mkdir()
    (second_graph._store.directory / "models" / "note").write_text("kept")
    return take_snapshot(second_graph)


def test_full_disk_kills_hung_server_on_stop_and_prevents_start(
    second_graph, snapshot_before_crash, monkeypatch
):
    second_graph._store.server.find_process().suspend()
    with monkeypatch.context() as patch:
        patch.setattr("graphsec.server.local_server.MIN_FREE_BYTES", 2**70)
        assert second_graph.stop()
        with pytest.raises(ServerError, match="is full; free some space"):
            second_graph.query("RETURN 1")


def test_backup_after_crash_restores_everything_when_port_is_in_use(
    second_graph, snapshot_before_crash, tmp_path
):
    server, file = second_graph._store.server, tmp_path / "backup.zip"
    model, ports = server.workspace / "models" / "note", server.ports
    assert server.find_process() is None  # the previous test killed it

    with socket.create_server(("127.0.0.1", ports["bolt"])):
        second_graph.backup(file)
    assert "Failed to close all transactions" not in (server.home / "logs/debug.log").read_text()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    transaction_logs = server.home.glob("data/transactions/*/*")
    assert max(path.stat().st_size for path in transaction_logs) < 10_000_000  # not preallocated
    assert server.ports["http"] == ports["http"]
    assert server.ports["bolt"] != ports["bolt"]

    model.write_text("changed since")
    with pytest.raises(InputError, match="`overwrite=True`"):
        second_graph.restore(file)
    (damaged_file := tmp_path / "damaged.zip").write_bytes(file.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        second_graph.restore(damaged_file, overwrite=True)
    assert model.read_text() == "changed since"
    second_graph.restore(file, overwrite=True)
    assert model.read_text() == "kept"
    assert take_snapshot(second_graph) == snapshot_before_crash


def test_stop_terminates_only_the_server(second_graph):
    server = second_graph._store.server
    similar_command = [sys.executable, "-c", "input()", f"--home-dir={server.home}"]
    with subprocess.Popen(similar_command, stdin=subprocess.PIPE, env=os.environ) as other_process:
        assert second_graph.stop() is True
        assert second_graph.stop() is False
        assert other_process.poll() is None
        other_process.communicate(b"\n")
