"""Find the days, months and years that a question names, and words that tell a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

Period = tuple[datetime, datetime]

MAX_PERIODS = 4
EARLIEST, LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
YEARS_BACK = 10  # "in June" is any June of these

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
# The most exact first: what one has matched, the next does not see.
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"(?<![\w/-]){_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?:{_YEAR} ?年 ?)?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|during|of|last) (?:early |mid-|late )?{_MONTH}",
        rf"\b(?:in|during|of|spring|summer|autumn|fall|winter) {_YEAR}(?![\w.-]\w)",
        rf"(?<!\d){_YEAR} ?年",
    )
]
_RELATIVE = re.compile(
    r"(?P<day>\byesterday\b|昨天|昨日)|(?P<week>\blast week\b|上周|上个?星期|先週)"
    r"|(?P<month>\blast month\b|上个月|先月)|\b(?P<days>\d{1,3}) days ago\b",
    re.IGNORECASE | re.ASCII,
)
_ASKS_WHEN = re.compile(
    r"^\W*(?:since )?when (?:did|do|does|was|were|is|are|will|has|have)\b|\bhow long\b"
    r"|\b(?:what|which) (?:year|month|week|day|date)\b|什么时候|哪天|哪一?年|何时|多久|いつ",
    re.IGNORECASE | re.ASCII,
)
_TELLS_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|20\d\d"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|for \w+ (?:year|month|week|day)s"
    r"|(?:last|next|this) (?:week|weekend|month|quarter|year|night|sprint|spring|summer|autumn"
    r"|fall|winter|mon|tues?|wed|thurs?|fri|sat|sun))\b"
    r"|[昨今明前][天日]|[上下本这]个?(?:周|月|星期)|[去今明]年|[先今来][週月]|\d ?[年月日号]",
    re.IGNORECASE | re.ASCII,
)


def _period(year: int, month: int | None, day: int | None) -> Period:
    start = datetime(year, 1 if month is None else month, 1 if day is None else day, tzinfo=UTC)
    if day:
        return start, start + timedelta(days=1)
    if month:
        return start, (start + timedelta(days=31)).replace(day=1)
    return start, start.replace(year=year + 1)


def _dated(found: re.Match[str], now: datetime) -> Iterator[Period]:
    year, month, day = (found.groupdict().get(name) for name in ("year", "month", "day"))
    if month and not month.isdigit():
        if month == "may" and not year:  # "step 2 may fail"
            return
        month = str(_MONTHS.index(month[:3].lower()) + 1)
    for one in [int(year)] if year else range(now.year - YEARS_BACK, now.year + 1):
        with suppress(ValueError):  # no such day
            yield _period(one, int(month) if month else None, int(day) if day else None)


def _relative(found: re.Match[str], now: datetime) -> Period:
    if found["month"]:
        then = now.replace(day=1) - timedelta(days=1)
        return _period(then.year, then.month, None)
    back = now.weekday() + 7 if found["week"] else int(found["days"] or 1)
    then = now - timedelta(days=back)
    start, end = _period(then.year, then.month, then.day)
    return start, end + timedelta(days=6 if found["week"] else 0)


def periods(text: str, now: datetime) -> list[Period]:
    """In UTC. A text with more than a few is a log, and asks about none of them."""
    named, now = [], min(max(now, EARLIEST), LATEST)
    for pattern in _DATES:
        named += [list(_dated(found, now)) for found in pattern.finditer(text)]
        text = pattern.sub(" ", text)
    named += [[_relative(found, now)] for found in _RELATIVE.finditer(text)]
    return [period for one in named for period in one] if len(named) <= MAX_PERIODS else []


def asks_when(text: str) -> bool:
    return _ASKS_WHEN.search(text) is not None


def tells_time(text: str) -> bool:
    return _TELLS_TIME.search(text) is not None
