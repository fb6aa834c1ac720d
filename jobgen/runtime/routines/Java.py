"""Java's rules, for imported jobs, where Python's own operators and methods would give another result.

A char is text of one character, an array is a list, a Date is a datetime, and a File is its path.
"""

# mypy: no-warn-return-any
# ruff: noqa: F401, I001 - what it imports is part of the routine

from __future__ import annotations

import math
from array import array
from functools import cache

from jobgen.runtime.pure import pure
from jobgen.runtime.routines import _java_numbers
from jobgen.runtime.routines._java_collections import (
    HashMap, HashSet, LinkedHashSet, StringBuilder, TreeMap, TreeSet, check_span, hashCode, indexOf, remove,
)  # fmt: skip
from jobgen.runtime.routines._java_errors import (
    IllegalArgumentException, IllegalStateException, IndexOutOfBoundsException, NullPointerException,
    NumberFormatException, ParseException, RuntimeException, Thrown, message,
)  # fmt: skip
from jobgen.runtime.routines._java_numbers import (
    MathContext, compareDoubles, decode, digit, digits, greater, lesser, movePoint, power, scale, toIntExact,
    unlimited,
)  # fmt: skip
from jobgen.runtime.routines._java_objects import (
    Enum, Iterator, arraycopy, byComparing, cast, collectedSet, constantNamed, contains, distinct, first, insert,
    isSameObject, orElse, present, put, putIfAbsent, skip, subList, toArray, tokens,
)  # fmt: skip
from jobgen.runtime.routines._java_system import (
    File, MessageDigest, Path, createNewFile, decodeUrl, delete, deletePath, encodeUrl, fileLength, fromBase64,
    hostName, lastModified, listFiles, listNames, nanoTime, normalize, parent, random, randomUUID, readLine, sleep,
    succeeds, temporaryFolder, textFile, toBase64, userName,
)  # fmt: skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import date, datetime
    from decimal import Decimal
    from typing import Any

_SPECIAL_IN_REGEX = frozenset(".$|()[{^?*+\\")
_WHITE_SPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2028\u2029\u205f\u3000"
_WHITE_SPACE += "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"


# Most jobs need none of these three, and an import statement for each row would be slow.
@cache
def _formats() -> Any:
    from jobgen.runtime.routines import _java_format

    return _java_format


@cache
def _regexes() -> Any:
    from jobgen.runtime.routines import _java_regex

    return _java_regex


@cache
def _dates() -> Any:
    from jobgen.runtime.routines import _java_dates

    return _java_dates


class Float(float):
    """A 32-bit number among values of other types. It is written with a Float's few digits."""


@pure
def required(value: Any) -> Any:
    if value is None:
        raise NullPointerException("a value is null")
    return value


@pure
def unlessNull(function: Any, value: object) -> Any:
    return None if value is None else function(value)


@pure
def boxFloat(number: float | None) -> Any:
    return None if number is None else Float(number)


@pure
def text(value: object) -> str:
    """String.valueOf: null is `null`, a boolean is `true`, and ten million as a double is `1.0E7`."""
    if type(value) is str:
        return value
    if value is None or type(value) is int:
        return "null" if value is None else str(value)
    return _formats().object_text(value)


@pure
def concat(*parts: object) -> str:
    return "".join([part if type(part) is str else text(part) for part in parts])


@pure
def format(template: str, *values: object) -> str:
    return _formats().formatted(template, values)


@pure
def formatNumber(pattern: str, number: float | Decimal, rounding: str = "HALF_EVEN") -> str:
    """DecimalFormat, with an English point and comma."""
    return _formats().number_text(pattern, number, rounding)


@pure
def trim(text: str) -> str:
    """Unlike `strip`, it keeps a no-break space."""
    return text.strip(_java_numbers.BLANKS)


@pure
def substring(text: str, start: int, end: int | None = None) -> str:
    """Unlike a slice, it fails if the text is too short."""
    check_span(text, start, len(text) if end is None else end)
    return text[start:end]


@pure
def startsWith(text: str, part: str, at: int) -> bool:
    return at >= 0 and text.startswith(part, at)


@pure
def lastIndexOf(text: str, part: str, latest: int) -> int:
    return text.rfind(part, 0, latest + len(part)) if latest >= 0 else -1


@pure
def strip(text: str, method: Any = str.strip) -> str:
    """Java's white space does not include the no-break spaces."""
    return method(text, _WHITE_SPACE)


@pure
def isBlank(text: str) -> bool:
    return not strip(text)


@pure
def isLetterOrDigit(character: str) -> bool:
    return character.isalpha() or character.isdecimal()


@pure
def index(number: int) -> int:
    """Refuses a negative index, which Python would count from the end."""
    if number < 0:
        raise IndexOutOfBoundsException(f"Index {number} out of bounds")
    return number


@pure
def equalsIgnoreCase(text: str, other: str | None) -> bool:
    return len(text) == len(other or "") and other is not None and not compareIgnoreCase(text, other)


@pure
def compareIgnoreCase(text: str, other: str) -> int:
    if text.isascii() and other.isascii():
        return compare(text.lower(), other.lower())
    return compare(*("".join(upperChar(each).lower()[0] for each in whole) for whole in (text, other)))


@pure
def upperChar(character: str) -> str:
    return character.upper() if len(character.upper()) == 1 else character


@pure
def compare(one: Any, other: Any) -> int:
    """compareTo. For texts it is the difference of the first characters that differ, or else of the lengths."""
    if isinstance(one, str):
        differences = (ord(mine) - ord(theirs) for mine, theirs in zip(one, other, strict=False) if mine != theirs)
        return next(differences, len(one) - len(other))
    return int(one > other) - int(one < other)


