"""Columns that stay text from a source to its sinks, since no step needs their values.

Such a column holds what `column_formatter` would write for each value, or None. Most inputs spell it so already, and
to check that is several times quicker than to make a value and write it again.
"""

from __future__ import annotations

from jobgen.runtime.values.batch import Memo, around_nulls, memo_entries
from jobgen.runtime.values.format import column_formatter
from jobgen.runtime.values.numerals import decimal_mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from jobgen.runtime.schema import Column
    from jobgen.runtime.values.batch import ColumnFunction
    from jobgen.runtime.values.options import ParseOptions

SPELLED_TYPES = ("integer", "long", "double", "decimal", "date", "datetime")
_FEWEST_TO_MATCH = 100  # fewer do not pay for importing `re`
_FEW_VALUES = 256
_SAFE_DIGITS = {"integer": 9, "long": 18, "double": 9, "decimal": 100}  # before the point


def is_spelled(column: Column, values: Sequence[Any]) -> bool:
    return column.type in SPELLED_TYPES and type(next(filter(None, values), None)) is str


def or_spelled(column: Column, format_column: ColumnFunction, null: str | None = None) -> ColumnFunction:
    """For a sink: a formatter that also takes the column when it has been spelled already."""

    def write(values: Sequence[Any]) -> Sequence[Any]:
        if not is_spelled(column, values):
            return format_column(values)
        return values if all(values) else [text or null for text in values]

    return write


def unspeller(column: Column, column_count: int) -> ColumnFunction:
    """Gives a spelled column its values again."""
    from jobgen.runtime.values.options import ParseOptions
    from jobgen.runtime.values.parse import column_parser

    parse = column_parser(column, ParseOptions(decimal_separator="."), memo_entries(column_count))
    return lambda texts: around_nulls(parse, texts)


def column_speller(
    column: Column, options: ParseOptions, read: ColumnFunction, column_count: int, *, is_unread: bool = False
) -> ColumnFunction:
    """Fields to the column's text. It refuses what `read` does. For a column that `is_unread`, that is all it does."""
    if column.type not in SPELLED_TYPES:
        return read
    entries = memo_entries(column_count)
    write = column_formatter(column, null=None, memo_entries=entries)
    if column.type in ("date", "datetime"):
        return read if is_unread else _remembering(_date_speller(column, options, read, write), entries)
    respell = read if is_unread else _remembering(lambda fields: write(read(fields)), entries)
    mark = decimal_mark(column, options)
    are_plain = _all_match(_plain_numbers(column, mark), column.nullable)
    nulls = frozenset(options.null_values)
    standing: set[str] = set()  # the first texts that stood as they were: all there are, in a column of codes or rates

    def spell_numbers(fields: Sequence[Any]) -> Sequence[Any]:
        if standing and _are_among(fields, standing):
            return fields
        if not (lines := are_plain(fields)) or (nulls and not nulls.isdisjoint(fields)):
            return respell(fields)
        if not is_unread:
            texts = lines[:-1].replace(",", ".").split("\n") if "," in lines else fields
            if texts is not fields or not all(texts):
                return [text or None for text in texts]
        if len(standing) < _FEW_VALUES:
            standing.update(fields)
        return fields

    return spell_numbers


def _date_speller(column: Column, options: ParseOptions, read: ColumnFunction, write: ColumnFunction) -> ColumnFunction:
    from jobgen.runtime.dates.fixed_width import ISO_PATTERNS, FixedWidth
    from jobgen.runtime.dates.pattern import LENIENT

    pattern = column.pattern or ISO_PATTERNS[column.type]
    written = FixedWidth(pattern)
    is_read_alike = (column.pattern or not options.date_pattern) and not pattern.startswith(LENIENT)

    def spell(fields: Sequence[Any]) -> Sequence[Any]:
        values = read(fields)
        stands = is_read_alike and all(values) and _are_texts(fields) and written.lines_of(fields)
        return fields if stands else write(values)

    return spell


def _remembering(spell: ColumnFunction, entries: int) -> ColumnFunction:
    """Only texts are safe keys: 1, 1.0 and True are the same one."""
    memo = Memo(spell, entries)
    return lambda fields: memo(fields) if _are_texts(fields) else spell(fields)


def _are_texts(fields: Sequence[Any]) -> bool:
    try:
        "".join(fields)
    except TypeError:
        return False
    return True


def _are_among(fields: Sequence[Any], texts: set[str]) -> bool:
    try:
        return texts.issuperset(fields)
    except TypeError:  # such as a list in a JSON document
        return False


def _plain_numbers(column: Column, mark: str) -> list[str]:
    """Regular expressions for numbers that surely fit the column, and are written back as they stand."""
    digits, point = _SAFE_DIGITS[column.type], f"[{mark}]" if mark else "(?!)"
    if column.type == "double":  # up to 15 digits, a double has only one shortest text
        fraction = f"{point}(?:[0-9]{{1,6}}+(?<!0)|0)"
    elif column.type != "decimal":
        fraction = ""
    elif column.length is None and column.scale is None:
        fraction = f"(?:{point}[0-9]{{1,{digits}}}+)?"
    else:
        digits = (column.length or digits) - (column.scale or 0)
        fraction = f"{point}[0-9]{{{column.scale}}}" if column.scale else ""
    above_one = f"[1-9][0-9]{{0,{digits - 1}}}+" if digits > 0 else "(?!)"
    return [whole + fraction for whole in (above_one, "0", f"-{above_one}", f"-0(?={point}0*[1-9])")]


def _all_match(patterns: list[str], nullable: bool) -> Callable[[Sequence[Any]], str | None]:
    """A function that gives the fields as lines, if each is a text that matches one of the patterns."""
    each_line = "(?:" + "\n|".join([*patterns, ""] if nullable else patterns) + "\n)*+"
    seen = 0

    def lines_of(fields: Sequence[Any]) -> str | None:
        nonlocal seen
        seen += len(fields)
        if seen < _FEWEST_TO_MATCH:
            return None
        import re

        try:
            lines = "\n".join(fields) + "\n"
        except TypeError:
            return None
        return lines if re.fullmatch(each_line, lines) and lines.count("\n") == len(fields) else None

    return lines_of
