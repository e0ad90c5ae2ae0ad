import networkx as nx
import numpy as np
import polars as pl
import pytest

from graphsec.analysis.cascades.spreaders import compute_spread
from tests.builders import build_post, build_posts


@pytest.mark.parametrize("seed", range(10))
def test_spread_counts_each_descendant_by_another_author_once(seed):
    rng = np.random.default_rng(seed)
    nodes = rng.permutation(1000)[:80].tolist()
    parents = [-1 if i % 30 == 0 else nodes[rng.integers(i // 2, i)] for i in range(80)]
    authors = dict(zip(nodes, rng.integers(-1, 8, 80).tolist(), strict=True))
    forest = nx.DiGraph(zip(parents, nodes, strict=True))
    descendants = {node: nx.descendants(forest, node) for node in nodes}
    expected = {}
    for account in range(8):
        reachable = set().union(*(descendants[node] for node in nodes if authors[node] == account))
        if spread := sum(authors[node] != account for node in reachable):
            expected[account] = spread

    posts = pl.DataFrame(
        {
            "node": nodes,
            "parent": parents,
            "author": list(authors.values()),
            "descendants": [len(descendants[node]) for node in nodes],
        }
    )
    assert dict(compute_spread(posts).select("author", "spread").rows()) == expected


def test_people_are_not_merged_across_a_rejected_link(graph):
    posts = [
        post
        for network in "xyz"
        for post in (
            build_post("root", "ann", 0, network=network),
            build_post("repost", "bob", 10, "root", network=network),
        )
    ]
    links = pl.DataFrame(
        [("x", "y", "proposed", 0.9), ("y", "z", "proposed", 0.8), ("x", "z", "rejected", None)],
        schema=["network_a", "network_b", "status", "score"],
        orient="row",
    ).with_columns(id_a=pl.lit("ann"), id_b=pl.lit("ann"))
    graph.load({"posts": build_posts(*posts), "links": links})
    people = graph.spreaders(people=True)[["accounts", "spread", "proposed_link"]]
    assert people.to_numpy().tolist() == [["x:ann y:ann", 2, True], ["z:ann", 1, False]]
