"""The clustering of linked accounts into people."""

from graphsec.analysis.identity_clusters import read_person_numbers
from graphsec.store.lookup import resolve_account
from tests.analysis.linking.network_fixtures import build_links


def test_clusters_span_networks_and_skip_conflicting_links(graph):
    graph.load(
        build_links(
            ("a:ann", "b:ann", "seed", None),
            ("b:ann", "c:ann", "proposed", 0.9),
            ("a:ann", "c:second", "proposed", 0.8),  # would add a second account in c
            ("a:bob", "b:bob", "proposed", 0.95),
            ("b:bob", "c:other", "proposed", 0.9),  # would merge a rejected pair
            ("a:bob", "c:other", "rejected", None),
        )
    )
    assert graph.people().drop(columns="handle").to_numpy().tolist() == [
        [1, "a", "ann", 0.9],
        [1, "b", "ann", 0.9],
        [1, "c", "ann", 0.9],
        [2, "a", "bob", 0.95],
        [2, "b", "bob", 0.95],
    ]


def test_read_person_numbers_maps_node_ids_and_marks_proposed_links(graph, store):
    graph.load(build_links(("a:1", "b:1", "seed"), ("a:2", "b:2", "proposed")))
    nodes = [resolve_account(store, uid).node for uid in ("a:1", "b:1", "a:2", "b:2")]
    members = read_person_numbers(store)
    assert members["node"].to_list() == nodes
    assert members["person"].to_list() == [1, 1, 2, 2]
    assert members["has_proposed_link"].to_list() == [False, False, True, True]
