"""Measure the time, memory and accuracy of the `link` command as the networks grow.

    python -m benchmarks.link [--accounts 20000 200000] [--followers 1000000]

The worlds are synthetic, with follows, profiles and check-ins. With --followers, the first world
is linked again after that many followers are added to one account.
"""

import argparse
from pathlib import Path

import polars as pl

import graphsec
from benchmarks import timing
from graphsec import synthetic

A, B = synthetic.NETWORKS
MEMBERSHIP_FRACTION = 0.875  # of a world's people, per network


def benchmark_link(
    name: str, graph: graphsec.Graph, directory: Path, world: synthetic.World
) -> float:
    """Run `link`, print its cost and metrics, and return its duration in seconds."""
    cost = timing.measure_command(directory, "link", A, B, "-o", directory / "links.parquet")
    metrics = graph.evaluate_link(A, B, world.identities).iloc[0]
    summary = ", ".join(f"{key} {metrics[key]:.3f}" for key in ("hits@1", "precision", "recall"))
    print(f"{name:32} {cost}  {summary}", flush=True)
    return cost.seconds


def build_followers(world: synthetic.World, count: int) -> pl.DataFrame:
    """Return a follows table in which `count` new accounts follow the first seed."""
    source = pl.format("follower{}", pl.int_range(count))
    return pl.select(source=source, network=pl.lit(A), target=pl.lit(world.seeds["id_a"][0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--followers", type=int, default=0)
    arguments = parser.parse_args()
    durations = []
    for size in arguments.accounts:
        world = synthetic.world(round(size / MEMBERSHIP_FRACTION), posts=0, checkins=size, visits=0)
        with timing.create_workspace() as (graph, directory):
            graph.load(world.tables)
            name = f"{size:,} accounts per network"
            durations.append(benchmark_link(name, graph, directory, world))
            if arguments.followers and len(durations) == 1:
                graph.load(build_followers(world, arguments.followers))
                benchmark_link(f"and {arguments.followers:,} followers", graph, directory, world)
    size_ratio = arguments.accounts[-1] / arguments.accounts[0]
    print(f"{size_ratio:g}x the accounts took {durations[-1] / durations[0]:.1f}x the time")


if __name__ == "__main__":
    main()
