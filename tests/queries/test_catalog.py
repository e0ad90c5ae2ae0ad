"""The result of each named query on a small graph, and the conversion of parameters."""

import polars as pl
import pytest

from graphsec import InputError
from graphsec.queries import catalog, cypher_files
from graphsec.store.query_parameters import parse_parameter_strings
from tests import case
from tests.builders import NOON

STREET_POST = f"y:{case.LONG_ID}"
QUERIES = {
    query.name: query for section in catalog.get_queries_by_section().values() for query in section
}

# A query's name and parameters, some of its columns, and all of its expected rows in those columns.
EXPECTED_RESULTS = [
    ("overview", {}, "network accounts posts missing", [("x", 4, 7, 1), ("y", 3, 1, 0)]),
    ("runs", {"limit": 1}, "command status", [("verify", "finished")]),
    ("account", {"account": "007"}, "type outgoing other", [("SAME_AS", False, "x:cat")]),
    ("account-places", {"account": "@bob_stone"}, "account", [("x:bob",)]),
    ("account", {"each": 1}, "account", [("x:ann",)] * 6),
    (
        "linked-accounts",
        {},
        "account_a account_b status",
        [("x:ann", "y:1", "proposed"), ("x:bob", "y:2", "seed")],
    ),
    ("shared-friends", {}, "account friend friend_there", [("x:ann", "x:bob", "y:2")]),
    ("shared-friends", {"account": "y:2"}, "linked_to friend", [("x:bob", "y:1")]),
    ("contradicted-links", {}, "account_a account_b conflicts", [("x:bob", "y:2", 1)]),
    ("same-handle", {}, "handle accounts", [("annlee", ["x:ann", "y:1"])]),
    ("tree", {}, "post below", [("x:1", 3), ("x:2", 1), ("x:4", 0), ("x:3", 0)]),
    ("tree", {"post": 5}, "post", [("x:gone",), ("x:5",)]),
    ("path-to-origin", {}, "author", [("cat",), ("bob_stone",), ("AnnLee",)]),
    ("path-to-origin", {"post": "x:4"}, "post", [("x:4",), ("x:1",)]),
    ("largest-trees", {}, "root size depth", [("x:1", 4, 2), ("x:gone", 2, 1)]),
    (
        "parent-basis",
        {},
        "kind basis edges to_missing older_than_parent",
        [
            ("reply", "recorded", 2, 1, 1),
            ("repost", "recorded", 1, 0, 0),
            ("repost", "text", 1, 0, 0),
        ],
    ),
    ("missing-parents", {}, "id children", [("gone", 1)]),
    ("doubtful-times", {}, "post doubt", [("x:4", "older than its parent")]),
    ("most-forwarded", {}, "account forwards posts", [("x:ann", 2, 1), ("x:bob", 1, 1)]),
    ("account-places", {}, "account lat", [("x:ann", 50.9375)] * 2),
    ("account-places", {"account": "2"}, "time lon", [(NOON, -74.006)]),
    ("posts-near", {"km": 5}, "post km", [(STREET_POST, 0)]),
    ("posts-near", {"lat": "50.9375", "lon": 6.9603}, "post km", [("x:1", 0), (STREET_POST, 24.3)]),
    ("posts-near", {"since": "2024-05-01T13:00"}, "post", [(STREET_POST,)]),
    ("busiest-places", {"decimals": 0}, "lat accounts positions", [(51, 3, 4), (41, 1, 1)]),
    (
        "witnesses",
        {},
        "post by_person geotagged",
        [("x:1", True, True), (STREET_POST, False, True)],
    ),
    ("witnesses", {"since": "2024-05-01T13:00"}, "post", [(STREET_POST,)]),
    (
        "rumour-spreaders",
        {"limit": 2},
        "account rumours started",
        [("x:ann", 1, 1), ("x:bob", 1, 0)],
    ),
    (
        "label-counts",
        {},
        "label items by_person",
        [
            ("rumour", 1, 1),
            ("normal", 1, 1),
            ("suspect", 1, 1),
            ("phishing", 1, 0),
            ("witness", 2, 1),
        ],
    ),
    ("disagreements", {}, "task item person model", [("witness", "x:1", "witness", "other")]),
    ("topic-sizes", {}, "topic posts example", [("phishing", 1, case.SPAM_TEXT)]),
    ("flagged-accounts", {}, "account suspect", [("x:cat", True)]),
    (
        "top-domains",
        {},
        "domain posts networks",
        [("news.example", 2, 2), ("win.spam.example", 2, 1)],
    ),
    ("top-hashtags", {}, "hashtag posts first_seen", [("flood", 2, NOON)]),
    ("domain-accounts", {}, "account", [("x:ann",), ("y:1",)]),
    (
        "domain-accounts",
        {"domain": "www.Spam.example"},
        "account evidence",
        [("x:cat", ["x:6"]), ("x:dan", ["x:7"])],
    ),
    ("shared-links", {}, "account other evidence", [("x:ann", "y:1", [STREET_POST])]),
    ("shared-links", {"account": "cat"}, "other links", [("x:dan", 1)]),
    ("copied-texts", {}, "accounts text evidence", [(2, case.SPAM_TEXT, ["x:6", "x:7"])]),
    ("coordinated-groups", {}, "account_a account_b shared", [("x:cat", "x:dan", 1)]),
    ("posts-behind", {}, "partner post", [("x:dan", "x:6"), ("x:dan", "x:7")]),
    ("posts-behind", {"account": "ann"}, "post", []),
]


