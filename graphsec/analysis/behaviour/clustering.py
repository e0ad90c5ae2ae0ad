"""Three clustering algorithms. Each returns one label per account, with -1 for no cluster."""

import numpy as np
import polars as pl
from scipy.linalg import eigh
from scipy.sparse import csr_array, hstack
from sklearn.cluster import KMeans, MeanShift, estimate_bandwidth
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

from graphsec import progress
from graphsec.errors import InputError

MAX_ESTIMATED_CLUSTERS = 8  # when `cluster_count` is None
KMEANS_SAMPLE_SIZE = 20_000
PAIRWISE_SAMPLE_SIZE = 2_000  # for the steps that are quadratic in the number of accounts
MEAN_SHIFT_DIMENSIONS = 4
MEAN_SHIFT_SEED_COUNT = 100
NORMALISATION_ITERATIONS = 5


def cluster_by_kmeans(points: np.ndarray, cluster_count: int | None, seed: int) -> np.ndarray:
    """Run k-means. If `cluster_count` is None, choose the k with the highest silhouette score."""
    sample = _sample_rows(points, KMEANS_SAMPLE_SIZE, seed, "k-means")
    if cluster_count is None:
        subsample = sample[:PAIRWISE_SAMPLE_SIZE]
        max_count = min(MAX_ESTIMATED_CLUSTERS, _count_distinct_rows(subsample), len(subsample) - 1)
        cluster_count = max(
            range(2, max_count + 1),
            key=lambda k: silhouette_score(subsample, _fit_kmeans(subsample, k, seed).labels_),
            default=1,
        )
    cluster_count = min(cluster_count, _count_distinct_rows(sample))
    return _fit_kmeans(sample, cluster_count, seed).predict(points)


def cluster_by_mean_shift(points: np.ndarray, seed: int) -> np.ndarray:
    """Run mean shift, which estimates the number of clusters.

    It runs on the first principal components, because it finds a single mode in high dimensions.
    """
    sample = _sample_rows(points, PAIRWISE_SAMPLE_SIZE, seed, "mean-shift")
    pca = PCA(min(MEAN_SHIFT_DIMENSIONS, *sample.shape), random_state=seed)
    sample = pca.fit_transform(sample)
    bandwidth = estimate_bandwidth(sample, quantile=0.05) or 0.2  # 0 for very small samples
    model = MeanShift(bandwidth=bandwidth, seeds=sample[:MEAN_SHIFT_SEED_COUNT]).fit(sample)
    return model.predict(pca.transform(points))


def build_incidence_matrix(
    accounts: pl.Series, mutual_follows: pl.DataFrame, tags: pl.DataFrame
) -> csr_array:
    """Return a matrix F whose product F·Fᵀ sums common neighbours and IDF-weighted common tags.

    A tag that only two accounts have weighs 1, like a neighbour. A tag that all have weighs 0.
    """
    rows = accounts.to_frame("account").with_row_index("row")
    idf = (len(accounts) / pl.len().over("tag")).log() / np.log(max(len(accounts) / 2, 2))

    def build_block(pairs: pl.DataFrame, column: str, weight: pl.Expr) -> csr_array:
        entries = pairs.with_columns(weight=weight).join(rows, on="account")
        entries = entries.filter(pl.len().over(column) > 1, pl.col("weight") > 0)
        indices = entries["row"], entries[column].rank("dense") - 1
        shape = len(accounts), entries[column].n_unique()
        return csr_array((entries["weight"].to_numpy(), indices), shape=shape)

    neighbour_block = build_block(mutual_follows, "neighbour", pl.lit(1.0))
    return hstack([neighbour_block, build_block(tags, "tag", idf.sqrt())], format="csr")


def cluster_by_spectrum(incidence: csr_array, cluster_count: int | None, seed: int) -> np.ndarray:
    """Run spectral clustering: k-means on the first k eigenvectors of the Laplacian D − A.

    The affinity matrix A is `incidence` times its transpose, restricted to the accounts of highest
    degree. If `cluster_count` is None, k is at the largest eigengap. Every other account joins the
    cluster with which it has the highest mean affinity.
    """
    degrees = incidence @ incidence.sum(axis=0) - (incidence * incidence).sum(axis=1)
    connected_rows = np.flatnonzero(degrees > 1e-9)
    if len(connected_rows) < 3:
        raise InputError(
            '`method="spectral"` needs at least 3 accounts with common mutual follows or tags, '
            f"got {len(connected_rows)}."
        )
    order = np.argsort(-degrees[connected_rows], kind="stable")
    sample_rows = connected_rows[order[:PAIRWISE_SAMPLE_SIZE]]
    if len(sample_rows) < len(connected_rows):
        progress.log_message(
            f"Fitted the spectral clusters on a sample: the {len(sample_rows):,} of "
            f"{len(connected_rows):,} accounts with the highest degree."
        )
    sample = incidence[sample_rows]
    max_count = min(cluster_count or MAX_ESTIMATED_CLUSTERS, len(sample_rows) - 1)
    eigenvalues, eigenvectors = eigh(_build_laplacian(sample), subset_by_index=[0, max_count])
    k = max_count if cluster_count else 2 + int(np.argmax(np.diff(eigenvalues)[1:]))
    sample_labels = _fit_kmeans(eigenvectors[:, :k], k, seed).labels_

    member_weights = 1 / np.bincount(sample_labels)[sample_labels]
    membership = csr_array((member_weights, (np.arange(len(sample_rows)), sample_labels)))
    mean_affinity = incidence @ (sample.T @ membership)
    labels = np.where(mean_affinity.sum(axis=1) > 0, mean_affinity.argmax(axis=1), -1)
    labels[sample_rows] = sample_labels
    return labels


def _build_laplacian(incidence: csr_array) -> np.ndarray:
    """Return D − A, after symmetric Sinkhorn normalisation has nearly equalised the degrees.

    With unequal degrees, the first eigenvectors only isolate the accounts of lowest degree.
    """
    affinity = (incidence @ incidence.T).toarray()
    np.fill_diagonal(affinity, 0)
    for _ in range(NORMALISATION_ITERATIONS):
        scale = np.sqrt(affinity.sum(axis=1).clip(1e-12))
        affinity /= np.outer(scale, scale)
    return np.diag(affinity.sum(axis=1)) - affinity


def _fit_kmeans(points: np.ndarray, cluster_count: int, seed: int) -> KMeans:
    return KMeans(cluster_count, n_init=4, random_state=seed).fit(points)


def _count_distinct_rows(points: np.ndarray) -> int:
    return len(np.unique(points.round(6), axis=0))


def _sample_rows(points: np.ndarray, size: int, seed: int, method_name: str) -> np.ndarray:
    """Return up to `size` rows in random order, and log a message if any are omitted."""
    if len(points) > size:
        progress.log_message(
            f"Fitted {method_name} on a sample of {size:,} of the {len(points):,} accounts."
        )
    return points[np.random.default_rng(seed).permutation(len(points))[:size]]
