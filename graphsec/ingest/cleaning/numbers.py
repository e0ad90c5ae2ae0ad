"""Parse counts, floats and Booleans in localised and spreadsheet formats."""

import polars as pl

from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics
from graphsec.ingest.cleaning.strings import map_keywords, nullify_invalid_values
from graphsec.utils.strings import apply_where, cast_to_string, trim_strings

_BOOLEAN_KEYWORDS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "是", "wahr", "vrai"], "true"),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "否", "falsch", "faux"], "false"),
}
_SUFFIX_MULTIPLIERS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "万": 10**4, "亿": 10**8}


def clean_counts(values: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Return `values` as non-negative integers. Both `1.234` and `1,234` are 1234."""
    text = cast_to_string(values)
    counts = text.cast(pl.Int64, strict=False)
    is_unparsed = text.is_not_null() & counts.is_null()
    counts = apply_where(counts, is_unparsed, lambda _: _parse_counts(text.filter(is_unparsed)))
    return nullify_invalid_values(counts, counts >= 0, text, diagnostics, "not counts")


def clean_floats(values: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Return coordinates or scores as finite floats. A comma is always a decimal separator."""
    floats = values
    if values.dtype != pl.Float64:
        values = cast_to_string(values)
        floats = values.cast(pl.Float64, strict=False)
        is_unparsed = values.is_not_null() & floats.is_null()
        floats = apply_where(
            floats, is_unparsed, lambda _: _parse_floats(values.filter(is_unparsed))
        )
    return nullify_invalid_values(floats, floats.is_finite(), values, diagnostics, "not numbers")


def clean_booleans(values: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Return `values` as Booleans. Unrecognised values become null and are noted."""
    if values.dtype == pl.Boolean:
        return values
    keywords, is_unrecognised = map_keywords(values, _BOOLEAN_KEYWORDS)
    diagnostics.note_invalid_values(is_unrecognised, values, "neither true nor false")
    return keywords == "true"


def normalise_signs(text: pl.Series) -> pl.Series:
    """Convert digits and spaces to ASCII, and `−5`, `(5)` and `5-` to `-5`."""
    text = trim_strings(text).str.normalize("NFKC").str.replace("−", "-", literal=True)
    return text.str.replace(r"^(?:\(([\d., ]+)\)|([\d., ]+)-)$", "-${1}${2}")


def parse_localised_numbers(text: pl.Series, decimal_separator: str) -> pl.Series:
    """Parse floats that use `decimal_separator`, and any other character to group thousands."""
    group_separator = "[, ']" if decimal_separator == "." else "[. ']"
    fraction = rf"(?:[{decimal_separator}]\d+)?"
    pattern = (
        rf"^[-+]?(?:\d+{fraction}(?:[eE][-+]?\d+)?"
        rf"|[1-9]\d{{0,2}}(?:{group_separator}\d{{3}})+{fraction})$"
    )
    digits = text.str.extract(pattern, 0).str.replace_all(group_separator, "")
    return digits.str.replace(decimal_separator, ".", literal=True).cast(pl.Float64, strict=False)


def _parse_counts(text: pl.Series) -> pl.Series:
    """Parse integers with thousands separators or a magnitude suffix, such as `3.5K` or `1万+`."""
    text = normalise_signs(text).str.to_lowercase()
    pattern = r"^(?P<digits>.*?) ?(?P<suffix>[kmb万亿]?)\+?$"
    fields = text.str.extract_groups(pattern).struct.unnest()
    digits = fields["digits"]
    multiplier = fields["suffix"].replace_strict(_SUFFIX_MULTIPLIERS, default=1)
    is_grouped = digits.str.contains(r"^[1-9]\d{0,2}([.,]\d{3})+$") & (multiplier == 1)
    digits = apply_where(digits, is_grouped, lambda grouped: grouped.str.replace_all("[.,]", ""))
    floats = parse_localised_numbers(digits, ".").fill_null(parse_localised_numbers(digits, ","))
    floats = floats * multiplier
    integers = pl.when((floats - floats.round()).abs() < 1e-4).then(floats.round())
    return pl.select(integers.cast(pl.Int64, strict=False)).to_series()


def _parse_floats(text: pl.Series) -> pl.Series:
    """Parse floats with a decimal comma or a hemisphere suffix, such as `12,5° S`."""
    text = normalise_signs(text).str.replace(r"(?i)^([\d.,]+) ?°? ?[SW]$", "-${1}")
    text = text.str.replace(r"(?i) ?(?:° ?[NE]?|[NE]|deg)$", "")
    return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
