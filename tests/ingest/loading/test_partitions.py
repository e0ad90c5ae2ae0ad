"""A load that exceeds `PARTITION_BYTES` gives the same graph as an unpartitioned load."""

from contextlib import ExitStack

import polars as pl
import pytest

import graphsec
from graphsec.ingest.loading import spill
from graphsec.ingest.sources import ReadOptions, read_source
from graphsec.schema.tables import TABLES
from tests.ingest.loading.strategies import generate_conflicting_tables, split_randomly
from tests.snapshot import take_snapshot

CHAIN_IDS = [f"c{n}" for n in range(400)]
SMALL_PARTITION_BYTES = 8_000


def generate_networks(seed):
    """Return six networks that share links and hashtags, and a chain larger than a partition."""
    networks = [generate_conflicting_tables(seed + index, size=12) for index in range(6)]
    tables = {
        name: pl.concat(
            (
                network[name].with_columns(network=pl.lit(f"net{index}"))
                for index, network in enumerate(networks)
            ),
            how="diagonal_relaxed",
        )
        for name in networks[0]
    }
    chain = pl.DataFrame({"id": CHAIN_IDS, "parent": [None, *CHAIN_IDS[:-1]], "author": "u1"})
    chain = chain.with_columns(network=pl.lit("net0"))
    tables["posts"] = pl.concat([tables["posts"], chain], how="diagonal")
    tables["labels"] = pl.DataFrame(
        {"network": "net0", "id": ["p1", "c7", "absent", "u1", "unknown"], "label": "yes"}
    ).with_columns(task=pl.Series(["witness"] * 3 + ["suspect"] * 2))
    tables["links"] = pl.DataFrame(
        {"network_a": "net0", "id_a": ["u1", "u2", "new"], "network_b": "net1", "id_b": "u1"}
    )
    return tables


def test_partitioned_bulk_import_equals_unpartitioned_batch_write(graph, monkeypatch, tmp_path):
    tables = generate_networks(0)
    # Without line breaks, the importer uses its parallel parser.
    single_line_texts = pl.col(pl.String).str.replace_all("\n", "\u2028\x85😀")
    tables = {name: rows.with_columns(single_line_texts) for name, rows in tables.items()}
    expected_report = graph.load(tables)
    monkeypatch.setattr(spill, "PARTITION_BYTES", SMALL_PARTITION_BYTES)
    with graphsec.open(tmp_path / "new_graph") as new_graph:
        try:
            report = new_graph.load(*split_randomly(tables, 0))
            assert take_snapshot(new_graph) == take_snapshot(graph)
        finally:
            new_graph.stop()
    assert report.tables == expected_report.tables


@pytest.mark.parametrize("seed", range(0, 30, 6))
def test_partitions_keep_all_rows_and_refer_to_disjoint_posts(seed, monkeypatch, tmp_path):
    monkeypatch.setattr(spill, "PARTITION_BYTES", SMALL_PARTITION_BYTES)
    with ExitStack() as temporary_files:
        buffer = spill.SpillBuffer(tmp_path, temporary_files)
        for part in split_randomly(generate_networks(seed), seed):
            for table, rows in part.items():
                for batch in read_source(rows, ReadOptions(table=table)):
                    buffer.add_batch(batch)
        partitions = buffer.build_partitions()
        for name in TABLES:
            row_count = sum(len(partition.read_table(name)) for partition in partitions)
            assert row_count == buffer.row_counts[name]
        independent_keys, overflow_keys = [], []
        for partition in partitions:
            keys = get_referenced_keys(partition.read_table("posts"))
            (independent_keys if partition.is_independent else overflow_keys).append(keys)
    assert set().union(*overflow_keys) == {("net0", post) for post in CHAIN_IDS}
    assert len(independent_keys) > 2
    assert sum(map(len, independent_keys)) == len(set().union(*independent_keys))


def get_referenced_keys(posts):
    return {
        (post["network"], id)
        for post in posts.iter_rows(named=True)
        for id in (post["id"], post["parent"], post["quotes"], *(post["aliases"] or ()))
        if id
    }
