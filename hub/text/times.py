"""Read a point in time as programs and people write it, without guessing."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# As seconds this is the year 5138, as milliseconds 1973.
_FIRST_MILLISECONDS = 10**11
# No place has a greater one, and Postgres refuses some.
_MAX_OFFSET = timedelta(hours=14)

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
# The zone names of RFC 2822. Elsewhere they are ambiguous: CST is also China's.
_MAIL_ZONES = {
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}

# What nearly every program writes, and the standard library reads ten times as fast.
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(?:\.\d{1,6})?Z", re.ASCII)
# Fewer digits could as well be a year or a spreadsheet's day number.
_EPOCH_TEXT = re.compile(r"-?\d{9,}(\.\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{6})")
_WITHOUT_COLONS = re.compile(r"(\d{4}[\dw-]+)[t ](\d\d(?:\d{2}|\d{4}(?:[.,]\d+)?)?(?:z|[+-].+)?)")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)? ?(?P<zone>.*)"
)
_OFFSET = re.compile(r"(?:z|utc?|gmt)? ?(?:([+-])(\d\d?)(?::?([0-5]\d))?(?: [a-z]+)?)?")
_ZONE_COMMENT = re.compile(r"(?<=\S) ?(\(.*\)|\[.*\])$")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?)[ -](?P<month>[a-z]{3,})\.?,?[ -](?P<year>\d{4})")
_MONTH_FIRST = re.compile(r"(?P<month>[a-z]{3,})\.? (?P<day>\d\d?),? (?P<year>\d{4})")
_EITHER_FIRST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


def parse_time(value: object) -> datetime | None:
    """The time in UTC, or None if it is unreadable or ambiguous. No zone means UTC."""
    moment = parse_written_time(value)
    return moment and moment.astimezone(UTC)


def parse_written_time(value: object) -> datetime | None:
    """The same, in the offset that it was written with: "yesterday" depends on that."""
    try:
        if isinstance(value, str) and len(value) <= 100:
            plain = _PLAIN_ISO.fullmatch(value)
            value = datetime.fromisoformat(value) if plain else _from_text(value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            in_seconds = abs(value) < _FIRST_MILLISECONDS
            value = _EPOCH + timedelta(milliseconds=value * 1000 if in_seconds else value)
        if isinstance(value, datetime):
            moment = value if value.tzinfo else value.replace(tzinfo=UTC)
            in_utc = moment.astimezone(UTC)
            return moment if abs(moment.utcoffset() or _MAX_OFFSET) <= _MAX_OFFSET else in_utc
    except (ValueError, OverflowError):
        return None
    return None


def _from_text(text: str) -> datetime | float:
    text = " ".join(text.lower().split())
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat("T".join(compact.groups()))
    if _EPOCH_TEXT.fullmatch(text):
        return float(text)
    text = _WEEKDAY.sub("", text)
    if clock := _CLOCK.search(text):
        day = text[: clock.start()]
        zone = _zone(clock["zone"], in_mail_form=bool(_DAY_FIRST.fullmatch(day)))
        return datetime.combine(_date(day), _time(clock), zone)
    if basic := _WITHOUT_COLONS.fullmatch(text):
        return datetime.combine(_date(basic[1]), time.fromisoformat(basic[2].upper()))
    return datetime.combine(_date(text), time())


def _date(text: str) -> date:
    for form in (_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST):
        if found := form.fullmatch(text):
            return date(int(found["year"]), _month(found["month"]), int(found["day"]))
    if found := _EITHER_FIRST.fullmatch(text):
        month, day = sorted((int(found[1]), int(found[2])))
        if month != day and day <= 12:
            raise ValueError("day and month could be either way round")
        return date(int(found[3]), month, day)
    return date.fromisoformat(text.upper())


def _month(text: str) -> int:
    for number, name in enumerate(_MONTHS, 1):
        if name.startswith(text):
            return number
    return int(text)


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("not an hour of a 12-hour clock")
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    second = 59 if clock["second"] == "60" else int(clock["second"] or 0)  # a leap second
    microsecond = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return time(hour, int(clock["minute"]), second, microsecond)


def _zone(text: str, in_mail_form: bool) -> timezone:
    text = _ZONE_COMMENT.sub("", text)
    if in_mail_form and text in _MAIL_ZONES:
        return timezone(timedelta(hours=_MAIL_ZONES[text]))
    found = _OFFSET.fullmatch(text)
    if not found:
        raise ValueError("unknown time zone")
    offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    return timezone(-offset if found[1] == "-" else offset)
