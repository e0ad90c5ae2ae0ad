"""The code in docs/recipes.md runs, and produces the documented results."""

import re
from pathlib import Path

import pytest

import graphsec

DOCS_PAGE = Path(__file__).parents[2] / "docs" / "recipes.md"


def test_recipes_produce_the_documented_results(graph, tmp_path, monkeypatch):
    if graph._store.server is None:
        pytest.skip("the recipes log in to a workspace's server")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(graphsec, "open", lambda _: graph)
    namespace = {}
    for block in re.findall(r"```python\n(.*?)```", DOCS_PAGE.read_text(), re.DOTALL):
        exec(block, namespace)

    posts, largest_tree = namespace["posts"], namespace["largest_tree"]
    assert len(posts) == largest_tree["size"] == namespace["world"].cascades["size"].max()
    assert "proposed" in set(namespace["links"]["status"])
    assert namespace["top_post"] in set(graph.query("disagreements", limit=1000)["item"])
    assert set(namespace["influence"]) == set(namespace["users"].uid)
    assert largest_tree["root"] in (tmp_path / "case.html").read_text()

    users = graph.query(
        """MATCH (u:User {suspect_model: 'my-sage'})
        RETURN u.suspect_label AS label, u.suspect_verdict AS verdict, u:Suspect AS is_suspect"""
    )
    reviewed_users = users.dropna()
    assert len(users) == namespace["users"].num_nodes
    assert len(reviewed_users) == namespace["is_labelled"].sum()
    assert reviewed_users["label"].equals(reviewed_users["verdict"])
    assert list(users["is_suspect"]) == list(users["label"] == "suspect")

    assert namespace["forward_count"] == (posts["parent"] == posts["post"][0]).sum()
    assert namespace["notes"] == [{"n.text": "Ask the author", "p.id": largest_tree["root"]}]
