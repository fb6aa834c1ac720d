"""Java's Date, Calendar and SimpleDateFormat. A Date is a datetime in local time, and a week starts on Sunday."""

from __future__ import annotations

import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from jobgen.runtime.dates.arithmetic import (
    FIRST_ZONE_SECOND,
    NO_OFFSET,
    add_elapsed,
    add_months,
    elapsed,
    last_day_of_month,
)
from jobgen.runtime.dates.pattern import LENIENT, date_pattern
from jobgen.runtime.dates.reading import date_reader
from jobgen.runtime.dates.writing import as_datetime
from jobgen.runtime.errors import BadValue
from jobgen.runtime.routines import TalendDate
from jobgen.runtime.routines._java_errors import ParseException

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import date, tzinfo

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECONDS = {"HOUR": 3_600_000, "HOUR_OF_DAY": 3_600_000, "MINUTE": 60_000, "SECOND": 1000, "MILLISECOND": 1}
_DAYS = {"DAY_OF_MONTH": 1, "DAY_OF_YEAR": 1, "DAY_OF_WEEK": 1, "WEEK_OF_YEAR": 7, "WEEK_OF_MONTH": 7}
_MONTHS = {"YEAR": 12, "MONTH": 1}
SETTABLE = ("YEAR", "MONTH", "DAY_OF_MONTH", "HOUR_OF_DAY", "MINUTE", "SECOND", "MILLISECOND")


def milliseconds_of(moment: date) -> int:
    if isinstance(moment, datetime) and moment.year > 1970:
        return round(moment.timestamp() * 1_000_000) // 1000
    return elapsed(moment, _EPOCH) // timedelta(milliseconds=1)


def moment_at(milliseconds: int) -> datetime:
    seconds, rest = divmod(milliseconds, 1000)
    if seconds < FIRST_ZONE_SECOND:
        return datetime(1970, 1, 1) + timedelta(seconds=seconds - time.timezone, milliseconds=rest)
    return datetime.fromtimestamp(seconds).replace(microsecond=rest * 1000)


def _later_reading(shown: datetime) -> datetime:
    """Of the two readings of a time that the clock skips or repeats, Java takes the later."""
    try:
        first, second = shown.timestamp(), shown.replace(fold=1).timestamp()
    except NO_OFFSET:
        return shown
    return shown if first == second else datetime.fromtimestamp(max(first, second), shown.tzinfo)


class SimpleDateFormat:
    def __init__(self, pattern: str, language: str, lenient: bool) -> None:
        self.pattern, self.language, self.lenient = pattern, language, lenient
        self.zone: tzinfo | str | None = None  # None is the local one, and the only text is "UTC"

    @property
    def _zone(self) -> tzinfo | None:
        return UTC if isinstance(self.zone, str) else self.zone

    def format(self, moment: date) -> str:
        moment = as_datetime(moment).astimezone(self._zone) if self.zone else moment
        return date_pattern(self.pattern, self.language, True).format(moment)

    def parse(self, text: str) -> datetime:
        try:
            moment = _reader(self.pattern, self.language, self.lenient)(text)
        except BadValue:
            raise ParseException(f'Unparseable date: "{text}"') from None
        if not moment.tzinfo:
            moment = _later_reading(moment.replace(tzinfo=self._zone))
        return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment


@lru_cache(maxsize=256)
def _reader(pattern: str, language: str, lenient: bool) -> Callable[[str], datetime]:
    """Even when it is not lenient, Java takes numbers of any width and ignores text after the date."""
    known = date_pattern(LENIENT + pattern, language)
    return date_reader(pattern, known.parts, known.names, lenient=True, must_exist=not lenient)


class Calendar:
    """Fields that are set may be out of range together, as in Java, until one is read."""

    def __init__(self) -> None:
        self.setTime(TalendDate.getCurrentDate())

    def setTime(self, moment: date) -> None:
        self._moment = as_datetime(moment)
        self._changes: dict[str, int] = {}

    def getTime(self) -> datetime:
        if changes := self._changes:
            self._changes = {}
            year, month, day, hour, minute, second, rest = (changes.get(name, self.get(name)) for name in SETTABLE)
            span = timedelta(day - 1, hours=hour, minutes=minute, seconds=second, milliseconds=rest)
            self._moment = _later_reading(as_datetime(add_months(datetime(year, 1, 1), month)) + span)
        return self._moment

    def get(self, field: str) -> int:
        moment = self.getTime()
        own = {"HOUR_OF_DAY": moment.hour, "MILLISECOND": moment.microsecond // 1000}
        return own[field] if field in own else TalendDate.getPartOfDate(field, moment) or 0

    def set(self, field: str, value: int) -> None:
        self._changes[field] = value

    def clear(self) -> None:
        self.setTime(datetime(1970, 1, 1))

    def setFields(self, *values: int) -> Calendar:
        self._changes.update(zip(SETTABLE, values, strict=False))
        return self

    def add(self, field: str, amount: int) -> None:
        if not amount:
            return
        moment = self.getTime()
        if field in _MONTHS:
            self.setTime(add_months(moment, amount * _MONTHS[field]))
        elif field in _DAYS:
            self.setTime(moment + timedelta(amount * _DAYS[field]))
        else:
            self.setTime(add_elapsed(moment, timedelta(milliseconds=amount * _MILLISECONDS[field])))

    def lastDayOfMonth(self) -> int:
        """Java works this out on a copy, so the changes still wait."""
        moment, changes = self._moment, self._changes
        last = last_day_of_month(self.getTime())
        self._moment, self._changes = moment, changes
        return last
