import numpy as np
import pandas as pd
import polars as pl
import pytest

from graphsec import InputError, charts
from graphsec.charts.forwarding_tree import compute_layout
from graphsec.charts.style import MAX_ROWS

TREE_SIZE = 1_500
SCRIPT_INJECTION = "</script><script>window.injected = 1</script>\x0b"


@pytest.fixture(scope="module")
def tree_graph(module_graph):
    """A random tree of `TREE_SIZE` posts, and a tree of two posts."""
    rng = np.random.default_rng(0)
    parents = (np.arange(1, TREE_SIZE) * rng.random(TREE_SIZE - 1) ** 3).astype(int)
    posts = pl.DataFrame(
        {
            "id": [*map(str, range(TREE_SIZE)), "a", "b"],
            "parent": [None, *map(str, parents), None, "a"],
        }
    ).with_columns(
        network=pl.lit("net"),
        author=(pl.int_range(pl.len()) % 7).cast(pl.String),
        created_at=pl.datetime(2024, 3, 1, time_zone="UTC")
        + pl.duration(seconds=pl.int_range(pl.len()) ** 2),
        text=pl.when(pl.col("id") == "a").then(pl.lit(SCRIPT_INJECTION)),
        lat=pl.when(pl.col("id") == "0").then(10.0),
        lon=pl.when(pl.col("id") == "0").then(20.0),
    )
    module_graph.load({"posts": posts})
    return module_graph


def test_tree_counts_each_post_once_as_a_row_or_as_folded(tree_graph):
    for limit in (1, 45, 1000):
        posts = tree_graph.tree("777", limit=limit)
        assert posts["uid"][0] == "net:0"
        assert len(posts) <= limit
        assert len(posts) + posts["folded"].sum() == TREE_SIZE
        assert posts["parent"][1:].isin(posts["uid"]).all()


def test_branch_is_rooted_at_the_requested_post(tree_graph):
    subtree_root = tree_graph.tree("0").iloc[1]
    branch = tree_graph.tree(subtree_root["uid"], branch=True)
    assert branch["uid"][0] == subtree_root["uid"]
    assert len(branch) + branch["folded"].sum() == subtree_root["descendants"] + 1
    assert len(tree_graph.plot("tree", subtree_root["uid"], branch=True).to_dict()["layer"]) == 4


def test_tree_layout_has_no_overlapping_nodes(tree_graph):
    layout = compute_layout(tree_graph.tree("0", limit=300))
    assert not layout.duplicated(["level", "row"]).any()
    assert not layout[layout["is_leaf"]].duplicated("row").any()


def test_growth_is_downsampled_and_keeps_its_endpoints(tree_graph):
    chart_data = tree_graph.plot("growth", "0").data.query("measure == 'posts'")["count"]
    assert len(chart_data) < TREE_SIZE / 2
    assert (chart_data.min(), chart_data.max()) == (1, TREE_SIZE)


def test_merging_trend_periods_preserves_the_post_count():
    hours = pd.date_range("2024-01-01", periods=4_000, freq="h", tz="UTC")
    counts = pd.concat(
        pd.DataFrame({"period": hours, "topic": n, "name": "x", "security": n == 1, "posts": n})
        for n in (1, 2, 3)
    ).reset_index(drop=True)
    chart_data = charts.trends(counts).data
    assert len(chart_data) <= MAX_ROWS
    assert chart_data["posts"].sum() == counts["posts"].sum()


def test_plot_writes_svg_pdf_and_png(tree_graph, cli, tmp_path):
    cli("tree", "a", "--plot", tmp_path / "tree.svg")
    assert "2 posts" in (tmp_path / "tree.svg").read_text()
    cli("positions", "0", "--plot", tmp_path / "positions.pdf")
    assert (tmp_path / "positions.pdf").read_bytes().startswith(b"%PDF")
    charts.save(tree_graph.plot("spreaders"), tmp_path / "spreaders.png")
    assert (tmp_path / "spreaders.png").read_bytes().startswith(b"\x89PNG")


def test_saved_html_escapes_text_and_makes_no_requests(tree_graph, page, tmp_path):
    charts.save(tree_graph.plot("tree", "a"), tmp_path / "tree.html")
    page.set_content((tmp_path / "tree.html").read_text("utf-8"))
    page.locator(".marks").wait_for()
    assert page.evaluate("window.injected") is None
    assert page.blocked_urls == []


def test_invalid_chart_requests_are_rejected(tree_graph, cli, tmp_path):
    assert ".png, .svg" in cli("tree", "a", "--plot", tmp_path / "tree.jpg", check=False).stderr
    with pytest.raises(InputError, match="no chart of 'load'"):
        tree_graph.plot("load")
    with pytest.raises(InputError, match="no positions to draw"):
        tree_graph.plot("positions", "1")
    with pytest.raises(InputError, match="`limit` must"):
        tree_graph.tree("0", limit=0)
