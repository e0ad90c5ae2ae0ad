"""Plan the posts, with their authors, parents, quotes, links and hashtags."""

import polars as pl

from graphsec.ingest.loading.affected_posts import AffectedPosts
from graphsec.ingest.loading.aliases import AliasResolver
from graphsec.ingest.loading.key_lookup import (
    exclude_rows,
    is_in,
    look_up_nodes,
    look_up_values,
    select_rows,
)
from graphsec.ingest.loading.planner import IS_NEW, Planner
from graphsec.ingest.loading.record_diff import (
    convert_to_records,
    find_changed_nodes,
    merge_stored_records,
)
from graphsec.ingest.loading.record_merge import ColumnGroup
from graphsec.ingest.loading.trees import keep_inferred_parents, plan_trees
from graphsec.schema import graph_model
from graphsec.schema.tables import build_uid

SET_COLUMNS = ("links", "hashtags", "aliases")  # merged as the union over all rows

# The precedence of parents is: recorded, parsed from the text, inferred, none.
_BASIS_RANK = pl.col("basis").replace_strict({"text": 2, "inferred": 1}, default=3)
COLUMN_GROUPS = (
    ColumnGroup(("parent", "basis", "kind"), pl.col("parent").is_not_null() * _BASIS_RANK),
    ColumnGroup(("media", "media_titles")),
)


def plan_posts(
    planner: Planner, rows: pl.DataFrame, references: pl.DataFrame, users: pl.DataFrame
) -> int:
    """Plan the posts table, and a placeholder for each other `network` and `id` in `references`.

    Returns:
        The number of `rows` with new data.
    """
    rows = _convert_to_post_records(rows)
    records = rows.drop(SET_COLUMNS)
    referenced_uids = references.select(build_uid()).to_series()
    aliases = AliasResolver(planner, rows)
    affected = AffectedPosts(planner.reader, records.schema, aliases)
    posts = _add_affected_posts(planner, records, referenced_uids, affected, aliases)
    posts = _add_placeholders(planner, posts, referenced_uids, aliases)
    stored_posts, stored_edges = affected.posts, affected.edges
    posts = planner.assign_node_ids(posts.sort("uid"), stored_posts)
    posts = posts.with_columns(_parent=look_up_nodes(pl.col("_parent"), posts))
    reparented_nodes = find_changed_nodes(posts, stored_posts, ["parent"])
    posts = keep_inferred_parents(posts, stored_edges, reparented_nodes)

    changed_nodes = find_changed_nodes(posts, stored_posts, records.columns)
    changed_posts = select_rows(posts, "_node", changed_nodes)
    planner.diff.updated_nodes[graph_model.POST] = changed_posts.select("_node", *records.columns)
    planner.diff.edited_posts = find_changed_nodes(posts, stored_posts, ["text"])
    revised_nodes = find_changed_nodes(posts, stored_posts, ["author", "missing"])
    posts = plan_trees(planner, posts, stored_edges, revised_nodes)
    planner.diff.created_nodes[graph_model.POST] = posts.filter(IS_NEW)

    input_posts = posts.filter("_is_input")
    _plan_quotes(planner, posts)
    _plan_authors(planner, input_posts.drop_nulls("author"), users)
    updated_nodes = pl.concat([changed_nodes, _plan_links_and_hashtags(planner, rows, input_posts)])
    duplicates = exclude_rows(input_posts.filter(~IS_NEW), "_node", updated_nodes)
    return len(input_posts) - len(duplicates)


def _convert_to_post_records(rows: pl.DataFrame) -> pl.DataFrame:
    return (
        convert_to_records(rows)
        .with_columns(
            pl.col("missing").fill_null(False),
            # To save space, the post omits the default basis. Its edge always has one.
            pl.col("basis").replace("recorded", None),
            position=pl.when(pl.col("lat").is_not_null()).then(pl.concat_list("lat", "lon")),
        )
        .drop("lat", "lon")
    )


