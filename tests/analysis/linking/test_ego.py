"""The ego method, compared with a non-incremental reference implementation in networkx."""

import random
from collections import Counter, defaultdict
from itertools import product

import networkx as nx
import polars as pl
import pytest
from haversine import haversine

from tests.analysis.linking.network_fixtures import (
    build_checkins,
    build_follows,
    build_links,
    select_id_pairs,
)

PERSON_COUNT = 70
SEEDS = [(str(person), str(person)) for person in range(5, 23)]


@pytest.fixture(scope="module")
def dataset(module_graph):
    """Load two samples of one graph, and return both with their check-ins."""
    rng = random.Random(0)
    all_edges = nx.powerlaw_cluster_graph(PERSON_COUNT, 5, 0.2, seed=0).edges
    edges = {name: [(str(u), str(v)) for u, v in all_edges if rng.random() < 0.85] for name in "ab"}
    edges["a"] += [(v, u) for u, v in edges["a"][::3]]  # a mutual follow must count once
    checkins = [
        (f"{name}:{person}", 60 * rng.randrange(30) + rng.randrange(14), *position)
        for person, name, _ in product(range(PERSON_COUNT), "ab", range(4))
        for position in [(person % 3, person % 20 / 20) if rng.random() < 0.9 else (50, person)]
    ]
    # At most one check-in per account and hour, so that no time bucket has two.
    checkins = list({(row[0], row[1] // 60): row for row in checkins}.values())
    module_graph.load(
        {
            "follows": pl.concat(build_follows(name, edges[name]) for name in "ab"),
            "checkins": build_checkins(*checkins),
            "links": build_links(*((f"a:{a}", f"b:{b}") for a, b in SEEDS)),
        }
    )
    return nx.Graph(edges["a"]), nx.Graph(edges["b"]), checkins


def run_reference_method(graph_a, graph_b, threshold, checkins):
    cooccurrences, conflicts = Counter(), Counter()
    for (a, minute_a, *position_a), (b, minute_b, *position_b) in product(checkins, checkins):
        if a[0] == "a" and b[0] == "b" and abs(minute_a - minute_b) <= 10:
            cooccurrences[a[2:], b[2:]] += haversine(position_a, position_b) <= 1
            conflicts[a[2:], b[2:]] += haversine(position_a, position_b) > 50

    links = dict(SEEDS)
    while True:
        similarities = Counter({pair: 2 * min(count, 3) for pair, count in cooccurrences.items()})
        for u, v in links.items():
            similarities.update(product(graph_a.adj.get(u, ()), graph_b.adj.get(v, ())))
        candidates = {
            (a, b): similarity
            for (a, b), similarity in similarities.items()
            if a not in links and b not in links.values() and conflicts[a, b] <= cooccurrences[a, b]
        }
        by_account = defaultdict(list)
        for (a, b), similarity in candidates.items():
            by_account["a", a].append(similarity)
            by_account["b", b].append(similarity)
        new_links = {
            a: b
            for (a, b), similarity in candidates.items()
            if similarity >= threshold
            and sum(other >= similarity for other in by_account["a", a] + by_account["b", b]) == 2
        }
        if not new_links:
            return set(links.items()) - set(SEEDS)
        links |= new_links


@pytest.mark.parametrize(("threshold", "location"), [(1, False), (3, False), (4, True)])
def test_proposals_match_the_reference_implementation(module_graph, dataset, threshold, location):
    graph_a, graph_b, checkins = dataset
    table = module_graph.link("a", "b", method="ego", threshold=threshold, location=location)
    expected = run_reference_method(graph_a, graph_b, threshold, checkins if location else [])
    assert len(expected) > 10
    assert select_id_pairs(table, "proposed") == expected


def test_checkins_change_the_reference_result(dataset):
    graph_a, graph_b, checkins = dataset
    without_checkins = run_reference_method(graph_a, graph_b, 4, [])
    assert run_reference_method(graph_a, graph_b, 4, checkins) != without_checkins


def test_threshold_is_selected_on_held_out_seeds(module_graph, dataset):
    graph_a, graph_b, _ = dataset
    table = module_graph.link("b", "a", method="ego", location=False, candidates=1)
    expected = run_reference_method(graph_a, graph_b, table.attrs["threshold"], [])
    assert {(a, b) for b, a in select_id_pairs(table, "proposed")} == expected
    assert table.attrs["hidden_recall"] > 0
    min_proposal_score = table[table.status == "proposed"].score.min()
    assert (table[table.status == "candidate"].score < min_proposal_score).all()


def test_link_above_max_neighbour_pairs_is_not_expanded(module_graph, dataset, monkeypatch):
    monkeypatch.setattr("graphsec.analysis.linking.ego.MAX_NEIGHBOUR_PAIRS", 1)
    table = module_graph.link("a", "b", method="ego", threshold=2, location=False)
    assert not select_id_pairs(table, "proposed")
    assert "No pair has enough evidence" in table.attrs["notes"][-1]


def test_only_uncontradicted_pair_of_equal_similarity_is_linked(module_graph):
    """Twenty accounts have equal similarity to c:x, and positions contradict all except d13."""
    ids = [f"d{number}" for number in range(20)]
    distant_checkins = [(f"d:{id}", 0, 50, 50) for id in ids if id != "d13"]
    follows_d = build_follows("d", [("seed", id) for id in ids])
    module_graph.load(
        {
            "follows": pl.concat([build_follows("c", [("seed", "x")]), follows_d]),
            "checkins": build_checkins(("c:x", 0, 0, 0), *distant_checkins),
            "links": build_links(("c:seed", "d:seed")),
        }
    )
    table = module_graph.link("c", "d", method="ego", threshold=1)
    assert select_id_pairs(table, "proposed") == {("x", "d13")}
