"""Filter and look up rows by key, with fast paths for the empty inputs that most loads have."""

import polars as pl

from graphsec.schema.tables import COUNT


def is_in(keys: pl.Series, values: pl.Series) -> pl.Series:
    """Return whether each of `keys` is in `values`."""
    if keys.is_empty():
        return pl.Series(dtype=pl.Boolean)
    return keys.is_in(values.implode())


def select_rows(rows: pl.DataFrame, column: str, values: pl.Series) -> pl.DataFrame:
    """Return the `rows` whose `column` is in `values`."""
    return rows.filter(is_in(rows[column], values))


def exclude_rows(rows: pl.DataFrame, column: str, values: pl.Series) -> pl.DataFrame:
    """Return the `rows` whose `column` is not in `values`."""
    return rows.filter(~is_in(rows[column], values))


def look_up_values(
    keys: pl.Series, table: pl.DataFrame, key_column: str, value_column: str
) -> pl.Series:
    """Return `value_column` for each of `keys`, or null. `key_column` must be unique in `table`."""
    if keys.null_count() == len(keys) or table.is_empty():
        return pl.repeat(None, len(keys), dtype=table.schema[value_column], eager=True)
    matches = keys.to_frame(key_column).join(
        table.select(key_column, value_column), on=key_column, how="left", maintain_order="left"
    )
    return matches[value_column]


def look_up_nodes(uids: pl.Expr, nodes: pl.DataFrame) -> pl.Expr:
    """Return the `_node` that `nodes` has for each of `uids`."""
    return uids.map_batches(lambda keys: look_up_values(keys, nodes, "uid", "_node"), COUNT)
