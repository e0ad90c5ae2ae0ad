"""Properties of merging and of cycle detection, without a database."""

from datetime import UTC, datetime

import networkx as nx
import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from graphsec.ingest.loading import forest
from graphsec.ingest.loading.record_merge import merge_records
from graphsec.schema.tables import COUNT, TEXT, TIME

SCHEMA = dict.fromkeys(["uid", "network", "id", "bio", "observed"], TEXT)
SCHEMA |= {"followers": COUNT, "observed_at": TIME}
ROWS = st.fixed_dictionaries(
    {
        "uid": st.sampled_from("ab"),
        "bio": st.sampled_from([None, "z", "ab", "b"]),
        "followers": st.sampled_from([None, 9, 10]),
        "observed_at": st.sampled_from(
            [None, *(datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2021))]
        ),
    }
)


@settings(max_examples=40)
@given(st.lists(ROWS, max_size=6), st.lists(ROWS, max_size=6))
def test_merge_is_associative_and_commutative(first, second):
    first, second = pl.DataFrame(first, SCHEMA), pl.DataFrame(second, SCHEMA)
    expected = merge_records(pl.concat([first, second]))
    actual = merge_records(pl.concat([merge_records(second), merge_records(first)]))
    assert_frame_equal(actual, expected, check_row_order=False)


@given(
    st.integers(1, 30).flatmap(lambda n: st.lists(st.integers(-1, n - 1), min_size=n, max_size=n))
)
def test_find_cycles_agrees_with_networkx(parents):
    edges = [(child, parent) for child, parent in enumerate(parents) if parent >= 0]
    expected = sorted(map(sorted, nx.simple_cycles(nx.DiGraph(edges))))
    assert sorted(map(sorted, forest.find_cycles(np.array(parents)))) == expected
