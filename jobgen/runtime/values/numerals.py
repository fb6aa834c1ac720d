"""Numbers as people write them: decimal commas, groups of thousands, signs and currency symbols."""

from __future__ import annotations

from jobgen.runtime.values.batch import has_only
from jobgen.runtime.values.faults import bad_value
from jobgen.runtime.values.options import OTHER_MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.options import ParseOptions

NUMBER_TYPES = ("integer", "long", "float", "double", "decimal")
NULL_ADVICE = "add it to null_values"
_DIGITS = "0123456789"
_SPACES = " \t\u00a0\u2009\u202f"
_NEUTRAL_GROUPERS = _SPACES + "'\u2019"
_CURRENCY_SYMBOLS = "$€£¥₹₽₩₺₪₴"
_MARK_NAMES = {".": "point", ",": "comma"}
_SIGNS = {("", ""): "", ("+", ""): "", ("-", ""): "-", ("", "-"): "-", ("(", ")"): "-"}
_FULL_WIDTH = {ord(character) + 0xFEE0: character for character in _DIGITS + "+-.,()$"} | {0xFFE5: "¥", 0x3000: " "}
_TOTALS = ("total", "totals", "grand total", "sum")
_AFFIX_NOISE = {ord(character): None for character in _SPACES + _CURRENCY_SYMBOLS} | {0x2212: "-"}


def plain_number(text: str, mark: str, grouper: str | None = None) -> str | None:
    """The number in Python's spelling, or None if `text` is not one when `mark` is the decimal separator."""
    if not text.isascii():
        text = text.translate(_FULL_WIDTH)
    affixes = "+-\u2212()" + _SPACES + _CURRENCY_SYMBOLS
    body = text.strip(affixes)
    if body[:1].isalpha():
        return None
    start = len(text) - len(text.lstrip(affixes))
    sign = _SIGNS.get((text[:start].translate(_AFFIX_NOISE), text[start + len(body) :].translate(_AFFIX_NOISE)))
    mantissa, e, exponent = body.lower().partition("e")
    whole, point, fraction = mantissa.partition(mark)
    if whole.strip(_DIGITS):
        whole = _ungrouped(whole, OTHER_MARK[mark] + _NEUTRAL_GROUPERS if grouper is None else grouper)
    if sign is None or not _is_digits(whole + fraction):
        return None
    if e and not _is_digits(exponent[1:] if exponent.startswith(("+", "-")) else exponent):
        return None
    return f"{sign}{whole}{'.' if point else ''}{fraction}{e}{exponent}"


def _is_digits(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _ungrouped(whole: str, groupers: str) -> str:
    """Without its thousands separators, if they stand where they should. India groups by two above a thousand."""
    grouper = whole.lstrip(_DIGITS)[0]
    if grouper not in groupers and not (grouper in _SPACES and " " in groupers):
        return whole
    first, *middle, last = whole.split(grouper)
    sizes = set(map(len, middle))
    regular = sizes <= {3} or (sizes == {2} and grouper == "," and len(first) <= 2)
    if regular and 1 <= len(first) <= 3 and first[0] != "0" and len(last) == 3:
        return whole.replace(grouper, "")
    return whole


def without_groups(lines: str, grouper: str, mark: str) -> str:
    """Numbers, one on each line, without their thousands separators. Raises ValueError unless all are regular."""
    import re

    whole = f"[1-9][0-9]{{0,2}}(?:{re.escape(grouper)}[0-9]{{3}})++|[0-9]++"
    if not re.fullmatch(f"(?:-?(?>{whole})(?:{re.escape(mark)}[0-9]++)?\n)*+", lines + "\n"):
        raise ValueError
    return lines.replace(grouper, "")


def respelled(number: str, mark: str, grouper: str) -> str:
    """A number in Python's spelling, with another decimal separator and its thousands grouped."""
    whole, point, fraction = number.partition(".")
    digits = whole.lstrip("-")
    if grouper and len(digits) > 3 and digits.isdigit():
        whole = f"{int(whole):,}".replace(",", grouper)
    return whole + mark + fraction if point else whole


def presumes_point(column: Column, options: ParseOptions) -> bool:
    """Whether 1.234 is a fraction when nothing else decides. It is not in a column too narrow for three places."""
    unsized = column.length is None and column.scale is None
    holds_thousandths = column.type in ("float", "double") or (
        column.type == "decimal" and (unsized or (column.scale or 0) >= 3)
    )
    return options.presume_point and holds_thousandths


def decimal_mark(column: Column, options: ParseOptions) -> str:
    """The mark that is surely the decimal separator, if there is one."""
    return options.decimal_separator or ("." if presumes_point(column, options) else "")


def number_reader(column: Column, options: ParseOptions) -> Callable[[str], str]:
    """A function that gives a number in Python's spelling, or raises BadValue."""
    mark, grouper = options.decimal_separator, options.thousands_separator
    presumed = presumes_point(column, options)

    def read(text: str) -> str:
        if mark and (number := plain_number(text, mark, grouper)):
            return number
        by_point, by_comma = plain_number(text, ".", grouper), plain_number(text, ",", grouper)
        if mark and (by_point or by_comma):
            fault = f"is not a number with a decimal {_MARK_NAMES[mark]}, which this input uses (see decimal_separator)"
            raise bad_value(column, text, fault)
        if by_point and by_comma and by_point != by_comma and not (presumed and "." in text):
            fault = f'is ambiguous: set decimal_separator to "." for {by_point} or to "," for {by_comma}'
            raise bad_value(column, text, fault)
        if number := by_point or by_comma:
            return number
        raise bad_value(column, text, "is not a number" + _hint(text, grouper))

    return read


def _hint(text: str, grouper: str | None) -> str:
    if grouper is not None and (plain_number(text, ".") or plain_number(text, ",")):
        return f" with thousands_separator {grouper!r}"
    if text.casefold().rstrip(": ") in _TOTALS:
        return "; to leave out a last row of totals, set `footer`"
    if text.endswith("%"):
        return "; read a percentage as a string and convert it"
    return "" if any(map(str.isdigit, text)) else f"; if it means no value, {NULL_ADVICE}"


def decimal_marks(columns: Iterable[tuple[Column, Sequence[str]]], options: ParseOptions) -> set[str]:
    """The decimal separators that these texts prove: 12,5 and 1.234.567 can only be read with a decimal comma."""
    proved: set[str] = set()
    presumed: set[str] = set()
    for column, texts in columns:
        joined = "".join(texts)
        if "." not in joined and "," not in joined:
            continue
        only_points = has_only(joined, b"0123456789+-.")
        for text in dict.fromkeys(texts):
            readings = {mark: plain_number(text.strip(), mark, options.thousands_separator) for mark in ".,"}
            marks = [mark for mark, number in readings.items() if number]
            if len(marks) == 1:
                proved.update(marks)
                if only_points:
                    break
            elif marks and "." in text and presumes_point(column, options):
                presumed.add(".")
    return proved or presumed
