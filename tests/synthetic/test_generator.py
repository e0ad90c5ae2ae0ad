import networkx as nx
import polars as pl
import pytest

from graphsec import synthetic
from graphsec.errors import InputError
from graphsec.schema.tables import TABLES, build_uid


@pytest.fixture(scope="module")
def world():
    return synthetic.world(people=400, seed=1)


def test_world_is_determined_by_its_seed(world):
    same_seed = synthetic.world(people=400, seed=1)
    other_seed = synthetic.world(people=400, seed=2)
    assert all(rows.equals(same_seed.tables[name]) for name, rows in world.tables.items())
    assert world.labels.equals(same_seed.labels)
    assert not world.tables["posts"].equals(other_seed.tables["posts"])


def test_tables_have_the_standard_types(world):
    for name, rows in world.tables.items():
        assert dict(rows.schema).items() <= TABLES[name].columns.items()
        assert rows.select(*TABLES[name].required).null_count().sum_horizontal().item() == 0


def test_cascade_metrics_match_networkx(world):
    posts = world.tables["posts"]
    forest = nx.DiGraph(posts.drop_nulls("parent").select("parent", "id").rows())
    forest.add_nodes_from(posts["id"])
    assert world.cascades["size"].sum() == len(posts)
    for tree in world.cascades.iter_rows(named=True):
        level_sizes = [len(level) for level in nx.bfs_layers(forest, tree["root"])]
        expected = sum(level_sizes), len(level_sizes) - 1, max(level_sizes)
        assert (tree["size"], tree["depth"], tree["max_breadth"]) == expected


def test_child_is_later_than_its_parent_and_on_the_same_network(world):
    posts = world.tables["posts"]
    edges = posts.join(posts, left_on=["network", "parent"], right_on=["network", "id"])
    assert len(edges) == posts["parent"].count()
    assert (edges["created_at"] > edges["created_at_right"]).all()


def test_ids_are_uncorrelated_with_identities(world):
    numbers = world.identities.select(pl.col("id_a", "id_b").str.slice(1).cast(int))
    assert abs(numbers.select(pl.corr("id_a", "id_b")).item()) < 0.2
    assert (len(world.seeds), len(world.hidden), len(world.tables["users"])) == (60, 240, 700)


def test_scenarios_can_be_disabled(world):
    baseline = synthetic.world(people=400, seed=1, story=False, group=False, hijack=False)
    assert (baseline.story, baseline.group, baseline.hijacked) == (None, frozenset(), None)
    assert len(baseline.tables["posts"]) == 3200
    assert world.story.posts <= set(world.tables["posts"].select(build_uid()).to_series())


def test_tables_can_be_empty():
    empty = synthetic.world(
        50, posts=0, checkins=0, visits=0, story=False, group=False, hijack=False
    )
    assert [len(empty.tables[name]) for name in ("posts", "checkins", "visits")] == [0, 0, 0]


def test_population_below_the_minimum_raises_input_error():
    with pytest.raises(InputError, match="at least 50 people"):
        synthetic.world(people=10)
