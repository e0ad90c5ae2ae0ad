"""Time `search` on a warm server, against a baseline Cypher scan with CONTAINS.

python -m benchmarks.search [--posts 1000000]
"""

import argparse
import contextlib
import io
from collections.abc import Callable

import numpy as np
import polars as pl

import graphsec
from benchmarks.texts import format_word, generate_zipf_texts
from benchmarks.timing import create_workspace, measure_seconds

SCAN_QUERY = """
MATCH (p:Post) WHERE any(word IN $words WHERE toLower(p.text) CONTAINS word)
RETURN p.id, p.text ORDER BY p.reposts DESC LIMIT 20
"""
FIRST_RANKS = {"common": 0, "medium": 300, "rare": 10_000}
WARM_UP_COUNT, SEARCH_COUNT, SCAN_COUNT = 10, 20, 3
YEAR_2024 = 1_704_067_200, 1_735_689_600


def generate_posts(count: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    has_position = rng.random(count) < 0.1
    return generate_zipf_texts(count).select(
        "text",
        network=pl.lit("n"),
        id=pl.int_range(count),
        created_at=pl.from_epoch(pl.Series(rng.integers(*YEAR_2024, count))),
        reposts=rng.zipf(2, count) - 1,
        lat=pl.when(has_position).then(rng.uniform(35, 60, count)),
        lon=pl.when(has_position).then(rng.uniform(-10, 30, count)),
    )


def measure_latencies(
    run_query: Callable[[list[str]], object], first_rank: int, count: int
) -> np.ndarray:
    """Return the latency in milliseconds of `count` two-word queries, with no word repeated."""
    ranks = range(first_rank, first_rank + 2 * count, 2)
    queries = ([format_word(rank), format_word(rank + 1)] for rank in ranks)
    return 1000 * np.array([measure_seconds(run_query, words) for words in queries])


def compare_latencies(graph: graphsec.Graph) -> None:
    def run_search(words: list[str]) -> None:
        with contextlib.redirect_stderr(io.StringIO()):
            graph.search(" ".join(words), at="2024-06-01", near=(48.9, 2.4))

    def run_scan(words: list[str]) -> None:
        graph.driver.execute_query(SCAN_QUERY, words=words)

    (first_ms,) = measure_latencies(run_search, 100, 1)
    print(f"The first search, which builds the index: {first_ms:,.0f} ms")
    measure_latencies(run_search, 100, WARM_UP_COUNT)
    measure_latencies(run_scan, 100, 1)
    for name, rank in FIRST_RANKS.items():
        search_ms = measure_latencies(run_search, rank, SEARCH_COUNT)
        search_median = np.median(search_ms)
        scan_median = np.median(measure_latencies(run_scan, rank, SCAN_COUNT))
        print(
            f"{name:9} words: median {search_median:4.0f} ms, slowest {search_ms.max():4.0f} ms; "
            f"scan {scan_median:5.0f} ms; {scan_median / search_median:.1f}x"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    count = parser.parse_args().posts
    with create_workspace() as (graph, _):
        graph.load({"posts": generate_posts(count)})
        compare_latencies(graph)


if __name__ == "__main__":
    main()
