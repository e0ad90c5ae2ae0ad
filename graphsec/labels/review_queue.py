"""The review queue: a task's items by descending score, with near-duplicate posts collapsed."""

from dataclasses import replace

import polars as pl

from graphsec import progress
from graphsec.errors import InputError
from graphsec.labels import model_store
from graphsec.labels.explanation import summarise_reasons
from graphsec.labels.models.base import ITEM_SCHEMA
from graphsec.labels.stored import has_scores
from graphsec.options.review_queue import MAX_CANDIDATES, QueueOptions
from graphsec.schema.tables import BOOLEAN, NUMBER, TEXT, TIME
from graphsec.schema.tasks import Task, get_task
from graphsec.store import Store, lookup
from graphsec.text.near_duplicates import group_near_duplicates

# Higher than the threshold for cross-validation splits, because a false match hides a witness.
MIN_SIMILARITY = 0.75
REPOST_PREFIX = r"^(?i:rt) @(\w+)"

QUEUE_ITEM_SCHEMA = (
    ITEM_SCHEMA
    | dict.fromkeys(("network", "id", "url", "author", "verdict"), TEXT)
    | {"created_at": TIME, "has_unreliable_time": BOOLEAN, "is_repost": BOOLEAN, "score": NUMBER}
)
POST_COLUMNS = (
    *("network", "id", "score", "copies", "author"),
    *("created_at", "text", "url", "verdict"),
)
ITEM_COLUMNS = tuple(name for name in POST_COLUMNS if name != "copies")


def build_queue(store: Store, options: QueueOptions) -> pl.DataFrame:
    """Return the queue of `options.task`.

    Roots are not collapsed, since trees with the same text have separate scores and verdicts.
    """
    task = get_task(options.task)
    if task.items == "posts":
        return _build_post_queue(store, task, options)
    return _read_matches(store, task, options).select(ITEM_COLUMNS)


def collapse_duplicates(posts: pl.DataFrame) -> pl.DataFrame:
    """Return the earliest post of each near-duplicate group that has an `is_match` post.

    Each row has its group's maximum score, by which the rows are sorted. Reposts, and then posts
    with an unreliable time, rank last in their group. If the selected post starts with
    `RT @name`, its `author` is that name.
    """
    reposted_author = pl.col("text").str.extract(REPOST_PREFIX)
    return (
        posts.with_columns(group=group_near_duplicates(posts["text"], MIN_SIMILARITY))
        .sort(
            pl.col("is_repost") | reposted_author.is_not_null(),
            *("has_unreliable_time", "created_at", "network", "id"),
            nulls_last=True,
        )
        .with_columns(
            pl.col("score", "is_match").max().over("group"),
            pl.col("verdict").drop_nulls().first().over("group"),
            copies=pl.len().over("group").cast(pl.Int64) - 1,
            author=pl.coalesce(reposted_author, "author"),
        )
        .unique("group", keep="first", maintain_order=True)
        .filter("is_match")
        .sort("score", descending=True, maintain_order=True)
    )


def _build_post_queue(store: Store, task: Task, options: QueueOptions) -> pl.DataFrame:
    # Reviewed posts are read too, because a verdict on one copy applies to its group.
    posts = matches = _read_matches(
        store, task, replace(options, limit=MAX_CANDIDATES, reviewed=True)
    )
    if options.active_filters:
        # A group's earliest post need not match the filters.
        unfiltered = QueueOptions(task=task.name, limit=MAX_CANDIDATES, reviewed=True)
        posts = pl.concat([matches, _read_matches(store, task, unfiltered)])
    is_match = pl.col("node").is_in(matches["node"].implode())
    entries = (
        collapse_duplicates(
            posts.unique("node", maintain_order=True).with_columns(is_match=is_match)
        )
        .filter(pl.col("verdict").is_null() | options.reviewed)
        .head(options.limit)
    )
    if len(entries) < options.limit and len(matches) == MAX_CANDIDATES:
        progress.log_message(
            f"The queue covers the {MAX_CANDIDATES:,} highest-scoring posts; filter to see others."
        )
    if entries.is_empty() or not model_store.find_current_directory(store.directory, task):
        return entries.select(*POST_COLUMNS, why=pl.lit(None, TEXT))
    model = model_store.load_current_model(store.directory, task).model
    return entries.select(*POST_COLUMNS, why=summarise_reasons(store, model, entries))


def _read_matches(store: Store, task: Task, options: QueueOptions) -> pl.DataFrame:
    """Return the highest-scoring items that match `options`.

    Raises:
        InputError: No item has a score, or `options.event` does not exist.
    """
    matches = store.read_columns(
        "labels/list_queue_items",
        QUEUE_ITEM_SCHEMA,
        task=task.name,
        items=task.items,
        reviewed=options.reviewed,
        since=options.since,
        until=options.until,
        event=options.event,
        place=options.place.lower() if options.place else None,
        near=list(options.near) if options.near else None,
        km=options.km,
        limit=options.limit,
    )
    if matches.is_empty():
        if not has_scores(store, task):
            raise InputError(
                f"Nothing has a score for {task.name} yet; run `Graph.annotate` for it first."
            )
        lookup.check_filter_values(store, options.event)
    return matches
