"""Adjacency matrices, neighbour sampling and GraphSAGE, without a database."""

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphsec.errors import InputError
from graphsec.labels.models.base import Settings
from graphsec.labels.models.graph import graphsage, post_graph
from graphsec.labels.models.graph.account_dataset import EDGE_SCHEMA, FOLLOW_EDGES, AccountGraph
from graphsec.labels.models.graph.adjacency import (
    build_undirected_adjacency,
    compute_neighbour_means,
    sample_neighbours,
)
from graphsec.labels.models.graph.post_graph import (
    CHAIN_EDGES,
    CHILD_EDGES,
    PARENT_EDGES,
    SIMILARITY_EDGES,
    PostGraph,
)
from graphsec.labels.models.graph.suspect_trees import BoostedSuspectModel

NO_EDGES = pl.DataFrame(schema=EDGE_SCHEMA)
SETTINGS = Settings("suspect", ("bot", "human"), ("bot",))


def build_random_adjacency(rng, node_count, edge_count):
    return build_undirected_adjacency(*rng.integers(node_count, size=(2, edge_count)), node_count)


def build_post_graph(texts, **columns):
    empty = {name: [[]] * len(texts) for name in ("author", "parent", "links", "hashtags")}
    rows = {"node": range(len(texts)), "text": texts} | empty | columns
    return PostGraph.from_frame(pl.DataFrame(rows, post_graph.POST_SCHEMA))


@given(st.integers(0, 1000), st.integers(1, 12), st.booleans())
def test_sample_is_a_subset_of_the_neighbours_and_complete_below_the_fanout(
    seed, fanout, is_random
):
    rng = np.random.default_rng(seed)
    adjacency, rows = build_random_adjacency(rng, 30, 120), rng.integers(30, size=8)
    neighbours, row_indices = sample_neighbours(adjacency, rows, fanout, rng if is_random else None)
    for index, row in enumerate(rows):
        expected, sampled = set(adjacency[[row]].indices), neighbours[row_indices == index]
        assert len(sampled) == min(len(expected), fanout)
        assert set(sampled) == expected if len(expected) <= fanout else set(sampled) <= expected


def test_neighbour_means_skip_nan():
    adjacency = build_undirected_adjacency(np.array([0, 0, 0, 1]), np.array([1, 2, 0, 0]), 4)
    means = compute_neighbour_means(
        adjacency, np.array([[1.0, 1.0], [2.0, np.nan], [4.0, 6.0], [9.0, 9.0]])
    )
    np.testing.assert_equal(means, [[3, 6], [1, 1], [1, 1], [np.nan, np.nan]])


def test_layer_wise_inference_equals_per_node_inference():
    rng = np.random.default_rng(0)
    adjacencies = {
        "sparse": build_random_adjacency(rng, 150, 60),
        "dense": build_random_adjacency(rng, 150, 6000),
    }
    data = graphsage.GraphData(*rng.normal(size=(2, 150, 3)).astype(np.float32), adjacencies)
    torch.manual_seed(0)
    network = graphsage.GraphSage(3, edge_type_count=2, class_count=3, hidden_size=8, dropout=0.5)
    torch.nn.init.normal_(network.classifier.weight)
    layer_wise = graphsage.predict_all_nodes(network, data)
    per_node = [graphsage.predict_node(network, data, row) for row in range(10)]
    np.testing.assert_allclose(per_node, layer_wise[:10], atol=1e-5)


def test_common_hashtag_creates_a_chain_instead_of_a_clique():
    adjacency = build_post_graph([""] * 1000, hashtags=[[7]] * 1000).adjacencies[
        CHAIN_EDGES["hashtags"]
    ]
    assert np.diff(adjacency.indptr).max() == 2 * post_graph.CHAIN_WINDOW
    assert adjacency[[0]].indices.tolist() == [1, 2, 3, 4]


def test_post_graph_has_similarity_parent_and_child_edges():
    texts = ["river bursts its banks", "cheap pills", "the river has burst the banks", ""]
    adjacencies = build_post_graph(texts, parent=[[99], [], [], [1]]).adjacencies
    assert set(zip(*adjacencies[SIMILARITY_EDGES].nonzero(), strict=True)) == {(0, 2), (2, 0)}
    assert list(zip(*adjacencies[PARENT_EDGES].nonzero(), strict=True)) == [(3, 1)]
    assert list(zip(*adjacencies[CHILD_EDGES].nonzero(), strict=True)) == [(1, 3)]


def test_boosted_trees_use_the_features_of_neighbours():
    rng = np.random.default_rng(0)
    is_bot = np.arange(200) % 2
    # Accounts 200 to 219 have a profile, and each of the others follows one of them.
    followed = 200 + 10 * is_bot + rng.integers(10, size=200)
    attributes = pl.DataFrame({"reports": [None] * 200 + [0] * 10 + [50] * 10})
    follows = pl.DataFrame({"source": range(200), "target": followed})
    model = BoostedSuspectModel(SETTINGS)
    model.set_graph(AccountGraph.from_frames(np.arange(220), attributes, follows, NO_EDGES))
    model.fit(np.arange(100), is_bot[:100])

    assert (model.predict(np.arange(100, 200)).argmax(axis=1) == is_bot[100:]).all()
    reasons = model.explain_predictions(np.array([100, 101]), is_bot[100:102])
    strongest, _ = max(reasons[0] + reasons[1], key=lambda reason: reason[1])
    assert strongest.endswith(": reports")


def test_mutual_follows_create_one_undirected_edge():
    follows = pl.DataFrame({"source": [5, 6, 5], "target": [6, 5, 7]})
    attributes = pl.DataFrame({"posts": [1, 2, 3]})
    accounts = AccountGraph.from_frames(np.array([5, 6, 7]), attributes, follows, NO_EDGES)
    assert accounts.adjacencies[FOLLOW_EDGES].sum() == 4
    values = np.expm1(
        accounts.get_feature_matrix(["follow_ties", "share_of_mutual_follows", "absent"])
    )
    np.testing.assert_allclose(values, [[2, 0.5, np.nan], [1, 1, np.nan], [1, 0, np.nan]], 1e-6)


def test_constant_account_features_are_rejected():
    model = BoostedSuspectModel(SETTINGS)
    attributes = pl.DataFrame({"posts": [3] * 4})
    model.set_graph(AccountGraph.from_frames(np.arange(4), attributes, NO_EDGES, NO_EDGES))
    with pytest.raises(InputError, match="do not differ"):
        model.fit(np.arange(4), np.array([0, 1, 0, 1]))
