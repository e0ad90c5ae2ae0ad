"""The tree metrics that Cypher stores, compared with NetworkX and with closed forms."""

import random
from collections import Counter

import networkx as nx
import polars as pl
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.conftest import clear_graph
from tests.snapshot import read_node

METRICS = ["size", "depth", "max_breadth", "forwarders", "reach", "structural_virality"]


def build_forest(parents, authors=None):
    """Return a posts table in which post i has the parent `parents[i]`."""
    columns = {
        "id": map(str, range(len(parents))),
        "parent": [None if parent is None else str(parent) for parent in parents],
    }
    return pl.DataFrame(columns | {"network": "net", "author": authors})


def compute_reference_metrics(parents, authors):
    """Map the id of each root to its `METRICS`, computed with NetworkX."""
    forest = nx.DiGraph((parent, post) for post, parent in enumerate(parents) if parent is not None)
    forest.add_nodes_from(range(len(parents)))
    metrics = {}
    for root in (post for post, parent in enumerate(parents) if parent is None):
        levels = nx.single_source_shortest_path_length(forest, root)
        tree = forest.subgraph(levels).to_undirected()
        metrics[str(root)] = [
            len(levels),
            max(levels.values()),
            max(Counter(levels.values()).values()),
            sum(forest.out_degree(post) > 0 for post in levels if post != root),
            len({authors[post] for post in levels} - {None}),
            nx.average_shortest_path_length(tree) if len(levels) > 1 else None,
        ]
    return metrics


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(size=st.integers(2, 600), span=st.integers(1, 50), seed=st.integers(0, 1000))
@example(size=600, span=12, seed=0)
def test_metrics_match_networkx_in_any_load_order(graph, size, span, seed):
    """A post's parent is among the previous `span` posts, so a small `span` gives deep trees."""
    rng = random.Random(seed)
    parents = [
        None if post == 0 or rng.random() < 0.1 else rng.randrange(max(0, post - span), post)
        for post in range(size)
    ]
    authors = [rng.choice([None, *"abcdefghijklmnop"]) for _ in parents]
    posts = build_forest(parents, authors).sample(fraction=1, shuffle=True, seed=seed)
    clear_graph(graph)
    for batch in posts[: size // 2], posts[size // 2 :]:
        graph.load(batch)
    actual = graph.query("MATCH (r:Root) RETURN r.id, [m IN $names | r[m]]", names=METRICS)
    expected = {
        root: pytest.approx(metrics)
        for root, metrics in compute_reference_metrics(parents, authors).items()
    }
    assert dict(actual.itertuples(index=False)) == expected


def test_appending_to_a_deep_chain_updates_its_metrics(graph):
    size = 5000
    chain = build_forest([None, *range(size - 1)])
    graph.load(chain[:-1])
    graph.load(chain[-1:])
    root = read_node(graph, "net:0")
    expected = [size, size - 1, 1, size - 2, 0, (size + 1) / 3]
    assert [root[name] for name in METRICS] == pytest.approx(expected)
    assert read_node(graph, "net:1000")["descendants"] == size - 1001
