"""Load users and posts with `graphsec load`, and with batches of UNWIND and MERGE.

    python -m benchmarks.load [--posts 500000]

graphsec is timed from process start to exit. Its times include links, hashtags and the tree
metrics, which the baseline omits.
"""

import argparse
from pathlib import Path

import neo4j
import pandas as pd

from benchmarks.timing import create_workspace, measure_command, measure_seconds, print_speedup
from graphsec import synthetic

BATCH_SIZE = 10_000
MERGE_USERS = "MERGE (a:Account {uid: row.network + ':' + row.id}) SET a += row"
MERGE_POSTS = """
MERGE (m:Message {uid: row.network + ':' + row.id})
SET m += row {.network, .id, .text, .kind}, m.created_at = datetime(row.created_at)
WITH m, row MATCH (a:Account {uid: row.network + ':' + row.author}) MERGE (a)-[:WROTE]->(m)
"""
MERGE_PARENTS = """
MATCH (m:Message {uid: row.network + ':' + row.id})
MATCH (p:Message {uid: row.network + ':' + row.parent})
MERGE (m)-[e:ANSWERS]->(p) SET e.kind = row.kind
"""


def merge_in_batches(driver: neo4j.Driver, directory: Path) -> None:
    for label in ("Account", "Message"):
        driver.execute_query(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.uid IS UNIQUE")
    users, posts = (
        pd.read_csv(directory / name, dtype=str, keep_default_na=False)
        for name in ("users.csv", "posts.csv")
    )
    children = posts.loc[posts["parent"] != "", ["network", "id", "parent", "kind"]]
    for query, table in ((MERGE_USERS, users), (MERGE_POSTS, posts), (MERGE_PARENTS, children)):
        for start in range(0, len(table), BATCH_SIZE):
            rows = table[start : start + BATCH_SIZE].to_dict("records")
            driver.execute_query(f"UNWIND $rows AS row {query}", rows=rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=500_000)
    post_count = parser.parse_args().posts
    tables = synthetic.world(post_count // 4, posts=post_count, checkins=0, visits=0).tables
    with create_workspace() as (baseline_graph, baseline_directory):
        (data_directory := baseline_directory / "data").mkdir()
        tables["users"].select("network", "id", "handle").write_csv(data_directory / "users.csv")
        columns = ["network", "id", "author", "created_at", "text", "parent", "kind"]
        tables["posts"].select(columns).write_csv(
            data_directory / "posts.csv", datetime_format="%FT%TZ"
        )
        startup_seconds = measure_command(baseline_directory, "start").seconds
        baseline_seconds = measure_seconds(merge_in_batches, baseline_graph.driver, data_directory)
        baseline_graph.stop()
        with create_workspace() as (_, directory):
            print_speedup(
                "first load",
                startup_seconds + baseline_seconds,
                measure_command(directory, "load", data_directory).seconds,
            )
            print_speedup(
                "the same load again",
                baseline_seconds,
                measure_command(directory, "load", data_directory).seconds,
            )
        with create_workspace() as (graph, directory):
            graph.load(pd.DataFrame({"network": ["earlier"], "id": "1", "text": "already here"}))
            print_speedup(
                "later load",
                baseline_seconds,
                measure_command(directory, "load", data_directory).seconds,
            )


if __name__ == "__main__":
    main()
