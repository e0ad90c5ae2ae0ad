"""Parse calendar dates and relative times. The input is upper case, with single spaces."""

import polars as pl

from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics

DATE_ORDERS = ("day-first", "month-first")
TIME_OF_DAY_PATTERN = (
    r"(?P<hour>[01]?[0-9]|2[0-3]):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?(?: ?(?P<meridiem>[AP])\.?M\.?)?"
)

_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_DAY = r"(?P<day>\d\d?)(?:ST|ND|RD|TH|日|\.)?"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[A-Z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_UNAMBIGUOUS_DATE_PATTERNS = [
    rf"^(?P<year>\d{{4}})[-/.年] ?(?P<month>\d\d?)[-/.月] ?{_DAY}$",
    rf"^{_DAY}[- /]{_MONTH_NAME},?[- /]{_YEAR}$",
    rf"^{_MONTH_NAME} {_DAY},? {_YEAR}$",
    rf"^(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}$",  # dotted dates are always day-first
]
_AMBIGUOUS_DATE_PATTERN = rf"^(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}$"

_SECONDS_PER_UNIT = {"秒": 1, "分钟": 60, "小时": 3600, "天": 86_400}
_SECONDS_PER_UNIT |= {"SECOND": 1, "MINUTE": 60, "HOUR": 3600, "DAY": 86_400}
_DAYS_AGO = {"今天": 0, "昨天": 1, "前天": 2, "TODAY": 0, "YESTERDAY": 1}
_RELATIVE_TIME_PATTERN = (
    r"^(?:(?P<now>刚刚|JUST NOW)|"
    rf"(?P<count>\d{{1,4}}) ?(?P<unit>{'|'.join(_SECONDS_PER_UNIT)})(?:前|S? AGO)"
    rf"|(?:(?P<day_name>{'|'.join(_DAYS_AGO)})|(?P<date>\d\d?[-月]\d\d?)日?)"
    rf" ?(?:{TIME_OF_DAY_PATTERN})?)$"
)


def parse_dates(text: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Return the date of each value of `text`, or null. Each distinct value is parsed once."""
    unique_text = text.drop_nulls().unique()
    unambiguous_dates = [
        _build_dates(_extract_date_fields(unique_text, pattern))
        for pattern in _UNAMBIGUOUS_DATE_PATTERNS
    ]
    fields = _extract_date_fields(unique_text, _AMBIGUOUS_DATE_PATTERN)
    if _infer_date_order(fields, unique_text, text, diagnostics) == "month-first":
        fields = fields.rename({"day": "month", "month": "day"})
    dates = pl.select(pl.coalesce(*unambiguous_dates, _build_dates(fields))).to_series()
    return text.replace_strict(unique_text, dates, default=None, return_dtype=pl.Date)


def build_time_of_day() -> pl.Expr:
    """Return the duration since midnight, from the groups of `TIME_OF_DAY_PATTERN`, or zero."""
    hour, meridiem = pl.col("hour").cast(pl.Int64), pl.col("meridiem")
    hour = pl.when(meridiem.is_null()).then(hour).otherwise(hour % 12 + 12 * (meridiem == "P"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    seconds = (hour * 3600 + pl.col("minute").cast(pl.Int64) * 60 + second).fill_null(0)
    return pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64))


def parse_relative_times(text: pl.Series, now: pl.Series) -> pl.Series:
    """Resolve `21秒前`, `今天06:09` and dates without a year against `now`, in local time."""
    fields = text.str.extract_groups(_RELATIVE_TIME_PATTERN).struct.unnest()
    unit_seconds = pl.col("unit").replace_strict(_SECONDS_PER_UNIT, default=None)
    days_ago = pl.col("day_name").replace_strict(_DAYS_AGO, default=None)

    def build_timestamp(year: pl.Series) -> pl.Expr:
        iso_date = pl.format("{}-{}", year, pl.col("date").str.replace("月", "-"))
        midnight = iso_date.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
        return midnight + build_time_of_day()

    in_current_year = build_timestamp(now.dt.year())
    return fields.select(
        pl.coalesce(
            pl.when(pl.col("now").is_not_null()).then(now),
            now - pl.duration(seconds=pl.col("count").cast(pl.Int64, strict=False) * unit_seconds),
            now.dt.truncate("1d") - pl.duration(days=days_ago) + build_time_of_day(),
            pl.when(in_current_year <= now)
            .then(in_current_year)
            .otherwise(build_timestamp(now.dt.year() - 1)),
        )
    ).to_series()


def _extract_date_fields(text: pl.Series, pattern: str) -> pl.DataFrame:
    """Return integer `year`, `month` and `day` columns. Two-digit years are 1969 to 2068."""
    year = pl.col("year").cast(pl.Int64, strict=False)
    century = pl.when(pl.col("year").str.len_bytes() > 2).then(0).when(year < 69).then(2000)
    month_numbers = [str(number) for number in range(1, 13)]
    return (
        text.str.extract_groups(pattern)
        .struct.unnest()
        .select(
            year=year + century.otherwise(1900),
            month=pl.col("month").replace(_MONTHS, month_numbers).cast(pl.Int64, strict=False),
            day=pl.col("day").cast(pl.Int64, strict=False),
        )
    )


def _build_dates(fields: pl.DataFrame) -> pl.Series:
    iso_date = pl.format("{}-{}-{}", "year", "month", "day")
    return fields.select(iso_date.str.to_date("%Y-%m-%d", strict=False)).to_series()


def _infer_date_order(
    fields: pl.DataFrame, unique_text: pl.Series, text: pl.Series, diagnostics: CleaningDiagnostics
) -> str | None:
    """Return the order of dates such as 03/04/2020, or None if it affects no value.

    The `dates` option has priority. Otherwise a field above 12, in this chunk or an earlier one,
    determines the order. Raise an `InputError` if the order remains ambiguous or is inconsistent.
    """
    context, key = diagnostics.context, (text.name, "date_orders")
    first, second = fields["day"], fields["month"]
    observed_orders = {
        order
        for order, is_day in zip(DATE_ORDERS, (first > 12, second > 12), strict=True)
        if (is_day & ((first <= 12) | (second <= 12))).any()
    } | context.column_state.get(key, set())
    context.column_state[key] = observed_orders
    if context.dates or len(observed_orders) == 1:
        return context.dates or next(iter(observed_orders))
    ambiguous = unique_text.filter((first != second) & (first <= 12) & (second <= 12))
    if observed_orders or len(ambiguous):
        examples = ambiguous if len(ambiguous) else unique_text.filter(first.is_not_null())
        row_indices = text.is_in(examples.implode()).arg_true()
        if len(row_indices):
            cause = "mixes both orders" if observed_orders else "does not determine the order"
            raise diagnostics.create_error(
                row_indices[0],
                f"{text.name} has dates such as {text[row_indices[0]]}, and {cause} of day and "
                'month; pass `dates="day-first"` or `dates="month-first"`',
            )
    return None
