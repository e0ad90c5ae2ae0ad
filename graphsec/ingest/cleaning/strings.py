"""Clean free text, keywords, categories and lists, and recognise missing-value markers.

Most values need no repair, so each function selects the candidates with one cheap predicate first.
"""

import html
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress

import polars as pl

from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics
from graphsec.schema.tables import TEXTS
from graphsec.utils.strings import (
    apply_where,
    cast_to_string,
    fold_keyword,
    format_object,
    is_blank,
    keep_where,
    map_unique,
    trim_strings,
)

# The missing-value markers of R, pandas, SQL and spreadsheets.
NULL_TOKENS = ["NA", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "None", "NULL", "null", "\\N", "-"]
SPREADSHEET_ERROR_PATTERN = r"^#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|##+)$"

_UNRECOGNISED = "?"


def nullify_invalid_values(
    values: pl.Series,
    is_valid: pl.Series,
    raw_values: pl.Series,
    diagnostics: CleaningDiagnostics,
    problem: str,
) -> pl.Series:
    """Set `values` to null where `is_valid` is not true, and note the count under `problem`.

    Raw values that are empty or in `NULL_TOKENS` are not counted.
    """
    is_invalid = raw_values.is_not_null() & ~is_valid.fill_null(False)
    if not is_invalid.any():
        return values
    is_null_token = trim_strings(raw_values).is_in(NULL_TOKENS).fill_null(True)
    diagnostics.note_invalid_values(is_invalid & ~is_null_token, raw_values, problem)
    return keep_where(is_valid, values)


def clean_text(values: pl.Series, escapes_html: bool = False) -> pl.Series:
    """Remove NULs and compose combining marks (NFC). Whitespace-only text becomes null."""
    values = cast_to_string(values)
    if escapes_html:
        values = apply_where(values, values.str.contains("&", literal=True), _unescape_html)
    values = apply_where(
        values,
        values.str.contains(r"[\x00\u0300-\u036f\u3099\u309a]"),
        lambda text: text.str.replace_all("\x00", "", literal=True).str.normalize("NFC"),
    )
    return keep_where(~is_blank(values), values)


def map_keywords(values: pl.Series, keywords: Mapping[str, str]) -> tuple[pl.Series, pl.Series]:
    """Return each value's entry in `keywords` or null, and a mask of the unrecognised values."""

    def look_up_keyword(value: str) -> str | None:
        is_missing = not value.strip() or value in NULL_TOKENS
        return keywords.get(fold_keyword(value), None if is_missing else _UNRECOGNISED)

    mapped = map_unique(cast_to_string(values), look_up_keyword)
    is_unrecognised = (mapped == _UNRECOGNISED).fill_null(False)
    return keep_where(~is_unrecognised, mapped), is_unrecognised


def clean_categories(values: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Replace values that are equal under `fold_keyword` with their most frequent variant."""
    values = trim_strings(values)
    canonical_forms = diagnostics.context.column_state.setdefault(
        (values.name, "canonical_forms"), {}
    )
    counts = values.drop_nulls().alias("name").value_counts()
    for name in counts.sort("count", "name", descending=True)["name"]:
        canonical_forms.setdefault(fold_keyword(name), name)
    categories = map_unique(values, lambda name: canonical_forms[fold_keyword(name)])
    note = f"{values.name} values replaced with their most frequent variant"
    diagnostics.add_note(categories != values, note)
    return categories


def parse_lists(values: pl.Series, separator_pattern: str) -> pl.Series:
    """Return lists of strings from a list column, JSON or Python literals, or delimited text."""
    if isinstance(values.dtype, pl.List | pl.Array) and not values.dtype.inner.is_nested():
        return values.cast(TEXTS)
    values = trim_strings(values)
    if values.null_count() == len(values):
        return _create_null_lists(len(values)).alias(values.name)
    if values.str.starts_with("[").all():
        with suppress(pl.exceptions.PolarsError):
            return values.str.json_decode(TEXTS)
    separator = re.compile(separator_pattern)
    json_lists = map_unique(values, lambda cell: format_object(_parse_list(cell, separator)))
    return json_lists.str.json_decode(TEXTS)


def clean_items(
    lists: pl.Series, transform: Callable[[pl.Series], pl.Series], deduplicate: bool = True
) -> pl.Series:
    """Apply `transform` to the items of all `lists` and drop nulls. Empty lists become null."""
    has_items = lists.list.len() > 0
    if not has_items.any():
        return _create_null_lists(len(lists))
    items = pl.DataFrame({"row": has_items.arg_true(), "item": lists.filter(has_items)})
    items = items.explode("item")
    items = items.with_columns(item=transform(items["item"].alias(lists.name))).drop_nulls()
    if deduplicate:
        items = items.unique(maintain_order=True)
    groups = items.group_by("row", maintain_order=True).agg("item")
    group_indices = pl.Series(dtype=pl.Int64).clear(len(lists))
    group_indices.scatter(groups["row"], pl.int_range(groups.height, eager=True))
    return groups["item"].gather(group_indices)


def _create_null_lists(length: int) -> pl.Series:
    return pl.Series(dtype=TEXTS).clear(length)


def _parse_list(cell: str, separator: re.Pattern[str]) -> list[str] | None:
    if cell in NULL_TOKENS:
        return None
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return [format_object(item) or "" for item in json.loads(cell)]
        except ValueError, RecursionError:  # pandas writes ['a', 'b'], and NumPy ['a' 'b']
            quoted_items = re.findall(r"""'([^']*)'|"([^"]*)\"""", cell)
            return list(map("".join, quoted_items)) or separator.split(cell[1:-1])
    return separator.split(cell)


def _unescape_html(texts: pl.Series) -> pl.Series:
    """Decode only entities that end in `;`, so that `&copy=1` in a URL does not become `©=1`."""
    entities = texts.str.extract_all(r"&#?[0-9A-Za-z]{1,30};").explode().drop_nulls().unique()
    replacements = {entity: html.unescape(entity) for entity in entities}
    return texts.str.replace_many(replacements) if replacements else texts
