"""Write the files that a release stores, for the tests of later releases.

Run it with the release installed: `python create_fixtures.py OUTPUT_DIRECTORY`. It uses only the
public API, and synthetic data.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import graphsec
from graphsec import synthetic

DESCRIBE_GRAPH = """
MATCH (n) WHERE NOT n:GraphsecState AND NOT n:Run
OPTIONAL MATCH (n)-[edge]->(other)
RETURN labels(n), properties(n), type(edge), properties(edge), other.uid
"""
WORKSPACE_FILES = ["models", "neo4j/data", "neo4j/password", "neo4j/ports.json"]


def describe_graph(graph):
    """Return one sorted line for each relationship, and for each node that has none."""

    def format_value(value):
        if isinstance(value, dict):
            return {key: str(item) for key, item in sorted(value.items())}
        return sorted(value) if isinstance(value, list) else value

    records = graph.driver.execute_query(DESCRIBE_GRAPH).records
    return sorted(json.dumps([format_value(value) for value in record]) for record in records)


def create_fixtures(output_directory):
    world = synthetic.world(60, seed=0, posts=200, checkins=40, visits=40)
    with tempfile.TemporaryDirectory() as workspace, graphsec.open(workspace) as graph:
        graph.load(world.tables)
        graph.link(*synthetic.NETWORKS, method="ego", threshold=2)
        graph.train("anomaly", world.split("anomaly")[0])
        graph.annotate("anomaly")
        post = graph.query("MATCH (p:Post) RETURN min(p.uid) AS uid")["uid"].item()
        graph.verdict("witness", post, "witness")
        graph.search(world.story.words)  # builds the full-text index
        lines = describe_graph(graph)
        graph.backup(output_directory / "backup.zip", overwrite=True)
        graph.stop()
        Path(workspace, "expected.txt").write_text("\n".join(lines))
        with tarfile.open(output_directory / "workspace.tar.xz", "w:xz") as archive:
            for name in [*WORKSPACE_FILES, "expected.txt"]:
                archive.add(Path(workspace, name), name)


if __name__ == "__main__":
    create_fixtures(Path(sys.argv[1]).resolve())
