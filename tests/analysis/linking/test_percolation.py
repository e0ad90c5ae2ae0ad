"""The learned method and its components, without a database."""

from itertools import product

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import sparse

from graphsec.analysis.linking.heuristic_seeds import find_heuristic_seeds
from graphsec.analysis.linking.network import (
    EDGE_SCHEMA,
    HOUR_MS,
    POSITION_SCHEMA,
    PROFILE_SCHEMA,
    Network,
)
from graphsec.analysis.linking.percolation import pair_features
from graphsec.analysis.linking.percolation.adjacency import MAX_DEGREE, build_adjacency
from graphsec.analysis.linking.percolation.belief_propagation import compute_marginals
from graphsec.analysis.linking.percolation.candidates import find_top_pairs, get_csr_arrays
from graphsec.analysis.linking.percolation.common_neighbours import (
    SUM_COLUMNS,
    aggregate_common_neighbours,
)
from graphsec.analysis.linking.percolation.neighbour_features import (
    NeighbourFeatures,
    NeighbourIndex,
)
from graphsec.analysis.linking.percolation.pair_features import MIN_CANDIDATES, FeatureIndex
from graphsec.analysis.linking.percolation.pairs import build_certain_pairs, pack_keys, unpack_keys
from graphsec.analysis.linking.percolation.rounds import run_percolation
from graphsec.analysis.linking.seeds import build_undirected_adjacency, compute_pagerank
from graphsec.analysis.linking.trajectories import embed_trajectories

NO_EXCLUDED_PAIRS = np.zeros((0, 2), np.int32)


def build_profiles(row_count=0, **columns):
    nulls = [None] * max([row_count, *map(len, columns.values())])
    return pl.DataFrame({name: columns.get(name, nulls) for name in PROFILE_SCHEMA}, PROFILE_SCHEMA)


def build_network(size, edges):
    return Network(build_profiles(size), pl.DataFrame(list(edges), EDGE_SCHEMA, orient="row"))


def sample_networks(person_count, common_count, random_seed=0):
    """Return two shuffled samples of one graph, and the `common_count` true pairs."""
    rng = np.random.default_rng(random_seed)
    edges = np.array(nx.powerlaw_cluster_graph(person_count, 6, 0.3, seed=random_seed).edges)
    edges = rng.permutation(person_count)[edges]
    networks, common_indices = [], []
    for side in (0, 1):
        members = [i for i in range(person_count) if i < common_count or i % 2 == side]
        indices = np.full(person_count, -1)
        indices[members] = rng.permutation(len(members))
        sample = indices[edges[rng.random(len(edges)) < 0.85]]
        networks.append(build_network(len(members), sample[sample.min(axis=1) >= 0].tolist()))
        common_indices.append(indices[:common_count])
    return tuple(networks), np.column_stack(common_indices)


def propose_pairs(networks, seeds, true_pairs):
    """Return the pairs at or above the recommended threshold, and a mask of the true ones."""
    result = run_percolation(FeatureIndex(networks, seeds), seeds, NO_EXCLUDED_PAIRS, random_seed=0)
    scores = result.scores
    for side in (0, 1):
        assert np.bincount(scores.get_accounts(side), scores.probability).max() < 1.05
    proposals = scores.select_rows(scores.probability >= result.threshold)
    return proposals, build_certain_pairs(true_pairs).get_probabilities(proposals.keys) > 0


@pytest.mark.parametrize("candidate_count", [MIN_CANDIDATES, 20])
def test_scores_are_calibrated_when_half_the_accounts_are_unmatched(candidate_count, monkeypatch):
    monkeypatch.setattr(pair_features, "MAX_CANDIDATES", candidate_count)
    networks, true_pairs = sample_networks(person_count=600, common_count=200)
    proposals, is_correct = propose_pairs(networks, true_pairs[:80], true_pairs)
    assert is_correct.sum() > 30
    assert is_correct.mean() > 0.85
    assert is_correct.mean() == pytest.approx(proposals.probability.mean(), abs=0.1)


def test_independent_networks_yield_no_proposals():
    (network_a, _), pairs = sample_networks(person_count=150, common_count=150)
    (network_b, _), _ = sample_networks(person_count=150, common_count=150, random_seed=1)
    proposals, _ = propose_pairs((network_a, network_b), pairs[:30], pairs)
    assert len(proposals.a) == 0


