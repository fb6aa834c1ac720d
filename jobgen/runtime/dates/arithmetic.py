"""Calendar sums. A date stays a date where it can, and a datetime without a zone is in local time."""

from __future__ import annotations

import time
from datetime import UTC, date, datetime, timedelta

from jobgen.runtime.dates.writing import as_datetime

# Near year 1 or 9999, and before 1970 on Windows, the system knows no offset. The clock's own reading serves there.
NO_OFFSET = (OverflowError, ValueError, OSError)
FIRST_ZONE_SECOND = -2_208_988_800
"""Before 1900, Java takes a zone's present standard time, and not the local mean time of its city."""
_SHORTEST_MONTH = 28
_MONTH_DAYS = (31, None, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def last_day_of_month(day: date) -> int:
    return _MONTH_DAYS[day.month - 1] or (date(day.year, 3, 1) - timedelta(1)).day


def on_day(day: date, number: int) -> date:
    return day.replace(day.year, day.month, number)


def add_months(day: date, months: int) -> date:
    """31 January and one month give the last day of February."""
    years, month = divmod(day.month - 1 + months, 12)
    if day.day <= _SHORTEST_MONTH:
        return day.replace(day.year + years, month + 1)
    first = day.replace(day.year + years, month + 1, 1)
    return on_day(first, min(day.day, last_day_of_month(first)))


def add_elapsed(day: date, span: timedelta) -> datetime:
    """Adds real time, so the clock may move by an hour more or less where daylight saving starts or ends."""
    moment = as_datetime(day)
    if moment.tzinfo:
        return moment + span
    try:
        return on_the_clock(moment.astimezone(UTC) + span)
    except NO_OFFSET:
        return moment + span


def elapsed(end: date, start: date) -> timedelta:
    end, start = as_datetime(end), as_datetime(start)
    span = on_the_clock(end) - on_the_clock(start) if end.tzinfo or start.tzinfo else end - start
    try:
        # Timestamps are quick but not exact, so they give only the change of the clock's offset.
        shift = round(_seconds(end) - _seconds(start) - span.total_seconds())
    except NO_OFFSET:
        return span
    return span + timedelta(0, shift) if shift else span


def _seconds(moment: datetime) -> float:
    if moment.year > 1900 or moment.tzinfo:
        return moment.timestamp()
    standard = moment.replace(tzinfo=UTC).timestamp() + time.timezone
    return standard if standard < FIRST_ZONE_SECOND else moment.timestamp()


def on_the_clock(day: date) -> datetime:
    """What the local clock shows, without a zone."""
    moment = as_datetime(day)
    if not moment.tzinfo:
        return moment
    local = moment.astimezone()
    return datetime.combine(local, local.time())  # `replace` takes long to read a keyword
