"""Score trace, coordination and behaviour on synthetic worlds, with and without scenarios.

python -m benchmarks.ground_truth [--worlds 5] [--people 500]
"""

import argparse
from collections import Counter

import pandas as pd
from sklearn.metrics import adjusted_rand_score

import graphsec
from benchmarks import timing
from graphsec import synthetic

FIRST_SEED = 100  # the methods were developed on worlds with lower seeds
CLEAR_GRAPH_QUERY = (
    "MATCH (n) WHERE NOT n:GraphsecState CALL (n) { DETACH DELETE n } IN TRANSACTIONS"
)


def get_uids(table: pd.DataFrame, column_suffix: str = "") -> pd.Series:
    return table[f"network{column_suffix}"] + ":" + table[f"id{column_suffix}"]


def compute_metrics(graph: graphsec.Graph, world: synthetic.World) -> dict[str, float]:
    pairs = graph.coordination()
    uids_a, uids_b = get_uids(pairs, "_a"), get_uids(pairs, "_b")
    is_group_pair = uids_a.isin(world.group) & uids_b.isin(world.group)
    accounts = graph.behaviour()
    changed = set(get_uids(accounts[accounts["reason"].str.contains("its own past", na=False)]))
    metrics = {
        "co-occurring pairs": len(graph.coordination(all_pairs=True)),
        "significant pairs, in the group": is_group_pair.sum(),
        "significant pairs, others": (~is_group_pair).sum(),
        "accounts described": len(accounts),
        "accounts with enough history": accounts["vertical_score"].count(),
        "unlike their past, hijacked": len(changed & {world.hijacked}),
        "unlike their past, others": len(changed - {world.hijacked}),
        "unlike other accounts": accounts["reason"].str.contains("other accounts").sum(),
    }
    if world.story:
        traced = set(get_uids(graph.trace(words=world.story.words).posts))
        metrics["story posts"] = len(world.story.posts)
        metrics["story posts traced"] = len(traced & world.story.posts)
        metrics["other posts traced"] = len(traced - world.story.posts)
    else:
        for method, table in ("kmeans", accounts), ("mean-shift", graph.behaviour("mean-shift")):
            rows = table.merge(world.personas.to_pandas(), on=["network", "id"])
            metrics[f"Rand index, {method}"] = adjusted_rand_score(rows["persona"], rows["cluster"])
    return metrics


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=5)
    parser.add_argument("--people", type=int, default=500)
    arguments = parser.parse_args()
    totals: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    with timing.create_workspace() as (graph, _):
        for seed in range(FIRST_SEED, FIRST_SEED + arguments.worlds):
            for enabled, total in totals.items():
                world = synthetic.world(
                    arguments.people, seed, story=enabled, group=enabled, hijack=enabled
                )
                graph.query(CLEAR_GRAPH_QUERY)
                graph.load(world.tables)
                total.update(compute_metrics(graph, world))
    means = pd.DataFrame({"with scenarios": totals[True], "without": totals[False]})
    means /= arguments.worlds
    print(f"Means over {arguments.worlds} worlds:\n{means.round(2).to_string(na_rep='')}")


if __name__ == "__main__":
    main()
