"""Time the tree metrics on the two worst-case shapes, a chain and a star, at two sizes each.

python -m benchmarks.cascades [--chain 100000] [--star 1000000]
"""

import argparse

import numpy as np
import polars as pl

from benchmarks.timing import create_workspace, measure_seconds
from graphsec.analysis.cascades.metrics import refresh_tree_metrics


def build_tree(network: str, parents: np.ndarray) -> pl.DataFrame:
    """Return a posts table in which post 0 is the root, and post i + 1 forwards `parents[i]`."""
    return pl.DataFrame(
        {"network": network, "id": np.arange(len(parents) + 1), "parent": [None, *parents.tolist()]}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chain", type=int, default=100_000)
    parser.add_argument("--star", type=int, default=1_000_000)
    sizes = parser.parse_args()
    trees = {f"chain-{size}": np.arange(size) for size in (sizes.chain // 10, sizes.chain)}
    trees |= {f"star-{size}": np.zeros(size, int) for size in (sizes.star // 10, sizes.star)}
    with create_workspace() as (graph, _):
        graph.load(*(build_tree(name, parents) for name, parents in trees.items()))
        for name in trees:
            graph.query("MATCH (root:Post {uid: $uid}) SET root:Unmeasured", uid=f"{name}:0")
            print(
                f"{name:16} {measure_seconds(refresh_tree_metrics, graph._store):6.2f} s",
                flush=True,
            )
        print(graph.cascades())


if __name__ == "__main__":
    main()
