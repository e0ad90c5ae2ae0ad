"""Each export format, for the entire test case and for selections."""

import inspect
import json
import re
import zipfile
from annotationlib import Format
from dataclasses import fields

import networkx as nx
import polars as pl
import pytest

from graphsec import Graph, InputError, OptionError
from graphsec.exports import subgraph
from graphsec.options.exports import ExportOptions, NetworkxOptions, PygOptions, SelectionOptions
from tests import case
from tests.builders import NOON

EDGES_QUERY = "MATCH (a:Graphsec)-[r]->(b:Graphsec) RETURN a.uid, b.uid, type(r)"
LONG_UID = f"y:{case.LONG_ID}"
# Each string in the test case that identifies a person or an exact position.
IDENTIFIERS = ["annlee", "leeward", "nippes", "5550", "bob_stone", "ann_too", case.LONG_ID, "x:ann"]
IDENTIFIERS += ["x:bob", "x:cat", "x:dan", ".example", "50.93", "6.96", "509375", "40.71"]


def list_edges(network):
    return sorted(network.edges(data="edge_type"))


def read_stored_edges(graph):
    return sorted(graph.query(EDGES_QUERY).itertuples(index=False, name=None))


def test_networkx_has_every_relationship_and_property(case_graph):
    network = case_graph.to_networkx()
    assert list_edges(network) == read_stored_edges(case_graph)
    root = network.nodes["x:1"]
    assert (root["node_type"], root["id"], root["created_at"]) == ("Post", "1", NOON)
    assert (root["size"], root["Witness"], root["latitude"]) == (4, True, 50.9375)
    assert "Witness" not in network.nodes["x:2"]
    assert network.nodes["x:ann"]["phone"] == "0221 5550"
    assert network["x:3"]["x:2"][0] == {"edge_type": "FORWARDS", "kind": "repost", "basis": "text"}


def test_batch_size_does_not_affect_the_result(case_graph, monkeypatch):
    expected = case_graph.to_networkx()
    monkeypatch.setattr(subgraph, "ROWS_PER_BATCH", 7)
    assert nx.utils.graphs_equal(case_graph.to_networkx(), expected)


def test_relationships_filter_keeps_only_endpoint_node_types(case_graph):
    network = case_graph.to_networkx(["follows"], network="x")
    assert set(network) == {"x:ann", "x:bob", "x:cat", "x:dan"}
    assert set(network.edges()) == {("x:ann", "x:bob"), ("x:cat", "x:ann")}


def test_export_excludes_custom_nodes_and_includes_custom_properties(case_graph, tmp_path):
    case_graph.query(
        """MATCH (a:User {uid: 'x:ann'}), (b:User {uid: 'x:bob'})
        SET a.custom = date('2024-01-02'), b.custom = 3, a.ranks = [1, 2], b.ranks = ['first']
        CREATE (a)-[:FOLLOWS]->(:User:Custom {uid: 'custom'})"""
    )
    try:
        case_graph.export(tmp_path / "all.graphml")
    finally:
        case_graph.query("MATCH (a)-->(m:Custom) DETACH DELETE m")
        case_graph.query("MATCH (u:User) REMOVE u.custom, u.ranks")
    network = nx.read_graphml(tmp_path / "all.graphml")
    assert "custom" not in network
    assert (network.nodes["x:ann"]["custom"], network.nodes["x:bob"]["custom"]) == (
        "2024-01-02",
        "3",
    )


