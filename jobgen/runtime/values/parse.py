"""Text to values. Each type has a careful way for one text and, for plain spellings, a quick way for a whole column."""

from __future__ import annotations

from jobgen.runtime.errors import BadValue
from jobgen.runtime.values.batch import DIGITS_TO_ZERO, MEMO_ENTRIES, Memo
from jobgen.runtime.values.faults import bad_value, null_for
from jobgen.runtime.values.fit import WHOLE_RANGES, fitter, limits_check, value_type
from jobgen.runtime.values.numerals import NUMBER_TYPES, decimal_mark, number_reader, without_groups
from jobgen.runtime.values.options import DEFAULT_OPTIONS as DEFAULT_OPTIONS
from jobgen.runtime.values.options import OTHER_MARK
from jobgen.runtime.values.options import ParseOptions as ParseOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction

    Parser = Callable[[str], Any]

_TEXT_TYPES = ("string", "object", "bytes")
_TRUE = ("true", "t", "yes", "y", "on", "1")
_FALSE = ("false", "f", "no", "n", "off", "0")
_UNREADABLE = (None, float("inf"), float("-inf"))
_SAFE_DIGITS = {"integer": 10, "long": 19, "double": 200}
_ISO_SHAPES = {
    "date": {b"0000-00-00"},
    "datetime": {b"0000-00-00"}
    | {b"0000-00-00%c00:00%s" % (gap, rest) for gap in b" T" for rest in (b"", b":00", b":00.000", b":00.000000")},
}


def parser(column: Column, options: ParseOptions = DEFAULT_OPTIONS) -> Parser:
    """A function that reads one text as a value of the column, or raises BadValue. Empty text is null."""
    if options.java_parsing:
        from jobgen.runtime.values.java_parsing import java_parser

        return java_parser(parser, column, options)
    if column.type in _TEXT_TYPES:
        return _text_parser(column, options)
    if column.type in NUMBER_TYPES:
        read = _number_parser(column, options)
    else:
        read = _boolean_parser(column, options) if column.type == "boolean" else _date_parser(column, options)
    nulls = {"", *options.null_values}

    def parse(text: str) -> Any:
        text = text.strip()
        return null_for(column) if text in nulls else read(text)

    return parse


def column_parser(
    column: Column, options: ParseOptions = DEFAULT_OPTIONS, memo_entries: int = MEMO_ENTRIES
) -> ColumnFunction:
    """Like `parser`, for a whole column of a block."""
    if options.java_parsing:
        from jobgen.runtime.values.java_parsing import java_column_parser

        return java_column_parser(column_parser, column, options, memo_entries)
    parse = parser(column, options)
    if column.type in _TEXT_TYPES:
        return _text_column_parser(column, options, parse)
    quick = _quick_numbers(column, options) if column.type in NUMBER_TYPES else _quick_dates(column, options)
    nulls = frozenset(options.null_values)

    def parse_column(texts: Sequence[str]) -> Sequence[Any]:
        if quick and not (nulls and nulls.intersection(map(str.strip, texts))):
            try:
                if texts and all(texts):
                    return quick(texts)
                if column.nullable and any(texts):
                    values = iter(quick(list(filter(None, texts))))
                    return [next(values) if text else None for text in texts]
            except (ValueError, ArithmeticError):
                pass  # something unusual, which the careful way reads or explains
        return list(map(parse, texts))

    return Memo(parse_column, memo_entries)


def _text_parser(column: Column, options: ParseOptions) -> Parser:
    fit, trim, nulls = fitter(column), options.trims(column.name), frozenset(options.null_values)

    def parse(field: str) -> Any:
        text = field.strip() if trim else field
        if text in nulls or not (text or options.keep_empty_text):
            return null_for(column)
        return fit(text.encode() if column.type == "bytes" else text)

    return parse


def _text_column_parser(column: Column, options: ParseOptions, parse: Parser) -> ColumnFunction:
    trim, nulls, limit = options.trims(column.name), frozenset(options.null_values), column.length

    def parse_column(fields: Sequence[str]) -> Sequence[Any]:
        texts = list(map(str.strip, fields)) if trim else fields
        too_long = limit is not None and max(map(len, texts), default=0) > limit
        if not (too_long or column.type == "bytes" or (nulls and not nulls.isdisjoint(texts))):
            if options.keep_empty_text or all(texts):
                return texts
            if column.nullable:
                return [text or None for text in texts]
        return list(map(parse, fields))

    return parse_column


