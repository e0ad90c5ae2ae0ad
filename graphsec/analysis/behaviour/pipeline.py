"""Compute the accounts' features, cluster them, detect unusual ones, and store the results."""

import numpy as np
import polars as pl

from graphsec import progress
from graphsec.analysis.behaviour import account_data, clustering
from graphsec.analysis.behaviour.account_data import AccountData
from graphsec.analysis.behaviour.change_detection import detect_changes
from graphsec.analysis.behaviour.descriptions import describe_cluster
from graphsec.analysis.behaviour.features import Features, compute_features
from graphsec.analysis.behaviour.outliers import detect_outliers
from graphsec.analysis.behaviour.post_clusters import cluster_posts
from graphsec.analysis.behaviour.tfidf import TermStatistics, compute_term_statistics
from graphsec.errors import InputError
from graphsec.options.behaviour import BehaviourOptions, ClusteringMethod, FeatureFamily
from graphsec.schema.tables import COUNT, TEXT
from graphsec.store import Store, lookup

CLUSTERS_SCHEMA = {"label": COUNT, "cluster": COUNT, "size": COUNT, "description": TEXT}
MAX_LOGGED_CLUSTERS = 20


def analyse_behaviour(store: Store, options: BehaviourOptions) -> pl.DataFrame:
    """Return one row per analysed account, with unusual accounts first."""
    parameters = {
        "method": options.method,
        "clusters": options.clusters,
        "families": options.features,
        "network": options.network,
        "min_activity": options.min_activity,
        "seed": options.seed,
    }
    with store.record_run("behaviour", parameters, seed=options.seed) as run:
        nodes = account_data.select_accounts(store, options)
        accounts = lookup.read_accounts(store, nodes).sort("network", "id")
        data = account_data.read_account_data(store, accounts["node"])
        term_statistics = compute_term_statistics(data.posts)
        features = compute_features(data, term_statistics, options.features or tuple(FeatureFamily))
        labels = _cluster_accounts(store, data, features, options)
        clusters = _describe_clusters(labels, features, data.profiles["tags"])
        summaries = term_statistics.summaries.select("terms", "key_sentence", node="account")
        results = (
            accounts.hstack(_score_accounts(data, term_statistics, features, options.seed))
            .with_columns(label=labels.astype(np.int64))
            .join(clusters.drop("size"), on="label", how="left", maintain_order="left")
            .join(summaries, on="node", how="left", maintain_order="left")
        )
        _replace_results(store, results, clusters, options.method, run.uid)
        run.counts.update(
            accounts=len(results), clusters=len(clusters), unusual=results["unusual"].sum()
        )
    _log_summary(clusters, run.counts)
    if options.with_features:
        results = results.hstack(features.values)
    return results.drop("node", "label").sort(
        "unusual",
        "vertical_score",
        "horizontal_score",
        descending=True,
        nulls_last=True,
        maintain_order=True,
    )


def _cluster_accounts(
    store: Store, data: AccountData, features: Features, options: BehaviourOptions
) -> np.ndarray:
    if options.method is ClusteringMethod.SPECTRAL:
        accounts = data.profiles["account"]
        tags = data.profiles.select("account", tag="tags").explode("tag").drop_nulls().unique()
        mutual_follows = account_data.read_mutual_follows(store, accounts)
        incidence = clustering.build_incidence_matrix(accounts, mutual_follows, tags)
        return clustering.cluster_by_spectrum(incidence, options.clusters, options.seed)
    if not features.values.width:
        raise InputError(
            "The accounts differ in none of the selected features; select others with `features`."
        )
    if options.method is ClusteringMethod.MEAN_SHIFT:
        return clustering.cluster_by_mean_shift(features.scaled, options.seed)
    return clustering.cluster_by_kmeans(features.scaled, options.clusters, options.seed)


def _describe_clusters(labels: np.ndarray, features: Features, tags: pl.Series) -> pl.DataFrame:
    """Return one row per distinct label, with `cluster` numbered from 1 by descending size."""
    distinct_labels, sizes = np.unique(labels[labels >= 0], return_counts=True)
    rows = []
    for number, index in enumerate(np.argsort(-sizes, kind="stable"), start=1):
        label = distinct_labels[index]
        description = describe_cluster(features, labels == label, tags)
        rows.append((label, number, sizes[index], description))
    return pl.DataFrame(rows, schema=CLUSTERS_SCHEMA, orient="row")


def _score_accounts(
    data: AccountData, term_statistics: TermStatistics, features: Features, seed: int
) -> pl.DataFrame:
    """Return `unusual`, both scores and `reason`, in the order of `data.profiles`."""
    outlier_scores, outlier_reasons = detect_outliers(features)
    posts = data.posts.with_row_index("post").join(
        cluster_posts(term_statistics, seed), on="post", how="left", maintain_order="left"
    )
    changes = detect_changes(posts, data.visits)
    reason = pl.concat_str("change", "outlier", separator=". ", ignore_nulls=True).replace("", None)
    return (
        data.profiles.select("account", horizontal_score=outlier_scores, outlier=outlier_reasons)
        .join(changes, on="account", how="left", maintain_order="left")
        .select(
            reason.is_not_null().alias("unusual"),
            "horizontal_score",
            "vertical_score",
            reason=reason,
        )
    )


def _replace_results(
    store: Store,
    results: pl.DataFrame,
    clusters: pl.DataFrame,
    method: ClusteringMethod,
    run_uid: str,
) -> None:
    """Delete the previous run's scores and clusters, and write the new ones."""
    scored_accounts = store.read_columns(
        "behaviour/find_scored_accounts", {"node": lookup.NODE_DTYPE}
    )
    store.write_frame("behaviour/clear_results", scored_accounts)
    (created,) = store.run_write(
        "behaviour/replace_clusters", clusters=clusters.to_dicts(), method=method.value, run=run_uid
    )
    cluster = pl.col("cluster").replace_strict(created["numbers"], created["element_ids"])
    rows = results.select("node", cluster, "horizontal_score", "vertical_score", "reason")
    store.write_frame("behaviour/set_results", rows.sort("node"))


def _log_summary(clusters: pl.DataFrame, counts: dict[str, int]) -> None:
    for _, number, size, description in clusters.head(MAX_LOGGED_CLUSTERS).rows():
        message = f"Cluster {number}, {size:,} accounts: {description}."
        progress.log_message(progress.replace_control_characters(message))
    progress.log_message(
        f"Unusual: {counts['unusual']:,} of {counts['accounts']:,} accounts. "
        "These are candidates for review, not proof of abuse."
    )
