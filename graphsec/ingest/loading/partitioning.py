"""Hash-partition the rows of a large load, so that rows that affect each other stay together.

The users come first, because every other table refers to them. A post is assigned with its
connected component in the graph of parents, quotes and aliases. Keys are hashed to save memory; a
collision only puts two components in one partition.
"""

import polars as pl

from graphsec.ingest.loading.key_lookup import look_up_values
from graphsec.schema.tables import COUNT, build_uid
from graphsec.utils.arrays import find_components

OVERSIZED = -1  # the partition index of the posts in a component that fits in no partition

# Duplicate rows have the same partition key.
PARTITION_KEYS = {
    "users": build_uid(),
    "follows": build_uid("source"),
    "posts": build_uid(),
    "checkins": build_uid("user"),
    "visits": build_uid("user"),
    "links": pl.min_horizontal(build_uid("id_a", "network_a"), build_uid("id_b", "network_b")),
    "labels": build_uid(),
}


def extract_post_edges(posts: pl.DataFrame) -> pl.DataFrame:
    """Return the hashed uids of each post, `a`, and of its parent, quoted post or alias, `b`."""
    aliases = posts.select("network", "id", "aliases").drop_nulls().explode("aliases")
    edges = [
        posts.select(a=build_uid(), b=build_uid("parent")),
        posts.select(a=build_uid(), b=build_uid("quotes")),
        aliases.select(a=build_uid(), b=build_uid("aliases")),
    ]
    return pl.concat(edges).drop_nulls().select(pl.all().hash())


class Partitioner:
    """Assigns rows to partitions.

    Args:
        post_edges: The results of `extract_post_edges` for all posts.
        user_partition_count: The number of partitions for the users table, which come first.
        other_partition_count: The number of partitions for the other tables.
        max_component_size: The number of posts above which a component is `OVERSIZED`.
    """

    def __init__(
        self,
        post_edges: list[pl.DataFrame],
        user_partition_count: int,
        other_partition_count: int,
        max_component_size: int,
    ) -> None:
        self._user_partition_count = user_partition_count
        self._other_partition_count = other_partition_count
        empty_edges = pl.DataFrame(schema={"a": pl.UInt64, "b": pl.UInt64})
        components = find_components(pl.concat([empty_edges, *post_edges]))
        is_oversized = pl.len().over("component") > max_component_size
        # A component's offset among the sorted posts, which balances the sizes of the partitions.
        offset = pl.col("component").rank("min").cast(COUNT) - 1
        index = user_partition_count + offset * other_partition_count // pl.len()
        self._post_partitions = components.select(
            "node", partition=pl.when(~is_oversized).then(index).otherwise(OVERSIZED)
        )

    def split_rows(self, table: str, rows: pl.DataFrame) -> list[tuple[int, pl.DataFrame]]:
        """Split the `rows` of `table` into pairs of a partition index and its rows."""
        keys = rows.select(PARTITION_KEYS[table].hash()).to_series()
        if table == "users":
            indices = (keys % self._user_partition_count).cast(COUNT)
        else:
            indices = self._user_partition_count + (keys % self._other_partition_count).cast(COUNT)
        if table in ("posts", "labels"):
            component_indices = look_up_values(keys, self._post_partitions, "node", "partition")
            indices = component_indices.fill_null(indices)
        groups = rows.with_columns(_partition=indices).partition_by(
            "_partition", as_dict=True, include_key=False
        )
        return [(index, group) for (index,), group in groups.items()]
