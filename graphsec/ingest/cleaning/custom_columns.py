"""Derive a property name and infer a type for each non-standard column of users and posts."""

import re
from collections.abc import Collection

import polars as pl
import polars.selectors as cs

from graphsec.ingest.cleaning.column_mapping import normalise_header
from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics
from graphsec.ingest.cleaning.ids import SPREADSHEET_PRECISION
from graphsec.ingest.cleaning.numbers import normalise_signs, parse_localised_numbers
from graphsec.ingest.cleaning.strings import (
    NULL_TOKENS,
    SPREADSHEET_ERROR_PATTERN,
    clean_text,
    nullify_invalid_values,
)
from graphsec.schema.graph_model import RESERVED_PROPERTY
from graphsec.utils.strings import cast_to_string, keep_where, trim_strings

MAX_NAME_LENGTH = 100

_ID_COLUMN_PATTERN = re.compile(r"(^|_)(id|ids|id_str|uid|mid|zip|postcode|phone)$|(user|tweet)id$")
# Digits that are not a quantity: a zero-padded code, a phone number or a long id.
_NUMERIC_CODE_PATTERN = rf"^(?:0\d|\+\d+$|-?\d{{{SPREADSHEET_PRECISION + 1},}}$)"


def derive_property_name(header: str, existing_names: Collection[str]) -> str:
    """Return `header` in snake case, with the prefix `source_` if it is reserved or in use."""
    name = normalise_header(header, separator="_")[:MAX_NAME_LENGTH] or "column"
    if name[0].isdigit() or RESERVED_PROPERTY.match(name):
        name = f"source_{name}"
    while name in existing_names:
        name = f"source_{name}"
    return name


def clean_custom_column(values: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Return `values` as integers, floats or Booleans if they all parse as such, or else as text.

    A column that is text in one chunk remains text in the source's later chunks.
    """
    column_state, key = diagnostics.context.column_state, (values.name, "is_text")
    if key in column_state or _ID_COLUMN_PATTERN.search(values.name):
        parsed = None
    elif values.dtype.is_float():
        parsed = _downcast_numbers(values, diagnostics)
    else:
        parsed = _parse_column(cast_to_string(values), diagnostics)
    if parsed is None:
        column_state[key] = True
        return clean_text(values)
    return parsed


def _parse_column(text: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series | None:
    """Return `text` as Booleans or numbers, or None if it is neither."""
    # Fast path: a small sample identifies most text columns.
    sample = text.drop_nulls().head(20)
    if (sample.str.contains(r"(?i)[a-z]{6}|\p{Han}") & ~sample.str.contains("(?i)inf")).any():
        return None
    text = trim_strings(text)
    is_missing = text.is_in(NULL_TOKENS) | text.str.contains(SPREADSHEET_ERROR_PATTERN)
    values = keep_where(~is_missing, text)
    if values.str.contains(_NUMERIC_CODE_PATTERN).any() or values.null_count() == len(values):
        return None
    if values.str.contains("(?i)^(true|false)$").all():
        return values.str.to_lowercase() == "true"
    numbers = _parse_numbers(values, diagnostics)
    return None if numbers is None else _downcast_numbers(numbers, diagnostics, text)


def _downcast_numbers(
    numbers: pl.Series, diagnostics: CleaningDiagnostics, raw_values: pl.Series | None = None
) -> pl.Series:
    """Set non-finite `numbers` to null, and cast the column to integers if that is lossless."""
    numbers = numbers.cast(pl.Float64)
    raw_values = numbers if raw_values is None else raw_values
    numbers = nullify_invalid_values(
        numbers, numbers.is_finite(), raw_values, diagnostics, "not numbers"
    )
    is_integral = ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all()
    return numbers.cast(pl.Int64) if is_integral else numbers


def _parse_numbers(text: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series | None:
    """Parse `text` with the one decimal separator that fits every value, or return None."""
    floats = text.cast(pl.Float64, strict=False)
    is_float_column = floats.count() == text.count()
    if is_float_column and not _has_ambiguous_period(text):
        return floats
    text = normalise_signs(text)
    by_separator = {separator: parse_localised_numbers(text, separator) for separator in ".,"}
    candidates = [numbers for numbers in by_separator.values() if numbers.count() == text.count()]
    if len(candidates) == 2 and not candidates[0].equals(candidates[1]):
        if separator := _infer_decimal_separator(diagnostics.raw_rows):
            return by_separator[separator]
        outcome = (
            "read as decimals, though 1.234" if is_float_column else "kept as text, since 1,234"
        )
        diagnostics.add_note(text.is_not_null(), f"{text.name} values {outcome} is ambiguous")
        return floats if is_float_column else None
    if not candidates and 2 * floats.count() > text.count():
        note = f"{text.name} values kept as text: some are not numbers"
        diagnostics.add_note(text.is_not_null(), note)
    return candidates[0] if candidates else None


def _has_ambiguous_period(text: pl.Series) -> bool:
    """Return whether `text` contains periods, all of which could be thousands separators."""
    return bool(
        text.str.contains(".", literal=True).any()
        and text.str.contains(r"^-?\d{1,3}(?:\.\d{3})?$").all()
    )


def _infer_decimal_separator(raw_rows: pl.DataFrame) -> str | None:
    """Return the decimal separator of the unambiguous numbers in `raw_rows`, if they agree."""
    sample = raw_rows.head(1000).select(cs.string())
    separators = [
        separator
        for separator in ".,"
        if any(
            column.str.contains(rf"^-?\d+[{separator}](?:\d\d?|\d{{4,}})$").any()
            for column in sample
        )
    ]
    return separators[0] if len(separators) == 1 else None
