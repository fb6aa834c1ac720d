"""A number as Talend's libraries show it by its cell's format, in English: jxl for xls, and POI in event mode.

Each gives None for a format whose result is not known here.
"""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache

from jobgen.runtime.dates.pattern import date_pattern
from jobgen.runtime.errors import JobError
from jobgen.runtime.routines._java_format import number_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Show = Callable[[float], str]

_AFFIX = r"([^#0,.;']*)"
_SECTION = rf"{_AFFIX}(?=\.?[#0])([#,]*[0,]*(?<!,)(?:\.(?=[#0])0*#*)?)(?:E(0+))?{_AFFIX}"
_NUMBER = re.compile(rf"{_SECTION}(?:;{_SECTION})?")
_BRACKETED = {5: "$#,##0", 6: "$#,##0", 7: "$#,##0.00", 8: "$#,##0.00"}
_BRACKETED |= {37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00"}
_ACCOUNTS = {41: "#,##0", 42: "$#,##0", 43: "#,##0.00", 44: "$#,##0.00"}
_NUMBERS = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E00"}
_NUMBERS |= {key: f"{each};({each})" for key, each in _BRACKETED.items()}
_JXL_NUMBERS = _NUMBERS | {key: f"{each};({each})" for key, each in _ACCOUNTS.items()} | {48: "##0.0E0"}
_DATES = {14: "M/d/yy", 15: "d-MMM-yy", 16: "d-MMM", 17: "MMM-yy", 18: "h:mm a", 19: "h:mm:ss a", 20: "H:mm"}
_DATES |= {21: "H:mm:ss", 22: "M/d/yy H:mm", 45: "mm:ss"}
_JXL_DATES = _DATES | {15: "MMM d, yyyy", 46: "H:mm:ss", 47: "mm:ss.S"}
_JXL_DATE_SIGNS = re.compile("dd|mm|yy|hh|ss|m/|/d|DD|MM|YY|HH|SS|M/|/D")
_POI_DATE = re.compile(r"(?:ss\.000|AM/PM|[-ymdhs/:., ])+", re.IGNORECASE)


def all_digits(number: float) -> str:
    """As Talend spells a cell's own value."""
    return f"{Decimal(repr(number)):f}".removesuffix(".0")


def jxl_moment(days: float, zero: datetime) -> datetime:
    """Excel counts a 29 February 1900, which shifts the days before it."""
    return zero + timedelta(seconds=int((days + (zero.year < 1900 and 1 <= days < 61)) * 86_400 + 0.5))


def _poi_moment(days: float, zero: datetime) -> datetime:
    return zero + timedelta(zero.year < 1900 and days < 61, milliseconds=round(days * 86_400_000))


def _decimal_format(pattern: str, rounding: str) -> Callable[[float | Decimal], str] | None:
    if not (found := _NUMBER.fullmatch(pattern)):
        return None
    before, digits, exponent, after, minus_before, _, _, minus_after = found.groups()
    if minus_before is None or (minus_before, minus_after) == (before, after):
        minus_before, minus_after = "-" + before, after
    if exponent and not re.fullmatch(r"0\.[0#]+", digits):
        return None
    factor = 100 if "%" in before + after else 1

    def show(number: float | Decimal) -> str:
        size = (-number if number < 0 else number + 0) * factor
        if exponent:
            places = len(digits) - 2
            exact = Context(places + 1, f"ROUND_{rounding}").create_decimal(Decimal(size))
            power = exact.adjusted() if exact else 0
            text = number_text(digits, exact.scaleb(-power), rounding)
            text += f"E{'-' * (power < 0)}{abs(power):0{len(exponent)}}"
        else:
            text = number_text(digits, size, rounding)
        return minus_before + text + minus_after if number < 0 else before + text + after

    return show


def _date_format(pattern: str, moment: Callable[[float, datetime], datetime], zero: datetime) -> Show | None:
    try:
        write = date_pattern(pattern, "en", True).format
    except JobError:
        return None
    return lambda days: write(moment(days, zero))


def _java_letters(code: str) -> str:
    """An m is a minute after hours or before seconds, and otherwise a month."""
    code = re.sub(r"(?<=ss\.)0+", lambda found: "S" * len(found[0]), code)
    return re.sub(r"([hH][^a-zA-Z]*m+|m+[^a-zA-Z]*s)|m+", lambda found: found[1] or found[0].upper(), code)


def is_jxl_date(key: int, code: str) -> bool:
    return key in _JXL_DATES or (key not in _JXL_NUMBERS and bool(_JXL_DATE_SIGNS.search(code)))


@cache
def jxl_format(key: int, code: str, zero: datetime) -> Show | None:
    """`key` is the format's number, and `code` is empty for one that is built in."""
    if is_jxl_date(key, code):
        pattern = re.sub(r"^\[\$.*?\]|;.*|\\", "", code.replace("AM/PM", "a"))
        if "[" in pattern:
            return None
        return _date_format(_JXL_DATES.get(key) or _java_letters(pattern), jxl_moment, zero)
    pattern = _JXL_NUMBERS.get(key) or re.sub(r"_\)?|\[Red\]|\\", "", code.replace("E+", "E"))
    if not re.search("[#0]", pattern) or pattern.count(";") > 1:  # Java refuses a third section
        pattern = "#.###"
    return _decimal_format(pattern, "HALF_EVEN")


@cache
def poi_format(key: int, code: str, zero: datetime) -> Show | None:
    if code.lower() in ("general", "@") or (not code and key in (0, 49)):
        return _poi_general
    code = re.sub(r"\[\$([^]-]*)-\w+\]|(?i:\[(?:red|black|blue|green)\])", lambda found: found[1] or "", code)
    plain = re.sub(r'[\\"]|;@$', "", code)
    if not code and key in _DATES:
        return _date_format(_DATES[key], _poi_moment, zero)
    if _POI_DATE.fullmatch(plain):
        pattern = _java_letters(re.sub("d{3,}", lambda found: "E" * len(found[0]), plain.lower().replace("am/pm", "a")))
        return _date_format(pattern if "a" in pattern else pattern.replace("h", "H"), _poi_moment, zero)
    if not code and key in _ACCOUNTS:
        sign, digits = '"$"* ' * _ACCOUNTS[key].startswith("$"), _ACCOUNTS[key].lstrip("$")
        code = f'{sign}{digits};{sign}({digits});{sign}"-"{"??" * ("." in digits)}'
    if re.fullmatch(r'[^;]*;[^;]*;[^;0#]*"-"[^;0#]*(;.*)?', code):
        return _poi_accounting(code)
    pattern = re.sub(r'[_*].|[\\"]', "", code).replace("E+", "E") if code else _NUMBERS.get(key, "")
    is_unknown = re.search(r"[?/\[]", pattern) or re.search("(?i)[ymdhs]", re.sub(r'".*?"|\\.', "", code))
    show = None if is_unknown else _decimal_format(pattern, "HALF_UP")
    return show and (lambda number: _with_plus(show(Decimal(f"{number:.15g}"))))


def _poi_accounting(code: str) -> Show | None:
    spaced = re.sub(r"\*(.)", r"\1\1\1", re.sub("_.", " ", code))
    positive, negative, zero, *_ = re.sub(r'[\\"]', "", spaced).replace("??", " 0").split(";")
    show = _decimal_format(f"{positive};{negative}", "HALF_UP")
    return show and (lambda number: (show(Decimal(repr(number))) if number else zero).strip())


def _with_plus(text: str) -> str:
    return re.sub(r"(?<=\d)E(?=\d)", "E+", text)


def _poi_general(number: float) -> str:
    if abs(number) >= 1e11 or 0 < abs(number) <= 1e-10:
        scientific = _decimal_format("0.#####E0", "HALF_UP")
        assert scientific
        return _with_plus(scientific(Decimal(f"{number:.15g}")))
    if number.is_integer():
        return str(int(number))
    return number_text("#.##########", Context(10, ROUND_HALF_UP).create_decimal(float(f"{number:.15g}")), "HALF_UP")
