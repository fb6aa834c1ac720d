"""Talend's routines for sequences and other numbers. A job and its in-process children share their sequences."""

from __future__ import annotations

from functools import lru_cache

from jobgen.runtime.errors import BadValue
from jobgen.runtime.pure import pure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from decimal import Decimal

_last_values: dict[str, int] = {}


def sequence(name: str, start: int = 1, step: int = 1) -> int:
    """The first call gives `start`, and each later one adds `step`."""
    value = _last_values[name] = _last_values[name] + step if name in _last_values else start
    return value


def resetSequence(name: str, value: int) -> None:
    """The next call of `sequence` gives `value` plus its step."""
    _last_values[name] = value


def removeSequence(name: str) -> None:
    _last_values.pop(name, None)


def random(least: int, most: int) -> int:
    """Both bounds are included."""
    import random  # at each call, ten times quicker than `from random import`

    if most < least:
        raise BadValue(f"the upper bound, {most}, is below the lower one, {least}")
    return random.randrange(least, most + 1)


@pure
def convertString2BigDecimal(picture: str, digits: str | None) -> Decimal | None:
    """Divides by ten for each 9 after the picture's V: with 9V99, 123 is 1.23."""
    return None if digits is None else _reader(picture)(digits)


@pure
def convertImpliedDecimalFormat(picture: str, digits: str | None) -> float | None:
    number = convertString2BigDecimal(picture, digits)
    return None if number is None else float(number)


@lru_cache(maxsize=256)
def _reader(picture: str) -> Callable[[str], Decimal]:
    from decimal import Decimal

    from jobgen.runtime.routines._numbers import number_text

    divisor = Decimal(10 ** picture.partition("V")[2].count("9"))
    return lambda digits: Decimal(number_text(digits)) / divisor
