"""Invariants of the files in `cypher/`."""

import re
from pathlib import Path

from graphsec.queries.cypher_files import CYPHER_DIRECTORY

QUERIES = {
    path.relative_to(CYPHER_DIRECTORY).with_suffix("").as_posix(): path.read_text("utf-8")
    for path in sorted(CYPHER_DIRECTORY.rglob("*.cypher"))
}
# The bulk queries that use the deprecated `id()`, because integer ids are much faster in columns.
INTEGER_ID_QUERIES = Path(__file__).with_name("integer_id_queries.txt").read_text().split()
ID_CALL = re.compile(r"(?<![\w.])id\(")


def test_each_query_opens_with_a_comment():
    assert QUERIES
    assert [name for name, text in QUERIES.items() if not text.startswith("// ")] == []


def test_only_the_listed_queries_call_id():
    names = {name for name, text in QUERIES.items() if ID_CALL.search(re.sub("//.*", "", text))}
    assert names == set(INTEGER_ID_QUERIES)


def test_no_query_has_a_new_deprecation_notice(graph):
    def list_deprecations(text):
        statuses = session.run(f"EXPLAIN {text}").consume().gql_status_objects
        return [
            status.status_description
            for status in statuses
            if status.raw_classification == "DEPRECATION"
        ]

    with graph.driver.session() as session:
        [id_notice] = list_deprecations("MATCH (n) RETURN id(n)")
        notices = {
            (name, notice) for name in QUERIES for notice in list_deprecations(QUERIES[name])
        }
    assert notices <= {(name, id_notice) for name in INTEGER_ID_QUERIES}
