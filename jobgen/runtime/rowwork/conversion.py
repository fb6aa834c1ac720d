"""Changes a value from one column's type to another's."""

from __future__ import annotations

from jobgen.runtime.values.batch import MEMO_ENTRIES
from jobgen.runtime.values.convert import converter
from jobgen.runtime.values.faults import bad_value, null_for
from jobgen.runtime.values.fit import WHOLE_RANGES, fitter, value_type
from jobgen.runtime.values.format import formatter
from jobgen.runtime.values.numerals import NUMBER_TYPES, presumes_point
from jobgen.runtime.values.options import DEFAULT_OPTIONS
from jobgen.runtime.values.parse import parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.options import ParseOptions

    Convert = Callable[[Any], Any]


def conversion(
    source: Column,
    target: Column,
    options: ParseOptions = DEFAULT_OPTIONS,
    *,
    excess: str = "fail",
    empty_as_null: bool = False,
    java_doubles: bool = False,
) -> Convert:
    """A function that gives a value of `source` as one of `target`, or raises BadValue."""
    if source.type == "string" and options.java_parsing and target.type in (*NUMBER_TYPES, "boolean"):
        read = text_reader(target, options)
        if excess == "fail" or target.type != "decimal":
            return read if empty_as_null else lambda text: _refuse_empty(target) if text == "" else read(text)
    if source.type == "string" and excess == "fail":
        return text_reader(target, options.replace(keep_empty_text=not empty_as_null))
    convert = converter(target, options)
    if excess != "fail":
        convert = _dropping_excess(convert, target, options, excess)
    if source.type == "string":
        return _Remembered(lambda text: convert(text or None) if empty_as_null else convert(text)).__getitem__
    if source.type == target.type in WHOLE_RANGES:
        return fitter(target)
    if source.type == "object" and empty_as_null:
        return lambda value: convert(None if value == "" else value)
    if source.type != "object" and (target.type == "string" or (source.type, target.type) == ("float", "decimal")):
        spelt = source.replace(pattern=source.pattern or options.date_pattern)
        as_text = formatter(spelt, "java" if java_doubles else "file")
        convert = (
            convert if target.type == "string" else conversion(source.replace(type="string"), target, excess=excess)
        )
        return lambda value: convert(None if value is None else as_text(value))
    return convert


def _refuse_empty(column: Column) -> None:
    raise bad_value(column, "", f"is no {column.type} to Java; set `empty_as_null` to make it null")


def text_reader(column: Column, options: ParseOptions = DEFAULT_OPTIONS) -> Convert:
    """Like `parser`, but quicker, and for a text that may be null."""
    parse, is_plain = parser(column, options), not options.null_values

    def read(text: str | None) -> Any:
        return null_for(column) if text is None else parse(text)

    if column.type == "string" and is_plain and not options.trims(column.name):
        limit = column.length or float("inf")
        return lambda text: text if text and len(text) <= limit else read(text)
    if column.type in NUMBER_TYPES and is_plain:
        return _plain_numbers_first(column, options, read)
    if column.type in ("string", "object", "bytes"):  # such texts can be long, and there is nothing to work out
        return read
    return _Remembered(read).__getitem__


def _plain_numbers_first(column: Column, options: ParseOptions, read: Convert) -> Convert:
    if column.type in WHOLE_RANGES:
        return lambda text: int(text) if text and len(text) < 10 and text.isdecimal() and text.isascii() else read(text)
    import re

    has_point = options.decimal_separator == "." or (not options.decimal_separator and presumes_point(column, options))
    fraction = r"(?:\.[0-9]{1,20})?" if has_point else ""
    is_plain, number, fit = re.compile("-?[0-9]{1,9}" + fraction).fullmatch, value_type(column), fitter(column)
    if column.type == "double":
        return lambda text: float(text) if text and is_plain(text) else read(text)
    return lambda text: fit(number(text)) if text and is_plain(text) else read(text)


class _Remembered(dict[str | None, object]):
    """Texts repeat, and looking one up is many times quicker than reading it."""

    def __init__(self, convert: Convert) -> None:
        self._convert = convert

    def __missing__(self, text: str | None) -> object:
        if len(self) >= MEMO_ENTRIES:
            self.clear()
        value = self[text] = self._convert(text)
        return value


def _dropping_excess(convert: Convert, target: Column, options: ParseOptions, excess: str) -> Convert:
    """First take off the decimal places, or the time of day, that the target has no room for."""
    if target.type == "date":
        as_moment = converter(target.replace(type="datetime"), options)
        return lambda value: convert((moment := as_moment(value)) and moment.date())
    if target.type not in WHOLE_RANGES and not (target.type == "decimal" and target.length):
        return convert
    from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

    from jobgen.runtime.values.fit import MAX_DECIMAL_DIGITS

    as_decimal = converter(target.replace(type="decimal", length=None, scale=None), options)
    context = Context(3 * MAX_DECIMAL_DIGITS, ROUND_HALF_UP if excess == "round" else ROUND_DOWN)
    unit = Decimal(1).scaleb(-(target.scale or 0))
    # Adding 0 turns -0.00 into 0.00.
    return lambda value: convert(
        None if (exact := as_decimal(value)) is None else context.add(context.quantize(exact, unit), 0)
    )
