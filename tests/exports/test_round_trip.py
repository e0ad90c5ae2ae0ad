"""Loading the exported standard tables reproduces the graph."""

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphsec import InputError
from graphsec.ingest import sources
from graphsec.utils.table_writer import write_table
from tests import case
from tests.conftest import clear_graph
from tests.ingest.loading.strategies import generate_conflicting_tables, split_randomly
from tests.snapshot import take_snapshot


def test_each_table_format_round_trips(graph, tmp_path):
    graph.load(case.build_tables())
    graph.load(generate_conflicting_tables(1))
    expected = take_snapshot(graph)
    assert any("('observed'," in line for line in expected)
    formats = {"csv": None, "tsv.zip": "tsv", "jsonl": "jsonl", "pq": "parquet", "all.xlsx": None}
    for name, format in formats.items():
        graph.export(tmp_path / name, format=format)
    for name in formats:
        report = clear_graph(graph).load(tmp_path / name)
        assert (take_snapshot(graph), report.total.rejected) == (expected, 0), name


@settings(max_examples=2, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 1000))
def test_export_merges_with_a_later_load_like_its_sources(graph, tmp_path_factory, seed):
    first_part, second_part = split_randomly(generate_conflicting_tables(seed), seed, parts=2)
    export_directory = tmp_path_factory.mktemp("export") / "first"
    clear_graph(graph).load(first_part)
    graph.export(export_directory)
    graph.load(second_part)
    expected = take_snapshot(graph)
    clear_graph(graph).load(export_directory, second_part)
    assert take_snapshot(graph) == expected


def test_pseudonymised_tables_preserve_edge_counts_by_type(graph, tmp_path):
    count_query = """MATCH (a:Graphsec)-[r]->(b) WITH labels(a) AS a, type(r) AS r, labels(b) AS b
    UNWIND a AS start UNWIND b AS end RETURN start, r, end, count(*) ORDER BY start, r, end"""
    graph.load(case.build_tables())
    expected = graph.query(count_query)
    graph.export(tmp_path / "shared.zip", pseudonymise=True)
    clear_graph(graph).load(tmp_path / "shared.zip")
    assert graph.query(count_query).equals(expected)


def test_export_of_an_empty_graph_raises(graph, tmp_path):
    assert len(graph.to_networkx()) == 0
    with pytest.raises(InputError, match="load some data first"):
        graph.export(tmp_path / "all.gexf")
    assert list(tmp_path.iterdir()) == []


def test_load_removes_only_the_formula_escape_that_export_adds(tmp_path):
    texts = ["'@ann said", "'=1+1", "=1+1", "@ann said", "+1", "\tx", "'\u2060=1", "'tis"]
    rows = pl.DataFrame({"network": "x", "id": list("abcdefgh"), "text": texts})
    write_table(rows, tmp_path / "escaped.csv")
    rows.head(6).write_csv(tmp_path / "external.csv")
    assert all(cell[0] == "'" for cell in pl.read_csv(tmp_path / "escaped.csv")["text"])
    assert sources.read_table(tmp_path / "escaped.csv", "posts")["text"].to_list() == texts
    assert sources.read_table(tmp_path / "external.csv", "posts")["text"].to_list() == texts[:6]


def test_text_over_the_cell_limit_raises_instead_of_truncating(tmp_path):
    with pytest.raises(InputError, match="too long"):
        write_table(pl.DataFrame({"text": ["x" * 40_000]}), tmp_path / "long.xlsx")
