"""Talend's date routines. They take dates and datetimes alike, and null gives null unless it says otherwise."""

from __future__ import annotations

import time
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from jobgen.runtime.dates.arithmetic import add_elapsed, add_months, elapsed, last_day_of_month, on_day, on_the_clock
from jobgen.runtime.dates.letters import FIELD_VALUES
from jobgen.runtime.dates.pattern import LENIENT, date_pattern
from jobgen.runtime.dates.writing import as_datetime
from jobgen.runtime.errors import BadValue
from jobgen.runtime.pure import pure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from jobgen.runtime.dates.pattern import DatePattern

_DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss"
_DAYS_REMEMBERED = 8192  # the days of a file repeat, where its moments do not
_MONTHS = {"yyyy": 12, "MM": 1}
_SPANS = {
    "dd": timedelta(days=1),
    "HH": timedelta(hours=1),
    "mm": timedelta(minutes=1),
    "ss": timedelta(seconds=1),
    "SSS": timedelta(milliseconds=1),
}
_UNITS = (*_MONTHS, *_SPANS)
_PARTS: dict[str, Callable[[datetime], int]] = {
    "YEAR": FIELD_VALUES["y"],
    "MONTH": lambda moment: moment.month - 1,
    "DAY_OF_MONTH": FIELD_VALUES["d"],
    "DAY_OF_YEAR": FIELD_VALUES["D"],
    "DAY_OF_WEEK": lambda moment: moment.isoweekday() % 7 + 1,
    "DAY_OF_WEEK_IN_MONTH": FIELD_VALUES["F"],
    "WEEK_OF_YEAR": FIELD_VALUES["w"],
    "WEEK_OF_MONTH": FIELD_VALUES["W"],
    "HOUR": FIELD_VALUES["K"],
    "MINUTE": FIELD_VALUES["m"],
    "SECOND": FIELD_VALUES["s"],
    "TIMEZONE": lambda moment: int(-time.timezone / 3600),
}


