"""java.time, for imported jobs.

A LocalDate is a date, and a LocalDateTime a datetime. An Instant or ZonedDateTime is a datetime with a zone. The
system's zone is None.
"""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from jobgen.runtime.dates.arithmetic import add_months, last_day_of_month, on_the_clock
from jobgen.runtime.dates.pattern import date_pattern
from jobgen.runtime.dates.writing import as_datetime
from jobgen.runtime.errors import BadValue
from jobgen.runtime.pure import pure
from jobgen.runtime.routines._java_errors import IllegalArgumentException, Thrown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import tzinfo
    from typing import Any

_DAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_MONTHS = {"YEARS": 12, "MONTHS": 1}
_MILLISECONDS = {"MILLIS": 1, "SECONDS": 1000, "MINUTES": 60_000, "HOURS": 3_600_000, "DAYS": 86_400_000}
_MILLISECONDS |= {"WEEKS": 7 * _MILLISECONDS["DAYS"]}
_FIELD = re.compile(r"'[^']*'|([a-zA-Z])\1*|.", re.S)
_KNOWN_FIELD = re.compile(r"[yu]{2}|[yu]{4}|M{1,4}|dd?|HH?|hh?|mm?|ss?|SSS|E{1,4}|a|'[^']+'|[^]a-zA-Z'[{}#]")
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[Tt](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)", re.ASCII)


class DateTimeException(Thrown, BadValue):
    pass


class DateTimeParseException(DateTimeException):
    pass


class _Formatter:
    """Stricter than SimpleDateFormat: each number has its width, names have their case, and nothing may follow."""

    def __init__(self, pattern: str, language: str, is_strict: bool) -> None:
        self._fields = [each[0] for each in _FIELD.finditer(pattern)]
        if "''" in pattern or not all(map(_KNOWN_FIELD.fullmatch, self._fields)):
            raise IllegalArgumentException(f"the date pattern {pattern!r} is not supported")
        self._fields = [each.replace("u", "y") if each[0] == "u" else each for each in self._fields]
        self._pattern, self._is_strict = date_pattern("".join(self._fields), language, True), is_strict
        self._regex = re.compile("".join(map(self._expression, self._fields)), re.ASCII)

    def _names(self, field: str) -> list[str] | None:
        return self._pattern.names.get(field.ljust(3, "E") if field[0] == "E" else field)

    def _expression(self, field: str) -> str:
        if names := self._names(field):
            return f"({'|'.join(map(re.escape, names))})"
        if field.isascii() and field.isalpha():
            return r"(\d+)" if len(field) == 1 else rf"(\d{{{len(field)}}})"
        return f"({re.escape(field.strip(chr(39)))})"

    def format(self, moment: date) -> str:
        if type(moment) is date and any(each[0] in "HhmsSa" for each in self._fields):
            raise DateTimeException("a LocalDate has no time of day")
        return self._pattern.format(moment)

    def parse(self, text: str, needs_time: bool) -> datetime:
        try:
            return self._moment(text, needs_time)
        except (KeyError, ValueError, OverflowError):
            raise _unparsed(text) from None

    def _moment(self, text: str, needs_time: bool) -> datetime:
        if not (match := self._regex.fullmatch(text)):
            raise ValueError(text)
        found = {}
        for field, piece in zip(self._fields, match.groups(), strict=True):
            if field.isascii() and field.isalpha():
                names = self._names(field)
                found[field[0]] = names.index(piece) + 1 if names else int(piece) + 2000 * (field == "yy")
        day = date(found["y"], found["M"], 1)
        is_clamped = not self._is_strict and found["d"] <= 31  # 31 April is 30 April
        day = day.replace(day=min(found["d"], last_day_of_month(day)) if is_clamped else found["d"])
        if found.get("h", 0) > 12 or found.get("E", day.isoweekday()) != day.isoweekday():
            raise ValueError(text)
        if "h" in found and "a" in found:
            found["H"] = found["h"] % 12 + 12 * (found["a"] - 1)
        hour, *rest = found["H"] if needs_time else found.get("H", 0), *(found.get(each, 0) for each in "msS")
        if hour == 24 and not any(rest):
            return as_datetime(day + timedelta(1))
        return datetime.combine(day, time(hour, rest[0], rest[1], rest[2] * 1000))


_formatter = lru_cache(maxsize=256)(_Formatter)


def _unparsed(text: str) -> DateTimeParseException:
    return DateTimeParseException(f"Text '{text}' could not be parsed")


@pure
def Formatter(pattern: str, language: str = "en", is_strict: bool = False) -> _Formatter:
    return _formatter(pattern, language, is_strict)


