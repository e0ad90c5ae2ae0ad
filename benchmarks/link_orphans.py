"""Measure precision and calibration after deleting half of the true counterparts in one network.

    python -m benchmarks.link_orphans [--data DIRECTORY]

DIRECTORY contains `graph/` (standard tables), `seeds.csv` and `truth.csv`. The default is a
synthetic world. The counterparts of seeds are not deleted.
"""

import argparse
from pathlib import Path

import polars as pl

from benchmarks import timing
from graphsec import synthetic
from graphsec.ingest.sources import read_table

DELETE_QUERY = "MATCH (user:User {network: $network}) WHERE user.id IN $ids DETACH DELETE user"


def read_dataset(
    directory: Path | None, person_count: int
) -> tuple[Path | dict[str, pl.DataFrame], pl.DataFrame, pl.DataFrame]:
    """Return the tables, seeds and true pairs in `directory`, or those of a synthetic world."""
    if directory:
        tables, seeds, truth = directory / "graph", directory / "seeds.csv", directory / "truth.csv"
    else:
        world = synthetic.world(person_count, posts=0, visits=0)
        tables, seeds, truth = world.tables, world.seeds, world.identities
    return tables, read_table(seeds, "links"), read_table(truth, "links")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    tables, seeds, true_pairs = read_dataset(parser.parse_args().data, person_count=2000)
    test_pairs = true_pairs.join(seeds, on="id_a", how="anti").sort("id_a")
    test_pairs = test_pairs.sample(fraction=1, shuffle=True, seed=0)
    midpoint = len(test_pairs) // 2
    deleted_pairs, remaining_pairs = test_pairs[:midpoint], test_pairs[midpoint:]
    networks = seeds["network_a"][0], seeds["network_b"][0]
    with timing.create_workspace() as (graph, _):
        graph.load(tables)
        graph.query(DELETE_QUERY, network=networks[1], ids=deleted_pairs["id_b"].to_list())
        proposals = pl.from_pandas(graph.link(*networks, seeds)).filter(status="proposed")
    true_positives = len(proposals.join(remaining_pairs, on=["id_a", "id_b"]))
    print(
        f"precision {true_positives / len(proposals):.3f}, against a mean score of "
        f"{proposals['score'].mean():.3f}; recall {true_positives / len(remaining_pairs):.3f}"
    )


if __name__ == "__main__":
    main()
