"""Cluster posts by k-means on their binary TF-IDF vectors."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, vstack
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from graphsec.analysis.behaviour.tfidf import TermStatistics, explode_terms
from graphsec.schema.tables import TEXT

CLUSTER_COUNT = 8
MIN_POST_COUNT = 10 * CLUSTER_COUNT
VOCABULARY_SIZE = 2_000
SAMPLE_SIZE = 10_000
TERMS_PER_NAME = 3


def cluster_posts(term_statistics: TermStatistics, seed: int) -> pl.DataFrame:
    """Return each `post` that contains a frequent term, with the name of its `post_cluster`.

    The name lists the terms whose weights in the cluster's centroid most exceed their means. The
    result is empty if there are fewer than `MIN_POST_COUNT` such posts.
    """
    vocabulary = term_statistics.terms.head(VOCABULARY_SIZE).select("term").with_row_index("column")
    post_chunks, matrices = [], []
    for sentences in term_statistics.sentence_chunks:
        posts, matrix = _build_term_matrix(sentences, vocabulary)
        if len(posts):
            post_chunks.append(posts)
            matrices.append(matrix)
    post_count = sum(map(len, post_chunks))
    if post_count < MIN_POST_COUNT:
        return pl.DataFrame(schema={"post": pl.UInt32, "post_cluster": TEXT})
    idf = diags_array(np.log(post_count / sum(matrix.sum(axis=0) for matrix in matrices)) + 1)

    sample_rows = np.random.default_rng(seed).permutation(post_count)[:SAMPLE_SIZE]
    sample = normalize(vstack(matrices)[sample_rows] @ idf)
    model = KMeans(CLUSTER_COUNT, max_iter=30, random_state=seed).fit(sample)
    weight_sums, labels = np.zeros(len(vocabulary)), []
    for matrix in matrices:
        vectors = normalize(matrix @ idf)
        weight_sums += vectors.sum(axis=0)
        labels.append(model.predict(vectors))
    top_columns = np.argsort(weight_sums / post_count - model.cluster_centers_)[:, :TERMS_PER_NAME]
    names = pl.Series([", ".join(vocabulary["term"].gather(columns)) for columns in top_columns])
    return pl.DataFrame(
        {"post": np.concatenate(post_chunks), "post_cluster": names.gather(np.concatenate(labels))}
    )


def _build_term_matrix(
    sentences: pl.DataFrame, vocabulary: pl.DataFrame
) -> tuple[np.ndarray, csr_array]:
    """Return the posts that contain a term of `vocabulary`, and their Boolean post-term matrix."""
    entries = explode_terms(sentences, "post").join(vocabulary, on="term")
    posts, rows = np.unique(entries["post"], return_inverse=True)
    indices = rows.astype(np.int32), entries["column"].cast(pl.Int32).to_numpy()
    return posts, csr_array((np.ones(len(entries), bool), indices), (len(posts), len(vocabulary)))
