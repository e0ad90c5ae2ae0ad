"""Features, term statistics and both detectors, without a database."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from graphsec import synthetic
from graphsec.analysis.behaviour import account_data, tfidf
from graphsec.analysis.behaviour.change_detection import detect_changes
from graphsec.analysis.behaviour.features import compute_features
from graphsec.analysis.behaviour.outliers import detect_outliers
from graphsec.analysis.behaviour.post_clusters import cluster_posts
from graphsec.options.behaviour import FeatureFamily
from graphsec.store import lookup
from tests.builders import NOON

SCHEMAS = {
    "profiles": account_data.PROFILES_SCHEMA,
    "posts": account_data.POSTS_SCHEMA,
    "visits": account_data.VISITS_SCHEMA,
    "positions": lookup.POSITIONS_SCHEMA,
}


def build_table(name, **columns):
    """Return a table of `AccountData`, in which the omitted columns are null."""
    return pl.DataFrame(pl.DataFrame(columns).to_dicts(), schema=SCHEMAS[name])


def build_timestamps(minutes):
    return [NOON + timedelta(minutes=float(minute)) for minute in minutes]


def build_features(account_count, **tables):
    defaults = {name: build_table(name) for name in SCHEMAS}
    defaults["profiles"] = build_table("profiles", account=range(account_count))
    data = account_data.AccountData(**defaults | tables)
    return compute_features(data, tfidf.compute_term_statistics(data.posts), tuple(FeatureFamily))


def generate_stationary_visits():
    """Return 40 daily visits for each of 200 accounts, each with a fixed category distribution."""
    rng = np.random.default_rng(0)
    categories = ["news", "games", "study", "sport"]
    distributions = rng.dirichlet(np.ones(4), 200)
    return build_table(
        "visits",
        account=np.repeat(np.arange(200), 40),
        time=build_timestamps(np.tile(np.arange(40) * 1440, 200) + rng.normal(0, 120, 8000)),
        category=np.concatenate([rng.choice(categories, 40, p=p) for p in distributions]),
    )


def find_significant_changes(visits):
    posts = build_table("posts").with_columns(post_cluster=pl.lit(None, pl.String))
    return detect_changes(posts, visits).drop_nulls("change")


def test_dwell_time_excludes_gaps_between_sessions():
    visits = build_table(
        "visits",
        account=[0, 0, 0, 0, 1, 1],
        time=build_timestamps([0, 2, 6, 500, 0, 1]),
        category=["news", "news", "news", "games", "news", "games"],
    )
    features = build_features(3, visits=visits)
    assert features.values["share of visits to news"].to_list() == [0.75, 0.5, None]
    assert features.values["dwell time on news in seconds"].to_list() == [180, 60, None]
    assert (features.scaled.min(axis=0) == 0).all()
    assert (features.scaled.max(axis=0) == 1).all()


def test_sentence_weight_is_the_mean_of_its_term_weights():
    texts = ["Rain today. The volcano erupted!", "Rain today", "今天 rain"]
    statistics = tfidf.compute_term_statistics(build_table("posts", account=[0, 1, 2], text=texts))
    weights = dict(statistics.weights.filter(account=0).select("term", "weight").rows())
    assert weights["volcano"] / weights["rain"] == pytest.approx(1 + np.log(2))
    summary = statistics.summaries.filter(account=0).row(0, named=True)
    first_weight = np.mean([weights[term] for term in ("rain", "today") if term in weights])
    assert summary["sentence_weight"] == pytest.approx((first_weight + weights["volcano"]) / 2)
    assert summary["key_sentence"] == "The volcano erupted"


def test_summaries_and_post_clusters_do_not_depend_on_the_chunk_size(monkeypatch):
    posts = synthetic.world(60, seed=3).tables["posts"]
    posts = posts.select("text", account=pl.col("author").rank("dense")).sort("account", "text")
    expected = tfidf.compute_term_statistics(posts)
    monkeypatch.setattr(tfidf, "SENTENCES_PER_CHUNK", 50)
    actual = tfidf.compute_term_statistics(posts)
    assert len(actual.sentence_chunks) > 5
    assert_frame_equal(actual.summaries, expected.summaries, check_row_order=False)
    expected_clusters = cluster_posts(expected, seed=0)
    assert_frame_equal(cluster_posts(actual, seed=0), expected_clusters)
    assert expected_clusters["post_cluster"].n_unique() > 1


def test_only_the_outlier_has_a_reason():
    counts = np.random.default_rng(0).lognormal(4, 0.5, (2, 300)).astype(int)
    counts[:, 7] = 0, 90_000
    profiles = build_table("profiles", account=range(300), followers=counts[0], following=counts[1])
    scores, reasons = detect_outliers(build_features(300, profiles=profiles))
    assert scores.argmax() == 7
    assert reasons.is_not_null().arg_true().to_list() == [7]
    assert "higher number of accounts followed (90,000 against" in reasons[7]


def test_only_the_changed_account_has_a_change_point():
    is_changed = (pl.col("account") == 5) & (pl.col("time") > NOON + timedelta(days=29.5))
    category = pl.when(is_changed).then(pl.lit("casino")).otherwise("category")
    visits = generate_stationary_visits().with_columns(category=category)
    ((account, _, reason),) = find_significant_changes(visits).rows()
    assert account == 5
    assert reason.endswith("since 2024-05-31: more visits to casino (100% against 0%)")


def test_one_long_session_is_not_a_change_point():
    times = build_timestamps(60_000 + np.arange(50))
    session = build_table("visits", account=[199] * 50, time=times, category="casino")
    assert find_significant_changes(pl.concat([generate_stationary_visits(), session])).is_empty()
