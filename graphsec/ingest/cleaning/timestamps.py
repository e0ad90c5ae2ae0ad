"""Parse timestamps in all common formats, and convert them to UTC with millisecond precision.

The parsers run in order of cost and frequency. Each receives only the values that are unparsed.
"""

import re
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain
from zoneinfo import ZoneInfo

import polars as pl

from graphsec.errors import InputError
from graphsec.ingest.cleaning.dates import (
    TIME_OF_DAY_PATTERN,
    build_time_of_day,
    parse_dates,
    parse_relative_times,
)
from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics
from graphsec.ingest.cleaning.strings import nullify_invalid_values
from graphsec.schema.tables import TIME
from graphsec.utils.strings import apply_where, cast_to_string, keep_where, trim_strings

_OFFSET_PATTERN = r"(?:UTC|GMT)?(?P<sign>[-+])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d)?"
_FREE_FORM_PATTERN = (
    rf"^(?P<date>.+?)(?:(?:T|,? AT |,? |, ?){TIME_OF_DAY_PATTERN}"
    rf" ?(?:(?P<utc>Z|UTC|GMT)|{_OFFSET_PATTERN})?)?$"
)
_AWARE_FORMATS = ["%Y-%m-%dT%H:%M:%S%.fZ", "%a %b %d %H:%M:%S %z %Y", "%Y-%m-%dT%H:%M:%S%.f%#z"]
_VALID_RANGE = (datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC))
_YEAR_1000_MICROSECONDS = -30_610_224_000_000_000  # relative to the Unix epoch
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SERIAL_DATE_RANGE = (20_000, 80_000)  # days since _SPREADSHEET_EPOCH: the years 1954 to 2119
# The unit of a Unix timestamp, by its minimum magnitude: nanoseconds down to seconds.
_MICROSECONDS_PER_UNIT = {1e17: 1e-3, 1e14: 1.0, 1e11: 1e3, 1e8: 1e6}


def clean_timestamps(
    values: pl.Series, diagnostics: CleaningDiagnostics, observed_at: pl.Series | None = None
) -> pl.Series:
    """Return `values` in UTC. Values that cannot be parsed become null and are noted.

    `observed_at` is the reference for relative times such as `5 minutes ago`.
    """
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        timestamps = values.dt.convert_time_zone("UTC").cast(TIME)
    elif values.dtype in (pl.Datetime, pl.Date):
        timestamps = _convert_local_to_utc(values.cast(pl.Datetime("us")), diagnostics)
    else:
        timestamps = _parse_timestamps(cast_to_string(values), diagnostics, observed_at)
    timestamps = timestamps.dt.truncate("1ms")
    is_valid = timestamps.is_between(*_VALID_RANGE)
    return nullify_invalid_values(
        timestamps, is_valid, values, diagnostics, "not complete timestamps"
    )


def check_timezone(name: str) -> None:
    """Raise an `InputError` unless `name` is an IANA time zone or a UTC offset."""
    if not re.fullmatch(_OFFSET_PATTERN, name):
        try:
            ZoneInfo(name)
            pl.Series(dtype=TIME).dt.convert_time_zone(name)
        except KeyError, ValueError, OSError, pl.exceptions.PolarsError:
            raise InputError(
                f"Unknown time zone {name!r}; `timezone` must be an IANA name such as "
                "Asia/Shanghai, or an offset such as +08:00."
            ) from None


def _parse_timestamps(
    text: pl.Series, diagnostics: CleaningDiagnostics, observed_at: pl.Series | None
) -> pl.Series:
    # Failed parses are slow, so a fixed format runs only if it matches the sample.
    # `_parse_free_form` accepts those formats too.
    sample = text.drop_nulls().head(20)
    aware_parsers = [
        partial(_parse_with_format, format=format, time_zone="UTC") for format in _AWARE_FORMATS
    ]
    fallback_parsers = (_parse_numeric, _parse_naive_iso, _parse_free_form)
    timestamps, unparsed = pl.Series(text.name, dtype=TIME).clear(len(text)), text
    for parser in chain(
        (parser for parser in aware_parsers if parser(sample).count()),
        (partial(parser, diagnostics=diagnostics) for parser in fallback_parsers),
        [partial(_parse_relative, diagnostics=diagnostics, observed_at=observed_at)],
    ):
        timestamps = timestamps.fill_null(parser(unparsed))
        if timestamps.null_count() == text.null_count():
            break
        unparsed = keep_where(timestamps.is_null(), text)
    return timestamps


def _parse_with_format(text: pl.Series, format: str, time_zone: str | None = None) -> pl.Series:
    timestamps = text.str.to_datetime(
        format, time_unit="us", time_zone=time_zone, strict=False, cache=False
    )
    # %Y also matches the 03 of 03-04-20.
    return keep_where(timestamps.dt.epoch() > _YEAR_1000_MICROSECONDS, timestamps)