@pure
def getCurrentDate() -> datetime:
    """Now, to the millisecond."""
    now = datetime.now()
    return now.replace(now.year, now.month, now.day, now.hour, now.minute, now.second, now.microsecond // 1000 * 1000)


@pure
def getDate(pattern: str | None = None) -> str:
    """Now, as text. CCYY, DD and hh stand for yyyy, dd and HH."""
    pattern = pattern or _DEFAULT_PATTERN
    for old, new in ("CC", "yy"), ("YY", "yy"), ("DD", "dd"), ("hh", "HH"):
        pattern = pattern.replace(old, new)
    return date_pattern(pattern, "en", True).format(getCurrentDate())


def getRandomDate(earliest: str | None = None, latest: str | None = None) -> datetime:
    """A moment between two days, each written as yyyy-MM-dd."""
    import random

    start, seconds = _period(earliest, latest)
    return start + timedelta(0, random.randrange(seconds + 1))


@pure
def formatDate(pattern: str, value: date | None) -> str | None:
    if type(value) is date:
        return _day_text(pattern, value)
    return None if value is None else date_pattern(pattern, "en", True).format(_date(value))


@pure
def formatDateLocale(pattern: str, value: date | None, language: str) -> str | None:
    return None if value is None else date_pattern(pattern, language, True).format(_date(value))


@pure
def formatDateInUTC(pattern: str, value: date | None) -> str | None:
    return None if value is None else formatDate(pattern, as_datetime(_date(value)).astimezone(UTC))


@pure
def formatDatetimeoffset(value: date | None) -> str | None:
    text = formatDate("yyyy-MM-dd HH:mm:ss.SSSZ", value)
    return text and f"{text[:-2]}:{text[-2:]}"


@pure
def parseDate(pattern: str, text: str | None, lenient: bool = False) -> datetime | None:
    """With `lenient`, as in Talend, 30 February rolls over and text after the date is ignored."""
    return None if text is None else _reading(pattern, lenient).parse(_text(text))


@pure
def parseDateLocale(pattern: str, text: str | None, language: str, lenient: bool = False) -> datetime | None:
    return None if text is None else _reading(pattern, lenient, language).parse(_text(text))


@pure
def parseDateInUTC(pattern: str, text: str | None, lenient: bool = False) -> datetime | None:
    """Reads a time in UTC, and gives it in local time."""
    if text is None:
        return None
    moment = _reading(pattern, lenient).parse_with_zone(_text(text))
    return on_the_clock(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


@pure
def isDate(text: str | None, pattern: str | None = None, ignore_time_zone: bool | None = None) -> bool:
    """Whether the text is exactly what the pattern writes for some date. Null is not.

    With `ignore_time_zone` false, a time that the local clock skips is not a date either.
    """
    reading = _reading(pattern or _DEFAULT_PATTERN, lenient=True)
    try:
        moment = reading.parse_with_zone(text or "")
    except BadValue:
        return False
    if ignore_time_zone is False:
        moment = add_elapsed(moment, timedelta())
    return reading.format(moment).casefold() == (text or "").casefold()


@pure
def isDateStrict(text: str | None, pattern: str) -> bool:
    return isDate(text, pattern)


@pure
def compareDate(first: date | None, second: date | None, pattern: str | None = None) -> int:
    """-1, 0 or 1, and null is lowest. With a pattern, the texts that it gives are compared."""
    if first is None or second is None:
        return (first is not None) - (second is not None)
    one: Any = formatDate(pattern, first) if pattern else on_the_clock(_date(first))
    other: Any = formatDate(pattern, second) if pattern else on_the_clock(_date(second))
    return int(one > other) - int(one < other)


@pure
def addDate(value: date | str | None, amount: Any, unit: Any, unit_for_text: str | None = None, /) -> Any:
    """addDate(date, amount, unit) gives a date, and addDate(text, pattern, amount, unit) gives text."""
    if unit_for_text is not None:
        pattern, amount = amount, unit
        return formatDate(pattern, addDate(parseDate(pattern, value), amount, unit_for_text))  # type: ignore[arg-type]
    if value is None or amount is None:
        return None
    return _added_to_day(value, amount, unit) if type(value) is date else _added(_date(value), amount, unit)


@pure
def diffDate(end: date | None, start: date | None, unit: str = "dd", ignore_dst: bool = False) -> int | None:
    """End minus start, cut toward zero. yyyy and MM subtract the calendar's years or months."""
    if end is None or start is None:
        return None
    if unit == "dd" and type(end) is type(start) is date:
        return (end - start).days
    end, start, unit = _date(end), _date(start), _unit(unit, _UNITS)
    if unit in _MONTHS:
        return end.year - start.year if unit == "yyyy" else _months_between(end, start)
    whole_days = not (isinstance(end, datetime) or isinstance(start, datetime))
    span = on_the_clock(end) - on_the_clock(start) if ignore_dst or whole_days else elapsed(end, start)
    count = abs(span) // _SPANS[unit]
    return -count if span.days < 0 else count


@pure
def diffDateIgnoreDST(end: date | None, start: date | None, unit: str = "dd") -> int | None:
    return diffDate(end, start, unit, ignore_dst=True)


@pure
def diffDateFloor(end: date | None, start: date | None, unit: str = "yyyy") -> int | None:
    """The whole years or months from start to end, as for an age."""
    if end is None or start is None:
        return None
    end, start = on_the_clock(_date(end)), on_the_clock(_date(start))
    earlier, later = sorted((start, end))
    months = _months_between(later, earlier)
    count = (months - (add_months(earlier, months) > later)) // _MONTHS[_unit(unit, tuple(_MONTHS))]
    return -count if end < start else count


@pure
def getPartOfDate(part: str, value: date | None) -> int | None:
    """As in Talend, MONTH and HOUR run from 0 to 11, and DAY_OF_WEEK from Sunday, 1."""
    if part not in _PARTS:
        raise BadValue(f"{part!r} is not a part of a date; use one of {', '.join(_PARTS)}")
    if type(value) is date:
        return _part_of_day(part, value)
    return None if value is None else _PARTS[part](as_datetime(_date(value)))


@pure
def getFirstDayOfMonth(value: date | None) -> Any:
    return None if value is None else on_day(_date(value), 1)


@pure
def getLastDayOfMonth(value: date | None) -> Any:
    if type(value) is date:
        return _month_end(value)
    return None if value is None else on_day(_date(value), last_day_of_month(value))


@pure
def setDate(value: date | None, number: int, unit: str) -> Any:
    """Sets one part. As in Talend, what is too large carries over, so day 0 is the last of the month before."""
    if value is None:
        return None
    day, unit = _date(value), _unit(unit, _UNITS[:5])
    if unit in _MONTHS:
        months = (number - day.year) * 12 if unit == "yyyy" else number - day.month
        return add_months(on_day(day, 1), months) + timedelta(day.day - 1)
    if unit == "dd":
        return day + timedelta(number - day.day)
    moment = as_datetime(day)
    return moment + (number - (moment.hour if unit == "HH" else moment.minute)) * _SPANS[unit]


@lru_cache(_DAYS_REMEMBERED)
def _day_text(pattern: str, day: date) -> str:
    return date_pattern(pattern, "en", True).format(day)


@lru_cache(_DAYS_REMEMBERED)
def _part_of_day(part: str, day: date) -> int:
    return _PARTS[part](as_datetime(day))


def _added(day: date, amount: Any, unit: str) -> date:
    unit = _unit(unit, _UNITS)
    if unit in _MONTHS:
        return add_months(day, amount * _MONTHS[unit])
    return day + timedelta(amount) if unit == "dd" else add_elapsed(day, amount * _SPANS[unit])


_added_to_day = lru_cache(_DAYS_REMEMBERED, typed=True)(_added)


@lru_cache(_DAYS_REMEMBERED)
def _month_end(day: date) -> date:
    return on_day(day, last_day_of_month(day))


@lru_cache
def _period(earliest: str | None, latest: str | None) -> tuple[datetime, int]:
    start, end = map(date_pattern("yyyy-MM-dd").parse, (earliest or "1970-01-01", latest or "2099-12-31"))
    if end < start:
        raise BadValue(f"the latest date, {latest}, is before the earliest, {earliest}")
    return start, (end - start) // _SPANS["ss"]


def _reading(pattern: str, lenient: bool, language: str = "en") -> DatePattern:
    return date_pattern(LENIENT + pattern.removeprefix(LENIENT) if lenient else pattern, language)


def _months_between(end: date, start: date) -> int:
    return (end.year - start.year) * 12 + end.month - start.month


def _date(value: object) -> date:
    if not isinstance(value, date):
        raise BadValue(f"{value!r} is not a date; text becomes one through TalendDate.parseDate(pattern, text)")
    return value


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise BadValue(f"{value} is of type {type(value).__name__}, but only text can be parsed")
    return value.strip()


def _unit(unit: str, units: tuple[str, ...]) -> str:
    if unit in units:
        return unit
    for known in units:
        if known.lower() == str(unit).lower() != "mm":
            return known
    raise BadValue(f"{unit!r} is not a unit of time here; use one of {', '.join(units)}")
