"""Four sparse views of a forwarding tree: root text, reply text, root author and participants."""

from dataclasses import dataclass, field
from typing import Self
from zlib import crc32

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from graphsec.labels.models.base import Reasons
from graphsec.labels.models.graph.tree_dataset import TreeDataset
from graphsec.text.features import MAX_CHARACTERS, TextFeatures
from graphsec.text.tokenisation import tokenise_text

# The last two names are reasons in `Graph.why`. Saved models depend on the order.
VIEWS = ("root", "replies", "the author", "who took part")
ROOT_VIEW, REPLY_VIEW, AUTHOR_VIEW, PARTICIPANT_VIEW = VIEWS
MIN_REPLY_DOCUMENT_FRACTION = 0.007  # of the trees; rarer n-grams cost time without benefit


@dataclass
class TreeVectoriser:
    """The columns of each view. Accounts are stored as sorted CRC-32 hashes of their uids."""

    root_features: TextFeatures = field(metadata={"stored_key": "root"})
    reply_features: TextFeatures = field(metadata={"stored_key": "replies"})
    author_hashes: np.ndarray = field(metadata={"stored_key": "authors"})
    participant_hashes: np.ndarray = field(metadata={"stored_key": "crowd"})

    @classmethod
    def fit(cls, trees: TreeDataset) -> Self:
        texts = concatenate_texts(trees)
        participants, tree_counts = np.unique(_hash_authors(trees.posts)[1], return_counts=True)
        min_tree_count = max(2, int(MIN_REPLY_DOCUMENT_FRACTION * len(trees)))
        return cls(
            TextFeatures.fit(texts[ROOT_VIEW]),
            TextFeatures.fit(texts[REPLY_VIEW], min_tree_count),
            np.unique(_hash_authors(trees.roots)[1]),
            participants[tree_counts > 1],
        )

    def transform(self, trees: TreeDataset) -> list[csr_matrix]:
        """Return a matrix for each of `VIEWS`, with a row per tree."""
        texts = concatenate_texts(trees)
        return [
            self.root_features.transform(texts[ROOT_VIEW]),
            self.reply_features.transform(texts[REPLY_VIEW]),
            _encode_authors(trees.roots, self.author_hashes, len(trees)),
            _encode_authors(trees.posts, self.participant_hashes, len(trees)),
        ]


def concatenate_texts(trees: TreeDataset) -> pl.DataFrame:
    """Return each tree's root text, and the concatenation of its other distinct texts."""
    return trees.posts.group_by("tree", maintain_order=True).agg(
        pl.col("text").first().alias(ROOT_VIEW),
        pl.col("text").unique(maintain_order=True).slice(1).str.join(" ").alias(REPLY_VIEW),
    )


def attribute_to_words(text: str, features: TextFeatures, weights: np.ndarray) -> Reasons:
    """Divide each n-gram's contribution to a linear score among the words that contain it."""
    words = list(dict.fromkeys(tokenise_text(text[:MAX_CHARACTERS])))
    contributions = features.transform(pl.Series([text])).toarray()[0] * weights
    incidence = features.transform(pl.Series(words, dtype=pl.String)).sign()
    word_counts = np.asarray(incidence.sum(axis=0)).ravel().clip(1)
    return list(zip(words, (incidence @ (contributions / word_counts)).tolist(), strict=True))


def _hash_authors(posts: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the tree index and the author hash of each distinct (tree, author) pair."""
    pairs = posts.filter(pl.col("author") != "").select("tree", "author").unique()
    hashes = np.fromiter((crc32(uid.encode()) for uid in pairs["author"]), np.uint32, len(pairs))
    return pairs["tree"].to_numpy().astype(int), hashes


def _encode_authors(posts: pl.DataFrame, column_hashes: np.ndarray, tree_count: int) -> csr_matrix:
    """Return an L2-normalised multi-hot row per tree, of the authors in `column_hashes`."""
    rows, hashes = _hash_authors(posts)
    has_column = np.isin(hashes, column_hashes)
    rows, columns = rows[has_column], np.searchsorted(column_hashes, hashes[has_column])
    values = 1 / np.sqrt(np.bincount(rows)[rows], dtype=np.float32)
    return csr_matrix((values, (rows, columns)), shape=(tree_count, len(column_hashes)))
