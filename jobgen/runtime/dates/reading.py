"""Text to dates."""

from __future__ import annotations

import re
import time
from datetime import date, datetime, timedelta, timezone

from jobgen.runtime.dates.letters import FIELD_VALUES, ZONE_LETTERS, days_since_sunday, names_by_value
from jobgen.runtime.errors import BadValue
from jobgen.runtime.values.faults import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from jobgen.runtime.dates.letters import Field, Names, Part

    FieldReader = Callable[[str], int]

_WIDTHS = {"y": 4, "Y": 4, "D": 3, "S": 3, "W": 1, "F": 1, "u": 1}  # the other numbers have up to two digits
_EUROPE = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
}
_ZONE_HOURS = _EUROPE | {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_OFFSET = r"[+-]\d\d(?::?[0-5]\d)?"


def has_zone(parts: list[Part]) -> bool:
    return any(isinstance(part, tuple) and part[0] in ZONE_LETTERS for part in parts)


def in_local_time(moment: datetime) -> datetime:
    try:
        return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment
    except (OverflowError, ValueError, OSError):
        raise BadValue(f"{moment} is outside the range of datetime") from None


def date_reader(
    pattern: str, parts: list[Part], names: Names, lenient: bool, any_separator: bool = False, must_exist: bool = False
) -> Callable[[str], datetime]:
    source, readers = "", []
    numeric = [_is_numeric(part, names) for part in ("", *parts, "")]
    for at, part in enumerate(parts):
        if isinstance(part, str):
            source += r"\D" if any_separator else re.escape(part)
            continue
        if numeric[at + 1]:
            expression, read = _number(part, numeric[at], numeric[at + 2], lenient)
            source += r"[ \t]*" if lenient else " ?" if at and parts[at - 1] == " " else ""
        else:
            expression, read = _zone() if part[0] in ZONE_LETTERS else _name(part, names)
        source += f"({expression})"
        readers.append(("z" if part[0] in ZONE_LETTERS else part[0], read))
    present = {letter for letter, _ in readers}
    if "w" in present and present.isdisjoint("MdD"):  # the first week of a year may start in December
        readers = [(letter.replace("y", "Y"), read) for letter, read in readers]
    compiled = re.compile(source, re.ASCII)
    match = compiled.match if lenient else compiled.fullmatch
    rolls_over = lenient and not must_exist

    def carefully(text: str) -> datetime:
        found = match(text)
        if found is None:
            raise BadValue(f"{shown(text)} does not fit the date pattern {pattern}")
        try:
            values = [(letter, read(group)) for (letter, read), group in zip(readers, found.groups(), strict=True)]
            moment = _moment(dict(values))
            # Out-of-range and contradictory fields both show as a difference from the moment's own.
            if rolls_over or all(letter == "z" or FIELD_VALUES[letter](moment) == value for letter, value in values):
                return moment
        except (ValueError, OverflowError):
            pass
        raise BadValue(f"{shown(text)} is not a date or time that exists, when read with the pattern {pattern}")

    letters = [letter if read is int else "?" for letter, read in readers]
    wanted = "yMdHms"[: max(3, len(letters))]
    if sorted(letters) != sorted(wanted):
        return carefully
    order = [letters.index(letter) + 1 for letter in wanted]

    def quickly(text: str) -> datetime:
        try:
            return datetime(*map(int, match(text).group(*order)))  # type: ignore[union-attr, arg-type]
        except (AttributeError, ValueError, OverflowError):
            return carefully(text)

    return quickly


def _is_numeric(part: Part, names: Names) -> bool:
    return isinstance(part, tuple) and part[0] not in ZONE_LETTERS and not names_by_value(part, names)


def _number(field: Field, after_number: bool, before_number: bool, lenient: bool) -> tuple[str, FieldReader]:
    letter, count = field
    read = _year if letter in "yY" and count <= 2 else _microseconds if letter == "f" else int
    if before_number:
        return rf"\d{{{count}}}", read
    if lenient:
        return r"\d{1,18}+", read
    if read is _year:
        return r"\d\d" if after_number and count == 2 else r"\d{4}|\d\d", read
    if letter == "S" and count > 1:
        return r"\d{3}|0\d|0" if count == 3 else r"\d{2,3}", read  # Java reads .5 as 5 milliseconds
    most = max(count, _WIDTHS.get(letter, 2))
    return rf"\d{{{count if after_number or letter in 'yY' else 1},{most}}}", read


def _year(digits: str) -> int:
    """Two digits are a year from 80 years ago to 19 years ahead."""
    first = date.today().year - 80
    return first + (int(digits) - first) % 100 if len(digits) == 2 else int(digits)


def _microseconds(digits: str) -> int:
    if digits[6:].strip("0"):
        raise ValueError
    return int(digits[:6].ljust(6, "0"))


def _name(field: Field, names: Names) -> tuple[str, FieldReader]:
    values = {
        name.casefold(): value
        for count in (3, 4)
        for value, name in (names_by_value((field[0], count), names) or {}).items()
    }
    longest_first = sorted(values, key=len, reverse=True)
    return f"(?iu:{'|'.join(map(re.escape, longest_first))})", lambda name: values.get(name.casefold(), -1)


def _zone() -> tuple[str, FieldReader]:
    local = dict(zip(time.tzname[::-1], (-time.altzone, -time.timezone), strict=True))
    known = {name: hours * 3600 for name, hours in _ZONE_HOURS.items()} | local

    def seconds_east(text: str) -> int:
        if text in known:
            return known[text]
        offset = text.lstrip("GMTUC")
        return (int(offset[1:3]) * 3600 + int(offset[3:].lstrip(":") or 0) * 60) * (-1 if offset[0] == "-" else 1)

    return "|".join([f"(?:GMT|UTC)?{_OFFSET}", *map(re.escape, sorted(known, key=len, reverse=True))]), seconds_east


def _moment(values: dict[str, int]) -> datetime:
    """Fields that are too large carry over, and those that are missing come from 1970-01-01 00:00."""
    if values.get("G") == 0:
        raise ValueError
    hour = values.get("H", values.get("k"))
    if hour is None:
        hour = (0 if values.get("h") == 12 else values.get("h", values.get("K", 0))) + 12 * values.get("a", 0)
    elif values.get("k") == 24:
        hour = 0
    moment = _day(values) + timedelta(
        hours=hour,
        minutes=values.get("m", 0),
        seconds=values.get("s", 0),
        microseconds=values.get("f", values.get("S", 0) * 1000),
    )
    return moment.replace(tzinfo=timezone(timedelta(seconds=values["z"]))) if "z" in values else moment


def _day(values: dict[str, int]) -> datetime:
    year = values.get("y", values.get("Y", 1970))
    weekday = values.get("E", values.get("u"))
    if "y" not in values and "Y" in values:
        return _day_in_week(datetime(year, 1, 1), values.get("w", 1), weekday)
    years, month = divmod(values.get("M", 1) - 1, 12)
    first = datetime(year + years, month + 1, 1)
    if "d" in values:
        return first + timedelta(values["d"] - 1)
    if "D" in values:
        return datetime(year, 1, 1) + timedelta(values["D"] - 1)
    if "w" in values:
        return _day_in_week(datetime(year, 1, 1), values["w"], weekday)
    if "W" in values:
        return _day_in_week(first, values["W"], weekday)
    if "F" in values or weekday is not None:
        return first + timedelta(((weekday or 0) - first.isoweekday()) % 7, weeks=values.get("F", 1) - 1)
    return first


def _day_in_week(first: datetime, week: int, weekday: int | None) -> datetime:
    return first + timedelta((weekday or 0) % 7 - days_since_sunday(first), weeks=week - 1)
