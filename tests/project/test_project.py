"""Project-wide invariants."""

import inspect
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import graphsec
from graphsec import Graph
from graphsec.cli import app
from graphsec.server import distribution

ROOT = Path(__file__).parents[2]
COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_is_in_the_docs(name):
    assert f"graphsec {name}" in COMMANDS[name].help
    assert any(f"graphsec {name}" in page.read_text() for page in ROOT.glob("docs/*.md"))


def test_each_command_wraps_the_method_of_its_name():
    assert {name for name in COMMANDS if not hasattr(Graph, name.replace("-", "_"))} == {
        "demo",
        "ui",
    }


def test_help_imports_nothing_heavy():
    script = "import sys, graphsec.cli; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"neo4j", "numpy", "pandas", "polars", "rich.console", "torch"} & set(imported)


def test_compose_pins_the_same_neo4j_on_loopback_and_requires_a_password():
    docker = shutil.which("docker")
    if not docker or subprocess.run([docker, "compose", "version"], capture_output=True).returncode:
        pytest.skip("docker compose is not installed")

    def render_config(password):
        command = [docker, "compose", "config", "--format", "json"]
        environment = os.environ | {"NEO4J_PASSWORD": password}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    assert "NEO4J_PASSWORD" in render_config("").stderr
    service = json.loads(render_config("chosen-by-me").stdout)["services"]["neo4j"]
    version = service["image"].removeprefix("neo4j:").removesuffix("-community")
    assert f"org.neo4j:neo4j:{version}" in {
        jar.coordinate for jar in distribution.read_pinned_artifacts()
    }
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
    assert service["environment"]["NEO4J_AUTH"] == "neo4j/chosen-by-me"


@pytest.mark.parametrize("name", [name for name in vars(Graph) if not name.startswith("_")])
def test_each_graph_method_documents_its_parameters(name):
    member = getattr(Graph, name)
    docstring = inspect.getdoc(member)
    parameters = [] if isinstance(member, property) else inspect.signature(member).parameters
    assert docstring
    assert [each for each in parameters if each != "self" and each not in docstring] == []


def test_graph_repr_names_the_workspace(tmp_path):
    assert repr(graphsec.open(tmp_path)) == f"<graphsec.Graph workspace='{tmp_path}'>"
