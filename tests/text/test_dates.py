from datetime import date

import pytest

from hub.text.dates import with_dates

WEDNESDAY = date(2023, 5, 24)


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("Yesterday", "2023-05-23"),
        ("the day before yesterday", "2023-05-22"),
        ("yesterday's", "2023-05-23"),
        ("last week", "2023-05-15/2023-05-21"),
        ("last Wednesday", "2023-05-17"),
        ("last Monday", "2023-05-22"),
        ("next Monday", "2023-05-29"),
        ("this Friday", "2023-05-26"),
        ("three days ago", "2023-05-21"),
        ("6 months ago", "2022-11"),
        ("next year", "2024"),
        ("昨天", "2023-05-23"),
        ("大前天", "2023-05-21"),
        ("上周五", "2023-05-19"),
        ("下周日", "2023-06-04"),
        ("上个月", "2023-04"),
        ("两个月前", "2023-03"),
        ("去年", "2022"),
    ],
)
def test_relative_words_get_their_date_once(words, label):
    dated = with_dates(f"It moved {words}, we hear.", WEDNESDAY)
    assert dated == f"It moved {words} ({label}), we hear." == with_dates(dated, WEDNESDAY)


@pytest.mark.parametrize(
    "text",
    [
        "Never call date.today() in models.",
        "Freeze deploys in the last week of a quarter.",
        "We deploy on Fridays.",
        "线上周期任务不能停。",
        "3月前要完成。",
        "It was 1.5 years ago, half a year ago, 2-3 weeks ago or twenty-two days ago.",
        "1.5年前，两三天前。",
        "目前天气接口很慢，然后天天超时。",
    ],
)
def test_other_words_stay(text):
    assert with_dates(text, WEDNESDAY) == text


def test_the_edge_of_the_calendar_is_no_error():
    assert with_dates("999 years ago", date(1, 1, 1)) == "999 years ago"
