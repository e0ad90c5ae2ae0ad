"""Alternative ids by which a child may refer to a post, such as a Mastodon server's local id."""

import polars as pl

from graphsec.ingest.loading.key_lookup import is_in, select_rows
from graphsec.ingest.loading.planner import IS_NEW, Planner
from graphsec.schema import graph_model
from graphsec.schema.tables import TEXT, build_uid

ALIAS_SCHEMA = {"uid": TEXT, "post": TEXT}


class AliasResolver:
    """Plans the aliases in `posts`, and resolves uids through those and the stored aliases.

    Attributes:
        affected_uids: The uids of the posts whose children may now belong to another post.
    """

    def __init__(self, planner: Planner, posts: pl.DataFrame) -> None:
        self._reader = planner.reader
        input_aliases = (
            posts.filter(~pl.col("missing"), pl.col("aliases").is_not_null())
            .select("network", "aliases", post="uid")
            .explode("aliases")
            .select("post", uid=build_uid("aliases"))
            .filter(pl.col("uid") != pl.col("post"))
        )
        stored_aliases = self._read_aliases(input_aliases["uid"].unique())
        # If two posts have one alias, it resolves to the smaller uid, whatever the order of loads.
        candidates = pl.concat([input_aliases, stored_aliases.select("post", "uid")])
        self._mapping = candidates.group_by("uid").agg(pl.col("post").min())
        aliases = planner.assign_node_ids(self._mapping.sort("uid"), stored_aliases)
        reassigned = stored_aliases.join(aliases, on=["uid", "post"], how="anti")
        diff = planner.diff
        diff.created_nodes[graph_model.ALIAS] = aliases.filter(IS_NEW)
        diff.updated_nodes[graph_model.ALIAS] = select_rows(aliases, "uid", reassigned["uid"])
        self.affected_uids = pl.concat([aliases["uid"], reassigned["post"]]).unique()

    def fetch_aliases(self, uids: pl.Series) -> None:
        """Read the stored aliases among `uids`, so that `resolve_uids` can resolve them."""
        new_aliases = self._read_aliases(uids.filter(~is_in(uids, self._mapping["uid"])))
        self._mapping = pl.concat([self._mapping, new_aliases.select(*ALIAS_SCHEMA)])

    def resolve_uids(self, uids: pl.Expr) -> pl.Expr:
        """Replace each alias in `uids` with the uid of its post."""
        if self._mapping.is_empty():
            return uids
        return uids.replace(self._mapping["uid"], self._mapping["post"])

    def _read_aliases(self, uids: pl.Series) -> pl.DataFrame:
        nodes = self._reader.find_nodes(graph_model.ALIAS, uids)["_node"]
        return self._reader.read_records(graph_model.ALIAS, nodes, ALIAS_SCHEMA)
