"""Pin words such as "yesterday" to the calendar, by the day on which they were said."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_COUNTS = {
    word: number
    for words in ("a two three four five six seven eight nine ten", "一 二 三 四 五 六 七 八 九 十")
    for number, word in enumerate(words.split(), 1)
} | {"one": 1, "两": 2}
_DAYS = {
    "the day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0,
    "this morning": 0, "this afternoon": 0, "tomorrow": 1, "the day after tomorrow": 2,
    "大前天": -3, "前天": -2, "昨天": -1, "昨晚": -1, "今天": 0, "今晚": 0, "明天": 1, "后天": 2,
    "大后天": 3,
}  # fmt: skip
_SHIFTS = {
    "last": -1, "this": 0, "next": 1,
    "上上": -2, "上": -1, "去": -1, "本": 0, "这": 0, "今": 0, "下": 1, "明": 1, "下下": 2,
}  # fmt: skip
_UNITS = {"天": "day", "周": "week", "星期": "week", "月": "month", "年": "year"}

_ZH_SHIFT = r"(?<![线以马晚早加一如])(?P<shift>上上|下下|[上本这下])个?"
# Two words that only happen to meet, as in 目前天气.
_NO_DAY = r"(?!(?<=[目之以当提此])前天|(?<=[然之以最此])后天|(?<=[说证表声])明天|(?<=如)今天)"
# Not the end of "1.5", "2-3", "twenty two", "two or three" or "half a".
_WHOLE = r"(?<!\d[.,/–-])(?<![nrfxh]ty[ -])(?<!\bor )(?<!\d to )(?<!half )"
# The most exact first: what one has matched, the next does not see.
_PHRASES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"(?<![\w./-]){_NO_DAY}(?P<day>{'|'.join(sorted(_DAYS, key=len, reverse=True))})"
        r"(?![\w(/-]|\.\w)",
        rf"(?<!the )\b(?P<shift>last|this|next) (?P<weekday>{'|'.join(_WEEKDAYS)})day\b",
        r"(?<!the )\b(?P<shift>last|this|next) (?P<unit>week|month|year)\b",
        rf"\b{_WHOLE}(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) "
        r"(?P<unit>day|week|month|year)s? ago\b",
        rf"{_ZH_SHIFT}(?:周|星期)(?P<weekday>[一二三四五六日天])(?![直定共起致般])",
        rf"{_ZH_SHIFT}(?P<unit>周(?![期围边])|星期|月)",
        r"(?<!过)(?P<shift>[去今明])(?P<unit>年)",
        rf"(?<![\d一二两三四五六七八九十百几到至~]){_WHOLE}"
        r"(?P<count>\d{1,3}|[一二两三四五六七八九十]) ?(?:个(?=月|星期))?"
        r"(?P<unit>天|周|星期|月(?<=个月)|年)[之以]?前",
    )
]
ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d(?:-\d\d)?(?!\d)")
_YEAR_LABEL = re.compile(r"(?:['’]s)? \(\d{4}\)")


class Dated(NamedTuple):
    end: int  # of the words, in the text
    first: date
    label: str


def _weekday(name: str, shift: int, today: date) -> date:
    if not name.isascii():  # 上周五 is the Friday of last week, whatever the day
        number = min("一二三四五六日天".index(name), 6)
        return today + timedelta(days=7 * shift + number - today.weekday())
    ahead = _WEEKDAYS.index(name) - today.weekday()
    if shift < 0:
        return today - timedelta(days=-ahead % 7 or 7)
    return today + timedelta(days=ahead + 7 * shift)


def _span(unit: str, shift: int, today: date) -> tuple[date, str]:
    if unit == "day":
        first = today + timedelta(days=shift)
        return first, first.isoformat()
    if unit == "week":
        first = today + timedelta(days=7 * shift - today.weekday())
        return first, f"{first}/{first + timedelta(days=6)}"
    if unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 + shift, 12)
        return date(year, month + 1, 1), f"{year:04}-{month + 1:02}"
    return date(today.year + shift, 1, 1), str(today.year + shift)


def _resolve(found: re.Match[str], today: date) -> tuple[date, str]:
    parts = {name: value.lower() for name, value in found.groupdict().items()}
    if "day" in parts:
        return _span("day", _DAYS[parts["day"]], today)
    if "weekday" in parts:
        return _span("day", 0, _weekday(parts["weekday"], _SHIFTS[parts["shift"]], today))
    count = parts.get("count")
    shift = -(_COUNTS.get(count) or int(count)) if count else _SHIFTS[parts["shift"]]
    return _span(_UNITS.get(parts["unit"], parts["unit"]), shift, today)


def _phrases(text: str) -> Iterator[re.Match[str]]:
    for pattern in _PHRASES:
        yield from pattern.finditer(text)
        text = pattern.sub(lambda found: " " * len(found[0]), text)


def is_relative(text: str) -> bool:
    return next(_phrases(text), None) is not None


def relative_dates(text: str, today: date) -> list[Dated]:
    """In the order in which they stand."""
    try:
        return sorted(Dated(found.end(), *_resolve(found, today)) for found in _phrases(text))
    except (ValueError, OverflowError):  # said at the very edge of the calendar
        return []


def with_dates(text: str, today: date) -> str:
    """ "We shipped yesterday (2026-05-24)." The words stay, so a misreading can be seen."""
    for end, _first, label in reversed(relative_dates(text, today)):
        end += 2 * text.startswith(("'s", "’s"), end)
        if label not in text[end : end + len(label) + 4]:
            text = f"{text[:end]} ({label}){text[end:]}"
    return text


def without_dates(text: str) -> str:
    """Less what `with_dates` or a model has worked out, and so nobody said."""
    for end in sorted((found.end() for found in _phrases(text)), reverse=True):
        if year := _YEAR_LABEL.match(text, end):
            text = text[:end] + text[year.end() :]
    return ISO_DATE.sub(" ", text)
