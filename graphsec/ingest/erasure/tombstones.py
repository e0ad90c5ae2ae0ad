"""Tombstones: the hashes of erased data, with which later loads reject that data."""

import hashlib
import re
from collections.abc import Set
from dataclasses import replace
from typing import Literal

import polars as pl

from graphsec.schema.tables import REJECTED_ROWS_SCHEMA, TEXT, USER_REFERENCES, Batch, build_uid
from graphsec.store import Store

# The uid of a user or of a post, the text of a post, or a user's id or handle.
type TombstoneType = Literal["user", "post", "text", "name"]

TOKEN_PATTERN = re.compile(r"[^\s\"',;|\\\[\]{}]+")
REJECTION_REASON = "it names an account that was forgotten"


def create_tombstone(tombstone_type: TombstoneType, value: str) -> str:
    return hashlib.sha256(f"{tombstone_type} {value}".encode()).hexdigest()


def read_tombstones(store: Store) -> frozenset[str]:
    """Return all stored tombstones, without starting a server that has no database."""
    if store.is_uninitialised:
        return frozenset()
    return frozenset(store.read_rows("erasure/get_tombstones")[0]["tombstones"])


def has_erased_name(record: str | None, tombstones: Set[str]) -> bool:
    """Return whether `record`, raw JSON or a line of a table, has an erased id or handle."""
    tokens = set(TOKEN_PATTERN.findall(record or ""))
    return any(create_tombstone("name", token) in tombstones for token in tokens)


def filter_erased_rows(batch: Batch, tombstones: frozenset[str]) -> Batch:
    """Reject the rows of erased accounts, and remove their content from other accounts' reposts."""
    if not tombstones:
        return batch

    def is_erased(tombstone_type: TombstoneType, column: pl.Expr) -> pl.Expr:
        values = batch.rows.select(column.drop_nulls().unique()).to_series()
        erased_values = [
            value for value in values if create_tombstone(tombstone_type, value) in tombstones
        ]
        return column.is_in(erased_values).fill_null(False)

    conditions = [
        is_erased("user", build_uid(id_column, network_column))
        for table, network_column, id_column in USER_REFERENCES
        if table == batch.table
    ]
    if batch.table in ("users", "labels"):
        conditions.append(is_erased("user", build_uid()))
    if batch.table in ("posts", "labels"):
        conditions.append(is_erased("post", build_uid()))
    erased_mask = batch.rows.select(pl.any_horizontal(conditions)).to_series()
    rows = batch.rows.filter(~erased_mask)
    if batch.table == "posts":
        is_copy = (pl.col("kind") == "repost") & is_erased("text", pl.col("text"))
        content = pl.col("text", "links", "hashtags", "media", "media_titles")
        rows = rows.with_columns(pl.when(~is_copy.fill_null(False)).then(content))
    # Rejected rows are saved to a file, so their raw records must not contain the account either.
    records = [
        None if has_erased_name(record, tombstones) else record
        for record in batch.rejected["record"]
    ]
    invalid_rows = batch.rejected.with_columns(record=pl.Series(records, dtype=TEXT))
    reasons = [REJECTION_REASON] * int(erased_mask.sum())
    erased_rows = pl.DataFrame({"reason": reasons}, {"reason": TEXT})
    erased_rows = erased_rows.with_columns(source=pl.lit(batch.source))
    rejected_rows = pl.concat([invalid_rows, erased_rows], how="diagonal").select(
        *REJECTED_ROWS_SCHEMA
    )
    return replace(batch, rows=rows, rejected=rejected_rows)