def test_common_neighbour_sums_equal_the_matrix_product():
    networks, true_pairs = sample_networks(person_count=40, common_count=40)
    rng = np.random.default_rng(0)
    keys = pack_keys(*np.array(list(product(range(40), repeat=2))).T)
    all_pairs = unpack_keys(keys, np.zeros(1600))
    links = unpack_keys(keys, rng.random(1600, np.float32) / 10).select_rows(rng.random(1600) < 0.1)
    index = NeighbourIndex(networks, true_pairs[:10])
    features = NeighbourFeatures(index, links, 8, rng)
    table = aggregate_common_neighbours(
        features.a.kernel_input, features.b.kernel_input, get_csr_arrays(features.links), *all_pairs
    )
    expected = (index.sides[0].matrix @ features.links @ index.sides[1].matrix).toarray().ravel()
    assert table[:, SUM_COLUMNS.index("all")] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("random_seed", range(3))
def test_find_top_pairs_returns_the_top_entries_of_each_row_and_column(random_seed):
    left = sparse.random_array((30, 20), density=0.5, rng=random_seed, format="csr")
    right = sparse.random_array((20, 25), density=0.5, rng=random_seed + 9, format="csr")
    dense = (left @ right).toarray()
    is_top = (dense >= np.sort(dense, axis=1)[:, [-3]]) | (dense >= np.sort(dense, axis=0)[-3])
    keys = find_top_pairs(left, right, np.ones(30), np.ones(25), count=3, budget=0)
    assert set(keys) == set(pack_keys(*np.nonzero(is_top)))


def test_marginals_are_exact_for_acyclic_pairs():
    a, b, odds = np.int32([0, 0, 1]), np.int32([0, 1, 1]), np.array([2.0, 3.0, 5.0])
    # The matchings: the empty one, each pair alone, and the first pair with the last.
    partition_function = 1 + 2 + 3 + 5 + 2 * 5
    probabilities = compute_marginals(a, b, np.log(odds), (2, 2)).probability
    assert probabilities == pytest.approx(np.array([2 + 10, 3, 5 + 10]) / partition_function)


def test_degree_truncation_keeps_neighbours_of_highest_degree():
    size = 20 * MAX_DEGREE
    edges = [*((follower, 0) for follower in range(1, size)), (5000, 6000)]
    adjacency = build_adjacency(build_network(size, edges))
    matrix = adjacency.build_matrix()
    assert np.diff(adjacency.offsets).max() == MAX_DEGREE
    assert (matrix != matrix.T).nnz == 0
    assert matrix[0, 6000] == 1
    assert adjacency.degrees[0] == size - 1


def test_pagerank_weights_edges_by_seed_fraction_of_common_neighbours():
    graph, seeds = nx.powerlaw_cluster_graph(40, 4, 0.5, seed=0), set(range(0, 40, 3))
    for u, v in graph.edges:
        common_neighbours = set(nx.common_neighbors(graph, u, v))
        graph[u][v]["weight"] = len(common_neighbours & seeds) / max(len(common_neighbours), 1)
    adjacency = build_undirected_adjacency(build_network(40, graph.edges).edges, 40)
    ranks = compute_pagerank(adjacency, np.array([*seeds]))
    expected = nx.pagerank(graph, tol=1e-10, max_iter=1000)
    assert ranks == pytest.approx([expected[node] for node in range(40)], abs=1e-4)


def test_heuristic_seeds_are_profile_links_and_rare_handles():
    a = build_profiles(
        handle=["@Quill_Feather@host.example", "bob", "johnsmith1", "johnsmith2", "someone"],
        bio=[None, None, None, None, "Also at www.b.example/Else."],
    )
    b = build_profiles(
        handle=["else", "johnsmith1", "bob", "quillfeather.bsky.social"],
        url=["https://b.example/else", None, None, None],
    )
    rows = find_heuristic_seeds(a, b).select("a", "b", "method").rows()
    assert rows == [(0, 3, "handle"), (4, 0, "profile link")]


def test_trajectory_labeller_identifies_accounts_across_disjoint_periods():
    rng = np.random.default_rng(0)
    frequent_locations = rng.uniform(0, 1, (20, 3, 2))

    def sample_network(start_hour):
        accounts = np.repeat(np.arange(20), 10)
        lat, lon = frequent_locations[accounts, rng.integers(3, size=200)].T
        times = (start_hour + rng.integers(500, size=200)) * HOUR_MS
        positions = pl.DataFrame([accounts, times, lat, lon], POSITION_SCHEMA)
        return Network(build_profiles(20), positions=positions)

    a, b = embed_trajectories((sample_network(0), sample_network(1000)), random_seed=0)
    assert (np.argmax(b @ a.T, axis=1) == np.arange(20)).mean() >= 0.9
