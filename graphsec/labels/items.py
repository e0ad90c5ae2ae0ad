"""Read items: the posts, roots or users that a task labels."""

from collections.abc import Iterator, Sequence

import polars as pl

from graphsec import progress
from graphsec.errors import InputError
from graphsec.labels.models.base import ITEM_SCHEMA
from graphsec.schema.tables import BOOLEAN, NUMBER, TEXT, TIME
from graphsec.schema.tasks import Task
from graphsec.store import Store, lookup
from graphsec.store.batches import iter_nodes

BATCH_SIZE = 25_000  # the maximum number of nodes per query

# An item's properties for one task, without their `<task>_` prefix. If there is a verdict, `label`
# equals it and `predicted` is the model's label. Otherwise `label` is the model's label.
STATE_SCHEMA = {
    "label": TEXT,
    "score": NUMBER,
    "model": TEXT,
    "observed_at": TIME,
    "predicted": TEXT,
    "verdict": TEXT,
    "verdict_at": TIME,
}

HAS_TEXT = pl.col("text").str.contains(r"\S").fill_null(False)

# The query parameters `first_id` and `last_id`, both inclusive.
type IdRange = dict[str, int]


def iter_id_ranges(store: Store, task: Task, description: str) -> Iterator[IdRange]:
    """Yield ranges of node ids that cover the items, with a progress bar titled `description`."""
    rows = store.read_rows("labels/get_id_ranges", labels_users=task.labels_users, size=BATCH_SIZE)
    with progress.show_progress(description, sum(row["node_count"] for row in rows)) as advance:
        for row in rows:
            yield {"first_id": row["first_id"], "last_id": row["last_id"]}
            advance(row["node_count"])


def read_items(store: Store, task: Task, uids: pl.Series | Sequence[str]) -> pl.DataFrame:
    """Return the existing items among `uids`, sorted, in `ITEM_SCHEMA` and `STATE_SCHEMA`."""
    schema = ITEM_SCHEMA | STATE_SCHEMA | {"uid": TEXT, "is_root": BOOLEAN}
    batches = iter_nodes(
        store,
        "labels/get_items",
        schema,
        pl.Series("uid", uids, TEXT).unique().sort(),
        BATCH_SIZE,
        labels_users=task.labels_users,
        task=task.name,
    )
    return pl.concat([pl.DataFrame(schema=schema), *batches])


def read_items_with_verdicts(store: Store, task: Task) -> pl.DataFrame:
    """Return the items that have a verdict, in the format of `read_items`."""
    rows = store.read_columns(
        "labels/get_verdict_uids", {"uid": TEXT}, task=task.name, labels_users=task.labels_users
    )
    return read_items(store, task, rows["uid"])


def resolve_items(store: Store, task: Task, ids: Sequence[str]) -> pl.DataFrame:
    """Return the items for `ids`, each `id` or `network:id`, in the format of `read_items`.

    Raise an `InputError` unless each id identifies exactly one item.
    """
    resolve_id = lookup.resolve_account if task.labels_users else lookup.resolve_post
    rows = read_items(store, task, [resolve_id(store, item_id).uid for item_id in ids])
    if task.items == "roots" and not rows["is_root"].all():
        uid = rows.filter(~pl.col("is_root"))["uid"][0]
        raise InputError(f"{uid} has a parent, but {task.name} labels apply to the root of a tree.")
    return rows