def _number_parser(column: Column, options: ParseOptions) -> Parser:
    read, fit, number_type = number_reader(column, options), fitter(column), value_type(column)

    def parse(text: str) -> Any:
        number = read(text)
        if number_type is not int:
            try:
                value = number_type(number)
            except ArithmeticError:
                value = None
            if value in _UNREADABLE or (not value and number.partition("e")[0].strip("-0.")):
                raise bad_value(column, text, f"is outside the range of {column.type}")
            return fit(value)
        if "e" in number:
            # A spreadsheet writes 123456789012 as 1.23457E+11, and the other digits are gone.
            raise bad_value(column, text, "has an exponent, so it may have lost digits; a whole number needs them all")
        whole, _, fraction = number.partition(".")
        if fraction.strip("0"):
            raise bad_value(column, text, f"is not a whole number, but the column is {column.type}")
        digits = whole.lstrip("-0")
        if len(digits) > 40:
            raise bad_value(column, text, f"is outside the range of {column.type}")
        return fit(int(digits or 0) * (-1 if whole.startswith("-") else 1))

    return parse


def _quick_numbers(column: Column, options: ParseOptions) -> ColumnFunction:
    number_type, check = value_type(column), limits_check(column)
    mark = decimal_mark(column, options)
    plain = b"0+- \n" + (b"" if column.type in WHOLE_RANGES else mark.encode())
    grouper = options.thousands_separator
    if grouper is None:
        grouper = OTHER_MARK.get(options.decimal_separator or "", "")
    # With fewer digits in a row than this, a number is surely in range.
    long_run = b"0" * _SAFE_DIGITS.get(column.type, 0)

    def parse(texts: Sequence[str]) -> Sequence[Any]:
        # Python's own parsers also take 1_000, nan and other scripts' digits.
        joined = "\n".join(texts)
        if is_grouped := bool(grouper) and grouper in joined:
            joined = without_groups(joined, grouper, mark)
        shapes = joined.encode().translate(DIGITS_TO_ZERO)
        others = shapes.translate(None, plain)
        if others and not (column.type == "double" and _only_exponents(shapes, others)):
            raise ValueError
        values = list(map(number_type, joined.replace(",", ".").split("\n") if is_grouped or "," in joined else texts))
        if len(values) != len(texts):
            raise ValueError
        return check(values) if long_run in shapes else values

    return parse


def _only_exponents(shapes: bytes, others: bytes) -> bool:
    """Whether the `others` among some numbers' characters all start exponents, too short to leave a double's range."""
    return not others.translate(None, b"eE") and b"e000" not in shapes.lower().translate(None, b"+-")


def _boolean_parser(column: Column, options: ParseOptions) -> Parser:
    true, false = options.true_values or _TRUE, options.false_values or _FALSE
    # A spelling that the user lists wins over a usual one of the other kind.
    lists = (false, False), (true, True), (options.false_values, False)
    meanings = {text.casefold(): value for texts, value in lists for text in texts}
    otherwise = meanings.pop("*", None)

    def parse(text: str) -> bool:
        value = meanings.get(text.casefold(), otherwise)
        if value is None:
            raise bad_value(column, text, "is neither true nor false; add it to true_values or false_values")
        return value

    return parse


def _date_parser(column: Column, options: ParseOptions) -> Parser:
    fit = fitter(column)
    if pattern_text := column.pattern or options.date_pattern:
        from jobgen.runtime.dates.pattern import date_pattern

        pattern = date_pattern(pattern_text)

        def parse_by_pattern(text: str) -> Any:
            try:
                return fit(pattern.parse(text))
            except BadValue as error:
                raise BadValue(error.message, column=column.name) from None

        return parse_by_pattern

    def parse(text: str) -> Any:
        from jobgen.runtime.values.date_spellings import read_date

        try:
            moment = read_date(text)
        except ValueError as error:
            raise bad_value(column, text, str(error)) from None
        return fit(moment)

    return parse


def _quick_dates(column: Column, options: ParseOptions) -> ColumnFunction | None:
    if column.type not in _ISO_SHAPES:
        return None
    date_type: Any = value_type(column)
    if pattern := column.pattern or options.date_pattern:
        from jobgen.runtime.dates.fixed_width import ISO_PATTERNS, FixedWidth

        own, iso = FixedWidth(pattern), FixedWidth(ISO_PATTERNS[column.type])

        def parse_by_pattern(texts: Sequence[str]) -> Sequence[Any]:
            moments = own.respelled(texts, iso)
            if " 24" in "".join(moments):  # a newer Python reads that as the next midnight
                raise ValueError
            return list(map(date_type.fromisoformat, moments))

        return parse_by_pattern if own.applies and own.has_time <= iso.has_time else None
    shapes = _ISO_SHAPES[column.type]

    def parse(texts: Sequence[str]) -> Sequence[Any]:
        # fromisoformat also takes week dates and zones, and cuts long fractions.
        found = ("|".join(texts) + "|").encode().translate(DIGITS_TO_ZERO)
        first = found[: len(texts[0])]
        alike = first in shapes and found == (first + b"|") * len(texts)
        if not alike and (found.count(b"|") != len(texts) or not shapes.issuperset(found[:-1].split(b"|"))):
            raise ValueError
        return list(map(date_type.fromisoformat, texts))

    return parse
