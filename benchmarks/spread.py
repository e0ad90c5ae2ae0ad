"""Time spreaders and behaviour against the first load, and trace and growth on a warm server.

    python -m benchmarks.spread [PATH]

PATH is anything that `graphsec load` takes. The default is a synthetic world of 200,000 posts.
"""

import argparse
from pathlib import Path
from statistics import median

from benchmarks.timing import create_workspace, measure_command, measure_seconds, print_speedup
from graphsec import synthetic

TREE_COUNT = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, nargs="?")
    path = parser.parse_args().path
    with create_workspace() as (graph, directory):
        if path is None:
            (path := directory / "world").mkdir()
            for name, table in synthetic.world(25_000).tables.items():
                table.write_parquet(path / f"{name}.parquet")
        load_cost = measure_command(directory, "load", path)
        for method in ("spreaders", "behaviour"):
            cost = measure_command(directory, method)
            print_speedup(f"{method} against load", load_cost.seconds, cost.seconds)

        largest_trees = graph.cascades().head(TREE_COUNT)
        roots = list(largest_trees["network"] + ":" + largest_trees["root"])
        print(f"first trace, with indexing: {measure_seconds(graph.trace, roots[-1]):.1f} s")
        for method in ("trace", "growth"):
            median_seconds = median(measure_seconds(getattr(graph, method), root) for root in roots)
            print(f"{method}, median of the {len(roots)} largest trees: {median_seconds:.2f} s")
        trace_cost = measure_command(directory, "trace", "--post", roots[0])
        print(f"the trace command: {trace_cost.seconds:.2f} s")


if __name__ == "__main__":
    main()
