"""Read the stored posts that a load can affect, so that its trees can be planned correctly.

These are the posts that the load refers to, all their ancestors, and the children of those whose
timestamp or identity it changes. The rest of the graph is never read.
"""

import polars as pl

from graphsec.ingest.loading.aliases import AliasResolver
from graphsec.ingest.loading.graph_reader import GraphReader
from graphsec.ingest.loading.key_lookup import is_in, select_rows
from graphsec.ingest.loading.record_diff import read_stored_records
from graphsec.schema import graph_model
from graphsec.schema.tables import COUNT, POSTS, TEXT, build_uid


class AffectedPosts:
    """A set of stored posts that is closed under the ancestor relation.

    Attributes:
        posts: Their records, with `_node` and the columns of `schema`.
        edges: Their outgoing `FORWARDS` relationships.
    """

    def __init__(self, reader: GraphReader, schema: pl.Schema, aliases: AliasResolver) -> None:
        self._reader = reader
        self._schema = schema
        self._aliases = aliases
        self._queried_uids = pl.Series("uid", [], TEXT)
        self.posts = self._read_posts([])
        self.edges = self._read_edges([])

    def add_uids(self, uids: pl.Series) -> None:
        """Add the stored posts that have these `uids`."""
        if self._reader.is_empty:
            return
        visited_uids = pl.concat([self._queried_uids, self.posts["uid"]])
        uids = uids.filter(~is_in(uids, visited_uids)).unique().alias("uid")
        self._queried_uids = pl.concat([self._queried_uids, uids])
        self.add_nodes(self._reader.find_nodes(graph_model.POST, uids)["_node"])

    def add_references(self, references: pl.Series) -> None:
        """Add the stored posts for `references`, each of which is the uid of a post or an alias."""
        references = references.drop_nulls().unique()
        self._aliases.fetch_aliases(references)
        self.add_uids(pl.select(self._aliases.resolve_uids(pl.lit(references))).to_series())

    def add_nodes(self, nodes: pl.Series) -> None:
        """Add the posts that have these node ids, and their ancestors."""
        visited = set(self.posts["_node"])
        frontier = set(nodes) - visited
        added_nodes: list[int] = []
        edges = [self.edges]
        while frontier:
            visited |= frontier
            added_nodes += frontier
            edges.append(self._read_edges(list(frontier)))
            parents = pl.Series(list(set(edges[-1]["_end"]) - visited), dtype=COUNT)
            ancestors = self._reader.read_related_nodes("loading/get_ancestors", parents)
            frontier = set(ancestors) - visited
        self.posts = pl.concat([self.posts, self._read_posts(added_nodes)], how="vertical_relaxed")
        self.edges = pl.concat(edges)

    def add_children(self, uids: pl.Series) -> pl.Series:
        """Add the posts that forward or quote those with these `uids`; return their node ids."""
        parents = select_rows(self.posts, "uid", uids)["_node"]
        children = self._reader.read_related_nodes("loading/get_children", parents)
        self.add_nodes(children)
        return children

    def add_recorded_parents(self) -> None:
        """Add each `parent` that no edge leads to, as where a cycle was cut, to a fixed point."""
        checked_count = 0
        while checked_count < len(self.posts):
            unchecked_posts, checked_count = self.posts[checked_count:], len(self.posts)
            self.add_references(unchecked_posts.select(build_uid("parent")).to_series())

    def _read_posts(self, nodes: list[int]) -> pl.DataFrame:
        node_ids = pl.Series(nodes, dtype=COUNT)
        return read_stored_records(self._reader, graph_model.POST, POSTS, node_ids, self._schema)

    def _read_edges(self, nodes: list[int]) -> pl.DataFrame:
        node_ids = pl.Series(nodes, dtype=COUNT)
        return self._reader.read_relationships(graph_model.FORWARDS, node_ids, {"basis": TEXT})
