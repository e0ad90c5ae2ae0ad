"""Helpers for the formats of all networks."""

from typing import Any

from graphsec.schema.tasks import Task

type Record = dict[str, Any]

# The key under which a collector stores the platform, URL and retrieval time of a response.
COLLECTOR_METADATA_KEY = "__graphsec"


def get_nested(value: Any, *keys: str) -> Any:
    """Return `value[keys[0]][keys[1]]...`, or None if a key is missing or a level is no dict."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def format_integer(value: Any) -> str:
    """Return `value` as a string, without the `.0` that a spreadsheet or pandas may have added."""
    return str(value).strip().removesuffix(".0")


def split_cell(cell: str | None, separator: str) -> list[str]:
    """Split `cell` at `separator`. A null or empty cell has no items."""
    return cell.split(separator) if cell else []


def set_parent(post: Record, replied_to_id: Any = None, quoted_id: Any = None) -> Record:
    """Set `kind` and `parent` in `post`, and return it. A reply stores its quote in `quotes`."""
    if replied_to_id:
        post["kind"], post["parent"], post["quotes"] = "reply", replied_to_id, quoted_id
    elif quoted_id:
        post["kind"], post["parent"] = "quote", quoted_id
    return post


def make_repost_id(original_id: str, account_id: str) -> str:
    """Return the id of a repost on Bluesky or Mastodon, where an account reposts a post only once.

    Some sources omit a repost's native id, so the id is derived from the post and the account.
    """
    return f"{original_id}#reposted-by:{account_id}"


def make_repost_row(original_id: str, account_id: str, **columns: Any) -> Record:
    return {
        "id": make_repost_id(original_id, account_id),
        "author": account_id,
        "kind": "repost",
        "parent": original_id,
        **columns,
    }


def make_label_row(post_id: str, task: Task, label: str) -> Record:
    """Return the row of a label from a corpus's annotators."""
    return {"id": post_id, "task": task.name, "label": label, "source": "person"}


def get_content_columns(post: Record) -> Record:
    """Return the columns that a repost copies from its original."""
    return {key: post.get(key) for key in ("text", "links", "hashtags", "media", "media_titles")}
