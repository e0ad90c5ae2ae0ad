"""Fixtures for the one real Neo4j that all tests share.

It is a fresh workspace, unless GRAPHSEC_TEST_WORKSPACE names one to keep running between runs, or
GRAPHSEC_TEST_URI names a server (log in with NEO4J_PASSWORD). The tests erase its contents.
"""

import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import settings

import graphsec
from graphsec.cli import main

pytest_plugins = ["tests.chromium", "tests.encoder", "tests.fuzzing"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CLEAR_GRAPH = "MATCH (n) WHERE NOT n:GraphsecState CALL (n) { DETACH DELETE n } IN TRANSACTIONS"


def pytest_addoption(parser):
    parser.addoption("--fault-rounds", type=int, default=0, help="see tests/faults")
    parser.addoption("--fuzz-rounds", type=int, default=1, help="see tests/fuzzing.py")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """Isolate the tests from the developer's graphs."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name in ("GRAPHSEC_WORKSPACE", "NEO4J_URI"):
            monkeypatch.delenv(name, raising=False)
        # Test servers run for minutes, too briefly for the optimising JIT compiler to pay off.
        monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1", prepend=" ")
        data_directory = tmp_path_factory.mktemp("user-data")
        monkeypatch.setattr("graphsec.workspace.target.user_data_path", lambda _: data_directory)
        yield


@pytest.fixture(scope="session")
def target(tmp_path_factory):
    """The `graphsec.open` target of the test server."""
    location = os.environ.get("GRAPHSEC_TEST_URI") or os.environ.get("GRAPHSEC_TEST_WORKSPACE")
    if location:
        assert "PYTEST_XDIST_WORKER" not in os.environ, "xdist workers cannot share one server."
        yield location
        return
    workspace = tmp_path_factory.mktemp("workspace")
    yield str(workspace)
    graphsec.open(workspace).stop()


@pytest.fixture(scope="session")
def _shared_graph(target):
    with graphsec.open(target) as graph:
        yield graph


def clear_graph(graph):
    """Delete all data and trained models, and return `graph`."""
    with graph.driver.session() as session:
        session.run(CLEAR_GRAPH).consume()
    shutil.rmtree(graph._store.directory / "models", ignore_errors=True)
    return graph


@pytest.fixture
def graph(_shared_graph):
    return clear_graph(_shared_graph)


@pytest.fixture(scope="module")
def module_graph(_shared_graph):
    """A graph that a module's tests share. Do not use it in one module with `graph`."""
    return clear_graph(_shared_graph)


@pytest.fixture
def store(graph):
    return graph._store


@dataclass
class CommandResult:
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(target, monkeypatch, capsys):
    """A function that runs a command in this process, and asserts success if `check`."""
    monkeypatch.setenv("GRAPHSEC_WORKSPACE", target)

    def run_command(*arguments, check=True):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        result = CommandResult(exit_info.value.code, *capsys.readouterr())
        assert result.exit_code == 0 or not check, result.stderr
        return result

    return run_command
