import pytest

from graphsec.ingest.collectors import PlatformError
from tests.ingest.collectors import test_bluesky, test_mastodon

POST_COUNTS_QUERY = """MATCH (p:Post)
RETURN count(CASE WHEN NOT p:Missing THEN 1 END) AS stored, count(p) AS total"""


def test_command_loads_a_collected_tree(graph, cli, server):
    server.handler = test_mastodon.handle_request
    outcome = cli("collect", "mastodon", "--post", f"{server.url}/@a/1")
    assert "1 accounts opted out" in outcome.stderr
    # Four posts and three boosts, and a placeholder for the parent whose author opted out.
    assert graph.query(POST_COUNTS_QUERY).to_dict("records") == [{"stored": 7, "total": 8}]


def test_responses_saved_before_a_failure_are_loaded(graph, server):
    server.handler = test_bluesky.handle_request
    server.faults[2] = 403, {}, {}
    with pytest.raises(PlatformError, match="login"):
        graph.collect("bluesky", search="flood")
    assert graph.query(POST_COUNTS_QUERY)["stored"][0] == 2


def test_command_requires_a_budget_for_x(cli, server):
    outcome = cli("collect", "x", "--search", "flood", check=False)
    assert (outcome.exit_code, server.requests) == (1, [])
    assert "--budget" in outcome.stderr


def test_command_summary_names_flags(graph, cli, server):
    server.handler = test_bluesky.handle_request
    arguments = "collect", "bluesky", "--search", "flood", "--requests", 1
    assert "Stopped at the --requests limit." in cli(*arguments).stderr
    assert "--restart starts a new one" in cli(*arguments).stderr