@pure
def equals(one: object, other: object) -> bool:
    """Values of different types are not equal, nor are decimals with different scales."""
    return type(one) is type(other) and one == other and text(one) == text(other)


@pure
def identical(one: int | None, other: int | None) -> bool:
    """`==` between two Integer objects. Java shares those from -128 to 127, so no larger ones are identical."""
    return one == other and (one is None or -128 <= one <= 127)


@pure
def split(text: str, regex: str, limit: int = 0) -> list[str]:
    """With no limit, empty items at the end are dropped."""
    if regex and _SPECIAL_IN_REGEX.isdisjoint(regex):
        items = text.split(regex, limit - 1 if limit > 0 else -1)
    else:
        items = _regexes().pieces(text, regex, limit)
    while text and not limit and items and not items[-1]:
        items.pop()
    return items if text else [text]


@pure
def matches(text: str, regex: str) -> bool:
    return _regexes().compiled(regex).fullmatch(text) is not None


@pure
def replaceAll(text: str, regex: str, replacement: str) -> str:
    return _regexes().replacer(regex, replacement)(text)


@pure
def replaceFirst(text: str, regex: str, replacement: str) -> str:
    replace: Any = _regexes().replacer(regex, replacement)
    return str(replace(text, count=1))


def Matcher(regex: str, text: str) -> Any:
    return _regexes().Matcher(regex, text)


@pure
def parseInt(text: str, radix: int = 10, bits: int = 32) -> int:
    return _java_numbers.parse_whole(text, radix, bits)


@pure
def parseLong(text: str, radix: int = 10) -> int:
    return _java_numbers.parse_whole(text, radix, 64)


@pure
def parseDouble(text: str) -> float:
    return _java_numbers.parse_floating(text)


@pure
def parseFloat(text: str) -> float:
    return toFloat(parseDouble(text))


@pure
def parseDecimal(text: str) -> Decimal:
    return _java_numbers.parse_decimal(text)


@pure
def toInt(number: float | Decimal) -> int:
    """A cast to int: a double stops at the limits, and a whole number wraps round."""
    return _java_numbers.narrowed(number, 32)


@pure
def toLong(number: float | Decimal) -> int:
    return _java_numbers.narrowed(number, 64)


@pure
def toShort(number: float | Decimal) -> int:
    return _java_numbers.narrowed(toInt(number), 16)


@pure
def toByte(number: float | Decimal) -> int:
    return _java_numbers.narrowed(toInt(number), 8)


@pure
def toChar(number: float) -> str:
    return chr(toInt(number) & 0xFFFF)


@pure
def toFloat(number: float | Decimal) -> float:
    """The nearest 32-bit number."""
    return array("f", [float(number)])[0]


@pure
def quotient(dividend: int, divisor: int) -> int:
    """Division of whole numbers, cut toward zero."""
    return dividend // divisor if (dividend < 0) == (divisor < 0) else -(-dividend // divisor)


@pure
def remainder(dividend: Any, divisor: Any) -> Any:
    """It has the sign of the dividend."""
    if isinstance(dividend, int) and isinstance(divisor, int):
        return dividend - quotient(dividend, divisor) * divisor
    return calculate(math.fmod, dividend, divisor)


@pure
def divide(dividend: float, divisor: float) -> float:
    """Division of doubles: by zero it gives Infinity or NaN."""
    return dividend / divisor if divisor != 0 else dividend * math.copysign(math.inf, divisor)


@pure
def calculate(function: Any, *numbers: float) -> float:
    """A function of `math`, with NaN or Infinity in place of an error."""
    try:
        return float(function(*numbers))
    except OverflowError:
        return -math.inf if numbers[0] < 0 and numbers[-1] % 2 == 1 else math.inf
    except ValueError:
        at_zero = {math.log: -math.inf, math.log10: -math.inf, math.pow: math.inf}
        return at_zero.get(function, math.nan) if numbers[0] == 0 else math.nan


@pure
def round(number: float, bits: int = 64) -> int:
    """A half goes up."""
    return _java_numbers.half_up(number, bits)


@pure
def floor(number: float) -> float:
    return math.copysign(math.floor(number), number) if math.isfinite(number) else number


@pure
def ceil(number: float) -> float:
    return -floor(-number)


@pure
def setScale(number: Decimal, places: int, rounding: str | int = "UNNECESSARY") -> Decimal:
    return _java_numbers.with_scale(number, places, rounding)


@pure
def divideDecimal(
    dividend: Decimal, divisor: Decimal, places: int | None = None, rounding: str | int | None = None
) -> Decimal:
    """With no rounding the result must be exact. With no `places` it has as many as the dividend."""
    return _java_numbers.divided(dividend, divisor, places, rounding)


@pure
def getTime(moment: date) -> int:
    """Milliseconds since 1970."""
    return _dates().milliseconds_of(moment)


@pure
def Date(milliseconds: int) -> datetime:
    return _dates().moment_at(milliseconds)


def Calendar() -> Any:
    return _dates().Calendar()


@pure
def SimpleDateFormat(pattern: str, language: str = "en", lenient: bool = True) -> Any:
    return _dates().SimpleDateFormat(pattern, language, lenient)


def DecimalFormat(pattern: str, symbols: Any = None) -> Any:
    return _formats().DecimalFormat(pattern, symbols or Symbols())


def Symbols(language: str = "en") -> Any:
    return _formats().Symbols(language)
