from itertools import permutations

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from graphsec.analysis.behaviour import clustering
from graphsec.analysis.behaviour.account_data import MUTUAL_FOLLOWS_SCHEMA
from graphsec.errors import InputError
from tests.builders import build_post, build_posts

TRUE_LABELS = np.arange(150) % 3
NO_TAGS = pl.DataFrame(schema={"account": pl.Int64, "tag": pl.String})


def generate_blobs():
    return np.eye(6)[TRUE_LABELS] + np.random.default_rng(0).normal(0, 0.05, (150, 6))


def test_kmeans_estimates_the_cluster_count_and_logs_sampling(monkeypatch, capsys):
    monkeypatch.setattr(clustering, "KMEANS_SAMPLE_SIZE", 60)
    labels = clustering.cluster_by_kmeans(generate_blobs(), None, seed=0)
    assert adjusted_rand_score(TRUE_LABELS, labels) == 1
    assert "a sample of 60 of the 150" in capsys.readouterr().err


def test_mean_shift_does_not_merge_separated_blobs():
    labels = clustering.cluster_by_mean_shift(generate_blobs(), seed=0)
    assert len(set(zip(labels, TRUE_LABELS, strict=True))) == len(set(labels))


def test_spectral_clustering_assigns_accounts_outside_the_sample(monkeypatch):
    monkeypatch.setattr(clustering, "PAIRWISE_SAMPLE_SIZE", 100)
    rng = np.random.default_rng(0)
    edges = [
        (a, b)
        for a, b in permutations(range(150), 2)
        if rng.random() < (0.01 if (a - b) % 3 else 0.3)
    ]
    mutual_follows = pl.DataFrame(edges, schema=MUTUAL_FOLLOWS_SCHEMA, orient="row")
    incidence = clustering.build_incidence_matrix(pl.Series(range(151)), mutual_follows, NO_TAGS)
    labels = clustering.cluster_by_spectrum(incidence, None, seed=0)
    assert adjusted_rand_score(TRUE_LABELS, labels[:150]) == 1
    assert labels[150] == -1


def test_rare_tags_have_higher_affinity():
    tags = pl.DataFrame({"account": [0, 1, 0, 2, 3], "tag": ["moss", "moss", "tea", "tea", "tea"]})
    mutual_follows = pl.DataFrame(schema=MUTUAL_FOLLOWS_SCHEMA)
    incidence = clustering.build_incidence_matrix(pl.Series(range(6)), mutual_follows, tags)
    affinity = (incidence @ incidence.T).toarray()
    assert affinity[0, 1] > affinity[0, 2] > affinity[1, 2] == 0


def test_behaviour_handles_empty_and_minimal_graphs(graph):
    with pytest.raises(InputError, match="nothing to compare"):
        graph.behaviour()
    graph.load(
        build_posts(
            build_post("1", "ann", 0), build_post("2", "bob", 40_000), build_post("3", "cat", None)
        )
    )
    for method in ("kmeans", "mean-shift"):
        assert sorted(graph.behaviour(method, min_activity=1)["id"]) == ["ann", "bob", "cat"]
    with pytest.raises(InputError, match="common mutual follows or tags, got 0"):
        graph.behaviour("spectral", min_activity=1)
    with pytest.raises(InputError, match="differ in none"):
        graph.behaviour(features="visits", min_activity=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "dbscan"}, "`method` must be one of kmeans, .* got 'dbscan'"),
        ({"method": "mean-shift", "clusters": 3}, "takes no `clusters`"),
        ({"clusters": 201}, "`clusters` must be at most 200"),
        ({"features": ["terms", "colour"]}, "`features` must be one of .* got 'colour'"),
    ],
)
def test_invalid_options_raise_input_error(graph, options, message):
    with pytest.raises(InputError, match=message):
        graph.behaviour(**options)
