"""Read the graph models' inputs from a small fixture graph."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from graphsec.errors import InputError
from graphsec.labels.models.base import Settings
from graphsec.labels.models.graph.account_dataset import (
    FOLLOW_EDGES,
    FORWARD_EDGES,
    read_account_graph,
)
from graphsec.labels.models.graph.post_graph import CHAIN_EDGES, PARENT_EDGES, read_post_graph
from graphsec.labels.models.graph.rumour_linear import LinearRumourModel
from graphsec.options.labels import TrainOptions
from graphsec.store.lookup import resolve_account, resolve_post

START = datetime(2024, 3, 1, tzinfo=UTC)
TREE = [  # name, parent, author, minutes after the root
    ("root", None, "ann", 0),
    ("soon", "root", "bob", 5),
    ("late", "root", "cat", 90),
    ("backdated", "late", "bob", 30),
    ("undated", "soon", "ann", None),
]


def build_tree(prefix, start):
    """Return the posts of `TREE`, with `prefix` on each id and the root at `start`."""
    return [
        {
            "network": "n",
            "id": prefix + name,
            "parent": parent and prefix + parent,
            "author": author,
            "text": f"{name} #{prefix}tag" if name == "undated" else name,
            "created_at": None if minutes is None else start + timedelta(minutes=minutes),
        }
        for name, parent, author, minutes in TREE
    ]


@pytest.fixture(scope="module")
def store(module_graph):
    orphan = {"network": "n", "id": "orphan", "parent": "gone", "text": "orphan"}
    users = {
        "network": "n",
        "id": ["ann", "bob", "cat"],
        "handle": ["ann", "bob1234", None],
        "followers": [10, 0, None],
        "verified": [True, False, None],
        "created_at": [START] * 3,
        "karma": [1.5, 2.5, 3.5],
        "signup_time": [1, 2, 3],
        "label": [0, 1, 0],
    }
    module_graph.load(
        {
            "posts": pl.DataFrame(
                [*build_tree("a", START), *build_tree("b", START.replace(2010)), orphan]
            ),
            "users": pl.DataFrame(users),
            "follows": pl.DataFrame({"network": "n", "source": ["bob"], "target": ["cat"]}),
        }
    )
    return module_graph._store


def read_trees(store, *roots, **options):
    model = LinearRumourModel(Settings("rumour", ("no", "yes"), ("yes",), **options))
    return model.read_inputs(
        store, pl.DataFrame({"node": [resolve_post(store, root).node for root in roots]})
    )


@pytest.mark.parametrize(
    ("options", "parents"),
    [
        ({}, {"root": None, "soon": 0, "backdated": 3, "late": 0, "undated #atag": 1}),
        ({"first_minutes": 60}, {"root": None, "soon": 0, "backdated": 0}),
        ({"first_minutes": 0.5}, {"root": None}),
        ({"first_posts": 2}, {"root": None, "soon": 0}),
        ({"first_posts": 2, "first_minutes": 0}, {"root": None}),
    ],
)
def test_early_detection_limits_truncate_the_tree(store, options, parents):
    posts = read_trees(store, "aroot", **options).posts
    assert posts.select("text", "parent").rows() == list(parents.items())


def test_inputs_are_independent_of_timestamps_and_ids(store):
    first, second = (
        read_trees(store, "aroot", first_posts=4),
        read_trees(store, "broot", first_posts=4),
    )
    assert first.posts.equals(second.posts)
    assert first.profiles.rows() == second.profiles.rows() == [(10, None, None, 1)]


def test_trees_keep_the_requested_order_and_include_a_missing_root(store):
    trees = read_trees(store, "gone", "aroot")
    assert trees.roots["text"].to_list() == ["", "root"]
    assert trees.offsets.tolist() == [0, 2, 7]
    assert trees.profiles["followers"].to_list() == [None, 10]


@pytest.mark.parametrize("options", [{"first_posts": 0}, {"first_minutes": float("inf")}])
def test_out_of_range_early_detection_limit_is_rejected(options):
    with pytest.raises(InputError, match="must be"):
        TrainOptions.parse(**options)


def test_account_graph_has_features_and_edges_but_no_dates_or_labels(store):
    accounts = read_account_graph(store)
    assert accounts.nodes.tolist() == [
        resolve_account(store, n).node for n in ("ann", "bob", "cat")
    ]
    names = ["karma", "verified", "digits_in_handle", "posts_held", "share_of_distinct_texts"]
    expected = [[1.5, 1, 0, 4, 0.75], [2.5, 0, 4, 4, 0.5], [3.5, np.nan, np.nan, 2, 0.5]]
    np.testing.assert_allclose(np.expm1(accounts.get_feature_matrix(names)), expected, 1e-6)
    assert not {"id", "created_at", "signup_time", "label"} & set(accounts.features.columns)
    assert accounts.adjacencies[FOLLOW_EDGES].toarray().tolist() == [
        [0, 0, 0],
        [0, 0, 1],
        [0, 1, 0],
    ]
    assert accounts.adjacencies[FORWARD_EDGES].toarray().tolist() == [
        [0, 1, 1],
        [1, 0, 1],
        [1, 1, 0],
    ]


def test_post_graph_is_in_time_order_with_parent_and_author_edges(store):
    posts = read_post_graph(store)
    assert posts.texts[:5].to_list() == ["root", "soon", "backdated", "late", "root"]
    assert posts.adjacencies[PARENT_EDGES][[2]].indices.tolist() == [3]
    assert posts.adjacencies[PARENT_EDGES].nnz == 8  # a Missing parent is not in the graph
    assert posts.texts[posts.adjacencies[CHAIN_EDGES["author"]][[3]].indices].to_list() == ["late"]


def test_account_feature_names_match_those_in_released_models(store):
    expected = """
        followers verified karma posts_held share_of_reposts share_of_replies links_per_post
        hashtags_per_post share_of_distinct_texts length_of_posts forwards_received_per_post
        posts_per_active_minute posts_per_active_day active_hours_of_the_day length_of_handle
        length_of_name length_of_bio length_of_location length_of_website digits_in_handle
        digits_in_name follow_ties share_of_mutual_follows forward_ties
    """
    assert set(read_account_graph(store).features.columns) == set(expected.split())
