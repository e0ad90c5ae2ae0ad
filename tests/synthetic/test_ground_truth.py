"""The analyses recover a synthetic world's ground truth, with few false positives."""

from itertools import combinations

import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from graphsec import synthetic
from graphsec.synthetic.scenarios import GROUP_DOMAIN
from tests.snapshot import read_node


@pytest.fixture(scope="module")
def world():
    return synthetic.world(people=200, seed=3)


@pytest.fixture(scope="module")
def loaded_graph(module_graph, world):
    module_graph.load(world.tables | {"labels": world.split("witness", 1)[0]})
    return module_graph


def get_uids(table, column_suffix=""):
    return table[f"network{column_suffix}"] + ":" + table[f"id{column_suffix}"]


def test_cascade_metrics_match_the_ground_truth(loaded_graph, world):
    actual = pl.from_pandas(loaded_graph.cascades()[world.cascades.columns])
    assert actual.sort("root").equals(world.cascades.sort("root"))


@pytest.mark.parametrize("start", ["post", "link", "words"])
def test_trace_recovers_the_story(loaded_graph, world, start):
    story = world.story
    trace = loaded_graph.trace(
        **{start: story.origin if start == "post" else getattr(story, start)}
    )
    assert set(get_uids(trace.posts)) == story.posts
    assert get_uids(trace.first)[0] == story.origin
    carrier = trace.carriers.iloc[0]
    assert (carrier.from_account, carrier.to_account) == story.carrier
    assert (carrier.introduced, carrier.first_there) == (True, True)
    assert trace.flagged["labels"].tolist() == ["witness"]
    assert trace.timeline["posts"].sum() == len(story.posts)


@pytest.mark.parametrize("options", [{"by": "text"}, {"domain": GROUP_DOMAIN}, {}])
def test_coordination_recovers_the_group(loaded_graph, world, options):
    table = loaded_graph.coordination(**options)
    assert {*get_uids(table, "_a"), *get_uids(table, "_b")} == world.group
    assert set(table["group"]) == {1}


def test_coordination_rerun_replaces_edges_and_their_evidence(loaded_graph, world):
    loaded_graph.coordination("repost")
    loaded_graph.coordination()
    edges = loaded_graph.query(
        """MATCH (a)-[c:COORDINATES_WITH]->(b)
        MATCH (author)-[:POSTED]->(p:Post) WHERE p.uid IN c.posts
        RETURN c.posts AS posts, [a.uid, b.uid] AS endpoints,
            collect(DISTINCT author.uid) AS authors"""
    )
    assert sorted(tuple(sorted(endpoints)) for endpoints in edges["endpoints"]) == list(
        combinations(sorted(world.group), 2)
    )
    assert edges["authors"].map(set).equals(edges["endpoints"].map(set))


def test_behaviour_detects_the_hijack_and_recovers_personas(loaded_graph, world):
    table = loaded_graph.behaviour(features=["visits", "rhythm"])
    changed = table[table["reason"].str.contains("its own past", na=False)]
    assert get_uids(changed).tolist() == [world.hijacked]
    assert "with links" in changed["reason"].item()
    stored = read_node(loaded_graph, world.hijacked)
    assert "Unusual" in stored["labels"]
    assert stored["unusual_reason"] == changed["reason"].item()

    with_personas = table.merge(world.personas.to_pandas(), on=["network", "id"])
    assert adjusted_rand_score(with_personas["persona"], with_personas["cluster"]) > 0.5
    assert table["description"].str.contains("higher share of visits to games").any()


@pytest.mark.parametrize("method", ["mean-shift", "spectral"])
def test_clustering_replaces_the_previous_clusters(loaded_graph, method):
    table = loaded_graph.behaviour(method, network="Synthetic-A")
    stored = loaded_graph.query(
        """MATCH (c:Cluster) RETURN c.method AS method, c.description AS description,
        COUNT { (c)<-[:IN_CLUSTER]-() } AS members"""
    )
    assert set(stored["method"]) == {method}
    assert sorted(stored["members"]) == sorted(table["cluster"].value_counts())
    assert set(stored["description"]) == set(table["description"].dropna())
    scored = loaded_graph.query("MATCH (u:User) RETURN count(u.horizontal_score) AS n")
    assert scored["n"].item() == len(table)


def test_commands_report_the_scenarios(loaded_graph, world, cli, tmp_path):
    assert world.story.carrier[1] in cli("trace", "--words", world.story.words).stdout
    cli("trace", "--link", world.story.link, "--table", "first", "-o", tmp_path / "first.csv")
    assert len(pl.read_csv(tmp_path / "first.csv")) == 2
    cli("coordination", "--by", "repost", "--by", "link", "-o", tmp_path / "pairs.csv")
    assert pl.read_csv(tmp_path / "pairs.csv")["by"].to_list() == ["repost link"] * 28
    outcome = cli("behaviour", "--clusters", 3)
    assert "Cluster 3" in outcome.stderr
    assert "bot" not in outcome.stderr.lower()
