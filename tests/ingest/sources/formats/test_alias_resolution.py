"""Parent aliases that are resolved across separate loads."""

import pytest

from graphsec.ingest.sources.formats.weibo import encode_base62
from tests.ingest.sources.formats.test_mastodon import make_status
from tests.ingest.sources.formats.test_weibo import ROOT_ID, SEARCH_HEADER, SECOND_ID, THIRD_ID

EDGES_QUERY = """
MATCH (child:Post)-[:FORWARDS]->(parent:Post)
RETURN child.id AS child, parent.id AS parent, parent:Missing AS missing
"""


def get_edges(graph):
    return set(graph.query(EDGES_QUERY).itertuples(index=False, name=None))


@pytest.mark.parametrize("step", [1, -1])
def test_separate_loads_resolve_a_parent_alias_in_either_order(graph, write_file, step):
    parent, child = (
        make_status(5, "b", home_server="https://far.example"),
        make_status(6, in_reply_to_id="5"),
    )
    parent["tags"] = [{"name": "x", "url": "https://home.example/tags/x"}]
    child_files = [
        write_file("child.json", [child]),
        write_file(
            "third.csv", [SEARCH_HEADER, [THIRD_ID, "3", "丙", "同意//@乙:真的吗", "", ROOT_ID]]
        ),
    ]
    parent_files = [
        write_file("parent.json", [parent]),
        write_file("second.csv", [SEARCH_HEADER, [SECOND_ID, "2", "乙", "真的吗", "", ROOT_ID]]),
    ]
    for files in [child_files, parent_files][::step]:
        graph.load(*files)
    assert get_edges(graph) == {
        (child["uri"], parent["uri"], False),
        (encode_base62(THIRD_ID), encode_base62(SECOND_ID), False),
        (encode_base62(SECOND_ID), encode_base62(ROOT_ID), True),
    }
