"""Values as Java writes them: toString, String.format and DecimalFormat."""

from __future__ import annotations

import math
import re
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from jobgen.runtime.routines._java_errors import IllegalArgumentException, ParseException, error_text
from jobgen.runtime.routines._java_numbers import unlimited
from jobgen.runtime.schema import Column
from jobgen.runtime.values.format import formatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

double_text = formatter(Column("value", "double"), "java")
float_text = formatter(Column("value", "float"), "java")
SPECIFIER = re.compile(r"%(?:(\d+)\$)?([-+0,]*)(\d+)?(?:\.(\d+))?([sSdfbcxXn%]|t[YymdeHIMSLjFTRDBb])?")
_DATE_PATTERNS = {"Y": "yyyy", "y": "yy", "m": "MM", "d": "dd", "e": "d", "H": "HH", "I": "hh", "M": "mm", "S": "ss"}
_DATE_PATTERNS |= {"L": "SSS", "j": "DDD", "F": "yyyy-MM-dd", "T": "HH:mm:ss", "R": "HH:mm", "D": "MM/dd/yy"}
_DATE_PATTERNS |= {"B": "MMMM", "b": "MMM"}
_NUMBER_PATTERN = re.compile(r"([^#0,.;'%‰¤E-]*)([#,]*[0,]*)(?:\.(0*)(#*))?([^#0,.;'‰¤E-]*)")


