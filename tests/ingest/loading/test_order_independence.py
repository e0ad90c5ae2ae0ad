"""The graph is independent of the order, the partitioning and the interruption of loads."""

import polars as pl
import pytest

from graphsec.ingest.loading import spill
from graphsec.store import Store
from tests.conftest import clear_graph
from tests.ingest.loading.strategies import (
    generate_conflicting_tables,
    generate_revisions,
    split_randomly,
)
from tests.snapshot import read_edge_pairs, take_snapshot


def get_expected_snapshot(graph, tables):
    """Load `tables` in one call, and return the snapshot. The graph is then cleared."""
    graph.load(tables)
    expected = take_snapshot(graph)
    clear_graph(graph)
    return expected


@pytest.mark.parametrize("seed", range(4))
def test_graph_is_independent_of_load_order(graph, seed):
    tables = generate_conflicting_tables(seed)
    expected = get_expected_snapshot(graph, tables)
    for part in split_randomly(tables, seed):
        graph.load(part)
    assert take_snapshot(graph) == expected


@pytest.mark.parametrize("seed", range(6))
def test_loads_that_omit_or_change_columns_equal_one_load(graph, seed):
    tables = generate_conflicting_tables(seed, size=20)
    loads = [tables, *generate_revisions(tables, seed, load_count=3)]
    graph.load(*loads)
    expected = take_snapshot(graph)
    clear_graph(graph)
    for load in loads:
        graph.load(load)
    assert take_snapshot(graph) == expected


@pytest.mark.parametrize(
    "revision", [{"author": None, "text": "hi"}, {"author": "al", "text": "hi"}, {"event": "flood"}]
)
def test_revised_post_keeps_its_stored_author(graph, revision):
    graph.load(pl.DataFrame({"network": "n", "id": "1", "author": "ann", "text": "hi"}))
    new_post = {"network": "n", "id": "2", "author": "bob", "text": "new"}
    graph.load(pl.DataFrame([{"network": "n", "id": "1", **revision}, new_post]))
    assert read_edge_pairs(graph, "POSTED") == {("ann", "1"), ("bob", "2")}


def test_load_is_idempotent(graph):
    graph.load(generate_conflicting_tables(0))
    expected = take_snapshot(graph)
    report = graph.load(generate_conflicting_tables(0))
    assert take_snapshot(graph) == expected
    assert report.total.duplicate == report.total.read


def test_partitioned_load_equals_unpartitioned_load(graph, monkeypatch):
    tables = generate_conflicting_tables(1)
    expected = get_expected_snapshot(graph, tables)
    monkeypatch.setattr(spill, "PARTITION_BYTES", 1500)
    graph.load(*split_randomly(tables, 1, parts=2))
    assert take_snapshot(graph) == expected


@pytest.mark.parametrize("written_fraction", [0.15, 0.4, 0.65, 0.9])
def test_rerun_completes_interrupted_load(graph, monkeypatch, written_fraction):
    first, second = split_randomly(generate_conflicting_tables(2), 2, parts=2)
    writes, failing_index = [], None
    write_cypher = Store.write_cypher

    def write_or_interrupt(store, query, parameters):
        writes.append(query)
        if len(writes) == failing_index:
            raise KeyboardInterrupt
        return write_cypher(store, query, parameters)

    monkeypatch.setattr(Store, "write_cypher", write_or_interrupt)
    graph.load(first)
    writes.clear()
    expected = get_expected_snapshot(graph, second)
    write_count = len(writes)
    graph.load(first)
    failing_index = len(writes) + int(written_fraction * write_count)
    with pytest.raises(KeyboardInterrupt):
        graph.load(second)
    assert graph.status()["unfinished"] == ["load"]
    graph.load(second)
    assert take_snapshot(graph) == expected
    assert graph.status()["unfinished"] == []
