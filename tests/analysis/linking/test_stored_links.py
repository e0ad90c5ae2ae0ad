"""Stored links: precedence between versions of a link, verdicts and explanations."""

from datetime import timedelta
from itertools import permutations

import polars as pl
import pytest

from graphsec import InputError
from graphsec.analysis.linking import record_links
from graphsec.ingest.sources import read_table
from tests.analysis.linking.network_fixtures import build_links, read_link_statuses
from tests.builders import NOON


def test_record_links_is_independent_of_order(graph, store):
    tables = [
        build_links(("a:1", "b:1", "proposed", 0.9), observed_at=NOON + timedelta(days=9)),
        build_links(("b:1", "a:1", "rejected")),
        build_links(("a:1", "b:1", "seed"), observed_at=NOON),
        build_links(("b:1", "a:1", "accepted"), observed_at=NOON),
    ]
    versions = [read_table(table, "links") for table in tables]
    orders = list(permutations(versions))
    ids = [str(number) for number in range(len(orders) + 1)]
    users = pl.concat(pl.DataFrame({"network": network, "id": ids}) for network in "ab")
    graph.load(users, table="users")

    def set_ids(number, rows):
        return rows.with_columns(id_a=pl.lit(str(number)), id_b=pl.lit(str(number)))

    # Pair i receives the versions in the i-th order, one per call. The last pair gets all at once.
    for step in zip(*orders, strict=True):
        record_links(store, pl.concat(set_ids(number, rows) for number, rows in enumerate(step)))
    assert record_links(store, set_ids(len(orders), pl.concat(versions))) == 1
    assert read_link_statuses(graph) == {(f"a:{id}", f"b:{id}"): "accepted" for id in ids}
    assert record_links(store, pl.concat(versions)) == 0


def test_verdicts_persist_across_reloads_and_can_be_undone(graph):
    links = build_links(("b:1", "a:1", "proposed"), ("a:2", "b:2", "seed"))
    graph.load(links)
    initial_statuses = read_link_statuses(graph)
    graph.accept_link("a:1", "b:1")
    with pytest.raises(InputError, match="b:2 is already linked to a:2"):
        graph.accept_link("a:1", "b:2")
    rejected_pairs = [("b:1", "a:1"), ("a:2", "b:2"), ("a:1", "b:2")]
    for pair in rejected_pairs:
        graph.reject_link(*pair)
    graph.load(links)
    assert list(read_link_statuses(graph).values()) == ["rejected"] * 3
    for pair in rejected_pairs:
        graph.undo_link(*pair)
    assert read_link_statuses(graph) == initial_statuses
    with pytest.raises(InputError, match="no verdict"):
        graph.undo_link("a:1", "b:1")


def test_empty_graph_yields_empty_tables(graph):
    assert graph.people().empty
    assert graph.review().empty
    assert graph.verify().empty


def test_explanation_has_one_line_repr_and_escaped_html(graph):
    users = pl.DataFrame({"network": ["a", "b"], "id": ["<i>", "1"], "bio": ["<b>bold</b>", None]})
    graph.load({"users": users, "links": build_links(("a:<i>", "b:1", "proposed", 0.9))})
    explanation = graph.explain("a:<i>", "b:1")
    expected = "<Explanation of a:<i> and b:1: proposed, score 0.900, location unknown>"
    assert repr(explanation) == expected
    html = explanation._repr_html_()
    assert "<p>a:&lt;i&gt; and b:1" in html
    assert "<h4>Profiles</h4>" in html
    assert "&lt;b&gt;bold&lt;/b&gt;" in html