@pytest.fixture(scope="module")
def case_graph(module_graph):
    return case.load_and_analyse(module_graph)


@pytest.mark.parametrize(
    ("name", "parameters", "columns", "rows"),
    EXPECTED_RESULTS,
    ids=[name for name, *_ in EXPECTED_RESULTS],
)
def test_query_returns_expected_rows(case_graph, name, parameters, columns, rows):
    result = case_graph.query(name, parameters)
    assert list(result[columns.split()].itertuples(index=False, name=None)) == rows
    assert "drawn" not in result


def test_every_file_is_listed_described_and_tested(case_graph):
    assert set(case_graph.queries()["name"]) == {name for name, *_ in EXPECTED_RESULTS}
    assert len(QUERIES) == len(cypher_files.list_queries("explore"))
    for query in QUERIES.values():
        assert query.question.endswith("?")
        assert query.description
        assert "$" not in query.body_with_defaults


def test_command_lists_shows_and_runs_queries(case_graph, cli, tmp_path):
    assert all(name in cli("query").stdout for name in QUERIES)
    assert "$limit (count, default 60)" in cli("query", "tree", "--show").stdout
    cli("query", "tree", "--param", f"post={case.LONG_ID}", "-o", tmp_path / "tree.parquet")
    assert pl.read_parquet(tmp_path / "tree.parquet")["post"].to_list() == [STREET_POST]
    assert "y:1" in cli("query", "MATCH (u:User {id: $n}) RETURN u.uid", "--param", "n=1").stdout


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("tre", {}, "did you mean tree"),
        ("tree", {"depth": 1}, "it takes post, limit"),
        ("tree", {"limit": "-1"}, "`limit` must be a non-negative integer"),
        ("tree", {"post": "nope"}, "no post 'nope'"),
        ("posts-near", {"km": "far"}, "must be a number"),
        ("witnesses", {"since": "noon"}, "`since` must be a date"),
    ],
)
def test_invalid_name_or_parameter_raises_input_error(case_graph, name, parameters, message):
    with pytest.raises(InputError, match=message):
        case_graph.query(name, parameters)


@pytest.mark.parametrize(
    ("condition", "text", "value"),
    [
        ("p.size > $v", "5", 5),
        ("id(p) = $v", "5", 5),
        ("p.score > $v", "0.5", 0.5),
        ("p.id = $v", "5", "5"),
        ("$v = p.author", "5", "5"),
        ("p.id IN $v", "[5, 6]", ["5", "6"]),
        ("p.other = $v", "007", "007"),
        ("p.other = $v", "91882393e8", "91882393e8"),
        ("p.other = $v", case.LONG_ID, case.LONG_ID),
        ("p.other = $v", '"5"', "5"),
    ],
)
def test_parameter_strings_that_are_ids_stay_strings(condition, text, value):
    assert parse_parameter_strings(f"MATCH (p) WHERE {condition} RETURN p", {"v": text}) == {
        "v": value
    }
