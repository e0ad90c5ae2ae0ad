"""Builders of small posts tables."""

from datetime import UTC, datetime, timedelta

import polars as pl

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


def build_post(id, author, seconds, parent=None, **columns):
    """Return a post created `seconds` after `NOON`. With a `parent`, `kind` defaults to repost."""
    return {
        "network": "x",
        "id": id,
        "author": author,
        "created_at": None if seconds is None else NOON + timedelta(seconds=seconds),
        "parent": parent,
        "kind": "repost" if parent else "original",
        **columns,
    }


def build_posts(*rows):
    return pl.DataFrame(rows, infer_schema_length=None)
