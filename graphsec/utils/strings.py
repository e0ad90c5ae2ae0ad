"""Vectorised conversions of Polars series to and between strings."""

import unicodedata
from collections.abc import Callable
from typing import Any

import msgspec
import polars as pl

# The prefix with which CSV exports escape a formula. The word joiner, U+2060, distinguishes it
# from an apostrophe in the data.
FORMULA_ESCAPE_PREFIX = "'\u2060"

_INVISIBLE_CHARACTERS = "\x00\ufeff\u200b\u200e\u200f"
_JSON_ENCODER = msgspec.json.Encoder(enc_hook=str)


def keep_where(mask: pl.Series, values: pl.Series) -> pl.Series:
    """Return `values` where `mask` is true, and null elsewhere."""
    return pl.select(pl.when(mask).then(values).alias(values.name)).to_series()


def apply_where(
    values: pl.Series, mask: pl.Series, transform: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Return `values` with `transform` applied only where `mask` is true."""
    if not mask.any():
        return values
    return values.clone().scatter(mask.arg_true(), transform(values.filter(mask)))


def map_unique(values: pl.Series, transform: Callable[[str], str | None]) -> pl.Series:
    """Map `values` through `transform`, which is called once for each distinct string."""
    replacements = {
        old: new for old in values.drop_nulls().unique() if (new := transform(old)) != old
    }
    return values.replace(replacements) if replacements else values


def cast_to_string(values: pl.Series) -> pl.Series:
    """Cast a series of any type to strings.

    Integral floats lose their `.0`. Floats too large to be exact integers get an exponent.
    """
    if values.dtype.is_float():
        values = values.fill_nan(None)
        is_exact = values.abs() < 2 ** (53 if values.dtype == pl.Float64 else 24)
        text = values.cast(pl.String).str.strip_suffix(".0")
        return apply_where(
            text,
            ~is_exact,
            lambda inexact: map_unique(inexact, lambda number: f"{float(number):.15e}"),
        )
    if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration):
        return format_objects(values.to_list()).alias(values.name)
    return values.cast(pl.String)


def format_object(value: object) -> str | None:
    """Return `value` as a string, in JSON if it is a list, tuple or dict. None stays None."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list | dict | tuple):
        return _JSON_ENCODER.encode(value).decode()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def format_objects(objects: list[Any]) -> pl.Series:
    """Return `format_object` of each item as a series, with fast paths for strings and numbers."""
    types = set(map(type, objects)) - {str, type(None)}
    if types - {int, float, bool}:
        objects = list(map(format_object, objects))
    elif types:
        objects = [None if value is None else f"{value}" for value in objects]
    return pl.Series(objects, dtype=pl.String)


def is_blank(text: pl.Series) -> pl.Series:
    """Return a mask of the values that are null, empty or only whitespace."""
    is_candidate = (text < "!").fill_null(False)  # empty, or starts with a space or control code
    is_whitespace = apply_where(
        is_candidate, is_candidate, lambda _: text.filter(is_candidate).str.strip_chars() == ""
    )
    return is_whitespace | text.is_null()


def trim_strings(values: pl.Series) -> pl.Series:
    """Strip NULs and surrounding whitespace and invisible characters, and normalise to NFC.

    Empty strings become null.
    """
    values = cast_to_string(values)
    padding = rf"^[\s{_INVISIBLE_CHARACTERS}]+|[\s{_INVISIBLE_CHARACTERS}]+$"
    values = apply_where(
        values,
        ~values.str.contains(r"^[!-~]+$"),
        lambda text: text.str.replace_all(f"{padding}|\x00", "").str.normalize("NFC"),
    )
    return keep_where(values != "", values)


def fold_keyword(text: str) -> str:
    """Return `text` case-folded and in NFKC, without surrounding spaces or trailing periods."""
    text = unicodedata.normalize("NFKC", text)
    return text.strip(_INVISIBLE_CHARACTERS).strip().rstrip(".").casefold()
