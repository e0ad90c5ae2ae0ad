"""Convert a subgraph to the standard tables, from which a load reproduces the same graph."""

from collections.abc import Iterator

import polars as pl

from graphsec.exports.attributes import LATITUDE, LONGITUDE
from graphsec.exports.subgraph import Subgraph
from graphsec.schema.graph_model import POINT, RESERVED_PROPERTY
from graphsec.schema.tables import (
    BOOLEAN,
    LABELS,
    LINKS,
    NUMBER,
    POSTS,
    TABLES,
    TEXT,
    TEXTS,
    TIME,
    USERS,
    Table,
)
from graphsec.schema.tasks import PROPERTY_SUFFIXES, TASKS, Task

# The type of each `<task>_<suffix>` property, by suffix.
TASK_PROPERTY_TYPES: dict[str, pl.DataType] = {
    **dict.fromkeys(PROPERTY_SUFFIXES, TEXT),
    "score": NUMBER,
    "observed_at": TIME,
    "verdict_at": TIME,
}


def build_standard_tables(subgraph: Subgraph) -> dict[str, pl.LazyFrame]:
    """Return each table by name, with all of its standard columns and then its custom columns."""
    tables = {
        "users": _build_users_table(subgraph),
        "follows": _build_follows_table(subgraph),
        "posts": _build_posts_table(subgraph),
        "checkins": build_checkins_table(subgraph),
        "visits": _build_visits_table(subgraph),
        "links": _build_links_table(subgraph),
        "labels": pl.concat([pl.LazyFrame(schema=LABELS.columns), *_iter_label_frames(subgraph)]),
    }
    return {name: _select_table_columns(rows, TABLES[name]) for name, rows in tables.items()}


def build_checkins_table(subgraph: Subgraph) -> pl.LazyFrame:
    checkins = subgraph.scan_nodes("Checkin", at=TIME, position=POINT)
    return (
        subgraph.scan_edges("CHECKED_IN")
        .join(checkins, left_on="_end", right_on="_node", maintain_order="left")
        .select(
            network=_extract_network("source"),
            user=_extract_id("source"),
            time="at",
            lat=LATITUDE,
            lon=LONGITUDE,
        )
    )


def get_task_schema(task: Task) -> dict[str, pl.DataType]:
    """Return the name and type of each node property that `task` stores."""
    return {f"{task.name}_{suffix}": dtype for suffix, dtype in TASK_PROPERTY_TYPES.items()}


def alias_task_columns(task: Task) -> dict[str, str]:
    """Map each suffix to its property of `task`, for `select` or `with_columns`."""
    return {suffix: f"{task.name}_{suffix}" for suffix in TASK_PROPERTY_TYPES}


def _extract_network(uid_column: str) -> pl.Expr:
    return pl.col(uid_column).str.extract("^([^:]*)")


def _extract_id(uid_column: str) -> pl.Expr:
    return pl.col(uid_column).str.replace("^[^:]*:", "")


def _select_table_columns(rows: pl.LazyFrame, table: Table) -> pl.LazyFrame:
    names = rows.collect_schema().names() if table.has_custom_columns else []
    # Omit internal columns, node labels (capitalised) and results that an analysis can recompute.
    custom_columns = [
        name
        for name in sorted(names)
        if name not in table.columns
        and not (name[0] == "_" or name[0].isupper() or RESERVED_PROPERTY.match(name))
    ]
    return rows.select(*table.columns, *custom_columns)


def _build_users_table(subgraph: Subgraph) -> pl.LazyFrame:
    users = subgraph.scan_nodes("User", **USERS.columns, observed=TEXT)
    return users.with_columns(value_times="observed")


def _build_follows_table(subgraph: Subgraph) -> pl.LazyFrame:
    return subgraph.scan_edges("FOLLOWS").select(
        network=_extract_network("source"),
        source=_extract_id("source"),
        target=_extract_id("target"),
    )


def _build_posts_table(subgraph: Subgraph) -> pl.LazyFrame:
    posts = subgraph.scan_nodes(
        "Post", **POSTS.columns, observed=TEXT, position=POINT, Missing=BOOLEAN
    )
    aliases = subgraph.scan_nodes("Alias", post=TEXT)
    items_by_column = {
        "links": subgraph.scan_edges("LINKS_TO").select(uid="source", item="target"),
        "hashtags": subgraph.scan_edges("TAGGED").select(uid="source", item="target"),
        "aliases": aliases.select(uid="post", item=_extract_id("uid")),
    }
    for column, items in items_by_column.items():
        item_lists = items.group_by("uid").agg(pl.col("item").sort().alias(column))
        posts = posts.drop(column).join(item_lists, on="uid", how="left", maintain_order="left")
    return posts.with_columns(
        # A null list, unlike an empty one, would make a load extract the items from the text.
        pl.col("links", "hashtags").fill_null(pl.lit([], TEXTS)),
        basis=pl.when(pl.col("parent").is_not_null()).then(pl.col("basis").fill_null("recorded")),
        lat=LATITUDE,
        lon=LONGITUDE,
        missing="Missing",
        value_times="observed",
    )


def _build_visits_table(subgraph: Subgraph) -> pl.LazyFrame:
    return subgraph.scan_edges("VISITED", at=TIME, url=TEXT).select(
        "url",
        network=_extract_network("source"),
        user=_extract_id("source"),
        time="at",
        category="target",
    )


def _build_links_table(subgraph: Subgraph) -> pl.LazyFrame:
    return subgraph.scan_edges("SAME_AS", **LINKS.optional).with_columns(
        network_a=_extract_network("source"),
        id_a=_extract_id("source"),
        network_b=_extract_network("target"),
        id_b=_extract_id("target"),
    )


def _iter_label_frames(subgraph: Subgraph) -> Iterator[pl.LazyFrame]:
    """Yield each task's verdicts, then its predictions, including those that are overridden."""
    for task in TASKS.values():
        node_type = "User" if task.labels_users else "Post"
        nodes = subgraph.scan_nodes(node_type, network=TEXT, id=TEXT, **get_task_schema(task))
        items = nodes.select("network", "id", task=pl.lit(task.name), **alias_task_columns(task))
        verdicts = items.with_columns(
            label="verdict",
            source=pl.lit("person"),
            score=pl.lit(None, NUMBER),
            model=pl.lit(None, TEXT),
            observed_at="verdict_at",
        )
        predictions = items.with_columns(
            label=pl.when(pl.col("verdict").is_null()).then("label").otherwise("predicted"),
            source=pl.lit("model"),
        )
        for rows in (verdicts, predictions):
            yield rows.select(*LABELS.columns).drop_nulls("label")
