"""Java's numbers: reading them, narrowing them, and BigDecimal's rules for scale."""

from __future__ import annotations

import math
from functools import cache

from jobgen.runtime.pure import pure
from jobgen.runtime.routines._java_errors import NumberFormatException

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decimal import Context, Decimal

BLANKS = "".join(map(chr, range(33)))  # what Java trims: the space and the control characters below it
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_ROUNDINGS = ("UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY")


def _not_a_number(text: str | None) -> NumberFormatException:
    return NumberFormatException(f'For input string: "{text}"' if text is not None else "Cannot parse null string")


def parse_whole(text: str, radix: int, bits: int) -> int:
    body = text[1:] if text and text[0] in "+-" else text
    if body and (body.isdecimal() if radix == 10 else not body.lower().strip(_DIGITS[:radix])):
        try:
            number = int(text, radix)
        except ValueError:
            raise _not_a_number(text) from None
        if -(1 << bits - 1) <= number < 1 << bits - 1:
            return number
    raise _not_a_number(text)


@pure
def decode(text: str) -> int:
    """Integer.decode: after 0x or # the digits are hexadecimal, and after 0 octal."""
    sign, body = (text[0], text[1:]) if text.startswith(("+", "-")) else ("", text)
    for prefix, radix in ("0x", 16), ("0X", 16), ("#", 16), ("0", 8):
        if body.startswith(prefix) and body != "0":
            return parse_whole(sign + body.removeprefix(prefix), radix, 32)
    return parse_whole(text, 10, 32)


def parse_floating(text: str) -> float:
    if not (text := text.strip(BLANKS)):
        raise NumberFormatException("empty String")
    if text.lstrip("+-") in ("NaN", "Infinity"):
        return float(text)
    body = text[:-1] if text.endswith(("d", "D", "f", "F")) else text
    try:
        return float("" if body.lstrip("0123456789+-.eE") else body)
    except ValueError:
        raise _not_a_number(text) from None


def parse_decimal(text: str) -> Decimal:
    try:
        return _decimal()("" if text.lstrip("0123456789+-.eE") else text)
    except ArithmeticError:
        raise _not_a_number(text) from None


def narrowed(number: float | Decimal, bits: int) -> int:
    """A double stops at the type's limits, and any other number wraps round."""
    half = 1 << bits - 1
    if isinstance(number, float):
        return 0 if number != number else int(max(-half, min(half - 1, number)))
    return (int(number) + half) % (2 * half) - half


def half_up(number: float, bits: int) -> int:
    if not math.isfinite(number):
        return narrowed(number, bits)
    whole = math.floor(number)
    return narrowed(float(whole + (number - whole >= 0.5)), bits)


@pure
def digits(number: int, radix: int) -> str:
    text, rest = "", abs(number)
    while rest:
        rest, digit = divmod(rest, radix)
        text = _DIGITS[digit] + text
    return "-" * (number < 0) + (text or "0")


@pure
def toIntExact(number: int) -> int:
    if narrowed(number, 32) != number:
        raise ArithmeticError("integer overflow")
    return number


@pure
def digit(character: str, radix: int) -> int:
    value = int(character) if character.isdecimal() else _DIGITS.find(character.lower())
    return value if value < radix else -1


@pure
def scale(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


@pure
def movePoint(number: Decimal, places: int) -> Decimal:
    moved = number.scaleb(places)
    return with_scale(moved, max(scale(moved), 0), "UNNECESSARY")


@pure
def MathContext(digits: int, rounding: str = "HALF_UP") -> Context:
    from decimal import Context

    return Context(digits, f"ROUND_{rounding}")


@pure
def unlimited() -> Context:
    """For sums and products that may have more digits than a job's decimals keep."""
    return _unlimited()


@cache
def _unlimited() -> Context:
    from decimal import MAX_PREC

    return MathContext(MAX_PREC)


@pure
def power(number: Decimal, exponent: int) -> Decimal:
    return unlimited().power(number, exponent) if exponent else _decimal()(1)


@pure
def compareDoubles(one: float, other: float) -> int:
    """NaN is above every number, and 0.0 above -0.0."""
    first, second = ((1, 0.0, 0.0) if each != each else (0, each, math.copysign(1, each)) for each in (one, other))
    return (first > second) - (first < second)


@pure
def greater(one: float, other: float) -> float:
    """Unlike `max`, it gives NaN if either is."""
    return one if one > other or (not one < other and compareDoubles(one, other) > 0) else other


@pure
def lesser(one: float, other: float) -> float:
    return -greater(-one, -other)


def _rounding(mode: str | int) -> str:
    return _ROUNDINGS[mode] if isinstance(mode, int) else mode


@cache
def _decimal() -> type[Decimal]:
    from decimal import Decimal

    return Decimal


def with_scale(number: Decimal, places: int, mode: str | int) -> Decimal:
    exact = _rounding(mode) == "UNNECESSARY"
    rounding = "ROUND_" + ("DOWN" if exact else _rounding(mode))
    result = number.quantize(_decimal()(1).scaleb(-places), rounding, unlimited())
    if exact and result != number:
        raise ArithmeticError("Rounding necessary")
    return result or abs(result)


def divided(dividend: Decimal, divisor: Decimal, places: int | None, mode: str | int | None) -> Decimal:
    if not divisor:
        raise ZeroDivisionError("/ by zero")
    places = scale(dividend) if places is None else places
    (top, under_top), (bottom, under_bottom) = (
        dividend.scaleb(places + 1, unlimited()).as_integer_ratio(),
        divisor.as_integer_ratio(),
    )
    above, below = abs(top * under_bottom), abs(bottom * under_top)
    if mode is None:
        if above * pow(10, below.bit_length(), below) % below:
            raise ArithmeticError("Non-terminating decimal expansion; no exact representable decimal result.")
        return dividend / divisor
    # One more digit than is kept, then a 1 if anything is left, decide every kind of rounding.
    near = _decimal()(above // below * 10 + bool(above % below)).scaleb(-places - 2, unlimited())
    return with_scale(near.copy_negate() if (top < 0) != (bottom < 0) else near, places, mode)
