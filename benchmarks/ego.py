"""Time the incremental ego method against a baseline that recounts every pair in each round.

    python -m benchmarks.ego [--people 5000] [--threshold 3] [--data DIRECTORY]

DIRECTORY contains `graph/` (standard tables) and `seeds.csv`. The default is a synthetic world.
Both run on one warm server, at one threshold and without positions, and must return equal links.
"""

import argparse
import time
from pathlib import Path

import polars as pl

import graphsec
from benchmarks import timing
from graphsec import synthetic
from graphsec.analysis.identity_clusters import read_links
from graphsec.analysis.linking.ego import EgoLinker
from graphsec.analysis.linking.links import orient_links, select_seed_links
from graphsec.analysis.linking.network_reader import read_accounts
from graphsec.store import Store

WARM_UP_THRESHOLD = 1_000_000  # unreachable, so that a warm-up runs one round

BASELINE_QUERY = """
UNWIND range(0, size($a) - 1) AS i
MATCH (u) WHERE id(u) = $a[i]
MATCH (v) WHERE id(v) = $b[i]
WITH COLLECT { MATCH (u)-[:FOLLOWS]-(x) WHERE NOT id(x) IN $a RETURN DISTINCT id(x) } AS xs,
     COLLECT { MATCH (v)-[:FOLLOWS]-(y) WHERE NOT id(y) IN $b RETURN DISTINCT id(y) } AS ys
UNWIND xs AS a
UNWIND ys AS b
WITH a, b, count(*) AS similarity WHERE similarity >= $threshold
UNWIND [a, b] AS account
WITH account, [a, b] AS pair, similarity ORDER BY similarity DESC
WITH account, collect(pair)[0] AS top_pair, collect(similarity) AS similarities
WHERE similarities[0] > coalesce(similarities[1], 0)
WITH top_pair, count(*) AS account_count WHERE account_count = 2
RETURN top_pair[0] AS a, top_pair[1] AS b
"""


def run_baseline(store: Store, seeds: pl.DataFrame, threshold: int) -> set[tuple[int, int]]:
    """Repeat `BASELINE_QUERY` until it returns no rows, and return the new links."""
    links = seeds.select("a", "b").rows()
    while True:
        a, b = map(list, zip(*links, strict=True))
        rows = store.read_cypher(BASELINE_QUERY, {"a": a, "b": b, "threshold": threshold})
        if not rows:
            return set(links[seeds.height :])
        links += [(row["a"], row["b"]) for row in rows]


def compare_methods(graph: graphsec.Graph, threshold: int) -> None:
    """Print the durations of both methods, and whether their links are equal."""
    store = graph._store
    stored_links = read_links(store)
    networks = stored_links["network_a"][0], stored_links["network_b"][0]
    seeds = select_seed_links(orient_links(stored_links, *networks))
    a, b = (read_accounts(store, network)["node"] for network in networks)

    def run_incremental(threshold: int) -> set[tuple[int, int]]:
        result = EgoLinker(store, (a, b), seeds.clear(), None).expand_seeds(seeds, threshold)
        return set(result.links.select("a", "b").rows())

    run_incremental(WARM_UP_THRESHOLD)
    run_baseline(store, seeds, WARM_UP_THRESHOLD)
    incremental_start = time.perf_counter()
    links = run_incremental(threshold)
    baseline_start = time.perf_counter()
    baseline_links = run_baseline(store, seeds, threshold)
    timing.print_speedup(
        "ego", time.perf_counter() - baseline_start, baseline_start - incremental_start
    )
    print(f"{len(links):,} links; equal to the baseline's: {links == baseline_links}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000)
    parser.add_argument("--threshold", type=int, default=3)
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    with timing.create_workspace() as (graph, _):
        if arguments.data:
            graph.load(arguments.data / "graph", arguments.data / "seeds.csv")
        else:
            world = synthetic.world(arguments.people, posts=0, checkins=0, visits=0, seed_share=0.1)
            graph.load(world.tables)
        compare_methods(graph, arguments.threshold)


if __name__ == "__main__":
    main()
