"""The graph of posts, with edges for authors, links, hashtags, forwarding and similar text.

The number of edges of each type is linear in the number of posts: posts that have a common author,
link or hashtag form a chain in time order, not a clique.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, csr_matrix

from graphsec import progress
from graphsec.labels.models.graph.adjacency import (
    Adjacencies,
    build_undirected_adjacency,
    find_row_indices,
)
from graphsec.store import Store
from graphsec.store.batches import iter_nodes
from graphsec.text.features import WORD_BUCKET_COUNT, TextFeatures

POST_SCHEMA = {
    "node": pl.Int64(),
    "text": pl.String(),
    "author": pl.List(pl.Int64),
    "parent": pl.List(pl.Int64),
    "links": pl.List(pl.Int64),
    "hashtags": pl.List(pl.Int64),
}
CHAIN_EDGES = {
    "author": "posts by the same author",
    "links": "posts with the same link",
    "hashtags": "posts with the same hashtag",
}
PARENT_EDGES = "the post that it forwards"
CHILD_EDGES = "posts that forward it"
SIMILARITY_EDGES = "posts near in time and wording"
EDGE_TYPE_COUNT = len(CHAIN_EDGES) + 3

CHAIN_WINDOW = 4  # the number of a post's neighbours in each direction of a chain
SIMILARITY_BLOCK_SIZE = 2_000  # the number of consecutive posts whose texts are compared
NEAREST_NEIGHBOUR_COUNT = 20
MIN_COSINE = 0.05
MAX_DOCUMENT_FRACTION = 0.2  # of a block's posts; more frequent words are ignored


@dataclass
class PostGraph:
    """All posts in time order. `texts` and `adjacencies` have a row per node id in `nodes`."""

    nodes: np.ndarray
    texts: pl.Series
    adjacencies: Adjacencies

    @classmethod
    def from_frame(cls, posts: pl.DataFrame) -> Self:
        """Build the graph from `POST_SCHEMA` rows in time order, whose lists contain node ids."""
        posts, nodes = posts.with_row_index("row"), posts["node"].to_numpy()
        adjacencies = {name: _build_chains(posts, column) for column, name in CHAIN_EDGES.items()}
        forwards = _explode_keys(posts, "parent").filter(pl.col("key").is_in(nodes))
        indices = forwards["row"].to_numpy(), find_row_indices(forwards["key"].to_numpy(), nodes)
        parents = csr_array((np.ones(len(forwards), np.float32), indices), (len(posts),) * 2)
        texts = posts["text"].fill_null("")
        adjacencies |= {
            PARENT_EDGES: parents,
            CHILD_EDGES: parents.T.tocsr(),
            SIMILARITY_EDGES: _build_similarity_graph(texts),
        }
        return cls(nodes, texts, adjacencies)


def read_post_graph(store: Store) -> PostGraph:
    nodes = store.read_columns("labels/features/get_post_nodes", {"node": pl.Int64}).to_series()
    batches = iter_nodes(store, "labels/features/get_post_edges", POST_SCHEMA, nodes)
    return PostGraph.from_frame(pl.concat([pl.DataFrame(schema=POST_SCHEMA), *batches]))


def _explode_keys(posts: pl.DataFrame, column: str) -> pl.DataFrame:
    """Return a (`row`, `key`) pair for each element of the list `column`."""
    return posts.filter(pl.col(column).list.len() > 0).select("row", key=column).explode("key")


def _build_chains(posts: pl.DataFrame, column: str) -> csr_array:
    """Connect each post to the next `CHAIN_WINDOW` posts that have the same key in `column`."""
    rows, keys = _explode_keys(posts, column).sort("key", "row").to_numpy().T
    earlier = [np.flatnonzero(keys[lag:] == keys[:-lag]) for lag in range(1, CHAIN_WINDOW + 1)]
    later = [indices + lag for lag, indices in enumerate(earlier, 1)]
    sources, targets = rows[np.concatenate(earlier)], rows[np.concatenate(later)]
    return build_undirected_adjacency(sources, targets, len(posts))


def _build_similarity_graph(texts: pl.Series) -> csr_array:
    """Connect each post to its nearest neighbours by TF-IDF cosine, within its block."""
    rows = np.flatnonzero((texts != "").to_numpy())
    edges = [np.empty((2, 0), int)]
    blocks = np.array_split(rows, len(rows) // SIMILARITY_BLOCK_SIZE + 1) if len(rows) > 1 else []
    for block in progress.track_items(blocks, "Comparing texts"):
        vectors = _vectorise_rare_words(texts[block])
        cosines = (vectors @ vectors.T).toarray()
        np.fill_diagonal(cosines, 0)
        neighbour_count = min(NEAREST_NEIGHBOUR_COUNT, len(block) - 1)
        nearest = np.argpartition(-cosines, neighbour_count, axis=1)[:, :NEAREST_NEIGHBOUR_COUNT]
        posts, ranks = np.nonzero(np.take_along_axis(cosines, nearest, axis=1) >= MIN_COSINE)
        edges.append(block[np.stack([posts, nearest[posts, ranks]])])
    sources, targets = np.hstack(edges)
    return build_undirected_adjacency(sources, targets, len(texts))


def _vectorise_rare_words(texts: pl.Series) -> csr_matrix:
    """Return TF-IDF rows without character or frequent n-grams, so that products are sparse."""
    features = TextFeatures.fit(texts)
    document_counts = (1 + len(texts)) / np.exp(features.idf - 1) - 1
    max_count = max(MAX_DOCUMENT_FRACTION * len(texts), NEAREST_NEIGHBOUR_COUNT)
    is_kept = (features.buckets < WORD_BUCKET_COUNT) & (document_counts <= max_count)
    return TextFeatures(features.buckets[is_kept], features.idf[is_kept]).transform(texts)
