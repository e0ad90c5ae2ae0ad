"""Find co-reposts with graphsec, and with coordination-network-toolkit (MIT).

    python -m venv toolkit && toolkit/bin/pip install coordination-network-toolkit
    python -m benchmarks.coordination toolkit/bin/python [--posts 1000000] [--keep DIRECTORY]

Each tool first loads the same synthetic posts, which is not timed. It then runs in a new process,
on every core, from its database to a CSV file of pairs. With --keep, a second run skips the load.
Finally, graphsec's significance test runs again after one post has gained 100,000 reposts.
"""

import argparse
import subprocess
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import graphsec
from benchmarks.timing import Measurement, measure_command, measure_seconds, print_speedup
from graphsec import synthetic

VIRAL_REPOSTS = 100_000
VIRAL_SPAN = timedelta(minutes=10)

# These call the toolkit's Python API, because in version 1.5.2 its CLI fails to write CSV.
PREPROCESS_SCRIPT = """
import sys
from coordination_network_toolkit.preprocess import preprocess_csv_files
preprocess_csv_files(sys.argv[1], sys.argv[2:])
"""
COMPUTE_SCRIPT = """
import os, sys
from coordination_network_toolkit import compute_networks, output
compute_networks.compute_co_retweet_parallel(sys.argv[1], 60, os.cpu_count(), min_edge_weight=1)
output.output_gephi_csv(sys.argv[1], "co_retweet", sys.argv[2])
"""


def convert_to_toolkit_format(posts: pl.DataFrame) -> pl.DataFrame:
    def select_parent(kind: str) -> pl.Expr:
        return pl.when(pl.col("kind") == kind).then("parent")

    return posts.select(
        message_id="id",
        user_id="author",
        username="author",
        repost_id=select_parent("repost"),
        reply_id=select_parent("reply"),
        message=None,
        timestamp=pl.col("created_at").dt.epoch("s"),
        urls=None,
    )


def build_viral_reposts(posts: pl.DataFrame) -> pl.DataFrame:
    """Return `VIRAL_REPOSTS` reposts of one post within `VIRAL_SPAN`, by its network's authors."""
    root = posts.filter(kind="original").row(0, named=True)
    authors = posts.filter(network=root["network"])["author"].unique().sort()
    index = np.arange(VIRAL_REPOSTS)
    return pl.DataFrame({"author": authors.gather(index % len(authors)), "index": index}).select(
        "author",
        network=pl.lit(root["network"]),
        id=pl.format("viral{}", "index"),
        created_at=root["created_at"] + pl.col("index") * (VIRAL_SPAN / VIRAL_REPOSTS),
        parent=pl.lit(root["id"]),
        kind=pl.lit("repost"),
    )


def read_pairs(path: Path, column_a: str, column_b: str) -> pl.DataFrame:
    """Return the distinct unordered pairs of a CSV file, sorted."""
    endpoints = {
        "a": pl.min_horizontal(column_a, column_b),
        "b": pl.max_horizontal(column_a, column_b),
    }
    return pl.read_csv(path, infer_schema=False).select(**endpoints).unique().sort("a", "b")


def compare_tools(directory: Path, post_count: int, toolkit_python: str) -> None:
    world = synthetic.world(post_count // 8, posts=post_count, checkins=0, visits=0)
    posts = world.tables["posts"].select("network", "id", "author", "created_at", "parent", "kind")
    database = directory / "toolkit.db"
    toolkit_csv, graphsec_csv = directory / "toolkit.csv", directory / "graphsec.csv"

    def run_toolkit(script: str, path: Path) -> None:
        subprocess.run(
            [toolkit_python, "-c", script, database, path], check=True, capture_output=True
        )

    def run_graphsec(*options: str) -> tuple[Measurement, pl.DataFrame]:
        cost = measure_command(
            directory, "coordination", "--by", "repost", "-o", graphsec_csv, *options
        )
        return cost, read_pairs(graphsec_csv, "id_a", "id_b")

    graph = graphsec.open(directory / "workspace")
    try:
        if not database.exists():
            graph.load(posts)
            convert_to_toolkit_format(posts).write_csv(directory / "posts.csv")
            run_toolkit(PREPROCESS_SCRIPT, directory / "posts.csv")
        graph.coordination("repost")  # warm up the server's JIT and query cache

        baseline_seconds = measure_seconds(run_toolkit, COMPUTE_SCRIPT, toolkit_csv)
        cost, pairs = run_graphsec("--all-pairs")
        print_speedup("all pairs", baseline_seconds, cost.seconds)
        is_equal = pairs.equals(read_pairs(toolkit_csv, "source", "target"))
        print(f"{len(pairs):,} pairs in {cost.megabytes:.0f} MB; equal to baseline: {is_equal}")

        cost, pairs = run_graphsec()
        print(f"significant pairs        {cost}  {len(pairs)} pairs")
        graph.load(build_viral_reposts(posts))
        cost, pairs = run_graphsec()
        print(f"with a viral post        {cost}  {len(pairs)} pairs")
        graph.query("MATCH (p:Post) WHERE p.id STARTS WITH 'viral' DETACH DELETE p")
    finally:
        graph.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", help="a Python interpreter with the toolkit installed")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a directory in which to keep both databases")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary_directory:
        compare_tools(
            arguments.keep or Path(temporary_directory), arguments.posts, arguments.toolkit
        )


if __name__ == "__main__":
    main()