def _parse_naive_iso(text: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    text = text.str.replace("T", " ", literal=True)
    return _convert_local_to_utc(_parse_with_format(text, "%Y-%m-%d %H:%M:%S%.f"), diagnostics)


def _parse_numeric(text: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Parse Unix timestamps in any unit, 20200131, 20200131235959 and spreadsheet serial dates."""
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.count() < text.count():
        text = text.str.strip_chars().str.replace(",", ".", literal=True)
        numbers = text.cast(pl.Float64, strict=False)
    numbers = keep_where(numbers < 1e19, numbers)
    if numbers.count() and numbers.is_between(*_SERIAL_DATE_RANGE).all():
        elapsed = pl.duration(seconds=pl.lit(numbers * 86_400).round().cast(pl.Int64))
        local_times = pl.select(pl.lit(_SPREADSHEET_EPOCH) + elapsed).to_series()
        return _convert_local_to_utc(local_times, diagnostics)
    scale = pl.coalesce(
        pl.when(numbers >= magnitude).then(microseconds)
        for magnitude, microseconds in _MICROSECONDS_PER_UNIT.items()
    )
    timestamps = pl.select((scale * numbers).round().cast(pl.Int64, strict=False).cast(TIME))
    is_basic_iso = numbers.is_between(19e6, 21e6) | numbers.is_between(19e12, 21e12)

    def parse_basic_iso(_: pl.Series) -> pl.Series:
        digits = numbers.filter(is_basic_iso).cast(pl.Int64).cast(pl.String).str.pad_end(14, "0")
        return _convert_local_to_utc(_parse_with_format(digits, "%Y%m%d%H%M%S"), diagnostics)

    return apply_where(timestamps.to_series(), is_basic_iso, parse_basic_iso)


def _parse_free_form(text: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Parse a date that `parse_dates` accepts, an optional time of day and an optional offset."""
    text = _normalise_text(text).str.replace(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? ", "")
    # Reorder the formats of X's API and of X's website, so that the full date comes first.
    text = text.str.replace(r"^([A-Z]{3} \d+) (\d+:.*) (\d{4})$", "${1} ${3} ${2}")
    text = text.str.replace(r"^(\d+:\d+(?: ?[AP]M)?) [-·] (.+)$", "${2} ${1}")
    fields = text.str.extract_groups(_FREE_FORM_PATTERN).struct.unnest()
    dates = parse_dates(fields["date"].alias(text.name), diagnostics).cast(pl.Datetime("us"))
    sign = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    minutes = pl.col("hours").cast(pl.Int64, strict=False) * 60
    minutes += pl.col("minutes").cast(pl.Int64, strict=False).fill_null(0)
    offset_minutes = pl.when(pl.col("utc").is_not_null()).then(0).otherwise(sign * minutes)
    local_time = dates + build_time_of_day()
    timestamps = fields.select(
        aware=(local_time - pl.duration(minutes=offset_minutes)).dt.replace_time_zone("UTC"),
        naive=pl.when(offset_minutes.is_null()).then(local_time),
    )
    return timestamps["aware"].fill_null(_convert_local_to_utc(timestamps["naive"], diagnostics))


def _parse_relative(
    text: pl.Series, diagnostics: CleaningDiagnostics, observed_at: pl.Series | None
) -> pl.Series:
    if observed_at is None:
        return pl.Series(dtype=TIME).clear(len(text))
    zone, offset = _parse_timezone(diagnostics.context.timezone)
    now = observed_at.dt.convert_time_zone(zone).dt.replace_time_zone(None) + offset
    return _convert_local_to_utc(parse_relative_times(_normalise_text(text), now), diagnostics)


def _normalise_text(text: pl.Series) -> pl.Series:
    text = trim_strings(text).str.normalize("NFKC").str.to_uppercase()
    return text.str.replace_all(r"\s+", " ").str.replace(r"日 ?", "日 ").str.strip_chars()


def _convert_local_to_utc(local_times: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Interpret naive `local_times` in the source's time zone, which defaults to UTC."""
    if diagnostics.context.timezone is None:
        note = "times without a zone, read as UTC; `timezone` sets another"
        diagnostics.add_note(local_times.is_not_null(), note)
    zone, offset = _parse_timezone(diagnostics.context.timezone)

    def convert_to_utc(naive: pl.Series) -> pl.Series:
        aware = naive.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return aware.dt.convert_time_zone("UTC")

    # A time in a daylight saving gap takes the offset from before the transition.
    hour = timedelta(hours=1)
    return convert_to_utc(local_times - offset).fill_null(
        convert_to_utc(local_times - offset - hour) + hour
    )


def _parse_timezone(name: str | None) -> tuple[str, timedelta]:
    """Return an IANA zone and a zero offset, or "UTC" and a fixed offset."""
    name = name or "UTC"
    if match := re.fullmatch(_OFFSET_PATTERN, name):
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return "UTC", -offset if match["sign"] == "-" else offset
    return name, timedelta()
