from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsec.errors import InputError


def create_utc(*fields):
    return datetime(*fields, tzinfo=UTC)


FORMATTED_TIMES = [
    "2020-01-31T15:04:05Z",
    "2020-01-31 15:04:05+00:00",
    "2020-01-31T20:34:05+0530",
    "2020-01-31T10:04:05.000-05",
    "2020-01-31 15:04:05 UTC",
    "2020-01-31 15:04:05",
    "Fri Jan 31 23:04:05 +0800 2020",
    "Fri, 31 Jan 2020 15:04:05 GMT",
    "January 31st, 2020 at 3:04:05 PM",
    "31-Jan-20 15:04:05",
    "31.01.2020 15:04:05",
    "31/01/2020T15:04:05Z",
    "2020/1/31 15:04:05",
    "2020年1月31日15:04:05",
    "20200131150405",
    "1580483045",
    "1580483045.0",
    "1580483045000",
    "1580483045000000",
]


def test_one_column_may_mix_all_formats(clean_posts):
    parsed = dict(
        zip(FORMATTED_TIMES, clean_posts(created_at=FORMATTED_TIMES)["created_at"], strict=True)
    )
    assert parsed == dict.fromkeys(FORMATTED_TIMES, create_utc(2020, 1, 31, 15, 4, 5))


@settings(max_examples=5)
@given(
    st.lists(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=20),
    st.integers(-12 * 60, 14 * 60),
)
def test_timestamps_round_trip_to_the_millisecond(clean_posts, times, offset_minutes):
    times = [time.replace(tzinfo=timezone(timedelta(minutes=offset_minutes))) for time in times]
    expected = [time.replace(microsecond=time.microsecond // 1000 * 1000) for time in times]
    formatted = [*map(str, times), *(f"{time.timestamp():.3f}" for time in expected)]
    assert clean_posts(created_at=formatted)["created_at"] == expected * 2


def test_serial_dates_and_temporal_columns_are_converted(clean_posts):
    noon = [create_utc(2020, 1, 31, 12)]
    assert clean_posts(created_at=[43861.5])["created_at"] == noon
    assert clean_posts(created_at=[datetime(2020, 1, 31, 12)])["created_at"] == noon
    assert clean_posts(created_at=[date(2020, 1, 31)])["created_at"] == [create_utc(2020, 1, 31)]


def test_naive_times_default_to_utc_with_a_note(clean_posts):
    assert (
        clean_posts(created_at=["2020-01-31 08:00", "2020-01-31T08:00Z"]).count_notes("read as UTC")
        == 1
    )


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "+08:00"])
def test_timezone_option_applies_only_to_naive_times(clean_posts, zone):
    result = clean_posts({"timezone": zone}, created_at=["2020-01-31 08:00", "2020-01-31T00:00Z"])
    assert result["created_at"] == [create_utc(2020, 1, 31)] * 2
    assert not result.count_notes("UTC")


def test_daylight_saving_gaps_and_overlaps_are_resolved(clean_posts):
    result = clean_posts(
        {"timezone": "Europe/Berlin"}, created_at=["2020-03-29 02:30", "2020-10-25 02:30"]
    )
    assert result["created_at"] == [create_utc(2020, 3, 29, 1, 30), create_utc(2020, 10, 25, 0, 30)]


def test_ambiguous_date_error_names_the_line_and_the_option(clean_posts):
    with pytest.raises(InputError, match=r'line 2: .*03/04/2020.*`dates="day-first"`'):
        clean_posts(created_at=["2020-01-01", "03/04/2020"])
    with pytest.raises(InputError, match="mixes both orders"):
        clean_posts(created_at=["13/04/2020", "04/13/2020"])


def test_date_order_comes_from_the_option_or_the_column(clean_posts):
    assert (
        clean_posts({"dates": "day-first"}, created_at=["03/04/2020"])["created_at"][0].month == 4
    )
    assert clean_posts(created_at=["03/04/2020", "03/13/2020"])["created_at"][0] == create_utc(
        2020, 3, 4
    )
    result = clean_posts(created_at=["03-04-20 10:00:00", "13-03-20"])
    assert result["created_at"][0] == create_utc(2020, 4, 3, 10)


RELATIVE_TIMES = [
    "今天06:09",
    "21秒前",
    "昨天 23:00",
    "01月01日 05:00",
    "12-30",
    "2019-05-01 08:00",
]


def test_relative_times_resolve_against_observed_at(clean_posts):
    result = clean_posts(
        {"timezone": "Asia/Shanghai"}, created_at=RELATIVE_TIMES, observed_at="2020-01-01T23:00:00Z"
    )
    assert result["created_at"] == [
        create_utc(2020, 1, 1, 22, 9),
        create_utc(2020, 1, 1, 22, 59, 39),
        create_utc(2020, 1, 1, 15),
        create_utc(2019, 12, 31, 21),
        create_utc(2019, 12, 29, 16),
        create_utc(2019, 5, 1),
    ]


def test_relative_times_without_observed_at_become_null_with_a_note(clean_posts):
    result = clean_posts(created_at=[*RELATIVE_TIMES, "2020-02-30", "1e20", "NA"])
    assert [time is not None for time in result["created_at"]] == [False] * 5 + [True] + [False] * 3
    assert result.count_notes("not complete timestamps") == 7


def test_checkin_without_a_valid_time_is_rejected(write_and_read):
    result = write_and_read("network,user,time,lat,lon\nx,u,soon,1,2\nx,u,2020-01-01T00:00Z,1,2\n")
    assert (result.rows.height, result.rejected["line"].to_list()) == (1, [2])


def test_backdated_and_postdated_posts_are_accepted_and_flagged(clean_posts):
    created = ["2024-05-01T09:00Z", "2019-01-01T00:00Z", "1776-07-04T00:00Z", "2024-06-01T00:00Z"]
    result = clean_posts(created_at=created, received_at="2024-05-01T10:00Z")
    assert result["flag"] == [None, "backdated", "backdated", "postdated"]
    assert result["created_at"][2] == create_utc(1776, 7, 4)
    assert "received_at" not in result.rows
