"""Talend's mathematical routines. Null gives null, and a result that is not a number is an error."""

from __future__ import annotations

import math
import operator

from jobgen.runtime.errors import BadValue
from jobgen.runtime.pure import pure
from jobgen.runtime.routines._numbers import number_text
from jobgen.runtime.schema import Column
from jobgen.runtime.values.format import formatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")

_java_text = formatter(Column("value", "double"), "java")


def _of_one(function: Callable[[float], Result], number: Any) -> Result | None:
    """Calls the function on a number, or a text that spells one, as a double."""
    if number is None:
        return None
    double = float(number_text(number) if isinstance(number, str) else number)
    try:
        return function(double)
    except (ValueError, ArithmeticError) as error:
        raise BadValue(f"there is no result for {number}: {error}") from None


def _of_two(function: Callable[[float, float], Result], one: Any, other: Any) -> Result | None:
    if one is None or other is None:
        return None
    first = float(number_text(one) if isinstance(one, str) else one)
    second = float(number_text(other) if isinstance(other, str) else other)
    try:
        return function(first, second)
    except (ValueError, ArithmeticError) as error:
        raise BadValue(f"there is no result for {one} and {other}: {error}") from None


@pure
def ABS(number: float | None) -> float | None:
    return _of_one(math.fabs, number)


@pure
def NEG(number: float | None) -> float | None:
    return _of_one(operator.neg, number)


@pure
def SQRT(number: float | None) -> float | None:
    return _of_one(math.sqrt, number)


@pure
def EXP(number: float | None) -> float | None:
    return _of_one(math.exp, number)


@pure
def LN(number: float | None) -> float | None:
    return _of_one(math.log, number)


@pure
def SIN(number: float | None) -> float | None:
    return _of_one(math.sin, number)


@pure
def COS(number: float | None) -> float | None:
    return _of_one(math.cos, number)


@pure
def TAN(number: float | None) -> float | None:
    return _of_one(math.tan, number)


@pure
def ASIN(number: float | None) -> float | None:
    return _of_one(math.asin, number)


@pure
def ACOS(number: float | None) -> float | None:
    return _of_one(math.acos, number)


@pure
def ATAN(number: float | None) -> float | None:
    return _of_one(math.atan, number)


@pure
def SINH(number: float | None) -> float | None:
    return _of_one(math.sinh, number)


@pure
def COSH(number: float | None) -> float | None:
    return _of_one(math.cosh, number)


@pure
def TANH(number: float | None) -> float | None:
    return _of_one(math.tanh, number)


@pure
def MOD(dividend: float | None, divisor: float | None) -> float | None:
    """The remainder, with the dividend's sign."""
    return _of_two(math.fmod, dividend, divisor)


@pure
def DIV(dividend: float | None, divisor: float | None) -> int | None:
    """The quotient, cut toward zero."""
    return _of_two(lambda one, other: int(one / other), dividend, divisor)


@pure
def SDIV(dividend: int | None, divisor: int | None) -> int | None:
    return DIV(dividend, divisor)


@pure
def BITAND(one: int | None, other: int | None) -> int | None:
    return None if one is None or other is None else one & other


@pure
def BITOR(one: int | None, other: int | None) -> int | None:
    return None if one is None or other is None else one | other


@pure
def BITXOR(one: int | None, other: int | None) -> int | None:
    return None if one is None or other is None else one ^ other


@pure
def BITNOT(number: int | None) -> int | None:
    return None if number is None else ~number


@pure
def INT(text: str | None) -> int | None:
    if text is None:
        return None
    digits = number_text(text)
    if not digits.lstrip("+-").isdecimal():
        raise BadValue(f"{text!r} is not a whole number")
    return int(digits)


@pure
def REAL(text: str | None) -> float | None:
    return _of_one(float, text)


@pure
def NUM(text: str | None) -> int:
    """1 if the text is nothing but digits, else 0."""
    return int(text is not None and text.isascii() and text.isdecimal())


@pure
def FFIX(number: float | None, places: int) -> str | None:
    """The number as text, rounded half up."""
    return _of_one(lambda double: _java_text(math.floor(double * 10**places + 0.5) / 10**places), number)


@pure
def FFLT(number: float | None) -> str | None:
    return FFIX(number, 14)


@pure
def SADD(one: str | None, other: str | None) -> float | None:
    return _of_two(operator.add, one, other)


@pure
def SMUL(one: str | None, other: str | None) -> float | None:
    return _of_two(operator.mul, one, other)


@pure
def SSUB(one: str | None, other: str | None) -> str | None:
    return _of_two(lambda first, second: _java_text(first - second), one, other)


@pure
def SCMP(one: str | None, other: str | None) -> int | None:
    return _of_two(lambda first, second: int(first > second) - int(first < second), one, other)


def RND(limit: float | None) -> float | None:
    """A random number from 0 up to the limit."""
    import random

    return _of_two(operator.mul, random.random(), limit)
