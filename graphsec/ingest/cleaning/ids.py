"""Clean id columns as strings, and reject rows whose ids lost precision in a spreadsheet.

Accepting a rounded id would merge distinct posts or accounts.
"""

import polars as pl

from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics
from graphsec.ingest.cleaning.strings import NULL_TOKENS, SPREADSHEET_ERROR_PATTERN
from graphsec.schema.tables import MAX_KEY_BYTES
from graphsec.utils.strings import apply_where, cast_to_string, keep_where, trim_strings

SPREADSHEET_PRECISION = 15  # significant digits
CORRUPT_ID_REMEDY = "export the column as text"

_CLEAN_ID_PATTERN = r"^[0-9A-Za-z_:/@-]+$"
# 91882393e8 is a valid id, so only a signed exponent or a fractional part indicates a float.
_ROUNDED_ID_PATTERN = (
    r"^-?(?:\d+(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+"
    rf"|\d{{{SPREADSHEET_PRECISION + 1},}}[.,]0+)$"
)
_ZEROED_ID_PATTERN = rf"^[1-9][0-9]{{{SPREADSHEET_PRECISION - 1}}}0{{1,5}}$"
_MIN_EXCESS_ZEROS = 6


def clean_ids(values: pl.Series, diagnostics: CleaningDiagnostics, is_required: bool) -> pl.Series:
    """Return `values` as string ids. Unless `is_required`, tokens such as `NA` become null."""
    name, ids = values.name, cast_to_string(values)
    needs_repair = ~ids.str.contains(_CLEAN_ID_PATTERN)
    if needs_repair.any():
        ids = apply_where(ids, needs_repair, _strip_number_formatting)
        ids = _strip_thousands_separators(ids, diagnostics)
        diagnostics.reject_rows(
            ids.str.contains(_ROUNDED_ID_PATTERN),
            f"{name} was rounded, as spreadsheets do; {CORRUPT_ID_REMEDY}",
        )
        diagnostics.reject_rows(
            ids.str.contains(SPREADSHEET_ERROR_PATTERN), f"{name} is a spreadsheet error"
        )
    lengths = ids.str.len_bytes()
    diagnostics.reject_rows(lengths > MAX_KEY_BYTES, f"{name} is longer than {MAX_KEY_BYTES} bytes")

    column_state, key = diagnostics.context.column_state, (name, "has_zeroed_digits")
    is_zeroed = detect_zeroed_digits(ids, is_column_corrupt=key in column_state)
    if is_zeroed.any():
        column_state[key] = True
        diagnostics.reject_rows(
            is_zeroed, f"{name} had its last digits zeroed by a spreadsheet; {CORRUPT_ID_REMEDY}"
        )

    if not is_required and (lengths <= max(map(len, NULL_TOKENS))).any():
        is_null_token = ids.is_in(NULL_TOKENS)
        diagnostics.note_invalid_values(is_null_token, ids, "missing-value markers")
        ids = keep_where(~is_null_token, ids)
    return ids


def detect_zeroed_digits(ids: pl.Series, is_column_corrupt: bool = False) -> pl.Series:
    """Return a mask of the `ids` whose digits after the 15th were replaced with zeros.

    A single valid id may end in 000, so the test is on the column. It is corrupt if the number of
    such zeros exceeds the number of intact long ids by 6, a false positive rate of about 1e-6.
    `is_column_corrupt` skips that test, for a column that failed it in an earlier chunk.
    """
    is_long = ids.str.len_bytes() > SPREADSHEET_PRECISION
    empty_mask = pl.repeat(False, len(ids), eager=True)
    if not is_long.any():
        return empty_mask
    is_zeroed = ids.str.contains(_ZEROED_ID_PATTERN).fill_null(False)
    if is_column_corrupt or not is_zeroed.any():
        return is_zeroed
    zero_count = (ids.filter(is_zeroed).unique().str.len_bytes() - SPREADSHEET_PRECISION).sum()
    other_ids = ids.filter(is_long & ~is_zeroed)
    intact_count = other_ids.filter(other_ids.str.contains(r"^[0-9]+$")).n_unique()
    return is_zeroed if zero_count - intact_count >= _MIN_EXCESS_ZEROS else empty_mask


def _strip_thousands_separators(ids: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Convert `1,300` to `1300`, if every id in the column is a number with grouped thousands."""
    if not ids.str.contains(r"^\d{1,3}(?:[,.\s]\d{3})*$").all():
        return ids
    digits = ids.str.replace_all(r"\D", "")
    diagnostics.add_note(digits != ids, f"{ids.name} values read without thousands separators")
    return digits


def _strip_number_formatting(ids: pl.Series) -> pl.Series:
    """Convert `="123"`, `'123`, `123.0` and full-width digits to `123`."""
    ids = trim_strings(ids)
    ids = apply_where(
        ids, ids.str.contains(r"^[0-9０-９]+$"), lambda digits: digits.str.normalize("NFKC")
    )
    ids = ids.str.replace(r"""^(?:="(.+)"|'(-?\d+)'?)$""", "${1}${2}")
    return ids.str.replace(rf"^(-?\d{{1,{SPREADSHEET_PRECISION}}})[.,]0$", "${1}")
