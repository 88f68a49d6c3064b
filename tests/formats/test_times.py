from datetime import UTC, datetime

import pytest

from hub.text.times import parse_time, parse_written_time

MOMENT = datetime(2025, 6, 14, 13, 3, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    [
        "2025-06-14T13:03:00Z",
        " 2025-06-14t13:03:00.000000000z ",
        "2025-06-14 13:03",
        "2025-06-14 13:03:00,000 UTC",
        "2025-06-14T21:03:00+08:00",
        "2025-06-14T21:03:00+08",
        "2025-06-14 07:33:00 -0530",
        "2025-06-14 21:03:00 +0800 CST",
        "2025-06-14T15:03:00+02:00[Europe/Paris]",
        "20250614T130300Z",
        "20250614T2103+0800",
        "20250614130300",
        "2025-W24-6T13:03",
        "2025/6/14 13:03",
        "2025年6月14日 13:03",
        "Sat, 14 Jun 2025 13:03:00 GMT",
        "14 Jun 2025 09:03:00 EDT",
        "Sat Jun 14 2025 15:03:00 GMT+0200 (Central European Summer Time)",
        "June 14, 2025 at 1:03 PM",
        "14.06.2025 13:03",
        "6/14/2025, 1:03:00 PM",
        1749906180,
        1749906180.0,
        1749906180000,
        "1749906180",
        "1749906180000",
        datetime.fromisoformat("2025-06-14T13:03"),
    ],
)
def test_spellings_of_one_moment(value):
    assert parse_time(value) == MOMENT
    assert parse_time(value).tzinfo is UTC


@pytest.mark.parametrize("value", ["2025-06-14", "20250614", "14 June 2025", "2025-06-14 12:00 am"])
def test_a_day_starts_at_midnight(value):
    assert parse_time(value) == datetime(2025, 6, 14, tzinfo=UTC)


@pytest.mark.parametrize("value", ["2025-06-14T13:03:00.25Z", 1749906180.25, "1749906180250"])
def test_fractions_are_kept(value):
    assert parse_time(value) == MOMENT.replace(microsecond=250_000)


@pytest.mark.parametrize(
    "value",
    [
        *("01/02/2024", "14 Jun 25 13:03", "2025", "2025-06-14 13:03 CST", "2025-06-14 13:03 IST"),
        *("", "yesterday", "2025-02-30", "2025-06-14T25:00", "2025-06-14T13:03+99:00", "13:03"),
        *("0001-01-01T00:00:00+08:00", "9999-12-31T23:59:59-08:00", "9" * 5000),
        *(None, True, [], {}, float("nan"), float("inf"), 10**18, 10**400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_ambiguous_unreadable_or_out_of_range_is_none(value):
    assert parse_time(value) is None


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("2026-05-25T01:30:00+08:00", "2026-05-25T01:30:00+08:00"),
        ("2026-05-24 17:30", "2026-05-24T17:30:00+00:00"),
        ("2026-05-25T16:30:00+23:00", "2026-05-24T17:30:00+00:00"),
    ],
)
def test_a_written_time_keeps_an_offset_that_some_place_has(value, written):
    assert parse_written_time(value).isoformat() == written