def _add_affected_posts(
    planner: Planner,
    records: pl.DataFrame,
    referenced_uids: pl.Series,
    affected: AffectedPosts,
    aliases: AliasResolver,
) -> pl.DataFrame:
    """Fill `affected`, and return the merged `records` followed by the other affected posts.

    `_is_input` marks the merged records. `_resolve_quotes` marks the posts whose quotes are
    planned. Ancestors are excluded: their quotes cannot change, and could reach the entire graph.
    """
    affected.add_uids(pl.concat([records["uid"], aliases.affected_uids]))
    stored_records = select_rows(affected.posts, "uid", records["uid"])
    records = merge_stored_records(planner.reader, records, stored_records, COLUMN_GROUPS)
    new_timestamps = look_up_values(stored_records["uid"], records, "uid", "created_at")
    redated_uids = stored_records.filter(pl.col("created_at").ne_missing(new_timestamps))["uid"]
    child_nodes = affected.add_children(pl.concat([redated_uids, aliases.affected_uids]))
    children = select_rows(affected.posts, "_node", child_nodes)
    aliases.fetch_aliases(records.filter("missing")["uid"])
    references = [
        records.select(build_uid("parent")),
        records.select(build_uid("quotes")),
        children.select(build_uid("quotes")),
    ]
    affected.add_references(pl.concat(references).to_series())
    affected.add_uids(referenced_uids)
    affected.add_recorded_parents()
    other_posts = exclude_rows(affected.posts, "_node", stored_records["_node"])
    other_posts = other_posts.with_columns(
        _is_input=False, _resolve_quotes=is_in(other_posts["_node"], child_nodes)
    )
    records = records.with_columns(_is_input=True, _resolve_quotes=True)
    return pl.concat([records, other_posts.drop("_node")], how="vertical_relaxed")


def _add_placeholders(
    planner: Planner, posts: pl.DataFrame, referenced_uids: pl.Series, aliases: AliasResolver
) -> pl.DataFrame:
    """Add the uids `_parent` and `_quoted`, and a placeholder for each uid that `posts` lacks."""
    # A placeholder whose uid has become an alias loses its edges, and is then deleted as unused.
    keeps_edges = ~pl.col("missing") | (aliases.resolve_uids(pl.col("uid")) == pl.col("uid"))
    quoted_uid = aliases.resolve_uids(build_uid("quotes"))
    posts = posts.with_columns(
        _parent=pl.when(keeps_edges).then(aliases.resolve_uids(build_uid("parent"))),
        _quoted=pl.when(keeps_edges, "_resolve_quotes").then(quoted_uid),
    )
    uids = pl.concat([posts["_parent"], posts["_quoted"], referenced_uids]).drop_nulls().unique()
    placeholders = uids.to_frame("uid").join(posts, on="uid", how="anti")
    uid_fields = pl.col("uid").str.splitn(":", 2).struct.rename_fields(["network", "id"])
    placeholders = placeholders.with_columns(uid_fields.struct.unnest(), missing=True)
    planner.notes["posts referenced but absent, stored as :Missing"] += len(placeholders)
    return pl.concat([posts, placeholders], how="diagonal")


def _plan_authors(planner: Planner, posts: pl.DataFrame, users: pl.DataFrame) -> None:
    """Plan `POSTED`. A merged post can keep a stored author that is not in `users`."""
    edges = posts.select(
        uid=build_uid("author"), _start=look_up_nodes(build_uid("author"), users), _end="_node"
    )
    unresolved_uids = edges.filter(pl.col("_start").is_null())["uid"].unique()
    stored_users = planner.reader.find_nodes(graph_model.USER, unresolved_uids)
    author_node = pl.col("_start").fill_null(look_up_nodes(pl.col("uid"), stored_users))
    planner.ensure_relationships(graph_model.POSTED, edges.select(author_node, "_end").drop_nulls())


def _plan_quotes(planner: Planner, posts: pl.DataFrame) -> None:
    quoting_posts = posts.filter("_resolve_quotes", pl.col("quotes").is_not_null())
    edges = quoting_posts.select(_start="_node", _end=look_up_nodes(pl.col("_quoted"), posts))
    edges = edges.filter(pl.col("_start") != pl.col("_end"))
    planner.ensure_relationships(graph_model.QUOTES, edges, anchors=quoting_posts["_node"])


def _plan_links_and_hashtags(
    planner: Planner, rows: pl.DataFrame, posts: pl.DataFrame
) -> pl.Series:
    """Plan `LINKS_TO` and `TAGGED`, and return the start node of each new relationship."""
    domain = pl.col("uid").str.extract(r"^\w+://([^/?#:]+)")
    start_nodes = []
    for column, node_type, relationship_type, properties in (
        ("links", graph_model.LINK, graph_model.LINKS_TO, {"url": "uid", "domain": domain}),
        ("hashtags", graph_model.HASHTAG, graph_model.TAGGED, {"name": "uid"}),
    ):
        pairs = rows.select(post="uid", uid=column).drop_nulls().explode("uid")
        targets = planner.ensure_nodes(node_type, pairs.select("uid", **properties))
        edges = pairs.select(
            _start=look_up_nodes(pl.col("post"), posts), _end=look_up_nodes(pl.col("uid"), targets)
        )
        start_nodes.append(planner.ensure_relationships(relationship_type, edges)["_start"])
    return pl.concat(start_nodes)