def test_pyg_has_every_edge_and_the_features_and_verdicts(case_graph):
    data = case_graph.to_pyg(task="suspect")
    assert data.validate()
    edges = [
        (data[source_type].uid[source], data[target_type].uid[target], edge_type)
        for (source_type, edge_type, target_type), index in data.edge_index_dict.items()
        for source, target in index.T.tolist()
    ]
    assert sorted(edges) == read_stored_edges(case_graph)
    users = data["User"]
    features = dict(zip(users.x_names, users.x[0].expm1().round().tolist(), strict=True))
    assert (users.uid[0], features["followers"], features["FOLLOWS in"]) == ("x:ann", 120, 1)
    assert (users.classes, users.y.tolist()) == (["normal", "suspect"], [0, -1, 1, -1, -1, -1, -1])


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"posts": "3"}, "x:1 x:2 x:3 x:4 x:ann x:bob x:cat x:dan"),
        ({"event": "flood", "since": "2024-05-01T12:05"}, "x:2 x:3 x:bob x:cat"),
        ({"accounts": ["ann"]}, f"x:1 x:ann {LONG_UID} y:1"),
        ({"accounts": "cat", "until": "2024-05-01T12:30"}, "x:3 x:4 x:cat x:dan"),
        ({"network": "Y"}, f"{LONG_UID} y:1 y:2 y:007"),
        ({"label": "suspect"}, "x:3 x:6 x:cat"),
        ({"label": "rumour", "since": "2024-05-01T12:00"}, "x:1 x:2 x:3 x:ann x:bob x:cat"),
        ({"label": "phishing"}, "x:6 x:cat"),
        ({"query": "witnesses", "parameters": {"event": "flood"}}, "x:1 x:ann"),
        ({"query": "MATCH (p:Missing) RETURN p"}, "x:gone"),
    ],
)
def test_selection_returns_the_expected_nodes(case_graph, selection, expected):
    assert set(case_graph.to_networkx(["POSTED"], **selection)) == set(expected.split())


@pytest.mark.parametrize(
    ("name", "read_graph"), [("a.graphml", nx.read_graphml), ("a.gexf", nx.read_gexf)]
)
def test_graph_file_has_every_edge_and_typed_attributes(case_graph, tmp_path, name, read_graph):
    case_graph.export(tmp_path / name)
    network = read_graph(tmp_path / name)
    assert list_edges(network) == read_stored_edges(case_graph)
    root = network.nodes["x:1"]
    assert (root["tree_size"], root["Witness"], root["witness_score"]) == (4, True, 0.4)
    assert (root["created_at"], root["longitude"]) == ("2024-05-01T12:00:00Z", 6.9603)
    assert network.nodes["x:ann"]["label"] == "AnnLee"
    assert network.nodes[LONG_UID]["network_id"] == case.LONG_ID
    assert network.nodes["x:4"]["text"] == case.INJECTION_TEXT.replace("\x0b", "\ufffd")


@pytest.mark.parametrize("name", ["one.graphml", "one.gexf", "one.html", "one.xlsx"])
def test_selection_of_one_placeholder_post_is_exported(case_graph, tmp_path, name):
    result = case_graph.export(
        tmp_path / name, query="MATCH (p:Missing) RETURN p", pseudonymise=True
    )
    assert (result.users, result.posts) == (0, 1)


def test_geojson_has_checkins_and_geotagged_posts(case_graph, tmp_path):
    case_graph.export(tmp_path / "map.geojson", network="y")
    features = json.loads((tmp_path / "map.geojson").read_text())["features"]
    assert [feature["geometry"]["coordinates"] for feature in features] == [
        [-74.006, 40.7128],
        [7.0982, 50.7374],
    ]
    assert (features[0]["properties"]["user"], features[1]["properties"]["id"]) == (
        "2",
        case.LONG_ID,
    )


def test_report_escapes_text_and_makes_no_requests(case_graph, tmp_path, page):
    case_graph.export(tmp_path / "case.html")
    page.set_content((tmp_path / "case.html").read_text())
    body_text = page.inner_text("body")
    for expected in ("<script>alert(1)</script>", "a person's verdict", "contradicted", "load"):
        assert expected in body_text
    assert case.SPAM_TEXT in page.text_content("details")
    assert page.locator("script, img, link, iframe").count() == 0
    links = {link.get_attribute("href") for link in page.locator("a").all()}
    assert links == {"https://x.example/AnnLee/1", "https://x.example/AnnLee"}
    assert page.blocked_urls == []


def test_workbook_has_no_formulas_and_stores_ids_as_text(case_graph, tmp_path):
    case_graph.export(tmp_path / "all.xlsx")
    with zipfile.ZipFile(tmp_path / "all.xlsx") as workbook:
        cells = b"".join(
            workbook.read(name) for name in workbook.namelist() if "worksheets/" in name
        )
    assert b"<f>" not in cells
    assert f"<t>{case.LONG_ID}</t>".encode() in cells