def object_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    if isinstance(value, float):
        return double_text(value) if type(value) is float else float_text(value)
    if isinstance(value, Decimal):
        return str(value or abs(value))
    if isinstance(value, date):
        return _date_writer("EEE MMM dd HH:mm:ss zzz yyyy")(value)
    if isinstance(value, dict) and not hasattr(value, "add"):
        return "{" + ", ".join(f"{object_text(key)}={object_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, dict | list):
        return "[" + ", ".join(map(object_text, value)) + "]"
    return error_text(value) if isinstance(value, Exception) else str(value)


@cache
def _date_writer(pattern: str) -> Callable[[date], str]:
    from jobgen.runtime.dates.pattern import date_pattern
    from jobgen.runtime.routines._java_dates import moment_at

    write = date_pattern(pattern, "en", True).format
    return lambda value: write(moment_at(value) if isinstance(value, int) else value)


def formatted(template: str, values: Sequence[Any]) -> str:
    following = iter(range(len(template)))

    def field(match: re.Match[str]) -> str:
        position, flags, width, precision, letter = match.groups()
        if letter in ("n", "%"):
            return "\n" if letter == "n" else "%".rjust(int(width or 0))
        index = int(position) - 1 if position else next(following)
        if not letter or index >= len(values):
            raise IllegalArgumentException(f"cannot fill {match[0]!r} in the format {template!r}")
        value, places = values[index], int(precision) if precision else None
        if letter[0] == "t" and value is not None:
            text = _date_writer(_DATE_PATTERNS[letter[1]])(value)
        elif letter in "dfxX" and value is not None and value - value == 0:
            text = _number(value, letter, "," * ("," in flags), places)
            text = f"+{text}" if "+" in flags and text[0] != "-" else text
            text = text.zfill(int(width or 0)) if "0" in flags else text
        else:
            value = value is not None and value is not False if letter == "b" else value
            text = object_text(chr(value) if letter == "c" and isinstance(value, int) else value)
            text = text if letter == "f" and value is not None else text[:places]
        text = text.upper() if letter.isupper() else text
        return text.ljust(int(width or 0)) if "-" in flags else text.rjust(int(width or 0))

    return SPECIFIER.sub(field, template)


def _number(value: Any, letter: str, grouping: str, places: int | None) -> str:
    if isinstance(value, int) == (letter == "f") or (letter in "xX" and value < 0):
        raise IllegalArgumentException(f"%{letter} cannot format {value!r}")
    if letter != "f":
        return format(value, f"{grouping}d" if letter == "d" else "x")
    exact = Decimal(repr(float(value))) if isinstance(value, float) else value or abs(value)
    last = Decimal(1).scaleb(-6 if places is None else -places)
    return format(exact.quantize(last, ROUND_HALF_UP, unlimited()), f"{grouping}f")


@cache
def number_pattern(pattern: str) -> tuple[str, ...]:
    """The text before, the whole digits, the decimals that are needed, those that are optional, and the text after."""
    match = _NUMBER_PATTERN.fullmatch(pattern)
    if not match or not (match[2] or match[3] or match[4]) or ("." in pattern and not (match[3] or match[4])):
        raise IllegalArgumentException(f"the number pattern {pattern!r} is not supported")
    return match.groups("")


class Symbols:
    def __init__(self, language: str) -> None:
        self.point, self.grouping = {"en": (".", ","), "de": (",", "."), "fr": (",", "\u202f")}[language]


class DecimalFormat:
    def __init__(self, pattern: str, symbols: Symbols) -> None:
        self._before, whole_part, needed, optional, self._after = number_pattern(pattern)
        self._least_whole, self._least, self._most = whole_part.count("0"), len(needed), len(needed + optional)
        if "0" not in whole_part + needed and optional:  # Java reads #.## as 0.##, and .## as .0#
            self._least_whole, self._least = (1, 0) if whole_part else (0, 1)
        self._group = len(whole_part.rpartition(",")[2]) if "," in whole_part else 0
        self._is_grouped, self.rounding = self._group > 0, "HALF_EVEN"
        self.setSymbols(symbols)

    def setSymbols(self, symbols: Symbols) -> None:
        self._point, self._grouping = symbols.point, symbols.grouping

    def setGroupingUsed(self, is_used: bool) -> None:
        self._is_grouped = is_used

    def setDecimals(self, least: int | None = None, most: int | None = None) -> None:
        if least is not None:
            self._least, self._most = least, max(least, self._most)
        if most is not None:
            self._least, self._most = min(self._least, most), most

    def parse(self, text: str) -> float:
        """It reads as much as is a number, and gives a whole number where it can."""
        skipped = re.escape(self._grouping) * (self._is_grouped and self._grouping != self._point)
        number = rf"([0-9{skipped}]*)(?:{re.escape(self._point)}([0-9]*))?(E-?[0-9]+)?"
        match = re.match(f"(-?){re.escape(self._before)}{number}{re.escape(self._after)}", text)
        sign, whole, fraction, exponent = match.groups("") if match else ("",) * 4
        if not (whole := whole.replace(self._grouping, "")) + fraction:
            raise ParseException(f'Unparseable number: "{text}"')
        value = Decimal(f"{sign}{whole}.{fraction}{exponent}")
        value = Decimal(float(value) / 100) if "%" in self._after else value
        is_whole = abs(value) < 2**63 and value == int(value) and (value or not sign)
        return int(value) if is_whole else float(value)

    def format(self, number: float | Decimal) -> str:
        if not math.isfinite(number):
            return "NaN" if number != number else f"{'-' * (number < 0)}{self._before}∞{self._after}"
        number = number * 100 if "%" in self._after else number
        shortest, last = Decimal(object_text(number)), Decimal(1).scaleb(-self._most)
        shortest = shortest if abs(shortest) * 10 >= last else shortest * 0  # Java does not round these up
        # A double's shortest digits are rounded, but its exact value settles what looks like a tie.
        is_tie = self.rounding.startswith("HALF") and abs(shortest.scaleb(self._most)) % 1 == Decimal("0.5")
        rounded = (Decimal(number) if is_tie else shortest).quantize(last, f"ROUND_{self.rounding}")
        whole, _, fraction = f"{abs(rounded):f}".partition(".")
        whole, fraction = whole.lstrip("0").zfill(self._least_whole), fraction.rstrip("0").ljust(self._least, "0")
        if self._is_grouped and self._group:
            whole = self._grouping.join(re.split(rf"(?<=\d)(?=(?:\d{{{self._group}}})+$)", whole))
        digits = f"{whole}{self._point}{fraction}" if fraction else whole or "0"
        return f"{'-' * shortest.is_signed()}{self._before}{digits}{self._after}"


def number_text(pattern: str, number: float | Decimal, rounding: str) -> str:
    return _number_writer(pattern, rounding)(number)


@cache
def _number_writer(pattern: str, rounding: str) -> Callable[[float | Decimal], str]:
    writer = DecimalFormat(pattern, Symbols("en"))
    writer.rounding = rounding
    return writer.format
