"""The input of the rumour models: forwarding trees, and the profiles of their roots' authors.

Timestamps and post ids leak the label in rumour corpora, so they are not read. The query uses them
only to order the posts.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import polars as pl

from graphsec.labels.models.base import Model
from graphsec.store import Store
from graphsec.store.batches import iter_nodes

POST_SCHEMA = {
    "root": pl.Int64(),
    "node": pl.Int64(),
    "parent": pl.Int64(),
    "kind": pl.String(),
    "text": pl.String(),
    "author": pl.String(),
}
PROFILE_SCHEMA = dict.fromkeys(("followers", "following", "posts", "verified"), pl.Float64())
READ_BATCH_SIZE = 200  # trees


@dataclass
class TreeDataset:
    """A sequence of forwarding trees.

    Attributes:
        posts: The posts, grouped by tree, root first. `tree` is the tree's index, and `parent` is
            a row index, or null for a root.
        profiles: A row per tree, for the author of its root.
    """

    posts: pl.DataFrame
    profiles: pl.DataFrame

    @classmethod
    def from_frames(cls, posts: pl.DataFrame, profiles: pl.DataFrame) -> Self:
        """Convert the node ids in `posts` to indices. If a parent is absent, use the root."""
        posts = posts.with_row_index("row").with_columns(tree=pl.col("root").rle_id())
        parents = posts.select("tree", parent="node", parent_row="row")
        posts = posts.join(parents, on=["tree", "parent"], how="left", maintain_order="left")
        parent_row = pl.col("parent_row").fill_null(pl.col("row").min().over("tree"))
        parent = pl.when(pl.col("node") != pl.col("root")).then(parent_row)
        return cls(posts.select("tree", "kind", "text", "author", parent=parent), profiles)

    def __len__(self) -> int:
        return len(self.profiles)

    @property
    def roots(self) -> pl.DataFrame:
        return self.posts.filter(pl.col("parent").is_null())

    @property
    def offsets(self) -> np.ndarray:
        """The first row of each tree, followed by the number of rows."""
        return np.append(self.posts["parent"].is_null().arg_true(), len(self.posts)).astype(int)

    def compute_statistics(self) -> pl.DataFrame:
        """Return log(1 + x) of each tree's structural statistics and its author's profile.

        The column names are reasons in `Graph.why`, and saved models depend on their order.
        """
        parent, length = pl.col("parent"), pl.col("text").str.len_chars()
        structure = self.posts.group_by("tree", maintain_order=True).agg(
            pl.len().alias("posts in the tree"),
            parent.n_unique().alias("posts that were forwarded"),
            (parent.n_unique() / pl.len()).alias("share of posts that were forwarded"),
            (parent == parent.min()).mean().alias("share that forward the root itself"),
            (pl.col("kind") == "reply").mean().alias("share of replies"),
            (length == 0).mean().alias("share without text"),
            length.filter(length > 0).mean().alias("length of texts"),
            (pl.col("author").n_unique() / pl.len()).alias("accounts per post"),
        )
        profiles = self.profiles.select(pl.all().name.prefix("author: "))
        statistics = structure.drop("tree").hstack(profiles)
        return statistics.select(pl.all().cast(pl.Float64).clip(0).log1p())


class TreeModel(Model[TreeDataset]):
    """A model of forwarding trees. For early detection, it can read only each tree's start."""

    optional_settings = ("first_minutes", "first_posts")
    reads_neighbours = True
    chunk_size = 1_000
    max_posts: ClassVar[int]  # per tree, earliest first; bounds the time and the memory

    def read_inputs(self, store: Store, items: pl.DataFrame) -> TreeDataset:
        roots = items["node"]
        posts = iter_nodes(
            store,
            "labels/features/get_tree_posts",
            POST_SCHEMA,
            roots,
            READ_BATCH_SIZE,
            max_minutes=self.settings.first_minutes,
            max_posts=min(self.max_posts, self.settings.first_posts or self.max_posts),
        )
        profiles = iter_nodes(store, "labels/features/get_author_profiles", PROFILE_SCHEMA, roots)
        return TreeDataset.from_frames(pl.concat(posts), pl.concat(profiles))