@pytest.mark.parametrize("name", ["tables", "a.graphml", "a.gexf", "a.geojson", "a.html"])
def test_pseudonymised_export_contains_no_identifier(case_graph, tmp_path, name):
    case_graph.export(tmp_path / name, pseudonymise=True, accounts=["ann", "bob", "cat"])
    content = "".join(file.read_text() for file in tmp_path.rglob("*") if file.is_file()).lower()
    assert "over the wall @user_" in content
    content = re.sub("[0-9a-f]{20}", "", content)  # a pseudonym can contain any digits
    assert [value for value in IDENTIFIERS if value in content] == []


def test_pseudonyms_depend_only_on_the_key(case_graph, cli, tmp_path):
    def export_table(table, *options):
        cli("export", tmp_path / "t.parquet", "--table", table, "--pseudonymise", *options)
        return pl.read_parquet(tmp_path / "t.parquet")

    (tmp_path / "key").write_text("another secret, long enough")
    users, posts = export_table("users"), export_table("posts")
    assert set(posts["author"].drop_nulls()) <= set(users["id"])
    assert f"@{users.filter(followers=3)['handle'].item()} " in posts["text"].str.join().item()
    rekeyed_posts = export_table("posts", "--key-file", tmp_path / "key", "--no-text")
    assert set(rekeyed_posts["id"]).isdisjoint(posts["id"])
    assert rekeyed_posts["text"].count() == 0
    assert (case_graph._store.directory / "pseudonyms.key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", {}, "specify `table`"),
        ("a.pdf", {}, "ends in .zip"),
        ("a.gexf", {"format": "csv"}, "`format` applies only to a directory"),
        ("a.gexf", {"table": "posts"}, "`table` writes"),
        ("a.gexf", {"key_file": "key"}, "`key_file` requires `pseudonymise=True`"),
        ("a.gexf", {"label": "fire"}, "widen the selection"),
        ("a.gexf", {"event": "fire"}, "nearest are flood"),
        ("a.gexf", {"posts": "nope"}, "no post 'nope'"),
        ("a.geojson", {"accounts": "dan"}, "no geotagged post"),
        ("a.zip", {"format": "xml"}, "`format` must be one of csv, tsv"),
        ("a.gexf", {"since": "noon"}, "`since` must be a date"),
        ("a.gexf", {"accounts": [None]}, "`accounts` must be a string"),
        ("no/a.gexf", {}, "does not exist"),
        (".", {}, "is in use"),
    ],
)
def test_failed_export_leaves_existing_files_unchanged(
    case_graph, tmp_path, name, options, message
):
    (tmp_path / "a.gexf").write_text("earlier")
    with pytest.raises(InputError, match=message):
        case_graph.export(tmp_path / name, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_cli_errors_name_flags(case_graph, cli, tmp_path):
    result = cli("export", tmp_path / "a.gexf", "--key-file", "key", check=False)
    assert "--key-file requires --pseudonymise" in result.stderr


def test_cli_selects_posts_and_accounts(case_graph, cli, tmp_path):
    result = cli("export", tmp_path / "a.gexf", "--post", "3", "--account", "y:007")
    assert "Users: 5. Posts: 4." in result.stderr


def test_unknown_relationship_or_task_is_rejected(case_graph):
    with pytest.raises(OptionError, match="`relationships` must be among FOLLOWS"):
        case_graph.to_networkx("LIKES")
    with pytest.raises(OptionError, match="`task` must be one of topic"):
        case_graph.to_pyg(task="spam")


def test_result_repr_shows_the_path_and_counts(case_graph, tmp_path):
    result = case_graph.export(tmp_path / "a.gexf", posts=3)
    assert repr(result) == f"<ExportResult {tmp_path / 'a.gexf'}: 4 users, 4 posts>"


@pytest.mark.parametrize(
    ("method", "options_class"),
    [
        (Graph.export, ExportOptions),
        (Graph.to_networkx, NetworkxOptions),
        (Graph.to_pyg, PygOptions),
        (Graph.to_gensim, SelectionOptions),
    ],
)
def test_method_has_a_parameter_for_each_option(method, options_class):
    signature = inspect.signature(method, annotation_format=Format.STRING)
    parameter_names = signature.parameters.keys() - {"self"}
    assert parameter_names == {field.name for field in fields(options_class)}
