"""The read-only tree methods and commands, on one small graph."""

import polars as pl
import pytest

from graphsec.errors import InputError
from tests.builders import build_post, build_posts

DAY_SECONDS = 86_400


@pytest.fixture(scope="module")
def forest_graph(module_graph):
    posts = build_posts(
        build_post("r", "ann", 0, reposts=8, event="flood"),
        build_post("a", "bob", 10, "r"),
        build_post("b", "cat", 10, "r"),
        build_post("c", "dan", 30, "a", basis="text"),
        build_post("d", "bob", 70, "c", kind="reply"),
        build_post("undated", "eve", None, "d"),
        build_post("s", "cat", 2 * DAY_SECONDS),
        build_post("t", "dan", 2 * DAY_SECONDS + 5, "s"),
        build_post("r", "robert", 3 * DAY_SECONDS, network="y"),
        build_post("orphan", "fay", 3 * DAY_SECONDS + 1, "missing", network="y"),
        build_post("u", "fay", 3 * DAY_SECONDS + 9, "r", network="y"),
    )
    label = {"network": ["x"], "id": ["r"], "label": ["rumour"], "task": ["rumour"]}
    link = {"network_a": ["x"], "id_a": ["bob"], "network_b": ["y"], "id_b": ["robert"]}
    module_graph.load({"posts": posts, "labels": pl.DataFrame(label), "links": pl.DataFrame(link)})
    return module_graph


def test_trees_are_sorted_by_descending_size(forest_graph):
    table = forest_graph.cascades()
    assert table[["network", "root", "size", "depth", "incomplete"]].to_numpy().tolist() == [
        ["x", "r", 6, 4, False],
        ["x", "s", 2, 1, False],
        ["y", "missing", 2, 1, True],
        ["y", "r", 2, 1, False],
    ]


@pytest.mark.parametrize(
    ("filters", "expected_roots"),
    [
        ({"event": "flood"}, ["r"]),
        ({"label": "rumour"}, ["r"]),
        ({"network": "y"}, ["missing", "r"]),
        ({"since": "2024-05-02", "until": "2024-05-04T12:00"}, ["s"]),
        ({"label": "unused", "detail": True}, []),
    ],
)
def test_filters_select_roots(forest_graph, filters, expected_roots):
    assert forest_graph.cascades(**filters)["root"].tolist() == expected_roots


def test_root_accepts_any_post_and_returns_breadth_by_level(forest_graph):
    table = forest_graph.cascades("c")
    assert table["level"].tolist() == [0, 1, 2, 3, 4]
    assert table["breadth"].tolist() == [1, 2, 1, 1, 1]
    assert set(table["root"]) == {"r"}


def test_details_report_times_coverage_and_edge_bases(forest_graph):
    tree = forest_graph.cascades(event="flood", time_to=[5, 2, 6]).iloc[0]
    assert (tree.seconds_to_2, tree.seconds_to_5) == (10, 70)
    assert tree.isna().seconds_to_6
    assert (tree.observed_reposts, tree.reported_reposts, tree.coverage) == (4, 8, 0.5)
    assert (tree.recorded_share, tree.text_share, tree.inferred_share) == (0.8, 0.2, 0)


def test_growth_excludes_and_logs_undated_posts(forest_graph, capsys):
    table = forest_graph.growth("x:r")[["seconds", "size", "depth", "max_breadth", "reach"]]
    expected = [[0, 1, 0, 1, 1], [10, 3, 1, 2, 3], [30, 4, 2, 2, 4], [70, 5, 3, 2, 4]]
    assert table.to_numpy().tolist() == expected
    assert "1 of 6 posts" in capsys.readouterr().err


def test_growth_under_a_missing_root_starts_at_the_first_post(forest_graph):
    assert forest_graph.growth("orphan")[["seconds", "size"]].to_numpy().tolist() == [[0, 2]]


def test_contrast_by_label_and_by_date(forest_graph):
    by_label = forest_graph.contrast("label", "rumour").set_index("measure").loc["size"]
    assert (by_label.trees_a, by_label.trees_b) == (1, 3)
    assert (by_label.median_a, by_label.median_b) == (6, 2)
    assert by_label.a_larger == 1
    by_date = forest_graph.contrast("date", "2024-05-02").set_index("measure").loc["size"]
    assert (by_date.trees_a, by_date.trees_b, by_date.a_larger) == (2, 1, 0)


def test_spread_excludes_posts_by_the_same_author(forest_graph):
    table = forest_graph.spreaders("x:r")[["id", "spread", "started", "relayed", "direct"]]
    assert table.to_numpy().tolist() == [
        ["ann", 5, 5, 0, 2],
        ["bob", 2, 0, 2, 2],
        ["dan", 2, 0, 2, 1],
    ]


def test_people_merges_linked_accounts(forest_graph):
    person = forest_graph.spreaders(people=True).set_index("accounts").loc["x:bob y:robert"]
    assert (person.spread, person.networks, person.trees, person.proposed_link) == (3, 2, 2, False)


def test_an_empty_selection_has_no_spreaders(forest_graph):
    assert forest_graph.spreaders(label="unused").empty
    assert forest_graph.spreaders(label="unused", people=True).empty


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda graph: graph.cascades("r"), "name it as x:r or y:r"),
        (lambda graph: graph.growth("nothing"), "no post 'nothing'"),
        (lambda graph: graph.cascades("s", event="flood"), "either `root` or `event`, not both"),
        (lambda graph: graph.cascades(since="May"), "`since` must be a date"),
        (lambda graph: graph.cascades(time_to=[1]), "`time_to` must be at least 2"),
        (lambda graph: graph.contrast("colour", "red"), "`by` must be one of label"),
        (lambda graph: graph.contrast("date", "May"), "`value` must be a date"),
        (lambda graph: graph.contrast("date", "2024-05-02", "x"), "takes no `other`"),
        (lambda graph: graph.tree("s", limit=1001), "`limit` must be at most 1,000"),
        (lambda graph: graph.contrast("label", "fire"), "nothing to compare"),
        (lambda graph: graph.cascades(event="Flod"), "nearest are flood"),
        (lambda graph: graph.spreaders(network="twiter"), "no network 'twiter'"),
    ],
)
def test_invalid_options_raise_input_error(forest_graph, call, message):
    with pytest.raises(InputError, match=message):
        call(forest_graph)


def test_commands_write_tables_and_charts(forest_graph, cli, tmp_path):
    cli("cascades", "--network", "x", "--detail", "-o", tmp_path / "trees.csv")
    assert pl.read_csv(tmp_path / "trees.csv")["size"].to_list() == [6, 2]
    assert len(cli("growth", "s", "--plot", tmp_path / "growth.svg").stdout.splitlines()) == 3
    assert (tmp_path / "growth.svg").read_text().startswith("<svg")
    assert "structural_virality" in cli("contrast", "network", "x", "y").stdout
    assert "x:bob y:robert" in cli("spreaders", "--people").stdout