@pure
def parseDate(text: str, formatter: _Formatter | None = None) -> date:
    return (formatter or Formatter("yyyy-MM-dd", is_strict=True)).parse(text, needs_time=False).date()


@pure
def parseDateTime(text: str, formatter: _Formatter | None = None) -> datetime:
    if formatter:
        return formatter.parse(text, needs_time=True)
    match = _ISO_TIME.fullmatch(text)
    try:
        return datetime.fromisoformat(f"{match[1]}T{match[2]}" if match else "")
    except ValueError:
        raise _unparsed(text) from None


@pure
def checked(make: Any, *numbers: int, **named: int) -> Any:
    try:
        return make(*numbers, **named)
    except ValueError as error:
        raise DateTimeException(str(error)) from None


@pure
def text(value: date, with_seconds: bool = False) -> str:
    """toString, which leaves out the seconds and their decimals where they are zero."""
    if not isinstance(value, datetime):
        return value.isoformat()
    if value.microsecond:
        return value.isoformat(timespec="microseconds" if value.microsecond % 1000 else "milliseconds")
    return value.isoformat(timespec="seconds" if value.second or with_seconds else "minutes")


@pure
def instantText(instant: datetime) -> str:
    return text(instant.replace(tzinfo=None), with_seconds=True) + "Z"


@pure
def dayText(moment: date) -> str:
    """That of a java.sql.Date."""
    return as_datetime(moment).date().isoformat()


@pure
def timestampText(moment: datetime) -> str:
    return f"{moment.isoformat(' ', 'seconds')}.{f'{moment.microsecond:06}'.rstrip('0') or 0}"


@pure
def zone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    return UTC if name in ("UTC", "Etc/UTC") else ZoneInfo(name)


@pure
def instant(moment: date) -> datetime:
    return datetime.fromtimestamp(as_datetime(moment).timestamp(), UTC)


@pure
def atZone(shown: date, place: tzinfo | None) -> datetime:
    """The moment at which that zone's clock shows this. A time that it skips moves forward."""
    return instant(as_datetime(shown).replace(tzinfo=place)).astimezone(place)


@pure
def toDate(moment: datetime) -> datetime:
    """A java.util.Date, which is in local time and stops at milliseconds."""
    return datetime.fromtimestamp(moment.timestamp()).replace(microsecond=moment.microsecond // 1000 * 1000)


@pure
def plus(moment: date, amount: int, unit: str) -> Any:
    if unit in _MONTHS:
        return add_months(moment, amount * _MONTHS[unit])
    return moment + _span(moment, unit) * amount


@pure
def between(start: date, end: date, unit: str) -> int:
    """The whole units from start to end."""
    if end < start and unit not in _MONTHS:
        return -between(end, start, unit)
    if unit not in _MONTHS:
        return (end - start) // _span(start, unit)
    first, last = on_the_clock(start), on_the_clock(end)
    if last.date() > first.date() and last.time() < first.time():
        last -= timedelta(1)
    elif last.date() < first.date() and last.time() > first.time():
        last += timedelta(1)
    # With 32 days to each month, a month is whole once the same day is reached.
    days = ((last.year - first.year) * 12 + last.month - first.month) * 32 + last.day - first.day
    return int(days / (32 * _MONTHS[unit]))


def _span(moment: date, unit: str) -> timedelta:
    if type(moment) is date and unit not in ("DAYS", "WEEKS"):
        raise DateTimeException(f"a LocalDate has no {unit.lower()}")
    return timedelta(milliseconds=_MILLISECONDS[unit])


@pure
def Period(start: date, end: date) -> tuple[int, int, int]:
    """Years, months and days."""
    months = between(start, end, "MONTHS")
    if months >= 0 and end >= start:
        days = (end - add_months(start, months)).days
    else:
        days = end.day - start.day - (last_day_of_month(end) if end.day > start.day else 0)
    years = int(months / 12)
    return years, months - 12 * years, days


@pure
def lengthOfMonth(day: date) -> int:
    return last_day_of_month(day)


@pure
def dayOfWeek(day: date) -> str:
    return _DAYS[day.weekday()]


@pure
def dayNumber(name: str) -> int:
    return _DAYS.index(name) + 1


@pure
def adjusted(day: date, adjuster: str) -> date:
    if adjuster.endswith("Year"):
        return day.replace(month=1, day=1) if adjuster.startswith("first") else day.replace(month=12, day=31)
    return day.replace(day=1 if adjuster.startswith("first") else last_day_of_month(day))
