from datetime import UTC, datetime

import pytest

from hub.text.periods import periods

NOW = datetime(2026, 1, 14, 9, tzinfo=UTC)  # a Wednesday


def last(text):
    return [f"{start:%F} {end:%F}" for start, end in periods(text, NOW)][-1:]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("on the 8th of May, 2023", "2023-05-08 2023-05-09"),
        ("Sept. 3 2024", "2024-09-03 2024-09-04"),
        ("2023/5/8", "2023-05-08 2023-05-09"),
        ("2023年5月8日的会议", "2023-05-08 2023-05-09"),
        ("December 2024", "2024-12-01 2025-01-01"),
        ("in February", "2026-02-01 2026-03-01"),
        ("during 2022", "2022-01-01 2023-01-01"),
        ("yesterday", "2026-01-13 2026-01-14"),
        ("上周", "2026-01-05 2026-01-12"),
        ("last month", "2025-12-01 2026-01-01"),
        ("3 days ago", "2026-01-11 2026-01-12"),
    ],
)
def test_a_named_time(text, period):
    assert last(text) == [period]


@pytest.mark.parametrize(
    "text",
    ["step 2 may fail", "port 2024", "31 February 2024", "2024-13-00", "0月", "2024-01-02 " * 5],
)
def test_what_is_no_time(text):
    assert last(text) == []
